/* Merges the threads of each generation into one order.
 *
 * 1. Load a whole generation, announce it with a Sync, and put a cursor on each thread's records.
 * 2. Offer the rules the earliest record. Clocks differ between processors, so it may have to wait
 *    for a later one; then offer the others, in time order. If all wait, the trace is broken.
 * 3. Lift the record's one to three events, and move its cursor on.
 * 4. A CPU sample needs no rule. It goes out when it is earlier than every record.
 * 5. Make each event's time later than the last one's, so that times agree with the order.
 *
 * fast_path.c has a quicker way for the common records, and leaves all the others to this file. */
#include "toolkit/go/read/v2.h"

#include <inttypes.h>
#include <stdlib.h>

void tml_go_v2_free(tml_go_v2 *v2) {
  free(v2->heap.entries);
  free(v2->cursors);
  tml_go_state_free(&v2->state);
  tml_go_generation_free(&v2->generation);
}

uint64_t tml_go_v2_unread(const tml_go_v2 *v2) {
  uint64_t size = 0;
  for (size_t i = 0; i < v2->heap.count; i++) {
    const tml_go_cursor *cursor = &v2->cursors[v2->heap.entries[i].cursor];
    size += (uint64_t)(cursor->in.end - cursor->start);
    for (const tml_go_chunk *chunk = cursor->chunk->next; chunk; chunk = chunk->next)
      size += chunk->records.size;
  }
  return size;
}

/* Moves to the first of these batches that has records. TML_END if none has. */
static TML_COLD tml_status enter_chunk(const tml_go_generation *generation, tml_go_cursor *cursor,
                                       const tml_go_chunk *chunk, tml_error *error) {
  while (chunk && !chunk->records.size)
    chunk = chunk->next;
  if (!chunk)
    return TML_END;
  cursor->chunk = chunk;
  cursor->in = tml_reader_of(chunk->records);
  cursor->start = cursor->in.at;
  cursor->time = 0;
  return tml_go_add_ticks(generation, &cursor->time, chunk->ticks)
             ? TML_OK
             : tml_go_fail_late(chunk->offset, error);
}

static inline tml_status decode_at_cursor(const tml_go_generation *generation,
                                          tml_go_cursor *cursor, tml_error *error) {
  cursor->record.dt = 0;
  cursor->body = NULL;
  if (TML_LIKELY(tml_go2_record_decode(&cursor->in, &generation->params, &cursor->record) ==
                 TML_OK))
    return TML_OK;
  return tml_go_chunk_fail(&cursor->in.fault, tml_go_cursor_offset(cursor), error);
}

/* Decodes the records that the fast path has left undecoded, of the first `count` in the heap. */
static inline tml_status decode_pending(tml_go_v2 *v2, size_t count, tml_error *error) {
  for (size_t place = 0; place < count; place++) {
    tml_go_cursor *cursor = &v2->cursors[v2->heap.entries[place].cursor];
    if (TML_UNLIKELY(cursor->in.at == cursor->start) &&
        decode_at_cursor(&v2->generation, cursor, error) != TML_OK)
      return TML_INVALID;
  }
  return TML_OK;
}

/* Decodes a thread's next record, or returns TML_END. */
static inline tml_status move_cursor(const tml_go_generation *generation, tml_go_cursor *cursor,
                                     tml_error *error) {
  if (TML_UNLIKELY(!tml_left(&cursor->in))) {
    tml_status status = enter_chunk(generation, cursor, cursor->chunk->next, error);
    if (status != TML_OK)
      return status;
  }
  cursor->start = cursor->in.at;
  if (TML_UNLIKELY(decode_at_cursor(generation, cursor, error) != TML_OK))
    return TML_INVALID;
  if (TML_UNLIKELY(!tml_go_add_ticks(generation, &cursor->time, cursor->record.dt)))
    return tml_go_fail_late(tml_go_cursor_offset(cursor), error);
  if (TML_UNLIKELY(generation->is_renumbered))
    return tml_go_generation_renumber(generation, &cursor->record, tml_go_cursor_offset(cursor),
                                      TML_INVALID, error);
  return TML_OK;
}

static tml_status place_cursors(tml_go_v2 *v2, tml_error *error) {
  const tml_go_generation *generation = &v2->generation;
  size_t count = generation->threads.count;
  if (count > UINT32_MAX || !TML_RESERVE(v2->cursors, v2->cursor_capacity, count) ||
      !TML_RESERVE(v2->heap.entries, v2->heap.capacity, count))
    return tml_fail_no_memory(error);
  for (uint32_t i = 0; i < count; i++) {
    const tml_go_chunk *first = tml_go_first_chunk(generation, i);
    tml_go_cursor *cursor = &v2->cursors[i];
    cursor->thread = tml_go_state_thread(&v2->state, tml_id_of(first->thread));
    if (!cursor->thread)
      return tml_fail_no_memory(error);
    tml_status status = enter_chunk(generation, cursor, first, error);
    if (status == TML_OK)
      status = move_cursor(generation, cursor, error);
    if (status == TML_OK)
      tml_go_heap_add(&v2->heap, (tml_go_heap_entry){cursor->time, i, 0});
    else if (status != TML_END)
      return status;
  }
  return TML_OK;
}

static void stamp_event(tml_go_v2 *v2, tml_go_event *event, int64_t time) {
  v2->last_time = time > v2->last_time ? time : v2->last_time + 1;
  event->time = v2->last_time;
}

static void note_next_sample(tml_go_v2 *v2) {
  const tml_go_generation *generation = &v2->generation;
  v2->sample_time = v2->samples_taken < generation->sample_count
                        ? generation->samples[v2->samples_taken].time
                        : INT64_MAX;
}

static tml_status start_generation(tml_go_v2 *v2, int64_t *time, tml_error *error) {
  tml_go_generation *generation = &v2->generation;
  tml_status status = tml_go_generation_load(generation, &v2->loader, error);
  if (status != TML_OK)
    return status;
  if (!tml_go_add_ticks(generation, time, generation->first_ticks))
    return tml_go_fail_late(generation->offset, error);
  tml_go_state_begin_generation(&v2->state, generation->number);
  v2->looks_left =
      TML_GO_MAX_LOOKS + TML_GO_MAX_LOOKS_PER_BYTE * (generation->end_offset - generation->offset);
  return place_cursors(v2, error);
}

/* A Sync comes even when no generation does. Why none did is told after it. */
static tml_status give_sync(tml_go_v2 *v2, tml_go_event *event, tml_error *error) {
  if (v2->stop.status != TML_OK) {
    *error = v2->stop;
    return error->status;
  }
  int64_t time = 0;
  v2->progress = v2->syncs ? v2->generation.end_offset : tml_source_offset(v2->loader.file->source);
  v2->stop.status = start_generation(v2, &time, &v2->stop);
  *event = (tml_go_event){.kind = TML_GO_SYNC};
  if (v2->stop.status == TML_OK) {
    event->sync = v2->generation.sync;
    v2->samples_taken = 0;
    note_next_sample(v2);
  } else {
    v2->heap.count = 0;
    v2->sample_time = INT64_MAX;
    time = 0;
  }
  event->sync.n = ++v2->syncs;
  stamp_event(v2, event, time);
  return TML_OK;
}

static tml_status give_sample(tml_go_v2 *v2, tml_go_event *event, tml_error *error) {
  const tml_go_sample *sample = &v2->generation.samples[v2->samples_taken++];
  tml_go2_record record = {.which = TML_GO2_CPU_SAMPLE, .cpu_sample = sample->record};
  tml_fault fault;
  note_next_sample(v2);
  stamp_event(v2, event, sample->time);
  event->implied = false;
  if (tml_go_lift(&record, &v2->outcome.facts, &v2->generation.entries, event, &fault) != TML_OK)
    return tml_fail_with(error, &fault, sample->offset);
  return TML_OK;
}

static inline tml_status give_step(tml_go_v2 *v2, const tml_go_step *step, tml_go_event *event,
                                   tml_error *error) {
  tml_fault fault;
  stamp_event(v2, event, v2->spent->time);
  event->thread = step->thread;
  event->proc = step->proc;
  event->goroutine = step->goroutine;
  event->implied = step->implied;
  if (TML_UNLIKELY(tml_go_lift(step->record, &v2->outcome.facts, &v2->generation.entries, event,
                               &fault) != TML_OK))
    return tml_fail_with(error, &fault, tml_go_cursor_offset(v2->spent));
  return TML_OK;
}

static const char *name_of_record(const tml_go_cursor *cursor) {
  return tml_layout_of(&tml_go2_record_type, &cursor->record)->name;
}

static tml_go_cursor *cursor_at(const tml_go_v2 *v2, size_t place) {
  return &v2->cursors[v2->heap.entries[place].cursor];
}

static tml_go_verdict offer_record(tml_go_v2 *v2, tml_go_cursor *cursor) {
  return tml_go_state_apply(&v2->state, cursor->thread, &cursor->record, &v2->outcome);
}

/* Says what the earliest threads wait for, as far as a message has room. */
static TML_COLD tml_status explain_deadlock(tml_go_v2 *v2, tml_error *error) {
  enum { THREADS_SHOWN = 3 };
  size_t count = v2->heap.count;
  uint64_t offset = tml_go_cursor_offset(cursor_at(v2, 0));
  tml_fail(error, TML_INVALID, offset, "generation %" PRIu64 " cannot be ordered",
           v2->generation.number);
  for (size_t i = 0; i < count && i < THREADS_SHOWN; i++) {
    tml_go_cursor *cursor = cursor_at(v2, i);
    char cause[sizeof error->message] = "";
    if (offer_record(v2, cursor) == TML_GO_MUST_WAIT)
      tml_go_outcome_explain(&v2->outcome, cause, sizeof cause);
    tml_fail(error, TML_INVALID, offset, "%s%s thread %" PRId64 " waits at %s because %s",
             error->message, i ? ";" : ":", (int64_t)tml_id_number(cursor->thread->id),
             name_of_record(cursor), cause);
  }
  if (count > THREADS_SHOWN)
    tml_fail(error, TML_INVALID, offset, "%s; and %zu more", error->message, count - THREADS_SHOWN);
  error->record = name_of_record(cursor_at(v2, 0));
  return TML_INVALID;
}

static TML_COLD tml_status explain_refusal(const tml_go_v2 *v2, const tml_go_cursor *cursor,
                                           tml_error *error) {
  *error = (tml_error){.status = TML_INVALID,
                       .offset = tml_go_cursor_offset(cursor),
                       .record = name_of_record(cursor)};
  tml_go_outcome_explain(&v2->outcome, error->message, sizeof error->message);
  return TML_INVALID;
}

/* The earliest record was not applied. Finds the place of one that is, or says why none is. */
static TML_COLD tml_status apply_another(tml_go_v2 *v2, tml_go_verdict verdict, size_t *place,
                                         tml_error *error) {
  if (verdict == TML_GO_MUST_WAIT) {
    if (v2->looks_left < v2->heap.count)
      return tml_fail(error, TML_INVALID, tml_go_cursor_offset(cursor_at(v2, 0)),
                      "generation %" PRIu64 " passes the limit on the work of ordering it: too "
                      "many of its threads wait for too long",
                      v2->generation.number);
    v2->looks_left -= v2->heap.count;
    tml_go_heap_sort(&v2->heap);
    if (decode_pending(v2, v2->heap.count, error) != TML_OK)
      return TML_INVALID;
  }
  while (verdict == TML_GO_MUST_WAIT) {
    if (++*place == v2->heap.count)
      return explain_deadlock(v2, error);
    verdict = offer_record(v2, cursor_at(v2, *place));
  }
  if (verdict == TML_GO_OUT_OF_MEMORY)
    return tml_fail_no_memory(error);
  return verdict == TML_GO_APPLIED ? TML_OK : explain_refusal(v2, cursor_at(v2, *place), error);
}

static tml_status move_spent_cursor(tml_go_v2 *v2, tml_error *error) {
  tml_go_cursor *cursor = v2->spent;
  tml_go_heap *heap = &v2->heap;
  tml_status status = move_cursor(&v2->generation, cursor, error);
  if (TML_LIKELY(status == TML_OK && v2->spent_place == 0))
    tml_go_heap_sink(heap, 0, (tml_go_heap_entry){cursor->time, heap->entries[0].cursor, 0});
  else if (status == TML_OK)
    tml_go_heap_update(heap, v2->spent_place, cursor->time);
  else if (status == TML_END)
    tml_go_heap_remove(heap, v2->spent_place);
  else
    return status;
  v2->spent = NULL;
  return TML_OK;
}

tml_status tml_go_v2_settle(tml_go_v2 *v2, tml_error *error) {
  return v2->spent ? move_spent_cursor(v2, error) : TML_OK;
}

tml_status tml_go_v2_step(tml_go_v2 *v2, tml_go_event *event, tml_error *error) {
  if (TML_UNLIKELY(v2->steps_taken < v2->outcome.count))
    return give_step(v2, &v2->outcome.steps[v2->steps_taken++], event, error);
  tml_status status = tml_go_v2_settle(v2, error);
  if (TML_UNLIKELY(status != TML_OK))
    return status;
  if (TML_UNLIKELY(!v2->heap.count))
    return (v2->syncs && v2->sample_time != INT64_MAX ? give_sample : give_sync)(v2, event, error);
  if (TML_UNLIKELY(v2->sample_time < v2->heap.entries[0].time))
    return give_sample(v2, event, error);

  if (TML_UNLIKELY(decode_pending(v2, 1, error) != TML_OK))
    return TML_INVALID;
  size_t place = 0;
  tml_go_verdict verdict = offer_record(v2, cursor_at(v2, 0));
  status =
      TML_LIKELY(verdict == TML_GO_APPLIED) ? TML_OK : apply_another(v2, verdict, &place, error);
  if (TML_UNLIKELY(status != TML_OK))
    return status;
  v2->spent = cursor_at(v2, place);
  v2->spent_place = place;
  v2->steps_taken = 1;
  v2->last_offset = tml_go_cursor_offset(v2->spent);
  return give_step(v2, &v2->outcome.steps[0], event, error);
}
