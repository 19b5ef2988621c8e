/* Each item is scanned whole, in a buffer. A scan that fails because it met the buffer's end is
 * tried again with more, so the scanner knows nothing of streams and checks no bounds. */
#include "toolkit/json/reader.h"

#include "runtime/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CHUNK = 64 << 10 };

static const struct {
  tml_json_place outer;
  const char *key;
  tml_json_kind bracket;
  const char *entry; /* What its entries are called, or NULL if it has members. */
  const char *problem;
} places[] = {
    [TML_JSON_IN_ROOT] = {TML_JSON_OUTSIDE, "", TML_JSON_OBJECT, NULL, NULL},
    [TML_JSON_IN_EVENTS] = {TML_JSON_IN_ROOT, "\"traceEvents\"", TML_JSON_ARRAY, "event",
                            "traceEvents must be an array"},
    [TML_JSON_IN_SAMPLES] = {TML_JSON_IN_ROOT, "\"samples\"", TML_JSON_ARRAY, "sample", NULL},
    [TML_JSON_IN_FRAMES] = {TML_JSON_IN_ROOT, "\"stackFrames\"", TML_JSON_OBJECT, "stack frame",
                            NULL},
    [TML_JSON_IN_SYSTEM] = {TML_JSON_IN_ROOT, "\"systemTraceEvents\"", TML_JSON_OBJECT, NULL, NULL},
    [TML_JSON_IN_SYSTEM_EVENTS] = {TML_JSON_IN_SYSTEM, "\"events\"", TML_JSON_ARRAY, "system event",
                                   NULL},
};

char tml_json_closer(tml_json_place place) {
  return places[place].bracket == TML_JSON_OBJECT ? '}' : ']';
}

static bool is_item(tml_json_item *item, tml_json_item_kind kind, tml_json_place place) {
  item->kind = kind;
  item->place = place;
  return true;
}

static bool scan_root(tml_json_scan *scan, tml_json_item *item) {
  if (tml_json_accept(scan, TML_JSON_OBJECT))
    return is_item(item, TML_JSON_OPENING, TML_JSON_IN_ROOT);
  return tml_json_accept(scan, TML_JSON_ARRAY)
             ? is_item(item, TML_JSON_OPENING, TML_JSON_IN_EVENTS)
             : tml_json_reject(scan, "a trace is an array or an object");
}

static bool scan_member(tml_json_scan *scan, tml_json_item *item, tml_json_place outer) {
  for (tml_json_place place = TML_JSON_IN_EVENTS; place < TML_COUNT(places); place++) {
    if (places[place].outer != outer ||
        !tml_bytes_equal(item->key.text, tml_text(places[place].key)))
      continue;
    if (tml_json_accept(scan, places[place].bracket))
      return is_item(item, TML_JSON_OPENING, place);
    if (places[place].problem)
      return tml_json_reject(scan, places[place].problem);
  }
  if (!tml_json_scan_value(scan, &item->value))
    return false;
  /* Only what follows a number shows that it is whole. */
  tml_json_scan ahead = *scan;
  return tml_json_accept(&ahead, TML_JSON_COMMA) || tml_json_accept(&ahead, TML_JSON_OBJECT_END)
             ? is_item(item, TML_JSON_MEMBER, outer)
             : tml_json_reject(scan, "expected a comma or }");
}

static bool scan_entry(tml_json_scan *scan, tml_json_item *item, tml_json_place place) {
  if (!tml_json_accept(scan, TML_JSON_OBJECT))
    return tml_json_reject(scan, "expected an object");
  item->fields.parts = item->parts;
  return tml_json_scan_object(scan, &item->value, &item->fields) &&
         is_item(item, TML_JSON_ENTRY, place);
}

static bool scan_item(const tml_json_reader *reader, tml_json_scan *scan, tml_json_item *item) {
  tml_json_place place = reader->places[reader->depth];
  item->key.text.size = 0;
  if (reader->is_closed)
    return tml_json_reject(scan, "more text follows the trace: is the file several, concatenated?");
  if (place == TML_JSON_OUTSIDE)
    return scan_root(scan, item);
  bool is_object = places[place].bracket == TML_JSON_OBJECT;
  bool has_comma = !reader->needs_comma || tml_json_accept(scan, TML_JSON_COMMA);
  if (tml_json_accept(scan, is_object ? TML_JSON_OBJECT_END : TML_JSON_ARRAY_END))
    return is_item(item, TML_JSON_CLOSING, place);
  if (!has_comma)
    return tml_json_reject(scan, is_object ? "expected a comma or }" : "expected a comma or ]");
  if (is_object && !tml_json_scan_key(scan, &item->key))
    return false;
  return places[place].entry ? scan_entry(scan, item, place) : scan_member(scan, item, place);
}

static void count_lines(const tml_json_reader *reader, size_t size, uint64_t *lines,
                        uint64_t *line_offset) {
  const uint8_t *at = reader->buffer, *end = at + size;
  while (size && (at = memchr(at, '\n', (size_t)(end - at))) != NULL) {
    ++*lines;
    *line_offset = reader->offset + (uint64_t)(++at - reader->buffer);
  }
}

static tml_status locate(const tml_json_reader *reader, const uint8_t *at, uint64_t number,
                         tml_error *error) {
  const char *entry = places[reader->places[reader->depth]].entry;
  if (entry) {
    tml_error bare = *error;
    tml_fail(error, bare.status, 0, "%s %" PRIu64 ": %s", entry, number, bare.message);
  }
  uint64_t lines = reader->lines, line_offset = reader->line_offset;
  count_lines(reader, (size_t)(at - reader->buffer), &lines, &line_offset);
  error->offset = reader->offset + (uint64_t)(at - reader->buffer);
  error->line = lines + 1;
  error->column = error->offset - line_offset + 1;
  return error->status;
}

tml_status tml_json_blame(const tml_json_reader *reader, const uint8_t *at, tml_error *error) {
  return error->status == TML_INVALID ? locate(reader, at, reader->number, error) : error->status;
}

/* Drops what was consumed, and at least doubles the rest, so that all the tries are linear. */
static tml_status refill(tml_json_reader *reader, tml_error *error) {
  size_t kept = reader->size - reader->at, wanted = kept + (kept < CHUNK ? CHUNK : kept);
  if (kept > TML_MAX_RECORD) {
    tml_fail(error, TML_INVALID, 0, "this is longer than the limit of %zu bytes", TML_MAX_RECORD);
    return locate(reader, reader->buffer + reader->at, reader->number + 1, error);
  }
  if (!TML_RESERVE(reader->buffer, reader->capacity, wanted + 1))
    return tml_fail_no_memory(error);
  count_lines(reader, reader->at, &reader->lines, &reader->line_offset);
  memmove(reader->buffer, reader->buffer + reader->at, kept);
  reader->offset += reader->at;
  reader->at = 0;
  reader->size = kept;
  while (reader->size < wanted &&
         (reader->stop.status = tml_source_need(reader->source, 1, &reader->stop)) == TML_OK) {
    tml_bytes window = tml_source_window(reader->source);
    size_t size = window.size < wanted - reader->size ? window.size : wanted - reader->size;
    memcpy(reader->buffer + reader->size, window.data, size);
    reader->size += size;
    reader->source->at += size;
  }
  reader->buffer[reader->size] = 0;
  if (reader->offset == 0 && strncmp((const char *)reader->buffer, "\xef\xbb\xbf", 3) == 0)
    reader->at = 3;
  return TML_OK;
}

/* Whether all that is left could be the start of a token. */
static bool ran_out(const tml_json_reader *reader, const uint8_t *at) {
  size_t size = strspn((const char *)at, "+-.0123456789\\ABCDEFINabcdefilnrstuy");
  return at + size == reader->buffer + reader->size && size < sizeof "-Infinity";
}

static tml_status take_item(tml_json_reader *reader, const uint8_t *end, tml_error *error) {
  const tml_json_item *item = &reader->item;
  reader->at = (size_t)(end - reader->buffer);
  reader->needs_comma = item->kind != TML_JSON_OPENING;
  reader->number += item->kind == TML_JSON_ENTRY;
  if (item->kind == TML_JSON_OPENING) {
    reader->places[++reader->depth] = item->place;
    reader->has_events |= item->place != TML_JSON_IN_ROOT;
    reader->number = 0;
  } else if (item->kind == TML_JSON_CLOSING) {
    reader->is_closed = --reader->depth == 0;
    if (!reader->has_events) {
      tml_fail(error, TML_INVALID, 0, "this JSON is no trace: it has no traceEvents");
      return locate(reader, end - 1, 0, error);
    }
  }
  return TML_OK;
}

/* A bare array may end between any two events, as it does when its writer is killed. */
static tml_status meet_end(tml_json_reader *reader, tml_error *error) {
  if (reader->stop.status != TML_END) {
    *error = reader->stop;
    return error->status;
  }
  tml_json_scan rest = {reader->buffer + reader->at, NULL};
  if (reader->needs_comma && !reader->is_closed)
    tml_json_accept(&rest, TML_JSON_COMMA);
  tml_json_reject(&rest, NULL);
  bool is_blank = rest.at == reader->buffer + reader->size &&
                  !memchr(reader->buffer + reader->at, '"', reader->size - reader->at);
  if (is_blank && reader->is_closed)
    return TML_END;
  if (is_blank && reader->depth == 1 && reader->places[1] == TML_JSON_IN_EVENTS) {
    is_item(&reader->item, TML_JSON_CLOSING, TML_JSON_IN_EVENTS);
    return take_item(reader, rest.at, error);
  }
  if (reader->is_closed)
    tml_fail(error, TML_INVALID, 0, "more text follows the trace");
  else
    tml_fail(error, TML_TRUNCATED, 0, "the input is truncated");
  return locate(reader, reader->buffer + reader->at, reader->number + 1, error);
}

tml_status tml_json_next(tml_json_reader *reader, tml_error *error) {
  tml_status status = reader->capacity ? TML_OK : refill(reader, error);
  for (; status == TML_OK; status = refill(reader, error)) {
    tml_json_scan scan = {reader->buffer + reader->at, NULL};
    if (TML_LIKELY(scan_item(reader, &scan, &reader->item)))
      return take_item(reader, scan.at, error);
    if (!ran_out(reader, scan.at)) {
      tml_fail(error, TML_INVALID, 0, "%s", scan.problem);
      return locate(reader, scan.at, reader->number + 1, error);
    }
    if (reader->stop.status != TML_OK)
      return meet_end(reader, error);
  }
  return status;
}

void tml_json_reader_free(tml_json_reader *reader) {
  free(reader->buffer);
  *reader = (tml_json_reader){0};
}
