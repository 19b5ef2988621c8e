/* A damaged file as well-formed generations. */
#include "toolkit/go/rewrite/recover.h"

#include <inttypes.h>

enum {
  LARGEST_BATCH = TML_GO_WRITER_MAX_BATCH + 64, /* With its header. */
  USUAL_FREQUENCY = 15625000                    /* The runtime's, everywhere but on Windows. */
};

/* One generation, while it is gathered. */
typedef struct recovered_generation {
  tml_go_recovery *recovery;
  tml_error *error;
  uint64_t earliest, latest; /* In ticks. */
  uint64_t frequency;
  uint64_t clock_ticks; /* Of the batch of the clocks, if there is one. */
  tml_go2_record snapshot;
  bool has_batches, has_end;
} recovered_generation;

/* Rebuilt generations have their ends marked, so an older trace passes as the first version with
 * such marks. No later one will do: records are copied as they are, and it may spell them anew. */
static tml_go2_params rebuilt_params(const tml_go_recovery *recovery) {
  tml_go2_params params = recovery->params;
  while (!tml_has_version(&tml_go2_format, params.version) ||
         !tml_go_version_has(&params, TML_GO2_END_OF_GENERATION))
    params.version++;
  return params;
}

/* Tables */

static bool note_use(tml_go_recovered_table *table, uint64_t id) {
  return !id || tml_map_put(&table->used, id, 1) == TML_OK;
}

static bool note_uses(tml_go_recovery *recovery, const tml_layout *layout, const void *record) {
  const char *strings = tml_go2_record_type.layouts[TML_GO2_STRING].defines;
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (field->table &&
        !note_use(strcmp(field->table, strings) == 0 ? &recovery->strings : &recovery->stacks,
                  tml_get(record, field->slot)))
      return false;
  }
  return true;
}

/* False if out of memory. */
static bool note_ids(tml_go_recovery *recovery, const tml_go2_record *record) {
  if (record->which == TML_GO2_STRING)
    return tml_map_put(&recovery->strings.defined, record->string.id, 1) == TML_OK;
  if (record->which != TML_GO2_STACK)
    return note_uses(recovery, tml_layout_of(&tml_go2_record_type, record), record);
  tml_go2_frame_list frames = record->stack.frames;
  for (tml_go2_frame frame; tml_go2_frame_next(&frames, &recovery->params, &frame);)
    if (!note_uses(recovery, tml_go2_frame_type.layouts, &frame))
      return false;
  return tml_map_put(&recovery->stacks.defined, record->stack.id, 1) == TML_OK;
}

static bool is_new_entry(const tml_go_recovered_table *table, uint64_t id) {
  return id && !tml_map_get(&table->defined, id);
}

/* Each placeholder has a batch to itself, which the writer packs later. */
static tml_status put_placeholder(recovered_generation *generation, uint32_t marker,
                                  const tml_go2_record *entry) {
  tml_go_recovery *recovery = generation->recovery;
  uint8_t buffer[128];
  tml_writer bytes = tml_writer_of(buffer, sizeof buffer);
  if (tml_go2_record_encode(&bytes, &recovery->params, &(tml_go2_record){.which = marker}) !=
          TML_OK ||
      tml_go2_record_encode(&bytes, &recovery->params, entry) != TML_OK)
    return tml_fail_with(generation->error, &bytes.fault, 0);
  tml_go2_event_batch header = {
      .gen = recovery->generation, .m = TML_GO_NO_THREAD, .time = generation->earliest};
  return tml_go_put_batch(&recovery->rebuilt, &recovery->params, header, tml_written(&bytes),
                          generation->error);
}

static tml_status put_lost_string(recovered_generation *generation, uint64_t id, tml_bytes text) {
  tml_go2_record entry = {.which = TML_GO2_STRING, .string = {.id = id, .data = text}};
  return put_placeholder(generation, TML_GO2_STRINGS, &entry);
}

static tml_status put_lost_strings(recovered_generation *generation) {
  tml_go_recovery *recovery = generation->recovery;
  const tml_map *used = &recovery->strings.used;
  tml_status status = TML_OK;
  for (size_t i = 0; i < used->capacity && status == TML_OK; i++) {
    uint64_t id = used->entries[i].key;
    if (!used->entries[i].value || !is_new_entry(&recovery->strings, id))
      continue;
    char text[48];
    snprintf(text, sizeof text, TML_GO_LOST_TEXT "string %" PRIu64 ")", id);
    status = put_lost_string(generation, id, tml_text(text));
    tml_losses_add(recovery->losses, "lost strings replaced by \"" TML_GO_LOST_TEXT "string N)\"",
                   1);
  }
  return status;
}

static tml_status put_lost_stacks(recovered_generation *generation) {
  tml_go_recovery *recovery = generation->recovery;
  const tml_map *used = &recovery->stacks.used;
  tml_go2_frame frame = {.func = 1};
  while (!is_new_entry(&recovery->strings, frame.func) ||
         tml_map_get(&recovery->strings.used, frame.func))
    frame.func++;
  tml_status status = put_lost_string(generation, frame.func, TML_TEXT(TML_GO_LOST_TEXT "stack)"));
  for (size_t i = 0; i < used->capacity && status == TML_OK; i++) {
    uint64_t id = used->entries[i].key;
    if (!used->entries[i].value || !is_new_entry(&recovery->stacks, id))
      continue;
    tml_go2_record entry = {.which = TML_GO2_STACK,
                            .stack = {.id = id, .frames = {.count = 1, .items = &frame}}};
    status = put_placeholder(generation, TML_GO2_STACKS, &entry);
    tml_losses_add(recovery->losses, "lost stacks replaced by \"" TML_GO_LOST_TEXT "stack)\"", 1);
  }
  return status;
}

static void forget_tables(tml_go_recovery *recovery) {
  tml_map_free(&recovery->strings.defined);
  tml_map_free(&recovery->strings.used);
  tml_map_free(&recovery->stacks.defined);
  tml_map_free(&recovery->stacks.used);
}

/* Batches */

static bool is_clock_record(uint32_t which) {
  return which == TML_GO2_SYNC || which == TML_GO2_FREQUENCY || which == TML_GO2_CLOCK_SNAPSHOT;
}

static bool is_thread_record(uint32_t which) {
  const tml_layout *layout = &tml_go2_record_type.layouts[which];
  return !is_clock_record(which) && layout->field_count &&
         layout->fields[0].slot.offset == offsetof(tml_go2_record, dt);
}

/* Whether a record may follow in a batch whose first record is `first`. */
static bool belongs_in_batch(const tml_go_recovery *recovery, uint32_t first,
                             const tml_go2_record *record) {
  switch (first) {
  case TML_GO2_STRINGS:
    return record->which == TML_GO2_STRING && is_new_entry(&recovery->strings, record->string.id) &&
           record->string.data.size <= TML_GO_WRITER_MAX_STRING;
  case TML_GO2_STACKS:
    return record->which == TML_GO2_STACK && is_new_entry(&recovery->stacks, record->stack.id) &&
           record->stack.frames.count <= TML_GO_WRITER_MAX_FRAMES;
  case TML_GO2_CPU_SAMPLES:
    return record->which == TML_GO2_CPU_SAMPLE;
  default:
    return is_clock_record(first) ? is_clock_record(record->which)
                                  : is_thread_record(record->which);
  }
}

static void note_ticks(recovered_generation *generation, uint64_t ticks) {
  if (!generation->has_batches || ticks < generation->earliest)
    generation->earliest = ticks;
  if (ticks > generation->latest)
    generation->latest = ticks;
  generation->has_batches = true;
}

static void note_clock(recovered_generation *generation, uint64_t ticks,
                       const tml_go2_record *record) {
  generation->clock_ticks = ticks;
  if (record->which == TML_GO2_FREQUENCY && record->frequency.freq)
    generation->frequency = record->frequency.freq;
  if (record->which == TML_GO2_CLOCK_SNAPSHOT)
    generation->snapshot = *record;
  generation->snapshot.verbatim = (tml_bytes){0};
}

/* Keeps a batch's records up to the first that is not sound, and consumes no more than those:
 * if the batch's size is what is wrong, other batches lie in the rest. */
static tml_status recover_batch(recovered_generation *generation, tml_go2_event_batch header) {
  tml_go_recovery *recovery = generation->recovery;
  tml_bytes bytes = tml_source_window(recovery->source);
  bytes.size = bytes.size < header.size ? bytes.size : (size_t)header.size;
  tml_reader in = tml_reader_of(bytes);
  uint32_t first = 0;
  uint64_t ticks = header.time;
  tml_bytes sound = {bytes.data, 0};
  for (tml_go2_record record;
       tml_left(&in) && tml_go2_record_decode(&in, &recovery->params, &record) == TML_OK;
       sound = tml_bytes_since(&in, bytes.data)) {
    first = first ? first : record.which;
    if ((sound.size || !tml_go_is_marker(first)) && !belongs_in_batch(recovery, first, &record))
      break;
    if (!note_ids(recovery, &record))
      return tml_fail_no_memory(generation->error);
    if (is_clock_record(first))
      note_clock(generation, header.time, &record);
    else if (is_thread_record(first))
      ticks += record.dt;
  }
  note_ticks(generation, header.time);
  note_ticks(generation, ticks);
  recovery->source->at += sound.size;
  recovery->event_bytes += is_thread_record(first) ? sound.size : 0;
  recovery->is_in_damage = sound.size < header.size;
  recovery->ends_run |= recovery->is_in_damage && !tml_go_is_marker(first);
  return is_clock_record(first) ? TML_OK
                                : tml_go_put_batch(&recovery->rebuilt, &recovery->params, header,
                                                   sound, generation->error);
}

/* Brings a whole batch into the window, if so much is left. Damaged compression ends the input. */
static tml_status fill_window(tml_go_recovery *recovery, tml_error *error) {
  if (recovery->is_exhausted)
    return TML_OK;
  tml_status status = tml_source_need(recovery->source, LARGEST_BATCH, error);
  recovery->is_exhausted = status != TML_OK;
  if (status == TML_INVALID)
    tml_losses_add(recovery->losses, "damaged compressed stream, whose rest is not counted", 1);
  return status == TML_IO || status == TML_NO_MEMORY ? status : TML_OK;
}

static tml_status drop_other_traces(tml_go_recovery *recovery, tml_error *error) {
  uint64_t offset = tml_source_offset(recovery->source);
  tml_status status = tml_source_skip(recovery->source, UINT64_MAX, error);
  recovery->source->at = recovery->source->end;
  recovery->is_exhausted = true;
  recovery->lost_bytes += tml_source_offset(recovery->source) - offset;
  tml_losses_add(recovery->losses, "bytes dropped from the end: another trace, concatenated",
                 tml_source_offset(recovery->source) - offset);
  return status == TML_IO || status == TML_NO_MEMORY ? status : TML_OK;
}

/* The generation of a batch's header, or 0 for any other record. */
static uint64_t generation_of_batch(const tml_go2_record *record) {
  if (record->which == TML_GO2_EXPERIMENTAL_BATCH)
    return record->experimental_batch.exp == TML_GO2_EXPERIMENT_ALLOC_FREE
               ? record->experimental_batch.gen
               : 0;
  return record->which == TML_GO2_EVENT_BATCH ? record->event_batch.gen : 0;
}

/* Moves to the next batch, or end of a generation, and decodes its first `size` bytes. Among
 * damaged bytes, only the runtime's padded size is rare enough to know a batch by. TML_END if none
 * is left. */
static tml_status find_batch(tml_go_recovery *recovery, tml_go2_record *record, size_t *size,
                             tml_error *error) {
  tml_source *source = recovery->source;
  for (; fill_window(recovery, error) == TML_OK; source->at++) {
    tml_reader in = tml_reader_of(tml_source_window(source));
    uint32_t version;
    if (!tml_left(&in))
      return TML_END;
    if (tml_header_decode(&tml_go2_format, &in, &version) == TML_OK)
      return drop_other_traces(recovery, error) == TML_OK ? TML_END : error->status;
    in = tml_reader_of(tml_source_window(source));
    if (tml_go2_record_decode(&in, &recovery->params, record) == TML_OK &&
        (recovery->is_in_damage
             ? generation_of_batch(record) && !record->verbatim.size
             : generation_of_batch(record) || record->which == TML_GO2_END_OF_GENERATION)) {
      *size = (size_t)(in.at - source->at);
      recovery->is_in_damage = false;
      return TML_OK;
    }
    recovery->ends_run |= !recovery->is_in_damage;
    recovery->is_in_damage = true;
    recovery->lost_bytes++;
  }
  return error->status;
}

/* Generations */

static tml_status recover_batches(recovered_generation *generation) {
  tml_go_recovery *recovery = generation->recovery;
  tml_go2_record record = {0};
  size_t size = 0;
  tml_status status;
  while ((status = find_batch(recovery, &record, &size, generation->error)) == TML_OK) {
    uint64_t number = generation_of_batch(&record);
    if (number && number != recovery->generation && generation->has_batches) {
      recovery->ends_run |= number != recovery->generation + 1;
      return TML_OK;
    }
    recovery->source->at += size;
    recovery->generation = number ? number : recovery->generation;
    generation->has_end = !number;
    if (record.which == TML_GO2_EXPERIMENTAL_BATCH) {
      note_ticks(generation, record.experimental_batch.time);
      status = tml_put_record(&recovery->rebuilt, &tml_go2_record_type, &recovery->params, &record,
                              generation->error);
    } else if (number) {
      status = recover_batch(generation, record.event_batch);
    }
    if (status != TML_OK)
      return status;
  }
  recovery->is_done = recovery->ends_run = true;
  return status == TML_END ? TML_OK : status;
}

static tml_status put_recovered_clocks(recovered_generation *generation) {
  tml_go_recovery *recovery = generation->recovery;
  if (generation->frequency)
    recovery->frequency = generation->frequency;
  else
    tml_losses_add(recovery->losses,
                   recovery->frequency
                       ? "generations had no frequency, and got the one before"
                       : "generations had no frequency, and got the usual 64ns tick",
                   1);
  uint64_t frequency = recovery->frequency ? recovery->frequency : USUAL_FREQUENCY;
  double latest = (double)generation->latest * (1e9 / (double)frequency);
  if (latest < (double)TML_GO_WRITER_MAX_TIME && (int64_t)latest > recovery->latest)
    recovery->latest = (int64_t)latest;

  tml_go2_params params = rebuilt_params(recovery);
  tml_go2_event_batch header = {.gen = recovery->generation,
                                .m = TML_GO_NO_THREAD,
                                .time = generation->clock_ticks ? generation->clock_ticks
                                                                : generation->earliest};
  return tml_go_put_clocks(&recovery->rebuilt, &params, header, frequency, &generation->snapshot,
                           generation->error);
}

static tml_status recover_generation(tml_go_recovery *recovery, tml_error *error) {
  recovered_generation generation = {
      .recovery = recovery, .error = error, .snapshot = {.which = TML_GO2_CLOCK_SNAPSHOT}};
  forget_tables(recovery);
  recovery->event_bytes = 0;
  tml_status status = recover_batches(&generation);
  if (status != TML_OK || !generation.has_batches)
    return status;
  tml_go2_params params = rebuilt_params(recovery);
  tml_go2_record end = {.which = TML_GO2_END_OF_GENERATION};
  tml_losses_add(recovery->losses, "generations had no end, and may lack whole threads",
                 !generation.has_end && tml_go_version_has(&recovery->params, end.which));
  if (put_recovered_clocks(&generation) != TML_OK || put_lost_strings(&generation) != TML_OK ||
      put_lost_stacks(&generation) != TML_OK)
    return error->status;
  return tml_put_record(&recovery->rebuilt, &tml_go2_record_type, &params, &end, error);
}

/* Gathers a generation only when the reader has used up the one before. */
static tml_status serve_run(void *context, uint8_t *buffer, size_t *size, tml_error *error) {
  tml_go_recovery *recovery = context;
  tml_status status = tml_sink_check(&recovery->rebuilt, error);
  if (status == TML_OK && recovery->served == recovery->rebuilt.size) {
    recovery->served = recovery->rebuilt.size = 0;
    status = recovery->ends_run ? TML_END : recover_generation(recovery, error);
  }
  size_t left = status == TML_OK ? recovery->rebuilt.size - recovery->served : 0;
  *size = *size < left ? *size : left;
  if (*size)
    memcpy(buffer, recovery->rebuilt.data + recovery->served, *size);
  recovery->served += *size;
  return status == TML_OK && !left ? TML_END : status;
}

tml_source tml_go_recovery_next_run(tml_go_recovery *recovery) {
  tml_error ignored; /* The sink keeps its failure. */
  recovery->served = recovery->rebuilt.size = 0;
  recovery->ends_run = tml_put_header(&recovery->rebuilt, &tml_go2_format,
                                      rebuilt_params(recovery).version, &ignored) != TML_OK;
  return tml_source_of_hook(serve_run, recovery);
}

void tml_go_recovery_free(tml_go_recovery *recovery) {
  forget_tables(recovery);
  tml_sink_free(&recovery->rebuilt);
}
