/* Redacts a trace from Go 1.22 or later, a batch at a time. Each generation's tables follow its
 * other batches. */
#include "toolkit/go/redact/tables.h"
#include "toolkit/go/write/open_batch.h"

typedef struct batcher {
  tml_go_redaction go;
  uint64_t generation;
  bool has_frequency, has_ended; /* Of that generation. */
  bool has_stacks, has_strings;  /* It has such a table, which is yet to be written. */

  tml_go_open_batch batch;
  bool is_open; /* The batch is to be written, even if it stays empty. */
  tml_go2_event_batch table_header;
} batcher;

static void open_batch(batcher *b, tml_go2_event_batch header, uint32_t marker) {
  b->batch = (tml_go_open_batch){
      header.m, header.gen,       header.time,         header.time,
      marker,   b->batch.records, b->go.scrubber->out, (const tml_go2_params *)&b->go.file.params};
  b->is_open = true;
}

static tml_status close_batch(batcher *b) {
  bool has_batch = b->is_open || b->batch.records.size;
  b->is_open = false;
  return has_batch ? tml_go_open_batch_write(&b->batch, b->go.scrubber->error) : TML_OK;
}

static tml_status start_table(batcher *b, uint32_t marker) {
  tml_status status = close_batch(b);
  open_batch(b, b->table_header, marker);
  return status;
}

/* An empty table keeps its batch: before Go 1.26 nothing else shows that a generation is whole. */
static tml_status put_tables(batcher *b) {
  tml_error *error = b->go.scrubber->error;
  tml_go2_record entry = {0};
  tml_status status = b->has_stacks ? start_table(b, TML_GO2_STACKS) : TML_OK;
  while (status == TML_OK && (status = tml_go_redaction_next_stack(&b->go, &entry)) == TML_OK)
    status = tml_go_open_batch_add(&b->batch, &entry, error);
  if (status != TML_END)
    return status;
  entry = (tml_go2_record){.which = TML_GO2_STRING};
  tml_go2_string *string = &entry.string;
  status = b->has_strings ? start_table(b, TML_GO2_STRINGS) : TML_OK;
  while (status == TML_OK &&
         (status = tml_go_redaction_next_string(&b->go, &string->id, &string->data)) == TML_OK)
    status = tml_go_open_batch_add(&b->batch, &entry, error);
  b->has_stacks = b->has_strings = false;
  return status == TML_END ? close_batch(b) : status;
}

/* Closes the batch in hand, and its generation too if the next batch is of another. */
static tml_status prepare_for(batcher *b, uint64_t generation, uint64_t time) {
  if (generation == b->generation && !b->has_ended)
    return close_batch(b);
  tml_status status = put_tables(b);
  tml_go_redaction_clear(&b->go);
  b->generation = generation;
  b->has_frequency = b->has_ended = false;
  b->table_header = (tml_go2_event_batch){.gen = generation, .m = TML_GO_NO_THREAD, .time = time};
  return status;
}

/* An experiment's batch is nothing but its payload. */
static tml_status take_experiment(batcher *b, tml_go2_record *record) {
  tml_scrubber *scrubber = b->go.scrubber;
  tml_status status =
      prepare_for(b, record->experimental_batch.gen, record->experimental_batch.time);
  if (status != TML_OK)
    return status;
  if (!tml_scrubber_hides(scrubber, TML_HOLDS_PAYLOAD, 0))
    return tml_go_redaction_put(&b->go, record, scrubber->out);
  tml_losses_add(scrubber->losses, "batches of an experiment's own data were removed", 1);
  return TML_OK;
}

static tml_status take(batcher *b, tml_go2_record *record) {
  size_t size_before = b->batch.records.size;
  b->has_stacks |= record->which == TML_GO2_STACKS || record->which == TML_GO2_STACK;
  b->has_strings |= record->which == TML_GO2_STRINGS || record->which == TML_GO2_STRING;
  tml_status status;
  switch (record->which) {
  case TML_GO2_EVENT_BATCH:
    status = prepare_for(b, record->event_batch.gen, record->event_batch.time);
    open_batch(b, record->event_batch, 0);
    return status;
  case TML_GO2_EXPERIMENTAL_BATCH:
    return take_experiment(b, record);
  case TML_GO2_END_OF_GENERATION:
    b->has_ended = true;
    status = put_tables(b);
    return status == TML_OK ? tml_go_redaction_put(&b->go, record, b->go.scrubber->out) : status;
  case TML_GO2_STACKS:
  case TML_GO2_STRINGS:
    b->table_header = (tml_go2_event_batch){
        .gen = b->batch.generation, .m = b->batch.thread, .time = b->batch.start};
    b->is_open = false;
    return TML_OK;
  case TML_GO2_STRING:
    return tml_go_redaction_hold_string(&b->go, record->string.id, record->string.data);
  case TML_GO2_STACK:
    return tml_go_redaction_hold_stack(&b->go);
  default:
    if (record->which == TML_GO2_CPU_SAMPLES && !size_before && !b->batch.marker) {
      b->batch.marker = record->which;
      return TML_OK;
    }
    b->has_frequency |= record->which == TML_GO2_FREQUENCY;
    status = tml_go_redaction_put(&b->go, record, &b->batch.records);
    return status == TML_OK
               ? tml_go_open_batch_fit(&b->batch, size_before, record->dt, b->go.scrubber->error)
               : status;
  }
}

static bool is_complete(const batcher *b) {
  const tml_layout *end = &tml_go2_record_type.layouts[TML_GO2_END_OF_GENERATION];
  return tml_holds_for(end->when, &b->go.file.params, NULL)
             ? b->has_ended
             : b->has_frequency && !b->go.lacks_strings;
}

static tml_status redact_records(batcher *b) {
  tml_go2_record record = {0};
  tml_status status = TML_OK;
  while (status == TML_OK &&
         (status = tml_file_next(&b->go.file, &record, b->go.scrubber->error)) == TML_OK)
    status = take(b, &record);
  if (status != TML_END && status != TML_TRUNCATED)
    return status;
  tml_status written = put_tables(b);
  if (written != TML_OK || status == TML_TRUNCATED)
    return written != TML_OK ? written : status;
  return is_complete(b) ? TML_OK : tml_go_redaction_cut_short(&b->go);
}

tml_status tml_redact_go2(tml_scrubber *scrubber) {
  batcher b = {.go = {.scrubber = scrubber,
                      .function_slot = TML_SLOT(tml_go2_frame, func),
                      .file_slot = TML_SLOT(tml_go2_frame, file)}};
  tml_status status = tml_go_redaction_open(&b.go, &tml_go2_format, TML_GO2_STRING);
  if (status == TML_OK)
    status = redact_records(&b);
  tml_go_redaction_clear(&b.go);
  tml_sink_free(&b.batch.records);
  return status;
}
