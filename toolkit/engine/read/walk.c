/* Walks files. */
#include "toolkit/engine/read/walk.h"

#include <stdlib.h>

/* The packets of one stream that a file has. Sequence numbers count from the first that was read,
 * so that they may wrap and come in any order. */
typedef struct stream_tally {
  uint64_t key;
  uint64_t packets, first_sequence;
  int64_t lowest, highest;
  uint64_t dropped;
} stream_tally;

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
  tml_bytes before = level->list.wire;
  if (!type->next(&level->list, &walk->file.params, &level->item))
    return false;
  walk->record = &level->item;
  walk->type = type;
  walk->meaning = &level->inner->items[tml_which(type, &level->item)];
  walk->wire = tml_bytes_of(before.data, before.size - level->list.wire.size);
  walk->depth = walk->open_levels;
  return true;
}

tml_status tml_walk_read_slowly(tml_walk *walk) {
  for (; walk->open_levels; walk->open_levels--)
    if (read_item(walk))
      return TML_OK;
  walk->type = walk->file.format->file;
  walk->depth = 0;
  if (walk->next == walk->count) {
    size_t capacity = walk->reads_singly ? 1 : sizeof walk->batch / walk->type->size;
    walk->next = 0;
    tml_status status =
        tml_file_next_many(&walk->file, walk->batch, walk->sizes,
                           capacity < TML_COUNT(walk->sizes) ? capacity : TML_COUNT(walk->sizes),
                           &walk->count, walk->error);
    if (status != TML_OK)
      return status;
    walk->next_wire = walk->file.wire.data;
  }
  tml_walk_take_from_batch(walk);
  return TML_OK;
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

static void count_packet(stream_tally *stream, uint64_t sequence, uint64_t max) {
  if (!stream->packets++)
    stream->first_sequence = sequence;
  uint64_t ahead = (sequence - stream->first_sequence) & max;
  int64_t place = ahead <= max / 2 ? (int64_t)ahead : -(int64_t)(max - ahead) - 1;
  stream->lowest = place < stream->lowest ? place : stream->lowest;
  stream->highest = place > stream->highest ? place : stream->highest;
}

static bool tally_stream(tml_walk *walk) {
  const tml_meaning *meaning = walk->state.meaning;
  const tml_effect *sequence = effect_on(walk, meaning->sequence);
  const tml_effect *dropped = effect_on(walk, meaning->dropped);
  if (!sequence && !dropped)
    return true;
  const uint64_t *values = walk->state.running.values;
  stream_tally *stream = tml_keyed_obtain(&walk->streams, values[meaning->stream]);
  if (!stream)
    return false;
  if (sequence)
    count_packet(stream, values[meaning->sequence], sequence->field->max);
  if (dropped && dropped->change == TML_ADDS)
    stream->dropped += tml_number_in(walk->record, dropped->field);
  else if (dropped && values[meaning->dropped] > stream->dropped)
    stream->dropped = values[meaning->dropped];
  return true;
}

static void report_streams(const tml_walk *walk) {
  for (size_t i = 0; i < walk->streams.count; i++) {
    const stream_tally *stream = tml_keyed_at(&walk->streams, i);
    uint64_t expected = (uint64_t)stream->highest - (uint64_t)stream->lowest + 1;
    if (stream->packets && expected > stream->packets)
      tml_losses_add(walk->losses, "packets are missing between those that the trace has",
                     expected - stream->packets);
    if (expected && expected < stream->packets)
      tml_losses_add(walk->losses, "packets repeat the sequence number of another",
                     stream->packets - expected);
    tml_losses_add(walk->losses, "records were dropped by the tracer", stream->dropped);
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

tml_status tml_walk_notice(tml_walk *walk) {
  const tml_record_meaning *meaning = walk->meaning;
  if (!meaning->name)
    tml_walk_doubt(walk);
  if (walk->is_doubtful && meaning->name)
    review_doubt(walk);
  if (meaning->inner && walk->open_levels == TML_MAX_DEPTH)
    return tml_walk_refuse(walk, meaning->inner->field->name,
                           "its records lie deeper than the limit of # lists", TML_MAX_DEPTH);
  if (meaning->inner) {
    tml_walk_level *level = &walk->levels[walk->open_levels++];
    level->inner = meaning->inner;
    level->list = tml_get_list(walk->record, meaning->inner->field->slot);
  }
  if (!(walk->state.changed & walk->watched & ~walk->own_time))
    return TML_OK;
  if (!tally_stream(walk))
    return tml_fail_no_memory(walk->error);
  return tml_tick_scale_update(&walk->scale, &walk->state) ? TML_OK : refuse_rate(walk);
}

static void learn_traits(tml_walk *walk, const tml_record_meaning *records, size_t count,
                         unsigned depth) {
  for (const tml_record_meaning *record = records; record < records + count; record++) {
    walk->traits.has_continuations |= record->continues;
    walk->traits.has_packets |= record->inner != NULL;
    for (size_t i = 0; i < record->effect_count; i++) {
      const tml_effect *effect = &record->effects[i];
      if (effect->running != walk->state.meaning->clock.ticks)
        continue;
      walk->traits.has_relative_times |= effect->change != TML_SETS;
      walk->scale.is_signed |= effect->field->kind == TML_FIELD_SIGNED;
    }
    for (size_t i = 0; i < record->row_count; i++) {
      const tml_row *row = &record->rows[i];
      walk->traits.has_processes |= row->process != NULL;
      walk->traits.has_extents |= row->start || row->end || row->duration;
    }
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
                     .error = error,
                     .streams = TML_KEYED(stream_tally)};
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
  report_streams(walk);
  tml_keyed_free(&walk->streams);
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
