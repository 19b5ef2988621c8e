/* Records into batches and generations. A full batch is written at once, so memory holds one draft
 * for each thread, and the generation's tables. */
#include "toolkit/go/write/batches.h"

#include <stdlib.h>

#define TICKS_PER_SECOND 1000000000

enum {
  DOUBLE_BITS = 53,
  SMALL_RECORD_ROOM = 64, /* More than a timed record or a sample takes. */
  ENTRY_ROOM = 16 + TML_GO_WRITER_MAX_FRAMES * 4 * TML_MAX_ULEB
};

tml_status tml_go_put_batch(tml_sink *out, const tml_go2_params *params, tml_go2_event_batch header,
                            tml_bytes records, tml_error *error) {
  tml_go2_record batch = {.which = TML_GO2_EVENT_BATCH, .event_batch = header};
  batch.event_batch.size = records.size;
  tml_status status = tml_put_record(out, &tml_go2_record_type, params, &batch, error);
  tml_put(out, records);
  return status == TML_OK ? tml_sink_check(out, error) : status;
}

tml_status tml_go_put_clocks(tml_sink *out, const tml_go2_params *params,
                             tml_go2_event_batch header, uint64_t frequency,
                             const tml_go2_record *snapshot, tml_error *error) {
  const tml_go2_record records[] = {
      {.which = TML_GO2_SYNC}, {.which = TML_GO2_FREQUENCY, .frequency = {frequency}}, *snapshot};
  uint8_t buffer[TML_COUNT(records) * SMALL_RECORD_ROOM];
  tml_writer bytes = tml_writer_of(buffer, sizeof buffer);
  for (size_t i = 0; i < TML_COUNT(records); i++)
    if (tml_go_version_has(params, records[i].which) &&
        tml_go2_record_encode(&bytes, params, &records[i]) != TML_OK)
      return tml_fail_with(error, &bytes.fault, 0);
  return tml_go_put_batch(out, params, header, tml_written(&bytes), error);
}

/* Readers pass times and their differences through a double. This keeps only the bits that fit in
 * one. */
static uint64_t exact_as_double(uint64_t time) {
  unsigned dropped = 0;
  while (time >> dropped >> DOUBLE_BITS)
    dropped++;
  return time >> dropped << dropped;
}

tml_status tml_go_batches_begin(tml_go_batches *batches, uint64_t time, uint64_t clock_time,
                                tml_go2_clock_snapshot clocks, tml_error *error) {
  batches->generation++;
  batches->start = exact_as_double(clock_time < time ? clock_time : time);
  batches->samples.thread = TML_GO_NO_THREAD;
  batches->samples.marker = TML_GO2_CPU_SAMPLES;
  tml_go2_event_batch header = {
      .gen = batches->generation, .m = TML_GO_NO_THREAD, .time = batches->start};
  tml_go2_record snapshot = {
      .which = TML_GO2_CLOCK_SNAPSHOT, .dt = clock_time - batches->start, .clock_snapshot = clocks};
  return tml_go_put_clocks(batches->out, &batches->params, header, TICKS_PER_SECOND, &snapshot,
                           error);
}

static tml_status write_draft(tml_go_batches *batches, tml_go_draft *draft, tml_error *error) {
  tml_bytes records = tml_sink_bytes(&draft->records);
  tml_go2_event_batch header = {.gen = batches->generation,
                                .m = draft->thread,
                                .time = draft->marker ? batches->start : draft->start};
  draft->records.flushed += records.size;
  draft->records.size = 0;
  return records.size ? tml_go_put_batch(batches->out, &batches->params, header, records, error)
                      : TML_OK;
}

/* Adds a record of at most `room` bytes to a batch that starts with a marker. */
static tml_status add_marked(tml_go_batches *batches, tml_go_draft *draft,
                             const tml_go2_record *record, size_t room, tml_error *error) {
  const tml_type *type = &tml_go2_record_type;
  tml_go2_record marker = {.which = draft->marker};
  tml_status status = draft->records.size + room > TML_GO_WRITER_MAX_BATCH
                          ? write_draft(batches, draft, error)
                          : TML_OK;
  if (status == TML_OK && !draft->records.size)
    status = tml_put_record(&draft->records, type, &batches->params, &marker, error);
  return status == TML_OK ? tml_put_record(&draft->records, type, &batches->params, record, error)
                          : status;
}

tml_status tml_go_batches_add_sample(tml_go_batches *batches, const tml_go2_record *sample,
                                     tml_error *error) {
  return add_marked(batches, &batches->samples, sample, SMALL_RECORD_ROOM, error);
}

/* NULL if out of memory. */
static tml_go_draft *draft_of(tml_go_batches *batches, uint64_t thread) {
  if (batches->draft_count && batches->drafts[batches->current].thread == thread)
    return &batches->drafts[batches->current];
  size_t number = (size_t)tml_map_get(&batches->draft_of_thread, thread);
  if (!number) {
    number = batches->draft_count + 1;
    if (!TML_RESERVE(batches->drafts, batches->draft_capacity, number) ||
        tml_map_put(&batches->draft_of_thread, thread, number) != TML_OK)
      return NULL;
    batches->drafts[batches->draft_count++] = (tml_go_draft){.thread = thread};
  }
  batches->current = number - 1;
  return &batches->drafts[batches->current];
}

tml_status tml_go_batches_add(tml_go_batches *batches, uint64_t thread, uint64_t time,
                              tml_go2_record *record, tml_error *error) {
  tml_go_draft *draft = draft_of(batches, thread);
  if (!draft)
    return tml_fail_no_memory(error);
  bool is_full = draft->records.size + SMALL_RECORD_ROOM > TML_GO_WRITER_MAX_BATCH;
  if ((is_full || (time - draft->latest) >> DOUBLE_BITS) &&
      write_draft(batches, draft, error) != TML_OK)
    return error->status;
  if (!draft->records.size)
    draft->start = draft->latest = exact_as_double(time);
  record->dt = time - draft->latest;
  draft->latest = time;

  tml_writer out =
      tml_writer_of(tml_sink_room(&draft->records, SMALL_RECORD_ROOM), SMALL_RECORD_ROOM);
  if (!out.data)
    return tml_fail_no_memory(error);
  if (tml_go2_record_encode(&out, &batches->params, record) != TML_OK)
    return tml_fail_with(error, &out.fault, 0);
  batches->last = (tml_go_place){batches->generation, batches->current,
                                 draft->records.flushed + draft->records.size};
  draft->records.size += out.size;
  return TML_OK;
}

bool tml_go_batches_replace(tml_go_batches *batches, tml_go_place place, tml_go2_record record) {
  if (place.generation != batches->generation)
    return false;
  tml_sink *records = &batches->drafts[place.draft].records;
  if (place.offset < records->flushed)
    return false;
  size_t start = (size_t)(place.offset - records->flushed);
  tml_reader in = tml_reader_of(tml_bytes_of(records->data + start, records->size - start));
  tml_go2_record old;
  if (tml_go2_record_decode(&in, &batches->params, &old) != TML_OK)
    return false;
  tml_writer out = tml_writer_of(records->data + start, records->size - start - tml_left(&in));
  record.dt = old.dt;
  return tml_go2_record_encode(&out, &batches->params, &record) == TML_OK;
}

static tml_status add_stack_entry(tml_go_batches *batches, tml_go_draft *draft, uint32_t id,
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
  return add_marked(batches, draft, &entry, ENTRY_ROOM, error);
}

static tml_status add_string_entry(tml_go_batches *batches, tml_go_draft *draft, uint32_t id,
                                   tml_error *error) {
  tml_go2_record entry = {
      .which = TML_GO2_STRING,
      .string = {.id = id, .data = tml_strings_get(&batches->tables.strings, id)}};
  return add_marked(batches, draft, &entry, ENTRY_ROOM, error);
}

/* An empty table has its batch too, as the runtime's do: before Go 1.26 nothing else shows that a
 * generation is whole. */
static tml_status write_table(tml_go_batches *batches, uint32_t marker, uint32_t count,
                              tml_error *error) {
  tml_go_draft draft = {.thread = TML_GO_NO_THREAD, .marker = marker};
  tml_status status = tml_put_record(&draft.records, &tml_go2_record_type, &batches->params,
                                     &(tml_go2_record){.which = marker}, error);
  for (uint32_t i = 0; i < count && status == TML_OK; i++)
    status = marker == TML_GO2_STACKS ? add_stack_entry(batches, &draft, i + 1, error)
                                      : add_string_entry(batches, &draft, i + 1, error);
  if (status == TML_OK)
    status = write_draft(batches, &draft, error);
  tml_sink_free(&draft.records);
  return status;
}

static void forget_drafts(tml_go_batches *batches) {
  while (batches->draft_count)
    tml_sink_free(&batches->drafts[--batches->draft_count].records);
  tml_map_free(&batches->draft_of_thread);
}

tml_status tml_go_batches_end(tml_go_batches *batches, tml_error *error) {
  tml_status status = write_draft(batches, &batches->samples, error);
  for (size_t i = 0; i < batches->draft_count && status == TML_OK; i++)
    status = write_draft(batches, &batches->drafts[i], error);
  if (status == TML_OK)
    status = write_table(batches, TML_GO2_STACKS, batches->tables.stacks.frames.count, error);
  if (status == TML_OK)
    status = write_table(batches, TML_GO2_STRINGS, batches->tables.strings.count, error);
  tml_go2_record end = {.which = TML_GO2_END_OF_GENERATION};
  if (status == TML_OK && tml_go_version_has(&batches->params, end.which))
    status = tml_put_record(batches->out, &tml_go2_record_type, &batches->params, &end, error);
  forget_drafts(batches);
  tml_go_interned_clear(&batches->tables);
  return status;
}

void tml_go_batches_free(tml_go_batches *batches) {
  forget_drafts(batches);
  free(batches->drafts);
  tml_sink_free(&batches->samples.records);
  tml_go_interned_free(&batches->tables);
}
