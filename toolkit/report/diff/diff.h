/* Internal: what changed between two summaries. */
#ifndef TML_REPORT_DIFF_DIFF_H
#define TML_REPORT_DIFF_DIFF_H

#include "toolkit/report/summary/summary.h"

/* A percentile says little about fewer spans than these, so it is not judged. */
#define TML_LEAST_FOR_P50 20
#define TML_LEAST_FOR_P99 100

/* A row of either summary, or of both. Its rank is the size of the change. */
typedef struct tml_row_change {
  tml_report_row row;
  const void *before, *after; /* Rows of the summaries. One may be NULL. */
  bool is_over_limit;
} tml_row_change;

typedef struct tml_diff {
  const tml_summary *before, *after;
  tml_table spans, states, functions; /* Of changes, the largest first. */
  size_t judged_count, over_limit_count;
} tml_diff;

/* Compares two finished summaries, and borrows them. `filter` chooses among the spans. Free the
 * diff whatever the status is. */
TML_MUST_USE tml_status tml_diff_make(tml_diff *diff, const tml_summary *before,
                                      const tml_summary *after, const tml_row_filter *filter,
                                      tml_error *error);

/* Marks the spans whose p50 or p99 rose by more than `percent`. */
void tml_diff_judge(tml_diff *diff, double percent);

void tml_diff_free(tml_diff *diff);

/* Each prints at most `top` rows of a table. The text also prints all that are over the limit. */
void tml_diff_print_text(const tml_diff *diff, size_t top, tml_sink *out);
void tml_diff_print_json(const tml_diff *diff, size_t top, tml_sink *out);

#endif
