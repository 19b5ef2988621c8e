/* Internal: an input that is made from other files, and kept in an unnamed temporary one. */
#ifndef TML_IO_MADE_INPUT_H
#define TML_IO_MADE_INPUT_H

#include "runtime/sink.h"
#include "toolkit/io/input.h"

/* Writes the input's bytes. Damage that only cost a part of them goes in `fault`. */
typedef tml_status tml_input_maker(void *context, tml_sink *out, tml_error *fault,
                                   tml_error *error);

/* The input is seekable. Close `*input` whatever the status is. */
TML_MUST_USE tml_status tml_input_make(tml_input_maker *make, void *context, tml_input **input,
                                       tml_error *error);

/* Whether tml_input_make_seekable would have nothing to copy, as for a made input. */
bool tml_input_can_seek(const tml_input *input);

/* That fault, to be told once the input has been read. Its status is TML_OK if there is none. */
const tml_error *tml_input_fault(const tml_input *input);

#endif
