/* A file or a pipe as a source of bytes, with gzip and zstd undone. */
#ifndef TML_IO_INPUT_H
#define TML_IO_INPUT_H

#include "runtime/source.h"

TML_BEGIN_PUBLIC

/* Compressed input may expand to this many times its size, plus TML_EXPANSION_ALLOWANCE bytes. */
#define TML_MAX_EXPANSION 2000
#define TML_EXPANSION_ALLOWANCE ((uint64_t)64 << 20)

typedef struct tml_input tml_input;

/* Opens `path`, or standard input for "-". Close `*input` whatever the status is. */
TML_MUST_USE tml_status tml_input_open(const char *path, tml_input **input, tml_error *error);
void tml_input_close(tml_input *input);

/* The bytes, after decompression. The source belongs to the input. */
tml_source *tml_input_source(tml_input *input);

/* Allows seeking, and gives the size. Call it before any byte is consumed; after that it only gives
 * the size again. A pipe or a compressed file is first copied to an unnamed temporary file. */
TML_MUST_USE tml_status tml_input_make_seekable(tml_input *input, uint64_t *size, tml_error *error);

/* Makes the source go on from `offset`, which empties its window. The input must be seekable. */
void tml_input_seek(tml_input *input, uint64_t offset);

/* Called as bytes arrive. `total` is 0 when it is not known. */
typedef void tml_progress_hook(void *context, uint64_t done, uint64_t total);
void tml_input_watch(tml_input *input, tml_progress_hook *progress, void *context);

TML_END_PUBLIC
#endif
