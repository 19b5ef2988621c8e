/* Matches begins with ends. An end closes the innermost open begin of its track. A duration's track
 * is its thread. An async span's is its process, category, name and id. The async
 * edges with TML_NOTE_ANY_PROCESS that this leaves alone are then matched whatever their process.
 *
 * Edges are sorted by time first. That changes nothing for a thread whose edges come in order, so
 * a collector may pair those of durations as they arrive. */
#include "toolkit/base/siphash.h"
#include "toolkit/model/collector.h"

#include <stdlib.h>

/* How many begins of one time an end looks through for its own, which keeps the time linear. */
enum { LONGEST_TIE = 1024 };

typedef struct open_begin {
  struct open_begin *below; /* On its track. */
  uint64_t ordinal;
  tml_sorted record;
  uint8_t bytes[];
} open_begin;

typedef struct async_track {
  uint64_t hash;
  open_begin *top;
} async_track;

typedef struct matcher {
  const tml_collector *collector;
  tml_pair_visitor *visit;
  void *context;
  tml_sorter *leftovers; /* For the second pass. NULL in that pass, which ignores processes. */
  open_begin **of_thread;
  tml_keyed of_async; /* None is empty. */
  tml_error *error;
} matcher;

static uint64_t hash_of(const matcher *self, const tml_stored *edge) {
  const tml_event *event = &edge->event;
  bool is_global = event->flags & TML_GLOBAL_ID || !self->leftovers;
  uint64_t pid = is_global ? 0 : tml_collector_thread(self->collector, edge->thread)->thread.pid;
  uint64_t hash = tml_siphash((tml_siphash_key){event->id, pid}, event->category);
  return tml_siphash((tml_siphash_key){hash, is_global}, event->name);
}

static bool push(matcher *self, const tml_stored *edge, const tml_sorted *record) {
  open_begin **top = &self->of_thread[edge->thread];
  if (edge->event.kind == TML_EVENT_ASYNC) {
    async_track *track = tml_keyed_obtain(&self->of_async, hash_of(self, edge));
    top = track ? &track->top : NULL;
  }
  open_begin *begin = top ? malloc(sizeof *begin + record->bytes.size) : NULL;
  if (!begin)
    return false;
  *begin = (open_begin){*top, edge->ordinal, {record->rank, {begin->bytes, record->bytes.size}}};
  memcpy(begin->bytes, record->bytes.data, record->bytes.size);
  *top = begin;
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

static open_begin *pop_async(matcher *self, const tml_stored *end) {
  async_track *track = tml_keyed_find(&self->of_async, hash_of(self, end));
  open_begin *begin = track ? pop(&track->top, end) : NULL;
  if (track && !track->top)
    tml_keyed_remove(&self->of_async, track);
  return begin;
}

static tml_status visit_alone(matcher *self, tml_stored *edge) {
  if (self->leftovers && edge->notes & TML_NOTE_ANY_PROCESS && edge->event.kind == TML_EVENT_ASYNC)
    return tml_stored_sort(self->leftovers, edge, edge->event.start, self->error);
  bool is_end = edge->notes & TML_NOTE_END;
  return self->visit(self->context, is_end ? NULL : edge, is_end ? edge : NULL, self->error);
}

static tml_status match_edge(matcher *self, const tml_sorted *record) {
  tml_stored edge, begin;
  tml_stored_unpack(record, &edge);
  if (edge.notes & TML_NOTE_BEGIN)
    return push(self, &edge, record) ? TML_OK : tml_fail_no_memory(self->error);
  open_begin *open = !(edge.notes & TML_NOTE_END) ? NULL
                     : edge.event.kind == TML_EVENT_ASYNC
                         ? pop_async(self, &edge)
                         : pop(&self->of_thread[edge.thread], &edge);
  if (!open)
    return visit_alone(self, &edge);
  tml_stored_unpack(&open->record, &begin);
  tml_status status = self->visit(self->context, &begin, &edge, self->error);
  free(open);
  return status;
}

/* Frees a track's begins, and visits them, the oldest first, unless `status` is a failure. */
static tml_status drain(matcher *self, open_begin **top, tml_status status) {
  open_begin *oldest = NULL;
  for (open_begin *begin; (begin = *top); oldest = begin) {
    *top = begin->below;
    begin->below = oldest;
  }
  for (open_begin *next; oldest; oldest = next) {
    tml_stored begin;
    tml_stored_unpack(&oldest->record, &begin);
    if (status == TML_OK)
      status = visit_alone(self, &begin);
    next = oldest->below;
    free(oldest);
  }
  return status;
}

/* Empties the sorter. */
static tml_status match_all(matcher *self, tml_sorter *edges) {
  tml_status status = tml_sorter_rewind(edges, self->error);
  while (status == TML_OK && edges->current)
    if ((status = match_edge(self, edges->current)) == TML_OK)
      status = tml_sorter_advance(edges, self->error);
  tml_sorter_free(edges);
  for (size_t i = 0; i <= self->collector->threads.keys.count; i++)
    status = drain(self, &self->of_thread[i], status);
  for (size_t i = 0; i < self->of_async.count; i++)
    status = drain(self, &((async_track *)tml_keyed_at(&self->of_async, i))->top, status);
  tml_keyed_free(&self->of_async);
  return status;
}

tml_status tml_collector_pair(tml_collector *collector, tml_pair_visitor *visit, void *context,
                              tml_error *error) {
  tml_sorter leftovers = {.memory = collector->edges.memory};
  matcher self = {collector,
                  visit,
                  context,
                  &leftovers,
                  calloc((size_t)collector->threads.keys.count + 1, sizeof(open_begin *)),
                  TML_KEYED(async_track),
                  error};
  if (!self.of_thread)
    return tml_fail_no_memory(error);
  tml_status status = match_all(&self, &collector->edges);
  self.leftovers = NULL;
  if (status == TML_OK)
    status = match_all(&self, &leftovers);
  tml_sorter_free(&leftovers);
  free(self.of_thread);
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
    begin->event.args = end->event.arg_count ? end->event.args : NULL;
    begin->event.arg_count = total;
    return true;
  }
  size_t first = begin->event.arg_count;
  if (!TML_RESERVE(self->room.args, self->room.capacity, total) ||
      !tml_stored_unpack_args(begin, &self->room, 0))
    return false;
  tml_arg *args = self->room.args;
  if (end->event.args)
    memcpy(args + first, end->event.args, (total - first) * sizeof *args);
  else if (!tml_stored_unpack_args(end, &self->room, first))
    return false;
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

static void free_joiner(joiner *self) {
  free(self->room.args);
  tml_named_free(&self->places);
}

typedef struct arriving_thread {
  tml_sink begins; /* Of each that is open: its category, name and packed arguments, then itself. */
  int64_t latest;
} arriving_thread;

typedef struct tml_arrivals {
  joiner joiner;
  arriving_thread *threads; /* By id. */
  size_t count, capacity;
} arrivals;

static arriving_thread *find_arriving(tml_collector *collector, uint32_t id) {
  arrivals *self = collector->arrivals;
  if (TML_UNLIKELY(!self)) {
    if (!(self = collector->arrivals = calloc(1, sizeof *self)))
      return NULL;
    self->joiner = (joiner){collector, .places = TML_NAMED(size_t)};
  }
  if (TML_UNLIKELY(id >= self->count) &&
      !TML_RESERVE(self->threads, self->capacity, (size_t)id + 1))
    return NULL;
  while (id >= self->count)
    self->threads[self->count++] = (arriving_thread){.latest = INT64_MIN};
  return &self->threads[id];
}

static void stack_begin(tml_sink *begins, tml_stored *begin) {
  tml_put(begins, begin->event.category);
  tml_put(begins, begin->event.name);
  size_t start = begins->size;
  if (begin->event.arg_count)
    tml_stored_pack_args(begins, begin);
  begin->event.args = NULL;
  begin->packed_args.size = begins->size - start;
  tml_put(begins, tml_bytes_of(begin, sizeof *begin));
}

/* The begin's texts stay valid until another is stacked. */
static void unstack_begin(tml_sink *begins, tml_stored *begin) {
  memcpy(begin, begins->data + (begins->size -= sizeof *begin), sizeof *begin);
  begin->packed_args.data = begins->data + (begins->size -= begin->packed_args.size);
  begin->event.name.data = begins->data + (begins->size -= begin->event.name.size);
  begin->event.category.data = begins->data + (begins->size -= begin->event.category.size);
}

tml_status tml_collector_pair_now(tml_collector *collector, tml_stored *edge, tml_error *error) {
  arriving_thread *thread = find_arriving(collector, edge->thread);
  if (!thread)
    return tml_fail_no_memory(error);
  int64_t time = edge->event.start;
  if (TML_UNLIKELY(time < thread->latest)) {
    collector->pairs_on_arrival = false;
    return tml_fail(error, TML_INVALID, 0, "a thread goes back in time");
  }
  thread->latest = time;
  tml_sink *begins = &thread->begins;
  if (edge->notes & TML_NOTE_BEGIN) {
    stack_begin(begins, edge);
    return begins->failure ? tml_fail_no_memory(error) : TML_OK;
  }
  if (!begins->size)
    return tml_stored_sort(&collector->edges, edge, time, error);
  tml_stored begin;
  unstack_begin(begins, &begin);
  return join(&collector->arrivals->joiner, &begin, edge, error);
}

/* They join the ends that had no begin, which are all earlier. */
static tml_status sort_open_begins(tml_collector *collector, tml_error *error) {
  tml_status status = TML_OK;
  for (size_t i = 0; collector->arrivals && i < collector->arrivals->count; i++) {
    tml_sink *begins = &collector->arrivals->threads[i].begins;
    for (tml_stored begin; status == TML_OK && begins->size;) {
      unstack_begin(begins, &begin);
      status = tml_stored_sort(&collector->edges, &begin, begin.event.start, error);
    }
  }
  return status;
}

void tml_collector_free_arrivals(tml_collector *collector) {
  arrivals *self = collector->arrivals;
  if (!self)
    return;
  for (size_t i = 0; i < self->count; i++)
    tml_sink_free(&self->threads[i].begins);
  free(self->threads);
  free_joiner(&self->joiner);
  free(self);
  collector->arrivals = NULL;
}

tml_status tml_collector_join(tml_collector *collector, tml_error *error) {
  joiner self = {collector, .places = TML_NAMED(size_t)};
  tml_status status = sort_open_begins(collector, error);
  tml_collector_free_arrivals(collector);
  if (status == TML_OK)
    status = tml_collector_pair(collector, join, &self, error);
  free_joiner(&self);
  return status;
}
