/* A summary as rows that all have the same columns, so that those of many files make one table. */
#include "toolkit/report/cells.h"
#include "toolkit/report/summary/summary.h"

enum {
  COUNT,
  INCOMPLETE,
  WITH_CALLEES,
  TOTAL,
  P50,
  P99,
  MAX,
  SELF,
  SELF_WEIGHT,
  WITH_CALLEES_WEIGHT,
  NUMBER_COLUMNS
};

typedef struct csv_writer {
  tml_sink *out;
  tml_bytes file;
} csv_writer;

void tml_summary_print_csv_header(tml_sink *out) {
  tml_put_text(out, "file,table,group,name,count,incomplete,with_callees,total_ns,p50_ns,p99_ns,"
                    "max_ns,self_ns,self_weight,with_callees_weight\n");
}

/* A NULL number leaves its cell empty. */
static void put_row(csv_writer *csv, const char *table, const tml_report_row *row,
                    const uint64_t *const numbers[NUMBER_COLUMNS]) {
  tml_put_csv_text(csv->out, csv->file);
  tml_put_format(csv->out, ",%s,", table);
  tml_put_csv_text(csv->out, row->group);
  tml_put_char(csv->out, ',');
  tml_put_csv_text(csv->out, row->name);
  for (size_t i = 0; i < NUMBER_COLUMNS; i++) {
    tml_put_char(csv->out, ',');
    if (numbers[i])
      tml_put_unsigned(csv->out, *numbers[i]);
  }
  tml_put_char(csv->out, '\n');
}

#define NAMED(text) (&(tml_report_row){.name = tml_text(text)})
#define NUMBERS(...) ((const uint64_t *const[NUMBER_COLUMNS]){__VA_ARGS__})

static void put_spans(csv_writer *csv, const tml_span_row *spans) {
  uint64_t count = spans->count;
  put_row(
      csv, "spans", &spans->row,
      count ? NUMBERS([COUNT] = &count, [INCOMPLETE] = &spans->incomplete, [TOTAL] = &spans->total,
                      &spans->p50, &spans->p99, &spans->max, &spans->self)
            : NUMBERS([COUNT] = &count, [INCOMPLETE] = &spans->incomplete));
}

void tml_summary_print_csv(const tml_summary *summary, const tml_losses *losses, tml_bytes file,
                           size_t top, tml_sink *out) {
  csv_writer csv = {.out = out, .file = file};
  put_row(&csv, "counts", NAMED("length"), NUMBERS([TOTAL] = &summary->duration));
  for (tml_count count = 0; count < TML_COUNT_KINDS; count++)
    put_row(&csv, "counts", NAMED(tml_count_name(count)), NUMBERS(&summary->counts[count]));
  for (size_t i = 0; i < losses->count; i++)
    put_row(&csv, "dropped", NAMED(losses->entries[i].reason), NUMBERS(&losses->entries[i].count));
  for (size_t i = 0; i < summary->states.count; i = tml_table_next(&summary->states, i, top)) {
    const tml_state_row *state = tml_table_at(&summary->states, i);
    put_row(&csv, "states", &state->row, NUMBERS(&state->goroutines, [TOTAL] = &state->total));
  }
  for (size_t i = 0; i < summary->spans.count; i = tml_table_next(&summary->spans, i, top))
    put_spans(&csv, tml_table_at(&summary->spans, i));
  for (size_t i = 0; i < summary->functions.count;
       i = tml_table_next(&summary->functions, i, top)) {
    const tml_function_row *function = tml_table_at(&summary->functions, i);
    put_row(&csv, "functions", &function->row,
            NUMBERS(&function->self.samples, [WITH_CALLEES] = &function->with_callees.samples,
                    [SELF_WEIGHT] = &function->self.weight, &function->with_callees.weight));
  }
}
