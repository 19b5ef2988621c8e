/* A sample costs one sum. At the end, each name is made into text once, as a word, and lines are
 * sorted and joined as lists of words. */
#include "toolkit/export/profile/lines.h"

#include "toolkit/base/escape.h"

#include <stdlib.h>

static tml_measure *measure_of(tml_line_exporter *self, tml_bytes name) {
  if (self->last_measure &&
      tml_bytes_equal(name, tml_strings_get(&self->measures.keys, self->last_measure)))
    return tml_named_at(&self->measures, self->last_measure);
  self->measures.item_size = sizeof(tml_measure);
  return tml_named_obtain(&self->measures, name, &self->last_measure);
}

tml_status tml_lines_add(tml_profiler *profiler, const tml_event *sample, uint32_t thread,
                         tml_error *error) {
  tml_measure *measure = measure_of((tml_line_exporter *)profiler, sample->name);
  if (!measure)
    return tml_fail_no_memory(error);
  bool counts = profiler->options.counts_samples && !profiler->is_of_spans;
  uint64_t key = (uint64_t)tml_profiler_thread(profiler, thread)->name << 32 | sample->stack;
  uint64_t amount = counts ? 1 : sample->weight;
  if (!amount)
    return TML_OK;
  if (!measure->total)
    measure->is_time = !counts && tml_bytes_equal(sample->category, TML_TEXT("nanoseconds"));
  measure->total = tml_capped_sum(measure->total, amount);
  amount = tml_capped_sum(tml_map_get(&measure->totals, key), amount);
  return tml_map_put(&measure->totals, key, amount) == TML_OK ? TML_OK : tml_fail_no_memory(error);
}

/* Folded stacks have no escapes, so a name there cannot keep a semicolon. */
static void put_name(tml_line_exporter *self, tml_bytes name) {
  tml_sink *text = &self->text;
  size_t start = text->size;
  bool is_long = name.size > TML_MAX_FRAME_NAME;
  tml_losses_add(self->profiler.options.common.losses, "names too long for a frame, cut short",
                 is_long);
  tml_put_printable(text, tml_bytes_of(name.data, is_long ? TML_MAX_FRAME_NAME : name.size));
  for (size_t i = start; self->is_folded && i < text->size; i++)
    if (text->data[i] == ';')
      text->data[i] = ':';
}

static tml_bytes base_name(tml_bytes path) {
  size_t start = path.size;
  while (start && path.data[start - 1] != '/')
    start--;
  return tml_bytes_of(path.data + start, path.size - start);
}

/* Code with no symbol goes under the name of its binary, in brackets. */
static void put_frame(tml_line_exporter *self, const tml_frame *frame) {
  const tml_strings *strings = &self->profiler.symbols.strings;
  tml_bytes name = frame->function ? tml_strings_get(strings, frame->function)
                                   : base_name(tml_strings_get(strings, frame->file));
  bool needs_brackets = !frame->function && !tml_starts_with(name, TML_TEXT("["));
  if (needs_brackets)
    tml_put_char(&self->text, '[');
  put_name(self, name.size ? name : TML_TEXT("unknown"));
  if (needs_brackets)
    tml_put_char(&self->text, ']');
}

/* Makes a word of the text, and empties that. */
static bool take_word(tml_line_exporter *self, uint32_t *word) {
  bool has_room = !self->text.failure &&
                  tml_strings_intern(&self->words, tml_sink_bytes(&self->text), word) == TML_OK;
  self->text.size = 0;
  return has_room;
}

/* A string has two places in `word_of_name`: as a function, and as a binary. */
static bool word_of_frame(tml_line_exporter *self, const tml_frame *frame, uint32_t *word) {
  size_t name = frame->function ? frame->function : frame->file;
  uint32_t *known =
      &self->word_of_name[2 * (name <= self->profiler.symbols.strings.count ? name : 0) +
                          !frame->function];
  if (!*known) {
    put_frame(self, frame);
    if (!take_word(self, known))
      return false;
  }
  *word = *known;
  return true;
}

/* Samples of different events cannot be added up, so each event is then a root of its own. */
static bool add_line(tml_line_exporter *self, uint32_t measure, const tml_map_entry *entry) {
  static const tml_frame unknown = {0};
  tml_stack stack = tml_stacks_get(&self->profiler.symbols.stacks, (uint32_t)entry->key);
  if (!stack.count)
    stack = (tml_stack){&unknown, 1};
  tml_bytes roots[] = {
      tml_strings_get(&self->measures.keys, tml_lines_have_several_measures(self) ? measure : 0),
      tml_strings_get(&self->profiler.names, entry->key >> 32)};
  if (!roots[0].size && tml_lines_have_several_measures(self))
    roots[0] = TML_TEXT("events");
  uint32_t *words = tml_arena_alloc(&self->arena, TML_COUNT(roots) + stack.count, sizeof *words);
  size_t count = 0;
  if (!words)
    return false;
  for (size_t i = 0; i < TML_COUNT(roots); i++) {
    put_name(self, roots[i]);
    if (roots[i].size && !take_word(self, &words[count++]))
      return false;
  }
  while (stack.count--)
    if (!word_of_frame(self, &stack.frames[stack.count], &words[count++]))
      return false;
  self->lines[self->count++] = (tml_line){words, count, entry->value, measure, &self->words};
  return true;
}

/* As texts in which `separator` follows each word but the last. */
static inline int compare_lines(const tml_line *a, const tml_line *b, int separator) {
  size_t word = 0, last = (a->count < b->count ? a->count : b->count) - 1;
  while (word < last && a->words[word] == b->words[word])
    word++;
  tml_bytes one = tml_strings_get(a->texts, a->words[word]);
  tml_bytes other = tml_strings_get(b->texts, b->words[word]);
  size_t shared = one.size < other.size ? one.size : other.size;
  int order = memcmp(one.data, other.data, shared);
  return order ? order
               : (shared < one.size ? one.data[shared] : (word + 1 < a->count) * separator) -
                     (shared < other.size ? other.data[shared] : (word + 1 < b->count) * separator);
}

static int compare_texts(const void *a, const void *b) {
  return compare_lines(a, b, ';');
}

static int compare_words(const void *a, const void *b) {
  return compare_lines(a, b, 1);
}

/* Stacks that differ only in their addresses make one line. */
static void join_equal_lines(tml_line_exporter *self) {
  size_t kept = 0;
  for (size_t i = 0; i < self->count; i++) {
    if (kept && compare_words(&self->lines[kept - 1], &self->lines[i]) == 0)
      self->lines[kept - 1].total =
          tml_capped_sum(self->lines[kept - 1].total, self->lines[i].total);
    else
      self->lines[kept++] = self->lines[i];
  }
  self->count = kept;
}

bool tml_lines_sort(tml_line_exporter *self, bool is_folded) {
  size_t count = 0;
  for (uint32_t id = 0; id < tml_named_end(&self->measures); id++)
    count += tml_lines_measure(self, id)->totals.count;
  self->is_folded = is_folded;
  self->word_of_name =
      calloc(2 * ((size_t)self->profiler.symbols.strings.count + 1), sizeof(uint32_t));
  self->lines = calloc(count + 1, sizeof *self->lines);
  if (!self->word_of_name || !self->lines)
    return false;
  for (uint32_t id = 0; id < tml_named_end(&self->measures); id++) {
    const tml_map *totals = &tml_lines_measure(self, id)->totals;
    for (size_t i = 0; i < totals->capacity; i++)
      if (totals->entries[i].value && !add_line(self, id, &totals->entries[i]))
        return false;
  }
  qsort(self->lines, count, sizeof *self->lines, is_folded ? compare_texts : compare_words);
  join_equal_lines(self);
  return true;
}

void tml_lines_free(tml_profiler *profiler) {
  tml_line_exporter *self = (tml_line_exporter *)profiler;
  for (uint32_t id = 0; id < tml_named_end(&self->measures); id++)
    tml_map_free(&tml_lines_measure(self, id)->totals);
  tml_named_free(&self->measures);
  free(self->lines);
  tml_strings_free(&self->words);
  free(self->word_of_name);
  tml_sink_free(&self->text);
  tml_arena_free(&self->arena);
}
