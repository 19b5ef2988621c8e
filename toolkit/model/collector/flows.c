/* Binds flow steps to durations, and joins them into chains by their category, name and id. */
#include "toolkit/model/collector/flows.h"

#include "toolkit/base/siphash.h"
#include "toolkit/model/collector/nest.h"

#include <stdlib.h>

/* A step with its duration, whose ordinal is 0 if there is none. */
typedef struct bound_step {
  tml_stored *stored; /* NULL once it is chained. */
  tml_open_duration parent;
  uint64_t key;            /* That of its chain. */
  uint32_t category, name; /* Ids in the linker's names. */
} bound_step;

typedef struct chain {
  uint64_t key, id;
  uint32_t category, name; /* Ids in the linker's names. */
  bool is_open;
  uint32_t end_place; /* Once it has ended: in the linker's ring. */
  /* The last step that was no end. */
  uint32_t thread;
  uint64_t ordinal;
  int64_t time;
  tml_open_duration parent;
} chain;

typedef struct thread {
  tml_nest nest;
  tml_open_duration first; /* Of the durations that started last, the outermost. */
  tml_sorter waiting;      /* Steps that point at a duration to come. */
} thread;

typedef struct tml_linker {
  tml_collector *collector;
  tml_step_use use;
  tml_sorter linked;
  thread *threads; /* By their place in the model. */
  size_t thread_count;
  bound_step *steps; /* Of this moment, in the order of the input. */
  size_t step_count, step_capacity;
  tml_keyed chains; /* The open ones and those that may fan out, by a hash. */
  tml_strings names;
  tml_map taken_ids;
  uint64_t spare_id;
  tml_error *error;
  uint32_t next_end;
  uint64_t ended[TML_MAX_ENDED_FLOWS]; /* A ring of the keys of chains that may fan out. */
} linker;

static thread *thread_of(const linker *self, const tml_stored *stored) {
  return &self->threads[tml_collector_thread(self->collector, stored->thread)->place];
}

static tml_status put_step(linker *self, tml_stored *step, const tml_open_duration *parent) {
  if (self->use == TML_STEP_COUNTED) {
    tml_collector_thread(self->collector, step->thread)->tallies[TML_EVENT_FLOW]++;
    return TML_OK;
  }
  bool goes_with_parent = parent->ordinal && self->use == TML_STEP_BEFORE_PARENT;
  step->parent = parent->ordinal;
  step->parent_rank = goes_with_parent ? tml_duration_rank(parent->end - parent->start) : 0;
  step->event.delay =
      step->event.flags & TML_BINDS_NEXT && parent->ordinal ? parent->start - step->event.start : 0;
  if (!parent->ordinal)
    step->event.flags |= TML_UNBOUND;
  return tml_stored_sort(&self->linked, step, goes_with_parent ? parent->start : step->event.start,
                         self->error);
}

static tml_status release_waiting(linker *self, thread *owner, const tml_open_duration *next) {
  tml_sorter *waiting = &owner->waiting;
  tml_status status = tml_sorter_rewind(waiting, self->error);
  while (status == TML_OK && waiting->current) {
    tml_stored step;
    tml_stored_unpack(waiting->current, &step);
    if ((status = put_step(self, &step, next)) == TML_OK)
      status = tml_sorter_advance(waiting, self->error);
  }
  tml_sorter_free(waiting);
  return status;
}

static tml_status add_duration(linker *self, tml_stored *duration) {
  thread *owner = thread_of(self, duration);
  if (!tml_nest_add(&owner->nest, duration))
    return tml_fail_no_memory(self->error);
  if (!owner->first.ordinal || owner->first.start != duration->event.start)
    owner->first = owner->nest.open[owner->nest.depth - 1];
  return owner->waiting.count ? release_waiting(self, owner, &owner->first) : TML_OK;
}

static bool points_ahead(const tml_stored *step) {
  return (step->event.flags & (TML_BINDS_NEXT | TML_UNBOUND)) == TML_BINDS_NEXT;
}

/* `before` is the event of this moment that the input has before the step, or NULL. */
static tml_open_duration find_parent(linker *self, const tml_stored *step,
                                     const tml_stored *before) {
  static const tml_open_duration none;
  thread *owner = thread_of(self, step);
  if (step->event.flags & TML_UNBOUND)
    return none;
  if (points_ahead(step))
    return owner->first.start == step->event.start ? owner->first : none;
  if (!(step->notes & TML_NOTE_BOUND)) {
    const tml_open_duration *parent = tml_nest_find_parent(&owner->nest, step);
    return parent ? *parent : none;
  }
  if (!before || before->ordinal + 1 != step->ordinal)
    return none;
  const tml_event *span = &before->event;
  return (tml_open_duration){span->start, span->start + span->duration, .ordinal = before->ordinal};
}

static bool find_key(linker *self, bound_step *bound) {
  const tml_stored *step = bound->stored;
  const tml_event *event = &step->event;
  if (tml_strings_intern(&self->names, event->category, &bound->category) != TML_OK ||
      tml_strings_intern(&self->names, event->name, &bound->name) != TML_OK)
    return false;
  unsigned notes = step->notes & (TML_NOTE_BY_ID | TML_NOTE_LOCAL);
  uint32_t place = tml_collector_thread(self->collector, step->thread)->place;
  uint64_t pid = notes & TML_NOTE_LOCAL ? self->collector->model.threads[place].pid : 0;
  uint64_t names = notes & TML_NOTE_BY_ID ? 0 : (uint64_t)bound->category << 32 | bound->name;
  bound->key = tml_siphash_pair((tml_siphash_key){notes, names}, pid, event->id);
  return true;
}

/* A chain keeps the id that the trace gave it, unless an earlier chain has that, or may have. */
static bool take_id(linker *self, uint64_t *id) {
  if (self->use == TML_STEP_COUNTED)
    return true;
  bool is_full = self->taken_ids.count == TML_MAX_KEPT_FLOW_IDS;
  if (is_full)
    *id = self->spare_id++;
  while (tml_map_get(&self->taken_ids, *id))
    *id = self->spare_id++;
  return is_full || tml_map_put(&self->taken_ids, *id, 1) == TML_OK;
}

static chain *start_chain(linker *self, const bound_step *start) {
  chain *started = tml_keyed_obtain(&self->chains, start->key);
  if (!started)
    return NULL;
  *started =
      (chain){start->key, start->stored->event.id, start->category, start->name, .is_open = true};
  return take_id(self, &started->id) ? started : NULL;
}

/* All steps of a chain take its id and its names, so that any format can match them again. */
static void join_chain(const linker *self, const chain *joined, tml_stored *step) {
  step->event.id = joined->id;
  step->event.category = tml_strings_get(&self->names, joined->category);
  step->event.name = tml_strings_get(&self->names, joined->name);
}

/* A further end gets a chain of its own, which starts where the last arrow did. */
static tml_status fan_out(linker *self, chain *ended) {
  tml_stored start = {{TML_EVENT_FLOW, .start = ended->time},
                      .thread = ended->thread,
                      .ordinal = ended->ordinal = ++self->collector->ordinal};
  if (!take_id(self, &ended->id))
    return tml_fail_no_memory(self->error);
  join_chain(self, ended, &start);
  return put_step(self, &start, &ended->parent);
}

/* Forgetting the oldest chain may move this one. */
static void remember_end(linker *self, chain *ended) {
  uint32_t place = self->next_end++ % TML_MAX_ENDED_FLOWS;
  chain *oldest = tml_keyed_find(&self->chains, self->ended[place]);
  self->ended[place] = ended->key;
  ended->end_place = place;
  if (oldest && oldest != ended && !oldest->is_open && oldest->end_place == place)
    tml_keyed_remove(&self->chains, oldest);
}

static tml_status extend_chain(linker *self, chain *joined, bound_step *bound) {
  tml_stored *step = bound->stored;
  bound->stored = NULL;
  join_chain(self, joined, step);
  step->previous = joined->ordinal;
  joined->is_open = step->event.phase != TML_FLOW_END;
  if (joined->is_open) {
    joined->thread = step->thread;
    joined->ordinal = step->ordinal;
    joined->time = step->event.start;
    joined->parent = bound->parent;
  } else if (step->notes & TML_NOTE_FANS_OUT) {
    remember_end(self, joined);
  } else {
    tml_keyed_remove(&self->chains, joined);
  }
  return points_ahead(step) && !bound->parent.ordinal && self->use != TML_STEP_COUNTED
             ? tml_stored_sort(&thread_of(self, step)->waiting, step, step->event.start,
                               self->error)
             : put_step(self, step, &bound->parent);
}

/* A start needs its key to have no open chain, and any other step needs one. */
static tml_status try_step(linker *self, bound_step *bound, bool may_fan_out) {
  const tml_event *event = &bound->stored->event;
  chain *found = tml_keyed_find(&self->chains, bound->key);
  bool is_open = found && found->is_open;
  if (event->phase == TML_FLOW_START && !is_open) {
    found = start_chain(self, bound);
    return found ? extend_chain(self, found, bound) : tml_fail_no_memory(self->error);
  }
  if (event->phase == TML_FLOW_START || !found || (!is_open && !may_fan_out))
    return TML_OK;
  tml_status status = is_open ? TML_OK : fan_out(self, found);
  return status == TML_OK ? extend_chain(self, found, bound) : status;
}

/* A file's order says little of steps at the same time on different threads. So open chains go on
 * and end first, then new ones start, go on and end, and last of all ended ones fan out. */
static tml_status chain_steps(linker *self) {
  static const tml_flow_phase passes[] = {TML_FLOW_STEP, TML_FLOW_END, TML_FLOW_START,
                                          TML_FLOW_STEP, TML_FLOW_END, TML_FLOW_END};
  for (size_t pass = 0; pass < TML_COUNT(passes); pass++)
    for (size_t i = 0; i < self->step_count; i++)
      if (self->steps[i].stored && self->steps[i].stored->event.phase == passes[pass] &&
          try_step(self, &self->steps[i], pass + 1 == TML_COUNT(passes)) != TML_OK)
        return self->error->status;
  for (size_t i = 0; i < self->step_count; i++)
    if (self->steps[i].stored)
      tml_losses_add(self->collector->losses,
                     self->steps[i].stored->event.phase == TML_FLOW_START
                         ? "starts of a flow that is already open, dropped"
                         : "flow steps with no start, dropped",
                     1);
  return TML_OK;
}

/* The ends that follow a dropped start must not fan out of an older chain with its key. */
static void drop_step(linker *self, const bound_step *step) {
  chain *older = tml_keyed_find(&self->chains, step->key);
  if (older && !older->is_open && step->stored->event.phase == TML_FLOW_START)
    tml_keyed_remove(&self->chains, older);
  tml_losses_add(self->collector->losses, "flow steps outside any duration, dropped", 1);
}

static tml_status link_steps(linker *self, tml_moment *moment) {
  tml_moment_sort_by_ordinal(moment);
  self->step_count = 0;
  for (size_t i = 0; i < moment->count; i++) {
    tml_stored *step = &moment->order[i]->stored;
    if (step->event.kind != TML_EVENT_FLOW)
      continue;
    const tml_stored *before = i ? &moment->order[i - 1]->stored : NULL;
    bound_step bound = {step, .parent = find_parent(self, step, before)};
    if (!find_key(self, &bound) ||
        !TML_RESERVE(self->steps, self->step_capacity, self->step_count + 1))
      return tml_fail_no_memory(self->error);
    if (bound.parent.ordinal || step->event.flags & (TML_BINDS_NEXT | TML_UNBOUND))
      self->steps[self->step_count++] = bound;
    else
      drop_step(self, &bound);
  }
  return chain_steps(self);
}

tml_status tml_linker_take(linker *self, tml_moment *moment, tml_error *error) {
  tml_status status = TML_OK;
  bool has_steps = false;
  self->error = error;
  for (size_t i = 0; !moment->count && status == TML_OK && i < self->thread_count; i++)
    status = release_waiting(self, &self->threads[i], &(tml_open_duration){0});
  tml_moment_sort_for_nesting(moment);
  for (size_t i = 0; status == TML_OK && i < moment->count; i++) {
    tml_stored *stored = &moment->order[i]->stored;
    has_steps |= stored->event.kind == TML_EVENT_FLOW;
    if (stored->event.kind == TML_EVENT_DURATION)
      status = add_duration(self, stored);
  }
  return status == TML_OK && has_steps ? link_steps(self, moment) : status;
}

linker *tml_linker_new(tml_collector *collector, tml_step_use use) {
  linker *self = calloc(1, sizeof *self);
  if (!self || !(self->threads = calloc(collector->model.thread_count, sizeof(thread)))) {
    free(self);
    return NULL;
  }
  self->collector = collector;
  self->use = use;
  self->thread_count = collector->model.thread_count;
  self->linked.memory = collector->steps.memory;
  self->chains = TML_KEYED(chain);
  self->spare_id = UINT64_C(1) << 48;
  return self;
}

void tml_linker_free(linker *self) {
  if (!self)
    return;
  for (size_t i = 0; i < self->thread_count; i++) {
    tml_nest_free(&self->threads[i].nest);
    tml_sorter_free(&self->threads[i].waiting);
  }
  tml_sorter_free(&self->linked);
  free(self->threads);
  free(self->steps);
  tml_keyed_free(&self->chains);
  tml_strings_free(&self->names);
  tml_map_free(&self->taken_ids);
  free(self);
}

tml_status tml_link_flows(tml_collector *collector, tml_step_use use, tml_error *error) {
  if (!collector->steps.count)
    return TML_OK;
  linker *self = tml_linker_new(collector, use);
  if (!self)
    return tml_fail_no_memory(error);
  tml_moment moment = {0};
  tml_status status = tml_moment_rewind(collector, error);
  do
    if (status == TML_OK && (status = tml_moment_read(&moment, collector, error)) == TML_OK)
      status = tml_linker_take(self, &moment, error);
  while (status == TML_OK && moment.count);
  tml_sorter unlinked = collector->steps;
  collector->steps = self->linked;
  self->linked = unlinked;
  tml_linker_free(self);
  tml_moment_free(&moment);
  return status;
}
