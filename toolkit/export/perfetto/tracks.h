/* Internal: Perfetto's tracks. Each is described when it is first asked for, in a packet of its
 * own, so ask before you begin yours. After a failure to allocate, these give NULL or 0. */
#ifndef TML_EXPORT_PERFETTO_TRACKS_H
#define TML_EXPORT_PERFETTO_TRACKS_H

#include "toolkit/base/keyed.h"
#include "toolkit/base/named.h"
#include "toolkit/export/perfetto/packets.h"

/* A flow step that waits for its duration. */
typedef struct tml_waiting_step {
  uint64_t id;
  int64_t time;
  uint32_t category, name; /* Ids in the exporter's table of them. */
  tml_flow_phase phase;
  bool binds_next;
} tml_waiting_step;

typedef struct tml_thread_track {
  uint64_t tid, uuid;
  tml_waiting_step *steps;
  size_t step_count, step_capacity;
} tml_thread_track;

typedef struct tml_process_track {
  uint64_t pid, uuid;
  tml_keyed threads;
} tml_process_track;

/* One of the tracks that spans of one name share. */
typedef struct tml_async_lane {
  uint64_t uuid;
  int64_t end; /* Of its latest span. */
} tml_async_lane;

/* A track, or a set of lanes, that is found by its parent and its name. */
typedef struct tml_named_track {
  uint64_t uuid;
  tml_async_lane *lanes; /* In the order of their ends. */
  size_t lane_count, lane_capacity;
} tml_named_track;

typedef struct tml_tracks {
  tml_packets *packets;
  uint64_t last_uuid;
  tml_keyed processes;
  tml_named named, async; /* Of tml_named_track. */
  tml_map stand_ins;      /* For the pids and tids that Perfetto cannot take. */
  uint64_t stand_in_count;
  bool has_ranks;
} tml_tracks;

tml_tracks tml_tracks_of(tml_packets *packets);
void tml_tracks_free(tml_tracks *tracks);

/* A pid or a tid as Perfetto knows it: one that does not fit 31 bits gets another. */
uint64_t tml_tracks_number(tml_tracks *tracks, uint64_t number);
uint64_t tml_tracks_tid(tml_tracks *tracks, const tml_event *event);

/* These take the pid and tid of an event. An event that is a name describes its track again. */
tml_process_track *tml_tracks_process(tml_tracks *tracks, const tml_event *event);
tml_thread_track *tml_tracks_describe_thread(tml_tracks *tracks, const tml_event *event);
tml_thread_track *tml_tracks_find_thread(const tml_tracks *tracks, const tml_event *event);
void tml_tracks_forget_thread(tml_tracks *tracks, const tml_event *event);

static inline tml_thread_track *tml_tracks_thread(tml_tracks *tracks, const tml_event *event) {
  const tml_process_track *process = tml_keyed_guess(&tracks->processes, event->pid);
  tml_thread_track *thread = process ? tml_keyed_guess(&process->threads, event->tid) : NULL;
  return thread && event->kind != TML_EVENT_THREAD_NAME ? thread
                                                        : tml_tracks_describe_thread(tracks, event);
}

/* Where a duration of a lane above 0 goes. */
uint64_t tml_tracks_overflow(tml_tracks *tracks, uint64_t thread_uuid, uint32_t lane);
uint64_t tml_tracks_global(tml_tracks *tracks);

/* A new track each time. */
uint64_t tml_tracks_add_series(tml_tracks *tracks, const tml_event *counter, tml_bytes series);

/* A track of the span's name that is free for all its length, and is then taken. */
uint64_t tml_tracks_async(tml_tracks *tracks, const tml_event *span);

#endif
