/* Copies records. One that has not changed keeps its bytes. */
#include "toolkit/engine/rewrite/copy.h"

#include <stdlib.h>

static const void *params_of(const tml_copy *copy) {
  return copy->params ? copy->params : &copy->walk->file.params;
}

static void encode(tml_copy *copy, tml_sink *out, const void *params, const void *record) {
  const tml_walk *walk = copy->walk;
  if (copy->status != TML_OK)
    return;
  copy->status = tml_put_record(out, walk->file.format->file, params, record, walk->error);
  if (copy->status == TML_INVALID)
    walk->error->offset = tml_source_offset(walk->file.source);
}

static void check(tml_copy *copy, const tml_sink *sink) {
  if (TML_UNLIKELY(sink->failure) && copy->status == TML_OK)
    copy->status = tml_sink_check(sink, copy->walk->error);
}

static void close_batch(tml_copy *copy) {
  if (!copy->opener)
    return;
  tml_sink *out = copy->walk->origin->out;
  const tml_layout *layout = tml_layout_of(copy->walk->file.format->file, copy->opener);
  tml_set(copy->opener, layout->span, copy->batch.size);
  if (tml_get(copy->opener, layout->span) != copy->batch.size && copy->status == TML_OK)
    copy->status = tml_fail(copy->walk->error, TML_INVALID, copy->opener_offset,
                            "the records of this batch now take %zu bytes, more than it can hold",
                            copy->batch.size);
  encode(copy, out, &copy->opener_params, copy->opener);
  tml_put(out, tml_sink_bytes(&copy->batch));
  check(copy, out);
  free(copy->opener);
  copy->opener = NULL;
  copy->batch.size = 0;
}

static void open_batch(tml_copy *copy, const void *record) {
  copy->opener = tml_record_copy(0, copy->walk->file.format->file, record);
  memcpy(&copy->opener_params, params_of(copy), sizeof copy->opener_params);
  copy->opener_offset = tml_walk_offset(copy->walk);
  if (!copy->opener && copy->status == TML_OK)
    copy->status = tml_fail_no_memory(copy->walk->error);
}

/* `wire` is the record's bytes, or empty if it must be encoded. */
static void put_outside_lists(tml_copy *copy, const void *record, tml_bytes wire) {
  const tml_layout *layout = tml_layout_of(copy->walk->file.format->file, record);
  if (layout->outer)
    close_batch(copy);
  if (layout->span.size) {
    open_batch(copy, record);
    return;
  }
  tml_sink *out = copy->opener ? &copy->batch : copy->walk->origin->out;
  if (wire.size)
    tml_put(out, wire);
  else
    encode(copy, out, params_of(copy), record);
  check(copy, out);
}

static void note_change(tml_copy *copy) {
  for (unsigned i = 0; i < copy->depth; i++)
    copy->packets[i].wire.size = 0;
}

/* Items stay structs, since their bytes may depend on where in the packet they lie. */
static void put(tml_copy *copy, const void *record, tml_bytes wire) {
  if (!copy->depth) {
    put_outside_lists(copy, record, wire);
    return;
  }
  tml_open_packet *packet = &copy->packets[copy->depth - 1];
  tml_put(&packet->items, tml_bytes_of(record, packet->field->item->size));
  check(copy, &packet->items);
}

/* A packet is written with its last item, while the input that they borrow is still there. */
static void close_packets(tml_copy *copy) {
  const tml_walk *walk = copy->walk;
  unsigned needed = walk->open_levels;
  while (needed && !walk->levels[needed - 1].list.count)
    needed--;
  while (copy->depth > needed) {
    tml_open_packet *packet = &copy->packets[--copy->depth];
    tml_bytes items = tml_sink_bytes(&packet->items);
    if (copy->depth && !tml_arena_copy(&copy->nested_items, &items) && copy->status == TML_OK)
      copy->status = tml_fail_no_memory(walk->error);
    tml_set_list(&packet->record, packet->field->slot,
                 (tml_list){.count = items.size / packet->field->item->size, .items = items.data});
    put(copy, &packet->record, packet->wire);
    if (!copy->depth)
      tml_arena_clear(&copy->nested_items);
  }
}

static void take(tml_copy *copy, const void *record, tml_bytes wire) {
  const tml_walk *walk = copy->walk;
  if (walk->meaning->inner) {
    tml_open_packet *packet = &copy->packets[copy->depth++];
    memcpy(&packet->record, record, walk->type->size);
    packet->field = walk->meaning->inner->field;
    packet->wire = wire;
    packet->items.size = 0;
  } else {
    put(copy, record, wire);
  }
  close_packets(copy);
}

void tml_copy_keep(tml_copy *copy) {
  take(copy, copy->walk->record, copy->walk->wire);
}

void tml_copy_edited(tml_copy *copy, const void *record) {
  note_change(copy);
  take(copy, record, (tml_bytes){0});
}

void tml_copy_skip(tml_copy *copy) {
  note_change(copy);
  close_packets(copy);
}

void tml_copy_insert(tml_copy *copy, const void *record) {
  note_change(copy);
  put(copy, record, (tml_bytes){0});
}

void tml_copy_header(tml_copy *copy) {
  const tml_walk *walk = copy->walk;
  copy->status = tml_put_whole_header(walk->origin->out, walk->file.format, walk->file.version,
                                      params_of(copy), walk->error);
}

tml_status tml_copy_finish(tml_copy *copy, tml_status status) {
  if (status == TML_END || tml_is_readable(status))
    close_batch(copy);
  free(copy->opener);
  tml_sink_free(&copy->batch);
  tml_arena_free(&copy->nested_items);
  for (size_t i = 0; i < TML_COUNT(copy->packets); i++)
    tml_sink_free(&copy->packets[i].items);
  return copy->status == TML_OK ? status : copy->status;
}
