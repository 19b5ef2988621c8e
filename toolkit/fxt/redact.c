/* Redacts an FXT trace. A first pass finds the profiler's mappings. */
#include "generated/fxt/fxt.h"
#include "runtime/file.h"
#include "toolkit/engine/redact/scrubber.h"

/* The format itself gives these arguments their names, and readers look for them: without `process`
 * no thread has an owner. Anywhere else the same words are the program's own, and private. */
static const struct {
  uint32_t record, argument;
  const char *name;
} fixed_arguments[] = {
    {TML_FXT_KERNEL_OBJECT, TML_FXT_KOID_ARG, "process"},
    {TML_FXT_CONTEXT_SWITCH, TML_FXT_INT32_ARG, "incoming_weight"},
    {TML_FXT_CONTEXT_SWITCH, TML_FXT_INT32_ARG, "outgoing_weight"},
    {TML_FXT_WAKEUP, TML_FXT_INT32_ARG, "weight"},
    {TML_FXT_WAKEUP, TML_FXT_KOID_ARG, "waker"},
};

typedef struct fxt_redaction {
  tml_scrubber *scrubber;
  tml_file file;
  tml_fxt_record record;
  uint64_t provider;
  tml_map
      fixed_names; /* From a provider's string that is one of those names to its row, plus one. */
} fxt_redaction;

static uint64_t string_key(const fxt_redaction *fxt, uint16_t index) {
  return fxt->provider << 16 | index;
}

static uint64_t find_fixed_name(tml_bytes name) {
  for (size_t i = 0; i < TML_COUNT(fixed_arguments); i++)
    if (tml_bytes_equal(name, tml_text(fixed_arguments[i].name)))
      return i + 1;
  return 0;
}

/* The table's entry gets a pseudonym like any other, so the name goes in line. */
static uint32_t spare_fixed_argument(tml_scrubber *scrubber, const tml_type *type, void *item) {
  if (type != &tml_fxt_arg_type)
    return 0;
  const fxt_redaction *fxt = scrubber->context;
  tml_fxt_arg *argument = item;
  uint64_t row = argument->name_inline
                     ? find_fixed_name(argument->name)
                     : tml_map_get(&fxt->fixed_names, string_key(fxt, argument->name_ref));
  if (!row-- || fixed_arguments[row].record != fxt->record.which ||
      fixed_arguments[row].argument != argument->which)
    return 0;
  argument->name_inline = true;
  argument->name = tml_text(fixed_arguments[row].name);
  scrubber->redactor->remaining |= TML_DATA(TML_HOLDS_LABEL);
  return TML_DATA(TML_HOLDS_USER);
}

static void follow_strings(fxt_redaction *fxt) {
  const tml_fxt_record *record = &fxt->record;
  if (record->which == TML_FXT_PROVIDER_INFO)
    fxt->provider = record->provider_info.id;
  if (record->which == TML_FXT_PROVIDER_SECTION)
    fxt->provider = record->provider_section.id;
  if (record->which != TML_FXT_STRING || !record->string.index)
    return;
  uint64_t key = string_key(fxt, record->string.index), row = find_fixed_name(record->string.text);
  if (!row)
    tml_map_remove(&fxt->fixed_names, key);
  else if (tml_map_put(&fxt->fixed_names, key, row) != TML_OK)
    fxt->scrubber->has_failed = true;
}

static tml_status redact_record(fxt_redaction *fxt) {
  tml_scrubber *scrubber = fxt->scrubber;
  tml_fxt_record *record = &fxt->record;
  if (tml_scrubber_drops(scrubber, &tml_fxt_record_type, record))
    return TML_OK;
  follow_strings(fxt);
  tml_mapping_fields mapping = {0};
  if (record->which == TML_FXT_MAPPING)
    mapping = (tml_mapping_fields){&record->mapping.address, &record->mapping.size,
                                   &record->mapping.module_address};
  tml_status status =
      tml_scrub_mapping(scrubber, &tml_fxt_record_type, &fxt->file.params, record, mapping);
  return status == TML_OK ? tml_put_record(scrubber->out, &tml_fxt_record_type, &fxt->file.params,
                                           record, scrubber->error)
                          : status;
}

static tml_status declare_mapping(fxt_redaction *fxt) {
  const tml_fxt_mapping *mapping = &fxt->record.mapping;
  if (fxt->record.which != TML_FXT_MAPPING)
    return TML_OK;
  return tml_addresses_declare(&fxt->scrubber->addresses, mapping->address, mapping->size,
                               fxt->scrubber->error);
}

static tml_status each_record(fxt_redaction *fxt, tml_status (*visit)(fxt_redaction *)) {
  tml_scrubber *scrubber = fxt->scrubber;
  tml_input_seek(scrubber->input, 0);
  tml_status status = tml_file_open(&fxt->file, &tml_fxt_format, tml_input_source(scrubber->input),
                                    0, scrubber->error);
  while (status == TML_OK &&
         (status = tml_file_next(&fxt->file, &fxt->record, scrubber->error)) == TML_OK)
    status = visit(fxt);
  return status == TML_END ? TML_OK : status;
}

tml_status tml_redact_fxt(tml_scrubber *scrubber) {
  fxt_redaction fxt = {.scrubber = scrubber};
  scrubber->context = &fxt;
  scrubber->see_item = spare_fixed_argument;
  uint64_t size;
  tml_status status = tml_input_make_seekable(scrubber->input, &size, scrubber->error);
  if (status == TML_OK)
    status = each_record(&fxt, declare_mapping);
  tml_addresses_settle(&scrubber->addresses);
  if (status == TML_OK || status == TML_TRUNCATED)
    status = each_record(&fxt, redact_record);
  tml_map_free(&fxt.fixed_names);
  return status;
}
