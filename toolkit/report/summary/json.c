/* A summary as one JSON object. */
#include "toolkit/base/escape.h"
#include "toolkit/report/summary/summary.h"

static void put_number(tml_sink *out, const char *key, uint64_t value) {
  tml_put_format(out, ",\"%s\":", key);
  tml_put_unsigned(out, value);
}

static void put_state(const void *row, tml_sink *out) {
  const tml_state_row *state = row;
  put_number(out, "goroutines", state->goroutines);
  put_number(out, "total_ns", state->total);
}

static void put_spans(const void *row, tml_sink *out) {
  const tml_span_row *spans = row;
  put_number(out, "count", spans->count);
  put_number(out, "incomplete", spans->incomplete);
  put_number(out, "total_ns", spans->total);
  if (spans->count) {
    put_number(out, "p50_ns", spans->p50);
    put_number(out, "p99_ns", spans->p99);
    put_number(out, "max_ns", spans->max);
  } else {
    tml_put_text(out, ",\"p50_ns\":null,\"p99_ns\":null,\"max_ns\":null");
  }
  for (size_t i = 0; i < TML_BUCKETS; i++) {
    tml_put_text(out, i ? "," : ",\"histogram\":[");
    tml_put_unsigned(out, spans->histogram[i]);
  }
  tml_put_char(out, ']');
}

static void put_function(const void *row, tml_sink *out) {
  const tml_function_row *function = row;
  put_number(out, "self", function->self);
  put_number(out, "with_callees", function->with_callees);
}

typedef struct table_layout {
  const char *key, *group_key, *name_key;
  void (*put_rest)(const void *row, tml_sink *out);
} table_layout;

static void put_table(tml_sink *out, const tml_table *table, table_layout layout) {
  tml_put_format(out, ",\"%s\":[", layout.key);
  for (size_t i = 0; i < table->count; i++) {
    const tml_row *row = tml_table_at(table, i);
    tml_put_format(out, "%s{\"%s\":", i ? "," : "", layout.group_key);
    tml_put_json_string(out, row->group);
    tml_put_format(out, ",\"%s\":", layout.name_key);
    tml_put_json_string(out, row->name);
    layout.put_rest(row, out);
    tml_put_char(out, '}');
  }
  tml_put_char(out, ']');
}

void tml_summary_print_json(const tml_summary *summary, const tml_losses *losses, tml_sink *out) {
  tml_put_text(out, "{\"length_ns\":");
  tml_put_unsigned(out, summary->duration);
  for (tml_count count = 0; count < TML_COUNT_KINDS; count++)
    put_number(out, tml_count_name(count), summary->counts[count]);
  tml_put_text(out, ",\"dropped\":{");
  for (size_t i = 0; i < losses->count; i++) {
    tml_put_text(out, i ? "," : "");
    tml_put_json_string(out, tml_text(losses->entries[i].reason));
    tml_put_char(out, ':');
    tml_put_unsigned(out, losses->entries[i].count);
  }
  tml_put_char(out, '}');
  put_table(out, &summary->states, (table_layout){"states", "group", "state", put_state});
  put_table(out, &summary->spans, (table_layout){"spans", "category", "name", put_spans});
  put_table(out, &summary->functions, (table_layout){"functions", "event", "name", put_function});
  tml_put_text(out, "}\n");
}
