/* Internal: gives the strings and stacks of events their ids in a generation's tables. */
#ifndef TML_GO_WRITE_TABLES_H
#define TML_GO_WRITE_TABLES_H

#include "runtime/tables.h"
#include "toolkit/go/writer.h"

/* What a reader's id last stood for. */
typedef struct tml_go_alias {
  uint32_t theirs, ours;
} tml_go_alias;

enum { TML_GO_ALIASES = 2048 };

/* Zeroed tables are empty. */
typedef struct tml_go_interned {
  tml_strings strings;
  tml_stacks stacks;
  /* A caller may have edited what it read, so an alias only spares hashing, and is verified. A job
   * that edits nothing may say so, if it forgets the aliases at each Sync that it reads. */
  bool trusts_aliases;
  tml_go_alias string_aliases[TML_GO_ALIASES], stack_aliases[TML_GO_ALIASES];
} tml_go_interned;

/* Refuses a string or a stack that is above Go's limits. */
tml_status tml_go_check_reference(const tml_reference *reference, tml_error *error);

/* The slow paths of the two below. */
tml_status tml_go_look_up_string(tml_go_interned *tables, const tml_string *string, uint32_t *id,
                                 tml_error *error);
tml_status tml_go_look_up_calls(tml_go_interned *tables, const tml_calls *calls, uint32_t *id,
                                tml_error *error);

static inline bool tml_go_is_aliased(const tml_go_interned *tables, const tml_go_alias *aliases,
                                     uint32_t theirs, uint32_t *id) {
  const tml_go_alias *alias = &aliases[theirs % TML_GO_ALIASES];
  *id = alias->ours;
  return tables->trusts_aliases && theirs && alias->theirs == theirs;
}

/* These two refuse what is above the limits too. */
static inline tml_status tml_go_intern_string(tml_go_interned *tables, const tml_string *string,
                                              uint32_t *id, tml_error *error) {
  return tml_go_is_aliased(tables, tables->string_aliases, string->id, id)
             ? TML_OK
             : tml_go_look_up_string(tables, string, id, error);
}

static inline tml_status tml_go_intern_calls(tml_go_interned *tables, const tml_calls *calls,
                                             uint32_t *id, tml_error *error) {
  return tml_go_is_aliased(tables, tables->stack_aliases, calls->id, id)
             ? TML_OK
             : tml_go_look_up_calls(tables, calls, id, error);
}

/* Fills in the ids that a lowered record refers to. */
tml_status tml_go_intern_references(tml_go_interned *tables, tml_go_lowered *lowered,
                                    tml_error *error);

/* The stack of an id, built in `frames`. Its text lives until the tables are cleared. */
tml_calls tml_go_recall_calls(const tml_go_interned *tables, uint32_t id,
                              tml_call frames[TML_GO_WRITER_MAX_FRAMES]);

void tml_go_interned_forget_aliases(tml_go_interned *tables);
void tml_go_interned_clear(tml_go_interned *tables);
void tml_go_interned_free(tml_go_interned *tables);

#endif
