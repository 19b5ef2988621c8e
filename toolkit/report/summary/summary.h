/* Internal: a consumer that counts what a trace holds, and adds up where its time went. */
#ifndef TML_REPORT_SUMMARY_SUMMARY_H
#define TML_REPORT_SUMMARY_SUMMARY_H

#include "toolkit/io/losses.h"
#include "toolkit/model/stream.h"
#include "toolkit/report/table.h"

typedef enum tml_count {
  TML_COUNT_PROCESSES,
  TML_COUNT_THREADS,
  TML_COUNT_DURATIONS,
  TML_COUNT_ASYNC,
  TML_COUNT_INSTANTS,
  TML_COUNT_COUNTERS,
  TML_COUNT_FLOWS,
  TML_COUNT_SAMPLES,
  TML_COUNT_SAMPLES_ATTRIBUTED,
  TML_COUNT_CONTEXT_SWITCHES,
  TML_COUNT_WAKINGS,
  TML_COUNT_KINDS
} tml_count;

/* The time that the goroutines of a group spent in the state `row.name`. */
typedef struct tml_state_row {
  tml_row row;
  uint64_t total;
  uint64_t goroutines, group_total; /* Of the whole group. */
} tml_state_row;

/* The first bucket of a histogram is below a microsecond, and each next one ends ten times later.
 * The last has no end. */
#define TML_BUCKETS 8

/* The spans of one category and name. Clipped ones count in `incomplete` and in nothing else. */
typedef struct tml_span_row {
  tml_row row;
  uint64_t incomplete, total, p50, p99, max;
  uint64_t histogram[TML_BUCKETS];
  uint64_t *durations;
  size_t count, capacity;
} tml_span_row;

/* The samples of the event `row.group` that hit a function. */
typedef struct tml_function_row {
  tml_row row;
  uint64_t self, with_callees;
  uint64_t group_total;
  uint64_t last_stack; /* So that a recursive function counts once in each. */
} tml_function_row;

typedef struct tml_summary {
  tml_consumer consumer;
  /* These are complete, and the tables sorted, once the consumer is finished. */
  uint64_t duration;
  uint64_t counts[TML_COUNT_KINDS];
  tml_table states, spans, functions;
  /* The rest is private. */
  tml_symbols symbols;
  tml_strings threads;
  uint64_t last_thread[2];
  tml_map processes;
  tml_table groups, categories, measures;
  tml_map group_of_goroutine;
  tml_map hits; /* From a measure and a stack to a number of samples. */
} tml_summary;

/* The summary must stay where it is, until its consumer is closed. */
void tml_summary_start(tml_summary *summary);

/* The key of a count in JSON and CSV. */
const char *tml_count_name(tml_count count);

/* The text shows this many rows or groups of a table, and says how many more there are. */
#define TML_SUMMARY_TEXT_ROWS 20

void tml_summary_print_text(const tml_summary *summary, tml_sink *out);
void tml_summary_print_json(const tml_summary *summary, const tml_losses *losses, tml_sink *out);
void tml_summary_print_csv_header(tml_sink *out);
TML_MUST_USE tml_status tml_summary_print_csv(const tml_summary *summary, const tml_losses *losses,
                                              tml_bytes file, tml_sink *out, tml_error *error);

#endif
