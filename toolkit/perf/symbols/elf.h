/* Internal: symbols and build ids from ELF files. */
#ifndef TML_PERF_SYMBOLS_ELF_H
#define TML_PERF_SYMBOLS_ELF_H

#include "toolkit/perf/symbols/table.h"

/* As perf keeps it: cut or filled with zeros to 20 bytes. All zeros is none. */
typedef struct tml_build_id {
  uint8_t bytes[20];
} tml_build_id;

tml_build_id tml_build_id_of(tml_bytes bytes);
bool tml_build_id_equal(const tml_build_id *a, const tml_build_id *b);
bool tml_build_id_is_known(const tml_build_id *id);

/* The build id among notes in this machine's byte order, or no bytes. */
tml_bytes tml_elf_find_build_id(tml_bytes notes);

typedef enum tml_elf_outcome {
  TML_ELF_READ,
  TML_ELF_MISSING, /* There is no regular file that can be read, or it is no ELF file. */
  TML_ELF_OTHER_BUILD,
  TML_ELF_NO_MEMORY
} tml_elf_outcome;

/* Adds the functions of the file at `path` under `root`, and those of its separate debug file, each
 * at its offset in the file. If `wanted` is known, the file must have that build id. */
TML_MUST_USE tml_elf_outcome tml_symtab_read_elf(tml_symtab *table, const char *root,
                                                 const char *path, const tml_build_id *wanted);

/* The same for the library that the running kernel maps into every process. */
TML_MUST_USE tml_elf_outcome tml_symtab_read_vdso(tml_symtab *table, const tml_build_id *wanted);

#endif
