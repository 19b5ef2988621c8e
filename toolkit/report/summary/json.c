/* A summary as one JSON object. */
#include "toolkit/base/escape.h"
#include "toolkit/report/cells.h"
#include "toolkit/report/summary/summary.h"

static void put_state(const void *row, tml_sink *out) {
  const tml_state_row *state = row;
  tml_put_json_number(out, "goroutines", state->goroutines);
  tml_put_json_number(out, "total_ns", state->total);
}

static void put_spans(const void *row, tml_sink *out) {
  const tml_span_row *spans = row;
  tml_put_json_number(out, "count", spans->count);
  tml_put_json_number(out, "incomplete", spans->incomplete);
  tml_put_json_number(out, "total_ns", spans->total);
  if (spans->count) {
    tml_put_json_number(out, "p50_ns", spans->p50);
    tml_put_json_number(out, "p99_ns", spans->p99);
    tml_put_json_number(out, "max_ns", spans->max);
  } else {
    tml_put_text(out, ",\"p50_ns\":null,\"p99_ns\":null,\"max_ns\":null");
  }
  for (size_t i = 0; i < TML_BUCKETS; i++) {
    tml_put_text(out, i ? "," : ",\"histogram\":[");
    tml_put_unsigned(out, spans->histogram[i]);
  }
  tml_put_char(out, ']');
  tml_put_json_number(out, "self_ns", spans->self);
}

static void put_function(const void *row, tml_sink *out) {
  const tml_function_row *function = row;
  tml_put_json_number(out, "self", function->self.samples);
  tml_put_json_number(out, "with_callees", function->with_callees.samples);
  tml_put_json_number(out, "self_weight", function->self.weight);
  tml_put_json_number(out, "with_callees_weight", function->with_callees.weight);
  tml_put_json_number(out, "event_weight", function->group_total.weight);
}

const tml_json_table tml_json_states = {"states", "group", "state", put_state};
const tml_json_table tml_json_spans = {"spans", "category", "name", put_spans};
const tml_json_table tml_json_functions = {"functions", "event", "name", put_function};

void tml_summary_open_row(const tml_json_table *layout, const tml_report_row *row, tml_sink *out) {
  tml_put_format(out, "{\"%s\":", layout->group_key);
  tml_put_json_string(out, row->group);
  tml_put_format(out, ",\"%s\":", layout->name_key);
  tml_put_json_string(out, row->name);
}

void tml_summary_put_row(const tml_json_table *layout, const tml_report_row *row, tml_sink *out) {
  if (!row) {
    tml_put_text(out, "null");
    return;
  }
  tml_summary_open_row(layout, row, out);
  layout->put_rest(row, out);
  tml_put_char(out, '}');
}

static void put_table(tml_sink *out, const tml_table *table, const tml_json_table *layout,
                      size_t top) {
  tml_put_format(out, ",\"%s\":[", layout->key);
  for (size_t i = 0; i < table->count; i = tml_table_next(table, i, top)) {
    tml_put_text(out, i ? "," : "");
    tml_summary_put_row(layout, tml_table_at(table, i), out);
  }
  tml_put_char(out, ']');
}

void tml_summary_print_json(const tml_summary *summary, const tml_losses *losses, size_t top,
                            tml_sink *out) {
  tml_put_text(out, "{\"length_ns\":");
  tml_put_unsigned(out, summary->duration);
  for (tml_count count = 0; count < TML_COUNT_KINDS; count++)
    tml_put_json_number(out, tml_count_name(count), summary->counts[count]);
  tml_put_text(out, ",\"dropped\":{");
  for (size_t i = 0; i < losses->count; i++) {
    tml_put_text(out, i ? "," : "");
    tml_put_json_string(out, tml_text(losses->entries[i].reason));
    tml_put_char(out, ':');
    tml_put_unsigned(out, losses->entries[i].count);
  }
  tml_put_char(out, '}');
  put_table(out, &summary->states, &tml_json_states, top);
  put_table(out, &summary->spans, &tml_json_spans, top);
  put_table(out, &summary->functions, &tml_json_functions, top);
  tml_put_text(out, "}\n");
}
