/* Internal: the layouts of tracepoints' raw data, from the tracing data of a recording. */
#ifndef TML_PERF_SAMPLES_TRACEPOINTS_H
#define TML_PERF_SAMPLES_TRACEPOINTS_H

#include "toolkit/base/keyed.h"

/* Fields past this many are left out. */
#define TML_TRACEPOINT_MAX_FIELDS 256

typedef struct tml_tracepoint_field {
  tml_bytes name;
  uint64_t offset, size;
  bool is_signed, is_pointer, is_array, is_text, is_big_endian;
  bool is_elsewhere; /* The field holds the place and size of its value. */
  bool is_relative;  /* That place counts from the field's end. */
} tml_tracepoint_field;

typedef struct tml_tracepoint {
  uint64_t id;
  tml_bytes system, name;
  tml_bytes print_format;             /* The C that the kernel prints it with. */
  const tml_tracepoint_field *fields; /* Without those that all tracepoints have. */
  size_t field_count;
} tml_tracepoint;

/* Zeroed, it is empty. */
typedef struct tml_tracepoints {
  tml_keyed by_id;
  tml_arena arena;
} tml_tracepoints;

/* Adds the formats that can be parsed. False without memory. */
TML_MUST_USE bool tml_tracepoints_read(tml_tracepoints *tracepoints, tml_bytes tracing_data);

/* False if it shows any sign of damage. */
bool tml_tracing_data_is_whole(tml_bytes tracing_data);

/* The tracepoint whose id is an attr's config, or NULL. It may move when more are read. */
const tml_tracepoint *tml_tracepoints_find(const tml_tracepoints *tracepoints, uint64_t id);

void tml_tracepoints_free(tml_tracepoints *tracepoints);

/* The bytes of a field, and of text only those before its NUL. None if `raw` is too short. */
tml_bytes tml_tracepoint_value(const tml_tracepoint_field *field, tml_bytes raw);

/* False if the field is not one number. A signed one is extended to 64 bits. */
bool tml_tracepoint_number(const tml_tracepoint_field *field, tml_bytes raw, uint64_t *number);

/* The same two for the field of a name, which may be absent. */
tml_bytes tml_tracepoint_text(const tml_tracepoint *tracepoint, const char *name, tml_bytes raw);
bool tml_tracepoint_get(const tml_tracepoint *tracepoint, const char *name, tml_bytes raw,
                        uint64_t *number);

#endif
