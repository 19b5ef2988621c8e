/* Tracks are threads and async ids, of which there may be millions. They share a fixed number of
 * buckets, and a bucket that is out of order or too deep to search is admitted whole: that costs
 * memory, never a wrong pair. */
#include "toolkit/model/cut_filter.h"

#include "runtime/bits.h"
#include "toolkit/model/times.h"

#include <stdlib.h>

enum { BUCKET_BITS = 16, LONGEST_SEARCH = 64 };

typedef struct open_begin {
  tml_track track;
  int64_t time;
  uint64_t ordinal;
  size_t next; /* The one opened before it, or the next spare: an index plus 1. */
} open_begin;

typedef struct bucket {
  int64_t latest;
  size_t innermost; /* An index plus 1. */
  bool is_used, is_admitted;
} bucket;

struct tml_cut_filter {
  int64_t from, until;
  int64_t origin; /* Where the trace is taken to start. */
  bool has_origin, is_surveying, lacks_memory, holds_any;
  tml_cut window;
  uint64_t ordinal; /* How many begins and ends have passed. */
  tml_map crossing; /* The ordinals of those to admit. */
  tml_strings names;
  open_begin *begins;
  size_t begin_count, begin_capacity, spare;
  bucket buckets[1 << BUCKET_BITS];
};

tml_cut_filter *tml_cut_filter_new(int64_t from, int64_t until) {
  tml_cut_filter *filter = calloc(1, sizeof *filter);
  if (filter) {
    filter->from = from;
    filter->until = until;
    filter->is_surveying = true;
  }
  return filter;
}

void tml_cut_filter_free(tml_cut_filter *filter) {
  if (!filter)
    return;
  tml_map_free(&filter->crossing);
  tml_strings_free(&filter->names);
  free(filter->begins);
  free(filter);
}

static void set_origin(tml_cut_filter *filter, int64_t origin) {
  filter->origin = origin;
  filter->has_origin = true;
  filter->window =
      (tml_cut){tml_bound_at(origin, filter->from), tml_bound_at(origin, filter->until)};
}

/* Only the survey meets new names, so only it can run out of memory. */
static uint32_t number_of(tml_cut_filter *filter, tml_bytes name) {
  uint32_t id;
  filter->lacks_memory |= tml_strings_intern(&filter->names, name, &id) != TML_OK;
  return id;
}

static tml_track track_of(tml_cut_filter *filter, const tml_event *event, unsigned notes) {
  bool is_async = event->kind == TML_EVENT_ASYNC;
  uint32_t category = is_async ? number_of(filter, event->category) : 0;
  return tml_track_of(event, notes, category, is_async ? number_of(filter, event->name) : 0);
}

static bucket *bucket_of(tml_cut_filter *filter, const tml_track *key) {
  uint64_t hash = ((key->kind + key->names) * TML_GOLDEN_RATIO + key->pid) * TML_GOLDEN_RATIO;
  return &filter->buckets[((hash ^ hash >> 32) + key->id) * TML_GOLDEN_RATIO >> (64 - BUCKET_BITS)];
}

static void admit_later(tml_cut_filter *filter, uint64_t ordinal) {
  filter->lacks_memory |= tml_map_put(&filter->crossing, ordinal, 1) != TML_OK;
}

static void open_span(tml_cut_filter *filter, bucket *home, const tml_track *key, int64_t time) {
  size_t number = filter->spare;
  if (number)
    filter->spare = filter->begins[number - 1].next;
  else if (TML_RESERVE(filter->begins, filter->begin_capacity, filter->begin_count + 1))
    number = ++filter->begin_count;
  filter->lacks_memory |= !number;
  if (number) {
    filter->begins[number - 1] = (open_begin){*key, time, filter->ordinal, home->innermost};
    home->innermost = number;
  }
}

/* An end with no begin changes no pair, and never moves. */
static void close_span(tml_cut_filter *filter, bucket *home, const tml_track *key, int64_t time) {
  size_t *link = &home->innermost;
  for (int steps = 0; *link && memcmp(&filter->begins[*link - 1].track, key, sizeof *key) != 0;
       link = &filter->begins[*link - 1].next) {
    if (++steps == LONGEST_SEARCH) {
      home->is_admitted = true;
      return;
    }
  }
  size_t number = *link;
  if (!number)
    return;
  open_begin *begin = &filter->begins[number - 1];
  if (tml_cut_crosses(filter->window, begin->time, time - begin->time)) {
    admit_later(filter, begin->ordinal);
    admit_later(filter, filter->ordinal);
  }
  *link = begin->next;
  begin->next = filter->spare;
  filter->spare = number;
}

static void survey_edge(tml_cut_filter *filter, const tml_event *event, unsigned notes) {
  tml_track key = track_of(filter, event, notes);
  bucket *home = bucket_of(filter, &key);
  home->is_admitted |= home->is_used && event->start < home->latest;
  home->is_used = true;
  home->latest = event->start;
  if (!home->is_admitted)
    (notes & TML_NOTE_END ? close_span : open_span)(filter, home, &key, event->start);
}

bool tml_cut_filter_admits(tml_cut_filter *filter, const tml_event *event, unsigned notes) {
  bool is_edge = notes & TML_NOTE_EDGE;
  filter->ordinal += is_edge;
  if (filter->is_surveying) {
    if (!filter->has_origin)
      set_origin(filter, event->start);
    filter->holds_any |= tml_cut_holds(filter->window, event->start, 0);
    if (is_edge)
      survey_edge(filter, event, notes);
    return false;
  }
  if (!is_edge)
    return tml_cut_crosses(filter->window, event->start, event->duration);
  tml_track key = track_of(filter, event, notes);
  return bucket_of(filter, &key)->is_admitted || tml_map_get(&filter->crossing, filter->ordinal);
}

static void forget_pass(tml_cut_filter *filter) {
  tml_map_free(&filter->crossing);
  filter->holds_any = false;
  filter->begin_count = filter->spare = 0;
  memset(filter->buckets, 0, sizeof filter->buckets);
}

/* A span that never ends reaches into the window if it begins before it. */
static void admit_open_spans(tml_cut_filter *filter) {
  for (size_t i = 0; i < TML_COUNT(filter->buckets); i++)
    for (size_t number = filter->buckets[i].innermost; number;
         number = filter->begins[number - 1].next)
      if (filter->begins[number - 1].time < filter->window.start)
        admit_later(filter, filter->begins[number - 1].ordinal);
}

bool tml_cut_filter_end_survey(tml_cut_filter *filter, int64_t start, tml_cut_survey *survey) {
  filter->is_surveying = filter->has_origin && filter->origin != start;
  set_origin(filter, start);
  if (filter->is_surveying)
    forget_pass(filter);
  else
    admit_open_spans(filter);
  tml_cut_filter_rewind(filter);
  *survey = (tml_cut_survey){filter->is_surveying, filter->window, filter->holds_any};
  return !filter->lacks_memory;
}

void tml_cut_filter_rewind(tml_cut_filter *filter) {
  filter->ordinal = 0;
}
