/* Samples to folded stacks: "thread;outermost;...;innermost count", sorted, for flame graphs.
 * A sample costs one sum. At the end, each name is made into text once, as a word, and lines are
 * sorted and joined as lists of words. */
#include "toolkit/base/escape.h"
#include "toolkit/base/named.h"
#include "toolkit/model/formats.h"

#include <stdlib.h>

typedef struct folded_exporter {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_export_options options;
  tml_sink *out;
  tml_strings names;
  tml_map name_of_thread; /* An id in `names`. */
  tml_named totals;       /* A tml_map for each measure. */
  uint32_t measure;       /* Of the last sample. */
} folded_exporter;

typedef struct line {
  const uint32_t *words; /* Ids in the page's words. */
  size_t count;
  uint64_t total;
  const tml_strings *texts; /* Those words, as qsort gives a comparison nothing else. */
} line;

typedef struct page {
  tml_strings words;
  uint32_t *word_of_function; /* By its id. 0 until it is needed. */
  tml_sink text;
  tml_arena arena;
  line *lines;
  size_t count;
} page;

static tml_status name_thread(folded_exporter *self, const tml_event *event) {
  uint32_t name;
  tml_status status = tml_strings_intern(&self->names, event->name, &name);
  if (name)
    return tml_map_put(&self->name_of_thread, event->tid, name);
  tml_map_remove(&self->name_of_thread, event->tid);
  return status;
}

static tml_map *totals_of(folded_exporter *self, tml_bytes measure) {
  if (self->measure && tml_bytes_equal(measure, tml_strings_get(&self->totals.keys, self->measure)))
    return tml_named_at(&self->totals, self->measure);
  return tml_named_obtain(&self->totals, measure, &self->measure);
}

/* A key is the id of the thread's name in the high half, and a stack in the low. */
static tml_status add_sample(folded_exporter *self, const tml_event *sample) {
  tml_map *totals = totals_of(self, sample->name);
  if (!totals)
    return TML_NO_MEMORY;
  uint64_t key = tml_map_get(&self->name_of_thread, sample->tid) << 32 | sample->stack;
  uint64_t amount = self->options.profile == TML_PROFILE_CPU ? 1 : sample->weight;
  uint64_t total = tml_capped_sum(tml_map_get(totals, key), amount);
  return total ? tml_map_put(totals, key, total) : TML_OK;
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  folded_exporter *self = (folded_exporter *)consumer;
  tml_status status =
      event->kind == TML_EVENT_SAMPLE ? add_sample(self, event) : name_thread(self, event);
  return status == TML_OK ? TML_OK : tml_fail_no_memory(error);
}

/* The format has no escapes, so a name cannot keep a semicolon. The sink has no hook. */
static void put_name(tml_sink *text, tml_bytes name) {
  size_t start = text->size;
  tml_put_printable(text, name);
  for (size_t i = start; i < text->size; i++)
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
static void put_frame(tml_sink *text, const tml_strings *strings, const tml_frame *frame) {
  tml_bytes name = frame->function ? tml_strings_get(strings, frame->function)
                                   : base_name(tml_strings_get(strings, frame->file));
  bool needs_brackets = !frame->function && !tml_starts_with(name, TML_TEXT("["));
  if (needs_brackets)
    tml_put_char(text, '[');
  put_name(text, name.size ? name : TML_TEXT("unknown"));
  if (needs_brackets)
    tml_put_char(text, ']');
}

/* Makes a word of the page's text, and empties that. */
static bool take_word(page *result, uint32_t *word) {
  bool has_room = !result->text.failure &&
                  tml_strings_intern(&result->words, tml_sink_bytes(&result->text), word) == TML_OK;
  result->text.size = 0;
  return has_room;
}

static bool word_of_frame(page *result, const tml_strings *strings, const tml_frame *frame,
                          uint32_t *word) {
  bool is_named = frame->function - 1 < strings->count;
  *word = is_named ? result->word_of_function[frame->function] : 0;
  if (*word)
    return true;
  put_frame(&result->text, strings, frame);
  if (!take_word(result, word))
    return false;
  if (is_named)
    result->word_of_function[frame->function] = *word;
  return true;
}

static bool add_line(page *result, const folded_exporter *self, tml_bytes measure,
                     const tml_map_entry *entry) {
  static const tml_frame unknown = {0};
  tml_stack stack = tml_stacks_get(&self->symbols.stacks, (uint32_t)entry->key);
  if (!stack.count)
    stack = (tml_stack){&unknown, 1};
  tml_bytes roots[] = {measure, tml_strings_get(&self->names, entry->key >> 32)};
  uint32_t *words = tml_arena_alloc(&result->arena, TML_COUNT(roots) + stack.count, sizeof *words);
  size_t count = 0;
  if (!words)
    return false;
  for (size_t i = 0; i < TML_COUNT(roots); i++) {
    put_name(&result->text, roots[i]);
    if (roots[i].size && !take_word(result, &words[count++]))
      return false;
  }
  while (stack.count--)
    if (!word_of_frame(result, &self->symbols.strings, &stack.frames[stack.count], &words[count++]))
      return false;
  result->lines[result->count++] = (line){words, count, entry->value, &result->words};
  return true;
}

/* Samples of different events cannot be added up, so each event is then a root of its own. */
static bool add_lines(page *result, const folded_exporter *self) {
  for (size_t id = 0; id < tml_named_end(&self->totals); id++) {
    const tml_map *totals = tml_named_at(&self->totals, id);
    tml_bytes measure = tml_strings_get(&self->totals.keys, self->totals.keys.count > 1 ? id : 0);
    for (size_t i = 0; i < totals->capacity; i++)
      if (totals->entries[i].value && !add_line(result, self, measure, &totals->entries[i]))
        return false;
  }
  return true;
}

/* What follows a word in the text of its line. */
static int byte_after(const line *row, size_t word) {
  return word + 1 < row->count ? ';' : 0;
}

/* Orders lines as their texts are. */
static int compare_lines(const void *left, const void *right) {
  const line *a = left, *b = right;
  size_t word = 0, last = (a->count < b->count ? a->count : b->count) - 1;
  while (word < last && a->words[word] == b->words[word])
    word++;
  tml_bytes one = tml_strings_get(a->texts, a->words[word]);
  tml_bytes other = tml_strings_get(b->texts, b->words[word]);
  size_t shared = one.size < other.size ? one.size : other.size;
  int order = memcmp(one.data, other.data, shared);
  return order ? order
               : (shared < one.size ? one.data[shared] : byte_after(a, word)) -
                     (shared < other.size ? other.data[shared] : byte_after(b, word));
}

/* Stacks that differ only in their addresses make one line. */
static void put_lines(tml_sink *out, line *lines, size_t count) {
  qsort(lines, count, sizeof *lines, compare_lines);
  for (line *row = lines; row < lines + count; row++) {
    if (row + 1 < lines + count && compare_lines(row, row + 1) == 0) {
      row[1].total = tml_capped_sum(row[1].total, row->total);
      continue;
    }
    for (size_t i = 0; i < row->count; i++) {
      tml_put(out, tml_strings_get(row->texts, row->words[i]));
      tml_put_char(out, i + 1 < row->count ? ';' : ' ');
    }
    tml_put_unsigned(out, row->total);
    tml_put_char(out, '\n');
  }
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  (void)timeline;
  folded_exporter *self = (folded_exporter *)consumer;
  size_t count = 0;
  for (size_t i = 0; i < tml_named_end(&self->totals); i++)
    count += ((tml_map *)tml_named_at(&self->totals, i))->count;
  tml_losses_add(self->options.losses, "empty profile: there are no samples to put in it",
                 count == 0);
  page result = {.word_of_function =
                     calloc((size_t)self->symbols.strings.count + 1, sizeof(uint32_t)),
                 .lines = calloc(count + 1, sizeof(line))};
  bool has_room = result.word_of_function && result.lines && add_lines(&result, self);
  if (has_room)
    put_lines(self->out, result.lines, result.count);
  tml_strings_free(&result.words);
  free(result.word_of_function);
  tml_sink_free(&result.text);
  tml_arena_free(&result.arena);
  free(result.lines);
  return has_room ? tml_sink_check(self->out, error) : tml_fail_no_memory(error);
}

static void close_exporter(tml_consumer *consumer) {
  folded_exporter *self = (folded_exporter *)consumer;
  tml_symbols_free(&self->symbols);
  tml_strings_free(&self->names);
  tml_map_free(&self->name_of_thread);
  for (size_t i = 0; i < tml_named_end(&self->totals); i++)
    tml_map_free(tml_named_at(&self->totals, i));
  tml_named_free(&self->totals);
  free(self);
}

tml_status tml_folded_exporter_open(tml_sink *out, const tml_export_options *options,
                                    tml_consumer **exporter, tml_error *error) {
  folded_exporter *self = calloc(1, sizeof *self);
  *exporter = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  self->consumer = (tml_consumer){TML_WANT(TML_EVENT_SAMPLE) | TML_WANT(TML_EVENT_THREAD_NAME) |
                                      TML_WANT_NO_ADDRESSES,
                                  &self->symbols, take, finish, close_exporter};
  self->options = *options;
  self->out = out;
  self->totals = TML_NAMED(tml_map);
  return TML_OK;
}
