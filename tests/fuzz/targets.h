/* The fuzz targets. libFuzzer drives them, and the tests replay the inputs that once broke them. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "runtime/base.h"

/* Aborts if the input breaks a property of the target. False if no target has this name. */
bool fuzz_codec(const char *target, tml_bytes input);
bool fuzz_command(const char *target, tml_bytes input);
bool fuzz_perf(const char *target, tml_bytes input);
bool fuzz_folder(const char *target, tml_bytes input);

void fuzz_save(const char *path, tml_bytes bytes);
void fuzz_require(bool holds, const char *property);

#endif
