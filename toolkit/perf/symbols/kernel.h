/* Internal: the kernel's symbols, from a file that is given or from the running kernel. */
#ifndef TML_PERF_SYMBOLS_KERNEL_H
#define TML_PERF_SYMBOLS_KERNEL_H

#include "toolkit/perf/symbols/binaries.h"

/* Reads the file that the options name. It is an error if that has no symbol. */
TML_MUST_USE tml_status tml_kernel_read_given(tml_binaries *binaries, tml_error *error);

/* Sorts the kernel's local symbols, and finds how far they have moved. If no file was given, they
 * are those of the running kernel, provided that it is the recorded one, or else those in perf's
 * cache. */
TML_MUST_USE tml_status tml_kernel_load(tml_binaries *binaries, tml_error *error);

/* False too if the recording names no release. */
bool tml_kernel_has_running_release(const tml_binaries *binaries);

#endif
