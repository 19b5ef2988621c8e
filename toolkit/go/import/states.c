/* The states of goroutines. A goroutine's group is its outermost function, which only a stack
 * shows, so the states before its first stack are held back until then. */
#include "toolkit/go/import/importer.h"

#include <stdlib.h>

typedef struct state {
  int64_t start, end;
  unsigned flags;
  uint32_t name; /* An id in the consumer's strings. */
  uint32_t stack, waker_stack;
  uint64_t waker;
} state;

struct go_held_states {
  size_t count, capacity;
  state states[];
};

static uint32_t name_state(go_importer *self, tml_go_goroutine_state which, uint32_t reason) {
  static const char *const names[] = {[TML_GO_GOROUTINE_RUNNABLE] = "runnable",
                                      [TML_GO_GOROUTINE_RUNNING] = "running",
                                      [TML_GO_GOROUTINE_WAITING] = "waiting",
                                      [TML_GO_GOROUTINE_SYSCALL] = "syscall"};
  uint64_t key = (uint64_t)reason << 32 | which;
  uint32_t name = (uint32_t)tml_map_get(&self->state_names, key);
  if (name)
    return name;
  name = tml_go_import_symbol(self, tml_go_import_phrase(self, names[which], reason));
  tml_go_import_check(self, name && tml_map_put(&self->state_names, key, name) == TML_OK);
  return name;
}

static void send_state(go_importer *self, const go_goroutine *goroutine, const state *sent) {
  const tml_strings *strings = &self->consumer->symbols->strings;
  tml_event *event = &self->state_event;
  tml_arg waker = go_number_arg("ended by", sent->waker);
  event->kind = TML_EVENT_STATE;
  event->flags = sent->flags;
  event->start = sent->start;
  event->duration = sent->end - sent->start;
  event->id = goroutine->id;
  event->category = tml_strings_get(strings, goroutine->function);
  event->name = tml_strings_get(strings, sent->name);
  event->weight = self->measures ? (uint64_t)goroutine->function << 32 | sent->name : 0;
  event->stack = sent->stack;
  event->end_stack = sent->waker_stack;
  event->args = sent->waker ? &waker : NULL;
  event->arg_count = sent->waker != 0;
  tml_go_send(self, 0, event);
  event->args = NULL;
}

void tml_go_release_states(go_importer *self, go_goroutine *goroutine) {
  for (size_t i = 0; goroutine->held && i < goroutine->held->count; i++)
    send_state(self, goroutine, &goroutine->held->states[i]);
  free(goroutine->held);
  goroutine->held = NULL;
}

/* Any goroutine that blocks or is preempted shows a stack, so few states come before one. */
static void hold_state(go_importer *self, go_goroutine *goroutine, const state *added) {
  struct go_held_states *held = goroutine->held;
  size_t count = held ? held->count : 0;
  if (!held || count == held->capacity) {
    size_t capacity = 2 * count + 4;
    held = realloc(held, sizeof *held + capacity * sizeof *held->states);
    tml_go_import_check(self, held != NULL);
    if (!held)
      return;
    held->capacity = capacity;
    goroutine->held = held;
  }
  held->states[count] = *added;
  held->count = count + 1;
}

static void pass_state(go_importer *self, go_goroutine *goroutine, const state *ended,
                       bool is_last) {
  if (goroutine->function || is_last)
    send_state(self, goroutine, ended);
  else
    hold_state(self, goroutine, ended);
}

static const tml_go_goroutine_state plain_states[] = {
    TML_GO_GOROUTINE_RUNNABLE, TML_GO_GOROUTINE_RUNNING, TML_GO_GOROUTINE_SYSCALL};

static void pass_total(go_importer *self, go_goroutine *goroutine, size_t index, bool is_last) {
  go_total *total = &goroutine->totals[index];
  tml_go_goroutine_state which =
      index < TML_COUNT(plain_states) ? plain_states[index] : TML_GO_GOROUTINE_WAITING;
  if (total->time)
    pass_state(self, goroutine,
               &(state){0, total->time - 1, .name = name_state(self, which, total->reason)},
               is_last);
  total->time = 0;
}

void tml_go_send_totals(go_importer *self, go_goroutine *goroutine) {
  for (size_t i = 0; i < GO_TOTALS; i++)
    pass_total(self, goroutine, i, true);
}

/* Waits share a few totals, by the remainder of their reason. */
static void add_to_total(go_importer *self, go_goroutine *goroutine) {
  size_t index = goroutine->state == TML_GO_GOROUTINE_RUNNABLE  ? GO_TOTAL_RUNNABLE
                 : goroutine->state == TML_GO_GOROUTINE_RUNNING ? GO_TOTAL_RUNNING
                                                                : GO_TOTAL_SYSCALL;
  if (goroutine->state == TML_GO_GOROUTINE_WAITING) {
    index = GO_TOTAL_WAITING + goroutine->reason % (GO_TOTALS - GO_TOTAL_WAITING);
    if (goroutine->totals[index].reason != goroutine->reason)
      pass_total(self, goroutine, index, false);
    goroutine->totals[index].reason = goroutine->reason;
  }
  go_add_time(&goroutine->totals[index], self->now - goroutine->since);
}

/* Timers and the network are polled by whichever goroutine happens to pass, which is no cause. */
static void find_cause(go_importer *self, const go_goroutine *goroutine, state *ended) {
  tml_bytes reason = tml_strings_get(&self->words, goroutine->reason);
  bool is_waiting = goroutine->state == TML_GO_GOROUTINE_WAITING;
  if (goroutine->state != TML_GO_GOROUTINE_RUNNING)
    ended->stack = goroutine->stack;
  if (!self->event || !is_waiting || ended->end < self->now ||
      tml_bytes_equal(reason, TML_TEXT("network")) || tml_bytes_equal(reason, TML_TEXT("sleep")))
    return;
  ended->waker = go_number_or_0(self->event->goroutine);
  ended->waker_stack = tml_go_import_stack(self, self->event->stack);
}

void tml_go_end_state(go_importer *self, go_goroutine *goroutine, bool is_last) {
  if (self->adds_up && goroutine->state) {
    add_to_total(self, goroutine);
    return;
  }
  const go_focus *focus = &self->focus;
  bool explains = self->consumer->wants & TML_WANT_CAUSES;
  if (!goroutine->state || !go_shows(self, explains ? NULL : goroutine, goroutine->since))
    return;
  state ended = {
      goroutine->since > focus->start ? goroutine->since : focus->start,
      self->now < focus->end ? self->now : focus->end,
      .name = name_state(self, goroutine->state,
                         goroutine->state == TML_GO_GOROUTINE_WAITING ? goroutine->reason : 0)};
  if (explains) {
    ended.flags = tml_go_task_flags(self, goroutine);
    find_cause(self, goroutine, &ended);
  }
  pass_state(self, goroutine, &ended, is_last);
}
