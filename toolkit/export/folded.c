/* Samples to folded stacks: "thread;outermost;...;innermost count", sorted, for flame graphs.
 * A sample costs one sum. Text is made at the end, once for each stack of each thread name. */
#include "toolkit/io/escape.h"
#include "toolkit/model/formats.h"

#include <stdlib.h>

typedef struct folded_exporter {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_export_options options;
  tml_sink *out;
  tml_strings names;
  tml_map name_of_thread; /* An id in `names`. */
  tml_map totals;         /* Keyed by that id in the high half, and a stack in the low. */
} folded_exporter;

typedef struct line {
  tml_bytes text;
  uint64_t total;
} line;

static uint64_t capped_sum(uint64_t sum, uint64_t more) {
  return more > UINT64_MAX - sum ? UINT64_MAX : sum + more;
}

static tml_status name_thread(folded_exporter *self, const tml_event *event) {
  uint32_t name;
  tml_status status = tml_strings_intern(&self->names, event->name, &name);
  if (name)
    return tml_map_put(&self->name_of_thread, event->tid, name);
  tml_map_remove(&self->name_of_thread, event->tid);
  return status;
}

static tml_status add_sample(folded_exporter *self, const tml_event *sample) {
  uint64_t key = tml_map_get(&self->name_of_thread, sample->tid) << 32 | sample->stack;
  uint64_t amount = self->options.profile == TML_PROFILE_CPU ? 1 : sample->weight;
  uint64_t total = capped_sum(tml_map_get(&self->totals, key), amount);
  return total ? tml_map_put(&self->totals, key, total) : TML_OK;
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

static void put_path(tml_sink *text, const folded_exporter *self, uint64_t key) {
  static const tml_frame unknown = {0};
  tml_stack stack = tml_stacks_get(&self->symbols.stacks, (uint32_t)key);
  if (!stack.count)
    stack = (tml_stack){&unknown, 1};
  put_name(text, tml_strings_get(&self->names, key >> 32));
  while (stack.count--) {
    if (text->size)
      tml_put_char(text, ';');
    put_frame(text, &self->symbols.strings, &stack.frames[stack.count]);
  }
}

/* Stacks that differ only in their addresses make one line. `lines` is indexed as `paths` is. */
static bool gather_lines(const folded_exporter *self, tml_strings *paths, line *lines) {
  tml_sink text = {0};
  bool has_room = true;
  for (size_t i = 0; has_room && i < self->totals.capacity; i++) {
    const tml_map_entry *entry = &self->totals.entries[i];
    if (!entry->value)
      continue;
    uint32_t id;
    text.size = 0;
    put_path(&text, self, entry->key);
    has_room = !text.failure && tml_strings_intern(paths, tml_sink_bytes(&text), &id) == TML_OK;
    if (has_room)
      lines[id] = (line){tml_strings_get(paths, id), capped_sum(lines[id].total, entry->value)};
  }
  tml_sink_free(&text);
  return has_room;
}

/* A table ends each string with a NUL, and printable text holds no other. */
static int compare_lines(const void *a, const void *b) {
  return strcmp((const char *)((const line *)a)->text.data,
                (const char *)((const line *)b)->text.data);
}

static void put_lines(tml_sink *out, line *lines, size_t count) {
  qsort(lines, count, sizeof *lines, compare_lines);
  for (size_t i = 0; i < count; i++) {
    tml_put(out, lines[i].text);
    tml_put_char(out, ' ');
    tml_put_unsigned(out, lines[i].total);
    tml_put_char(out, '\n');
  }
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  (void)timeline;
  folded_exporter *self = (folded_exporter *)consumer;
  tml_losses_add(self->options.losses, "empty profile: there are no samples to put in it",
                 self->totals.count == 0);
  tml_strings paths = {0};
  line *lines = calloc(self->totals.count + 1, sizeof *lines);
  bool has_lines = lines && gather_lines(self, &paths, lines);
  if (has_lines)
    put_lines(self->out, lines + 1, paths.count);
  free(lines);
  tml_strings_free(&paths);
  return has_lines ? tml_sink_check(self->out, error) : tml_fail_no_memory(error);
}

static void close_exporter(tml_consumer *consumer) {
  folded_exporter *self = (folded_exporter *)consumer;
  tml_symbols_free(&self->symbols);
  tml_strings_free(&self->names);
  tml_map_free(&self->name_of_thread);
  tml_map_free(&self->totals);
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
  return TML_OK;
}
