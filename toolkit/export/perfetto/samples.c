/* A sample has no weight of its own there, but the count that its event has reached on its CPU. */
#include "toolkit/export/perfetto/samples.h"

enum { MAX_EVENTS = 256 };

typedef struct stream {
  tml_packets packets;
  tml_sink defaults;
  tml_map counts; /* By CPU. */
} stream;

/* Perfetto takes the unit from the kind of counter, and has no other way to say nanoseconds. */
static void describe_event(tml_sink *defaults, const tml_event *sample) {
  size_t all = tml_proto_open(defaults, FIELD(PACKET_DEFAULTS));
  size_t outer = tml_proto_open(defaults, FIELD(DEFAULTS_SAMPLE));
  size_t timebase = tml_proto_open(defaults, FIELD(SAMPLE_DEFAULTS_TIMEBASE));
  if (tml_bytes_equal(sample->category, TML_TEXT("nanoseconds")))
    tml_proto_unsigned(defaults, FIELD(TIMEBASE_COUNTER), TML_PERFETTO_PERF_COUNTER_CPU_CLOCK);
  tml_proto_string(defaults, FIELD(TIMEBASE_NAME),
                   sample->name.size ? sample->name : TML_TEXT("events"));
  tml_proto_close(defaults, timebase);
  tml_proto_close(defaults, outer);
  tml_proto_close(defaults, all);
}

static stream *stream_of(tml_sample_streams *streams, const tml_packets *main,
                         const tml_event *sample) {
  uint32_t id;
  streams->by_event.item_size = sizeof(stream);
  stream *found = tml_named_obtain(&streams->by_event, sample->name, &id);
  if (found && !found->packets.out) {
    describe_event(&found->defaults, sample);
    found->packets = (tml_packets){main->out, main->symbols, SEQUENCE_OF_SAMPLES + id,
                                   .preamble = tml_sink_bytes(&found->defaults)};
  }
  return found && !found->defaults.failure ? found : NULL;
}

void tml_put_perf_sample(tml_sample_streams *streams, tml_tracks *tracks, const tml_event *sample,
                         tml_losses *losses) {
  const tml_strings *events = &streams->by_event.keys;
  if (events->count == MAX_EVENTS && !tml_strings_find(events, sample->name)) {
    tml_losses_add(losses, "samples of more kinds of event than 256, dropped", 1);
    return;
  }
  stream *own = stream_of(streams, tracks->packets, sample);
  if (!own) {
    tml_packets_check(tracks->packets, false);
    return;
  }
  /* Perfetto counts a sample with no CPU on the first. */
  uint32_t cpu = sample->cpu < MAX_CPUS ? sample->cpu : 0;
  uint64_t count = tml_capped_sum(tml_map_get(&own->counts, cpu), sample->weight);
  tml_packet_begin(&own->packets);
  tml_packet_stack(&own->packets, sample->stack);
  tml_packet packet =
      tml_packet_open(&own->packets, FIELD(PACKET_SAMPLE), tml_packet_time(sample->start));
  if (sample->cpu < MAX_CPUS)
    tml_packet_store(&packet, FIELD(SAMPLE_CPU), cpu);
  tml_packet_store(&packet, FIELD(SAMPLE_PID), tml_tracks_number(tracks, sample->pid));
  tml_packet_store(&packet, FIELD(SAMPLE_TID), tml_tracks_tid(tracks, sample));
  tml_packet_store_id(&packet, FIELD(SAMPLE_STACK), sample->stack);
  tml_packet_store(&packet, FIELD(SAMPLE_COUNT), count);
  tml_packet_close(&own->packets, packet);
  tml_packets_check(tracks->packets,
                    !tml_packets_lack_memory(&own->packets) &&
                        (!count || tml_map_put(&own->counts, cpu, count) == TML_OK));
}

void tml_sample_streams_free(tml_sample_streams *streams) {
  for (uint32_t i = 0; i < tml_named_end(&streams->by_event); i++) {
    stream *each = tml_named_at(&streams->by_event, i);
    tml_packets_free(&each->packets);
    tml_sink_free(&each->defaults);
    tml_map_free(&each->counts);
  }
  tml_named_free(&streams->by_event);
}
