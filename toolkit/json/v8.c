/* A chunk waits in the sorter as the number of its profile, and then the texts of its nodes, its
 * samples and its deltas, each with a NUL after it. */
#include "toolkit/json/v8.h"

#include "toolkit/model/times.h"

#include <inttypes.h>

typedef struct profile {
  uint64_t pid, tid, id;
  int64_t start;
  bool has_start, has_chunk;
  /* While the chunks are read. */
  int64_t now;
  int64_t last_time; /* Of the last sample that was taken, whose weight is not known yet. */
  uint32_t last_frame;
  uint64_t last_weight; /* Of the one before it. */
} profile;

typedef struct chunk {
  uint32_t number;
  profile *owner;
  tml_json_token nodes;
  tml_json_scan samples, deltas;
} chunk;

tml_v8 tml_v8_of(void) {
  return (tml_v8){.profiles = TML_NAMED(profile)};
}

void tml_v8_free(tml_v8 *v8) {
  tml_named_free(&v8->profiles);
  tml_sorter_free(&v8->chunks);
  tml_arena_free(&v8->arena);
}

static bool is_key(const tml_json_token *key, const char *name) {
  return tml_bytes_equal(tml_json_body(key), tml_text(name));
}

static tml_json_token *slot_of(tml_v8_part *part, const tml_json_token *key) {
  return is_key(key, "startTime")    ? &part->start
         : is_key(key, "nodes")      ? &part->nodes
         : is_key(key, "samples")    ? &part->samples
         : is_key(key, "timeDeltas") ? &part->deltas
                                     : NULL;
}

/* The members lie in args, in its "data", or in the "cpuProfile" of that. */
static void find_members(const tml_json_token *object, int depth, tml_v8_part *part) {
  tml_json_scan scan = tml_json_enter(object, TML_JSON_OBJECT);
  tml_json_token key, value, *slot;
  while (tml_json_next_member(&scan, &key, &value)) {
    if ((slot = slot_of(part, &key)))
      *slot = value;
    else if (depth < 2 && is_key(&key, depth ? "cpuProfile" : "data"))
      find_members(&value, depth + 1, part);
  }
}

/* The event that starts a profile is on the thread that is sampled. Chunks may be on another. */
static tml_status add_part(tml_v8 *v8, const tml_v8_part *part, const tml_event *owner,
                           tml_error *error) {
  uint64_t key[] = {owner->pid, owner->id};
  uint32_t number;
  profile *found = tml_named_obtain(&v8->profiles, tml_bytes_of(key, sizeof key), &number);
  if (!found)
    return tml_fail_no_memory(error);
  int64_t start = owner->start;
  bool has_start = part->start.text.size && tml_json_scaled(tml_json_body(&part->start), 3, &start);
  if (!found->has_start && (has_start || !found->has_chunk))
    *found = (profile){owner->pid, owner->tid, owner->id, start, .has_start = has_start};
  found->has_chunk = true;
  tml_put(&v8->chunks.sink, tml_bytes_of(&number, sizeof number));
  const tml_json_token *lists[] = {&part->nodes, &part->samples, &part->deltas};
  for (size_t i = 0; i < TML_COUNT(lists); i++) {
    tml_put(&v8->chunks.sink, lists[i]->kind == TML_JSON_ARRAY ? lists[i]->text : TML_TEXT("[]"));
    tml_put_char(&v8->chunks.sink, 0);
  }
  return tml_sorter_add(&v8->chunks, owner->start, error);
}

tml_status tml_v8_add_entry(tml_v8 *v8, tml_json_parser *parser, const tml_event *owner) {
  const tml_json_token *args = tml_json_get(&parser->reader.item.fields, TML_JSON_ARGS);
  tml_v8_part part = {0};
  if (args)
    find_members(args, 0, &part);
  return add_part(v8, &part, owner, parser->error);
}

tml_status tml_v8_add_member(tml_v8 *v8, tml_json_parser *parser) {
  const tml_json_item *item = &parser->reader.item;
  if (v8->file.nodes.text.size && is_key(&item->key, "endTime"))
    return TML_OK;
  tml_json_token *slot = slot_of(&v8->file, &item->key);
  if (!slot)
    return TML_END;
  *slot = item->value;
  return tml_arena_copy(&v8->arena, &slot->text) ? TML_OK : tml_fail_no_memory(parser->error);
}

static tml_status rewind_chunks(tml_v8 *v8, tml_error *error) {
  for (uint32_t i = 0; i < tml_named_end(&v8->profiles); i++) {
    profile *each = tml_named_at(&v8->profiles, i);
    each->now = each->start;
    each->has_chunk = false;
  }
  return tml_sorter_rewind(&v8->chunks, error);
}

static chunk current_chunk(const tml_v8 *v8) {
  chunk found;
  const uint8_t *at = v8->chunks.current->bytes.data;
  memcpy(&found.number, at, sizeof found.number);
  found.owner = tml_named_at(&v8->profiles, found.number);
  found.nodes = (tml_json_token){TML_JSON_ARRAY, tml_text((const char *)at + sizeof found.number)};
  at = found.nodes.text.data + found.nodes.text.size + 1;
  found.samples = (tml_json_scan){.at = at + 1};
  found.deltas = (tml_json_scan){.at = at + strlen((const char *)at) + 2};
  return found;
}

/* Moves the profile's time to that of the sample. One that lacks a sound delta has the time of the
 * one before. */
static bool next_sample(chunk *from, tml_json_token *node) {
  tml_json_token token;
  int64_t delta, time;
  if (!tml_json_next_element(&from->samples, node))
    return false;
  if (tml_json_next_element(&from->deltas, &token) && tml_json_scaled(token.text, 3, &delta) &&
      !__builtin_add_overflow(from->owner->now, delta, &time))
    from->owner->now = time;
  return true;
}

static uint32_t frame_of(tml_json_parser *parser, const chunk *from, const tml_json_token *id) {
  return tml_json_made_up_frame(parser, 'v', from->number, tml_json_body(id));
}

/* V8 counts lines from 0, and has -1 for none. */
static void read_call_frame(tml_json_parser *parser, const tml_json_token *object,
                            tml_json_frame *frame) {
  tml_json_scan scan = tml_json_enter(object, TML_JSON_OBJECT);
  tml_json_token key, value;
  tml_bytes name = {0};
  int64_t line;
  while (tml_json_next_member(&scan, &key, &value)) {
    if (is_key(&key, "functionName"))
      name = tml_json_text_of(parser, &value);
    else if (is_key(&key, "url"))
      frame->category = tml_json_intern(parser, tml_json_text_of(parser, &value));
    else if (is_key(&key, "lineNumber") && tml_json_scaled(value.text, 0, &line))
      frame->line = line >= 0 && line < UINT32_MAX ? (uint32_t)line + 1 : 0;
  }
  frame->is_hidden = tml_bytes_equal(name, TML_TEXT("(root)"));
  frame->name = tml_json_intern(parser, name.size ? name : TML_TEXT("(anonymous)"));
}

/* A node names its parent, or its children. */
static void read_node(tml_json_parser *parser, const chunk *from, const tml_json_token *node) {
  tml_json_scan scan = tml_json_enter(node, TML_JSON_OBJECT);
  tml_json_token key, value, children = {0};
  tml_json_frame frame = {.is_defined = true};
  uint32_t number = 0;
  while (tml_json_next_member(&scan, &key, &value)) {
    if (is_key(&key, "id"))
      number = frame_of(parser, from, &value);
    else if (is_key(&key, "parent"))
      frame.parent = frame_of(parser, from, &value);
    else if (is_key(&key, "children"))
      children = value;
    else if (is_key(&key, "callFrame"))
      read_call_frame(parser, &value, &frame);
  }
  if (!number)
    return;
  tml_json_frames_define(&parser->frames, number, frame);
  for (scan = tml_json_enter(&children, TML_JSON_ARRAY); tml_json_next_element(&scan, &value);) {
    uint32_t child = frame_of(parser, from, &value);
    if (child)
      tml_json_frame_at(&parser->frames, child)->parent = number;
  }
}

static tml_status add_last_sample(tml_json_parser *parser, const profile *owner,
                                  tml_collector *collector) {
  if (!owner->last_frame)
    return TML_OK;
  tml_event sample = {
      TML_EVENT_SAMPLE,           .start = owner->last_time, .pid = owner->pid,
      .tid = owner->tid,          .name = TML_TEXT("cpu"),   .category = TML_TEXT("nanoseconds"),
      .stack = owner->last_frame, .cpu = TML_NO_CPU,         .weight = owner->last_weight};
  return tml_json_collect(parser, collector, &sample, 0);
}

/* A sample stands for the time until the next. The last weighs as much as the one before. */
static tml_status collect_chunk(tml_json_parser *parser, chunk from, tml_collector *collector) {
  tml_json_scan nodes = tml_json_enter(&from.nodes, TML_JSON_ARRAY);
  tml_json_token node;
  profile *owner = from.owner;
  while (tml_json_next_element(&nodes, &node))
    read_node(parser, &from, &node);
  while (parser->status == TML_OK && next_sample(&from, &node)) {
    int64_t before = owner->last_frame ? owner->last_time : owner->start;
    owner->last_weight = owner->now > before ? (uint64_t)owner->now - (uint64_t)before : 0;
    if (add_last_sample(parser, owner, collector) != TML_OK)
      break;
    owner->last_time = owner->now;
    owner->last_frame = frame_of(parser, &from, &node);
  }
  return parser->status;
}

tml_status tml_v8_collect(tml_v8 *v8, tml_json_parser *parser, tml_collector *collector) {
  parser->status = v8->file.nodes.text.size
                       ? add_part(v8, &v8->file, &(tml_event){.pid = 1, .tid = 1}, parser->error)
                       : TML_OK;
  tml_status status = parser->status == TML_OK ? rewind_chunks(v8, parser->error) : parser->status;
  while (status == TML_OK && v8->chunks.current)
    if ((status = collect_chunk(parser, current_chunk(v8), collector)) == TML_OK)
      status = tml_sorter_advance(&v8->chunks, parser->error);
  for (uint32_t i = 1; status == TML_OK && i < tml_named_end(&v8->profiles); i++)
    status = add_last_sample(parser, tml_named_at(&v8->profiles, i), collector);
  return status;
}

static void open_entry(tml_sink *out, const profile *owner, const char *name, int64_t time,
                       bool *needs_comma) {
  tml_put_format(
      out,
      "%s\n{\"ph\":\"P\",\"cat\":\"disabled-by-default-v8.cpu_profiler\",\"name\":\"%s\","
      "\"id\":\"0x%" PRIx64 "\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"ts\":",
      *needs_comma ? "," : "", name, owner->id, (int64_t)owner->pid, (int64_t)owner->tid);
  *needs_comma = true;
  tml_json_put_time(out, time);
  tml_put_text(out, ",\"args\":{\"data\":{");
}

/* `last_time` follows the samples that are kept. */
static void write_chunk(chunk from, int64_t time, tml_cut window, tml_sink *deltas, tml_sink *out,
                        bool *needs_comma) {
  profile *owner = from.owner;
  tml_json_token node;
  if (!owner->has_chunk) {
    owner->has_chunk = true;
    owner->last_time = tml_time_within(owner->start, window.start, window.end);
    open_entry(out, owner, "Profile", owner->last_time, needs_comma);
    tml_put_text(out, "\"startTime\":");
    tml_json_put_time(out, owner->last_time);
    tml_put_text(out, "}}}");
  }
  open_entry(out, owner, "ProfileChunk", tml_time_within(time, window.start, window.end),
             needs_comma);
  tml_put_text(out, "\"cpuProfile\":{\"nodes\":");
  tml_put(out, from.nodes.text);
  tml_put_text(out, ",\"samples\":[");
  for (deltas->size = 0; next_sample(&from, &node);) {
    int64_t delta;
    if (!tml_cut_holds(window, owner->now, 0) ||
        __builtin_sub_overflow(owner->now, owner->last_time, &delta))
      continue;
    tml_put_text(out, deltas->size ? "," : "");
    tml_put(out, node.text);
    tml_put_text(deltas, deltas->size ? "," : "");
    tml_json_put_time(deltas, delta);
    owner->last_time = owner->now;
  }
  tml_put_text(out, "]},\"timeDeltas\":[");
  tml_put(out, tml_sink_bytes(deltas));
  tml_put_text(out, "]}}}");
}

tml_status tml_v8_write_window(tml_v8 *v8, tml_cut window, tml_sink *out, bool *needs_comma,
                               tml_error *error) {
  tml_sink deltas = {0};
  tml_status status = rewind_chunks(v8, error);
  for (; status == TML_OK && v8->chunks.current; status = tml_sorter_advance(&v8->chunks, error)) {
    chunk next = current_chunk(v8);
    if (next.owner->now <= window.end)
      write_chunk(next, v8->chunks.current->rank, window, &deltas, out, needs_comma);
  }
  if (status == TML_OK)
    status = tml_sink_check(&deltas, error);
  tml_sink_free(&deltas);
  return status;
}
