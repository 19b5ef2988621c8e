/* The loop of v2.c once more, with all that is rare left out. It makes one event, or none at all.
 *
 * It has the same heap, rules and links, so it cannot accept more. It gains its speed by choosing
 * on a record's tag once, for the decoder and the rule together, and by letting the earliest thread
 * run on until another is due. It reports no fault itself: at anything that is unusual or wrong it
 * stops, having changed nothing, and v2.c takes that record. */
#include "generated/go2/go2_quick.h"
#include "toolkit/go/read/rules/scheduling.h"
#include "toolkit/go/read/v2.h"

/* What a skimmed record needs beyond its thread. */
typedef struct skimmer {
  tml_go_v2 *v2;
  tml_go_event *event; /* To make; or NULL, and then the links are followed here. */
  tml_go_links *links;
  uint64_t index;
  int64_t time; /* As its event would have it. */
} skimmer;

static TML_HOT_INLINE tml_go_verdict needs_no_rule(tml_go_state *state, tml_go_thread *thread,
                                                   const tml_go2_record *record,
                                                   tml_go_outcome *outcome) {
  (void)state, (void)thread, (void)record, (void)outcome;
  return TML_GO_APPLIED;
}

static TML_HOT_INLINE bool link_skimmed(const skimmer *skim, tml_go_event *event) {
  tml_error error;
  event->time = skim->time;
  return tml_go_links_follow(skim->links, event, skim->index, &error) == TML_OK;
}

/* Decodes the rest of a record, and applies its rule if the thread has the context for it. Nothing
 * fails after a rule that changed something: the decoder has found the record's ids, and links
 * refuse only records that need no rule. */
#define SKIM(NAME, name, rule, is_linked)                                                          \
  case TML_GO_QUICK_##NAME##_TAG: {                                                                \
    tml_go2_record record;                                                                         \
    tml_go_event unseen;                                                                           \
    if (!tml_go_quick_##name(at, entries, &record) ||                                              \
        tml_go_missing_context(thread, TML_GO_QUICK_##NAME##_NEEDS) ||                             \
        rule(&v2->state, thread, &record, &v2->outcome) != TML_GO_APPLIED)                         \
      return false;                                                                                \
    if (skim->event)                                                                               \
      return tml_go_quick_lift_##name(&record, facts, entries, skim->event);                       \
    unseen.goroutine = goroutine;                                                                  \
    return !(is_linked) || (tml_go_quick_lift_##name(&record, facts, entries, &unseen) &&          \
                            link_skimmed(skim, &unseen));                                          \
  }
#define SKIM_CASE(NAME, name, rule) SKIM(NAME, name, rule, false)
#define SKIM_LINKED_CASE(NAME, name, rule) SKIM(NAME, name, rule, true)

/* Each of these records gives one event. */
static TML_HOT_INLINE bool skim_record(const skimmer *skim, tml_go_thread *thread, uint8_t tag,
                                       const uint8_t **at) {
  tml_go_v2 *v2 = skim->v2;
  const tml_entries *entries = &v2->generation.entries;
  const tml_go_facts *facts = &v2->outcome.facts;
  tml_id goroutine = thread->goroutine;
  if (skim->event) {
    skim->event->time = skim->time;
    skim->event->thread = thread->id;
    skim->event->proc = thread->proc ? thread->proc->id : (tml_id){0};
    skim->event->goroutine = goroutine;
    skim->event->implied = false;
  }
  switch (tag) {
    SKIM_CASE(GO_START, go_start, tml_go_on_go_start)
    SKIM_CASE(GO_STOP, go_stop, tml_go_on_go_stop)
    SKIM_CASE(GO_BLOCK, go_block, tml_go_on_go_block)
    SKIM_CASE(GO_UNBLOCK, go_unblock, tml_go_on_go_unblock)
    SKIM_CASE(GO_CREATE, go_create, tml_go_on_go_create)
    SKIM_CASE(GO_SYSCALL_BEGIN, go_syscall_begin, tml_go_on_go_syscall_begin)
    SKIM_CASE(GO_SYSCALL_END, go_syscall_end, tml_go_on_go_syscall_end)
    SKIM_CASE(PROC_START, proc_start, tml_go_on_proc_start)
    SKIM_CASE(PROC_STOP, proc_stop, tml_go_on_proc_stop)
    SKIM_CASE(GC_SWEEP_BEGIN, gc_sweep_begin, tml_go_on_gc_sweep_begin)
    SKIM_CASE(GC_SWEEP_END, gc_sweep_end, tml_go_on_gc_sweep_end)
    SKIM_CASE(GC_MARK_ASSIST_BEGIN, gc_mark_assist_begin, tml_go_on_gc_mark_assist_begin)
    SKIM_CASE(GC_MARK_ASSIST_END, gc_mark_assist_end, tml_go_on_gc_mark_assist_end)
    SKIM_CASE(HEAP_ALLOC, heap_alloc, needs_no_rule)
    SKIM_CASE(USER_LOG, user_log, needs_no_rule)
    SKIM_LINKED_CASE(GO_DESTROY, go_destroy, tml_go_on_go_destroy)
    SKIM_LINKED_CASE(USER_TASK_BEGIN, user_task_begin, needs_no_rule)
    SKIM_LINKED_CASE(USER_TASK_END, user_task_end, needs_no_rule)
    SKIM_LINKED_CASE(USER_REGION_BEGIN, user_region_begin, needs_no_rule)
    SKIM_LINKED_CASE(USER_REGION_END, user_region_end, needs_no_rule)
  default:
    return false;
  }
}

/* The latest time at which the root of the heap keeps its turn. */
static TML_HOT_INLINE int64_t end_of_turn(const tml_go_v2 *v2) {
  const tml_go_turn *turns = v2->frontier.turns;
  int64_t end = v2->sample_time;
  if (v2->frontier.count > 1 && turns[1].time < end)
    end = turns[1].time;
  if (v2->frontier.count > 2 && turns[2].time < end)
    end = turns[2].time;
  return end;
}

/* Reads the head of the record at `*at`, if all of the record lies well inside its batch. */
static TML_HOT_INLINE bool skim_head(const tml_go_cursor *cursor, const uint8_t **at, uint8_t *tag,
                                     tml_go2_record *head) {
  return cursor->in.end - *at >= TML_GO_QUICK_ROOM && tml_go_quick_head(at, tag, head);
}

/* Skims the earliest thread until another is due or the event is made, and returns true; or until
 * v2.c is needed. */
static TML_HOT_INLINE bool skim_turn(skimmer *skim) {
  tml_go_v2 *v2 = skim->v2;
  uint32_t owner = v2->frontier.turns[0].cursor;
  tml_go_cursor *cursor = &v2->cursors[owner];
  tml_go_thread *thread = cursor->thread;
  const uint8_t *start = cursor->start, *at = cursor->body;
  int64_t time = v2->frontier.turns[0].time, due = end_of_turn(v2);
  uint8_t tag = cursor->tag;
  tml_go2_record head;
  if (TML_UNLIKELY(!at)) {
    at = start;
    if (!skim_head(cursor, &at, &tag, &head))
      return false;
    thread->seen = true;
  }

  bool is_stopped = time > due;
  while (!is_stopped) {
    skimmer next = {v2, skim->event, skim->links, skim->index,
                    time > skim->time ? time : skim->time + 1};
    is_stopped = !skim_record(&next, thread, tag, &at);
    if (TML_UNLIKELY(is_stopped))
      break;
    skim->time = next.time;
    skim->index++;
    if (skim->event)
      v2->last_offset = tml_go_cursor_offset(cursor);
    start = at;
    is_stopped =
        !skim_head(cursor, &at, &tag, &head) || !tml_go_add_ticks(&v2->generation, &time, head.dt);
    if (TML_UNLIKELY(is_stopped)) {
      v2->spent = cursor;
      v2->spent_place = 0;
    }
    if (skim->event || time > due)
      break;
  }

  cursor->in.at = cursor->start = start;
  cursor->body = is_stopped ? NULL : at;
  cursor->tag = tag;
  cursor->time = time;
  if (time <= due)
    v2->frontier.turns[0].time = time;
  else
    tml_go_frontier_sink(&v2->frontier, 0, (tml_go_turn){time, owner, 0});
  return !is_stopped;
}

static TML_HOT_INLINE bool may_skim(const tml_go_v2 *v2) {
  return v2->steps_taken >= v2->outcome.count && !v2->generation.is_renumbered;
}

tml_status tml_go_v2_next(tml_go_v2 *v2, tml_go_event *event, tml_error *error) {
  if (TML_UNLIKELY(!may_skim(v2)))
    return tml_go_v2_step(v2, event, error);
  tml_status status = TML_UNLIKELY(v2->spent) ? tml_go_v2_settle(v2, error) : TML_OK;
  if (TML_UNLIKELY(status != TML_OK))
    return status;
  skimmer skim = {v2, event, NULL, 0, v2->last_time};
  if (TML_LIKELY(v2->frontier.count))
    skim_turn(&skim);
  v2->last_time = skim.time;
  return TML_LIKELY(skim.index) ? TML_OK : tml_go_v2_step(v2, event, error);
}

tml_status tml_go_v2_skim(tml_go_v2 *v2, tml_go_links *links, uint64_t *count, tml_error *error) {
  if (!may_skim(v2))
    return TML_OK;
  tml_status status = tml_go_v2_settle(v2, error);
  if (status != TML_OK || !v2->frontier.count)
    return status;
  skimmer skim = {v2, NULL, links, *count, v2->last_time};
  while (skim_turn(&skim))
    continue;
  v2->last_time = skim.time;
  *count = skim.index;
  return TML_OK;
}
