/* Records into batches and generations. A full batch is written at once, so memory holds one open
 * batch for each thread, and the generation's tables. */
#include "toolkit/go/write/batches.h"

#define TICKS_PER_SECOND 1000000000

enum { CLOCK_RECORD_ROOM = 64 };

void tml_go_batches_init(tml_go_batches *batches, tml_sink *out, tml_go2_params params) {
  *batches = (tml_go_batches){out, params, .threads = TML_KEYED(tml_go_open_batch)};
}

tml_status tml_go_put_clocks(tml_sink *out, const tml_go2_params *params,
                             tml_go2_event_batch header, uint64_t frequency,
                             const tml_go2_record *snapshot, tml_error *error) {
  const tml_go2_record records[] = {
      {.which = TML_GO2_SYNC}, {.which = TML_GO2_FREQUENCY, .frequency = {frequency}}, *snapshot};
  uint8_t buffer[TML_COUNT(records) * CLOCK_RECORD_ROOM];
  tml_writer bytes = tml_writer_of(buffer, sizeof buffer);
  for (size_t i = 0; i < TML_COUNT(records); i++)
    if (tml_go_version_has(params, records[i].which) &&
        tml_go2_record_encode(&bytes, params, &records[i]) != TML_OK)
      return tml_fail_with(error, &bytes.fault, 0);
  return tml_go_put_batch(out, params, header, tml_written(&bytes), error);
}

static tml_go_open_batch empty_batch(const tml_go_batches *batches, uint64_t thread,
                                     uint32_t marker) {
  return (tml_go_open_batch){thread,
                             batches->generation,
                             batches->start,
                             batches->start,
                             marker,
                             .out = batches->out,
                             .params = &batches->params};
}

tml_status tml_go_batches_begin(tml_go_batches *batches, uint64_t time, uint64_t clock_time,
                                tml_go2_clock_snapshot clocks, tml_error *error) {
  batches->generation++;
  batches->is_open = true;
  batches->start = tml_go_exact_as_double(clock_time < time ? clock_time : time);
  batches->samples = empty_batch(batches, TML_GO_NO_THREAD, TML_GO2_CPU_SAMPLES);
  tml_go2_event_batch header = {
      .gen = batches->generation, .m = TML_GO_NO_THREAD, .time = batches->start};
  tml_go2_record snapshot = {
      .which = TML_GO2_CLOCK_SNAPSHOT, .dt = clock_time - batches->start, .clock_snapshot = clocks};
  return tml_go_put_clocks(batches->out, &batches->params, header, TICKS_PER_SECOND, &snapshot,
                           error);
}

static tml_status write_unless_empty(tml_go_open_batch *batch, tml_error *error) {
  return batch->records.size ? tml_go_open_batch_write(batch, error) : TML_OK;
}

tml_status tml_go_batches_add_sample(tml_go_batches *batches, const tml_go2_record *sample,
                                     tml_error *error) {
  return tml_go_open_batch_add(&batches->samples, sample, error);
}

tml_status tml_go_batches_add(tml_go_batches *batches, uint64_t thread, uint64_t time,
                              tml_go2_record *record, tml_error *error) {
  tml_go_open_batch *batch = tml_keyed_obtain(&batches->threads, thread);
  if (!batch)
    return tml_fail_no_memory(error);
  if (!batch->out)
    *batch = empty_batch(batches, thread, 0);
  if (!batch->records.size || (time - batch->latest) >> TML_GO_DOUBLE_BITS) {
    if (write_unless_empty(batch, error) != TML_OK)
      return error->status;
    batch->start = batch->latest = tml_go_exact_as_double(time);
  }
  record->dt = time - batch->latest;
  batches->last =
      (tml_go_place){batches->generation, thread, batch->records.flushed + batch->records.size};
  return tml_go_open_batch_add(batch, record, error);
}

tml_status tml_go_batches_put_experiment(tml_go_batches *batches, const tml_go_batch *batch,
                                         uint64_t ticks, tml_error *error) {
  tml_go2_record record = {.which = TML_GO2_EXPERIMENTAL_BATCH,
                           .experimental_batch = {.exp = batch->experiment,
                                                  .gen = batches->generation,
                                                  .m = tml_id_number(batch->thread),
                                                  .time = ticks,
                                                  .data = batch->data}};
  return tml_put_record(batches->out, &tml_go2_record_type, &batches->params, &record, error);
}

bool tml_go_batches_replace(tml_go_batches *batches, tml_go_place place, tml_go2_record record) {
  if (place.generation != batches->generation)
    return false;
  tml_go_open_batch *batch = tml_keyed_find(&batches->threads, place.thread);
  if (!batch || place.offset < batch->records.flushed)
    return false;
  tml_sink *records = &batch->records;
  size_t start = (size_t)(place.offset - records->flushed);
  tml_reader in = tml_reader_of(tml_bytes_of(records->data + start, records->size - start));
  tml_go2_record old;
  if (tml_go2_record_decode(&in, &batches->params, &old) != TML_OK)
    return false;
  tml_writer out = tml_writer_of(records->data + start, records->size - start - tml_left(&in));
  record.dt = old.dt;
  return tml_go2_record_encode(&out, &batches->params, &record) == TML_OK;
}

static tml_status add_stack_entry(tml_go_batches *batches, tml_go_open_batch *batch, uint32_t id,
                                  tml_error *error) {
  tml_stack stack = tml_stacks_get(&batches->tables.stacks, id);
  tml_go2_frame frames[TML_GO_WRITER_MAX_FRAMES];
  for (size_t i = 0; i < stack.count; i++) {
    const tml_frame *frame = &stack.frames[i];
    frames[i] = (tml_go2_frame){
        .pc = frame->pc, .func = frame->function, .file = frame->file, .line = frame->line};
  }
  tml_go2_record entry = {.which = TML_GO2_STACK,
                          .stack = {.id = id, .frames = {.count = stack.count, .items = frames}}};
  return tml_go_open_batch_add(batch, &entry, error);
}

static tml_status add_string_entry(tml_go_batches *batches, tml_go_open_batch *batch, uint32_t id,
                                   tml_error *error) {
  tml_go2_record entry = {
      .which = TML_GO2_STRING,
      .string = {.id = id, .data = tml_strings_get(&batches->tables.strings, id)}};
  return tml_go_open_batch_add(batch, &entry, error);
}

/* An empty table has its batch too, as the runtime's do: before Go 1.26 nothing else shows that a
 * generation is whole. */
static tml_status write_table(tml_go_batches *batches, uint32_t marker, uint32_t count,
                              tml_error *error) {
  tml_go_open_batch batch = empty_batch(batches, TML_GO_NO_THREAD, marker);
  tml_status status = TML_OK;
  for (uint32_t i = 0; i < count && status == TML_OK; i++)
    status = marker == TML_GO2_STACKS ? add_stack_entry(batches, &batch, i + 1, error)
                                      : add_string_entry(batches, &batch, i + 1, error);
  if (status == TML_OK)
    status = tml_go_open_batch_write(&batch, error);
  tml_sink_free(&batch.records);
  return status;
}

static void free_open_batches(tml_go_batches *batches) {
  for (size_t i = 0; i < batches->threads.count; i++)
    tml_sink_free(&((tml_go_open_batch *)tml_keyed_at(&batches->threads, i))->records);
  tml_keyed_free(&batches->threads);
  tml_sink_free(&batches->samples.records);
}

tml_status tml_go_batches_mark_end(tml_go_batches *batches, tml_error *error) {
  tml_go2_record end = {.which = TML_GO2_END_OF_GENERATION};
  return tml_go_version_has(&batches->params, end.which)
             ? tml_put_record(batches->out, &tml_go2_record_type, &batches->params, &end, error)
             : TML_OK;
}

tml_status tml_go_batches_end(tml_go_batches *batches, tml_error *error) {
  if (!batches->is_open)
    return TML_OK;
  batches->is_open = false;
  tml_status status = write_unless_empty(&batches->samples, error);
  for (size_t i = 0; i < batches->threads.count && status == TML_OK; i++)
    status = write_unless_empty(tml_keyed_at(&batches->threads, i), error);
  if (status == TML_OK)
    status = write_table(batches, TML_GO2_STACKS, batches->tables.stacks.frames.count, error);
  if (status == TML_OK)
    status = write_table(batches, TML_GO2_STRINGS, batches->tables.strings.count, error);
  if (status == TML_OK)
    status = tml_go_batches_mark_end(batches, error);
  free_open_batches(batches);
  tml_go_interned_clear(&batches->tables);
  return status;
}

void tml_go_batches_free(tml_go_batches *batches) {
  free_open_batches(batches);
  tml_go_interned_free(&batches->tables);
}
