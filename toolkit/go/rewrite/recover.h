/* Internal: a damaged file as well-formed generations of the newest version, for the reader to
 * order.
 *
 * It keeps every record that decodes and belongs where it is, finds the next batch after bytes that
 * do not, and gives each generation its clocks, an entry for every id, and an end. */
#ifndef TML_GO_REWRITE_RECOVER_H
#define TML_GO_REWRITE_RECOVER_H

#include "runtime/source.h"
#include "toolkit/go/write/batches.h"
#include "toolkit/io/losses.h"

/* A placeholder's text starts with this. */
#define TML_GO_LOST_TEXT "(lost "

typedef struct tml_go_recovered_table {
  tml_map defined, used;
} tml_go_recovered_table;

typedef struct tml_go_recovery {
  tml_source *source; /* After the header. */
  tml_go2_params params;
  tml_losses *losses;
  uint64_t lost_bytes;
  uint64_t event_bytes; /* Of the last generation. */
  int64_t latest;       /* The time of the latest record so far, in nanoseconds. */
  bool is_done;         /* No generation is left. */
  /* The rest is private. */
  uint64_t generation, frequency;
  bool is_exhausted; /* The source's window holds all that is left. */
  bool is_in_damage; /* The source is not known to be between batches. */
  bool ends_run;     /* What follows this generation cannot continue it. */
  tml_sink rebuilt;  /* The generation, of which `served` bytes have been read. */
  size_t served;
  tml_go_recovered_table strings, stacks;
} tml_go_recovery;

/* A trace of the generations from the next one on, as far as each may continue the one before.
 * Free the source before you ask for another. */
tml_source tml_go_recovery_next_run(tml_go_recovery *recovery);

void tml_go_recovery_free(tml_go_recovery *recovery);

#endif
