/* The writer. Each event takes these steps:
 *
 * 1. The spec's rows lower it to a record, or refuse it.
 * 2. Its context, and whatever else a reader would work out, must agree with the events before it.
 * 3. Its strings and stacks get ids, and supply.c fills in the rest of the record.
 * 4. The reader's rules apply the record, or refuse it.
 * 5. It joins its thread's batch, at a time later than any so far. So readers, which merge threads
 *    by time, give the events back in the order that they came in. */
#include "toolkit/go/write/writer_state.h"

#include <inttypes.h>
#include <stdlib.h>

/* The size of the generations that the writer starts by itself. */
enum { EVENTS_PER_GENERATION = 1 << 20 };

tml_status tml_go_writer_open(tml_go_writer **writer, tml_sink *out, uint32_t version,
                              tml_error *error) {
  *writer = NULL;
  tml_go2_params params;
  tml_status status = tml_go_writable_version(version, &params, error);
  if (status != TML_OK)
    return status;
  *writer = calloc(1, sizeof **writer);
  if (!*writer)
    return tml_fail_no_memory(error);
  tml_go_batches_init(&(*writer)->batches, out, params);
  (*writer)->guesses = TML_KEYED(tml_go_guess);
  return TML_OK;
}

void tml_go_writer_close(tml_go_writer *writer) {
  if (!writer)
    return;
  tml_go_state_free(&writer->state);
  tml_go_links_free(&writer->links);
  tml_go_batches_free(&writer->batches);
  tml_map_free(&writer->ended);
  tml_keyed_free(&writer->guesses);
  free(writer);
}

/* Takes `count` nanoseconds that end at `time`, or the next that are free. Returns the first. */
static uint64_t take_time(tml_go_writer *writer, int64_t time, int64_t count) {
  int64_t first = time - count >= writer->time ? time - count + 1 : writer->time + 1;
  writer->time = first + count - 1;
  writer->event_count += (uint64_t)count;
  return (uint64_t)first;
}

/* Generations */

static tml_status write_generation_start(tml_go_batches *batches, uint64_t time,
                                         const tml_go_sync *sync, tml_error *error) {
  tml_status status = batches->generation ? tml_go_batches_end(batches, error)
                                          : tml_put_header(batches->out, &tml_go2_format,
                                                           batches->params.version, error);
  tml_go2_clock_snapshot clocks = {0};
  if (sync->has_clocks)
    clocks = (tml_go2_clock_snapshot){
        .mono = sync->mono, .sec = (uint64_t)sync->wall_seconds, .nsec = sync->wall_nanoseconds};
  if (status == TML_OK)
    status = tml_go_batches_begin(
        batches, time, sync->has_clocks ? (uint64_t)sync->trace_time : time, clocks, error);
  for (size_t i = 0; i < sync->batches.count && status == TML_OK; i++)
    status = tml_go_batches_put_experiment(batches, &sync->batches.items[i], batches->start, error);
  return status;
}

static tml_status begin_next_generation(tml_go_writer *writer, int64_t time,
                                        const tml_go_sync *sync, tml_error *error) {
  uint64_t start = take_time(writer, time, 1);
  writer->has_pending_sync = false;
  writer->generation_start = writer->event_count;
  tml_map_free(&writer->ended);
  tml_go_state_begin_generation(&writer->state, writer->state.generation + 1);
  return writer->batches.out ? write_generation_start(&writer->batches, start, sync, error)
                             : TML_OK;
}

static tml_status start_plain_generation(tml_go_writer *writer, int64_t time, tml_error *error) {
  static const tml_go_sync plain = {0};
  return begin_next_generation(writer, writer->has_pending_sync ? writer->sync_time : time, &plain,
                               error);
}

/* The end of a stop takes its reason from the table that its begin used, so no stop is split. */
static bool is_generation_due(const tml_go_writer *writer) {
  return !writer->state.generation || writer->has_pending_sync ||
         (!writer->is_synced_by_caller && !writer->world_stops &&
          writer->event_count - writer->generation_start >= EVENTS_PER_GENERATION);
}

/* A Sync that says nothing may be the one that ends the trace, which is not written. */
static tml_status add_sync(tml_go_writer *writer, const tml_go_event *event, tml_error *error) {
  const tml_go_sync *sync = &event->sync;
  writer->is_synced_by_caller = true;
  if (writer->has_pending_sync && start_plain_generation(writer, event->time, error) != TML_OK)
    return error->status;
  if (sync->frequency || sync->has_clocks || sync->batches.count)
    return begin_next_generation(writer, event->time, sync, error);
  writer->has_pending_sync = true;
  writer->sync_time = event->time;
  return TML_OK;
}

/* Records */

static TML_COLD tml_status refuse_record(tml_go_verdict verdict, const tml_go_outcome *outcome,
                                         const tml_go2_record *record, tml_error *error) {
  if (verdict == TML_GO_OUT_OF_MEMORY)
    return tml_fail_no_memory(error);
  char cause[sizeof error->message];
  tml_go_outcome_explain(outcome, cause, sizeof cause);
  tml_fail(error, TML_INVALID, 0, "%s", cause);
  error->record = tml_layout_of(&tml_go2_record_type, record)->name;
  return TML_INVALID;
}

/* Of all that this follows, only a goroutine's end has changed the state, and it is never refused.
 */
static tml_status follow_links(tml_go_writer *writer, const tml_go_event *event, tml_error *error) {
  tml_go_event copy = *event;
  if (tml_go_links_follow(&writer->links, &copy, writer->event_count, error) != TML_OK)
    return error->status;
  if (event->kind == TML_GO_GOROUTINE_TRANSITION &&
      writer->state.generation == writer->state.first_generation &&
      tml_map_put(&writer->ended, tml_id_number(event->goroutine), 1) != TML_OK)
    return tml_fail_no_memory(error);
  return TML_OK;
}

tml_status tml_go_writer_emit(tml_go_writer *writer, tml_go_thread *thread, int64_t time,
                              tml_go2_record *record, const tml_go_event *event, tml_error *error) {
  tml_go_outcome outcome;
  tml_go_verdict verdict = tml_go_state_apply(&writer->state, thread, record, &outcome);
  if (TML_UNLIKELY(verdict != TML_GO_APPLIED))
    return refuse_record(verdict, &outcome, record, error);
  if (event && tml_go_links_concern(event) && follow_links(writer, event, error) != TML_OK)
    return error->status;
  writer->world_stops += record->which == TML_GO2_STW_BEGIN;
  writer->world_stops -= record->which == TML_GO2_STW_END;

  uint64_t first = take_time(writer, time, (int64_t)outcome.count);
  return writer->batches.out
             ? tml_go_batches_add(&writer->batches, tml_id_number(thread->id), first, record, error)
             : TML_OK;
}

static tml_status add_sample(tml_go_writer *writer, const tml_go_event *event,
                             tml_go2_record *record, tml_error *error) {
  record->cpu_sample.time = take_time(writer, event->time, 1);
  record->cpu_sample.m = tml_id_number(event->thread);
  return writer->batches.out ? tml_go_batches_add_sample(&writer->batches, record, error) : TML_OK;
}

/* The end of a cgo callback */

static bool is_stop_under_goroutine(const tml_go_thread *thread, const tml_go_event *event) {
  return event->kind == TML_GO_PROC_TRANSITION && (event->implied || !event->origin) &&
         event->proc_transition.from == TML_GO_PROC_RUNNING &&
         event->proc_transition.to == TML_GO_PROC_IDLE &&
         tml_id_equal(event->proc_transition.proc, event->proc) && thread->proc &&
         !tml_id_is_none(thread->goroutine);
}

/* Writes the stop that was held back, unless the record of `next`, which may be NULL, implies it.
 */
static tml_status release_stop(tml_go_writer *writer, const tml_go_event *next, tml_error *error) {
  tml_go_thread *thread = writer->stopping;
  writer->stopping = NULL;
  if (next && next->kind == TML_GO_GOROUTINE_TRANSITION &&
      next->goroutine_transition.from == TML_GO_GOROUTINE_SYSCALL &&
      next->goroutine_transition.to == TML_GO_GOROUTINE_NOT_EXIST &&
      tml_id_equal(next->thread, thread->id) && tml_id_equal(next->proc, thread->proc->id))
    return TML_OK;
  tml_go_event stop = {.time = writer->stopping_time};
  tml_go2_record record = {.which = TML_GO2_PROC_STOP};
  return tml_go_supply_and_emit(writer, thread, &record, &stop, error);
}

tml_status tml_go_writer_settle(tml_go_writer *writer, tml_error *error) {
  return writer->stopping ? release_stop(writer, NULL, error) : TML_OK;
}

/* Events */

/* Where several records give the same event, the state decides, and not where the event came from.
 * A coroutine switch is written as its three events, so that each of them may come alone. */
static uint32_t choose_origin(const tml_go_writer *writer, const tml_go_event *event) {
  if (event->kind != TML_GO_PROC_TRANSITION)
    return event->origin == TML_GO2_GO_SWITCH || event->origin == TML_GO2_GO_SWITCH_DESTROY
               ? 0
               : event->origin;
  const tml_go_proc_transition *change = &event->proc_transition;
  if (change->from == TML_GO_PROC_RUNNING && change->to == TML_GO_PROC_IDLE)
    return tml_id_equal(change->proc, event->proc) ? TML_GO2_PROC_STOP : TML_GO2_PROC_STEAL;
  if (change->from != TML_GO_PROC_IDLE || change->to != TML_GO_PROC_IDLE)
    return event->origin;
  const tml_go_proc *proc = tml_go_state_proc(&writer->state, change->proc);
  bool is_steal = proc && proc->status == TML_GO2_PSTATUS_SYSCALL_ABANDONED &&
                  proc->sequence.generation == writer->state.generation &&
                  !writer->has_pending_sync && !tml_id_is_none(event->thread);
  return is_steal ? TML_GO2_PROC_STEAL : TML_GO2_PROC_STATUS;
}

static tml_status add_timed(tml_go_writer *writer, const tml_go_event *event,
                            tml_go_lowered *lowered, tml_error *error) {
  tml_go_thread *thread;
  if (event->kind != TML_GO_STACK_SAMPLE && tml_go_agree(writer, event, &thread, error) != TML_OK)
    return error->status;
  bool needs_ids = writer->batches.out || lowered->record.which == TML_GO2_STW_BEGIN;
  if (needs_ids && tml_go_intern_references(&writer->batches.tables, lowered, error) != TML_OK)
    return error->status;
  if (event->kind == TML_GO_STACK_SAMPLE)
    return add_sample(writer, event, &lowered->record, error);
  if (TML_UNLIKELY(is_stop_under_goroutine(thread, event))) {
    writer->stopping = thread;
    writer->stopping_time = event->time;
    return TML_OK;
  }
  return tml_go_supply_and_emit(writer, thread, &lowered->record, event, error);
}

static tml_status add_event(tml_go_writer *writer, const tml_go_event *given, tml_error *error) {
  if (TML_UNLIKELY(writer->stopping) && release_stop(writer, given, error) != TML_OK)
    return error->status;
  const tml_go_event *event = given;
  tml_go_event copy;
  uint32_t origin = choose_origin(writer, given);
  if (origin != given->origin) {
    copy = *given;
    copy.origin = origin;
    event = &copy;
  }
  tml_go_lowered lowered;
  if (tml_go_lower_checked(event, &writer->batches.params, &lowered, error) != TML_OK)
    return error->status;
  if (event->kind == TML_GO_SYNC)
    return add_sync(writer, event, error);
  if (TML_UNLIKELY(is_generation_due(writer)) &&
      start_plain_generation(writer, event->time - TML_GO_SUPPLY_LEAD - 1, error) != TML_OK)
    return error->status;
  return add_timed(writer, given, &lowered, error);
}

tml_status tml_go_writer_insert(tml_go_writer *writer, const tml_go_event *event,
                                tml_error *error) {
  if (TML_UNLIKELY(writer->failure.status != TML_OK)) {
    *error = writer->failure;
    return error->status;
  }
  tml_status status = add_event(writer, event, error);
  if (TML_UNLIKELY(status != TML_OK) && status != TML_INVALID)
    writer->failure = *error;
  return status;
}

tml_status tml_go_writer_add(tml_go_writer *writer, const tml_go_event *event, tml_error *error) {
  if (TML_UNLIKELY(event->time < writer->given_time) && event->time >= 0 &&
      writer->failure.status == TML_OK)
    return tml_fail(error, TML_INVALID, 0,
                    "the time %" PRId64 " is before that of the last event, %" PRId64, event->time,
                    writer->given_time);
  tml_status status = tml_go_writer_insert(writer, event, error);
  if (TML_LIKELY(status == TML_OK))
    writer->given_time = event->time;
  return status;
}

static tml_status write_ending(tml_go_writer *writer, tml_error *error) {
  if (tml_go_writer_settle(writer, error) != TML_OK)
    return error->status;
  if (!writer->state.generation && start_plain_generation(writer, 0, error) != TML_OK)
    return error->status;
  if (!writer->batches.out)
    return TML_OK;
  tml_status status = tml_go_batches_end(&writer->batches, error);
  return status == TML_OK ? tml_sink_flush(writer->batches.out, error) : status;
}

tml_status tml_go_writer_finish(tml_go_writer *writer, tml_error *error) {
  if (writer->failure.status == TML_OK && write_ending(writer, &writer->failure) == TML_OK) {
    tml_fail(&writer->failure, TML_INVALID, 0, "the trace is finished");
    return TML_OK;
  }
  *error = writer->failure;
  return error->status;
}
