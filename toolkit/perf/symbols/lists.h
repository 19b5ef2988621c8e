/* Internal: symbols from text, one to a line. */
#ifndef TML_PERF_SYMBOLS_LISTS_H
#define TML_PERF_SYMBOLS_LISTS_H

#include "runtime/source.h"
#include "toolkit/io/losses.h"
#include "toolkit/perf/symbols/table.h"

typedef enum tml_symbol_list {
  TML_KALLSYMS, /* ADDRESS TYPE NAME [MODULE], as in /proc/kallsyms and System.map. */
  TML_JIT_MAP   /* ADDRESS SIZE NAME, as in perf-PID.map. The name may have spaces. */
} tml_symbol_list;

/* Adds the symbol of each line; at one address, a later line wins. Other lines, unless blank, count
 * as losses. An address of 0, which is how the kernel hides one, is left out. */
TML_MUST_USE tml_status tml_symtab_read_list(tml_symtab *table, tml_source *source,
                                             tml_symbol_list list, tml_losses *losses,
                                             tml_error *error);
TML_MUST_USE tml_status tml_symtab_read_file(tml_symtab *table, const char *path,
                                             tml_symbol_list list, tml_losses *losses,
                                             tml_error *error);

#endif
