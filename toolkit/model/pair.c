/* Matches begins with ends, on the tracks that builder.h defines. */
#include "toolkit/model/builder.h"

#include <stdlib.h>

/* A stack of open begins for each track, as its top plus 1. Until a begin is closed, its partner
 * is the begin below it. */
typedef struct open_begins {
  uint32_t *of_thread; /* By its id. */
  tml_named of_async;
} open_begins;

static const char *const lone_edges[2][2] = {
    {"ends with no begin, dropped", "begins with no end, dropped"},
    {"async ends with no begin, dropped", "async begins with no end, dropped"}};

static uint32_t *find_top(open_begins *open, const tml_builder *builder, tml_ranked edge) {
  const tml_model_event *events = builder->model.events;
  if (edge.index >= TML_BARE_END || events[edge.index].kind != TML_EVENT_ASYNC)
    return &open->of_thread[edge.thread];
  tml_event event = tml_builder_event_at(builder, edge.index);
  tml_track track = tml_track_of(&event, 0, events[edge.index].category, events[edge.index].name);
  return tml_named_obtain(&open->of_async, tml_bytes_of(&track, sizeof track), NULL);
}

static void close_top(tml_builder *builder, uint32_t *top, tml_ranked end) {
  uint32_t begin = *top - 1;
  if (begin != TML_NO_LINK) {
    *top = builder->partners[begin] + 1;
    builder->partners[begin] = end.index % TML_BARE_END;
  }
  if (end.index < TML_BARE_END) {
    builder->partners[end.index] = begin;
  } else if (begin == TML_NO_LINK) {
    tml_losses_add(builder->losses, lone_edges[0][0], 1);
  } else {
    builder->model.events[begin].duration = end.rank - builder->model.events[begin].start;
    builder->notes[begin] &= (uint8_t)~TML_NOTE_BEGIN;
  }
}

static bool match_edges(tml_builder *builder, open_begins *open) {
  size_t kept = 0;
  for (size_t i = 0; i < builder->live_count; i++) {
    tml_ranked entry = builder->by_time[i];
    unsigned edge = TML_NOTE_END;
    if (entry.index < TML_BARE_END) {
      edge = builder->notes[entry.index] & TML_NOTE_EDGE;
      builder->partners[entry.index] = TML_NO_LINK;
      builder->by_time[kept++] = entry;
    }
    if (!edge)
      continue;
    uint32_t *top = find_top(open, builder, entry);
    if (!top)
      return false;
    if (edge == TML_NOTE_END) {
      close_top(builder, top, entry);
    } else {
      builder->partners[entry.index] = *top - 1;
      *top = entry.index + 1;
    }
  }
  builder->live_count = kept;
  return true;
}

static void unlink_open_begins(uint32_t *partners, const uint32_t *tops, size_t count) {
  for (size_t i = 0; i < count; i++) {
    for (uint32_t begin = tops[i] - 1, below; begin != TML_NO_LINK; begin = below) {
      below = partners[begin];
      partners[begin] = TML_NO_LINK;
    }
  }
}

bool tml_builder_pair(tml_builder *builder) {
  size_t threads = (size_t)builder->threads.keys.count + 1;
  uint32_t *partners = builder->partners = calloc(builder->model.event_count + 1, sizeof *partners);
  open_begins open = {calloc(threads, sizeof(uint32_t)), TML_NAMED(uint32_t)};
  bool ok = partners && open.of_thread && tml_sort_ranked(builder->by_time, builder->live_count) &&
            match_edges(builder, &open);
  if (ok) {
    unlink_open_begins(partners, open.of_thread, threads);
    unlink_open_begins(partners, (uint32_t *)open.of_async.items, tml_named_end(&open.of_async));
  }
  free(open.of_thread);
  tml_named_free(&open.of_async);
  return ok;
}

/* An argument of the end replaces one of the same name. Equal names are one interned string. */
static bool merge_args(tml_builder *builder, tml_run *begin, tml_run end) {
  tml_model *model = &builder->model;
  if (!begin->count || !end.count) {
    *begin = end.count ? end : *begin;
    return true;
  }
  size_t first = model->arg_count;
  tml_map places = {0};
  bool ok = TML_RESERVE(model->args, builder->arg_capacity, first + begin->count + end.count);
  for (uint32_t i = 0; ok && i < begin->count + end.count; i++) {
    tml_arg arg = model->args[i < begin->count ? begin->first + i : end.first + i - begin->count];
    size_t number = (size_t)tml_map_get(&places, (uintptr_t)arg.name.data);
    if (!number) {
      number = ++model->arg_count;
      ok = tml_map_put(&places, (uintptr_t)arg.name.data, number) == TML_OK;
    }
    model->args[number - 1] = arg;
  }
  tml_map_free(&places);
  *begin = (tml_run){(uint32_t)first, (uint32_t)(model->arg_count - first)};
  return ok;
}

static void settle_lone_edge(tml_builder *builder, uint32_t index) {
  tml_model_event *event = &builder->model.events[index];
  const tml_timeline *timeline = &builder->model.timeline;
  bool is_begin = !(builder->notes[index] & TML_NOTE_END);
  if (!builder->keep_open) {
    tml_builder_drop(builder, index, lone_edges[event->kind == TML_EVENT_ASYNC][is_begin]);
  } else if (is_begin) {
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

bool tml_builder_join_pairs(tml_builder *builder) {
  tml_model_event *events = builder->model.events;
  size_t kept = 0;
  for (size_t i = 0; i < builder->live_count; i++) {
    uint32_t index = builder->by_time[i].index, partner = builder->partners[index];
    tml_model_event *event = &events[index];
    tml_ranked entry = builder->by_time[i];
    if (partner == TML_NO_LINK && builder->notes[index] & (TML_NOTE_EDGE | TML_NOTE_UNFINISHED)) {
      settle_lone_edge(builder, index);
      entry.rank = event->start;
    } else if (builder->notes[index] & TML_NOTE_END) {
      builder->notes[index] |= TML_NOTE_DROPPED;
    } else if (builder->notes[index] & TML_NOTE_BEGIN) {
      event->duration = events[partner].start - event->start;
      event->end_stack = events[partner].stack;
      if (!merge_args(builder, &event->args, events[partner].args))
        return false;
    }
    if (!(builder->notes[index] & TML_NOTE_DROPPED))
      builder->by_time[kept++] = entry;
  }
  builder->live_count = kept;
  return tml_sort_ranked(builder->by_time, kept);
}
