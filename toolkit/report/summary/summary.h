/* Internal: a consumer that counts what a trace holds, and adds up where its time went. */
#ifndef TML_REPORT_SUMMARY_SUMMARY_H
#define TML_REPORT_SUMMARY_SUMMARY_H

#include "toolkit/base/keyed.h"
#include "toolkit/io/losses.h"
#include "toolkit/model/nesting.h"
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
  tml_report_row row;
  uint64_t total;
  uint64_t goroutines, group_total, group_running; /* Of the whole group. */
  uint32_t group;                                  /* Private. */
} tml_state_row;

/* The first bucket of a histogram is below a microsecond, and each next one ends ten times later.
 * The last has no end. */
#define TML_BUCKETS 8

/* The spans of one category and name. Clipped ones count in `incomplete` and in nothing else.
 * One that lies inside another of the same row adds nothing to `total`. */
typedef struct tml_span_row {
  tml_report_row row;
  uint64_t incomplete, total, self, p50, p99, max;
  uint64_t histogram[TML_BUCKETS];
  size_t count;
  /* The rest is private. */
  uint64_t *durations;
  size_t capacity, open_count;
} tml_span_row;

/* Some samples, and what they stand for: cycles, say. One with no weight of its own weighs 1. */
typedef struct tml_hits {
  uint64_t samples, weight;
} tml_hits;

/* The samples of the event `row.group` that hit a function. */
typedef struct tml_function_row {
  tml_report_row row;
  tml_hits self, with_callees;
  tml_hits group_total;
  uint64_t last_stack; /* So that a recursive function counts once in each. */
} tml_function_row;

typedef struct tml_summary {
  tml_consumer consumer;
  tml_bytes by; /* Empty, or the argument whose value joins the names of spans. Set it yourself. */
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
  tml_map row_of_state; /* From the `weight` of a state to an index, plus 1. */
  tml_keyed hits;       /* By measure and stack. */
  tml_nesting nesting;
  tml_sink name;
  bool has_extent;
} tml_summary;

/* The summary must stay where it is, until its consumer is closed. */
void tml_summary_start(tml_summary *summary);

/* The key of a count in JSON and CSV. */
const char *tml_count_name(tml_count count);

/* Each prints at most `top` rows of a group. The text also prints at most `top` groups of a table,
 * and says how many more there are. */
void tml_summary_print_text(const tml_summary *summary, size_t top, tml_sink *out);
void tml_summary_print_json(const tml_summary *summary, const tml_losses *losses, size_t top,
                            tml_sink *out);
void tml_summary_print_csv_header(tml_sink *out);
void tml_summary_print_csv(const tml_summary *summary, const tml_losses *losses, tml_bytes file,
                           size_t top, tml_sink *out);

/* How the rows of one of the three tables are written in JSON. */
typedef struct tml_json_table {
  const char *key, *group_key, *name_key;
  void (*put_rest)(const void *row, tml_sink *out);
} tml_json_table;

extern const tml_json_table tml_json_states, tml_json_spans, tml_json_functions;

/* Opens an object with the row's group and name. */
void tml_summary_open_row(const tml_json_table *layout, const tml_report_row *row, tml_sink *out);

/* A whole row, or null. */
void tml_summary_put_row(const tml_json_table *layout, const tml_report_row *row, tml_sink *out);

#endif
