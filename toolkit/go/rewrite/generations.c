/* A generation's records assume the state that the generations before it left. So copying starts
 * only where the writer's state is the reader's, and when it stops the writer takes the reader's.
 */
#include "toolkit/go/rewrite/generations.h"

#include "toolkit/go/read/reader_parts.h"
#include "toolkit/go/read/rules/scheduling.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a name cannot have them. */
#define FOR_EACH_ITEM(type, item, map)                                                             \
  for (size_t place = 0; place < (map).capacity; place++)                                          \
    for (const type *item = tml_go_state_item((map).entries[place].value); item; item = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* States */

/* A thread that holds nothing is as good as one that is not known. */
static bool has_threads_of(const tml_go_state *state, const tml_go_state *other) {
  FOR_EACH_ITEM(tml_go_thread, thread, other->threads) {
    const tml_go_thread *twin =
        tml_go_state_item(tml_map_get(&state->threads, tml_id_number(thread->id)));
    twin = twin ? twin : &(const tml_go_thread){0};
    if (!tml_id_equal(twin->goroutine, thread->goroutine) ||
        !tml_id_equal(tml_go_proc_of(twin), tml_go_proc_of(thread)))
      return false;
  }
  return true;
}

/* The reason of a stopped world is an id in its generation's table, so no copy may end one. */
static bool is_same_state(const tml_go_state *written, const tml_go_state *read) {
  FOR_EACH_ITEM(tml_go_goroutine, goroutine, read->goroutines) {
    const tml_go_goroutine *twin = tml_go_state_goroutine(written, goroutine->id);
    if (!twin || twin->status != goroutine->status || twin->assisting != goroutine->assisting ||
        twin->stopping_world || goroutine->stopping_world)
      return false;
  }
  FOR_EACH_ITEM(tml_go_proc, proc, read->procs) {
    const tml_go_proc *twin = tml_go_state_proc(written, proc->id);
    if (!twin || twin->status != proc->status || twin->sweeping != proc->sweeping)
      return false;
  }
  bool is_same_collector = written->collector == TML_GO_COLLECTOR_UNKNOWN
                               ? read->collector != TML_GO_COLLECTOR_RUNNING
                               : written->collector == read->collector &&
                                     written->collector_sequence == read->collector_sequence;
  return is_same_collector && written->goroutines.count == read->goroutines.count &&
         written->procs.count == read->procs.count && has_threads_of(written, read) &&
         has_threads_of(read, written);
}

/* `copy` is empty. False if there is no memory. */
static bool copy_state(tml_go_state *copy, const tml_go_state *state) {
  tml_go_outcome outcome;
  FOR_EACH_ITEM(tml_go_goroutine, goroutine, state->goroutines) {
    if (tml_go_add_goroutine(copy, tml_id_number(goroutine->id), 0, &outcome) != TML_GO_APPLIED)
      return false;
    *tml_go_state_goroutine(copy, goroutine->id) = *goroutine;
  }
  FOR_EACH_ITEM(tml_go_proc, proc, state->procs) {
    tml_go_proc *twin = tml_go_add_proc(copy, proc->id);
    if (!twin)
      return false;
    *twin = *proc;
    if (proc->holder && !(twin->holder = tml_go_state_thread(copy, proc->holder->id)))
      return false;
  }
  FOR_EACH_ITEM(tml_go_thread, thread, state->threads) {
    tml_go_thread *twin = tml_go_state_thread(copy, thread->id);
    if (!twin)
      return false;
    twin->goroutine = thread->goroutine;
    twin->proc = thread->proc ? tml_go_state_proc(copy, thread->proc->id) : NULL;
    twin->seen = thread->seen;
  }
  copy->collector = state->collector;
  copy->collector_sequence = state->collector_sequence;
  return true;
}

/* The reader has begun the next generation, and the writer is yet to. */
static tml_status take_over_state(tml_go_writer *writer, const tml_go_state *state,
                                  tml_error *error) {
  tml_go_state_free(&writer->state);
  tml_go_links_free(&writer->links);
  tml_keyed_free(&writer->guesses);
  writer->thread = NULL;
  writer->state.generation = state->generation - 1;
  writer->state.first_generation = state->first_generation;
  return copy_state(&writer->state, state) ? TML_OK : tml_fail_no_memory(error);
}

/* Batches */

static bool is_chunk_over_by(const tml_go_generation *generation, const tml_go_chunk *chunk,
                             int64_t end) {
  int64_t time = 0;
  bool is_over = tml_go_add_ticks(generation, &time, chunk->ticks);
  for (tml_reader in = tml_reader_of(chunk->records); is_over && tml_left(&in);) {
    tml_go2_record record = {0};
    is_over = tml_go2_record_decode(&in, &generation->params, &record) == TML_OK &&
              tml_go_add_ticks(generation, &time, record.dt) && time <= end;
  }
  return is_over;
}

/* Events that share a time are moved a nanosecond apart, and there are fewer events than bytes. */
static bool is_over_by(const tml_go_generation *generation, int64_t start, int64_t end) {
  if (end > TML_GO_MAX_TIME)
    return true;
  end -= (int64_t)(generation->end_offset - generation->offset);
  for (size_t i = 0; i < generation->threads.count; i++)
    for (const tml_go_chunk *chunk = tml_go_first_chunk(generation, i); chunk; chunk = chunk->next)
      if (!is_chunk_over_by(generation, chunk, end))
        return false;
  size_t samples = generation->sample_count;
  return start <= end && (!samples || generation->samples[samples - 1].time <= end);
}

static tml_status copy_chunks(tml_go_batches *batches, const tml_go_chunk *chunk,
                              tml_error *error) {
  tml_status status = TML_OK;
  for (; chunk && status == TML_OK; chunk = chunk->next) {
    tml_go2_event_batch header = {
        .gen = batches->generation, .m = chunk->thread, .time = chunk->ticks};
    status = tml_go_put_batch(batches->out, &batches->params, header, chunk->records, error);
  }
  return status;
}

/* Before Go 1.26, only its tables at the end show that a generation is whole. */
static tml_status copy_generation(tml_go_batches *batches, const tml_go_generation *generation,
                                  tml_error *error) {
  tml_status status = tml_go_batches_end(batches, error);
  batches->generation++;
  if (status == TML_OK)
    status = copy_chunks(batches, generation->sync_chunks.first, error);
  const tml_go_batch_list *experiments = &generation->sync.batches;
  for (size_t i = 0; i < experiments->count && status == TML_OK; i++)
    status = tml_go_batches_put_experiment(batches, &experiments->items[i],
                                           experiments->items[i].ticks, error);
  for (size_t i = 0; i < generation->threads.count && status == TML_OK; i++)
    status = copy_chunks(batches, tml_go_first_chunk(generation, i), error);
  const tml_go_chain *tables[] = {&generation->sample_chunks, &generation->stack_chunks,
                                  &generation->string_chunks};
  for (size_t i = 0; i < TML_COUNT(tables) && status == TML_OK; i++)
    status = copy_chunks(batches, tables[i]->first, error);
  return status == TML_OK ? tml_go_batches_mark_end(batches, error) : status;
}

static bool can_copy(const tml_go_reader *reader, const tml_go_event *sync, int64_t end) {
  const tml_go_generation *generation = &reader->v2.generation;
  return sync->sync.frequency && generation->stack_chunks.first &&
         generation->string_chunks.first && is_over_by(generation, sync->time, end);
}

tml_status tml_go_copy_generations(tml_go_rewriter *rewriter, tml_go_reader *reader,
                                   const tml_go_event **event, int64_t end) {
  tml_go_writer *writer = rewriter->writer;
  tml_error *error = rewriter->error;
  if (writer->batches.params.version != tml_go_reader_version(reader) || writer->stopping ||
      writer->time >= (*event)->time || !is_same_state(&writer->state, &reader->v2.state) ||
      !can_copy(reader, *event, end))
    return TML_OK;
  tml_status input;
  do {
    rewriter->status = copy_generation(&writer->batches, &reader->v2.generation, error);
    if (rewriter->status != TML_OK)
      return TML_OK;
    input = tml_go_reader_next_sync(reader, event, error);
  } while (input == TML_OK && can_copy(reader, *event, end));
  if (input == TML_OK && (*event)->sync.frequency)
    rewriter->status = take_over_state(writer, &reader->v2.state, error);
  return input;
}
