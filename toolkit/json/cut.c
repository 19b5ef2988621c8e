/* Cuts Chrome JSON in two passes, and copies the text of all that it keeps.
 * 1. Plan: find the window, and the begins and ends that must move into it.
 * 2. Copy. The begins that move go first, and the ends last. V8's profiles are written anew. The
 * stack frames that the kept entries use are known only then, so they follow all else. */
#include "toolkit/model/cut.h"
#include "toolkit/json/entries.h"
#include "toolkit/json/json.h"
#include "toolkit/json/v8.h"

typedef struct cutter {
  tml_json_parser parser;
  tml_cut_plan plan;
  tml_v8 v8;
  tml_strings frame_names;
  tml_named frame_texts; /* Of tml_bytes in `texts`, by the key with its quotes. */
  tml_arena texts;
  tml_sink *out;
  tml_json_place places[4]; /* Those that are open in the copy. */
  size_t depth;
  bool needs_comma, has_opened_spans, has_closed_spans;
} cutter;

static tml_status keep_frame(cutter *self) {
  tml_json_parser *parser = &self->parser;
  tml_json_item *item = &parser->reader.item;
  uint32_t parent = tml_json_get_frame((tml_json_object){parser, &item->fields}, TML_JSON_PARENT);
  tml_json_frame *frame = tml_named_obtain(&parser->frames.table, tml_json_body(&item->key), NULL);
  tml_bytes *text = tml_named_obtain(&self->frame_texts, item->key.text, NULL);
  if (!frame || !text)
    return tml_fail_no_memory(parser->error);
  frame->parent = parent;
  *text = item->value.text;
  return tml_arena_copy(&self->texts, text) ? parser->status : tml_fail_no_memory(parser->error);
}

/* A begin or an end has its own text as its one argument, so that the plan can give it back. */
static tml_status collect_entry(cutter *self, tml_collector *collector) {
  const tml_json_item *item = &self->parser.reader.item;
  tml_json_entry entry;
  if (tml_json_read_entry(&self->parser, &entry) != TML_OK || entry.loss)
    return self->parser.status;
  if (entry.is_v8_profile)
    return tml_v8_add_entry(&self->v8, &self->parser, &entry.event);
  tml_arg text = {.type = TML_ARG_BLOB, .as.text = item->value.text};
  entry.event.args = &text;
  entry.event.arg_count = (entry.notes & TML_NOTE_EDGE) != 0;
  if (entry.event.kind != TML_EVENT_ASYNC)
    entry.event.category = entry.event.name = TML_TEXT("");
  return tml_json_collect(&self->parser, collector, &entry.event, entry.notes);
}

static tml_status collect_item(cutter *self, tml_collector *collector) {
  const tml_json_item *item = &self->parser.reader.item;
  if (item->kind == TML_JSON_MEMBER && tml_bytes_equal(item->key.text, TML_TEXT("\"timeDeltas\"")))
    return tml_fail(self->parser.error, TML_INVALID, 0,
                    "a .cpuprofile cannot be cut; convert takes --from and --until too");
  if (item->kind != TML_JSON_ENTRY)
    return TML_OK;
  return item->place == TML_JSON_IN_FRAMES ? keep_frame(self) : collect_entry(self, collector);
}

static tml_status make_plan(cutter *self, int64_t from, int64_t until, tml_losses *losses) {
  tml_collector collector = tml_collector_of(NULL, false);
  tml_status status = TML_OK;
  while (status == TML_OK && (status = tml_json_parser_next(&self->parser)) == TML_OK)
    status = collect_item(self, &collector);
  if ((status == TML_END || status == TML_TRUNCATED) &&
      tml_v8_collect(&self->v8, &self->parser, &collector) != TML_OK)
    status = self->parser.error->status;
  if (tml_cut_can_plan(&collector, status == TML_END ? TML_OK : status))
    status = tml_cut_plan_of(&collector, from, until, losses, &self->plan, self->parser.error);
  tml_collector_free(&collector);
  return status;
}

static void start_item(cutter *self, tml_bytes key) {
  if (self->depth)
    tml_put_text(self->out, self->needs_comma ? ",\n" : "\n");
  self->needs_comma = true;
  tml_put(self->out, key);
  if (key.size)
    tml_put_char(self->out, ':');
}

/* Copies an entry with other values for "ts" and, if it is a whole span, "dur". */
static void put_clipped(const cutter *self, tml_bytes text, const tml_json_fields *fields,
                        tml_event event) {
  const tml_json_token *ts = tml_json_get(fields, TML_JSON_TS);
  const tml_json_token *dur = event.duration ? tml_json_get(fields, TML_JSON_DUR) : NULL;
  bool is_swapped = dur && dur->text.data < ts->text.data;
  const tml_json_token *tokens[] = {is_swapped ? dur : ts, is_swapped ? ts : dur};
  const uint8_t *at = text.data;
  tml_cut_clip(self->plan.window, &event);
  for (size_t i = 0; i < TML_COUNT(tokens) && tokens[i]; i++) {
    tml_put(self->out, tml_bytes_of(at, (size_t)(tokens[i]->text.data - at)));
    tml_json_put_time(self->out, tokens[i] == ts ? event.start : event.duration);
    at = tokens[i]->text.data + tokens[i]->text.size;
  }
  tml_put(self->out, tml_bytes_of(at, (size_t)(text.data + text.size - at)));
}

/* An event that the model drops may have stacks too, so these are not taken from an entry. */
static void use_frames(cutter *self, const tml_json_fields *fields) {
  static const tml_json_field stacks[] = {TML_JSON_SF, TML_JSON_ESF};
  tml_json_frames *tree = &self->parser.frames;
  for (size_t i = 0; i < TML_COUNT(stacks); i++) {
    const tml_json_token *key = tml_json_get(fields, stacks[i]);
    if (key)
      tml_json_frames_use(tree, tml_strings_find(&tree->table.keys, tml_json_body(key)));
  }
}

static void put_moved(cutter *self, size_t first, size_t end, bool *is_done) {
  for (size_t i = first; !*is_done && i < end; i++) {
    const tml_cut_move *move = &self->plan.moved[i];
    if (!(move->notes & TML_NOTE_EDGE))
      continue;
    tml_json_token object = {TML_JSON_OBJECT, move->event.args->as.text};
    tml_json_fields fields;
    tml_json_fields_of(&object, &fields);
    use_frames(self, &fields);
    start_item(self, TML_TEXT(""));
    put_clipped(self, object.text, &fields, move->event);
  }
  *is_done = true;
}

static void open_place(cutter *self, tml_bytes key, tml_json_place place) {
  start_item(self, key);
  tml_put_char(self->out, tml_json_closer(place) == '}' ? '{' : '[');
  self->places[self->depth++] = place;
  self->needs_comma = false;
  if (place == TML_JSON_IN_EVENTS)
    put_moved(self, 0, self->plan.opening_count, &self->has_opened_spans);
}

static void put_closer(cutter *self) {
  self->needs_comma = true;
  char closer = tml_json_closer(self->places[--self->depth]);
  tml_put_format(self->out, self->depth ? "\n%c" : "\n%c\n", closer);
}

static void put_used_frames(cutter *self) {
  const tml_json_frames *tree = &self->parser.frames;
  open_place(self, TML_TEXT("\"stackFrames\""), TML_JSON_IN_FRAMES);
  for (uint32_t id = 1; id < tml_named_end(&self->frame_texts); id++) {
    tml_json_token key = {TML_JSON_PLAIN, tml_strings_get(&self->frame_texts.keys, id)};
    uint32_t number = tml_strings_find(&tree->table.keys, tml_json_body(&key));
    if (tml_json_frame_at(tree, number)->is_used) {
      start_item(self, key.text);
      tml_put(self->out, *(const tml_bytes *)tml_named_at(&self->frame_texts, id));
    }
  }
  put_closer(self);
}

static void close_place(cutter *self) {
  tml_json_place place = self->places[self->depth - 1];
  if (place == TML_JSON_IN_EVENTS)
    put_moved(self, self->plan.opening_count, self->plan.count, &self->has_closed_spans);
  if (place == TML_JSON_IN_ROOT && self->frame_texts.keys.count)
    put_used_frames(self);
  put_closer(self);
}

/* Names and all else that has no time are kept. What the model drops is kept by its time alone. */
static bool is_kept(const cutter *self, const tml_json_entry *entry) {
  const tml_json_token *ts = tml_json_get(&self->parser.reader.item.fields, TML_JSON_TS);
  int64_t start, duration = entry->loss ? 0 : entry->event.duration;
  if (entry->event.kind == TML_EVENT_PROCESS_NAME || entry->event.kind == TML_EVENT_THREAD_NAME ||
      !ts || !tml_json_scaled(tml_json_body(ts), 3, &start))
    return true;
  return tml_cut_holds(self->plan.window, start, duration) ||
         tml_cut_crosses(self->plan.window, start, duration);
}

static tml_status copy_entry(cutter *self) {
  const tml_json_item *item = &self->parser.reader.item;
  tml_json_entry entry;
  if (tml_json_read_entry(&self->parser, &entry) != TML_OK ||
      (entry.is_v8_profile && !entry.loss) || !is_kept(self, &entry))
    return self->parser.status;
  use_frames(self, &item->fields);
  start_item(self, item->key.text);
  if (!entry.loss && tml_cut_crosses(self->plan.window, entry.event.start, entry.event.duration))
    put_clipped(self, item->value.text, &item->fields, entry.event);
  else
    tml_put(self->out, item->value.text);
  return TML_OK;
}

static tml_status copy_item(cutter *self) {
  const tml_json_item *item = &self->parser.reader.item;
  if (item->place == TML_JSON_IN_FRAMES)
    return TML_OK;
  if (item->kind == TML_JSON_OPENING) {
    bool is_first = item->place == TML_JSON_IN_EVENTS && !self->has_opened_spans;
    open_place(self, item->key.text, item->place);
    if (is_first && tml_v8_write_window(&self->v8, self->plan.window, self->out, &self->needs_comma,
                                        self->parser.error) != TML_OK)
      return self->parser.error->status;
  } else if (item->kind == TML_JSON_CLOSING) {
    close_place(self);
  } else if (item->kind == TML_JSON_MEMBER) {
    start_item(self, item->key.text);
    tml_put(self->out, item->value.text);
  } else if (copy_entry(self) != TML_OK) {
    return self->parser.status;
  }
  return tml_sink_check(self->out, self->parser.error);
}

static tml_status write_window(cutter *self) {
  tml_status status = TML_OK;
  while (status == TML_OK && (status = tml_json_parser_next(&self->parser)) == TML_OK)
    status = copy_item(self);
  while (status == TML_TRUNCATED && self->depth)
    close_place(self);
  return status == TML_END ? TML_OK : status;
}

static void rewind_input(cutter *self, tml_input *input) {
  tml_json_reader_free(&self->parser.reader);
  tml_input_seek(input, 0);
  self->parser.reader.source = tml_input_source(input);
}

tml_status tml_json_cut(tml_input *input, int64_t from, int64_t until, tml_sink *out,
                        tml_losses *losses, tml_error *error) {
  cutter self = {tml_json_parser_of((tml_json_reader){0}, &self.frame_names, error),
                 .v8 = tml_v8_of(), .frame_texts = TML_NAMED(tml_bytes), .out = out};
  uint64_t size;
  tml_status status = tml_input_make_seekable(input, &size, error);
  if (status == TML_OK) {
    rewind_input(&self, input);
    status = make_plan(&self, from, until, losses);
  }
  if (status == TML_OK) {
    rewind_input(&self, input);
    self.parser.reader.losses = losses;
    status = write_window(&self);
  }
  tml_json_parser_free(&self.parser);
  tml_cut_plan_free(&self.plan);
  tml_v8_free(&self.v8);
  tml_strings_free(&self.frame_names);
  tml_named_free(&self.frame_texts);
  tml_arena_free(&self.texts);
  return status;
}
