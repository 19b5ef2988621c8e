/* Internal: the records of one file in its own order, those inside packets included, each with the
 * running values, the tables and the time that hold for it. Every job of the engine reads so. */
#ifndef TML_ENGINE_READ_WALK_H
#define TML_ENGINE_READ_WALK_H

#include "runtime/file.h"
#include "runtime/wire/place.h"
#include "toolkit/engine/read/clock.h"
#include "toolkit/engine/read/trace.h"

/* How deep lists of records may lie within records. */
#define TML_MAX_DEPTH 4

/* The records that are left of a packet's list. */
typedef struct tml_walk_level {
  const tml_operand *inner;
  tml_list list;
  tml_any item;
} tml_walk_level;

/* What a format's records can do, anywhere in it. */
typedef struct tml_traits {
  bool has_relative_times; /* A time may depend on earlier records. */
  bool has_packets;        /* A record has a list of others. */
  bool has_processes, has_continuations;
} tml_traits;

typedef struct tml_walk {
  /* The current record. It borrows from the input until the next one. */
  void *record;
  const tml_type *type;
  const tml_record_meaning *meaning;
  tml_bytes wire;   /* Within a list, only its start is known. */
  unsigned depth;   /* How many lists it lies within. */
  bool is_timed;    /* It has a time of its own. */
  bool is_doubtful; /* A record that could not be read may have changed its time. */

  tml_state state;
  tml_file file;
  tml_traits traits;
  tml_engine_trace *trace;
  const tml_engine_file *origin;
  tml_losses *losses; /* NULL in a pass that another one will report on. */
  tml_error *error;
  bool reads_singly; /* Set it to have the source stand just after the current record. */

  /* The rest is private. */
  tml_tick_scale scale;
  uint64_t own_time; /* The clock's running value, as a set. */
  uint64_t watched;  /* The running values whose changes need tml_walk_notice. */
  size_t next, count, sizes[128];
  const uint8_t *next_wire;
  unsigned open_levels;
  tml_walk_level levels[TML_MAX_DEPTH];
  tml_unpacked room;   /* The items of the outermost list, if the decoder has kept them. */
  size_t unpacked;     /* How many of those have been read. */
  size_t largest_item; /* Of any such list. */
  size_t packet_size;  /* Of the last record that had one. */
  tml_any batch[4];    /* Small enough to stay in the first cache. */
} tml_walk;

/* A job's work on one file: it calls tml_walk_next until that fails, and returns that status. */
typedef tml_status tml_walker(tml_walk *walk, void *context);

typedef enum tml_pass {
  TML_ONLY_PASS,
  TML_EARLY_PASS, /* It reports no losses, and leaves the files fit to be read again. */
  TML_LAST_PASS   /* After an early one. */
} tml_pass;

/* Starts on one file of a trace. The walk must not move. Conclude it whatever the status is. */
TML_MUST_USE tml_status tml_walk_open(tml_walk *walk, tml_engine_trace *trace, size_t file,
                                      tml_pass pass, tml_error *error);

/* Closes a walk that ended with `status`. `verdict` is that of the files before it, and the result
 * is that of them all: the first failure, or else the first truncation, with `error` to match. */
TML_MUST_USE tml_status tml_walk_conclude(tml_walk *walk, tml_status status, tml_status verdict,
                                          tml_error *error);

/* Whether a job can go on after a pass that ended so. */
static inline bool tml_is_readable(tml_status status) {
  return status == TML_OK || status == TML_TRUNCATED;
}

/* Whether a status says what the trace is like, and not that the machine failed. */
static inline bool tml_is_verdict(tml_status status) {
  return status == TML_OK || status == TML_TRUNCATED || status == TML_INVALID;
}

/* Walks each file in turn. Returns TML_OK, or the first failure; a truncation waits for the end. */
TML_MUST_USE tml_status tml_walk_files(tml_engine_trace *trace, tml_pass pass, tml_walker *walker,
                                       void *context, tml_error *error);

/* Fails unless the trace has times. */
TML_MUST_USE tml_status tml_require_clock(tml_engine_trace *trace, tml_error *error);

/* The slow paths of the calls below. */
TML_MUST_USE tml_status tml_walk_read_slowly(tml_walk *walk);
TML_MUST_USE tml_status tml_walk_notice(tml_walk *walk);

static inline void tml_walk_take_from_batch(tml_walk *walk) {
  walk->record = (uint8_t *)walk->batch + walk->next * walk->type->size;
  walk->meaning = &walk->state.meaning->records[tml_which(walk->type, walk->record)];
  walk->wire = tml_bytes_of(walk->next_wire, walk->sizes[walk->next++]);
  walk->next_wire += walk->wire.size;
}

static inline void tml_walk_take_from_room(tml_walk *walk) {
  walk->type = walk->room.type;
  walk->depth = 1;
  walk->record = (uint8_t *)walk->room.items + walk->unpacked * walk->type->size;
  walk->meaning = &walk->levels->inner->items[tml_which(walk->type, walk->record)];
  walk->wire.data = walk->room.starts[walk->unpacked++];
  walk->levels->list.count--;
}

/* Decodes the next record, and leaves the state as it was before it. TML_END if there is none. */
TML_MUST_USE static inline tml_status tml_walk_read(tml_walk *walk) {
  if (walk->next != walk->count && !walk->open_levels)
    tml_walk_take_from_batch(walk);
  else if (walk->open_levels == 1 && walk->room.type && walk->levels->list.count)
    tml_walk_take_from_room(walk);
  else
    return tml_walk_read_slowly(walk);
  return TML_OK;
}

/* Takes in the record that was read. */
TML_MUST_USE static inline tml_status tml_walk_apply(tml_walk *walk) {
  const tml_record_meaning *meaning = walk->meaning;
  walk->state.changed = 0;
  if (TML_UNLIKELY(!tml_state_apply(&walk->state, meaning, walk->type, walk->record)))
    return tml_fail_no_memory(walk->error);
  walk->is_timed = walk->state.changed & walk->own_time;
  if (TML_UNLIKELY(walk->state.changed & walk->watched || meaning->inner || !meaning->name))
    return tml_walk_notice(walk);
  return TML_OK;
}

TML_MUST_USE static inline tml_status tml_walk_next(tml_walk *walk) {
  tml_status status = tml_walk_read(walk);
  return status == TML_OK ? tml_walk_apply(walk) : status;
}

/* Passes over some of the next events, if they are plain, their ids are defined, and their times
 * fit and do not fall. Returns how many. There is then no current record. */
size_t tml_walk_fast_forward(tml_walk *walk);

/* Undoes tml_walk_apply, but for the tables. False if there is no memory. */
TML_MUST_USE bool tml_walk_take_back(tml_walk *walk, const tml_running *before);

/* Says that records were lost here, which may have moved the clock. */
void tml_walk_doubt(tml_walk *walk);

/* Where the current record starts in its file. */
uint64_t tml_walk_offset(const tml_walk *walk);

/* Fails at the current record. A `#` in `cause` stands for `value`. `field` may be NULL. */
tml_status tml_walk_refuse(const tml_walk *walk, const char *field, const char *cause,
                           uint64_t value);

static inline const tml_layout *tml_walk_layout(const tml_walk *walk) {
  return tml_layout_of(walk->type, walk->record);
}

static inline const char *tml_walk_name(const tml_walk *walk) {
  return walk->meaning->name ? walk->meaning->name : tml_walk_layout(walk)->name;
}

/* Whether the current record only holds others: in its list, or in the span that follows it. */
static inline bool tml_walk_is_packet(const tml_walk *walk) {
  return walk->meaning->inner || (walk->file.format->has_spans && tml_walk_layout(walk)->span.size);
}

/* The rows of a record that defines a frame of stacks say what that is, and make no event. */
static inline bool tml_has_event_rows(const tml_record_meaning *meaning) {
  return meaning->row_count && meaning->rows->kind != TML_ROW_FRAME;
}

/* Whether the current record says something of the traced program. */
static inline bool tml_walk_is_content(const tml_walk *walk) {
  return !walk->meaning->is_filler && !walk->meaning->only_defines && !tml_walk_is_packet(walk);
}

/* A format with a clock has records that are no events, such as those that name a thread. */
static inline bool tml_walk_is_event(const tml_walk *walk) {
  return (walk->is_timed || walk->depth || !walk->own_time) && tml_walk_is_content(walk);
}

/* Whether the clock has been set, by this record or an earlier one. */
static inline bool tml_walk_has_time(const tml_walk *walk) {
  return walk->state.running.known & walk->own_time;
}

static inline uint64_t tml_walk_ticks(const tml_walk *walk) {
  return walk->state.running.values[walk->state.meaning->clock.ticks];
}

/* The time of the current record, in nanoseconds. False if that does not fit. */
TML_MUST_USE static inline bool tml_walk_time(const tml_walk *walk, int64_t *time) {
  return tml_ticks_to_time(&walk->scale, tml_walk_ticks(walk), time);
}

/* True only if all the ids of a record are defined, and seldom false if they are. */
static inline bool tml_surely_resolves(const tml_state *state, const tml_record_meaning *meaning,
                                       const void *record) {
  for (size_t i = 0; i < meaning->use_count; i++) {
    const tml_operand *use = &meaning->uses[i];
    const tml_entry *entry = NULL;
    if (use->field->kind != TML_FIELD_LIST) {
      uint64_t id = tml_number_in(record, use->field);
      if (!id || state->meaning->tables[use->table - 1].is_external)
        continue;
      entry = tml_id_table_find(state->tables[use->table], id);
    } else if (!tml_get_list(record, use->field->slot).count) {
      continue;
    }
    if (TML_UNLIKELY(!entry || !entry->is_resolved))
      return false;
  }
  return true;
}

/* Whether all the ids of the current record are defined. If not, gives one that is not. */
static inline bool tml_walk_resolves(const tml_walk *walk, tml_missing *missing) {
  return tml_surely_resolves(&walk->state, walk->meaning, walk->record) ||
         tml_state_resolves(&walk->state, walk->meaning, walk->record, missing);
}

#endif
