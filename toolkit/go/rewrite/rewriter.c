/* Events on their way to the writer: those of a trace, fitted to a version, and a job's own. */
#include "toolkit/go/rewrite/rewriter.h"

#include "toolkit/go/read/reader_parts.h"

#include <inttypes.h>
#include <stdlib.h>

tml_go_rewriter tml_go_rewriter_open(tml_sink *out, uint32_t version, tml_losses *losses,
                                     tml_error *error) {
  tml_go_rewriter rewriter = {.losses = losses, .error = error};
  rewriter.status = tml_go_writer_open(&rewriter.writer, out, version, error);
  if (rewriter.status == TML_OK) {
    rewriter.writer->is_synced_by_caller = true;
    rewriter.writer->batches.tables.trusts_aliases = true;
  }
  return rewriter;
}

tml_status tml_go_rewriter_close(tml_go_rewriter *rewriter, tml_status input) {
  tml_status status = rewriter->status != TML_OK ? rewriter->status
                      : input == TML_END         ? TML_OK
                                                 : input;
  tml_error failure;
  if ((status == TML_OK || (status == TML_TRUNCATED && rewriter->writer->state.generation)) &&
      tml_go_writer_finish(rewriter->writer, &failure) != TML_OK) {
    *rewriter->error = failure;
    status = failure.status;
  }
  tml_go_writer_close(rewriter->writer);
  rewriter->writer = NULL;
  return status;
}

static void insert_event(tml_go_rewriter *rewriter, const tml_go_event *event) {
  if (rewriter->status == TML_OK)
    rewriter->status = tml_go_writer_insert(rewriter->writer, event, rewriter->error);
}

static bool can_hold(const tml_go_rewriter *rewriter, uint32_t which) {
  return tml_go_version_has(&rewriter->writer->batches.params, which);
}

static void pass_sync(tml_go_rewriter *rewriter, tml_go_event event) {
  tml_go_sync *sync = &event.sync;
  tml_go_interned_forget_aliases(&rewriter->writer->batches.tables);
  if (!can_hold(rewriter, TML_GO2_EXPERIMENTAL_BATCH)) {
    tml_losses_add(rewriter->losses, "experimental batches dropped, which need Go 1.23",
                   sync->batches.count);
    sync->batches.count = 0;
  }
  if (!can_hold(rewriter, TML_GO2_CLOCK_SNAPSHOT)) {
    tml_losses_add(rewriter->losses, "clock snapshots dropped, which need Go 1.25",
                   sync->has_clocks);
    sync->has_clocks = false;
  } else if (sync->frequency && !sync->has_clocks) {
    tml_losses_add(rewriter->losses, "generations had no clock snapshot, and got one of zeros", 1);
  }
  insert_event(rewriter, &event);
}

/* The creator steps aside for the few nanoseconds in which the new goroutine starts and blocks. */
static void pass_blocked_creation(tml_go_rewriter *rewriter, tml_go_event event) {
  tml_id thread = event.thread, creator = event.goroutine;
  tml_id created = event.goroutine_transition.goroutine;
  event.goroutine_transition.to = TML_GO_GOROUTINE_RUNNABLE;
  insert_event(rewriter, &event);
  if (!tml_id_is_none(creator))
    tml_go_synthesize_goroutine(rewriter, thread, creator, TML_GO_GOROUTINE_RUNNING,
                                TML_GO_GOROUTINE_RUNNABLE);
  tml_go_synthesize_goroutine(rewriter, thread, created, TML_GO_GOROUTINE_RUNNABLE,
                              TML_GO_GOROUTINE_RUNNING);
  tml_go_synthesize_goroutine(rewriter, thread, created, TML_GO_GOROUTINE_RUNNING,
                              TML_GO_GOROUTINE_WAITING);
  if (!tml_id_is_none(creator))
    tml_go_synthesize_goroutine(rewriter, thread, creator, TML_GO_GOROUTINE_RUNNABLE,
                                TML_GO_GOROUTINE_RUNNING);
  tml_losses_add(rewriter->losses,
                 "goroutines created blocked, which needs Go 1.23, now start and block at once", 1);
}

static void pass_without_stack(tml_go_rewriter *rewriter, tml_go_event event) {
  event.stack = event.goroutine_transition.stack = (tml_calls){0};
  insert_event(rewriter, &event);
  tml_losses_add(rewriter->losses, "stacks of goroutine statuses dropped, which need Go 1.23", 1);
}

/* The reader knows what the event does not say: whether the proc is in a syscall. */
static void pass_first_proc_status(tml_go_rewriter *rewriter, const tml_go_event *event) {
  insert_event(rewriter, event);
  if (rewriter->status == TML_OK)
    tml_go_correct_guess(rewriter->writer, tml_go_state_proc(&rewriter->reader->v2.state,
                                                             event->proc_transition.proc));
}

static bool is_blocked_creation(const tml_go_event *event) {
  return event->kind == TML_GO_GOROUTINE_TRANSITION &&
         event->goroutine_transition.from == TML_GO_GOROUTINE_NOT_EXIST &&
         event->goroutine_transition.to == TML_GO_GOROUTINE_WAITING;
}

void tml_go_rewriter_pass(tml_go_rewriter *rewriter, const tml_go_event *event) {
  if (rewriter->status != TML_OK)
    return;
  if (event->kind == TML_GO_SYNC)
    pass_sync(rewriter, *event);
  else if (event->kind == TML_GO_EXPERIMENTAL && !can_hold(rewriter, event->origin))
    tml_losses_add(rewriter->losses, "experimental events dropped, which need Go 1.23", 1);
  else if (is_blocked_creation(event) && !can_hold(rewriter, TML_GO2_GO_CREATE_BLOCKED))
    pass_blocked_creation(rewriter, *event);
  else if (tml_go_is_goroutine_status(event) && event->stack.count &&
           !can_hold(rewriter, TML_GO2_GO_STATUS_STACK))
    pass_without_stack(rewriter, *event);
  else if (tml_go_is_first_proc_status(event) && rewriter->reader)
    pass_first_proc_status(rewriter, event);
  else
    insert_event(rewriter, event);
}

void tml_go_synthesize(tml_go_rewriter *rewriter, tml_id thread, tml_go_event event) {
  if (rewriter->status != TML_OK)
    return;
  const tml_go_thread *state = tml_go_state_thread(&rewriter->writer->state, thread);
  if (!state) {
    rewriter->status = tml_fail_no_memory(rewriter->error);
    return;
  }
  event.time = rewriter->time;
  event.thread = thread;
  event.proc = tml_go_proc_of(state);
  event.goroutine = state->goroutine;
  insert_event(rewriter, &event);
}

void tml_go_synthesize_change(tml_go_rewriter *rewriter, tml_id thread,
                              tml_go_goroutine_transition change) {
  tml_go_event event = {
      .kind = TML_GO_GOROUTINE_TRANSITION, .stack = change.stack, .goroutine_transition = change};
  if (rewriter->status == TML_OK && tml_go_is_goroutine_status(&event) &&
      !can_hold(rewriter, TML_GO2_GO_STATUS_STACK))
    event.stack = event.goroutine_transition.stack = (tml_calls){0};
  tml_go_synthesize(rewriter, thread, event);
}

void tml_go_synthesize_goroutine(tml_go_rewriter *rewriter, tml_id thread, tml_id goroutine,
                                 tml_go_goroutine_state from, tml_go_goroutine_state to) {
  tml_go_synthesize_change(
      rewriter, thread,
      (tml_go_goroutine_transition){.goroutine = goroutine, .from = from, .to = to});
}

void tml_go_synthesize_proc(tml_go_rewriter *rewriter, tml_id thread, tml_id proc,
                            tml_go_proc_state from, tml_go_proc_state to) {
  /* An origin says that a stop is one of its own, which the writer need not hold back. */
  tml_go_synthesize(rewriter, thread,
                    (tml_go_event){.kind = TML_GO_PROC_TRANSITION,
                                   .origin = from == TML_GO_PROC_RUNNING ? TML_GO2_PROC_STOP : 0,
                                   .proc_transition = {proc, from, to}});
}

tml_go_goroutine_state tml_go_state_of(const tml_go_goroutine *goroutine) {
  if (!goroutine)
    return TML_GO_GOROUTINE_NOT_EXIST;
  switch (goroutine->status) {
  case TML_GO2_GSTATUS_RUNNABLE:
    return TML_GO_GOROUTINE_RUNNABLE;
  case TML_GO2_GSTATUS_RUNNING:
    return TML_GO_GOROUTINE_RUNNING;
  case TML_GO2_GSTATUS_SYSCALL:
    return TML_GO_GOROUTINE_SYSCALL;
  default:
    return TML_GO_GOROUTINE_WAITING;
  }
}

static int compare_map_keys(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
  return (left > right) - (left < right);
}

uint64_t *tml_go_sorted_keys(tml_go_rewriter *rewriter, const tml_map *map) {
  uint64_t *keys = rewriter->status == TML_OK ? calloc(map->count + 1, sizeof *keys) : NULL;
  if (!keys) {
    rewriter->status =
        rewriter->status == TML_OK ? tml_fail_no_memory(rewriter->error) : rewriter->status;
    return NULL;
  }
  for (size_t i = 0, count = 0; i < map->capacity; i++)
    if (map->entries[i].value)
      keys[count++] = map->entries[i].key;
  qsort(keys, map->count, sizeof *keys, compare_map_keys);
  return keys;
}

tml_status tml_go_refuse_old(uint32_t version, const char *action, const char *advice,
                             tml_error *error) {
  if (version >= tml_go2_format.versions[0])
    return TML_OK;
  return tml_fail(error, TML_INVALID, 0, "a Go 1.%" PRIu32 " trace cannot be %s: %s", version,
                  action, advice);
}
