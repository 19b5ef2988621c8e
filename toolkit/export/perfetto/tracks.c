/* Processes hold threads, counters and async spans. Uuids count up from 1. */
#include "toolkit/export/perfetto/tracks.h"

#include "toolkit/model/times.h"

#include <stdlib.h>

/* Past these, async tracks are forgotten. Later spans then get new ones, and nothing is lost. */
enum { MAX_ASYNC_NAMES = 1 << 14, MAX_LANES = 1 << 10 };

/* Stand-ins count up from here, far above any system's pids, and wrap round at INT32_MAX. */
enum { FIRST_STAND_IN = 1 << 30 };

/* What comes before the name in the key of a named track. */
typedef struct key_head {
  uint64_t parent, number, name_size;
} key_head;

tml_tracks tml_tracks_of(tml_packets *packets) {
  return (tml_tracks){packets, .processes = TML_KEYED(tml_process_track),
                      .named = TML_NAMED(tml_named_track), .async = TML_NAMED(tml_named_track)};
}

static uint64_t stand_in_for(tml_tracks *tracks, uint64_t number) {
  uint64_t stand_in = tml_map_get(&tracks->stand_ins, number);
  if (!stand_in) {
    stand_in = FIRST_STAND_IN + tracks->stand_in_count++ % FIRST_STAND_IN;
    tml_packets_check(tracks->packets, tml_map_put(&tracks->stand_ins, number, stand_in) == TML_OK);
  }
  return stand_in;
}

uint64_t tml_tracks_number(tml_tracks *tracks, uint64_t number) {
  return number < FIRST_STAND_IN ? number : stand_in_for(tracks, number);
}

/* To Perfetto, thread 0 is the idle thread of process 0. */
uint64_t tml_tracks_tid(tml_tracks *tracks, const tml_event *event) {
  return event->pid && !event->tid ? stand_in_for(tracks, 0)
                                   : tml_tracks_number(tracks, event->tid);
}

static void begin_descriptor(tml_tracks *tracks, uint64_t *uuid) {
  if (!*uuid)
    *uuid = ++tracks->last_uuid;
  tml_packet_begin(tracks->packets);
  tml_proto_unsigned(&tracks->packets->body, FIELD(TRACK_UUID), *uuid);
}

static void end_descriptor(tml_tracks *tracks) {
  tml_packet_put(tracks->packets, FIELD(PACKET_TRACK), TML_NO_TIME);
}

/* Perfetto heeds ranks only if the root track, whose uuid is 0, asks it to. */
static void ask_for_ranks(tml_tracks *tracks, const tml_event *name) {
  tml_sink *body = &tracks->packets->body;
  if (tracks->has_ranks || !(name->flags & TML_HAS_ID))
    return;
  tracks->has_ranks = true;
  tml_packet_begin(tracks->packets);
  tml_proto_unsigned(body, FIELD(TRACK_UUID), 0);
  tml_proto_unsigned(body, FIELD(TRACK_PROCESS_ORDER), TML_PERFETTO_ORDER_BY_RANK);
  tml_proto_unsigned(body, FIELD(TRACK_THREAD_ORDER), TML_PERFETTO_ORDER_BY_RANK);
  end_descriptor(tracks);
}

/* Ends the details of a process or a thread, and its descriptor. `name` may be NULL. */
static void end_details(tml_tracks *tracks, size_t details, unsigned name_field,
                        const tml_event *name) {
  tml_sink *body = &tracks->packets->body;
  if (name && name->name.size)
    tml_proto_string(body, name_field, name->name);
  tml_proto_close(body, details);
  if (name && name->flags & TML_HAS_ID)
    tml_proto_signed(body, FIELD(TRACK_RANK),
                     tml_time_within((int64_t)name->id, INT32_MIN, INT32_MAX));
  end_descriptor(tracks);
  if (name)
    ask_for_ranks(tracks, name);
}

tml_process_track *tml_tracks_process(tml_tracks *tracks, const tml_event *event) {
  tml_process_track *process = tml_keyed_obtain(&tracks->processes, event->pid);
  bool is_name = event->kind == TML_EVENT_PROCESS_NAME;
  if (!tml_packets_check(tracks->packets, process) || (process->uuid && !is_name))
    return process;
  if (!process->uuid)
    process->threads = TML_KEYED(tml_thread_track);
  tml_sink *body = &tracks->packets->body;
  begin_descriptor(tracks, &process->uuid);
  size_t details = tml_proto_open(body, FIELD(TRACK_PROCESS));
  tml_proto_unsigned(body, FIELD(PROCESS_PID), tml_tracks_number(tracks, event->pid));
  end_details(tracks, details, FIELD(PROCESS_NAME), is_name ? event : NULL);
  return process;
}

tml_thread_track *tml_tracks_describe_thread(tml_tracks *tracks, const tml_event *event) {
  tml_process_track *process = tml_tracks_process(tracks, event);
  tml_thread_track *thread = process ? tml_keyed_obtain(&process->threads, event->tid) : NULL;
  bool is_name = event->kind == TML_EVENT_THREAD_NAME;
  if (!tml_packets_check(tracks->packets, thread) || (thread->uuid && !is_name))
    return thread;
  tml_sink *body = &tracks->packets->body;
  begin_descriptor(tracks, &thread->uuid);
  size_t details = tml_proto_open(body, FIELD(TRACK_THREAD));
  tml_proto_unsigned(body, FIELD(THREAD_PID), tml_tracks_number(tracks, event->pid));
  tml_proto_unsigned(body, FIELD(THREAD_TID), tml_tracks_tid(tracks, event));
  end_details(tracks, details, FIELD(THREAD_NAME), is_name ? event : NULL);
  return thread;
}

tml_thread_track *tml_tracks_find_thread(const tml_tracks *tracks, const tml_event *event) {
  const tml_process_track *process = tml_keyed_find(&tracks->processes, event->pid);
  return process ? tml_keyed_find(&process->threads, event->tid) : NULL;
}

void tml_tracks_forget_thread(tml_tracks *tracks, const tml_event *event) {
  tml_process_track *process = tml_keyed_find(&tracks->processes, event->pid);
  tml_thread_track *thread = tml_keyed_find(&process->threads, event->tid);
  free(thread->steps);
  tml_keyed_remove(&process->threads, thread);
  if (event->tid != event->pid)
    tml_map_remove(&tracks->stand_ins, event->tid);
}

static uint64_t describe(tml_tracks *tracks, uint64_t parent, tml_bytes name, bool is_counter) {
  tml_sink *body = &tracks->packets->body;
  uint64_t uuid = 0;
  begin_descriptor(tracks, &uuid);
  if (parent)
    tml_proto_unsigned(body, FIELD(TRACK_PARENT), parent);
  tml_proto_string(body, FIELD(TRACK_NAME), name);
  if (is_counter)
    tml_proto_bytes(body, FIELD(TRACK_COUNTER), TML_TEXT(""));
  end_descriptor(tracks);
  return uuid;
}

static tml_named_track *find_named(tml_tracks *tracks, tml_named *table, uint64_t parent,
                                   uint64_t number, tml_bytes name, tml_bytes detail) {
  tml_sink *key = &tracks->packets->scratch;
  key->size = 0;
  tml_put(key, tml_bytes_of(&(key_head){parent, number, name.size}, sizeof(key_head)));
  tml_put(key, name);
  tml_put(key, detail);
  tml_named_track *track = key->failure ? NULL : tml_named_obtain(table, tml_sink_bytes(key), NULL);
  tml_packets_check(tracks->packets, track);
  return track;
}

static uint64_t plain_track(tml_tracks *tracks, uint64_t parent, uint64_t number, tml_bytes name) {
  tml_named_track *track = find_named(tracks, &tracks->named, parent, number, name, TML_TEXT(""));
  if (track && !track->uuid)
    track->uuid = describe(tracks, parent, name, false);
  return track ? track->uuid : 0;
}

uint64_t tml_tracks_overflow(tml_tracks *tracks, uint64_t thread_uuid, uint32_t lane) {
  return plain_track(tracks, thread_uuid, lane, TML_TEXT("Overlapping"));
}

uint64_t tml_tracks_global(tml_tracks *tracks) {
  return plain_track(tracks, 0, 0, TML_TEXT("Global"));
}

static tml_bytes name_of_series(tml_sink *name, const tml_event *counter, tml_bytes series) {
  name->size = 0;
  tml_put(name, counter->name);
  if (counter->flags & TML_HAS_ID) {
    tml_put_text(name, " id: ");
    tml_put_unsigned(name, counter->id);
  }
  if (series.size)
    tml_put_char(name, ' ');
  tml_put(name, series);
  return tml_sink_bytes(name);
}

uint64_t tml_tracks_add_series(tml_tracks *tracks, const tml_event *counter, tml_bytes series) {
  const tml_process_track *process = tml_tracks_process(tracks, counter);
  return process ? describe(tracks, process->uuid,
                            name_of_series(&tracks->packets->scratch, counter, series), true)
                 : 0;
}

static void free_named(tml_named *table) {
  for (uint32_t i = 0; i < tml_named_end(table); i++)
    free(((tml_named_track *)tml_named_at(table, i))->lanes);
  tml_named_free(table);
}

/* How many of the lanes end by `time`. */
static size_t lanes_ended(const tml_named_track *group, int64_t time) {
  size_t low = 0, high = group->lane_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (group->lanes[middle].end <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static uint64_t take_lane(tml_named_track *group, size_t index) {
  uint64_t uuid = group->lanes[index].uuid;
  memmove(group->lanes + index, group->lanes + index + 1,
          (--group->lane_count - index) * sizeof *group->lanes);
  return uuid;
}

static void return_lane(tml_named_track *group, tml_async_lane lane) {
  size_t index = lanes_ended(group, lane.end);
  memmove(group->lanes + index + 1, group->lanes + index,
          (group->lane_count++ - index) * sizeof *group->lanes);
  group->lanes[index] = lane;
}

/* Taking the free lane that ended last uses the fewest, whether spans come by start or by end. */
uint64_t tml_tracks_async(tml_tracks *tracks, const tml_event *span) {
  if (tracks->async.keys.count == MAX_ASYNC_NAMES)
    free_named(&tracks->async);
  const tml_process_track *process = tml_tracks_process(tracks, span);
  tml_named_track *group =
      process ? find_named(tracks, &tracks->async, process->uuid, 0, span->name, span->category)
              : NULL;
  if (!group || !tml_packets_check(tracks->packets, TML_RESERVE(group->lanes, group->lane_capacity,
                                                                group->lane_count + 1)))
    return 0;
  size_t ended = lanes_ended(group, span->start);
  uint64_t uuid =
      ended ? take_lane(group, ended - 1) : describe(tracks, process->uuid, span->name, false);
  if (group->lane_count < MAX_LANES)
    return_lane(group, (tml_async_lane){uuid, span->start + span->duration});
  return uuid;
}

void tml_tracks_free(tml_tracks *tracks) {
  for (size_t i = 0; i < tracks->processes.count; i++) {
    tml_process_track *process = tml_keyed_at(&tracks->processes, i);
    for (size_t k = 0; k < process->threads.count; k++)
      free(((tml_thread_track *)tml_keyed_at(&process->threads, k))->steps);
    tml_keyed_free(&process->threads);
  }
  tml_keyed_free(&tracks->processes);
  free_named(&tracks->named);
  free_named(&tracks->async);
  tml_map_free(&tracks->stand_ins);
}
