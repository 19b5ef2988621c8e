/* Internal: the statements of a dump that describe the container, and are not records. */
#ifndef TML_PERF_TEXT_DIRECTIVES_H
#define TML_PERF_TEXT_DIRECTIVES_H

#include "toolkit/perf/file/layout.h"

typedef enum tml_perf_directive_which {
  TML_PERF_DIRECTIVE_HEADER,
  TML_PERF_DIRECTIVE_EVENT_NAMES, /* Only for a section that does not decode. */
  TML_PERF_DIRECTIVE_DATA,
  TML_PERF_DIRECTIVE_END,
  TML_PERF_DIRECTIVE_PLACE,
  TML_PERF_DIRECTIVE_PIN,
  TML_PERF_DIRECTIVE_GAP,
  TML_PERF_DIRECTIVE_ATTR_SIZE
} tml_perf_directive_which;

typedef struct tml_perf_directive {
  uint32_t which;
  bool is_pipe, is_big_endian;
  tml_perf_layout layout; /* Of a HEADER: without parts or stated sizes. */
  tml_perf_part part;
  tml_perf_stated_size stated;
} tml_perf_directive;

/* It only prints and parses. */
extern const tml_type tml_perf_directive_type;

#endif
