/* Matches begins with ends. An end closes the innermost open begin of its track. A duration's track
 * is its thread. An async span's is its process, category, name and id. */
#include "toolkit/base/siphash.h"
#include "toolkit/model/collector.h"

#include <stdlib.h>

/* How many begins of one time an end looks through for its own, which keeps the time linear. */
enum { LONGEST_TIE = 1024 };

typedef struct open_begin {
  struct open_begin *below;         /* On its track. */
  struct open_begin *older, *newer; /* With TML_NOTE_ANY_PROCESS: of its name, in any process. */
  uint64_t track, name;             /* The keys of those two lists. */
  uint64_t ordinal;
  bool is_shared;
  tml_sorted record;
  uint8_t bytes[];
} open_begin;

typedef struct list {
  uint64_t key;
  open_begin *top;
} list;

typedef struct matcher {
  tml_collector *collector;
  open_begin **of_thread;
  tml_keyed of_track, of_name; /* Lists of async begins, by hashes. None is empty. */
} matcher;

static void find_keys(const matcher *self, const tml_stored *edge, uint64_t *track,
                      uint64_t *name) {
  const tml_event *event = &edge->event;
  uint64_t category = tml_siphash((tml_siphash_key){event->id, 0}, event->category);
  bool is_global = event->flags & TML_GLOBAL_ID;
  uint64_t pid = is_global ? 0 : tml_collector_thread(self->collector, edge->thread)->thread.pid;
  *name = tml_siphash((tml_siphash_key){category, is_global}, event->name);
  *track = *name + pid * TML_GOLDEN_RATIO;
}

static bool push_async(matcher *self, const tml_stored *edge, open_begin *begin) {
  find_keys(self, edge, &begin->track, &begin->name);
  begin->is_shared = edge->notes & TML_NOTE_ANY_PROCESS;
  list *track = tml_keyed_obtain(&self->of_track, begin->track);
  list *name = track && begin->is_shared ? tml_keyed_obtain(&self->of_name, begin->name) : NULL;
  if (!track || (begin->is_shared && !name))
    return false;
  begin->below = track->top;
  track->top = begin;
  if (name && name->top)
    name->top->newer = begin;
  if (name) {
    begin->older = name->top;
    name->top = begin;
  }
  return true;
}

static bool push(matcher *self, const tml_stored *edge, const tml_sorted *record) {
  open_begin *begin = malloc(sizeof *begin + record->bytes.size);
  if (!begin)
    return false;
  *begin = (open_begin){.ordinal = edge->ordinal,
                        .record = {record->rank, {begin->bytes, record->bytes.size}}};
  memcpy(begin->bytes, record->bytes.data, record->bytes.size);
  if (edge->event.kind != TML_EVENT_ASYNC) {
    begin->below = self->of_thread[edge->thread];
    self->of_thread[edge->thread] = begin;
  } else if (!push_async(self, edge, begin)) {
    free(begin);
    return false;
  }
  return true;
}

/* Time does not order begins that tie. Of those, an async end takes the last one before it in the
 * input, and a duration's end the one just before it. Where there is none, it takes the top. */
static open_begin *pop(open_begin **top, const tml_stored *end) {
  open_begin **link = top;
  if (!*top)
    return NULL;
  for (int steps = 0; steps < LONGEST_TIE && (*link)->ordinal > end->ordinal && (*link)->below &&
                      (*link)->below->record.rank == (*top)->record.rank;
       steps++)
    link = &(*link)->below;
  bool is_own = end->event.kind == TML_EVENT_ASYNC ? (*link)->ordinal < end->ordinal
                                                   : (*link)->ordinal + 1 == end->ordinal;
  link = is_own ? link : top;
  open_begin *begin = *link;
  *link = begin->below;
  return begin;
}

static void unshare(matcher *self, const open_begin *begin) {
  if (begin->older)
    begin->older->newer = begin->newer;
  if (begin->newer) {
    begin->newer->older = begin->older;
    return;
  }
  list *name = tml_keyed_find(&self->of_name, begin->name);
  name->top = begin->older;
  if (!name->top)
    tml_keyed_remove(&self->of_name, name);
}

static open_begin *pop_async(matcher *self, const tml_stored *end) {
  uint64_t track_key, name_key;
  find_keys(self, end, &track_key, &name_key);
  list *track = tml_keyed_find(&self->of_track, track_key);
  const list *name =
      !track && end->notes & TML_NOTE_ANY_PROCESS ? tml_keyed_find(&self->of_name, name_key) : NULL;
  if (name)
    track = tml_keyed_find(&self->of_track, name->top->track);
  open_begin *begin = track ? pop(&track->top, end) : NULL;
  if (track && !track->top)
    tml_keyed_remove(&self->of_track, track);
  if (begin && begin->is_shared)
    unshare(self, begin);
  return begin;
}

static tml_status match_edges(matcher *self, tml_pair_visitor *visit, void *context,
                              tml_error *error) {
  tml_sorter *edges = &self->collector->edges;
  tml_status status = tml_sorter_rewind(edges, error);
  while (status == TML_OK && edges->current) {
    tml_stored edge, begin;
    tml_stored_unpack(edges->current, &edge);
    if (edge.notes & TML_NOTE_UNFINISHED) {
      status = visit(context, &edge, NULL, error);
    } else if (edge.notes & TML_NOTE_BEGIN) {
      status = push(self, &edge, edges->current) ? TML_OK : tml_fail_no_memory(error);
    } else {
      open_begin *open = edge.event.kind == TML_EVENT_ASYNC
                             ? pop_async(self, &edge)
                             : pop(&self->of_thread[edge.thread], &edge);
      if (open)
        tml_stored_unpack(&open->record, &begin);
      status = visit(context, open ? &begin : NULL, &edge, error);
      free(open);
    }
    if (status == TML_OK)
      status = tml_sorter_advance(edges, error);
  }
  return status;
}

/* Frees a track's begins, and visits them unless `status` is a failure. */
static tml_status drain(open_begin *top, tml_status status, tml_pair_visitor *visit, void *context,
                        tml_error *error) {
  for (open_begin *below; top; top = below) {
    tml_stored begin;
    tml_stored_unpack(&top->record, &begin);
    if (status == TML_OK)
      status = visit(context, &begin, NULL, error);
    below = top->below;
    free(top);
  }
  return status;
}

tml_status tml_collector_pair(tml_collector *collector, tml_pair_visitor *visit, void *context,
                              tml_error *error) {
  size_t threads = (size_t)collector->threads.keys.count + 1;
  matcher self = {collector, calloc(threads, sizeof(open_begin *)), TML_KEYED(list),
                  TML_KEYED(list)};
  if (!self.of_thread)
    return tml_fail_no_memory(error);
  tml_status status = match_edges(&self, visit, context, error);
  for (size_t i = 0; i < threads; i++)
    status = drain(self.of_thread[i], status, visit, context, error);
  for (size_t i = 0; i < self.of_track.count; i++)
    status = drain(((list *)tml_keyed_at(&self.of_track, i))->top, status, visit, context, error);
  free(self.of_thread);
  tml_keyed_free(&self.of_track);
  tml_keyed_free(&self.of_name);
  tml_sorter_free(&collector->edges);
  return status;
}

typedef struct joiner {
  tml_collector *collector;
  tml_arg_room room;
  tml_named places; /* Of the arguments of one span, by name: an index plus 1. */
} joiner;

/* An argument of the end replaces one of the same name. */
static bool merge_args(joiner *self, tml_stored *begin, tml_stored *end) {
  size_t total = begin->event.arg_count + end->event.arg_count, count = 0;
  if (!begin->event.arg_count || !end->event.arg_count) {
    begin->packed_args = end->event.arg_count ? end->packed_args : begin->packed_args;
    begin->event.arg_count = total;
    return true;
  }
  if (!tml_stored_unpack_args(begin, &self->room, 0) ||
      !tml_stored_unpack_args(end, &self->room, begin->event.arg_count))
    return false;
  tml_arg *args = self->room.args;
  tml_named_clear(&self->places);
  for (size_t i = 0; i < total; i++) {
    size_t *place = tml_named_obtain(&self->places, args[i].name, NULL);
    if (!place)
      return false;
    *place = *place ? *place : ++count;
    args[*place - 1] = args[i];
  }
  begin->event.args = args;
  begin->event.arg_count = count;
  return true;
}

static void clip_to_trace(tml_event *event, bool is_begin, const tml_timeline *timeline) {
  if (is_begin) {
    event->duration = timeline->end - event->start;
    event->flags |= TML_OPEN_END;
  } else {
    event->duration = event->start - timeline->start;
    event->start = timeline->start;
    event->end_stack = event->stack;
    event->stack = 0;
    event->flags |= TML_OPEN_START;
  }
}

static tml_status join(void *context, tml_stored *begin, tml_stored *end, tml_error *error) {
  static const char *const lone_edges[2][2] = {
      {"ends with no begin, dropped", "begins with no end, dropped"},
      {"async ends with no begin, dropped", "async begins with no end, dropped"}};
  joiner *self = context;
  tml_collector *collector = self->collector;
  tml_stored *span = begin ? begin : end;
  if (begin && end) {
    span->event.duration = end->event.start - span->event.start;
    span->event.end_stack = end->event.stack;
    span->end_ordinal = end->ordinal;
    if (!merge_args(self, span, end))
      return tml_fail_no_memory(error);
  } else if (collector->keep_open) {
    clip_to_trace(&span->event, begin != NULL, &collector->model.timeline);
  } else {
    tml_losses_add(collector->losses, lone_edges[span->event.kind == TML_EVENT_ASYNC][!end], 1);
    return TML_OK;
  }
  return tml_stored_sort(&collector->events, span, span->event.start, error);
}

tml_status tml_collector_join(tml_collector *collector, tml_error *error) {
  joiner self = {collector, .places = TML_NAMED(size_t)};
  tml_status status = tml_collector_pair(collector, join, &self, error);
  free(self.room.args);
  tml_named_free(&self.places);
  return status;
}
