/* An external merge sort. In the file, a record follows its rank and its size. */
#include "toolkit/base/sorter.h"

#include "runtime/bits.h"
#include "runtime/memory.h"

#include <stdlib.h>

enum { RANK_SIZE = 8, HEAD_SIZE = RANK_SIZE + 4, READ_STEP = 32 << 10 };

typedef struct tml_sorter_run {
  uint64_t start, end, offset; /* In the spool. `offset` is what the buffer lacks first. */
  tml_sink buffer;
  size_t at; /* In the buffer: what follows `record`. */
  tml_sorted record;
} run;

static tml_sorted held_record(const tml_sorter *sorter, size_t index) {
  const tml_ranked *held = &sorter->held[index];
  return (tml_sorted){held->rank, {sorter->sink.data + held->index, held->thread}};
}

static tml_status write_run(tml_sorter *sorter, tml_error *error) {
  tml_sink *out = &sorter->spool.sink;
  if (!tml_sort_ranked(sorter->held, sorter->held_count) ||
      !TML_RESERVE(sorter->runs, sorter->run_capacity, sorter->run_count + 1))
    return tml_fail_no_memory(error);
  run *added = &sorter->runs[sorter->run_count++];
  *added = (run){.start = out->flushed + out->size};
  for (size_t i = 0; i < sorter->held_count; i++) {
    tml_sorted record = held_record(sorter, i);
    uint8_t head[HEAD_SIZE];
    tml_store_le(head, (uint64_t)record.rank, RANK_SIZE);
    tml_store_le(head + RANK_SIZE, record.bytes.size, HEAD_SIZE - RANK_SIZE);
    tml_put(out, tml_bytes_of(head, sizeof head));
    tml_put(out, record.bytes);
    if (tml_spool_spill(&sorter->spool, error) != TML_OK)
      return error->status;
  }
  added->end = out->flushed + out->size;
  sorter->held_count = sorter->added_size = sorter->sink.size = 0;
  return TML_OK;
}

tml_status tml_sorter_add(tml_sorter *sorter, int64_t rank, tml_error *error) {
  size_t start = sorter->added_size, end = sorter->added_size = sorter->sink.size;
  if (sorter->sink.failure ||
      !TML_RESERVE(sorter->held, sorter->held_capacity, sorter->held_count + 1))
    return tml_fail_no_memory(error);
  sorter->held[sorter->held_count++] = (tml_ranked){rank, (uint32_t)start, (uint32_t)(end - start)};
  sorter->count++;
  size_t most = sorter->memory ? sorter->memory : TML_SORTER_MEMORY;
  return end + sorter->held_count * sizeof(tml_ranked) < most ? TML_OK : write_run(sorter, error);
}

/* Reads on until the buffer has `size` bytes at `at`. */
static tml_status fill(tml_sorter *sorter, run *from, size_t size, tml_error *error) {
  tml_sink *buffer = &from->buffer;
  size_t kept = buffer->size - from->at;
  if (TML_LIKELY(kept >= size))
    return TML_OK;
  if (kept)
    memmove(buffer->data, buffer->data + from->at, kept);
  buffer->size = kept;
  from->at = 0;
  uint64_t left = from->end - from->offset, wanted = (size > READ_STEP ? size : READ_STEP) - kept;
  size_t more = (size_t)(wanted < left ? wanted : left);
  from->offset += more;
  return tml_spool_read(&sorter->spool, from->offset - more, more, buffer, error);
}

/* TML_END if the run has no more. */
static tml_status read_record(tml_sorter *sorter, run *from, tml_error *error) {
  if (from->at == from->buffer.size && from->offset == from->end)
    return TML_END;
  if (fill(sorter, from, HEAD_SIZE, error) != TML_OK)
    return error->status;
  size_t size =
      (size_t)tml_load_le(from->buffer.data + from->at + RANK_SIZE, HEAD_SIZE - RANK_SIZE);
  if (fill(sorter, from, HEAD_SIZE + size, error) != TML_OK)
    return error->status;
  const uint8_t *head = from->buffer.data + from->at;
  from->record = (tml_sorted){(int64_t)tml_load_le(head, RANK_SIZE), {head + HEAD_SIZE, size}};
  from->at += HEAD_SIZE + size;
  return TML_OK;
}

/* Of equal ranks, the one that was added first is in the earlier run. */
static bool precedes(const run *a, const run *b) {
  return a->record.rank != b->record.rank ? a->record.rank < b->record.rank : a < b;
}

static void sift_down(tml_sorter *sorter, size_t index) {
  run **heap = sorter->heap, *moving = heap[index];
  for (size_t child; (child = 2 * index + 1) < sorter->heap_count; index = child) {
    child += child + 1 < sorter->heap_count && precedes(heap[child + 1], heap[child]);
    if (precedes(moving, heap[child]))
      break;
    heap[index] = heap[child];
  }
  heap[index] = moving;
}

static tml_status start_merging(tml_sorter *sorter, tml_error *error) {
  if (sorter->held_count && write_run(sorter, error) != TML_OK)
    return error->status;
  tml_sink_free(&sorter->sink);
  free(sorter->held);
  sorter->held = NULL;
  if (!sorter->heap && !(sorter->heap = calloc(sorter->run_count, sizeof(run *))))
    return tml_fail_no_memory(error);
  sorter->heap_count = 0;
  for (run *each = sorter->runs; each < sorter->runs + sorter->run_count; each++) {
    each->offset = each->start;
    each->at = each->buffer.size = 0;
    if (read_record(sorter, each, error) != TML_OK)
      return error->status;
    sorter->heap[sorter->heap_count++] = each;
  }
  for (size_t i = sorter->heap_count / 2; i-- > 0;)
    sift_down(sorter, i);
  sorter->current = &sorter->heap[0]->record;
  return TML_OK;
}

tml_status tml_sorter_rewind(tml_sorter *sorter, tml_error *error) {
  if (sorter->run_count)
    return start_merging(sorter, error);
  if (!tml_sort_ranked(sorter->held, sorter->held_count))
    return tml_fail_no_memory(error);
  sorter->next = 0;
  return tml_sorter_advance(sorter, error);
}

tml_status tml_sorter_advance(tml_sorter *sorter, tml_error *error) {
  if (!sorter->run_count) {
    sorter->current = sorter->next < sorter->held_count ? &sorter->record : NULL;
    if (sorter->current)
      sorter->record = held_record(sorter, sorter->next++);
    return TML_OK;
  }
  tml_status status = read_record(sorter, sorter->heap[0], error);
  if (status == TML_END)
    sorter->heap[0] = sorter->heap[--sorter->heap_count];
  else if (status != TML_OK)
    return status;
  sift_down(sorter, 0);
  sorter->current = sorter->heap_count ? &sorter->heap[0]->record : NULL;
  return TML_OK;
}

void tml_sorter_free(tml_sorter *sorter) {
  for (size_t i = 0; i < sorter->run_count; i++)
    tml_sink_free(&sorter->runs[i].buffer);
  tml_sink_free(&sorter->sink);
  tml_spool_free(&sorter->spool);
  free(sorter->held);
  free(sorter->runs);
  free(sorter->heap);
  *sorter = (tml_sorter){.memory = sorter->memory};
}
