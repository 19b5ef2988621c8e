/* Imports a Go trace, and writes each event that comes out as a line:
 *
 *   Procs/1 10..30 goroutine "G2 main.work" key=value @leaf..leaf
 *
 * A clipped edge has a ~ before it. A flow step has its id after > if it starts and < if it ends.
 */
#ifndef TESTS_GO_IMPORT_TRANSCRIPT_H
#define TESTS_GO_IMPORT_TRANSCRIPT_H

#include "tests/support/support.h"
#include "toolkit/model/formats.h"

/* Assembles a script of events, and gives the file's path. */
const char *trace_of(const char *script);

/* Runs the importer into `consumer`, and gives the final status. */
tml_status import_into(tml_consumer *consumer, const char *path, tml_import_options options,
                       tml_error *error);

const char *transcript_of(const char *path, unsigned wants, tml_import_options options);

#define ONLY(kind) TML_WANT(TML_EVENT_##kind)
#define DEFAULTS ((tml_import_options){0})

/* Pieces of scripts. Thread 10 + P runs proc P. */
#define AT(p, g, kind, time) "M=1" #p " P=" #p " G=" #g " " #kind " Time=" #time " "
#define SYNC(time) "M=-1 P=-1 G=-1 Sync Time=" #time " N=1\n"
#define PROC_STARTS(p, time, from)                                                                 \
  "M=1" #p " P=-1 G=-1 StateTransition Time=" #time " ProcID=" #p " " #from                        \
  "->Running Reason=\"\"\n"
#define GOES(p, g, time, id, from, to, reason)                                                     \
  AT(p, g, StateTransition, time) "GoID=" #id " " #from "->" #to " Reason=\"" reason "\"\n"
#define STACK(function) "Stack=\n\t" function " @ 0x1\n\t\tf.go:1\n\n"
#define OWN_STACK(function) "Transition" STACK(function)

/* Goroutine 1 runs on proc 0 from time 100. */
#define START                                                                                      \
  SYNC(100) PROC_STARTS(0, 101, Undetermined) GOES(0, -1, 102, 1, Undetermined, Running, "")

#endif
