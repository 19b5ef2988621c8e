/* A counter nearly always lists the same series in the same order, so each is first looked for
 * where it was the last time. The integers that change together share a packet. */
#include "toolkit/export/perfetto/counters.h"

#include "toolkit/model/shapes.h"

enum { MOST_IN_PACKET = 1 + MAX_EXTRA_COUNTERS };
_Static_assert(1 + 2 * MOST_IN_PACKET <= TML_PACKET_NUMBERS,
               "a packet has room for all its series");

typedef struct counter {
  tml_bytes name;
  uint64_t pid, number;
  uint64_t shape;                  /* 0, or that of the events whose series are all in `series`. */
  uint32_t series[MOST_IN_PACKET]; /* Their ids, by the place that they last had. */
} counter;

typedef struct series {
  tml_bytes name;
  uint64_t uuid, value;
  tml_arg_type type; /* TML_ARG_NULL until it has a value. */
} series;

/* Finds or adds the item of two numbers and a name. Its first member becomes a copy of the name. */
static uint32_t look_up(tml_named *table, tml_packets *packets, uint64_t first, uint64_t second,
                        tml_bytes name) {
  uint64_t numbers[] = {first, second};
  tml_sink *key = &packets->scratch;
  key->size = 0;
  tml_put(key, tml_bytes_of(numbers, sizeof numbers));
  tml_put(key, name);
  uint32_t id = 0;
  tml_bytes *copy = key->failure ? NULL : tml_named_obtain(table, tml_sink_bytes(key), &id);
  if (!copy) {
    tml_packets_check(packets, false);
    return 0;
  }
  *copy = tml_bytes_of(tml_strings_get(&table->keys, id).data + sizeof numbers, name.size);
  return id;
}

/* 0 if there is no memory. */
static uint32_t find_counter(tml_counter_stream *stream, tml_tracks *tracks,
                             const tml_event *event) {
  uint64_t number = event->flags & TML_HAS_ID ? event->id + 1 : 0;
  size_t hash = event->pid + number + event->name.size + (event->name.size ? *event->name.data : 0);
  uint32_t *id = &stream->recent[hash % TML_RECENT_COUNTERS];
  counter *found = *id ? tml_named_at(&stream->counters, *id) : NULL;
  if (TML_LIKELY(found && found->pid == event->pid && found->number == number &&
                 tml_same_name(found->name, event->name)))
    return *id;
  stream->counters.item_size = sizeof(counter);
  if ((*id = look_up(&stream->counters, tracks->packets, event->pid, number, event->name))) {
    found = tml_named_at(&stream->counters, *id);
    found->pid = event->pid;
    found->number = number;
  }
  return *id;
}

/* NULL unless the event's shape is known. */
static const counter *find_shape(const tml_counter_stream *stream, const tml_event *event) {
  uint32_t id =
      event->flags & TML_HAS_SHAPE ? stream->shapes[event->weight % TML_RECENT_COUNTERS] : 0;
  const counter *found = id ? (const counter *)stream->counters.items + id : NULL;
  return found && found->shape == event->weight && found->pid == event->pid ? found : NULL;
}

static void note_shape(tml_counter_stream *stream, uint32_t id, const tml_event *event) {
  bool has_shape = event->flags & TML_HAS_SHAPE && event->arg_count <= MOST_IN_PACKET;
  ((counter *)tml_named_at(&stream->counters, id))->shape = has_shape ? event->weight : 0;
  if (has_shape)
    stream->shapes[event->weight % TML_RECENT_COUNTERS] = id;
}

static series *find_series(tml_counter_stream *stream, tml_tracks *tracks, uint32_t owner,
                           const tml_event *event, size_t index) {
  uint32_t *id = &((counter *)tml_named_at(&stream->counters, owner))
                      ->series[index < MOST_IN_PACKET ? index : 0];
  tml_bytes name = event->args[index].name;
  series *found = *id ? tml_named_at(&stream->series, *id) : NULL;
  if (TML_LIKELY(found && tml_same_name(found->name, name)))
    return found;
  stream->series.item_size = sizeof(series);
  if (!(*id = look_up(&stream->series, tracks->packets, owner, 0, name)))
    return NULL;
  found = tml_named_at(&stream->series, *id);
  if (!found->uuid)
    found->uuid = tml_tracks_add_series(tracks, event, name);
  return found;
}

static void put_clock(tml_sink *out, unsigned id, uint64_t time) {
  size_t clock = tml_proto_open(out, FIELD(SNAPSHOT_CLOCK));
  tml_proto_unsigned(out, FIELD(CLOCK_ID), id);
  tml_proto_unsigned(out, FIELD(CLOCK_TIME), time);
  tml_proto_unsigned(out, FIELD(CLOCK_IS_INCREMENTAL), id == CLOCK_OF_SEQUENCE);
  tml_proto_close(out, clock);
}

/* Defines the sequence's clock, and makes it the default. Nothing is interned here, so the sequence
 * never starts afresh. */
static TML_COLD void start_sequence(tml_counter_stream *stream, tml_packets *main, uint64_t time) {
  tml_sink *preamble = &stream->preamble;
  size_t message = tml_proto_open(preamble, FIELD(PACKET_DEFAULTS));
  tml_proto_unsigned(preamble, FIELD(DEFAULTS_CLOCK), CLOCK_OF_SEQUENCE);
  tml_proto_close(preamble, message);
  message = tml_proto_open(preamble, FIELD(PACKET_CLOCKS));
  put_clock(preamble, CLOCK_OF_TRACE, time);
  put_clock(preamble, CLOCK_OF_SEQUENCE, time);
  tml_proto_close(preamble, message);
  stream->packets = (tml_packets){main->out, main->symbols, SEQUENCE_OF_COUNTERS,
                                  .preamble = tml_sink_bytes(preamble)};
  stream->now = time;
  tml_packet_begin(&stream->packets);
  tml_packets_check(main, !preamble->failure && !stream->packets.body.failure);
}

typedef struct change {
  uint64_t uuid, bits;
} change;

/* That clock cannot go back, so an earlier time goes in the main sequence. */
static TML_HOT_INLINE void put_changes(tml_counter_stream *stream, tml_packets *packets,
                                       int64_t start, const change *changes, size_t count,
                                       bool is_real) {
  uint64_t time = tml_packet_time(start);
  if (TML_UNLIKELY(!stream->packets.out))
    start_sequence(stream, packets, time);
  if (TML_LIKELY(time >= stream->now)) {
    packets = &stream->packets;
    time -= stream->now;
    stream->now += time;
  }
  tml_packet packet = tml_packet_open(packets, FIELD(PACKET_EVENT), time);
  tml_packet_store(&packet, FIELD(EVENT_KIND), TML_PERFETTO_KIND_COUNTER);
  tml_packet_store(&packet, FIELD(EVENT_TRACK), changes->uuid);
  if (is_real)
    tml_packet_store_fixed(&packet, FIELD(EVENT_REAL), changes->bits);
  else
    tml_packet_store(&packet, FIELD(EVENT_INTEGER), changes->bits);
  for (size_t i = 1; i < count; i++) {
    tml_packet_store(&packet, FIELD(EVENT_EXTRA_TRACK), changes[i].uuid);
    tml_packet_store(&packet, FIELD(EVENT_EXTRA_VALUE), changes[i].bits);
  }
  tml_packet_close(packets, packet);
}

/* A track holds its value, so a series need not be repeated because another has changed. */
static inline bool update(series *track, const tml_event *event, const tml_arg *arg) {
  bool is_news =
      (event->arg_count == 1) | (track->type != arg->type) | (track->value != arg->as.number);
  track->type = arg->type;
  track->value = arg->as.number;
  return is_news;
}

static void put_by_names(tml_counter_stream *stream, tml_tracks *tracks, const tml_event *event,
                         tml_losses *losses) {
  uint32_t owner = find_counter(stream, tracks, event);
  if (!owner)
    return;
  change integers[MOST_IN_PACKET];
  size_t count = 0;
  for (size_t i = 0; i < event->arg_count; i++) {
    const tml_arg *arg = &event->args[i];
    if (arg->type != TML_ARG_INT && arg->type != TML_ARG_UINT && arg->type != TML_ARG_DOUBLE) {
      tml_losses_add(losses, "values of counters that are not numbers", 1);
      continue;
    }
    series *track = find_series(stream, tracks, owner, event, i);
    if (!track)
      return;
    bool is_news = update(track, event, arg);
    if (TML_UNLIKELY(arg->type == TML_ARG_DOUBLE ||
                     (arg->type == TML_ARG_UINT && arg->as.number > INT64_MAX))) {
      double real = arg->type == TML_ARG_DOUBLE ? arg->as.real : (double)arg->as.number;
      if (is_news)
        put_changes(stream, tracks->packets, event->start,
                    &(change){track->uuid, tml_f64_bits(real)}, 1, true);
      continue;
    }
    integers[count] = (change){track->uuid, arg->as.number};
    count += is_news;
    if (count == MOST_IN_PACKET) {
      put_changes(stream, tracks->packets, event->start, integers, count, false);
      count = 0;
    }
  }
  if (count)
    put_changes(stream, tracks->packets, event->start, integers, count, false);
  note_shape(stream, owner, event);
}

void tml_put_counter(tml_counter_stream *stream, tml_tracks *tracks, const tml_event *event,
                     tml_losses *losses) {
  const counter *known = find_shape(stream, event);
  if (!known) {
    put_by_names(stream, tracks, event, losses);
    return;
  }
  series *all = (series *)stream->series.items;
  change changes[MOST_IN_PACKET];
  size_t count = 0;
  for (size_t i = 0, end = event->arg_count; i < end; i++) {
    series *track = &all[known->series[i]];
    uint64_t value = event->args[i].as.number;
    changes[count] = (change){track->uuid, value};
    count += (end == 1) | (track->value != value);
    track->value = value;
  }
  if (count)
    put_changes(stream, tracks->packets, event->start, changes, count, false);
}

void tml_counter_stream_free(tml_counter_stream *stream) {
  tml_packets_free(&stream->packets);
  tml_sink_free(&stream->preamble);
  tml_named_free(&stream->counters);
  tml_named_free(&stream->series);
}
