/* The runtime fills each batch to the brim, so a few longer names are enough to overfill one. */
#include "toolkit/go/write/split.h"

#include "toolkit/go/write/open_batch.h"

tml_status tml_go_split_batch(tml_sink *out, const void *params, const void *opener,
                              tml_bytes records, tml_error *error) {
  const tml_go2_event_batch *header = &((const tml_go2_record *)opener)->event_batch;
  tml_go_open_batch batch = {header->m,    header->gen, header->time,
                             header->time, .out = out,  .params = params};
  tml_status status = TML_OK;
  for (tml_reader in = tml_reader_of(records); status == TML_OK && tml_left(&in);) {
    bool is_first = in.at == records.data;
    tml_go2_record record = {0};
    if (tml_go2_record_decode(&in, params, &record) != TML_OK)
      status = TML_INVALID;
    else if (is_first && tml_go_is_marker(record.which))
      batch.marker = record.which;
    else
      status = tml_go_open_batch_add(&batch, &record, error);
  }
  if (status == TML_OK)
    status = tml_go_open_batch_write(&batch, error);
  tml_sink_free(&batch.records);
  return status;
}
