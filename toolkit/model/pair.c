/* Matches begins with ends. An end closes the innermost open begin of its thread, or for an async
 * span the innermost with the same process, category, name and id. */
#include "toolkit/model/draft.h"

#include <stdlib.h>

/* Stacks of open begins: one for each thread, and then one for each async key. Until a begin is
 * closed, its partner is the begin below it. */
typedef struct open_begins {
  tml_strings keys;
  uint32_t *tops;
  size_t count, capacity;
} open_begins;

static const char *const lone_edges[2][2] = {
    {"ends with no begin, dropped", "begins with no end, dropped"},
    {"async ends with no begin, dropped", "async begins with no end, dropped"}};

static uint32_t *find_top(open_begins *open, const tml_draft *draft, tml_ranked edge) {
  const tml_model_event *event =
      edge.index < TML_DRAFT_BARE_END ? &draft->model.events[edge.index] : NULL;
  size_t stack = edge.thread;
  if (event && event->kind == TML_EVENT_ASYNC) {
    bool is_global = event->flags & TML_GLOBAL_ID;
    uint64_t key[] = {is_global, is_global ? 0 : draft->threads[edge.thread].thread.pid,
                      (uint64_t)event->category << 32 | event->name, event->id};
    uint32_t id;
    if (tml_strings_intern(&open->keys, tml_bytes_of(key, sizeof key), &id) != TML_OK)
      return NULL;
    stack = (size_t)draft->thread_keys.count + id;
  }
  if (!TML_RESERVE(open->tops, open->capacity, stack + 1))
    return NULL;
  while (open->count <= stack)
    open->tops[open->count++] = TML_NO_LINK;
  return &open->tops[stack];
}

static void close_top(tml_draft *draft, uint32_t *top, tml_ranked end) {
  uint32_t begin = *top;
  if (begin != TML_NO_LINK) {
    *top = draft->partners[begin];
    draft->partners[begin] = end.index % TML_DRAFT_BARE_END;
  }
  if (end.index < TML_DRAFT_BARE_END) {
    draft->partners[end.index] = begin;
  } else if (begin == TML_NO_LINK) {
    tml_losses_add(draft->losses, lone_edges[0][0], 1);
  } else {
    draft->model.events[begin].duration = end.rank - draft->model.events[begin].start;
    draft->notes[begin] &= (uint8_t)~TML_DRAFT_BEGIN;
  }
}

static bool match_edges(tml_draft *draft, open_begins *open) {
  size_t kept = 0;
  for (size_t i = 0; i < draft->live_count; i++) {
    tml_ranked entry = draft->by_time[i];
    unsigned edge = TML_DRAFT_END;
    if (entry.index < TML_DRAFT_BARE_END) {
      edge = draft->notes[entry.index] & TML_DRAFT_EDGE;
      draft->partners[entry.index] = TML_NO_LINK;
      draft->by_time[kept++] = entry;
    }
    if (!edge)
      continue;
    uint32_t *top = find_top(open, draft, entry);
    if (!top)
      return false;
    if (edge == TML_DRAFT_END) {
      close_top(draft, top, entry);
    } else {
      draft->partners[entry.index] = *top;
      *top = entry.index;
    }
  }
  draft->live_count = kept;
  return true;
}

bool tml_draft_pair(tml_draft *draft) {
  uint32_t *partners = draft->partners = calloc(draft->model.event_count + 1, sizeof *partners);
  open_begins open = {0};
  bool ok =
      partners && tml_sort_ranked(draft->by_time, draft->live_count) && match_edges(draft, &open);
  for (size_t i = 0; ok && i < open.count; i++) {
    for (uint32_t begin = open.tops[i], below; begin != TML_NO_LINK; begin = below) {
      below = partners[begin];
      partners[begin] = TML_NO_LINK;
    }
  }
  tml_strings_free(&open.keys);
  free(open.tops);
  return ok;
}

/* An argument of the end replaces one of the same name. Equal names are one interned string. */
static bool merge_args(tml_draft *draft, tml_run *begin, tml_run end) {
  tml_model *model = &draft->model;
  if (!begin->count || !end.count) {
    *begin = end.count ? end : *begin;
    return true;
  }
  size_t first = model->arg_count;
  tml_map places = {0};
  bool ok = TML_RESERVE(model->args, draft->arg_capacity, first + begin->count + end.count);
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

static void settle_lone_edge(tml_draft *draft, uint32_t index) {
  tml_model_event *event = &draft->model.events[index];
  const tml_timeline *timeline = &draft->model.timeline;
  bool is_begin = !(draft->notes[index] & TML_DRAFT_END);
  if (!draft->keep_open) {
    tml_draft_drop(draft, index, lone_edges[event->kind == TML_EVENT_ASYNC][is_begin]);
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

bool tml_draft_join_pairs(tml_draft *draft) {
  tml_model_event *events = draft->model.events;
  size_t kept = 0;
  for (size_t i = 0; i < draft->live_count; i++) {
    uint32_t index = draft->by_time[i].index, partner = draft->partners[index];
    tml_model_event *event = &events[index];
    tml_ranked entry = draft->by_time[i];
    if (partner == TML_NO_LINK && draft->notes[index] & (TML_DRAFT_EDGE | TML_DRAFT_UNFINISHED)) {
      settle_lone_edge(draft, index);
      entry.rank = event->start;
    } else if (draft->notes[index] & TML_DRAFT_END) {
      draft->notes[index] |= TML_DRAFT_DROPPED;
    } else if (draft->notes[index] & TML_DRAFT_BEGIN) {
      event->duration = events[partner].start - event->start;
      event->end_stack = events[partner].stack;
      if (!merge_args(draft, &event->args, events[partner].args))
        return false;
    }
    if (!(draft->notes[index] & TML_DRAFT_DROPPED))
      draft->by_time[kept++] = entry;
  }
  draft->live_count = kept;
  return tml_sort_ranked(draft->by_time, kept);
}
