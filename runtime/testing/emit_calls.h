/* Internal: the tests that a generated tracer gets. The format's test file describes its calls.
 *
 * The codec is their judge. A call must take what the encoder takes and refuse what it refuses, and
 * the reader must give back what the call was given. Arguments travel in a resolved record. */
#ifndef TML_TESTING_EMIT_CALLS_H
#define TML_TESTING_EMIT_CALLS_H

#include "runtime/source.h"
#include "runtime/testing/trial.h"
#include "runtime/timeline/meaning.h"
#include "runtime/tracer.h"

#include <check.h>

/* One field of an emit call, of a table's item, or of the header. */
typedef struct tml_argument {
  tml_slot stored; /* In the codec's struct. All other slots are in the one that callers see. */
  tml_slot given;  /* Empty for a change of a running value, since callers give the total. */
  tml_slot count;  /* For the id of a list. */
  tml_slot common; /* Its copy beside the union, if it has one. */
  const struct tml_traced_table *table;
  tml_slot total; /* The running value that it changes, if any. */
  tml_change change;
  uint64_t mask; /* Of the bits that wrap. */
} tml_argument;

typedef struct tml_arguments {
  size_t count;
  const tml_argument *list;
} tml_arguments;

typedef struct tml_traced_table {
  const tml_sample *sample; /* Of the record that defines an entry. */
  tml_slot key, value;
  uint64_t max_id;
  size_t max_items, item_size; /* Both are 0 if the values are bytes. */
  tml_arguments item;          /* None if callers see the codec's own items. */
} tml_traced_table;

typedef struct tml_emit_call {
  const tml_sample *sample;
  tml_arguments arguments;
  size_t taken; /* The arguments after these have their defaults. */
  uint32_t topic;
  /* A macro may stand in front of the function, and take a short cut. */
  tml_status (*emit)(void *tracer, const void *resolved, bool through_macro);
} tml_emit_call;

typedef struct tml_tested_tracer {
  const tml_format *format;
  size_t tracer_size, reader_size, resolved_size;
  const void
      *first_totals; /* A resolved record with the running values that a trace starts with. */
  const tml_slot *totals, *common; /* Each list ends with an empty slot. */
  tml_slot hooked_clock, stream;
  const tml_sample *header;
  tml_arguments header_arguments;
  size_t call_count;
  const tml_emit_call *calls;
  size_t table_count; /* Of those that some call uses. */
  const tml_traced_table *const *tables;
  tml_status (*open)(void *tracer, const tml_tracer_setup *setup, const tml_tracer_options *options,
                     const void *params);
  tml_status (*flush)(void *tracer);
  tml_status (*close)(void *tracer);
  void (*set_topics)(void *tracer, uint32_t topics);
  tml_status (*open_reader)(void *reader, tml_source *source, tml_error *error);
  tml_status (*next)(void *reader, void *resolved, tml_error *error);
  void (*close_reader)(void *reader);
} tml_tested_tracer;

/* A program tests one tracer. */
void tml_add_emit_tests(Suite *suite, const tml_tested_tracer *tracer);

#endif
