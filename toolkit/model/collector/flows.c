/* Binds flow steps to durations, and joins them into chains by their category, name and id. */
#include "toolkit/base/siphash.h"
#include "toolkit/model/collector/moment.h"
#include "toolkit/model/collector/nest.h"

#include <stdlib.h>

/* A step with its duration, whose ordinal is 0 if there is none. */
typedef struct bound_step {
  tml_stored *stored; /* NULL once it is chained. */
  tml_open_duration parent;
} bound_step;

typedef struct chain {
  uint64_t key, id;
  uint32_t category, name; /* Ids in the linker's names. */
  bool is_open;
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

typedef struct linker {
  tml_collector *collector;
  bool is_for_stream;
  tml_sorter linked;
  tml_moment moment;
  thread *threads;   /* By their place in the model. */
  bound_step *steps; /* Of this moment, in the order of the input. */
  size_t step_count, step_capacity;
  tml_keyed chains; /* The open ones and those that may fan out, by a hash. */
  tml_strings names;
  tml_map taken_ids;
  uint64_t spare_id;
  tml_error *error;
} linker;

static thread *thread_of(const linker *self, const tml_stored *stored) {
  return &self->threads[tml_collector_thread(self->collector, stored->thread)->place];
}

static tml_status put_step(linker *self, tml_stored *step, const tml_open_duration *parent) {
  bool goes_with_parent = parent->ordinal && self->is_for_stream;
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

static uint64_t key_of(const linker *self, const tml_stored *step) {
  const tml_event *event = &step->event;
  unsigned notes = step->notes & (TML_NOTE_BY_ID | TML_NOTE_LOCAL);
  uint32_t place = tml_collector_thread(self->collector, step->thread)->place;
  uint64_t pid = notes & TML_NOTE_LOCAL ? self->collector->model.threads[place].pid : 0;
  uint64_t key = tml_siphash_pair((tml_siphash_key){notes, 0}, pid, event->id);
  if (notes & TML_NOTE_BY_ID)
    return key;
  key = tml_siphash((tml_siphash_key){key, 0}, event->category);
  return tml_siphash((tml_siphash_key){key, 0}, event->name);
}

/* A chain keeps the id that the trace gave it, unless an earlier chain has that. */
static bool take_id(linker *self, uint64_t *id) {
  while (tml_map_get(&self->taken_ids, *id))
    *id = self->spare_id++;
  return tml_map_put(&self->taken_ids, *id, 1) == TML_OK;
}

static chain *start_chain(linker *self, uint64_t key, const tml_event *start) {
  chain *started = tml_keyed_obtain(&self->chains, key);
  if (!started)
    return NULL;
  *started = (chain){key, start->id, .is_open = true};
  return take_id(self, &started->id) &&
                 tml_strings_intern(&self->names, start->category, &started->category) == TML_OK &&
                 tml_strings_intern(&self->names, start->name, &started->name) == TML_OK
             ? started
             : NULL;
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
  } else if (!(step->notes & TML_NOTE_FANS_OUT)) {
    tml_keyed_remove(&self->chains, joined);
  }
  return points_ahead(step) && !bound->parent.ordinal
             ? tml_stored_sort(&thread_of(self, step)->waiting, step, step->event.start,
                               self->error)
             : put_step(self, step, &bound->parent);
}

/* A start needs its key to have no open chain, and any other step needs one. */
static tml_status try_step(linker *self, bound_step *bound, bool may_fan_out) {
  const tml_event *event = &bound->stored->event;
  uint64_t key = key_of(self, bound->stored);
  chain *found = tml_keyed_find(&self->chains, key);
  bool is_open = found && found->is_open;
  if (event->phase == TML_FLOW_START && !is_open) {
    found = start_chain(self, key, event);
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
static void drop_step(linker *self, const tml_stored *step) {
  chain *older = tml_keyed_find(&self->chains, key_of(self, step));
  if (older && !older->is_open && step->event.phase == TML_FLOW_START)
    tml_keyed_remove(&self->chains, older);
  tml_losses_add(self->collector->losses, "flow steps outside any duration, dropped", 1);
}

static tml_status link_moment(linker *self) {
  tml_moment *moment = &self->moment;
  tml_moment_sort_for_nesting(moment);
  for (size_t i = 0; i < moment->count; i++)
    if (moment->order[i]->stored.event.kind == TML_EVENT_DURATION &&
        add_duration(self, &moment->order[i]->stored) != TML_OK)
      return self->error->status;
  tml_moment_sort_by_ordinal(moment);
  self->step_count = 0;
  for (size_t i = 0; i < moment->count; i++) {
    tml_stored *step = &moment->order[i]->stored;
    if (step->event.kind != TML_EVENT_FLOW)
      continue;
    tml_open_duration parent = find_parent(self, step, i ? &moment->order[i - 1]->stored : NULL);
    if (!parent.ordinal && !(step->event.flags & (TML_BINDS_NEXT | TML_UNBOUND)))
      drop_step(self, step);
    else if (TML_RESERVE(self->steps, self->step_capacity, self->step_count + 1))
      self->steps[self->step_count++] = (bound_step){step, parent};
    else
      return tml_fail_no_memory(self->error);
  }
  return chain_steps(self);
}

static tml_status link_all(linker *self) {
  tml_status status = tml_moment_rewind(self->collector, self->error);
  while (status == TML_OK &&
         (status = tml_moment_read(&self->moment, self->collector, self->error)) == TML_OK &&
         self->moment.count)
    status = link_moment(self);
  for (size_t i = 0; status == TML_OK && i < self->collector->model.thread_count; i++)
    status = release_waiting(self, &self->threads[i], &(tml_open_duration){0});
  return status;
}

tml_status tml_collector_link_flows(tml_collector *collector, bool is_for_stream,
                                    tml_error *error) {
  if (!collector->steps.count)
    return TML_OK;
  linker self = {collector,
                 is_for_stream,
                 .linked.memory = collector->steps.memory,
                 .threads = calloc(collector->model.thread_count, sizeof(thread)),
                 .chains = TML_KEYED(chain),
                 .spare_id = UINT64_C(1) << 48,
                 .error = error};
  if (!self.threads)
    return tml_fail_no_memory(error);
  tml_status status = link_all(&self);
  tml_sorter_free(&collector->steps);
  collector->steps = self.linked;
  for (size_t i = 0; i < collector->model.thread_count; i++) {
    tml_nest_free(&self.threads[i].nest);
    tml_sorter_free(&self.threads[i].waiting);
  }
  free(self.threads);
  free(self.steps);
  tml_moment_free(&self.moment);
  tml_keyed_free(&self.chains);
  tml_strings_free(&self.names);
  tml_map_free(&self.taken_ids);
  return status;
}
