/* Internal: a consumer that lists single spans: the slowest, or all those of a task in order. */
#ifndef TML_REPORT_SPANS_SPANS_H
#define TML_REPORT_SPANS_SPANS_H

#include "toolkit/model/nesting.h"
#include "toolkit/report/spans/causes.h"
#include "toolkit/report/table.h"

typedef struct tml_spans_query {
  tml_row_filter filter;
  size_t slowest;     /* How many to keep. SIZE_MAX keeps all. */
  bool keeps_clipped; /* List the spans that have no true length, too. */
  bool is_story;      /* The stream is of one task: add its logs and waits, and order by time. */
} tml_spans_query;

typedef struct tml_listed_span {
  int64_t start;
  uint64_t duration, self;
  uint64_t pid, tid, id;
  uint32_t category, name, stack; /* Ids in the symbols. */
  uint32_t serial;                /* Counts the listed spans from 1, as they came. */
  size_t state;                   /* For a wait: its index in `history`, plus 1. */
  bool has_id, is_clipped;
  tml_bytes args; /* A JSON object. Owned. */
} tml_listed_span;

typedef struct tml_spans {
  tml_consumer consumer;
  tml_spans_query query;
  /* These are complete, and in order, once the consumer is finished. */
  tml_listed_span *spans;
  size_t count;
  uint64_t match_count, clipped_count; /* All that matched, and those left out as clipped. */
  tml_history history;
  tml_symbols symbols;
  /* The rest is private. */
  size_t capacity;
  uint64_t least_duration; /* A shorter span can no longer be among the slowest. */
  uint32_t last_serial;
  tml_nesting nesting;
  tml_map index_of_serial;
  tml_sink text;
} tml_spans;

/* The list must stay where it is, until its consumer is closed. */
void tml_spans_start(tml_spans *spans, tml_spans_query query);

typedef enum tml_spans_form { TML_SPANS_TEXT, TML_SPANS_JSON, TML_SPANS_CSV } tml_spans_form;

/* Starts are counted from `origin`. */
TML_MUST_USE tml_status tml_spans_print(const tml_spans *spans, tml_spans_form form, int64_t origin,
                                        tml_sink *out, tml_error *error);

#endif
