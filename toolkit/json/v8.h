/* Internal: V8's CPU profiles, as the events Profile and ProfileChunk hold them, as the older event
 * CpuProfile does, or as a .cpuprofile file does.
 *
 * A profile is a tree of nodes, a list of the nodes that were sampled, and a list of the times
 * between the samples. Chunks add to all three, so they wait until the whole file is read. */
#ifndef TML_JSON_V8_H
#define TML_JSON_V8_H

#include "toolkit/json/fields.h"
#include "toolkit/model/cut.h"

/* The members that make a profile, or a part of one. What is absent has no text. */
typedef struct tml_v8_part {
  tml_json_token start, nodes, samples, deltas;
} tml_v8_part;

typedef struct tml_v8 {
  tml_named profiles; /* By their pid and id. */
  tml_sorter chunks;
  tml_v8_part file; /* The members of a .cpuprofile, in `arena`. */
  tml_arena arena;
} tml_v8;

tml_v8 tml_v8_of(void);
void tml_v8_free(tml_v8 *v8);

/* Takes the entry that the parser is at, whose `owner` has its time, pid, tid and id. */
TML_MUST_USE tml_status tml_v8_add_entry(tml_v8 *v8, tml_json_parser *parser,
                                         const tml_event *owner);

/* Takes the top-level member that the parser is at. TML_END if it is no part of a profile. */
TML_MUST_USE tml_status tml_v8_add_member(tml_v8 *v8, tml_json_parser *parser);

/* Adds all samples to a collector, and their nodes to the parser's frames. */
TML_MUST_USE tml_status tml_v8_collect(tml_v8 *v8, tml_json_parser *parser,
                                       tml_collector *collector);

/* Writes entries that have all nodes, and the samples within a window. Each follows a comma, or
 * nothing if it is the first and `*needs_comma` is false. */
TML_MUST_USE tml_status tml_v8_write_window(tml_v8 *v8, tml_cut window, tml_sink *out,
                                            bool *needs_comma, tml_error *error);

#endif
