/* A diff as text or JSON. */
#include "toolkit/report/cells.h"
#include "toolkit/report/diff/diff.h"

#include <inttypes.h>

static void put_growth(tml_sink *out, uint64_t from, uint64_t to) {
  double ratio = from ? (double)to / (double)from : 0;
  char text[32] = "";
  if (ratio >= 10)
    snprintf(text, sizeof text, "%.0fx", ratio);
  else if (from)
    snprintf(text, sizeof text, "%+.0f%%", 100 * (ratio - 1));
  tml_put_format(out, " %6s", text);
}

/* A NULL time is one that its side does not have. */
static void put_times(tml_sink *out, const uint64_t *from, const uint64_t *to) {
  const uint64_t *const sides[] = {from, to};
  for (size_t i = 0; i < TML_COUNT(sides); i++) {
    if (sides[i])
      tml_put_time(out, *sides[i]);
    else
      tml_put_format(out, "%10s", "-");
  }
  put_growth(out, from && to ? *from : 0, to ? *to : 0);
}

static void print_spans(const tml_row_change *change, tml_sink *out) {
  const tml_span_row *from = change->before, *to = change->after;
  size_t from_count = from ? from->count : 0, to_count = to ? to->count : 0;
  tml_put_format(out, "%9zu %9zu", from_count, to_count);
  put_times(out, from_count ? &from->p50 : NULL, to_count ? &to->p50 : NULL);
  put_times(out, from_count ? &from->p99 : NULL, to_count ? &to->p99 : NULL);
  if (change->row.group.size)
    tml_put_name(out, "  ", change->row.group, "");
  tml_put_name(out, change->row.group.size ? " " : "  ", change->row.name,
               change->is_over_limit ? " (over the limit)\n" : "\n");
}

static void print_state(const tml_row_change *change, tml_sink *out) {
  const tml_state_row *from = change->before, *to = change->after;
  put_times(out, from ? &from->total : NULL, to ? &to->total : NULL);
  tml_put_name(out, "  ", change->row.group, ": ");
  tml_put_name(out, "", change->row.name, "\n");
}

static void print_function(const tml_row_change *change, tml_sink *out) {
  const tml_function_row *const sides[] = {change->before, change->after};
  for (size_t i = 0; i < TML_COUNT(sides); i++)
    tml_put_share(out, sides[i] ? sides[i]->self.weight : 0,
                  sides[i] ? sides[i]->group_total.weight : 0);
  tml_put_name(out, "  ", change->row.name, " (");
  tml_put_name(out, "", change->row.group, ")\n");
}

static void print_table(const tml_table *table, const char *heading,
                        void (*print)(const tml_row_change *change, tml_sink *out), size_t top,
                        tml_sink *out) {
  size_t hidden = 0;
  for (size_t i = 0; i < table->count; i++) {
    const tml_row_change *change = tml_table_at(table, i);
    tml_put_text(out, i ? "" : heading);
    if (i < top || change->is_over_limit)
      print(change, out);
    else
      hidden++;
  }
  if (hidden)
    tml_put_format(out, "and %zu more, which --top shows\n", hidden);
}

void tml_diff_print_text(const tml_diff *diff, size_t top, tml_sink *out) {
  tml_put_text(out, "length");
  put_times(out, &diff->before->duration, &diff->after->duration);
  tml_put_char(out, '\n');
  print_table(&diff->spans,
              "\nSpans\n"
              "    count                 p50                        p99\n"
              "   before     after    before     after           before     after         span\n",
              print_spans, top, out);
  print_table(&diff->functions, "\nShare by function\n  before   after  function\n", print_function,
              top, out);
  print_table(&diff->states,
              "\nTime by goroutine group and state\n    before     after         state\n",
              print_state, top, out);
}

static void put_table(const tml_table *table, const tml_json_table *layout, size_t top,
                      tml_sink *out) {
  tml_put_format(out, "\"%s\":[", layout->key);
  for (size_t i = 0; i < table->count && i < top; i++) {
    const tml_row_change *change = tml_table_at(table, i);
    tml_put_text(out, i ? "," : "");
    tml_summary_open_row(layout, &change->row, out);
    tml_put_text(out, ",\"before\":");
    tml_summary_put_row(layout, change->before, out);
    tml_put_text(out, ",\"after\":");
    tml_summary_put_row(layout, change->after, out);
    if (layout == &tml_json_spans)
      tml_put_text(out, change->is_over_limit ? ",\"over_limit\":true" : ",\"over_limit\":false");
    tml_put_char(out, '}');
  }
  tml_put_char(out, ']');
}

void tml_diff_print_json(const tml_diff *diff, size_t top, tml_sink *out) {
  tml_put_char(out, '{');
  put_table(&diff->spans, &tml_json_spans, top, out);
  tml_put_char(out, ',');
  put_table(&diff->functions, &tml_json_functions, top, out);
  tml_put_char(out, ',');
  put_table(&diff->states, &tml_json_states, top, out);
  tml_put_text(out, "}\n");
}
