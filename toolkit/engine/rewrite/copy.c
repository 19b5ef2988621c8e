/* Copies records. One that has not changed keeps its bytes. */
#include "toolkit/engine/rewrite/copy.h"

static void check(tml_copy *copy, const tml_sink *sink) {
  if (TML_UNLIKELY(sink->failure) && copy->status == TML_OK)
    copy->status = tml_sink_check(sink, copy->walk->error);
}

static void close_batch(tml_copy *copy) {
  if (copy->status != TML_OK)
    return;
  copy->status = tml_span_close(&copy->spans, copy->walk->error);
  if (copy->status == TML_INVALID)
    copy->walk->error->offset = copy->batch_offset;
  check(copy, copy->spans.out);
}

/* `wire` is the record's bytes, or empty if it must be encoded. */
static void put_outside_lists(tml_copy *copy, const void *record, tml_bytes wire) {
  const tml_walk *walk = copy->walk;
  const tml_type *type = walk->file.format->file;
  const tml_layout *layout = tml_layout_of(type, record);
  tml_sink *out;
  if (layout->outer) {
    close_batch(copy);
    copy->batch_offset = tml_walk_offset(walk);
  }
  if (copy->status != TML_OK ||
      (copy->status = tml_span_sink(&copy->spans, layout, &out, walk->error)) != TML_OK)
    return;
  tml_put(out, wire);
  if (!wire.size)
    copy->status = tml_put_record(out, type, copy->spans.params, record, walk->error);
  if (copy->status == TML_INVALID)
    walk->error->offset = tml_source_offset(walk->file.source);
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
  copy->spans = (tml_span_writer){.format = walk->file.format,
                                  .params = copy->params ? copy->params : &walk->file.params,
                                  .out = walk->origin->out};
  copy->status = tml_put_whole_header(copy->spans.out, walk->file.format, walk->file.version,
                                      copy->spans.params, walk->error);
}

tml_status tml_copy_finish(tml_copy *copy, tml_status status) {
  if (copy->spans.out && (status == TML_END || tml_is_readable(status)))
    close_batch(copy);
  tml_span_writer_free(&copy->spans);
  tml_arena_free(&copy->nested_items);
  for (size_t i = 0; i < TML_COUNT(copy->packets); i++)
    tml_sink_free(&copy->packets[i].items);
  return copy->status == TML_OK ? status : copy->status;
}
