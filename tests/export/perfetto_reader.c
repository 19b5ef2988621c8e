/* Field numbers are those of Perfetto's perfetto_trace.proto. */
#include "tests/export/perfetto_reader.h"

#include "runtime/bits.h"
#include "toolkit/base/escape.h"
#include "toolkit/base/keyed.h"

typedef struct entry {
  uint64_t key;
  tml_bytes bytes;
} entry;

typedef struct sequence {
  tml_keyed interned;
  tml_bytes defaults;
  uint64_t now; /* Of its incremental clock. */
} sequence;

typedef struct reader {
  sequence sequences[8], *current;
  tml_keyed tracks;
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
  return look_up(&r->current->interned, id << 8 | table);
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
    tml_bytes mapping = interned(r, 19, field_of(frame, 3).value);
    if (field_of(frame, 5).number)
      interned(r, 18, field_of(frame, 5).value);
    tml_put_text(&r->events, i ? " " : " [");
    put_interned(r, 5, field_of(frame, 2));
    if (field_of(mapping, 7).number) {
      tml_put_text(&r->events, "@/");
      put_interned(r, 17, field_of(mapping, 7));
      tml_put_format(&r->events, "+%x", (unsigned)field_of(frame, 4).value);
    }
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
    } else if (found.number == 31) {
      tml_put_text(text, ", ");
      put_track(r, text, found.value);
    } else if (found.number == 30 || found.number == 12) {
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
    if (found.bytes.size)
      tml_put_format(&r->events, " %u:%.*s", found.number, (int)found.bytes.size, found.bytes.data);
    else
      tml_put_format(&r->events, " %u:%lld", found.number, (long long)found.value);
}

static void put_scheduling(reader *r, tml_bytes bundle) {
  tml_bytes event = field_of(bundle, 2).bytes;
  bool is_switch = field_of(event, 4).number;
  tml_put_format(&r->events, " cpu%d in %d", (int)field_of(bundle, 1).value,
                 (int)field_of(event, 2).value);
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
  if (!uuid && field_of(track, 19).value == 1 && field_of(track, 20).value == 1)
    tml_put_text(&r->titles, "by rank\n");
  if (!name.number)
    return;
  put_track(r, &r->titles, uuid);
  tml_put_format(&r->titles, "=%.*s", (int)name.bytes.size, name.bytes.data);
  if (field_of(track, 12).number)
    tml_put_format(&r->titles, " rank %d", (int)field_of(track, 12).value);
  tml_put_char(&r->titles, '\n');
}

static void start_sequence(reader *r, tml_bytes packet) {
  tml_keyed_free(&r->current->interned);
  *r->current = (sequence){TML_KEYED(entry), .defaults = field_of(packet, 59).bytes};
  r->clearings++;
  tml_bytes clocks = field_of(packet, 6).bytes;
  if (!clocks.size)
    return;
  tml_bytes boot = field_at(clocks, 1, 0).bytes, own = field_at(clocks, 1, 1).bytes;
  ck_assert_uint_eq(field_of(boot, 1).value, 6);
  ck_assert_uint_eq(field_of(own, 1).value, field_of(r->current->defaults, 58).value);
  ck_assert(field_of(own, 3).value && !field_of(boot, 3).value);
  r->current->now = field_of(boot, 2).value;
}

static void read_packet(reader *r, tml_bytes packet) {
  uint64_t number = field_of(packet, 10).value;
  r->current = &r->sequences[number % TML_COUNT(r->sequences)];
  if (field_of(packet, 13).value & 1) {
    start_sequence(r, packet);
    return;
  }
  if (!number || !r->current->interned.item_size)
    ck_abort_msg("a packet has no sequence, or no state to build on");
  tml_bytes news = field_of(packet, 12).bytes;
  for (proto_field found; next_field(&news, &found);)
    define(&r->current->interned, field_of(found.bytes, 1).value << 8 | found.number, found.bytes);
  if (field_of(packet, 60).number) {
    describe_track(r, field_of(packet, 60).bytes);
    return;
  }
  uint64_t time = field_of(packet, 8).value;
  tml_put_unsigned(&r->events,
                   field_of(r->current->defaults, 58).number ? r->current->now += time : time);
  if (field_of(packet, 11).number) {
    put_event(r, field_of(packet, 11).bytes);
  } else if (field_of(packet, 66).number) {
    tml_bytes timebase = field_of(field_of(r->current->defaults, 12).bytes, 1).bytes;
    tml_put_char(&r->events, ' ');
    tml_put(&r->events, field_of(timebase, 10).bytes);
    put_numbers(r, " sample", field_of(packet, 66).bytes);
    put_stack(r, field_of(field_of(packet, 66).bytes, 4));
  } else {
    put_scheduling(r, field_of(packet, 1).bytes);
  }
  tml_put_char(&r->events, '\n');
}

perfetto_text read_perfetto(tml_bytes trace) {
  reader r = {.tracks = TML_KEYED(entry)};
  for (proto_field packet; next_field(&trace, &packet);)
    read_packet(&r, packet.bytes);
  perfetto_text text = {(const char *)keep_sink(&r.events).data,
                        (const char *)keep_sink(&r.titles).data, r.tracks.count, r.clearings};
  for (size_t i = 0; i < TML_COUNT(r.sequences); i++)
    tml_keyed_free(&r.sequences[i].interned);
  tml_keyed_free(&r.tracks);
  return text;
}
