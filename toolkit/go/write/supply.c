/* What records say and events do not: sequence numbers, statuses, and the threads of syscalls.
 * This only reads the scheduler's state to fill them in. Whether a record may happen is for the
 * reader's rules to say, so an event that is impossible gets no help and is refused there. */
#include "toolkit/go/write/writer_state.h"

/* One event on its way to a record. */
typedef struct supply {
  tml_go_writer *writer;
  tml_go_thread *thread;
  const tml_go_event *event;
  tml_error *error;
} supply;

static bool is_of_this_generation(const supply *job, tml_go_sequence sequence) {
  return sequence.generation == job->writer->state.generation;
}

static tml_status emit_supplied(const supply *job, tml_go_thread *thread, tml_go2_record record) {
  return tml_go_writer_emit(job->writer, thread, job->event->time - TML_GO_SUPPLY_LEAD, &record,
                            NULL, job->error);
}

static tml_go2_record proc_status_record(tml_id proc, uint64_t status) {
  return (tml_go2_record){.which = TML_GO2_PROC_STATUS,
                          .proc_status = {.p = tml_id_number(proc), .pstatus = status}};
}

static tml_status supply_goroutine_status(const supply *job, tml_id goroutine, uint64_t status) {
  tml_go2_go_status fields = {
      .g = tml_id_number(goroutine),
      .m = status == TML_GO2_GSTATUS_SYSCALL ? tml_id_number(job->thread->id) : TML_GO_NO_THREAD,
      .gstatus = status};
  return emit_supplied(job, job->thread,
                       (tml_go2_record){.which = TML_GO2_GO_STATUS, .go_status = fields});
}

/* Guesses */

/* Notes that the record just written guessed the status of `proc`. */
static tml_status note_guess(const supply *job, tml_id proc) {
  tml_go_guess *guess = tml_keyed_obtain(&job->writer->guesses, tml_id_number(proc));
  if (!guess)
    return tml_fail_no_memory(job->error);
  guess->place = job->writer->batches.last;
  return TML_OK;
}

static tml_go_guess *find_guess(const tml_go_writer *writer, const tml_go_proc *proc) {
  return proc && writer->guesses.count ? tml_keyed_find(&writer->guesses, tml_id_number(proc->id))
                                       : NULL;
}

static void revise_guess(tml_go_writer *writer, tml_go_proc *proc, uint8_t status) {
  const tml_go_guess *guess = find_guess(writer, proc);
  if (guess && proc->status != status &&
      (!writer->batches.out || tml_go_batches_replace(&writer->batches, guess->place,
                                                      proc_status_record(proc->id, status))))
    proc->status = status;
}

/* From here on, records depend on the status as it is. */
static void keep_guess(tml_go_writer *writer, const tml_go_proc *proc) {
  tml_go_guess *guess = find_guess(writer, proc);
  if (guess)
    tml_keyed_remove(&writer->guesses, guess);
}

static void settle_guess(tml_go_writer *writer, tml_go_proc *proc, uint8_t status) {
  if (!proc || !writer->guesses.count)
    return;
  const tml_go_goroutine *goroutine =
      proc->holder ? tml_go_state_goroutine(&writer->state, proc->holder->goroutine) : NULL;
  if (goroutine && goroutine->status != TML_GO2_GSTATUS_SYSCALL)
    return;
  revise_guess(writer, proc, status);
  keep_guess(writer, proc);
}

void tml_go_correct_guess(tml_go_writer *writer, const tml_go_proc *truth) {
  revise_guess(writer, tml_go_state_proc(&writer->state, truth->id), truth->status);
  keep_guess(writer, truth);
}

/* Statuses */

/* Only the first generation can introduce a goroutine, and not one that it has seen end. */
static bool may_introduce(const tml_go_writer *writer, tml_id goroutine) {
  return writer->state.generation == writer->state.first_generation && !tml_id_is_none(goroutine) &&
         !tml_go_state_goroutine(&writer->state, goroutine) &&
         !tml_map_get(&writer->ended, tml_id_number(goroutine));
}

tml_status tml_go_supply_context(tml_go_writer *writer, tml_go_thread *thread,
                                 const tml_go_event *event, tml_error *error) {
  const supply job = {writer, thread, event, error};
  if (tml_id_is_none(thread->id))
    return TML_OK;
  if (!thread->proc && !tml_id_is_none(event->proc) &&
      !tml_go_state_proc(&writer->state, event->proc) &&
      (emit_supplied(&job, thread, proc_status_record(event->proc, TML_GO2_PSTATUS_RUNNING)) !=
           TML_OK ||
       note_guess(&job, event->proc) != TML_OK))
    return error->status;
  if (!tml_id_is_none(thread->goroutine) || !may_introduce(writer, event->goroutine))
    return TML_OK;
  bool is_in_syscall =
      !thread->proc || (event->kind == TML_GO_GOROUTINE_TRANSITION &&
                        event->goroutine_transition.from == TML_GO_GOROUTINE_SYSCALL);
  return supply_goroutine_status(&job, event->goroutine,
                                 is_in_syscall ? TML_GO2_GSTATUS_SYSCALL : TML_GO2_GSTATUS_RUNNING);
}

/* Sequence numbers */

/* The next number of a goroutine that the record needs to be in `status`. */
static tml_status number_goroutine(const supply *job, uint8_t status, uint64_t *number) {
  tml_id id = job->event->goroutine_transition.goroutine;
  const tml_go_goroutine *goroutine = tml_go_state_goroutine(&job->writer->state, id);
  bool lacks_status =
      goroutine ? goroutine->status == status && !is_of_this_generation(job, goroutine->sequence)
                : may_introduce(job->writer, id);
  *number = goroutine && !lacks_status ? goroutine->sequence.number + 1 : 1;
  return lacks_status ? supply_goroutine_status(job, id, status) : TML_OK;
}

static tml_status number_proc(const supply *job, const tml_go_proc *proc, uint64_t *number) {
  tml_status status = TML_OK;
  if (proc && !is_of_this_generation(job, proc->sequence))
    status = emit_supplied(job, tml_go_holder_of(proc) ? proc->holder : job->thread,
                           proc_status_record(proc->id, proc->status));
  *number = proc ? proc->sequence.number + 1 : 1;
  return status;
}

static tml_go_proc *changing_proc(const supply *job) {
  return tml_go_state_proc(&job->writer->state, job->event->proc_transition.proc);
}

static tml_status complete_steal(const supply *job, tml_go2_proc_steal *steal) {
  tml_go_proc *proc = changing_proc(job);
  settle_guess(job->writer, proc, TML_GO2_PSTATUS_SYSCALL);
  steal->m = tml_go_holder_of(proc) ? tml_id_number(proc->holder->id) : TML_GO_NO_THREAD;
  return number_proc(job, proc, &steal->p_seq);
}

static tml_status complete_proc_start(const supply *job, tml_go2_proc_start *start) {
  const tml_go_proc *proc = changing_proc(job);
  tml_status status = TML_OK;
  if (!proc) {
    tml_id id = job->event->proc_transition.proc;
    status = emit_supplied(job, job->thread, proc_status_record(id, TML_GO2_PSTATUS_IDLE));
  } else if (proc->status == TML_GO2_PSTATUS_SYSCALL_ABANDONED) {
    tml_go2_record steal = {.which = TML_GO2_PROC_STEAL, .proc_steal = {.p = start->p}};
    status = complete_steal(job, &steal.proc_steal);
    if (status == TML_OK)
      status = emit_supplied(job, job->thread, steal);
  }
  return status == TML_OK ? number_proc(job, proc, &start->p_seq) : status;
}

/* Running and Idle each stand for two statuses. A proc that is known keeps the one that it has. */
static void complete_proc_status(const supply *job, tml_go2_proc_status *fields) {
  const tml_go_proc *proc = changing_proc(job);
  bool is_running = job->event->proc_transition.to == TML_GO_PROC_RUNNING;
  uint8_t plain = is_running ? TML_GO2_PSTATUS_RUNNING : TML_GO2_PSTATUS_IDLE;
  uint8_t other = is_running ? TML_GO2_PSTATUS_SYSCALL : TML_GO2_PSTATUS_SYSCALL_ABANDONED;
  fields->pstatus = proc && proc->status == other ? other : plain;
  keep_guess(job->writer, proc);
}

static void complete_goroutine_status(const supply *job, uint64_t *thread) {
  tml_go_goroutine_state state = job->event->goroutine_transition.to;
  bool has_thread = state == TML_GO_GOROUTINE_SYSCALL || state == TML_GO_GOROUTINE_RUNNING;
  *thread = has_thread ? tml_id_number(job->event->thread) : TML_GO_NO_THREAD;
  if (state == TML_GO_GOROUTINE_SYSCALL && tml_id_equal(job->thread->id, job->event->thread))
    revise_guess(job->writer, job->thread->proc, TML_GO2_PSTATUS_SYSCALL);
}

static tml_status complete_record(const supply *job, tml_go2_record *record) {
  tml_go_writer *writer = job->writer;
  tml_go_proc *proc = job->thread->proc;
  uint64_t collection = writer->state.collector_sequence + 1;
  switch (record->which) {
  case TML_GO2_GO_START:
    return number_goroutine(job, TML_GO2_GSTATUS_RUNNABLE, &record->go_start.g_seq);
  case TML_GO2_GO_UNBLOCK:
    return number_goroutine(job, TML_GO2_GSTATUS_WAITING, &record->go_unblock.g_seq);
  case TML_GO2_GO_SYSCALL_BEGIN:
    keep_guess(writer, proc);
    return number_proc(job, proc, &record->go_syscall_begin.p_seq);
  case TML_GO2_PROC_START:
    return complete_proc_start(job, &record->proc_start);
  case TML_GO2_PROC_STEAL:
    return complete_steal(job, &record->proc_steal);
  case TML_GO2_PROC_STOP:
    keep_guess(writer, proc);
    break;
  case TML_GO2_GO_SYSCALL_END:
  case TML_GO2_GO_DESTROY_SYSCALL:
    settle_guess(writer, proc, TML_GO2_PSTATUS_SYSCALL);
    break;
  case TML_GO2_GO_SYSCALL_END_BLOCKED:
    settle_guess(writer, proc, TML_GO2_PSTATUS_RUNNING);
    break;
  case TML_GO2_PROC_STATUS:
    complete_proc_status(job, &record->proc_status);
    break;
  case TML_GO2_GO_STATUS:
    complete_goroutine_status(job, &record->go_status.m);
    break;
  case TML_GO2_GO_STATUS_STACK:
    complete_goroutine_status(job, &record->go_status_stack.m);
    break;
  case TML_GO2_GC_ACTIVE:
    record->gc_active.gc_seq = collection;
    break;
  case TML_GO2_GC_BEGIN:
    record->gc_begin.gc_seq = collection;
    break;
  case TML_GO2_GC_END:
    record->gc_end.gc_seq = collection;
    break;
  default:
    break;
  }
  return TML_OK;
}

tml_status tml_go_supply_and_emit(tml_go_writer *writer, tml_go_thread *thread,
                                  tml_go2_record *record, const tml_go_event *event,
                                  tml_error *error) {
  const supply job = {writer, thread, event, error};
  tml_status status = complete_record(&job, record);
  if (status == TML_OK)
    status = tml_go_writer_emit(writer, thread, event->time, record, event, error);
  if (status == TML_OK && tml_go_is_first_proc_status(event) &&
      event->proc_transition.to == TML_GO_PROC_RUNNING)
    status = note_guess(&job, event->proc_transition.proc);
  return status;
}
