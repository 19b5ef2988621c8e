/* The loop of v2.c once more, with all that is rare left out. It makes a few events, or none at
 * all.
 *
 * It has the same heap, rules and links, so it cannot accept more. It gains its speed by choosing
 * on a record's tag once, for the decoder and the rule together, and by letting the earliest thread
 * run on until another is due. It reports no fault itself: at anything that is unusual or wrong it
 * stops, having changed nothing, and v2.c takes that record. */
#include "generated/go2/go2_quick.h"
#include "toolkit/go/read/rules/scheduling.h"
#include "toolkit/go/read/v2.h"

/* What a record on the fast path needs beyond its thread. */
typedef struct fast_path {
  tml_go_v2 *v2;
  bool makes_events;
  tml_go_event *event, *end; /* The room that is left for them. */
  tml_go_links *links;
  uint64_t index;
  int64_t time; /* As its event would have it. */
} fast_path;

static TML_HOT_INLINE tml_go_verdict needs_no_rule(tml_go_state *state, tml_go_thread *thread,
                                                   const tml_go2_record *record,
                                                   tml_go_outcome *outcome) {
  (void)state, (void)thread, (void)record, (void)outcome;
  return TML_GO_APPLIED;
}

static TML_HOT_INLINE bool follow_links(const fast_path *fast, tml_go_event *event) {
  tml_error error;
  event->time = fast->time;
  return tml_go_links_follow(fast->links, event, fast->index, &error) == TML_OK;
}

/* Decodes the rest of a record, and applies its rule if the thread has the context for it. Nothing
 * fails after a rule that changed something: the decoder has found the record's ids, and links
 * refuse only records that need no rule. */
#define TAKE_WITH(rule, NAME, name)                                                                \
  case TML_GO_QUICK_##NAME##_TAG: {                                                                \
    tml_go2_record record;                                                                         \
    tml_go_event unseen, *event = fast->makes_events ? fast->event : &unseen;                      \
    if (!tml_go_quick_##name(at, entries, &record) ||                                              \
        tml_go_missing_context(thread, TML_GO_QUICK_##NAME##_NEEDS) ||                             \
        rule(&v2->state, thread, &record, &v2->outcome) != TML_GO_APPLIED)                         \
      return false;                                                                                \
    event->goroutine = goroutine;                                                                  \
    return tml_go_quick_lift_##name(&record, facts, entries, event) &&                             \
           (!tml_go_links_concern(event) || follow_links(fast, event));                            \
  }
#define TAKE(NAME, name) TAKE_WITH(tml_go_on_##name, NAME, name)
#define TAKE_STATELESS(NAME, name) TAKE_WITH(needs_no_rule, NAME, name)

/* A record that the spec marks as quick must give exactly one event. */
static TML_HOT_INLINE bool take_record(const fast_path *fast, tml_go_thread *thread, uint8_t tag,
                                       const uint8_t **at) {
  tml_go_v2 *v2 = fast->v2;
  const tml_entries *entries = &v2->generation.entries;
  const tml_go_facts *facts = &v2->outcome.facts;
  tml_id goroutine = thread->goroutine;
  if (fast->makes_events) {
    fast->event->time = fast->time;
    fast->event->thread = thread->id;
    fast->event->proc = thread->proc ? thread->proc->id : (tml_id){0};
    fast->event->implied = false;
  }
  switch (tag) {
    TML_GO_QUICK_RECORDS(TAKE, TAKE_STATELESS)
  default:
    return false;
  }
}

/* The latest time at which the root of the heap is still the earliest. */
static TML_HOT_INLINE int64_t next_due_time(const tml_go_v2 *v2) {
  const tml_go_heap_entry *entries = v2->heap.entries;
  int64_t end = v2->sample_time;
  if (v2->heap.count > 1 && entries[1].time < end)
    end = entries[1].time;
  if (v2->heap.count > 2 && entries[2].time < end)
    end = entries[2].time;
  return end;
}

/* Reads the head of the record at `*at`, if all of the record lies well inside its batch. */
static TML_HOT_INLINE bool read_head(const tml_go_cursor *cursor, const uint8_t **at, uint8_t *tag,
                                     tml_go2_record *head) {
  return cursor->in.end - *at >= TML_GO_QUICK_ROOM && tml_go_quick_head(at, tag, head);
}

static TML_HOT_INLINE bool is_full(const fast_path *fast) {
  return fast->makes_events && fast->event == fast->end;
}

/* Runs the earliest thread until another is due or the room is used up, and returns true; or until
 * v2.c is needed. */
static TML_HOT_INLINE bool run_earliest_thread(fast_path *fast) {
  tml_go_v2 *v2 = fast->v2;
  uint32_t owner = v2->heap.entries[0].cursor;
  tml_go_cursor *cursor = &v2->cursors[owner];
  tml_go_thread *thread = cursor->thread;
  const uint8_t *start = cursor->start, *at = cursor->body;
  int64_t time = v2->heap.entries[0].time, due = next_due_time(v2);
  uint8_t tag = cursor->tag;
  tml_go2_record head;
  if (TML_UNLIKELY(!at)) {
    at = start;
    if (!read_head(cursor, &at, &tag, &head))
      return false;
    thread->seen = true;
  }

  bool is_stopped = time > due;
  while (!is_stopped) {
    fast_path next = {v2,
                      fast->makes_events,
                      fast->event,
                      fast->end,
                      fast->links,
                      fast->index,
                      time > fast->time ? time : fast->time + 1};
    is_stopped = !take_record(&next, thread, tag, &at);
    if (TML_UNLIKELY(is_stopped))
      break;
    fast->time = next.time;
    fast->index++;
    if (fast->makes_events)
      fast->event++;
    start = at;
    is_stopped =
        !read_head(cursor, &at, &tag, &head) || !tml_go_add_ticks(&v2->generation, &time, head.dt);
    if (TML_UNLIKELY(is_stopped)) {
      v2->spent = cursor;
      v2->spent_place = 0;
    }
    if (is_full(fast) || time > due)
      break;
  }

  cursor->in.at = cursor->start = start;
  cursor->body = is_stopped ? NULL : at;
  cursor->tag = tag;
  cursor->time = time;
  if (time <= due)
    v2->heap.entries[0].time = time;
  else
    tml_go_heap_sink(&v2->heap, 0, (tml_go_heap_entry){time, owner, 0});
  return !is_stopped;
}

static TML_HOT_INLINE tml_status run_threads(fast_path fast, uint64_t *count, tml_error *error) {
  tml_go_v2 *v2 = fast.v2;
  if (TML_UNLIKELY(v2->steps_taken < v2->outcome.count || v2->generation.is_renumbered))
    return TML_OK;
  tml_status status = TML_UNLIKELY(v2->spent) ? tml_go_v2_settle(v2, error) : TML_OK;
  if (TML_UNLIKELY(status != TML_OK || !v2->heap.count))
    return status;
  fast.index = *count;
  fast.time = v2->last_time;
  while (run_earliest_thread(&fast) && !is_full(&fast))
    continue;
  v2->last_time = fast.time;
  *count = fast.index;
  return TML_OK;
}

tml_status tml_go_v2_read(tml_go_v2 *v2, tml_go_links *links, uint64_t *count, tml_go_event *events,
                          size_t capacity, tml_error *error) {
  return run_threads((fast_path){v2, true, events, events + capacity, .links = links}, count,
                     error);
}

tml_status tml_go_v2_check(tml_go_v2 *v2, tml_go_links *links, uint64_t *count, tml_error *error) {
  return run_threads((fast_path){v2, .links = links}, count, error);
}
