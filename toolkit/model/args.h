/* Internal: the values of arguments, as text. */
#ifndef TML_MODEL_ARGS_H
#define TML_MODEL_ARGS_H

#include "runtime/sink.h"
#include "toolkit/model/stream.h"

/* A pointer is a string, as JSON's readers keep only 53 bits of a number. A blob is its hex. */
void tml_put_json_value(tml_sink *out, const tml_arg *arg);

#endif
