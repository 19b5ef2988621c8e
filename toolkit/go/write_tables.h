/* Internal: gives the strings and stacks of events their ids in a generation's tables. */
#ifndef TML_GO_WRITE_TABLES_H
#define TML_GO_WRITE_TABLES_H

#include "runtime/tables.h"
#include "toolkit/go/writer.h"

/* Zeroed tables are empty. */
typedef struct tml_go_interned {
  tml_strings strings;
  tml_stacks stacks;
  /* From a reader's id to ours, which spares hashing. Each guess is verified before it is used. */
  uint32_t guesses[4096];
} tml_go_interned;

/* The stack has at most TML_GO_WRITER_MAX_FRAMES frames. TML_OK or TML_NO_MEMORY. */
TML_MUST_USE tml_status tml_go_intern_calls(tml_go_interned *tables, const tml_calls *calls,
                                            uint32_t *id);

/* The stack of an id, built in `frames`. Its text lives until the tables are cleared. */
tml_calls tml_go_recall_calls(const tml_go_interned *tables, uint32_t id,
                              tml_call frames[TML_GO_WRITER_MAX_FRAMES]);

/* Fills in the ids that a lowered record refers to. TML_OK or TML_NO_MEMORY. */
TML_MUST_USE tml_status tml_go_intern_references(tml_go_interned *tables, tml_go_lowered *lowered);

void tml_go_interned_clear(tml_go_interned *tables);
void tml_go_interned_free(tml_go_interned *tables);

#endif
