/* Internal: build ids, and the files that are kept under them. */
#ifndef TML_PERF_SYMBOLS_BUILD_ID_H
#define TML_PERF_SYMBOLS_BUILD_ID_H

#include "runtime/base.h"

#include <limits.h>

/* As perf keeps it: cut or filled with zeros to 20 bytes. All zeros is none. */
typedef struct tml_build_id {
  uint8_t bytes[20];
} tml_build_id;

tml_build_id tml_build_id_of(tml_bytes bytes);
bool tml_build_id_equal(const tml_build_id *a, const tml_build_id *b);
bool tml_build_id_is_known(const tml_build_id *id);

/* Without the zeros that fill it. */
tml_bytes tml_build_id_bytes(const tml_build_id *id);

/* The build id among ELF notes in this machine's byte order, or no bytes. */
tml_bytes tml_build_id_in_notes(tml_bytes notes);

/* Each writes the path of a file that may exist, or returns false if there is no such path. `root`
 * is empty, or the folder that stands for /. */

/* Where distributions install a debug file. */
bool tml_installed_debug_path(char path[PATH_MAX], const char *root, tml_bytes id);

/* Where `perf record` leaves a copy. `kind` is "elf", "debug", "vdso" or "kallsyms". */
bool tml_cached_path(char path[PATH_MAX], const char *root, tml_bytes id, const char *kind);

/* A path from a recording may name a pipe or a device, which must not be opened. */
bool tml_is_regular_file(const char *path);

#endif
