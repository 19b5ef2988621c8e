/* Rows are matched by their group and name. */
#include "toolkit/report/diff/diff.h"

/* What a change is measured in. It takes NULL, for which it gives 0. */
typedef uint64_t measure(const void *row);

static uint64_t time_of_spans(const void *row) {
  return row ? ((const tml_span_row *)row)->total : 0;
}

static uint64_t time_in_state(const void *row) {
  return row ? ((const tml_state_row *)row)->total : 0;
}

/* In billionths. */
static uint64_t share_of_function(const void *row) {
  const tml_function_row *function = row;
  return row ? (uint64_t)(1e9 * (double)function->self.weight /
                          (double)function->group_total.weight)
             : 0;
}

static bool add_side(tml_table *changes, const tml_table *side, bool is_after,
                     const tml_row_filter *filter) {
  for (size_t i = 0; i < side->count; i++) {
    const tml_report_row *row = tml_table_at(side, i);
    if (filter && !tml_row_passes(filter, row->group, row->name))
      continue;
    tml_row_change *change = tml_table_row(changes, row->group, row->name);
    if (!change)
      return false;
    *(is_after ? &change->after : &change->before) = row;
  }
  return true;
}

/* Groups are not kept together, so each row ranks as a group would. */
static bool compare(tml_table *changes, const tml_table *before, const tml_table *after,
                    const tml_row_filter *filter, measure *size_of) {
  if (!add_side(changes, before, false, filter) || !add_side(changes, after, true, filter))
    return false;
  for (size_t i = 0; i < changes->count; i++) {
    tml_row_change *change = tml_table_at(changes, i);
    uint64_t from = size_of(change->before), to = size_of(change->after);
    change->row.group_rank = change->row.rank = from > to ? from - to : to - from;
  }
  tml_table_sort(changes);
  return true;
}

tml_status tml_diff_make(tml_diff *diff, const tml_summary *before, const tml_summary *after,
                         const tml_row_filter *filter, tml_error *error) {
  *diff = (tml_diff){before, after, TML_TABLE(tml_row_change), TML_TABLE(tml_row_change),
                     .functions = TML_TABLE(tml_row_change)};
  return compare(&diff->spans, &before->spans, &after->spans, filter, time_of_spans) &&
                 compare(&diff->states, &before->states, &after->states, NULL, time_in_state) &&
                 compare(&diff->functions, &before->functions, &after->functions, NULL,
                         share_of_function)
             ? TML_OK
             : tml_fail_no_memory(error);
}

static bool rose(uint64_t from, uint64_t to, double percent) {
  return to > from && 100 * (double)(to - from) > percent * (double)from;
}

void tml_diff_judge(tml_diff *diff, double percent) {
  for (size_t i = 0; i < diff->spans.count; i++) {
    tml_row_change *change = tml_table_at(&diff->spans, i);
    const tml_span_row *before = change->before, *after = change->after;
    if (!before || !after)
      continue;
    size_t count = before->count < after->count ? before->count : after->count;
    change->is_over_limit =
        (count >= TML_LEAST_FOR_P50 && rose(before->p50, after->p50, percent)) ||
        (count >= TML_LEAST_FOR_P99 && rose(before->p99, after->p99, percent));
    diff->judged_count += count >= TML_LEAST_FOR_P50;
    diff->over_limit_count += change->is_over_limit;
  }
}

void tml_diff_free(tml_diff *diff) {
  tml_table_free(&diff->spans);
  tml_table_free(&diff->states);
  tml_table_free(&diff->functions);
}
