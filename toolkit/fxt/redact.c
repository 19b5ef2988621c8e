/* What the redaction of FXT must know beyond what its fields hold. */
#include "generated/fxt/fxt.h"
#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/fxt/quirks.h"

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

static tml_bytes name_of(const tml_walk *walk, const tml_fxt_arg *argument) {
  const tml_entry *entry =
      tml_state_entry(&walk->state, (unsigned)tml_find_table(&tml_fxt_meaning, TML_TEXT("strings")),
                      argument->name_ref);
  return entry && entry->record ? ((const tml_fxt_record *)entry->record)->string.text
                                : argument->name;
}

/* The table's entry gets a pseudonym like any other, so the name goes in line. */
static uint32_t spare_fixed_argument(tml_scrubber *scrubber, const tml_type *type, void *item) {
  const tml_walk *walk = scrubber->context;
  const tml_fxt_record *record = walk->record;
  tml_fxt_arg *argument = item;
  for (size_t i = 0; type == &tml_fxt_arg_type && i < TML_COUNT(fixed_arguments); i++) {
    tml_bytes name = tml_text(fixed_arguments[i].name);
    if (fixed_arguments[i].record != record->which ||
        fixed_arguments[i].argument != argument->which ||
        !tml_bytes_equal(name_of(walk, argument), name))
      continue;
    argument->name_inline = true;
    argument->name = name;
    scrubber->redactor->remaining |= TML_DATA(TML_HOLDS_LABEL);
    return TML_DATA(TML_HOLDS_USER);
  }
  return 0;
}

tml_status tml_fxt_declare_mapping(const tml_walk *walk, tml_scrubber *scrubber) {
  const tml_fxt_record *record = walk->record;
  if (record->which != TML_FXT_MAPPING)
    return TML_OK;
  return tml_addresses_declare(&scrubber->addresses, record->mapping.address, record->mapping.size,
                               scrubber->error);
}

tml_status tml_fxt_scrub(const tml_walk *walk, tml_scrubber *scrubber) {
  tml_fxt_record *record = walk->record;
  tml_mapping_fields mapping = {0};
  if (record->which == TML_FXT_MAPPING)
    mapping = (tml_mapping_fields){&record->mapping.address, &record->mapping.size,
                                   &record->mapping.module_address};
  scrubber->context = (void *)walk;
  scrubber->see_item = spare_fixed_argument;
  scrubber->keeps_sizes = false;
  return tml_scrub_mapping(scrubber, walk->type, &walk->file.params, record, mapping);
}
