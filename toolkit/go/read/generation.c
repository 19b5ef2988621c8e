/* Gathers the batches of one generation, and decides whether it is whole. */
#include "toolkit/go/read/generation.h"

#include <inttypes.h>
#include <stdlib.h>

/* Holds the bytes of batches. Fresh pages cost more than reading does, so each generation fills the
 * slabs of the one before. */
typedef struct tml_go_slab {
  struct tml_go_slab *next;
  size_t used, capacity;
  uint8_t bytes[];
} tml_go_slab;

enum { SLAB_CAPACITY = 1 << 20 };

/* Points `bytes` at a copy. False if there is no memory. */
static bool keep_in_slab(tml_go_generation *generation, tml_bytes *bytes) {
  tml_go_slab *slab = generation->slab;
  while (!slab || bytes->size > slab->capacity - slab->used) {
    tml_go_slab **link = slab ? &slab->next : &generation->slabs;
    if (!*link) {
      size_t capacity = bytes->size > SLAB_CAPACITY ? bytes->size : SLAB_CAPACITY;
      *link = malloc(sizeof *slab + capacity);
      if (!*link)
        return false;
      **link = (tml_go_slab){.capacity = capacity};
    }
    slab = generation->slab = *link;
    slab->used = 0;
  }
  if (bytes->size)
    memcpy(slab->bytes + slab->used, bytes->data, bytes->size);
  bytes->data = slab->bytes + slab->used;
  slab->used += bytes->size;
  return true;
}

static void clear_generation(tml_go_generation *generation) {
  tml_keyed_free(&generation->threads);
  free(generation->samples);
  free(generation->batches);
  free(generation->strings);
  free(generation->stacks);
  tml_map_free(&generation->string_ids.others);
  tml_map_free(&generation->stack_ids.others);
  tml_arena_clear(&generation->arena);
  *generation = (tml_go_generation){
      .threads = TML_KEYED(tml_go_chain), .arena = generation->arena, .slabs = generation->slabs};
}

void tml_go_generation_free(tml_go_generation *generation) {
  clear_generation(generation);
  tml_arena_free(&generation->arena);
  while (generation->slabs) {
    tml_go_slab *slab = generation->slabs;
    generation->slabs = slab->next;
    free(slab);
  }
}

tml_status tml_go_chunk_fail(const tml_fault *fault, uint64_t offset, tml_error *error) {
  tml_fault damage = *fault;
  if (damage.status == TML_TRUNCATED)
    damage.cause = "it runs past the end of its batch";
  damage.status = TML_INVALID;
  return tml_fail_with(error, &damage, offset);
}

tml_status tml_go_fail_late(uint64_t offset, tml_error *error) {
  return tml_fail(error, TML_INVALID, offset, "its time passes the limit of %" PRId64 " ns",
                  TML_GO_MAX_TIME);
}

static bool version_has_record(const tml_go2_params *params, tml_go2_record_which which) {
  return tml_holds_for(tml_go2_record_type.layouts[which].when, params, NULL);
}

/* A batch's first record says what it holds. */
static tml_go_chain *chain_of_chunk(tml_go_generation *generation, const tml_go_chunk *chunk) {
  tml_reader in = tml_reader_of(chunk->records);
  tml_go2_record first;
  if (tml_go2_record_decode(&in, &generation->params, &first) != TML_OK)
    first.which = TML_GO2_UNKNOWN_RECORD;
  generation->ends_with_strings = first.which == TML_GO2_STRINGS;
  bool has_sync = version_has_record(&generation->params, TML_GO2_SYNC);
  if (first.which == (has_sync ? TML_GO2_SYNC : TML_GO2_FREQUENCY))
    return &generation->sync_chunks;
  switch (first.which) {
  case TML_GO2_STRINGS:
    return &generation->string_chunks;
  case TML_GO2_STACKS:
    return &generation->stack_chunks;
  case TML_GO2_CPU_SAMPLES:
    return &generation->sample_chunks;
  default:
    return tml_keyed_obtain(&generation->threads, chunk->thread);
  }
}

static void note_batch_time(tml_go_generation *generation, uint64_t ticks) {
  if (!generation->first_ticks || ticks < generation->first_ticks)
    generation->first_ticks = ticks;
}

static tml_status add_chunk(tml_go_generation *generation, const tml_go2_event_batch *batch,
                            tml_source *source, tml_error *error) {
  tml_status status = tml_source_need(source, (size_t)batch->size, error);
  if (status == TML_END)
    return tml_fail(error, TML_TRUNCATED, tml_source_offset(source), "the input is truncated");
  if (status != TML_OK)
    return status;
  tml_go_chunk *chunk = tml_arena_alloc(&generation->arena, 1, sizeof *chunk);
  if (!chunk)
    return tml_fail_no_memory(error);
  *chunk = (tml_go_chunk){batch->m, batch->time, tml_source_offset(source),
                          tml_bytes_of(source->at, (size_t)batch->size), NULL};
  tml_go_chain *chain = chain_of_chunk(generation, chunk);
  if (!chain || !keep_in_slab(generation, &chunk->records))
    return tml_fail_no_memory(error);
  source->at += chunk->records.size;
  *(chain->last ? &chain->last->next : &chain->first) = chunk;
  chain->last = chunk;
  chain->size += chunk->records.size;
  note_batch_time(generation, batch->time);
  return TML_OK;
}

static tml_status add_experiment(tml_go_generation *generation,
                                 const tml_go2_experimental_batch *batch, tml_error *error) {
  tml_go_batch_list *list = &generation->sync.batches;
  tml_go_batch kept = {batch->exp, tml_id_of(batch->m), batch->time, batch->data};
  if (!keep_in_slab(generation, &kept.data) ||
      !TML_RESERVE(generation->batches, generation->batch_capacity, list->count + 1))
    return tml_fail_no_memory(error);
  generation->batches[list->count++] = kept;
  list->items = generation->batches;
  note_batch_time(generation, batch->time);
  return TML_OK;
}

/* Holds the next batch's header. Its data stays in the source's window until it is added. */
static tml_status hold_batch(tml_go_loader *loader, tml_error *error) {
  if (loader->held.which != TML_GO2_UNKNOWN_RECORD)
    return TML_OK;
  loader->held_offset = tml_source_offset(loader->file->source);
  return tml_file_next(loader->file, &loader->held, error);
}

static TML_COLD tml_status refuse_number(const tml_go_loader *loader, uint64_t number,
                                         tml_error *error) {
  if (number == 0)
    tml_fail(error, TML_INVALID, loader->held_offset, "generations count from 1, not 0");
  else
    tml_fail(error, TML_INVALID, loader->held_offset,
             "a batch of generation %" PRIu64 " cannot follow %s generation %" PRIu64, number,
             number > loader->last_number ? "an unfinished" : "the batches of",
             loader->last_number);
  error->record = tml_layout_of(&tml_go2_record_type, &loader->held)->name;
  error->field = "gen";
  return TML_INVALID;
}

/* Adds batches until the generation is seen to end, or else says why not. `*is_torn` is set if the
 * failure lies in a batch of this generation. */
static tml_status gather_batches(tml_go_generation *generation, tml_go_loader *loader,
                                 bool is_marked, bool *is_torn, tml_error *error) {
  tml_go2_record *held = &loader->held;
  tml_status status;
  while ((status = hold_batch(loader, error)) == TML_OK) {
    if (held->which == TML_GO2_END_OF_GENERATION) {
      held->which = TML_GO2_UNKNOWN_RECORD;
      loader->held_offset = tml_source_offset(loader->file->source);
      return TML_OK;
    }
    bool is_plain = held->which == TML_GO2_EVENT_BATCH;
    uint64_t number = is_plain ? held->event_batch.gen : held->experimental_batch.gen;
    if (!generation->number && number > loader->last_number)
      generation->number = loader->last_number = number;
    if (!is_marked && generation->number && number - 1 == generation->number)
      return TML_OK;
    if (number != generation->number || number == 0)
      return refuse_number(loader, number, error);
    status = is_plain ? add_chunk(generation, &held->event_batch, loader->file->source, error)
                      : add_experiment(generation, &held->experimental_batch, error);
    held->which = TML_GO2_UNKNOWN_RECORD;
    *is_torn = status != TML_OK;
    if (*is_torn)
      break;
  }
  return status;
}

/* Whether the tables have all that the events ask of them. Other faults show when their record is
 * read. */
static tml_status find_absent_ids(const tml_go_generation *generation, const tml_go_chunk *chunk,
                                  tml_error *error) {
  tml_status status = TML_OK;
  for (; chunk && status == TML_OK; chunk = chunk->next) {
    tml_reader in = tml_reader_of(chunk->records);
    tml_go2_record record;
    while (status == TML_OK && tml_go2_record_decode(&in, &generation->params, &record) == TML_OK)
      status = tml_go_generation_renumber(generation, &record, chunk->offset, TML_TRUNCATED, error);
  }
  return status;
}

/* Before Go 1.26 nothing marks the last generation's end, but the runtime writes its strings last.
 * One that ends otherwise is whole only if the input is not seen to be cut, and nothing is missing.
 */
static tml_status index_last_generation(tml_go_generation *generation, bool is_cut,
                                        tml_error *error) {
  bool is_sure = generation->ends_with_strings && generation->sync_chunks.first &&
                 generation->stack_chunks.first;
  if (is_cut && !is_sure)
    return TML_TRUNCATED;
  tml_status status =
      tml_go_generation_index(generation, is_sure ? TML_INVALID : TML_TRUNCATED, error);
  for (size_t i = 0; !is_sure && status == TML_OK && i < generation->threads.count; i++)
    status = find_absent_ids(generation, tml_go_first_chunk(generation, i), error);
  /* The runtime writes the clocks at once, so this is what a kill often leaves. */
  bool has_only_clocks = !generation->threads.count && !generation->stack_chunks.first &&
                         !generation->string_chunks.first && !generation->sample_chunks.first;
  return status == TML_OK && has_only_clocks ? TML_TRUNCATED : status;
}

static TML_COLD tml_status explain_cut(const tml_go_generation *generation,
                                       const tml_go_loader *loader, tml_error *error) {
  uint64_t end = loader->file->source->end_offset;
  if (!generation->number)
    return tml_fail(error, TML_TRUNCATED, generation->offset,
                    "the trace is truncated: it ends at byte %" PRIu64 ", as a generation starts",
                    end);
  return tml_fail(error, TML_TRUNCATED, generation->offset,
                  "the trace is truncated: generation %" PRIu64 " starts here, and is unfinished "
                  "where the input ends, at byte %" PRIu64,
                  generation->number, end);
}

tml_status tml_go_generation_load(tml_go_generation *generation, tml_go_loader *loader,
                                  tml_error *error) {
  if (loader->stop.status != TML_OK) {
    *error = loader->stop;
    return error->status;
  }
  clear_generation(generation);
  memcpy(&generation->params, &loader->file->params, sizeof generation->params);
  bool is_marked = version_has_record(&generation->params, TML_GO2_END_OF_GENERATION);
  bool is_torn = false;
  generation->offset =
      loader->last_number ? loader->held_offset : tml_source_offset(loader->file->source);
  tml_status status = gather_batches(generation, loader, is_marked, &is_torn, &loader->stop);
  generation->end_offset = loader->held_offset;
  loader->stop.status = status;
  if (status == TML_OK)
    return tml_go_generation_index(generation, TML_INVALID, error);
  if (status == TML_END && is_marked && !generation->number)
    return TML_END;

  if (!is_marked && !is_torn && generation->number) {
    tml_status indexed = index_last_generation(generation, status == TML_TRUNCATED, error);
    if (indexed != TML_TRUNCATED)
      return indexed;
  }
  if (status == TML_END || status == TML_TRUNCATED)
    return explain_cut(generation, loader, error);
  *error = loader->stop;
  return status;
}
