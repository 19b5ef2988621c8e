/* A summary for a person to read. Names come last on their lines, as they can have any length. */
#include "runtime/text/plural.h"
#include "toolkit/report/cells.h"
#include "toolkit/report/summary/summary.h"

/* Prints `count` rows from `first` on, which are of one group. */
typedef void group_printer(const void *first, size_t count, tml_sink *out);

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
  tml_put_name(out, "\n", states->row.group, ": ");
  tml_put_format(out, TML_COUNTED "\n", TML_COUNT_OF(states->goroutines, "goroutine"));
  for (const tml_state_row *state = states; state < states + count; state++) {
    tml_put_time(out, state->total);
    tml_put_share(out, state->total, state->group_total);
    tml_put_name(out, "  ", state->row.name, "\n");
  }
}

static void print_spans(const void *first, size_t count, tml_sink *out) {
  const tml_span_row *rows = first;
  tml_put_name(out, "\nSpans of category ", rows->row.group, "\n");
  tml_put_text(out,
               "     count     total      self       p50       p99       max  1us...1s  name\n");
  for (const tml_span_row *spans = rows; spans < rows + count; spans++) {
    const uint64_t times[] = {spans->total, spans->self, spans->p50, spans->p99, spans->max};
    tml_put_format(out, "%10zu", spans->count);
    for (size_t i = 0; i < TML_COUNT(times); i++) {
      if (spans->count)
        tml_put_time(out, times[i]);
      else
        tml_put_format(out, "%10s", "-");
    }
    tml_put_text(out, "  ");
    put_histogram(out, spans->histogram);
    tml_put_name(out, "  ", spans->row.name, "");
    if (spans->incomplete)
      tml_put_format(out, " (and %" PRIu64 " incomplete)", spans->incomplete);
    tml_put_char(out, '\n');
  }
}

static void print_functions(const void *first, size_t count, tml_sink *out) {
  const tml_function_row *rows = first;
  tml_put_format(out, "\nHottest functions in " TML_COUNTED,
                 TML_COUNT_OF(rows->group_total.samples, "sample"));
  tml_put_name(out, " of ", rows->row.group, "\n");
  tml_put_text(out, "              self      with callees  function\n");
  for (const tml_function_row *function = rows; function < rows + count; function++) {
    tml_put_format(out, "%10" PRIu64, function->self.samples);
    tml_put_share(out, function->self.weight, function->group_total.weight);
    tml_put_format(out, "%10" PRIu64, function->with_callees.samples);
    tml_put_share(out, function->with_callees.weight, function->group_total.weight);
    tml_put_name(out, "  ", function->row.name, "\n");
  }
}

/* Prints the groups whose first row `is_chosen` accepts, or with NULL all. */
static void print_table(const tml_table *table, group_printer *print,
                        bool (*is_chosen)(const void *row), size_t top, tml_sink *out) {
  size_t groups = 0;
  for (size_t first = 0, count; first < table->count; first += count) {
    count = tml_table_group_size(table, first);
    if ((is_chosen && !is_chosen(tml_table_at(table, first))) || ++groups > top)
      continue;
    print(tml_table_at(table, first), count < top ? count : top, out);
    if (top < count)
      tml_put_format(out, "and %zu more, which --top shows\n", count - top);
  }
  if (groups > top)
    tml_put_format(out, "\nand " TML_COUNTED ", which --top shows\n",
                   TML_COUNT_OF(groups - top, "more group"));
}

static bool is_task(const void *row) {
  return tml_bytes_equal(((const tml_report_row *)row)->group, TML_TEXT("task"));
}

static bool is_region(const void *row) {
  return tml_bytes_equal(((const tml_report_row *)row)->group, TML_TEXT("region"));
}

static bool is_other_span(const void *row) {
  return !is_task(row) && !is_region(row);
}

/* Go starts a dozen goroutines of its own. They matter only if they run for 1% of their lives. */
static bool is_busy(const void *row) {
  const tml_state_row *state = row;
  return state->group_running >= state->group_total / 100 ||
         !(tml_starts_with(state->row.group, TML_TEXT("runtime.")) ||
           tml_starts_with(state->row.group, TML_TEXT("runtime/")));
}

static void print_idle_goroutines(const tml_table *states, tml_sink *out) {
  uint64_t count = 0, running = 0;
  for (size_t i = 0; i < states->count; i = tml_table_next(states, i, 1)) {
    const tml_state_row *state = tml_table_at(states, i);
    count += is_busy(state) ? 0 : state->goroutines;
    running += is_busy(state) ? 0 : state->group_running;
  }
  if (!count)
    return;
  tml_put_format(out, "\n" TML_COUNTED " of the runtime ran for ",
                 TML_COUNT_OF(count, "idle goroutine"));
  tml_put_bare_time(out, running);
  tml_put_char(out, '\n');
}

void tml_summary_print_text(const tml_summary *summary, size_t top, tml_sink *out) {
  tml_put_format(out, "%-20s", "length");
  tml_put_time(out, summary->duration);
  tml_put_char(out, '\n');
  print_table(&summary->spans, print_spans, is_task, top, out);
  print_table(&summary->spans, print_spans, is_region, top, out);
  print_table(&summary->spans, print_spans, is_other_span, top, out);
  print_table(&summary->functions, print_functions, NULL, top, out);
  if (summary->states.count)
    tml_put_text(out, "\nTime by goroutine group and state\n");
  print_table(&summary->states, print_states, is_busy, top, out);
  print_idle_goroutines(&summary->states, out);
  tml_put_char(out, '\n');
  for (tml_count count = 0; count < TML_COUNT_KINDS; count++)
    tml_put_format(out, "%-20s%10" PRIu64 "\n", tml_count_name(count), summary->counts[count]);
}
