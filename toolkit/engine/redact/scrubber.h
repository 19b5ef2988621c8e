/* Internal: takes what is private out of one record of any format, by what its fields hold. */
#ifndef TML_ENGINE_REDACT_SCRUBBER_H
#define TML_ENGINE_REDACT_SCRUBBER_H

#include "toolkit/engine/format.h"
#include "toolkit/engine/redact/addresses.h"
#include "toolkit/redact/redact.h"

struct tml_redactor {
  tml_redaction redaction;
  tml_pseudonyms pseudonyms;
  uint32_t hidden, remaining;
};

typedef struct tml_scrubber tml_scrubber;

/* Sees each item of a list before it is scrubbed, and may edit it. Returns more kinds to keep. */
typedef uint32_t tml_item_hook(tml_scrubber *scrubber, const tml_type *type, void *item);

/* Gives the id that a field should have, in place of one in a table of strings. */
typedef uint64_t tml_string_hook(tml_scrubber *scrubber, uint64_t id, tml_holds holds,
                                 uint32_t keep);

/* One trace's redaction. A format's own code sets the members from `context` on. */
struct tml_scrubber {
  tml_redactor *redactor;
  tml_job *job;
  tml_input *input;
  tml_sink *out;
  tml_losses *losses;
  tml_error *error;
  tml_addresses addresses;
  tml_arena arena; /* What the last scrubbed record borrows. */
  bool has_failed; /* For lack of memory. Hooks set it too. */

  void *context;
  tml_item_hook *see_item;
  tml_string_hook *rename;   /* Without it, a table's entries must say what they hold themselves. */
  const char *renamed_table; /* The table whose ids `rename` is for. */
  bool keeps_sizes;          /* Raw bytes become zeros. Otherwise they are removed. */
};

/* Whether a kind of data that the trace has is to go. This is also how the kind gets reported. */
bool tml_scrubber_hides(tml_scrubber *scrubber, tml_holds holds, uint32_t keep);

/* Whether a kind of data would go, if the trace had any. */
static inline bool tml_scrubber_would_hide(const tml_scrubber *scrubber, tml_holds holds) {
  return !(scrubber->redactor->redaction.keep & TML_DATA(holds));
}

/* Whether a record is of no known layout, and is to be dropped for that. Counts it if so. */
bool tml_scrubber_drops(tml_scrubber *scrubber, const tml_type *type, const void *record);

/* Whether scrubbing can change a record of this layout, its tail and its spelling aside. */
bool tml_scrubber_concerns(const tml_scrubber *scrubber, const tml_layout *layout);

/* The pseudonym of a text, in the arena. */
tml_bytes tml_scrubber_text(tml_scrubber *scrubber, tml_holds holds, tml_bytes text);

/* Edits a decoded record, which then borrows from the scrubber until the next call. */
TML_MUST_USE tml_status tml_scrub(tml_scrubber *scrubber, const tml_type *type, const void *params,
                                  void *record);

/* What a record's fields hold, beyond what they declare. Zeroed, it says nothing. */
typedef struct tml_inheritance {
  tml_holds of_list;      /* For numbers: what the list that the record lies in holds. */
  tml_holds of_entry;     /* What the fields that use the record's entry hold. */
  const tml_field *value; /* Of that entry. If it is NULL, all its bytes are the value. */
} tml_inheritance;

/* As tml_scrub, but the records that were scrubbed before stay valid. */
TML_MUST_USE tml_status tml_scrub_more(tml_scrubber *scrubber, const tml_type *type,
                                       const void *params, void *record, tml_inheritance from);

/* Members of a record that says where a file is mapped. All NULL for any other record. */
typedef struct tml_mapping_fields {
  uint64_t *start, *size, *offset;
} tml_mapping_fields;

/* As tml_scrub, but a mapping, which must have been declared, moves with its addresses. */
TML_MUST_USE tml_status tml_scrub_mapping(tml_scrubber *scrubber, const tml_type *type,
                                          const void *params, void *record,
                                          tml_mapping_fields mapping);

/* TML_NO_MEMORY if anything so far lacked it. */
TML_MUST_USE tml_status tml_scrubber_check(const tml_scrubber *scrubber);

/* Redacts a whole input. */
TML_MUST_USE tml_status tml_redact_perf(tml_scrubber *scrubber);

#endif
