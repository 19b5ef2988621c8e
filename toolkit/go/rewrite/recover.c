/* A damaged file as well-formed generations. */
#include "toolkit/go/rewrite/recover.h"

#include <inttypes.h>

enum {
  LARGEST_BATCH = TML_GO_WRITER_MAX_BATCH + 64, /* With its header. */
  USUAL_FREQUENCY = 15625000                    /* The runtime's, everywhere but on Windows. */
};

/* One generation, while it is gathered. */
typedef struct salvaged_generation {
  tml_go_salvage *salvage;
  tml_error *error;
  uint64_t earliest, latest; /* In ticks. */
  uint64_t frequency;
  uint64_t clock_ticks; /* Of the batch of the clocks, if there is one. */
  tml_go2_record snapshot;
  bool has_batches, has_end;
} salvaged_generation;

static tml_go2_params newest_params(void) {
  return (tml_go2_params){tml_go_newest_version()};
}

/* Tables */

static bool note_use(tml_go_salvaged_table *table, uint64_t id) {
  return !id || tml_map_put(&table->used, id, 1) == TML_OK;
}

static bool note_uses(tml_go_salvage *salvage, const tml_layout *layout, const void *record) {
  const char *strings = tml_go2_record_type.layouts[TML_GO2_STRING].defines;
  for (size_t i = 0; i < layout->field_count; i++) {
    const tml_field *field = &layout->fields[i];
    if (field->table &&
        !note_use(strcmp(field->table, strings) == 0 ? &salvage->strings : &salvage->stacks,
                  tml_get(record, field->slot)))
      return false;
  }
  return true;
}

/* False if out of memory. */
static bool note_ids(tml_go_salvage *salvage, const tml_go2_record *record) {
  if (record->which == TML_GO2_STRING)
    return tml_map_put(&salvage->strings.defined, record->string.id, 1) == TML_OK;
  if (record->which != TML_GO2_STACK)
    return note_uses(salvage, tml_layout_of(&tml_go2_record_type, record), record);
  tml_go2_frame_list frames = record->stack.frames;
  for (tml_go2_frame frame; tml_go2_frame_next(&frames, &salvage->params, &frame);)
    if (!note_uses(salvage, tml_go2_frame_type.layouts, &frame))
      return false;
  return tml_map_put(&salvage->stacks.defined, record->stack.id, 1) == TML_OK;
}

static bool is_new_entry(const tml_go_salvaged_table *table, uint64_t id) {
  return id && !tml_map_get(&table->defined, id);
}

/* Each placeholder has a batch to itself, which the writer packs later. */
static tml_status put_placeholder(salvaged_generation *generation, uint32_t marker,
                                  const tml_go2_record *entry) {
  tml_go_salvage *salvage = generation->salvage;
  uint8_t buffer[128];
  tml_writer bytes = tml_writer_of(buffer, sizeof buffer);
  if (tml_go2_record_encode(&bytes, &salvage->params, &(tml_go2_record){.which = marker}) !=
          TML_OK ||
      tml_go2_record_encode(&bytes, &salvage->params, entry) != TML_OK)
    return tml_fail_with(generation->error, &bytes.fault, 0);
  tml_go2_event_batch header = {
      .gen = salvage->generation, .m = TML_GO_NO_THREAD, .time = generation->earliest};
  return tml_go_put_batch(&salvage->mended, &salvage->params, header, tml_written(&bytes),
                          generation->error);
}

static tml_status put_lost_string(salvaged_generation *generation, uint64_t id, tml_bytes text) {
  tml_go2_record entry = {.which = TML_GO2_STRING, .string = {.id = id, .data = text}};
  return put_placeholder(generation, TML_GO2_STRINGS, &entry);
}

static tml_status put_lost_strings(salvaged_generation *generation) {
  tml_go_salvage *salvage = generation->salvage;
  const tml_map *used = &salvage->strings.used;
  tml_status status = TML_OK;
  for (size_t i = 0; i < used->capacity && status == TML_OK; i++) {
    uint64_t id = used->entries[i].key;
    if (!used->entries[i].value || !is_new_entry(&salvage->strings, id))
      continue;
    char text[48];
    snprintf(text, sizeof text, TML_GO_LOST_TEXT "string %" PRIu64 ")", id);
    status = put_lost_string(generation, id, tml_text(text));
    tml_losses_add(salvage->losses, "lost strings replaced by \"" TML_GO_LOST_TEXT "string N)\"",
                   1);
  }
  return status;
}

static tml_status put_lost_stacks(salvaged_generation *generation) {
  tml_go_salvage *salvage = generation->salvage;
  const tml_map *used = &salvage->stacks.used;
  tml_go2_frame frame = {.func = 1};
  while (!is_new_entry(&salvage->strings, frame.func) ||
         tml_map_get(&salvage->strings.used, frame.func))
    frame.func++;
  tml_status status = put_lost_string(generation, frame.func, TML_TEXT(TML_GO_LOST_TEXT "stack)"));
  for (size_t i = 0; i < used->capacity && status == TML_OK; i++) {
    uint64_t id = used->entries[i].key;
    if (!used->entries[i].value || !is_new_entry(&salvage->stacks, id))
      continue;
    tml_go2_record entry = {.which = TML_GO2_STACK,
                            .stack = {.id = id, .frames = {.count = 1, .items = &frame}}};
    status = put_placeholder(generation, TML_GO2_STACKS, &entry);
    tml_losses_add(salvage->losses, "lost stacks replaced by \"" TML_GO_LOST_TEXT "stack)\"", 1);
  }
  return status;
}

static void forget_tables(tml_go_salvage *salvage) {
  tml_map_free(&salvage->strings.defined);
  tml_map_free(&salvage->strings.used);
  tml_map_free(&salvage->stacks.defined);
  tml_map_free(&salvage->stacks.used);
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
static bool belongs_in_batch(const tml_go_salvage *salvage, uint32_t first,
                             const tml_go2_record *record) {
  switch (first) {
  case TML_GO2_STRINGS:
    return record->which == TML_GO2_STRING && is_new_entry(&salvage->strings, record->string.id) &&
           record->string.data.size <= TML_GO_WRITER_MAX_STRING;
  case TML_GO2_STACKS:
    return record->which == TML_GO2_STACK && is_new_entry(&salvage->stacks, record->stack.id) &&
           record->stack.frames.count <= TML_GO_WRITER_MAX_FRAMES;
  case TML_GO2_CPU_SAMPLES:
    return record->which == TML_GO2_CPU_SAMPLE;
  default:
    return is_clock_record(first) ? is_clock_record(record->which)
                                  : is_thread_record(record->which);
  }
}

static bool is_marker(uint32_t which) {
  return which == TML_GO2_STRINGS || which == TML_GO2_STACKS || which == TML_GO2_CPU_SAMPLES;
}

static void note_ticks(salvaged_generation *generation, uint64_t ticks) {
  if (!generation->has_batches || ticks < generation->earliest)
    generation->earliest = ticks;
  if (ticks > generation->latest)
    generation->latest = ticks;
  generation->has_batches = true;
}

static void note_clock(salvaged_generation *generation, uint64_t ticks,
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
static tml_status salvage_batch(salvaged_generation *generation, tml_go2_event_batch header) {
  tml_go_salvage *salvage = generation->salvage;
  tml_bytes bytes = tml_source_window(salvage->source);
  bytes.size = bytes.size < header.size ? bytes.size : (size_t)header.size;
  tml_reader in = tml_reader_of(bytes);
  uint32_t first = 0;
  uint64_t ticks = header.time;
  tml_bytes sound = {bytes.data, 0};
  for (tml_go2_record record;
       tml_left(&in) && tml_go2_record_decode(&in, &salvage->params, &record) == TML_OK;
       sound = tml_bytes_since(&in, bytes.data)) {
    first = first ? first : record.which;
    if ((sound.size || !is_marker(first)) && !belongs_in_batch(salvage, first, &record))
      break;
    if (!note_ids(salvage, &record))
      return tml_fail_no_memory(generation->error);
    if (is_clock_record(first))
      note_clock(generation, header.time, &record);
    else if (is_thread_record(first))
      ticks += record.dt;
  }
  note_ticks(generation, header.time);
  note_ticks(generation, ticks);
  salvage->source->at += sound.size;
  salvage->event_bytes += is_thread_record(first) ? sound.size : 0;
  salvage->is_adrift = sound.size < header.size;
  salvage->ends_run |= salvage->is_adrift && !is_marker(first);
  return is_clock_record(first) ? TML_OK
                                : tml_go_put_batch(&salvage->mended, &salvage->params, header,
                                                   sound, generation->error);
}

/* Brings a whole batch into the window, if so much is left. Damaged compression ends the input. */
static tml_status fill_window(tml_go_salvage *salvage, tml_error *error) {
  if (salvage->is_exhausted)
    return TML_OK;
  tml_status status = tml_source_need(salvage->source, LARGEST_BATCH, error);
  salvage->is_exhausted = status != TML_OK;
  if (status == TML_INVALID)
    tml_losses_add(salvage->losses, "damaged compressed stream, whose rest is not counted", 1);
  return status == TML_IO || status == TML_NO_MEMORY ? status : TML_OK;
}

static tml_status drop_other_traces(tml_go_salvage *salvage, tml_error *error) {
  uint64_t offset = tml_source_offset(salvage->source);
  tml_status status = tml_source_skip(salvage->source, UINT64_MAX, error);
  salvage->source->at = salvage->source->end;
  salvage->is_exhausted = true;
  salvage->lost_bytes += tml_source_offset(salvage->source) - offset;
  tml_losses_add(salvage->losses, "bytes dropped from the end: another trace, concatenated",
                 tml_source_offset(salvage->source) - offset);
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
static tml_status find_batch(tml_go_salvage *salvage, tml_go2_record *record, size_t *size,
                             tml_error *error) {
  tml_source *source = salvage->source;
  for (; fill_window(salvage, error) == TML_OK; source->at++) {
    tml_reader in = tml_reader_of(tml_source_window(source));
    uint32_t version;
    if (!tml_left(&in))
      return TML_END;
    if (tml_header_decode(&tml_go2_format, &in, &version) == TML_OK)
      return drop_other_traces(salvage, error) == TML_OK ? TML_END : error->status;
    in = tml_reader_of(tml_source_window(source));
    if (tml_go2_record_decode(&in, &salvage->params, record) == TML_OK &&
        (salvage->is_adrift
             ? generation_of_batch(record) && !record->verbatim.size
             : generation_of_batch(record) || record->which == TML_GO2_END_OF_GENERATION)) {
      *size = (size_t)(in.at - source->at);
      salvage->is_adrift = false;
      return TML_OK;
    }
    salvage->ends_run |= !salvage->is_adrift;
    salvage->is_adrift = true;
    salvage->lost_bytes++;
  }
  return error->status;
}

/* Generations */

static tml_status salvage_batches(salvaged_generation *generation) {
  tml_go_salvage *salvage = generation->salvage;
  tml_go2_record record = {0};
  size_t size = 0;
  tml_status status;
  while ((status = find_batch(salvage, &record, &size, generation->error)) == TML_OK) {
    uint64_t number = generation_of_batch(&record);
    if (number && number != salvage->generation && generation->has_batches) {
      salvage->ends_run |= number != salvage->generation + 1;
      return TML_OK;
    }
    salvage->source->at += size;
    salvage->generation = number ? number : salvage->generation;
    generation->has_end = !number;
    if (record.which == TML_GO2_EXPERIMENTAL_BATCH) {
      note_ticks(generation, record.experimental_batch.time);
      status = tml_put_record(&salvage->mended, &tml_go2_record_type, &salvage->params, &record,
                              generation->error);
    } else if (number) {
      status = salvage_batch(generation, record.event_batch);
    }
    if (status != TML_OK)
      return status;
  }
  salvage->is_done = salvage->ends_run = true;
  return status == TML_END ? TML_OK : status;
}

static tml_status put_salvaged_clocks(salvaged_generation *generation) {
  tml_go_salvage *salvage = generation->salvage;
  if (generation->frequency)
    salvage->frequency = generation->frequency;
  else
    tml_losses_add(salvage->losses,
                   salvage->frequency ? "generations had no frequency, and got the one before"
                                      : "generations had no frequency, and got the usual 64ns tick",
                   1);
  uint64_t frequency = salvage->frequency ? salvage->frequency : USUAL_FREQUENCY;
  double latest = (double)generation->latest * (1e9 / (double)frequency);
  if (latest < (double)TML_GO_WRITER_MAX_TIME && (int64_t)latest > salvage->latest)
    salvage->latest = (int64_t)latest;

  tml_go2_params params = newest_params();
  tml_go2_event_batch header = {.gen = salvage->generation,
                                .m = TML_GO_NO_THREAD,
                                .time = generation->clock_ticks ? generation->clock_ticks
                                                                : generation->earliest};
  return tml_go_put_clocks(&salvage->mended, &params, header, frequency, &generation->snapshot,
                           generation->error);
}

static tml_status salvage_generation(tml_go_salvage *salvage, tml_error *error) {
  salvaged_generation generation = {
      .salvage = salvage, .error = error, .snapshot = {.which = TML_GO2_CLOCK_SNAPSHOT}};
  forget_tables(salvage);
  salvage->event_bytes = 0;
  tml_status status = salvage_batches(&generation);
  if (status != TML_OK || !generation.has_batches)
    return status;
  tml_go2_params params = newest_params();
  tml_go2_record end = {.which = TML_GO2_END_OF_GENERATION};
  tml_losses_add(salvage->losses, "generations had no end, and may lack whole threads",
                 !generation.has_end && tml_go_version_has(&salvage->params, end.which));
  if (put_salvaged_clocks(&generation) != TML_OK || put_lost_strings(&generation) != TML_OK ||
      put_lost_stacks(&generation) != TML_OK)
    return error->status;
  return tml_put_record(&salvage->mended, &tml_go2_record_type, &params, &end, error);
}

/* Gathers a generation only when the reader has used up the one before. */
static tml_status serve_run(void *context, uint8_t *buffer, size_t *size, tml_error *error) {
  tml_go_salvage *salvage = context;
  tml_status status = tml_sink_check(&salvage->mended, error);
  if (status == TML_OK && salvage->served == salvage->mended.size) {
    salvage->served = salvage->mended.size = 0;
    status = salvage->ends_run ? TML_END : salvage_generation(salvage, error);
  }
  size_t left = status == TML_OK ? salvage->mended.size - salvage->served : 0;
  *size = *size < left ? *size : left;
  if (*size)
    memcpy(buffer, salvage->mended.data + salvage->served, *size);
  salvage->served += *size;
  return status == TML_OK && !left ? TML_END : status;
}

tml_source tml_go_salvage_next_run(tml_go_salvage *salvage) {
  tml_error ignored; /* The sink keeps its failure. */
  salvage->served = salvage->mended.size = 0;
  salvage->ends_run = tml_put_header(&salvage->mended, &tml_go2_format, tml_go_newest_version(),
                                     &ignored) != TML_OK;
  return tml_source_of_hook(serve_run, salvage);
}

void tml_go_salvage_free(tml_go_salvage *salvage) {
  forget_tables(salvage);
  tml_sink_free(&salvage->mended);
}
