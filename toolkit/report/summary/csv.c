/* A summary as rows that all have the same columns, so that those of many files make one table. */
#include "toolkit/base/escape.h"
#include "toolkit/report/summary/summary.h"

enum { COUNT, INCOMPLETE, WITH_CALLEES, TOTAL, P50, P99, MAX, NUMBER_COLUMNS };

typedef struct csv_writer {
  tml_sink *out;
  tml_bytes file;
  tml_sink printable;
} csv_writer;

void tml_summary_print_csv_header(tml_sink *out) {
  tml_put_text(out, "file,table,group,name,count,incomplete,with_callees,total_ns,p50_ns,p99_ns,"
                    "max_ns\n");
}

static bool holds(tml_bytes text, int byte) {
  return text.size && memchr(text.data, byte, text.size);
}

/* An apostrophe keeps a spreadsheet from running a cell as a formula. */
static void put_cell(csv_writer *csv, tml_bytes raw) {
  csv->printable.size = 0;
  tml_put_printable(&csv->printable, raw);
  tml_bytes text = tml_sink_bytes(&csv->printable);
  const char *quote = holds(text, ',') || holds(text, '"') || holds(text, ';') ? "\"" : "";
  tml_put_text(csv->out, quote);
  if (text.size && holds(TML_TEXT("=+-@"), text.data[0]))
    tml_put_char(csv->out, '\'');
  for (size_t i = 0; i < text.size; i++)
    tml_put(csv->out, text.data[i] == '"' ? TML_TEXT("\"\"") : tml_bytes_of(text.data + i, 1));
  tml_put_text(csv->out, quote);
}

/* A NULL number leaves its cell empty. */
static void put_row(csv_writer *csv, const char *table, const tml_row *row,
                    const uint64_t *const numbers[NUMBER_COLUMNS]) {
  put_cell(csv, csv->file);
  tml_put_format(csv->out, ",%s,", table);
  put_cell(csv, row->group);
  tml_put_char(csv->out, ',');
  put_cell(csv, row->name);
  for (size_t i = 0; i < NUMBER_COLUMNS; i++) {
    tml_put_char(csv->out, ',');
    if (numbers[i])
      tml_put_unsigned(csv->out, *numbers[i]);
  }
  tml_put_char(csv->out, '\n');
}

#define NAMED(text) (&(tml_row){.name = tml_text(text)})
#define NUMBERS(...) ((const uint64_t *const[NUMBER_COLUMNS]){__VA_ARGS__})

static void put_spans(csv_writer *csv, const tml_span_row *spans) {
  uint64_t count = spans->count;
  put_row(
      csv, "spans", &spans->row,
      count ? NUMBERS([COUNT] = &count, [INCOMPLETE] = &spans->incomplete, [TOTAL] = &spans->total,
                      &spans->p50, &spans->p99, &spans->max)
            : NUMBERS([COUNT] = &count, [INCOMPLETE] = &spans->incomplete));
}

tml_status tml_summary_print_csv(const tml_summary *summary, const tml_losses *losses,
                                 tml_bytes file, tml_sink *out, tml_error *error) {
  csv_writer csv = {.out = out, .file = file};
  put_row(&csv, "counts", NAMED("length"), NUMBERS([TOTAL] = &summary->duration));
  for (tml_count count = 0; count < TML_COUNT_KINDS; count++)
    put_row(&csv, "counts", NAMED(tml_count_name(count)), NUMBERS(&summary->counts[count]));
  for (size_t i = 0; i < losses->count; i++)
    put_row(&csv, "dropped", NAMED(losses->entries[i].reason), NUMBERS(&losses->entries[i].count));
  for (size_t i = 0; i < summary->states.count; i++) {
    const tml_state_row *state = tml_table_at(&summary->states, i);
    put_row(&csv, "states", &state->row, NUMBERS(&state->goroutines, [TOTAL] = &state->total));
  }
  for (size_t i = 0; i < summary->spans.count; i++)
    put_spans(&csv, tml_table_at(&summary->spans, i));
  for (size_t i = 0; i < summary->functions.count; i++) {
    const tml_function_row *function = tml_table_at(&summary->functions, i);
    put_row(&csv, "functions", &function->row,
            NUMBERS(&function->self, [WITH_CALLEES] = &function->with_callees));
  }
  tml_status status = tml_sink_check(&csv.printable, error);
  tml_sink_free(&csv.printable);
  return status == TML_OK ? tml_sink_check(out, error) : status;
}
