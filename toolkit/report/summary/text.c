/* A summary for a person to read. Names come last on their lines, as they can have any length. */
#include "toolkit/base/escape.h"
#include "toolkit/report/summary/summary.h"

#include <inttypes.h>

/* Prints `count` rows from `first` on, which are of one group. */
typedef void group_printer(const void *first, size_t count, tml_sink *out);

/* Three significant digits, in a column of ten. */
static void put_time(tml_sink *out, uint64_t nanoseconds) {
  static const char *const units[] = {"ns", "us", "ms", "s"};
  double value = (double)nanoseconds;
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < TML_COUNT(units); unit++)
    value /= 1000;
  int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  tml_put_format(out, " %*.*f%s", 9 - (int)strlen(units[unit]), decimals, value, units[unit]);
}

static void put_share(tml_sink *out, uint64_t part, uint64_t whole) {
  tml_put_format(out, " %6.1f%%", whole ? 100 * (double)part / (double)whole : 0);
}

static void put_name(tml_sink *out, const char *before, tml_bytes name, const char *after) {
  tml_put_text(out, before);
  tml_put_printable(out, name.size ? name : TML_TEXT("(unnamed)"));
  tml_put_text(out, after);
}

/* A bucket that holds anything has a bar, however low. */
static void put_histogram(tml_sink *out, const uint64_t *buckets) {
  static const char *const bars[] = {".", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  uint64_t most = 1;
  for (size_t i = 0; i < TML_BUCKETS; i++)
    most = buckets[i] > most ? buckets[i] : most;
  for (size_t i = 0; i < TML_BUCKETS; i++)
    tml_put_text(out, bars[(buckets[i] * (TML_COUNT(bars) - 1) + most - 1) / most]);
}

static void print_states(const void *first, size_t count, tml_sink *out) {
  const tml_state_row *states = first;
  put_name(out, "\n", states->row.group, ": ");
  tml_put_format(out, "%" PRIu64 " goroutine%s\n", states->goroutines,
                 states->goroutines == 1 ? "" : "s");
  for (const tml_state_row *state = states; state < states + count; state++) {
    put_time(out, state->total);
    put_share(out, state->total, state->group_total);
    put_name(out, "  ", state->row.name, "\n");
  }
}

static void print_spans(const void *first, size_t count, tml_sink *out) {
  const tml_span_row *rows = first;
  put_name(out, "\nSpans of category ", rows->row.group, "\n");
  tml_put_text(out, "     count     total       p50       p99       max  1us...1s  name\n");
  for (const tml_span_row *spans = rows; spans < rows + count; spans++) {
    const uint64_t times[] = {spans->total, spans->p50, spans->p99, spans->max};
    tml_put_format(out, "%10zu", spans->count);
    for (size_t i = 0; i < TML_COUNT(times); i++) {
      if (spans->count)
        put_time(out, times[i]);
      else
        tml_put_format(out, "%10s", "-");
    }
    tml_put_text(out, "  ");
    put_histogram(out, spans->histogram);
    put_name(out, "  ", spans->row.name, "");
    if (spans->incomplete)
      tml_put_format(out, " (and %" PRIu64 " incomplete)", spans->incomplete);
    tml_put_char(out, '\n');
  }
}

static void print_functions(const void *first, size_t count, tml_sink *out) {
  const tml_function_row *rows = first;
  tml_put_format(out, "\nHottest functions in %" PRIu64, rows->group_total);
  put_name(out, " samples of ", rows->row.group, "\n");
  tml_put_text(out, "              self      with callees  function\n");
  for (const tml_function_row *function = rows; function < rows + count; function++) {
    tml_put_format(out, "%10" PRIu64, function->self);
    put_share(out, function->self, function->group_total);
    tml_put_format(out, "%10" PRIu64, function->with_callees);
    put_share(out, function->with_callees, function->group_total);
    put_name(out, "  ", function->row.name, "\n");
  }
}

static void print_table(const tml_table *table, group_printer *print, tml_sink *out) {
  size_t groups = 0;
  for (size_t first = 0, count; first < table->count; first += count) {
    count = tml_table_group_size(table, first);
    if (++groups > TML_SUMMARY_TEXT_ROWS)
      continue;
    size_t shown = count < TML_SUMMARY_TEXT_ROWS ? count : TML_SUMMARY_TEXT_ROWS;
    print(tml_table_at(table, first), shown, out);
    if (shown < count)
      tml_put_format(out, "and %zu more, which --json and --csv list\n", count - shown);
  }
  if (groups > TML_SUMMARY_TEXT_ROWS)
    tml_put_format(out, "\nand %zu more groups, which --json and --csv list\n",
                   groups - TML_SUMMARY_TEXT_ROWS);
}

void tml_summary_print_text(const tml_summary *summary, tml_sink *out) {
  tml_put_format(out, "%-20s", "length");
  put_time(out, summary->duration);
  tml_put_char(out, '\n');
  for (tml_count count = 0; count < TML_COUNT_KINDS; count++)
    tml_put_format(out, "%-20s%10" PRIu64 "\n", tml_count_name(count), summary->counts[count]);
  if (summary->states.count)
    tml_put_text(out, "\nTime by goroutine group and state\n");
  print_table(&summary->states, print_states, out);
  print_table(&summary->spans, print_spans, out);
  print_table(&summary->functions, print_functions, out);
}
