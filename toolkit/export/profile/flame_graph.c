/* Samples to a flame graph: one SVG file, which is a picture without its script and zooms with it.
 *
 * Each frame is a nested <svg>, which clips its name, and is placed in percent, so the graph fits
 * any window. Names are only ever the text of elements. The script is the same in every file. */
#include "runtime/bits.h"
#include "toolkit/export/profile/flame_script.h"
#include "toolkit/export/profile/lines.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROW = 17, HEADER = 56, FOOTER = 26 };

/* Places are counted in this many parts of the width. A frame of fewer than NARROWEST is left out,
 * which bounds the size of a row. */
enum { FULL_WIDTH = 100000000, NARROWEST = FULL_WIDTH / 20000 };

/* A frame that has begun. */
typedef struct frame {
  uint32_t left;
  uint64_t before; /* The total of its measure's lines before it. */
} frame;

typedef struct painter {
  const tml_line_exporter *lines;
  tml_sink *out; /* NULL while it only measures. */
  frame *open;   /* By depth. */
  size_t rows, measure_count, narrow_count;
} painter;

static void put_xml(tml_sink *out, tml_bytes text) {
  for (size_t i = 0; i < text.size; i++) {
    char letter = (char)text.data[i];
    if (letter == '&' || letter == '<' || letter == '>')
      tml_put_text(out, letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : "&gt;");
    else
      tml_put_char(out, letter);
  }
}

/* In hundredths, and with no help from the locale. */
static void put_fraction(tml_sink *out, uint64_t hundredths, const char *unit) {
  tml_put_format(out, "%" PRIu64 ".%02u%s", hundredths / 100, (unsigned)(hundredths % 100), unit);
}

static void put_amount(const painter *self, const tml_measure *measure, uint64_t amount) {
  const tml_profiler *profiler = &self->lines->profiler;
  if (!measure->is_time || amount < 1000) {
    const char *unit = measure->is_time                   ? "ns"
                       : profiler->options.counts_samples ? "sample"
                                                          : "event";
    tml_put_format(self->out, "%" PRIu64 " %s%s", amount, unit,
                   amount == 1 || measure->is_time ? "" : "s");
  } else if (amount < 1000000) {
    put_fraction(self->out, (amount + 5) / 10, " us");
  } else if (amount < 1000000000) {
    put_fraction(self->out, (amount + 5000) / 10000, " ms");
  } else {
    put_fraction(self->out, (amount / 5000000 + 1) / 2, " s");
  }
}

/* A warm colour that depends on the name alone, so that two graphs can be compared. */
static uint32_t colour_of(tml_bytes name) {
  uint64_t hash = 0;
  for (size_t i = 0; i < name.size; i++)
    hash = (hash + name.data[i]) * TML_GOLDEN_RATIO;
  uint32_t red = 232 + (uint32_t)(hash >> 56) % 24, green = 120 + (uint32_t)(hash >> 40) % 100;
  return red << 16 | green << 8 | (60 + (uint32_t)(hash >> 32) % 40);
}

static void put_percent(tml_sink *out, const char *name, uint32_t place) {
  enum { ONE_PERCENT = FULL_WIDTH / 100 };
  tml_put_format(out, " %s=\"%" PRIu32 ".%06" PRIu32 "%%\"", name, place / ONE_PERCENT,
                 place % ONE_PERCENT);
}

static void put_frame(painter *self, tml_bytes name, size_t row, const tml_measure *measure,
                      frame start, frame end) {
  tml_sink *out = self->out;
  uint64_t amount = end.before - start.before;
  if (end.left - start.left < NARROWEST) {
    self->narrow_count += !out;
    return;
  }
  if (!out) {
    self->rows = row < self->rows ? self->rows : row + 1;
    return;
  }
  tml_put_text(out, "<svg");
  put_percent(out, "x", start.left);
  put_percent(out, "width", end.left - start.left);
  tml_put_format(out, " y=\"%zu\" height=\"%d\"><title>", (self->rows - 1 - row) * ROW, ROW - 1);
  put_xml(out, name);
  tml_put_text(out, " (");
  put_amount(self, measure, amount);
  tml_put_text(out, ", ");
  put_fraction(out, (uint64_t)(10000 * (double)amount / (double)measure->total + 0.5), "%)");
  tml_put_format(out,
                 "</title><rect width=\"100%%\" height=\"100%%\" fill=\"#%06" PRIx32
                 "\"/><text x=\"4\" y=\"12\">",
                 colour_of(name));
  put_xml(out, name);
  tml_put_text(out, "</text></svg>\n");
}

static size_t shared_words(const tml_line *a, const tml_line *b) {
  size_t count = 0;
  while (count < a->count && count < b->count && a->words[count] == b->words[count])
    count++;
  return count;
}

/* Measures have different units, so each gets the same width. One alone gets a root. */
static void paint(painter *self) {
  const tml_line *first = self->lines->lines, *end = first + self->lines->count;
  bool has_root = !tml_lines_have_several_measures(self->lines);
  frame at = {0};
  for (size_t i = 0, shared = 0, measures_done = 0; i < self->lines->count; i++) {
    const tml_line *line = &first[i];
    const tml_measure *measure = tml_lines_measure(self->lines, line->measure);
    for (size_t depth = shared; depth < line->count; depth++)
      self->open[depth] = at;
    at.before = tml_capped_sum(at.before, line->total);
    double done = (double)measures_done + (double)at.before / (double)measure->total;
    at.left = (uint32_t)(done / (double)self->measure_count * FULL_WIDTH + 0.5);
    shared = line + 1 < end && line[1].measure == line->measure ? shared_words(line, line + 1) : 0;
    for (size_t depth = line->count; depth-- > shared;)
      put_frame(self, tml_strings_get(line->texts, line->words[depth]), depth + has_root, measure,
                self->open[depth], at);
    if (line + 1 == end && has_root)
      put_frame(self, TML_TEXT("all"), 0, measure, (frame){0}, at);
    if (line + 1 < end && line[1].measure != line->measure) {
      measures_done++;
      at.before = 0;
    }
  }
}

static const char *title_of(const tml_line_exporter *self) {
  static const char *const delays[] = {[TML_PROFILE_SCHED] = "Time waiting to run",
                                       [TML_PROFILE_SYNC] = "Time blocked on synchronization",
                                       [TML_PROFILE_NET] = "Time blocked on the network",
                                       [TML_PROFILE_SYSCALL] = "Time in system calls"};
  tml_profile profile = self->profiler.options.common.profile;
  return self->profiler.is_of_spans               ? "Time in spans"
         : profile && profile < TML_COUNT(delays) ? delays[profile]
         : self->count                            ? "Flame graph"
                                                  : "No samples";
}

static void put_page(painter *self, tml_sink *out) {
  size_t height = self->rows * ROW;
  tml_put_format(out,
                 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                 "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%zu\">\n"
                 "<style>%s</style>\n"
                 "<rect width=\"100%%\" height=\"100%%\" fill=\"#fffdf8\"/>\n"
                 "<text id=\"title\" x=\"1%%\" y=\"24\">%s</text>\n"
                 "<text id=\"help\" x=\"1%%\" y=\"44\"/><text id=\"found\" x=\"99%%\" y=\"48\"/>\n"
                 "<text id=\"detail\" x=\"1%%\" y=\"%zu\"/>\n"
                 "<svg id=\"frames\" x=\"1%%\" width=\"98%%\" y=\"%d\" height=\"%zu\">\n",
                 HEADER + height + FOOTER, tml_flame_style, title_of(self->lines),
                 HEADER + height + FOOTER - 9, HEADER, height);
  self->out = out;
  paint(self);
  tml_put_format(out, "</svg>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", tml_flame_script);
}

static tml_status write_graph(tml_profiler *profiler, const tml_timeline *timeline,
                              tml_error *error) {
  tml_line_exporter *lines = (tml_line_exporter *)profiler;
  painter self = {.lines = lines};
  size_t deepest = 0;
  (void)timeline;
  if (!tml_lines_sort(lines, false))
    return tml_fail_no_memory(error);
  for (size_t i = 0; i < lines->count; i++) {
    deepest = lines->lines[i].count > deepest ? lines->lines[i].count : deepest;
    self.measure_count += !i || lines->lines[i].measure != lines->lines[i - 1].measure;
  }
  if (!(self.open = calloc(deepest + 1, sizeof *self.open)))
    return tml_fail_no_memory(error);
  paint(&self);
  put_page(&self, profiler->out);
  free(self.open);
  tml_losses_add(profiler->options.common.losses,
                 "frames too narrow to draw, left in their callers", self.narrow_count);
  return tml_sink_check(profiler->out, error);
}

tml_status tml_flame_graph_open(tml_sink *out, const tml_profile_options *options,
                                tml_consumer **exporter, tml_error *error) {
  static const tml_profiler_hooks hooks = {sizeof(tml_line_exporter), TML_WANT_NO_ADDRESSES,
                                           tml_lines_add, write_graph, tml_lines_free};
  return tml_profiler_open(&hooks, out, options, exporter, error);
}

tml_status tml_svg_exporter_open(tml_sink *out, const tml_export_options *options,
                                 tml_consumer **exporter, tml_error *error) {
  tml_profile_options all = {*options, .folds_spans = options->profile == TML_PROFILE_CPU};
  return tml_flame_graph_open(out, &all, exporter, error);
}
