/* Internal: the ELF file of a program or a library on this machine, and its separate debug file. */
#ifndef TML_PERF_SYMBOLS_PROGRAM_H
#define TML_PERF_SYMBOLS_PROGRAM_H

#include "toolkit/perf/symbols/build_id.h"

#include <gelf.h>

#define TML_MAX_CODE_SEGMENTS 16

/* Zeroed, it is none. The files are mapped into memory, and hold no descriptor open. */
typedef struct tml_program {
  Elf *elf;
  Elf *debug; /* NULL if there is none. It has the program's addresses, but no true offsets. */
  char *image;
  unsigned machine; /* An EM_*. */
  tml_bytes build_id;
  struct tml_code_segment {
    uint64_t address, offset, size;
  } segments[TML_MAX_CODE_SEGMENTS];
  size_t segment_count;
} tml_program;

typedef enum tml_program_outcome {
  TML_PROGRAM_FOUND,
  TML_PROGRAM_MISSING, /* There is no regular file that can be read, or it is no ELF file. */
  TML_PROGRAM_OTHER_BUILD,
  TML_PROGRAM_NO_MEMORY
} tml_program_outcome;

/* Opens the file at `path` under `root`, or else its copy in perf's build-id cache. If `wanted` is
 * known, the file must have that build id. */
tml_program_outcome tml_program_open(tml_program *program, const char *root, const char *path,
                                     const tml_build_id *wanted);

/* The same for the library that the kernel maps into every process. */
tml_program_outcome tml_program_open_vdso(tml_program *program, const char *root,
                                          const tml_build_id *wanted);
void tml_program_close(tml_program *program);

/* These convert between an address as it was linked and an offset in the file. False if no code
 * lies there. */
bool tml_program_offset(const tml_program *program, uint64_t address, uint64_t *offset);
bool tml_program_address(const tml_program *program, uint64_t offset, uint64_t *address);

/* The first section of a type, and of a name unless that is NULL. NULL if there is none. */
Elf_Scn *tml_elf_section(Elf *elf, GElf_Word type, const char *name, GElf_Shdr *header);

#endif
