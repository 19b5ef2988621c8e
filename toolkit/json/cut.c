/* Cuts Chrome JSON in three steps, and copies the text of all that it keeps.
 * 1. Plan: find the window, and the begins and ends that must move into it.
 * 2. Gather those, and mark the stack frames that the kept entries use.
 * 3. Copy. The begins go first and the ends last, each in the order of their true times. */
#include "toolkit/model/cut.h"
#include "toolkit/json/entries.h"
#include "toolkit/json/json.h"
#include "toolkit/model/cut_filter.h"

#include <stdlib.h>

typedef struct extent {
  size_t offset, size;
} extent;

typedef struct cutter {
  tml_input *input;
  tml_json_parser parser;
  tml_builder builder;
  tml_cut window;
  uint32_t next_edge; /* Where in the builder to look for the next begin or end of the file. */
  tml_sink moved;     /* The text of those that move, with their new times. */
  extent *extents;    /* By the builder's index: where that text is. */
  tml_sink *out;
  tml_json_place places[4]; /* Those that are open in the copy. */
  size_t depth;
  bool needs_comma, has_opened_spans, has_closed_spans;
} cutter;

/* Copies the entry with other values for "ts" and, if it is a whole span, "dur". */
static void put_clipped(const cutter *self, const tml_json_entry *entry, tml_sink *out) {
  const tml_json_item *item = &self->parser.reader.item;
  tml_event event = entry->event;
  tml_cut_clip(self->window, &event);
  const tml_json_token *ts = tml_json_get(&item->fields, TML_JSON_TS);
  const tml_json_token *dur =
      entry->event.duration ? tml_json_get(&item->fields, TML_JSON_DUR) : NULL;
  bool is_swapped = dur && dur->text.data < ts->text.data;
  const tml_json_token *tokens[] = {is_swapped ? dur : ts, is_swapped ? ts : dur};
  const uint8_t *at = item->value.text.data;
  for (size_t i = 0; i < TML_COUNT(tokens) && tokens[i]; i++) {
    tml_put(out, tml_bytes_of(at, (size_t)(tokens[i]->text.data - at)));
    tml_json_put_time(out, tokens[i] == ts ? event.start : event.duration);
    at = tokens[i]->text.data + tokens[i]->text.size;
  }
  tml_put(out, tml_bytes_of(at, (size_t)(item->value.text.data + item->value.text.size - at)));
}

/* Names and all else that has no time are kept. What the model drops is kept by its time alone. */
static bool is_kept(const cutter *self, const tml_json_entry *entry) {
  const tml_json_fields *fields = &self->parser.reader.item.fields;
  const tml_json_token *ts = tml_json_get(fields, TML_JSON_TS);
  int64_t start, duration = entry->loss ? 0 : entry->event.duration;
  if (entry->event.kind == TML_EVENT_PROCESS_NAME || entry->event.kind == TML_EVENT_THREAD_NAME ||
      !ts || !tml_json_scaled(tml_json_body(ts), 3, &start))
    return true;
  return tml_cut_holds(self->window, start, duration) ||
         tml_cut_crosses(self->window, start, duration);
}

/* The builder has every begin and end that its filter admits, in the file's order. */
static bool set_aside(cutter *self, const tml_json_entry *entry) {
  const tml_builder *builder = &self->builder;
  if (entry->loss || !(entry->notes & TML_NOTE_EDGE) ||
      !tml_cut_filter_admits(builder->filter, &entry->event, entry->notes))
    return false;
  uint32_t index = self->next_edge;
  while (index < builder->model.event_count && !(builder->notes[index] & TML_NOTE_EDGE))
    index++;
  self->next_edge = index + 1;
  if (index >= builder->model.event_count || !tml_cut_moves(self->window, builder, index))
    return false;
  size_t offset = self->moved.size;
  put_clipped(self, entry, &self->moved);
  self->extents[index] = (extent){offset, self->moved.size - offset};
  return true;
}

static tml_status gather_item(cutter *self) {
  tml_json_parser *parser = &self->parser;
  tml_json_entry entry;
  if (parser->reader.item.kind != TML_JSON_ENTRY || parser->reader.item.place == TML_JSON_IN_FRAMES)
    return TML_OK;
  if (tml_json_read_entry(parser, &entry) != TML_OK ||
      !(set_aside(self, &entry) || is_kept(self, &entry)))
    return parser->status;
  /* An event that the model drops may have stacks too, so these are not taken from the entry. */
  static const tml_json_field stacks[] = {TML_JSON_SF, TML_JSON_ESF};
  for (size_t i = 0; i < TML_COUNT(stacks); i++) {
    const tml_json_token *key = tml_json_get(&parser->reader.item.fields, stacks[i]);
    if (key)
      tml_json_frames_use(&parser->frames,
                          tml_strings_find(&parser->frames.table.keys, tml_json_body(key)));
  }
  return self->moved.failure ? tml_fail_no_memory(parser->error) : TML_OK;
}

static void start_item(cutter *self, tml_bytes key) {
  if (self->depth)
    tml_put_text(self->out, self->needs_comma ? ",\n" : "\n");
  self->needs_comma = true;
  tml_put(self->out, key);
  if (key.size)
    tml_put_char(self->out, ':');
}

static void put_moved(cutter *self, tml_note edge, bool *is_done) {
  const tml_builder *builder = &self->builder;
  for (size_t i = 0; !*is_done && i < builder->live_count; i++) {
    uint32_t index = builder->by_time[i].index;
    if (builder->notes[index] & edge && self->extents[index].size) {
      start_item(self, TML_TEXT(""));
      tml_put(self->out, tml_bytes_of(self->moved.data + self->extents[index].offset,
                                      self->extents[index].size));
    }
  }
  *is_done = true;
}

static void open_place(cutter *self, const tml_json_item *item) {
  start_item(self, item->key.text);
  tml_put_char(self->out, tml_json_closer(item->place) == '}' ? '{' : '[');
  self->places[self->depth++] = item->place;
  self->needs_comma = false;
  if (item->place == TML_JSON_IN_EVENTS)
    put_moved(self, TML_NOTE_BEGIN, &self->has_opened_spans);
}

static void close_place(cutter *self) {
  tml_json_place place = self->places[self->depth - 1];
  if (place == TML_JSON_IN_EVENTS)
    put_moved(self, TML_NOTE_END, &self->has_closed_spans);
  self->needs_comma = true;
  tml_put_format(self->out, --self->depth ? "\n%c" : "\n%c\n", tml_json_closer(place));
}

static bool is_used_frame(const cutter *self, const tml_json_item *item) {
  const tml_json_frames *tree = &self->parser.frames;
  uint32_t number = tml_strings_find(&tree->table.keys, tml_json_body(&item->key));
  return number && tml_json_frame_at(tree, number)->is_used;
}

static tml_status copy_item(cutter *self) {
  const tml_json_item *item = &self->parser.reader.item;
  tml_json_entry entry;
  if (item->kind == TML_JSON_OPENING) {
    open_place(self, item);
  } else if (item->kind == TML_JSON_CLOSING) {
    close_place(self);
  } else if (item->kind == TML_JSON_MEMBER || item->place == TML_JSON_IN_FRAMES) {
    if (item->kind == TML_JSON_MEMBER || is_used_frame(self, item)) {
      start_item(self, item->key.text);
      tml_put(self->out, item->value.text);
    }
  } else if (tml_json_read_entry(&self->parser, &entry) != TML_OK) {
    return self->parser.status;
  } else if (is_kept(self, &entry)) {
    start_item(self, item->key.text);
    if (!entry.loss && tml_cut_crosses(self->window, entry.event.start, entry.event.duration))
      put_clipped(self, &entry, self->out);
    else
      tml_put(self->out, item->value.text);
  }
  return tml_sink_check(self->out, self->parser.error);
}

static void rewind_input(cutter *self) {
  tml_json_reader_free(&self->parser.reader);
  tml_input_seek(self->input, 0);
  self->parser.reader.source = tml_input_source(self->input);
}

static tml_status read_events(void *context) {
  cutter *self = context;
  uint64_t count = 0;
  rewind_input(self);
  return tml_json_read_events(&self->parser, &self->builder, &count);
}

static tml_status read_again(cutter *self, tml_status (*visit)(cutter *self)) {
  rewind_input(self);
  tml_status status = TML_OK;
  while (status == TML_OK && (status = tml_json_parser_next(&self->parser)) == TML_OK)
    status = visit(self);
  return status == TML_END ? TML_OK : status;
}

static tml_status write_window(cutter *self) {
  self->extents = calloc(self->builder.model.event_count + 1, sizeof *self->extents);
  if (!self->extents)
    return tml_fail_no_memory(self->parser.error);
  tml_cut_filter_rewind(self->builder.filter);
  tml_status status = read_again(self, gather_item);
  if (status == TML_OK || status == TML_TRUNCATED)
    status = read_again(self, copy_item);
  while (status == TML_TRUNCATED && self->depth)
    close_place(self);
  return status;
}

tml_status tml_json_cut(tml_input *input, int64_t from, int64_t until, tml_sink *out,
                        tml_losses *losses, tml_error *error) {
  cutter self = {.input = input, .parser = tml_json_parser_of(NULL, error), .out = out};
  uint64_t size;
  tml_status status = tml_input_make_seekable(input, &size, error);
  if (status == TML_OK)
    status = tml_cut_plan(&(tml_cut_request){from, until, read_events, &self, losses},
                          &self.builder, &self.window, error);
  if (status == TML_OK)
    status = write_window(&self);
  tml_json_parser_free(&self.parser);
  tml_builder_free(&self.builder);
  tml_sink_free(&self.moved);
  free(self.extents);
  return status;
}
