/* Internal: the little that FXT's spec has no words for. The engine does all the rest. */
#ifndef TML_FXT_QUIRKS_H
#define TML_FXT_QUIRKS_H

#include "generated/fxt/fxt.h"
#include "toolkit/engine/format.h"
#include "toolkit/engine/read/quirks.h"

extern const tml_engine_quirks tml_fxt_quirks;

/* The magic record that comes next, which is left unread. All zeros if there is none. */
tml_fxt_record tml_fxt_peek_magic(tml_source *source);

/* Clips the spans that cross a bound of the window, where the engine would keep them whole. */
tml_job_hook tml_fxt_cut;
bool tml_fxt_cut_wants(const tml_walk *walk, tml_cut window, bool is_wanted);

TML_MUST_USE tml_status tml_fxt_declare_mapping(const tml_walk *walk,
                                                struct tml_scrubber *scrubber);
TML_MUST_USE tml_status tml_fxt_scrub(const tml_walk *walk, struct tml_scrubber *scrubber);

#endif
