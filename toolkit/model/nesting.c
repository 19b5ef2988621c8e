/* A track's spans are varints, each start and id relative to the one before. The walk takes one
 * track at a time: it decodes the spans, orders them outermost first, and keeps a stack of the open
 * ones. A span that is not wholly inside the top of that stack closes it. */
#include "toolkit/model/nesting.h"

#include "runtime/reader.h"
#include "toolkit/base/sort.h"

#include <stdlib.h>

/* It has no padding, because it is a key of bytes. */
typedef struct track_key {
  uint64_t pid, tid;
  uint32_t lane;
  uint32_t async_category; /* An id plus 1, or 0 for durations. */
} track_key;

typedef struct track {
  track_key key;
  uint8_t *bytes;
  size_t size, capacity, count;
  uint64_t last_start, last_id;
} track;

typedef struct noted_span {
  int64_t start, end;
  uint64_t id;
  uint32_t key;
  bool is_clipped;
} noted_span;

typedef struct open_span {
  tml_nested_span span;
  const noted_span *noted;
  int64_t covered_until; /* By the spans inside it so far. */
} open_span;

typedef struct walk {
  tml_nesting_visitor visitor;
  noted_span *spans;
  tml_ranked *order;
  open_span *stack;
  size_t span_capacity, order_capacity, depth, stack_capacity;
} walk;

static track *track_of(tml_nesting *nesting, const tml_event *span) {
  track_key key = {span->pid, span->tid, span->lane, 0};
  if (span->kind == TML_EVENT_ASYNC) {
    uint32_t category;
    if (tml_strings_intern(&nesting->categories, span->category, &category) != TML_OK)
      return NULL;
    key = (track_key){span->pid, .async_category = category + 1};
  }
  uint32_t *recent = &nesting->recent[key.tid % TML_COUNT(nesting->recent)];
  track *found = *recent ? tml_named_at(&nesting->tracks, *recent) : NULL;
  if (found && memcmp(&found->key, &key, sizeof key) == 0)
    return found;
  nesting->tracks.item_size = sizeof(track);
  found = tml_named_obtain(&nesting->tracks, tml_bytes_of(&key, sizeof key), recent);
  if (found)
    found->key = key;
  return found;
}

bool tml_nesting_add(tml_nesting *nesting, const tml_event *span, uint32_t key) {
  track *self = track_of(nesting, span);
  if (!self || self->count == UINT32_MAX ||
      !TML_RESERVE(self->bytes, self->capacity, self->size + 4 * TML_MAX_ULEB))
    return false;
  uint8_t *at = self->bytes + self->size;
  at = tml_store_uleb(at, (uint64_t)key << 1 | tml_is_clipped(span));
  at = tml_store_uleb(at, tml_zigzag((int64_t)((uint64_t)span->start - self->last_start)));
  at = tml_store_uleb(at, (uint64_t)span->duration);
  if (span->kind == TML_EVENT_ASYNC)
    at = tml_store_uleb(at, tml_zigzag((int64_t)(span->id - self->last_id)));
  self->size = (size_t)(at - self->bytes);
  self->last_start = (uint64_t)span->start;
  self->last_id = span->id;
  self->count++;
  return true;
}

static void decode_spans(const track *from, bool has_ids, noted_span *spans) {
  tml_reader in = tml_reader_of(tml_bytes_of(from->bytes, from->size));
  uint64_t start = 0, id = 0;
  for (size_t i = 0; i < from->count; i++) {
    uint64_t key = tml_read_uleb(&in, NULL);
    start += (uint64_t)tml_unzigzag(tml_read_uleb(&in, NULL));
    uint64_t end = start + tml_read_uleb(&in, NULL);
    id += has_ids ? (uint64_t)tml_unzigzag(tml_read_uleb(&in, NULL)) : 0;
    spans[i] = (noted_span){(int64_t)start, (int64_t)end, id, (uint32_t)(key >> 1), key & 1};
  }
}

/* By id, then by start, and of those that start together the longest first. */
static bool order_spans(const noted_span *spans, size_t count, bool has_ids, tml_ranked *order) {
  for (size_t i = 0; i < count; i++)
    order[i] = (tml_ranked){spans[i].start, .index = (uint32_t)i};
  if (!tml_sort_ranked(order, count))
    return false;
  for (size_t first = 0, end; first < count; first = end) {
    for (end = first;
         end < count && spans[order[end].index].start == spans[order[first].index].start; end++)
      order[end].rank = ~spans[order[end].index].end;
    if (end - first > 1 && !tml_sort_ranked(order + first, end - first))
      return false;
  }
  for (size_t i = 0; has_ids && i < count; i++)
    order[i].rank = tml_rank_of(spans[order[i].index].id);
  return !has_ids || tml_sort_ranked(order, count);
}

/* Leaves the open spans that do not hold `next`, or with NULL all of them. */
static bool leave_spans(walk *self, const noted_span *next) {
  for (; self->depth; self->depth--) {
    const open_span *top = &self->stack[self->depth - 1];
    if (next && next->id == top->noted->id && next->start < top->noted->end &&
        next->end <= top->noted->end)
      break;
    if (!self->visitor.leave(self->visitor.context, &top->span))
      return false;
  }
  return true;
}

static bool enter_span(walk *self, const track_key *key, const noted_span *span) {
  if (!TML_RESERVE(self->stack, self->stack_capacity, self->depth + 1))
    return false;
  open_span *top = &self->stack[self->depth], *parent = self->depth ? top - 1 : NULL;
  if (self->depth++ && span->end > parent->covered_until) {
    int64_t from = span->start > parent->covered_until ? span->start : parent->covered_until;
    parent->span.self -= (uint64_t)span->end - (uint64_t)from;
    parent->covered_until = span->end;
  }
  uint64_t duration = (uint64_t)span->end - (uint64_t)span->start;
  *top = (open_span){
      {key->pid, key->tid, span->key, span->is_clipped, duration, duration, 0}, span, span->start};
  return !self->visitor.enter ||
         self->visitor.enter(self->visitor.context, &top->span, parent ? &parent->span : NULL);
}

static bool walk_track(walk *self, const track *from) {
  const track_key *key = &from->key;
  if (!TML_RESERVE(self->spans, self->span_capacity, from->count) ||
      !TML_RESERVE(self->order, self->order_capacity, from->count))
    return false;
  decode_spans(from, key->async_category, self->spans);
  if (!order_spans(self->spans, from->count, key->async_category, self->order))
    return false;
  for (size_t i = 0; i < from->count; i++) {
    const noted_span *span = &self->spans[self->order[i].index];
    if (!leave_spans(self, span) || !enter_span(self, key, span))
      return false;
  }
  return leave_spans(self, NULL);
}

bool tml_nesting_walk(const tml_nesting *nesting, tml_nesting_visitor visitor) {
  walk self = {.visitor = visitor};
  bool goes_on = true;
  for (uint32_t id = 1; goes_on && id < tml_named_end(&nesting->tracks); id++)
    goes_on = walk_track(&self, tml_named_at(&nesting->tracks, id));
  free(self.spans);
  free(self.order);
  free(self.stack);
  return goes_on;
}

void tml_nesting_free(tml_nesting *nesting) {
  for (uint32_t id = 1; id < tml_named_end(&nesting->tracks); id++)
    free(((track *)tml_named_at(&nesting->tracks, id))->bytes);
  tml_named_free(&nesting->tracks);
  tml_strings_free(&nesting->categories);
}
