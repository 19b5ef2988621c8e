/* The addresses of a perf recording, the functions that they lie in, and where to find symbols. */
#ifndef TML_PERF_FRAME_H
#define TML_PERF_FRAME_H

#include "toolkit/io/losses.h"

TML_BEGIN_PUBLIC

/* Each may be NULL. What they point at is borrowed until the session is closed. */
typedef struct tml_perf_session_options {
  const char *symfs;    /* The folder that stands for / when binaries are looked for. */
  const char *kallsyms; /* The file of the kernel's symbols. */
  tml_losses *losses;   /* Lost samples, stack dumps, binaries without symbols and the like. */
} tml_perf_session_options;

typedef struct tml_perf_address {
  uint64_t value;
  unsigned mode; /* A TML_PERF_CPU_MODE_*. */
} tml_perf_address;

/* Where an address lies. Its text lives until the session is closed. */
typedef struct tml_perf_frame {
  tml_bytes binary;   /* Empty if nothing is mapped there. */
  tml_bytes function; /* Empty if there is no symbol. */
  uint64_t binary_offset, function_offset;
} tml_perf_frame;

TML_END_PUBLIC
#endif
