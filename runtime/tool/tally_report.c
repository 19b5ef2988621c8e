/* A tally as a table or as JSON. */
#include "runtime/tool/tally.h"

#include "runtime/text/plural.h"

#include <inttypes.h>

static tml_tally_row sum_rows(const tml_tally *tally) {
  tml_tally_row sum = {.name = "total"};
  for (size_t i = 0; i < tally->row_count; i++) {
    sum.count += tally->rows[i].count;
    sum.bytes += tally->rows[i].bytes;
    sum.verbatim += tally->rows[i].verbatim;
  }
  return sum;
}

static void print_row(tml_sink *out, const tml_tally_row *row) {
  tml_put_format(out, "%-24s %12" PRIu64 " %14" PRIu64 "\n", row->name, row->count, row->bytes);
}

static void print_stats_table(const tml_tally *tally, tml_sink *out) {
  tml_put_format(out, "format %s", tally->format);
  if (tally->version)
    tml_put_format(out, ", version %" PRIu32, tally->version);
  tml_put_format(out, "\n%-24s %12s %14s\n", "record", "count", "bytes");
  for (size_t i = 0; i < tally->row_count; i++)
    if (tally->rows[i].count)
      print_row(out, &tally->rows[i]);
  tml_tally_row sum = sum_rows(tally);
  print_row(out, &sum);
  if (tally->trailing_bytes)
    tml_put_format(out, TML_COUNTED " kept\n",
                   TML_COUNT_AS(tally->trailing_bytes, "byte belongs to no known field, and is",
                                "bytes belong to no known field, and are"));
}

static void print_stats_json(const tml_tally *tally, tml_sink *out) {
  tml_put_format(out, "{\"format\":\"%s\",\"version\":", tally->format);
  if (tally->version)
    tml_put_unsigned(out, tally->version);
  else
    tml_put_text(out, "null");
  tml_put_format(out, ",\"total\":%" PRIu64 ",\"trailing_bytes\":%" PRIu64 ",\"records\":{",
                 sum_rows(tally).count, tally->trailing_bytes);
  const char *comma = "";
  for (size_t i = 0; i < tally->row_count; i++) {
    const tml_tally_row *row = &tally->rows[i];
    if (!row->count)
      continue;
    tml_put_format(out, "%s\"%s\":{\"count\":%" PRIu64 ",\"bytes\":%" PRIu64 "}", comma, row->name,
                   row->count, row->bytes);
    comma = ",";
  }
  tml_put_text(out, "}}\n");
}

void tml_tally_print_stats(const tml_tally *tally, tml_sink *out, bool json) {
  (json ? print_stats_json : print_stats_table)(tally, out);
}

void tml_tally_print_roundtrip(const tml_tally *tally, tml_sink *out, bool json) {
  uint64_t records = sum_rows(tally).count;
  if (json)
    tml_put_format(out, "{\"identical\":%s,\"records\":%" PRIu64 ",\"verbatim\":{",
                   tally->differs ? "false" : "true", records);
  else
    tml_put_format(out, "%s: " TML_COUNTED " decoded and encoded again\n",
                   tally->differs ? "different" : "identical", TML_COUNT_OF(records, "record"));
  const char *comma = "";
  for (size_t i = 0; i < tally->row_count; i++) {
    const tml_tally_row *row = &tally->rows[i];
    if (!row->verbatim)
      continue;
    if (json)
      tml_put_format(out, "%s\"%s\":%" PRIu64, comma, row->name, row->verbatim);
    else
      tml_put_format(out, "%s: %" PRIu64 " oddly spelt, and so copied\n", row->name, row->verbatim);
    comma = ",";
  }
  if (json)
    tml_put_text(out, "}}\n");
}
