/* Redacts a trace from Go 1.22 or later, a batch at a time. Each generation's tables follow its
 * other batches. A batch that grows past the format's limit goes on in a second one. */
#include "generated/go2/go2.h"
#include "toolkit/go/redact/tables.h"

typedef struct batcher {
  tml_go_redaction go;
  uint64_t max_size;
  uint64_t generation;
  bool has_frequency, has_ended; /* Of that generation. */

  tml_go2_event_batch header; /* Of the batch in hand, whose records are `body`. */
  tml_sink body;
  bool is_open;
  uint32_t marker; /* The record that starts it if it is part of a table, else 0. */
  uint64_t ticks;  /* Of its last record. */
  tml_go2_event_batch table_header;
} batcher;

static uint64_t max_batch_size(void) {
  const tml_layout *layout = &tml_go2_record_type.layouts[TML_GO2_EVENT_BATCH];
  const tml_field *field = layout->fields;
  while (field->slot.offset != layout->span.offset)
    field++;
  return field->max;
}

static tml_status encode(batcher *b, tml_sink *sink, const tml_go2_record *record) {
  return tml_put_record(sink, &tml_go2_record_type, &b->go.file.params, record,
                        b->go.scrubber->error);
}

/* Writes the first `size` bytes of the body as a batch, and leaves the rest to start the next. */
static tml_status put_batch(batcher *b, size_t size) {
  tml_sink *out = b->go.scrubber->out;
  tml_go2_record header = {.which = TML_GO2_EVENT_BATCH, .event_batch = b->header};
  tml_go2_record marker = {.which = b->marker};
  header.event_batch.size = size + (b->marker != 0);
  tml_status status = encode(b, out, &header);
  if (status == TML_OK && b->marker)
    status = encode(b, out, &marker);
  tml_put(out, tml_bytes_of(b->body.data, size));
  b->body.size -= size;
  if (b->body.size)
    memmove(b->body.data, b->body.data + size, b->body.size);
  b->header.time = b->ticks;
  return status;
}

static tml_status close_batch(batcher *b) {
  tml_status status = b->is_open || b->body.size ? put_batch(b, b->body.size) : TML_OK;
  b->is_open = false;
  b->marker = 0;
  return status;
}

/* Follows each record that is added to the body, which had `size_before` bytes. */
static tml_status keep_within_limit(batcher *b, size_t size_before, uint64_t dt) {
  bool is_over = b->body.size + (b->marker != 0) > b->max_size;
  tml_status status = is_over ? put_batch(b, size_before) : TML_OK;
  b->ticks += dt;
  return status;
}

static tml_status put_entry(batcher *b, uint32_t marker, const tml_go2_record *entry) {
  tml_status status = b->marker == marker ? TML_OK : close_batch(b);
  b->marker = marker;
  size_t size_before = b->body.size;
  if (status == TML_OK)
    status = encode(b, &b->body, entry);
  return status == TML_OK ? keep_within_limit(b, size_before, 0) : status;
}

static tml_status put_tables(batcher *b) {
  tml_status status = close_batch(b);
  b->header = b->table_header;
  b->ticks = b->header.time;
  tml_go2_record entry;
  while (status == TML_OK && (status = tml_go_redaction_next_stack(&b->go, &entry)) == TML_OK)
    status = put_entry(b, TML_GO2_STACKS, &entry);
  if (status != TML_END)
    return status;
  entry = (tml_go2_record){.which = TML_GO2_STRING};
  tml_go2_string *string = &entry.string;
  while ((status = tml_go_redaction_next_string(&b->go, &string->id, &string->data)) == TML_OK &&
         (status = put_entry(b, TML_GO2_STRINGS, &entry)) == TML_OK) {
  }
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
  b->table_header = (tml_go2_event_batch){.gen = generation, .m = UINT64_MAX, .time = time};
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
  size_t size_before = b->body.size;
  tml_status status;
  switch (record->which) {
  case TML_GO2_EVENT_BATCH:
    status = prepare_for(b, record->event_batch.gen, record->event_batch.time);
    b->header = record->event_batch;
    b->ticks = b->header.time;
    b->is_open = true;
    return status;
  case TML_GO2_EXPERIMENTAL_BATCH:
    return take_experiment(b, record);
  case TML_GO2_END_OF_GENERATION:
    b->has_ended = true;
    status = put_tables(b);
    return status == TML_OK ? encode(b, b->go.scrubber->out, record) : status;
  case TML_GO2_STACKS:
  case TML_GO2_STRINGS:
    b->table_header = b->header;
    b->is_open = false;
    return TML_OK;
  case TML_GO2_STRING:
    return tml_go_redaction_hold_string(&b->go, record->string.id, record->string.data);
  case TML_GO2_STACK:
    return tml_go_redaction_hold_stack(&b->go);
  default:
    b->has_frequency |= record->which == TML_GO2_FREQUENCY;
    status = tml_go_redaction_put(&b->go, record, &b->body);
    return status == TML_OK ? keep_within_limit(b, size_before, record->dt) : status;
  }
}

static bool is_complete(const batcher *b) {
  const tml_layout *end = &tml_go2_record_type.layouts[TML_GO2_END_OF_GENERATION];
  return tml_holds_for(end->when, &b->go.file.params, NULL)
             ? b->has_ended
             : b->has_frequency && !b->go.lacks_strings;
}

static tml_status redact_records(batcher *b) {
  tml_go2_record record;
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
                      .file_slot = TML_SLOT(tml_go2_frame, file)},
               .max_size = max_batch_size()};
  tml_status status = tml_go_redaction_open(&b.go, &tml_go2_format);
  if (status == TML_OK)
    status = redact_records(&b);
  tml_go_redaction_clear(&b.go);
  tml_sink_free(&b.body);
  return status;
}
