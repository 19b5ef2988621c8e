/* Internal: counts the packets and records that a trace's streams say they lost. */
#ifndef TML_ENGINE_READ_TALLY_H
#define TML_ENGINE_READ_TALLY_H

#include "toolkit/engine/read/walk.h"

/* Takes in the current record's sequence number and count of drops, if it has those. False if there
 * is no memory. */
TML_MUST_USE bool tml_tally_record(const tml_walk *walk);

/* Adds what a pass over all the files has found to the trace's losses, and forgets it. */
void tml_report_tallies(tml_engine_trace *trace);

#endif
