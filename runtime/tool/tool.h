/* Internal: the command-line tool of one format. It is a program's main, so no library holds it. */
#ifndef TML_TOOL_H
#define TML_TOOL_H

#include "runtime/reflect.h"

struct tml_meaning;

/* Runs stats, dump, assemble, roundtrip or upgrade. Returns the exit code: 0 done, 1 invalid input
 * or an I/O error, 2 wrong usage, 3 the input was cut short. */
int tml_tool_run(const struct tml_meaning *meaning, int argc, char **argv);

/* The tools that release 1.0 generated call this, and cannot upgrade. */
int tml_tool_main(const tml_format *format, int argc, char **argv);

#endif
