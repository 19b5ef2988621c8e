/* Internal: symbols from ELF files. */
#ifndef TML_PERF_SYMBOLS_ELF_H
#define TML_PERF_SYMBOLS_ELF_H

#include "toolkit/perf/symbols/program.h"
#include "toolkit/perf/symbols/table.h"

/* Adds the functions of a program and of its debug file, each at its offset in the program's file.
 * False without memory. */
TML_MUST_USE bool tml_symtab_read_elf(tml_symtab *table, const tml_program *program);

#endif
