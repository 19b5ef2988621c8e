/* Field numbers are those of Perfetto's perfetto_trace.proto. */
#include "tests/export/perfetto_reader.h"

#include "runtime/bits.h"
#include "toolkit/base/escape.h"
#include "toolkit/base/keyed.h"

typedef struct entry {
  uint64_t key;
  tml_bytes bytes;
} entry;

typedef struct reader {
  tml_keyed interned, tracks;
  tml_sink events, titles;
  size_t clearings;
} reader;

static tml_bytes look_up(const tml_keyed *table, uint64_t key) {
  const entry *found = tml_keyed_find(table, key);
  if (!found)
    ck_abort_msg("%llx is not defined", (unsigned long long)key);
  return found->bytes;
}

static tml_bytes interned(const reader *r, unsigned table, uint64_t id) {
  return look_up(&r->interned, id << 8 | table);
}

static void put_interned(reader *r, unsigned table, proto_field id) {
  if (id.number)
    tml_put_printable(&r->events, field_of(interned(r, table, id.value), 2).bytes);
}

static void put_track(const reader *r, tml_sink *text, uint64_t uuid) {
  tml_bytes track = look_up(&r->tracks, uuid);
  proto_field thread = field_of(track, 4), owner = thread.number ? thread : field_of(track, 3);
  if (owner.number) {
    tml_put_unsigned(text, field_of(owner.bytes, 1).value);
    if (thread.number)
      tml_put_format(text, "/%d", (int)field_of(thread.bytes, 2).value);
    return;
  }
  if (field_of(track, 5).number)
    put_track(r, text, field_of(track, 5).value);
  tml_put_char(text, field_of(track, 8).number ? '$' : '.');
  tml_put(text, field_of(track, 2).bytes);
  tml_put_format(text, "#%d", (int)uuid);
}

static void put_stack(reader *r, proto_field id) {
  if (!id.number)
    return;
  tml_bytes stack = interned(r, 7, id.value);
  for (size_t i = 0; i < count_fields(stack, 2); i++) {
    tml_bytes frame = interned(r, 6, field_at(stack, 2, i).value);
    interned(r, 19, field_of(frame, 3).value);
    interned(r, 18, field_of(frame, 5).value);
    tml_put_text(&r->events, i ? " " : " [");
    put_interned(r, 5, field_of(frame, 2));
  }
  tml_put_char(&r->events, ']');
}

static void put_annotation(reader *r, tml_bytes annotation) {
  tml_sink *text = &r->events;
  proto_field name, value;
  if (!next_field(&annotation, &name) || !next_field(&annotation, &value))
    ck_abort_msg("an annotation lacks its name or its value");
  tml_put_char(text, ' ');
  put_interned(r, 3, name);
  tml_put_format(text, "=%c:", "??buidsp?j???????s"[value.number]);
  if (value.number == 17)
    put_interned(r, 29, value);
  else if (value.number == 5)
    tml_put_format(text, "%g", tml_f64_of(value.value));
  else if (value.number == 6 || value.number == 9)
    tml_put(text, value.bytes);
  else
    tml_put_signed(text, (int64_t)value.value);
}

static void put_event(reader *r, tml_bytes event) {
  tml_sink *text = &r->events;
  tml_put_format(text, " %c ", "?BEIC"[field_of(event, 9).value]);
  put_track(r, text, field_of(event, 11).value);
  for (proto_field found; next_field(&event, &found);) {
    if (found.number == 3 || found.number == 10) {
      tml_put_text(text, text->data[text->size - 1] == ':' ? "" : " ");
      put_interned(r, found.number == 3 ? 1 : 2, found);
      tml_put_text(text, found.number == 3 ? ":" : "");
    } else if (found.number == 4) {
      put_annotation(r, found.bytes);
    } else if (found.number == 56) {
      put_stack(r, found);
    } else if (found.number == 30) {
      tml_put_format(text, " %lld", (long long)found.value);
    } else if (found.number == 44) {
      tml_put_format(text, " %#.3g", tml_f64_of(found.value));
    } else if (found.number == 47 || found.number == 48) {
      tml_put_format(text, " %c%d", found.number == 47 ? '>' : '<', (int)found.value);
    }
  }
}

static void put_numbers(reader *r, const char *name, tml_bytes message) {
  tml_put_text(&r->events, name);
  for (proto_field found; next_field(&message, &found);)
    tml_put_format(&r->events, " %u:%lld", found.number, (long long)found.value);
}

static void put_scheduling(reader *r, tml_bytes bundle) {
  tml_bytes event = field_of(bundle, 2).bytes;
  bool is_switch = field_of(event, 4).number;
  tml_put_format(&r->events, " cpu%d", (int)field_of(bundle, 1).value);
  put_numbers(r, is_switch ? " switch" : " waking", field_of(event, is_switch ? 4 : 20).bytes);
}

static void define(tml_keyed *table, uint64_t key, tml_bytes bytes) {
  entry *defined = tml_keyed_obtain(table, key);
  if (!defined)
    ck_abort_msg("out of memory");
  defined->bytes = bytes;
}

static void describe_track(reader *r, tml_bytes track) {
  uint64_t uuid = field_of(track, 1).value;
  define(&r->tracks, uuid, track);
  proto_field name = field_of(field_of(track, 4).bytes, 5);
  if (!name.number)
    name = field_of(field_of(track, 3).bytes, 6);
  if (!name.number)
    return;
  put_track(r, &r->titles, uuid);
  tml_put_format(&r->titles, "=%.*s\n", (int)name.bytes.size, name.bytes.data);
}

static void read_packet(reader *r, tml_bytes packet) {
  if (field_of(packet, 13).value & 1) {
    tml_keyed_free(&r->interned);
    r->clearings++;
  }
  if (!field_of(packet, 10).value || !r->clearings)
    ck_abort_msg("a packet has no sequence, or no state to build on");
  tml_bytes news = field_of(packet, 12).bytes;
  for (proto_field found; next_field(&news, &found);)
    define(&r->interned, field_of(found.bytes, 1).value << 8 | found.number, found.bytes);
  if (field_of(packet, 60).number) {
    describe_track(r, field_of(packet, 60).bytes);
    return;
  }
  tml_put_unsigned(&r->events, field_of(packet, 8).value);
  if (field_of(packet, 11).number) {
    put_event(r, field_of(packet, 11).bytes);
  } else if (field_of(packet, 66).number) {
    put_numbers(r, " sample", field_of(packet, 66).bytes);
    put_stack(r, field_of(field_of(packet, 66).bytes, 4));
  } else {
    put_scheduling(r, field_of(packet, 1).bytes);
  }
  tml_put_char(&r->events, '\n');
}

perfetto_text read_perfetto(tml_bytes trace) {
  reader r = {.interned = TML_KEYED(entry), .tracks = TML_KEYED(entry)};
  for (proto_field packet; next_field(&trace, &packet);)
    read_packet(&r, packet.bytes);
  perfetto_text text = {(const char *)keep_sink(&r.events).data,
                        (const char *)keep_sink(&r.titles).data, r.tracks.count, r.clearings};
  tml_keyed_free(&r.interned);
  tml_keyed_free(&r.tracks);
  return text;
}
