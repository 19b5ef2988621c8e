/* Each item is scanned whole, in a buffer. A scan that fails because it met the buffer's end is
 * tried again with more, so the scanner knows nothing of streams and checks no bounds. */
#include "toolkit/json/reader.h"

#include "runtime/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* A scan that gets past a fault looks ahead to the next key, which is taken to be this near. */
enum { CHUNK = 64 << 10, LOOK_AHEAD = 4 << 10 };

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

static bool is_event(tml_json_scan ahead, tml_json_item *room) {
  return tml_json_accept(&ahead, TML_JSON_OBJECT) &&
         tml_json_scan_object(&ahead, &room->value, &room->fields) &&
         tml_json_get(&room->fields, TML_JSON_PH);
}

/* Events that were logged one by one, or that a tool such as jq printed, have no array. */
static bool scan_root(tml_json_scan *scan, tml_json_item *item) {
  if (is_event(*scan, item))
    return tml_json_tolerate(scan, "this is an event, and events need a [ before them") &&
           is_item(item, TML_JSON_OPENING, TML_JSON_IN_EVENTS);
  if (tml_json_accept(scan, TML_JSON_OBJECT))
    return is_item(item, TML_JSON_OPENING, TML_JSON_IN_ROOT);
  return tml_json_accept(scan, TML_JSON_ARRAY)
             ? is_item(item, TML_JSON_OPENING, TML_JSON_IN_EVENTS)
             : tml_json_reject(scan, "a trace is an array or an object");
}

static bool is_key(const tml_json_item *item, const char *quoted) {
  return tml_bytes_equal(item->key.text, tml_text(quoted));
}

/* A .cpuprofile has "samples" too, but they are numbers. Where the text ends, it is too early to
 * tell, and a scan of the whole value asks for more. */
static bool holds_numbers(tml_json_scan ahead) {
  if (!tml_json_accept(&ahead, TML_JSON_ARRAY))
    return false;
  uint8_t first = *tml_json_skip_space(ahead.at);
  return !first || (first >= '0' && first <= '9');
}

static bool scan_member(tml_json_scan *scan, tml_json_item *item, tml_json_place outer) {
  for (tml_json_place place = TML_JSON_IN_EVENTS; place < TML_COUNT(places); place++) {
    if (places[place].outer != outer || !is_key(item, places[place].key) ||
        (place == TML_JSON_IN_SAMPLES && holds_numbers(*scan)))
      continue;
    if (tml_json_accept(scan, places[place].bracket))
      return is_item(item, TML_JSON_OPENING, place);
    if (places[place].problem)
      return tml_json_reject(scan, places[place].problem);
  }
  return tml_json_scan_value(scan, &item->value, '}') && is_item(item, TML_JSON_MEMBER, outer);
}

/* What is no object passes for an empty entry. */
static bool scan_entry(tml_json_scan *scan, tml_json_item *item, tml_json_place place) {
  item->fields.parts = item->parts;
  if (TML_LIKELY(tml_json_accept(scan, TML_JSON_OBJECT)))
    return tml_json_scan_object(scan, &item->value, &item->fields) &&
           is_item(item, TML_JSON_ENTRY, place);
  const uint8_t *start = tml_json_skip_space(scan->at);
  if (place == TML_JSON_IN_EVENTS && *start == '[')
    return tml_json_tolerate(scan, "expected an object") && tml_json_accept(scan, TML_JSON_ARRAY) &&
           is_item(item, TML_JSON_OPENING, place);
  size_t faults = scan->faults;
  if (!tml_json_tolerate(scan, "expected an object") ||
      !tml_json_scan_value(scan, &item->value, (uint8_t)tml_json_closer(place)))
    return false;
  scan->faults = faults + 1;
  item->value = (tml_json_token){TML_JSON_OBJECT, TML_TEXT("{}")};
  item->fields.present = 0;
  item->fields.unknown_count = 0;
  return scan->at > start ? is_item(item, TML_JSON_ENTRY, place)
                          : tml_json_reject(scan, "expected an object");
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
  for (; TML_UNLIKELY(*(scan->at = tml_json_skip_space(scan->at)) == ','); scan->at++)
    if (!tml_json_tolerate(scan,
                           is_object ? "expected a key in double quotes" : "expected an object"))
      return false;
  if (tml_json_accept(scan, is_object ? TML_JSON_OBJECT_END : TML_JSON_ARRAY_END))
    return is_item(item, TML_JSON_CLOSING, place);
  if (!has_comma &&
      !tml_json_tolerate(scan, is_object ? "expected a comma or }" : "expected a comma or ]"))
    return false;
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
  if (!TML_RESERVE(reader->buffer, reader->capacity, wanted + TML_JSON_PADDING))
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
  memset(reader->buffer + reader->size, 0, TML_JSON_PADDING);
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
  reader->is_lost = false;
  if (item->kind == TML_JSON_MEMBER) {
    reader->has_events |= is_key(item, "\"nodes\"") || is_key(item, "\"timeDeltas\"");
  } else if (item->kind == TML_JSON_OPENING) {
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
  tml_json_scan rest = {.at = reader->buffer + reader->at};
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

/* Scans the next item again, strictly, to learn what is wrong with it. */
static tml_status describe_fault(const tml_json_reader *reader, tml_error *error) {
  tml_json_scan scan = {reader->buffer + reader->at, .is_strict = true};
  tml_json_item item = {0};
  scan_item(reader, &scan, &item);
  tml_fail(error, TML_INVALID, 0, "%s", scan.problem);
  return locate(reader, scan.at, reader->number + 1, error);
}

static void count_faults(tml_json_reader *reader, const char *reason, uint64_t count) {
  tml_losses_add(reader->losses, reason, count);
  if (reader->first_fault.status == TML_OK)
    describe_fault(reader, &reader->first_fault);
}

/* Moves to the next bracket that may open an entry, or that starts a line and closes the array.
 * False if the buffer has none. */
static bool skip_to_entry(tml_json_reader *reader) {
  const uint8_t *text = reader->buffer;
  for (; reader->at < reader->size; reader->at++)
    if (text[reader->at] == '{' ||
        (text[reader->at] == '\n' && text[reader->at + 1] == ']' && !reader->is_closed))
      return true;
  /* The bracket may be just past the buffer's end. */
  reader->at -= reader->at && text[reader->at - 1] == '\n';
  return false;
}

/* Gives up an entry whose scan failed at `failure`. Another may have begun within it, if its writer
 * was interrupted, so the search goes on from the last bracket that the scan saw. */
static void drop_entry(tml_json_reader *reader, const uint8_t *failure) {
  const uint8_t *start = reader->buffer + reader->at, *last = failure;
  start += strspn((const char *)start, ", \t\r\n");
  if (!reader->is_lost)
    count_faults(reader, "stretches of text that are not JSON, dropped", 1);
  while (last > start && *last != '{')
    last--;
  reader->at = (size_t)((last > start || reader->is_closed ? last
                         : failure > start                 ? failure
                                                           : start + 1) -
                        reader->buffer);
  reader->is_lost = true;
  reader->needs_comma = false;
}

/* An entry in an array can be dropped, as can text after the trace that holds no more entries. */
static bool can_drop(const tml_json_reader *reader, const tml_json_scan *scan) {
  tml_json_place place = reader->places[reader->depth];
  if (reader->is_strict || scan->is_too_deep)
    return false;
  return reader->is_closed ? *scan->at != '{' && *scan->at != '['
                           : places[place].entry && places[place].bracket == TML_JSON_ARRAY;
}

/* What a search finds may be only a part of the entry that was dropped. */
static bool is_fragment(const tml_json_reader *reader) {
  const tml_json_item *item = &reader->item;
  tml_json_field mark = item->place == TML_JSON_IN_SAMPLES ? TML_JSON_TS : TML_JSON_PH;
  return reader->is_lost && item->kind == TML_JSON_ENTRY && !tml_json_get(&item->fields, mark);
}

/* An array among the events holds more of them: a writer has started again in the same file, or has
 * appended a list as one element. Its brackets are no items. */
static bool pass_inner_bracket(tml_json_reader *reader, const uint8_t *end) {
  tml_json_item_kind kind = reader->item.kind;
  if (TML_LIKELY(kind == TML_JSON_ENTRY) || reader->places[reader->depth] != TML_JSON_IN_EVENTS ||
      (kind == TML_JSON_CLOSING && !reader->inner_arrays))
    return false;
  reader->needs_comma = kind == TML_JSON_CLOSING;
  reader->inner_arrays = reader->needs_comma ? reader->inner_arrays - 1 : reader->inner_arrays + 1;
  reader->at = (size_t)(end - reader->buffer);
  return true;
}

static bool needs_more(const tml_json_reader *reader, const uint8_t *failure) {
  if (reader->is_strict)
    return ran_out(reader, failure);
  size_t left = (size_t)(reader->buffer + reader->size - failure);
  return reader->stop.status == TML_OK ? left < LOOK_AHEAD
                                       : ran_out(reader, failure) && !(reader->is_closed && left);
}

/* TML_END if it needs more text. */
static tml_status next_in_buffer(tml_json_reader *reader, tml_error *error) {
  while (TML_LIKELY(!reader->is_lost) || skip_to_entry(reader)) {
    tml_json_scan scan = {reader->buffer + reader->at, .is_strict = reader->is_strict,
                          .keys = &reader->keys};
    bool is_whole = scan_item(reader, &scan, &reader->item);
    if (is_whole && is_fragment(reader)) {
      reader->at = (size_t)(scan.at - reader->buffer);
    } else if (is_whole) {
      if (TML_UNLIKELY(scan.faults))
        count_faults(reader, "values and commas that JSON does not allow, read as they stand",
                     scan.faults);
      if (!pass_inner_bracket(reader, scan.at))
        return take_item(reader, scan.at, error);
    } else if (needs_more(reader, scan.at)) {
      break;
    } else if (can_drop(reader, &scan)) {
      drop_entry(reader, scan.at);
    } else {
      tml_fail(error, TML_INVALID, 0, "%s", scan.problem);
      return scan.is_too_deep || reader->is_strict
                 ? locate(reader, scan.at, reader->number + 1, error)
                 : describe_fault(reader, error);
    }
  }
  return TML_END;
}

tml_status tml_json_next(tml_json_reader *reader, tml_error *error) {
  tml_status status = reader->capacity ? TML_OK : refill(reader, error);
  for (; status == TML_OK; status = refill(reader, error)) {
    if ((status = next_in_buffer(reader, error)) != TML_END)
      return status;
    if (reader->stop.status != TML_OK)
      return meet_end(reader, error);
  }
  return status;
}

void tml_json_reader_free(tml_json_reader *reader) {
  free(reader->buffer);
  *reader = (tml_json_reader){0};
}
