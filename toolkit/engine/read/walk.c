/* Walks files. */
#include "toolkit/engine/read/walk.h"

#include "toolkit/engine/read/tally.h"

#include <stdlib.h>

uint64_t tml_walk_offset(const tml_walk *walk) {
  const tml_source *source = walk->file.source;
  return tml_source_offset(source) - (uint64_t)(source->at - walk->wire.data);
}

tml_status tml_walk_refuse(const tml_walk *walk, const char *field, const char *cause,
                           uint64_t value) {
  tml_fault fault = {TML_INVALID, tml_walk_layout(walk)->name, field, cause, value};
  return tml_fail_with(walk->error, &fault, tml_walk_offset(walk));
}

static bool read_item(tml_walk *walk) {
  tml_walk_level *level = &walk->levels[walk->open_levels - 1];
  const tml_type *type = level->inner->field->item;
  if (level == walk->levels && walk->room.type && level->list.count) {
    tml_walk_take_from_room(walk);
    return true;
  }
  const uint8_t *start = level->list.wire.data;
  if (!type->next(&level->list, &walk->file.params, &level->item))
    return false;
  walk->record = &level->item;
  walk->type = type;
  walk->meaning = &level->inner->items[tml_which(type, &level->item)];
  walk->wire.data = start;
  walk->depth = walk->open_levels;
  return true;
}

/* The files of a trace may all be open at once, so they share this many bytes of room. */
enum { ROOM_FOR_ITEMS = 16 << 20 };

/* Makes room for the items of later packets, if this one is anything to go by. */
static bool widen_room(tml_walk *walk, size_t count) {
  tml_unpacked *room = &walk->room;
  size_t each = walk->largest_item + sizeof *room->starts, capacity = count + count / 4;
  if (count <= room->capacity || capacity > ROOM_FOR_ITEMS / walk->trace->file_count / each)
    return true;
  free((void *)room->starts);
  const uint8_t **starts = malloc(capacity * each);
  *room = starts ? (tml_unpacked){NULL, capacity, starts + capacity, starts} : (tml_unpacked){0};
  return starts;
}

/* Sets the batch to the next record, unless that takes more than decoding it. */
static tml_status unpack_record(tml_walk *walk) {
  tml_source *source = walk->file.source;
  tml_error ignored;
  if (tml_source_need(source, walk->packet_size, &ignored) == TML_NO_MEMORY)
    return tml_fail_no_memory(walk->error);
  tml_reader in = tml_reader_of(tml_source_window(source));
  if (walk->room.capacity)
    walk->room.starts[0] = NULL;
  if (walk->state.meaning->unpack(&in, &walk->file.params, walk->batch, &walk->room) != TML_OK) {
    walk->room.type = NULL;
    return TML_OK;
  }
  walk->next_wire = source->at;
  walk->sizes[0] = (size_t)(in.at - source->at);
  walk->count = 1;
  source->at = in.at;
  return TML_OK;
}

static tml_status read_batch(tml_walk *walk) {
  walk->next = walk->count = 0;
  walk->room.type = NULL;
  tml_status status =
      walk->state.meaning->unpack && !walk->reads_singly ? unpack_record(walk) : TML_OK;
  if (status != TML_OK || walk->count)
    return status;
  size_t capacity = sizeof walk->batch / walk->type->size;
  if (walk->reads_singly || walk->state.meaning->unpack)
    capacity = 1;
  status = tml_file_next_many(&walk->file, walk->batch, walk->sizes,
                              capacity < TML_COUNT(walk->sizes) ? capacity : TML_COUNT(walk->sizes),
                              &walk->count, walk->error);
  walk->next_wire = walk->file.wire.data;
  return status;
}

tml_status tml_walk_read_slowly(tml_walk *walk) {
  for (; walk->open_levels; walk->open_levels--)
    if (read_item(walk))
      return TML_OK;
  walk->type = walk->file.format->file;
  walk->depth = 0;
  tml_status status = walk->next == walk->count ? read_batch(walk) : TML_OK;
  if (status == TML_OK)
    tml_walk_take_from_batch(walk);
  return status;
}

/* Applies the effects that are not on the clock, unless the walk must notice one of them. */
static bool take_other_effects(tml_walk *walk, const tml_record_meaning *meaning,
                               const void *record) {
  const tml_effect *end = meaning->effects + meaning->effect_count;
  for (const tml_effect *effect = meaning->effects; effect < end; effect++)
    if (walk->watched & TML_MEMBER(effect->running))
      return false;
  for (const tml_effect *effect = meaning->effects; effect < end; effect++)
    if (effect != meaning->tick)
      tml_state_take_effect(&walk->state, effect, record);
  return true;
}

static TML_HOT_INLINE size_t pass_events(tml_walk *walk, const tml_type *type,
                                         const tml_record_meaning *meanings, const uint8_t *record,
                                         size_t most) {
  const uint64_t safe_ticks = walk->scale.safe_ticks;
  const size_t size = type->size;
  uint64_t ticks = tml_walk_ticks(walk);
  size_t count = 0;
  for (; count < most; count++, record += size) {
    const tml_record_meaning *meaning = &meanings[tml_which(type, record)];
    if (!meaning->tick || !tml_surely_resolves(&walk->state, meaning, record))
      break;
    uint64_t later =
        tml_value_after(meaning->tick, ticks, tml_number_in(record, meaning->tick->field));
    if (later < ticks || later >= safe_ticks ||
        (meaning->effect_count > 1 && !take_other_effects(walk, meaning, record)))
      break;
    ticks = later;
  }
  walk->state.running.values[walk->state.meaning->clock.ticks] = ticks;
  return count;
}

size_t tml_walk_fast_forward(tml_walk *walk) {
  if (walk->watched & walk->own_time || !tml_walk_has_time(walk))
    return 0;
  size_t count = 0;
  if (!walk->open_levels) {
    const tml_type *type = walk->file.format->file;
    count = pass_events(walk, type, walk->state.meaning->records,
                        (const uint8_t *)walk->batch + walk->next * type->size,
                        walk->count - walk->next);
    for (size_t end = walk->next + count; walk->next < end; walk->next++)
      walk->next_wire += walk->sizes[walk->next];
  } else if (walk->open_levels == 1 && walk->room.type) {
    count = pass_events(walk, walk->room.type, walk->levels->inner->items,
                        (const uint8_t *)walk->room.items + walk->unpacked * walk->room.type->size,
                        walk->levels->list.count);
    walk->levels->list.count -= count;
    walk->unpacked += count;
  }
  return count;
}

void tml_walk_doubt(tml_walk *walk) {
  if (!walk->traits.has_relative_times)
    return;
  walk->is_doubtful = true;
  walk->watched |= walk->own_time;
}

bool tml_walk_take_back(tml_walk *walk, const tml_running *before) {
  walk->open_levels = walk->depth;
  return tml_state_restore(&walk->state, before) &&
         tml_tick_scale_update(&walk->scale, &walk->state);
}

static const tml_effect *effect_on(const tml_walk *walk, unsigned running) {
  return tml_state_effect_on(&walk->state, walk->meaning, walk->record, running);
}

static void review_doubt(tml_walk *walk) {
  const tml_effect *effect = effect_on(walk, walk->state.meaning->clock.ticks);
  if (walk->meaning->resets || (effect && effect->change == TML_SETS)) {
    walk->is_doubtful = false;
    walk->watched &= ~walk->own_time;
  } else if (effect) {
    tml_losses_add(walk->losses,
                   "times are doubtful: a record that cannot be read came before them", 1);
  }
}

static tml_status refuse_rate(const tml_walk *walk) {
  const char *field = NULL;
  uint64_t inputs = tml_clock_inputs(&walk->state.meaning->clock);
  for (size_t i = 0; i < walk->meaning->effect_count; i++)
    if (inputs & TML_MEMBER(walk->meaning->effects[i].running))
      field = walk->meaning->effects[i].field->name;
  return tml_walk_refuse(walk, field, "a clock cannot stand still", 0);
}

static tml_status open_level(tml_walk *walk) {
  const tml_operand *inner = walk->meaning->inner;
  if (walk->open_levels == TML_MAX_DEPTH)
    return tml_walk_refuse(walk, inner->field->name,
                           "its records lie deeper than the limit of # lists", TML_MAX_DEPTH);
  tml_walk_level *level = &walk->levels[walk->open_levels++];
  level->inner = inner;
  level->list = tml_get_list(walk->record, inner->field->slot);
  if (walk->depth || !walk->state.meaning->unpack || walk->reads_singly)
    return TML_OK;
  /* The room may have gone to another list of the record, or been too small. */
  tml_unpacked *room = &walk->room;
  if (room->type != inner->field->item || !level->list.count ||
      level->list.count > room->capacity || room->starts[0] != level->list.wire.data)
    room->type = NULL;
  walk->unpacked = 0;
  walk->packet_size = walk->wire.size;
  return widen_room(walk, level->list.count) ? TML_OK : tml_fail_no_memory(walk->error);
}

tml_status tml_walk_notice(tml_walk *walk) {
  const tml_record_meaning *meaning = walk->meaning;
  if (!meaning->name)
    tml_walk_doubt(walk);
  if (walk->is_doubtful && meaning->name)
    review_doubt(walk);
  if (meaning->inner && open_level(walk) != TML_OK)
    return walk->error->status;
  if (!(walk->state.changed & walk->watched & ~walk->own_time))
    return TML_OK;
  if (!tml_tally_record(walk))
    return tml_fail_no_memory(walk->error);
  return tml_tick_scale_update(&walk->scale, &walk->state) ? TML_OK : refuse_rate(walk);
}

static void learn_traits(tml_walk *walk, const tml_record_meaning *records, size_t count,
                         unsigned depth) {
  for (const tml_record_meaning *record = records; record < records + count; record++) {
    walk->traits.has_continuations |= record->continues;
    walk->traits.has_packets |= record->inner != NULL;
    if (record->inner && record->inner->field->item->size > walk->largest_item)
      walk->largest_item = record->inner->field->item->size;
    for (size_t i = 0; i < record->effect_count; i++) {
      const tml_effect *effect = &record->effects[i];
      if (effect->running != walk->state.meaning->clock.ticks)
        continue;
      walk->traits.has_relative_times |= effect->change != TML_SETS;
      walk->scale.is_signed |= effect->field->kind == TML_FIELD_SIGNED;
    }
    for (size_t i = 0; i < record->row_count; i++)
      walk->traits.has_processes |= record->rows[i].process != NULL;
    if (record->inner && record->inner->items != records && depth < TML_MAX_DEPTH)
      learn_traits(walk, record->inner->items, record->inner->field->item->layout_count, depth + 1);
  }
}

static tml_status read_header(tml_walk *walk) {
  const tml_engine_trace *trace = walk->trace;
  const tml_meaning *meaning = walk->origin->meaning;
  tml_status status =
      tml_file_open(&walk->file, meaning->format, tml_input_source(walk->origin->input),
                    trace->assumed_version, walk->error);
  if (status != TML_OK)
    return status;
  if (!tml_state_open(&walk->state, meaning, &walk->file.params))
    return tml_fail_no_memory(walk->error);
  for (size_t i = 0; i < trace->table_count; i++)
    walk->state.supplied[tml_find_table(meaning, trace->tables[i].name)] =
        &trace->tables[i].entries;
  learn_traits(walk, meaning->records, meaning->format->file->layout_count, 0);
  walk->own_time = meaning->clock.ticks ? TML_MEMBER(meaning->clock.ticks) : 0;
  walk->watched = tml_clock_inputs(&meaning->clock) | TML_MEMBER(meaning->sequence) |
                  TML_MEMBER(meaning->dropped);
  return tml_tick_scale_update(&walk->scale, &walk->state)
             ? TML_OK
             : tml_fail(walk->error, TML_INVALID, 0,
                        "the header gives the clock a rate of 0, and a clock cannot stand still");
}

tml_status tml_walk_open(tml_walk *walk, tml_engine_trace *trace, size_t file, tml_pass pass,
                         tml_error *error) {
  *walk = (tml_walk){.trace = trace,
                     .origin = &trace->files[file],
                     .losses = pass == TML_EARLY_PASS ? NULL : trace->losses,
                     .error = error};
  uint64_t size;
  if (pass != TML_ONLY_PASS) {
    if (tml_input_make_seekable(walk->origin->input, &size, error) != TML_OK)
      return error->status;
    tml_input_seek(walk->origin->input, 0);
  }
  /* A stream of a folder may be empty: its CPU had nothing to say. */
  if (trace->is_folder &&
      tml_source_need(tml_input_source(walk->origin->input), 1, error) == TML_END)
    return TML_END;
  return read_header(walk);
}

tml_status tml_walk_conclude(tml_walk *walk, tml_status status, tml_status verdict,
                             tml_error *error) {
  free((void *)walk->room.starts);
  tml_state_close(&walk->state);
  if (status == TML_OK || status == TML_END || status == verdict || !tml_is_readable(verdict))
    return verdict;
  *error = *walk->error;
  walk->trace->culprit = (size_t)(walk->origin - walk->trace->files);
  return status;
}

tml_status tml_walk_files(tml_engine_trace *trace, tml_pass pass, tml_walker *walker, void *context,
                          tml_error *error) {
  tml_status verdict = TML_OK;
  for (size_t i = 0; i < trace->file_count && tml_is_readable(verdict); i++) {
    tml_error failure;
    tml_walk walk;
    tml_status status = tml_walk_open(&walk, trace, i, pass, &failure);
    verdict = tml_walk_conclude(&walk, status == TML_OK ? walker(&walk, context) : status, verdict,
                                error);
  }
  tml_report_tallies(trace);
  return verdict;
}

tml_status tml_require_clock(tml_engine_trace *trace, tml_error *error) {
  for (trace->culprit = 0; trace->culprit < trace->file_count; trace->culprit++) {
    const tml_meaning *meaning = trace->files[trace->culprit].meaning;
    if (!meaning->clock.ticks)
      return tml_fail(error, TML_INVALID, 0,
                      "the format %s has no timeline, as its spec declares no clock; `events`, "
                      "`dump` and `stats` show its records",
                      meaning->format->name);
  }
  trace->culprit = 0;
  return TML_OK;
}
