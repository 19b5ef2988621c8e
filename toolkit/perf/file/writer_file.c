/* Writing the file form:
 *
 * 1. Every part is measured. No size depends on an offset.
 * 2. The parts are put in order, which gives each its offset: first those that belong before the
 *    records and that the layout does not name, then those that it names, and then the others.
 * 3. Each part is written. */
#include "toolkit/perf/file/writer_state.h"

#include <stdlib.h>

/* The parts that a file can have, by number: the features, these, and the ids of each event. */
enum { ATTRS = TML_PERF_FEATURE_COUNT, EVENT_NAMES, DATA, NO_PART, FIRST_IDS };

typedef struct slot {
  tml_perf_part part;
  bool is_waiting; /* The file has it, and it has no place yet. */
  bool is_named;   /* By the layout. */
} slot;

typedef struct plan {
  tml_perf_writer *writer;
  const tml_perf_description *description;
  slot *slots;
  tml_perf_layout order;
  uint64_t end;
  size_t attr_size;
  tml_sink attrs, aux_index;
  uint64_t bitmap[TML_PERF_FEATURE_COUNT / 64];
  size_t feature_count;
} plan;

static const tml_perf_params no_params;

static tml_perf_section section_of(const plan *p, size_t number) {
  const tml_perf_part *part = &p->slots[number].part;
  return (tml_perf_section){.offset = part->offset, .size = part->size};
}

static tml_status put_section(const plan *p, size_t number, tml_error *error) {
  tml_perf_section section = section_of(p, number);
  return tml_perf_writer_encode(p->writer, p->writer->out, &tml_perf_section_type, &section, error);
}

static uint64_t data_size(const plan *p) {
  return p->writer->records.sink.flushed + p->writer->records.sink.size;
}

static tml_status put_header(const plan *p, tml_sink *out, tml_error *error) {
  const tml_perf_layout *layout = p->writer->layout;
  bool has_bitmap = !layout->lacks_bitmap || p->feature_count || layout->header_tail.size;
  tml_perf_header header = {
      .magic = tml_perf_writer_magic(p->writer),
      .extensions = has_bitmap ? 2 : 1,
      .attr_size = p->attr_size ? p->attr_size + TML_PERF_SECTION_SIZE : layout->entry_size,
      .attrs = section_of(p, ATTRS),
      .data = {.offset = section_of(p, DATA).offset, .size = data_size(p)},
      .event_types = section_of(p, EVENT_NAMES),
      .features = {TML_COUNT(p->bitmap), p->bitmap, {0}},
      .tail = layout->header_tail,
  };
  return tml_perf_writer_encode(p->writer, out, &tml_perf_header_type, &header, error);
}

static tml_status encode_attr(const plan *p, size_t event, tml_error *error) {
  p->writer->scratch.size = 0;
  return tml_put_record(&p->writer->scratch, &tml_perf_event_attr_type, &no_params,
                        &p->description->events[event]->attr, error);
}

/* All entries have one size, so a shorter attr grows by zeros, which is what it meant there. */
static tml_status encode_attrs(plan *p, tml_error *error) {
  const tml_sink *encoded = &p->writer->scratch;
  size_t count = p->description->event_count;
  bool is_big_endian = p->description->is_big_endian;
  for (size_t i = 0; i < count; i++) {
    if (encode_attr(p, i, error) != TML_OK)
      return error->status;
    p->attr_size = encoded->size > p->attr_size ? encoded->size : p->attr_size;
  }
  for (size_t i = 0; i < count; i++) {
    uint8_t *room = tml_sink_room(&p->attrs, p->attr_size);
    if (!room)
      return tml_fail_no_memory(error);
    if (encode_attr(p, i, error) != TML_OK)
      return error->status;
    tml_bytes attr = tml_perf_writer_ordered(p->writer, &tml_perf_event_attr_type, &no_params,
                                             tml_sink_bytes(encoded));
    if (tml_sink_check(&p->writer->swapped, error) != TML_OK)
      return error->status;
    memcpy(memset(room, 0, p->attr_size), attr.data, attr.size);
    tml_perf_restate_attr_size(room, p->attr_size, (uint32_t)p->attr_size, is_big_endian);
    p->attrs.size += p->attr_size;
  }
  const tml_perf_layout *layout = p->writer->layout;
  for (size_t i = 0; i < layout->stated_size_count; i++)
    if (layout->stated_sizes[i].event < count)
      tml_perf_restate_attr_size(p->attrs.data + layout->stated_sizes[i].event * p->attr_size,
                                 p->attr_size, layout->stated_sizes[i].size, is_big_endian);
  return TML_OK;
}

static tml_status encode_aux_index(plan *p, tml_error *error) {
  const uint64_t id = TML_PERF_FEATURE_ID_AUXTRACE;
  if (!p->writer->derives_aux_index)
    return TML_OK;
  tml_perf_feature_section section;
  tml_perf_feature_of(id, p->description->features[id], &section);
  section = tml_perf_aux_index_section(&p->writer->aux_index, &section);
  return tml_perf_encode_feature(&p->aux_index, id, &section, error);
}

static tml_bytes feature_bytes(const plan *p, size_t id) {
  bool is_derived = id == TML_PERF_FEATURE_ID_AUXTRACE && p->writer->derives_aux_index;
  return tml_perf_writer_ordered(
      p->writer, &tml_perf_feature_section_type, &(tml_perf_params){.feature = id},
      is_derived ? tml_sink_bytes(&p->aux_index) : p->description->features[id]);
}

static tml_bytes event_name_bytes(const plan *p) {
  return tml_perf_writer_ordered(p->writer, &tml_perf_event_names_type, &no_params,
                                 p->description->event_names);
}

static slot waiting(tml_perf_part_kind kind, size_t index, uint64_t size) {
  return (slot){{.kind = kind, .index = (uint32_t)index, .size = size}, true, false};
}

static void measure_parts(plan *p) {
  const tml_perf_description *description = p->description;
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT; id++) {
    if (!description->features[id].data)
      continue;
    p->slots[id] = waiting(TML_PERF_PART_FEATURE, id, feature_bytes(p, id).size);
    uint64_t bit = UINT64_C(1) << id % 64;
    p->bitmap[id / 64] |=
        p->writer->layout->has_narrow_bitmap ? tml_perf_exchange_halves(bit) : bit;
    p->feature_count++;
  }
  for (size_t i = 0; i < description->event_count; i++)
    p->slots[FIRST_IDS + i] =
        waiting(TML_PERF_PART_IDS, i, description->events[i]->ids.count * sizeof(uint64_t));
  p->slots[ATTRS] = waiting(TML_PERF_PART_ATTRS, 0,
                            description->event_count * (p->attr_size + TML_PERF_SECTION_SIZE));
  p->slots[EVENT_NAMES] = waiting(TML_PERF_PART_EVENT_NAMES, 0, event_name_bytes(p).size);
  p->slots[DATA] =
      waiting(TML_PERF_PART_DATA, 0, data_size(p) + p->feature_count * TML_PERF_SECTION_SIZE);
}

static size_t number_of(const plan *p, const tml_perf_part *part) {
  switch (part->kind) {
  case TML_PERF_PART_IDS:
    return part->index < p->description->event_count ? FIRST_IDS + part->index : NO_PART;
  case TML_PERF_PART_ATTRS:
    return ATTRS;
  case TML_PERF_PART_EVENT_NAMES:
    return EVENT_NAMES;
  case TML_PERF_PART_DATA:
    return DATA;
  case TML_PERF_PART_FEATURE:
    return part->index < TML_PERF_FEATURE_COUNT ? part->index : NO_PART;
  default:
    return NO_PART;
  }
}

static tml_status place(plan *p, slot *next, tml_error *error) {
  if (!next->is_waiting)
    return TML_OK;
  next->is_waiting = false;
  next->part.offset = p->end;
  p->end += next->part.size;
  return tml_perf_layout_add(&p->order, next->part, error);
}

static tml_status place_named(plan *p, const tml_perf_part *named, tml_error *error) {
  if (named->kind == TML_PERF_PART_GAP) {
    p->end += named->bytes.size;
    return tml_perf_layout_add(&p->order, *named, error);
  }
  slot *next = &p->slots[number_of(p, named)];
  if (next->is_waiting && named->is_pinned && !next->part.size) {
    next->part.offset = named->offset;
    next->is_waiting = false;
  }
  return place(p, next, error);
}

static tml_status place_parts(plan *p, tml_error *error) {
  const tml_perf_layout *layout = p->writer->layout;
  size_t slot_count = FIRST_IDS + p->description->event_count;
  for (size_t i = 0; i < layout->part_count; i++)
    p->slots[number_of(p, &layout->parts[i])].is_named = true;
  /* A file without event names says so with an offset of 0. */
  slot *names = &p->slots[EVENT_NAMES];
  names->is_waiting = names->is_named || names->part.size;

  tml_status status = TML_OK;
  for (size_t i = FIRST_IDS; i < slot_count && status == TML_OK; i++)
    status = p->slots[i].is_named ? TML_OK : place(p, &p->slots[i], error);
  for (size_t i = ATTRS; i <= DATA && status == TML_OK; i++)
    status = p->slots[i].is_named ? TML_OK : place(p, &p->slots[i], error);
  for (size_t i = 0; i < layout->part_count && status == TML_OK; i++)
    status = place_named(p, &layout->parts[i], error);
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT && status == TML_OK; id++)
    status = place(p, &p->slots[id], error);
  return status;
}

static tml_status put_attrs(const plan *p, tml_error *error) {
  tml_status status = TML_OK;
  for (size_t i = 0; i < p->description->event_count && status == TML_OK; i++) {
    tml_put(p->writer->out, tml_bytes_of(p->attrs.data + i * p->attr_size, p->attr_size));
    status = put_section(p, FIRST_IDS + i, error);
  }
  return status;
}

static tml_status put_data(const plan *p, tml_error *error) {
  tml_status status = tml_spool_copy(&p->writer->records, p->writer->out, error);
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT && status == TML_OK; id++)
    if (p->description->features[id].data)
      status = put_section(p, id, error);
  return status;
}

static tml_status put_part(const plan *p, const tml_perf_part *part, tml_error *error) {
  tml_sink *out = p->writer->out;
  if (part->kind == TML_PERF_PART_ATTRS)
    return put_attrs(p, error);
  if (part->kind == TML_PERF_PART_DATA)
    return put_data(p, error);
  if (part->kind == TML_PERF_PART_IDS)
    return tml_perf_writer_encode(
        p->writer, out, &tml_perf_event_ids_type,
        &(tml_perf_event_ids){.ids = p->description->events[part->index]->ids}, error);
  tml_put(out, part->kind == TML_PERF_PART_FEATURE ? feature_bytes(p, part->index)
               : part->kind == TML_PERF_PART_GAP   ? part->bytes
                                                   : event_name_bytes(p));
  return tml_sink_check(&p->writer->swapped, error) == TML_OK ? tml_sink_check(out, error)
                                                              : error->status;
}

static tml_status make_plan(plan *p, tml_error *error) {
  tml_sink *scratch = &p->writer->scratch;
  if (encode_attrs(p, error) != TML_OK || encode_aux_index(p, error) != TML_OK)
    return error->status;
  measure_parts(p);
  scratch->size = 0;
  if (put_header(p, scratch, error) != TML_OK)
    return error->status;
  p->end = scratch->size;
  if (place_parts(p, error) != TML_OK)
    return error->status;
  tml_perf_aux_index_shift(&p->writer->aux_index, section_of(p, DATA).offset);
  return encode_aux_index(p, error);
}

tml_status tml_perf_write_file_form(tml_perf_writer *writer, tml_error *error) {
  plan p = {.writer = writer, .description = &writer->description};
  p.slots = calloc(FIRST_IDS + writer->description.event_count, sizeof *p.slots);
  if (!p.slots)
    return tml_fail_no_memory(error);
  tml_status status = make_plan(&p, error);
  if (status == TML_OK)
    status = put_header(&p, writer->out, error);
  for (size_t i = 0; i < p.order.part_count && status == TML_OK; i++)
    status = put_part(&p, &p.order.parts[i], error);
  free(p.slots);
  tml_perf_layout_free(&p.order);
  tml_sink_free(&p.attrs);
  tml_sink_free(&p.aux_index);
  return status;
}
