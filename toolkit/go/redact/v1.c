/* Redacts a trace from Go 1.21 or earlier. Its tables hold for the whole file, and readers collect
 * them wherever they stand, so both go at the end. */
#include "generated/go1/go1.h"
#include "toolkit/go/redact/tables.h"

static tml_status put(tml_go_redaction *go, const tml_go1_record *record) {
  return tml_put_record(go->scrubber->out, &tml_go1_record_type, &go->file.params, record,
                        go->scrubber->error);
}

static tml_status put_tables(tml_go_redaction *go) {
  tml_go1_record record;
  tml_status status;
  while ((status = tml_go_redaction_next_stack(go, &record)) == TML_OK &&
         (status = put(go, &record)) == TML_OK) {
  }
  if (status != TML_END)
    return status;
  record = (tml_go1_record){.which = TML_GO1_STRING};
  while ((status = tml_go_redaction_next_string(go, &record.string.id, &record.string.data)) ==
             TML_OK &&
         (status = put(go, &record)) == TML_OK) {
  }
  return status == TML_END ? TML_OK : status;
}

static tml_status redact_records(tml_go_redaction *go) {
  bool has_frequency = false;
  tml_go1_record record;
  tml_status status = TML_OK;
  while (status == TML_OK &&
         (status = tml_file_next(&go->file, &record, go->scrubber->error)) == TML_OK) {
    has_frequency |= record.which == TML_GO1_FREQUENCY;
    if (record.which == TML_GO1_STRING)
      status = tml_go_redaction_hold_string(go, record.string.id, record.string.data);
    else if (record.which == TML_GO1_STACK)
      status = tml_go_redaction_hold_stack(go);
    else
      status = tml_go_redaction_put(go, &record, go->scrubber->out);
  }
  if (status != TML_END && status != TML_TRUNCATED)
    return status;
  tml_status written = put_tables(go);
  if (written != TML_OK || status == TML_TRUNCATED)
    return written != TML_OK ? written : status;
  return has_frequency ? TML_OK : tml_go_redaction_cut_short(go);
}

tml_status tml_redact_go1(tml_scrubber *scrubber) {
  tml_go_redaction go = {.scrubber = scrubber,
                         .function_slot = TML_SLOT(tml_go1_frame, func),
                         .file_slot = TML_SLOT(tml_go1_frame, file)};
  tml_status status = tml_go_redaction_open(&go, &tml_go1_format, TML_GO1_STRING);
  if (status == TML_OK)
    status = redact_records(&go);
  tml_go_redaction_clear(&go);
  return status;
}
