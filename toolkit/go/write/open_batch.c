/* Each part of a table's batch starts with the table's marker. Each part of a thread's batch starts
 * at the time that the part before it reached. */
#include "toolkit/go/write/open_batch.h"

uint64_t tml_go_exact_as_double(uint64_t ticks) {
  unsigned dropped = 0;
  while (ticks >> dropped >> TML_GO_DOUBLE_BITS)
    dropped++;
  return ticks >> dropped << dropped;
}

static tml_status put_marked(tml_sink *out, const tml_go2_params *params,
                             tml_go2_event_batch header, uint32_t marker, tml_bytes records,
                             tml_error *error) {
  tml_go2_record batch = {.which = TML_GO2_EVENT_BATCH, .event_batch = header};
  batch.event_batch.size = records.size + (marker != 0);
  tml_status status = tml_put_record(out, &tml_go2_record_type, params, &batch, error);
  if (status == TML_OK && marker)
    status = tml_put_record(out, &tml_go2_record_type, params, &(tml_go2_record){.which = marker},
                            error);
  tml_put(out, records);
  return status == TML_OK ? tml_sink_check(out, error) : status;
}

tml_status tml_go_put_batch(tml_sink *out, const tml_go2_params *params, tml_go2_event_batch header,
                            tml_bytes records, tml_error *error) {
  return put_marked(out, params, header, 0, records, error);
}

/* Writes the first `size` bytes of the records, and moves the rest up. */
static tml_status write_part(tml_go_open_batch *batch, size_t size, tml_error *error) {
  tml_sink *records = &batch->records;
  tml_go2_event_batch header = {.gen = batch->generation, .m = batch->thread, .time = batch->start};
  tml_status status = put_marked(batch->out, batch->params, header, batch->marker,
                                 tml_bytes_of(records->data, size), error);
  records->flushed += size;
  records->size -= size;
  if (records->size)
    memmove(records->data, records->data + size, records->size);
  return status;
}

tml_status tml_go_open_batch_write(tml_go_open_batch *batch, tml_error *error) {
  return write_part(batch, batch->records.size, error);
}

tml_status tml_go_open_batch_split(tml_go_open_batch *batch, size_t size, tml_error *error) {
  if (!size)
    return tml_fail(error, TML_INVALID, 0, "a record is longer than a batch may be");
  tml_status status = write_part(batch, size, error);
  if (status != TML_OK || batch->marker)
    return status;
  batch->start = tml_go_exact_as_double(batch->latest);
  if (batch->start == batch->latest)
    return TML_OK;

  /* The record that has moved makes up for what the start lost. */
  tml_reader in = tml_reader_of(tml_sink_bytes(&batch->records));
  tml_go2_record first = {0};
  if (tml_go2_record_decode(&in, batch->params, &first) != TML_OK)
    return tml_fail_with(error, &in.fault, 0);
  first.dt += batch->latest - batch->start;
  first.verbatim.size = batch->records.size = 0;
  return tml_put_record(&batch->records, &tml_go2_record_type, batch->params, &first, error);
}
