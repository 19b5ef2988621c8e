/* Internal: assembling a dump whose format knows how to split a span. */
#ifndef TML_TEXT_FILE_H
#define TML_TEXT_FILE_H

#include "runtime/file.h"
#include "runtime/text/spans.h"

#if __STDC_HOSTED__
/* tml_file_assemble, with a hook or NULL. */
TML_MUST_USE tml_status tml_file_assemble_splitting(const tml_format *format, tml_parser *parser,
                                                    uint32_t assumed_version, tml_split_hook *split,
                                                    tml_sink *out, tml_error *error);
#endif
#endif
