/* Tracks are threads and async ids, of which there may be millions. They share a fixed number of
 * buckets, and a bucket that cannot be followed is admitted whole: that costs memory, never a wrong
 * pair. */
#include "toolkit/model/cut_filter.h"

#include "runtime/bits.h"
#include "toolkit/model/times.h"

#include <stdlib.h>

enum { BUCKET_BITS = 16, LONGEST_SEARCH = 64 };

/* Begins and ends pair within one of these, as in pair.c. */
typedef struct track {
  uint64_t sort, pid, id, names;
} track;

enum { THREAD, THREAD_WITHOUT_PID, ASYNC, GLOBAL_ASYNC };

typedef struct open_begin {
  track track;
  int64_t time;
  uint64_t ordinal;
  size_t next; /* The one opened before it, or the next spare: an index plus 1. */
} open_begin;

typedef struct bucket {
  int64_t latest;
  size_t innermost; /* An index plus 1. */
  bool is_used, is_admitted;
} bucket;

struct tml_sieve {
  int64_t from, until;
  int64_t origin; /* Where the trace is taken to start. */
  bool has_origin, is_watching, lacks_memory, holds_any;
  tml_cut window;
  uint64_t ordinal; /* How many begins and ends have passed. */
  tml_map crossing; /* The ordinals of those to admit. */
  tml_strings names;
  open_begin *begins;
  size_t begin_count, begin_capacity, spare;
  bucket buckets[1 << BUCKET_BITS];
};

tml_sieve *tml_sieve_new(int64_t from, int64_t until) {
  tml_sieve *sieve = calloc(1, sizeof *sieve);
  if (sieve) {
    sieve->from = from;
    sieve->until = until;
    sieve->is_watching = true;
  }
  return sieve;
}

void tml_sieve_free(tml_sieve *sieve) {
  if (!sieve)
    return;
  tml_map_free(&sieve->crossing);
  tml_strings_free(&sieve->names);
  free(sieve->begins);
  free(sieve);
}

static void set_origin(tml_sieve *sieve, int64_t origin) {
  sieve->origin = origin;
  sieve->has_origin = true;
  sieve->window = (tml_cut){tml_bound_at(origin, sieve->from), tml_bound_at(origin, sieve->until)};
}

/* Only a sieve that watches meets new names, so only that can run out of memory. */
static uint64_t number_of(tml_sieve *sieve, tml_bytes name) {
  uint32_t id;
  sieve->lacks_memory |= tml_strings_intern(&sieve->names, name, &id) != TML_OK;
  return id;
}

static track track_of(tml_sieve *sieve, const tml_event *event, unsigned notes) {
  bool lacks_pid = notes & TML_DRAFT_NO_PID;
  uint64_t pid = lacks_pid ? event->tid : event->pid;
  if (event->kind != TML_EVENT_ASYNC)
    return (track){lacks_pid ? THREAD_WITHOUT_PID : THREAD, pid, event->tid, 0};
  uint64_t category = number_of(sieve, event->category);
  uint64_t names = category << 32 | number_of(sieve, event->name);
  return event->flags & TML_GLOBAL_ID ? (track){GLOBAL_ASYNC, 0, event->id, names}
                                      : (track){ASYNC, pid, event->id, names};
}

static bucket *bucket_of(tml_sieve *sieve, const track *key) {
  uint64_t hash = ((key->sort + key->names) * TML_GOLDEN_RATIO + key->pid) * TML_GOLDEN_RATIO;
  return &sieve->buckets[((hash ^ hash >> 32) + key->id) * TML_GOLDEN_RATIO >> (64 - BUCKET_BITS)];
}

static void admit_later(tml_sieve *sieve, uint64_t ordinal) {
  sieve->lacks_memory |= tml_map_put(&sieve->crossing, ordinal, 1) != TML_OK;
}

static void open_span(tml_sieve *sieve, bucket *home, const track *key, int64_t time) {
  size_t number = sieve->spare;
  if (number)
    sieve->spare = sieve->begins[number - 1].next;
  else if (TML_RESERVE(sieve->begins, sieve->begin_capacity, sieve->begin_count + 1))
    number = ++sieve->begin_count;
  sieve->lacks_memory |= !number;
  if (number) {
    sieve->begins[number - 1] = (open_begin){*key, time, sieve->ordinal, home->innermost};
    home->innermost = number;
  }
}

/* An end with no begin changes no pair, and never moves. */
static void close_span(tml_sieve *sieve, bucket *home, const track *key, int64_t time) {
  size_t *link = &home->innermost;
  for (int steps = 0; *link && memcmp(&sieve->begins[*link - 1].track, key, sizeof *key) != 0;
       link = &sieve->begins[*link - 1].next) {
    if (++steps == LONGEST_SEARCH) {
      home->is_admitted = true;
      return;
    }
  }
  size_t number = *link;
  if (!number)
    return;
  open_begin *begin = &sieve->begins[number - 1];
  if (tml_cut_crosses(sieve->window, begin->time, time - begin->time)) {
    admit_later(sieve, begin->ordinal);
    admit_later(sieve, sieve->ordinal);
  }
  *link = begin->next;
  begin->next = sieve->spare;
  sieve->spare = number;
}

static void watch_edge(tml_sieve *sieve, const tml_event *event, unsigned notes) {
  track key = track_of(sieve, event, notes);
  bucket *home = bucket_of(sieve, &key);
  home->is_admitted |= home->is_used && event->start < home->latest;
  home->is_used = true;
  home->latest = event->start;
  if (!home->is_admitted)
    (notes & TML_DRAFT_END ? close_span : open_span)(sieve, home, &key, event->start);
}

bool tml_sieve_admits(tml_sieve *sieve, const tml_event *event, unsigned notes) {
  bool is_edge = notes & TML_DRAFT_EDGE;
  sieve->ordinal += is_edge;
  if (sieve->is_watching) {
    if (!sieve->has_origin)
      set_origin(sieve, event->start);
    sieve->holds_any |= tml_cut_holds(sieve->window, event->start, 0);
    if (is_edge)
      watch_edge(sieve, event, notes);
    return false;
  }
  if (!is_edge)
    return tml_cut_crosses(sieve->window, event->start, event->duration);
  track key = track_of(sieve, event, notes);
  return bucket_of(sieve, &key)->is_admitted || tml_map_get(&sieve->crossing, sieve->ordinal);
}

static void forget_pass(tml_sieve *sieve) {
  tml_map_free(&sieve->crossing);
  sieve->holds_any = false;
  sieve->begin_count = sieve->spare = 0;
  memset(sieve->buckets, 0, sizeof sieve->buckets);
}

/* A span that never ends reaches into the window if it begins before it. */
static void admit_open_spans(tml_sieve *sieve) {
  for (size_t i = 0; i < TML_COUNT(sieve->buckets); i++)
    for (size_t number = sieve->buckets[i].innermost; number;
         number = sieve->begins[number - 1].next)
      if (sieve->begins[number - 1].time < sieve->window.start)
        admit_later(sieve, sieve->begins[number - 1].ordinal);
}

bool tml_sieve_conclude(tml_sieve *sieve, int64_t start, tml_sieve_findings *findings) {
  sieve->is_watching = sieve->has_origin && sieve->origin != start;
  set_origin(sieve, start);
  if (sieve->is_watching)
    forget_pass(sieve);
  else
    admit_open_spans(sieve);
  tml_sieve_rewind(sieve);
  *findings = (tml_sieve_findings){sieve->is_watching, sieve->window, sieve->holds_any};
  return !sieve->lacks_memory;
}

void tml_sieve_rewind(tml_sieve *sieve) {
  sieve->ordinal = 0;
}
