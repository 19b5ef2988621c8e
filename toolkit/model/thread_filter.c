/* A name counts from when it comes, so a thread that is renamed may pass for a part of its life. */
#include "toolkit/model/thread_filter.h"

#include "toolkit/model/sched.h"
#include "toolkit/model/statistics.h"

#include <stdlib.h>

typedef enum naming { UNNAMED, CHOSEN, NOT_CHOSEN } naming;

typedef struct thread_filter {
  tml_consumer consumer;
  const tml_thread_choice *choice;
  tml_consumer *next;
  tml_named threads; /* A naming, by pid and tid. */
  tml_map processes; /* A naming, by pid. */
  tml_map busy_cpus; /* Those that run a thread that passes. */
  bool has_passed_any;
} thread_filter;

void tml_thread_choice_free(tml_thread_choice *choice) {
  tml_map_free(&choice->pids);
  tml_map_free(&choice->tids);
  tml_strings_free(&choice->names);
}

static bool is_in(const tml_map *set, uint64_t id) {
  return !set->count || tml_map_get(set, id);
}

static bool note_name(thread_filter *self, const tml_event *event) {
  uint64_t key[] = {event->pid, event->tid};
  naming verdict = tml_strings_find(&self->choice->names, event->name) ? CHOSEN : NOT_CHOSEN;
  if (event->kind == TML_EVENT_PROCESS_NAME)
    return tml_map_put(&self->processes, event->pid, verdict) == TML_OK;
  naming *known = tml_named_obtain(&self->threads, tml_bytes_of(key, sizeof key), NULL);
  if (known)
    *known = verdict;
  return known;
}

static bool passes(const thread_filter *self, const tml_event *event) {
  if (!is_in(&self->choice->pids, event->pid) || !is_in(&self->choice->tids, event->tid))
    return false;
  if (!self->choice->names.count)
    return true;
  uint64_t key[] = {event->pid, event->tid};
  uint32_t id = tml_strings_find(&self->threads.keys, tml_bytes_of(key, sizeof key));
  return (id ? *(naming *)tml_named_at(&self->threads, id)
             : tml_map_get(&self->processes, event->pid)) == CHOSEN;
}

/* Of the arguments of a switch between a thread that passes and one that does not, only the state
 * of the first is kept. */
static tml_status take_switch(thread_filter *self, const tml_event *event, tml_error *error) {
  bool comes = passes(self, event), leaves = tml_map_get(&self->busy_cpus, event->cpu);
  tml_map_remove(&self->busy_cpus, event->cpu);
  if (comes && tml_map_put(&self->busy_cpus, event->cpu, true) != TML_OK)
    return tml_fail_no_memory(error);
  if (comes == leaves)
    return comes ? self->next->take(self->next, event, error) : TML_OK;
  tml_event half = *event;
  half.args = leaves ? tml_sched_arg(event, TML_SCHED_STATE) : NULL;
  half.arg_count = half.args != NULL;
  if (comes) {
    half.scheduling =
        (tml_scheduling){0, event->scheduling.priority, TML_PRIORITY_UNKNOWN, TML_THREAD_RUNNING};
  } else {
    half.pid = half.tid = 0;
    half.scheduling.priority = TML_PRIORITY_UNKNOWN;
  }
  self->has_passed_any = true;
  return self->next->take(self->next, &half, error);
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  thread_filter *self = (thread_filter *)consumer;
  bool is_name = event->kind == TML_EVENT_PROCESS_NAME || event->kind == TML_EVENT_THREAD_NAME;
  if (event->kind == TML_EVENT_SWITCH)
    return take_switch(self, event, error);
  if (is_name && event->name.size && !note_name(self, event))
    return tml_fail_no_memory(error);
  if (event->kind == TML_EVENT_STATE)
    return event->flags & TML_FOCUS_EXTENT ? tml_emit(self->next, event, error) : TML_OK;
  if (event->kind == TML_EVENT_PROCESS_NAME ? !is_in(&self->choice->pids, event->pid)
                                            : !passes(self, event))
    return TML_OK;
  self->has_passed_any |= !is_name;
  return tml_emit(self->next, event, error);
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  thread_filter *self = (thread_filter *)consumer;
  if (!self->has_passed_any)
    return tml_fail(error, TML_INVALID, 0, "the threads that were chosen have nothing to show");
  return self->next->finish ? self->next->finish(self->next, timeline, error) : TML_OK;
}

static void close_filter(tml_consumer *consumer) {
  thread_filter *self = (thread_filter *)consumer;
  tml_named_free(&self->threads);
  tml_map_free(&self->processes);
  tml_map_free(&self->busy_cpus);
  free(self);
}

tml_status tml_thread_filter_open(const tml_thread_choice *choice, tml_consumer *next,
                                  tml_consumer **filter, tml_error *error) {
  thread_filter *self = malloc(sizeof *self);
  *filter = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  unsigned wants = (next->wants & ~TML_WANT_TOTALS) | TML_WANT(TML_EVENT_PROCESS_NAME) |
                   TML_WANT(TML_EVENT_THREAD_NAME);
  *self = (thread_filter){{wants, next->symbols, take, finish, close_filter},
                          choice,
                          next,
                          .threads = TML_NAMED(naming)};
  return TML_OK;
}
