/* Opening the file form:
 *
 * 1. The header, the attrs' entries and the feature table each point at parts of the file.
 * 2. The parts are sorted by offset, which shows overlaps and gaps. Since none overlap, loading
 *    them takes no more time or memory than the file has bytes.
 * 3. A fault in what the records do not need is kept for later, so that they are read first. */
#include "toolkit/perf/file/container.h"

#include "toolkit/io/made_input.h"
#include "toolkit/perf/file/byte_order.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SHORTEST_ATTR = 64, LONGEST_ATTR = 4096, LONGEST_HEADER = 4096 };

static const tml_perf_params no_params;

static const char *const part_names[] = {
    [TML_PERF_PART_HEADER] = "the header",
    [TML_PERF_PART_IDS] = "a section of ids",
    [TML_PERF_PART_ATTRS] = "the section of attrs",
    [TML_PERF_PART_EVENT_NAMES] = "the section of event names",
    [TML_PERF_PART_DATA] = "the data section",
    [TML_PERF_PART_FEATURE] = "a feature section",
    [TML_PERF_PART_GAP] = "a gap",
};

void tml_perf_container_seek(tml_perf_container *container, uint64_t offset) {
  tml_source *source = container->source;
  uint64_t now = tml_source_offset(source);
  if (offset >= now && offset <= source->end_offset)
    source->at += offset - now;
  else if (container->input)
    tml_input_seek(container->input, offset);
  else
    source->at = offset < container->memory.size ? container->memory.data + offset : source->end;
}

static bool lies_in_file(const tml_perf_container *container, const tml_perf_part *part) {
  return !part->size || tml_capped_sum(part->offset, part->size) <= container->size;
}

static tml_status fail_cut(const tml_perf_container *container, const char *what, uint64_t end,
                           tml_error *error) {
  return tml_fail(error, TML_TRUNCATED, container->size,
                  "the file is truncated: %s ends at byte %" PRIu64, what, end);
}

/* Points `bytes` at a little-endian copy of them, which the description keeps. */
static tml_status keep(tml_perf_container *container, const tml_type *type, uint64_t feature,
                       tml_bytes *bytes, tml_error *error) {
  tml_perf_description *description = &container->description;
  if (!description->is_big_endian || !type)
    return tml_perf_description_keep(description, bytes, error);
  tml_sink swapped = {0};
  tml_perf_put_swapped(&swapped, type, (tml_perf_params){.version = 1, .feature = feature}, *bytes);
  *bytes = tml_sink_bytes(&swapped);
  tml_status status = tml_sink_check(&swapped, error);
  if (status == TML_OK)
    status = tml_perf_description_keep(description, bytes, error);
  tml_sink_free(&swapped);
  return status;
}

/* NULL for the parts that are not one value of the spec. */
static const tml_type *type_of(const tml_perf_part *part) {
  return part->kind == TML_PERF_PART_IDS           ? &tml_perf_event_ids_type
         : part->kind == TML_PERF_PART_EVENT_NAMES ? &tml_perf_event_names_type
         : part->kind == TML_PERF_PART_FEATURE     ? &tml_perf_feature_section_type
                                                   : NULL;
}

static tml_status load(tml_perf_container *container, tml_perf_part *part, tml_error *error) {
  const char *name = part_names[part->kind];
  if (!lies_in_file(container, part))
    return fail_cut(container, name, tml_capped_sum(part->offset, part->size), error);
  if (part->size > TML_PERF_MAX_DESCRIPTION)
    return tml_fail(error, TML_INVALID, part->offset,
                    "%s is longer than the limit of %" PRIu64 " bytes", name,
                    TML_PERF_MAX_DESCRIPTION);
  if (part->size)
    tml_perf_container_seek(container, part->offset);
  tml_status status = tml_source_need(container->source, (size_t)part->size, error);
  if (status == TML_END)
    return fail_cut(container, name, part->offset + part->size, error);
  part->bytes = tml_bytes_of(container->source->at, (size_t)part->size);
  return status == TML_OK ? keep(container, type_of(part), part->index, &part->bytes, error)
                          : status;
}

static tml_perf_part part_at(tml_perf_part_kind kind, size_t index, tml_perf_section section) {
  return (tml_perf_part){kind, (uint32_t)index, section.offset, section.size, {0}, false};
}

/* The caller has made sure that a whole section is left. */
static tml_perf_section read_section(const tml_perf_container *container, tml_reader *in) {
  tml_perf_params params = {.version = container->description.is_big_endian};
  tml_perf_section section;
  return tml_perf_section_decode(in, &params, &section) == TML_OK ? section : (tml_perf_section){0};
}

static bool is_magic(uint64_t word) {
  return word == TML_PERF_MAGIC_V2 || word == TML_PERF_MAGIC_V1 ||
         word == TML_PERF_MAGIC_V2_SWAPPED;
}

tml_status tml_perf_refuse_concatenation(tml_source *source, tml_error *error) {
  tml_error ignored;
  if (tml_source_need(source, sizeof(uint64_t), &ignored) != TML_OK ||
      !is_magic(tml_load_le(source->at, sizeof(uint64_t))))
    return TML_OK;
  return tml_fail(error, TML_INVALID, tml_source_offset(source),
                  "another recording starts here: the file is several, concatenated");
}

/* Consumes nothing, since the file form has yet to be made seekable. */
static tml_status peek_header(tml_perf_container *container, tml_perf_header *header, size_t *size,
                              tml_error *error) {
  tml_source *source = container->source;
  tml_status status = tml_source_need(source, LONGEST_HEADER, error);
  tml_reader in = tml_reader_of(tml_source_window(source)), start = in;
  if (status == TML_END)
    return tml_fail(error, TML_INVALID, 0, "the input is empty");
  if (status != TML_OK && status != TML_TRUNCATED)
    return status;

  /* The old magic is the same eight letters on any machine, so only the size shows the order. */
  uint64_t magic = tml_read_u64(&start, NULL), stated = tml_read_u64(&start, NULL);
  tml_perf_params params = {
      .version = magic == TML_PERF_MAGIC_V2_SWAPPED ||
                 (magic == TML_PERF_MAGIC_V1 && stated && tml_swap(stated, 8) <= LONGEST_HEADER)};
  container->description.is_big_endian = params.version;
  container->layout.has_old_magic = magic == TML_PERF_MAGIC_V1;
  stated = params.version ? tml_swap(stated, 8) : stated;
  if (!is_magic(magic))
    return tml_fail(error, TML_INVALID, 0, "this is no perf file");
  if (stated > LONGEST_HEADER)
    return tml_fail(error, TML_INVALID, 0,
                    "the header says that it has %" PRIu64 " bytes; the limit is %d", stated,
                    LONGEST_HEADER);
  if (tml_perf_header_decode(&in, &params, header) != TML_OK)
    return tml_fail_with(error, &in.fault, 0);
  *size = (size_t)stated;
  return TML_OK;
}

static tml_status list_attrs(tml_perf_container *container, const tml_perf_header *header,
                             tml_perf_part *attrs, tml_error *error) {
  uint64_t entry = header->attr_size;
  *attrs = part_at(TML_PERF_PART_ATTRS, 0, header->attrs);
  if (attrs->size && (entry < SHORTEST_ATTR + TML_PERF_SECTION_SIZE || entry > LONGEST_ATTR ||
                      attrs->size % entry))
    return tml_fail(error, TML_INVALID, 0,
                    "the header gives %" PRIu64 " bytes of attrs in entries of %" PRIu64
                    ", which cannot be",
                    attrs->size, entry);
  if (attrs->size && attrs->size / entry > TML_PERF_MAX_EVENTS)
    return tml_fail(error, TML_INVALID, 0, "the recording has more than the limit of %d events",
                    TML_PERF_MAX_EVENTS);
  tml_status status = load(container, attrs, error);
  tml_reader in = tml_reader_of(attrs->bytes);
  for (size_t i = 0; status == TML_OK && tml_left(&in); i++) {
    in.at += entry - TML_PERF_SECTION_SIZE;
    status = tml_perf_layout_add(
        &container->layout, part_at(TML_PERF_PART_IDS, i, read_section(container, &in)), error);
  }
  return status == TML_OK ? tml_perf_layout_add(&container->layout, *attrs, error) : status;
}

/* The bitmap is an array of the recorder's `long`. As in perf, the host name, which every recording
 * with features has, shows how wide that was. */
static void read_bitmap(tml_perf_container *container, tml_perf_header *header, uint64_t *words) {
  tml_perf_params params = {.version = container->description.is_big_endian};
  size_t count = 0;
  while (tml_perf_u64_next(&header->features, &params, &words[count]))
    count++;
  const uint64_t host_name = UINT64_C(1) << TML_PERF_FEATURE_ID_HOSTNAME;
  container->layout.has_narrow_bitmap = params.version && count && !(words[0] & host_name) &&
                                        tml_perf_exchange_halves(words[0]) & host_name;
  for (size_t i = 0; container->layout.has_narrow_bitmap && i < count; i++)
    words[i] = tml_perf_exchange_halves(words[i]);
  header->features = (tml_perf_u64_list){.count = count, .items = words};
}

static bool has_feature(const tml_perf_header *header, size_t id) {
  return id / 64 < header->features.count &&
         (tml_perf_u64_at(&header->features, id / 64) >> id % 64 & 1);
}

static size_t count_features(const tml_perf_header *header) {
  size_t count = 0;
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT; id++)
    count += has_feature(header, id);
  return count;
}

static void lose_feature(tml_perf_container *container, const tml_error *fault) {
  container->lost_features++;
  if (container->late_fault.status == TML_OK)
    container->late_fault = *fault;
}

/* Lists the feature sections that the file holds whole, and widens `data` over their table. */
static tml_status list_features(tml_perf_container *container, const tml_perf_header *header,
                                tml_perf_part *data, tml_error *error) {
  size_t count = count_features(header);
  tml_perf_part table = {.kind = TML_PERF_PART_DATA,
                         .offset = tml_capped_sum(data->offset, data->size),
                         .size = count * TML_PERF_SECTION_SIZE};
  container->full_size = tml_capped_sum(table.offset, table.size);
  if (container->full_size > container->size) {
    container->lost_features = count;
    bool is_data_cut = table.offset > container->size;
    fail_cut(container, is_data_cut ? "the data section" : "the table of feature sections",
             is_data_cut ? table.offset : container->full_size, &container->late_fault);
    if (is_data_cut)
      data->size = data->offset < container->size ? container->size - data->offset : 0;
    return TML_OK;
  }

  tml_status status = load(container, &table, error);
  tml_reader in = tml_reader_of(table.bytes);
  data->size += table.size;
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT && status == TML_OK; id++) {
    if (!has_feature(header, id))
      continue;
    tml_perf_part part = part_at(TML_PERF_PART_FEATURE, id, read_section(container, &in));
    uint64_t end = tml_capped_sum(part.offset, part.size);
    if (lies_in_file(container, &part)) {
      status = tml_perf_layout_add(&container->layout, part, error);
      continue;
    }
    tml_error fault;
    if (end - container->size > TML_PERF_MAX_DESCRIPTION) {
      tml_fail(&fault, TML_INVALID, table.offset,
               "the table of feature sections is damaged: it points far past the file's end");
    } else {
      fail_cut(container, "a feature section", end, &fault);
      container->full_size = end > container->full_size ? end : container->full_size;
    }
    lose_feature(container, &fault);
  }
  return status;
}

/* A recorder writes the size of its records last. If there truly are none, the feature table stands
 * in their place. That starts with an offset in the file, and a record's header is far greater. */
static bool was_killed(tml_perf_container *container, const tml_perf_header *header) {
  if (header->data.size || header->data.offset > container->size)
    return false;
  tml_error ignored;
  tml_perf_container_seek(container, header->data.offset);
  if (tml_source_need(container->source, TML_PERF_SECTION_SIZE, &ignored) != TML_OK)
    return header->data.offset < container->size || count_features(header);
  tml_reader in = tml_reader_of(tml_source_window(container->source));
  return read_section(container, &in).offset > container->size;
}

static tml_status list_data(tml_perf_container *container, const tml_perf_header *header,
                            tml_error *error) {
  tml_perf_part data = part_at(TML_PERF_PART_DATA, 0, header->data);
  container->data_end = tml_capped_sum(data.offset, data.size);
  if (was_killed(container, header)) {
    container->data_end = UINT64_MAX;
    container->lost_features = count_features(header);
    data.size = container->size - data.offset;
    tml_fail(&container->late_fault, TML_TRUNCATED, container->size,
             "the recording is truncated: its header gives no size for the records, so the "
             "recorder was killed or is still running");
  } else if (list_features(container, header, &data, error) != TML_OK) {
    return error->status;
  }
  return tml_perf_layout_add(&container->layout, data, error);
}

static int compare_parts(const void *left, const void *right) {
  const tml_perf_part *a = left, *b = right;
  if (a->offset != b->offset)
    return a->offset < b->offset ? -1 : 1;
  if (!a->size != !b->size)
    return a->size ? 1 : -1;
  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  return a->index < b->index ? -1 : a->index > b->index;
}

static tml_status add_gap(tml_perf_layout *layout, uint64_t start, uint64_t end, tml_error *error) {
  tml_perf_part gap = {.kind = TML_PERF_PART_GAP, .offset = start, .size = end - start};
  return start < end ? tml_perf_layout_add(layout, gap, error) : TML_OK;
}

/* Loads a part, and appends it to the layout after the gap that lies before it. */
static tml_status take_part(tml_perf_container *container, tml_perf_part part, uint64_t *end,
                            tml_error *error) {
  bool is_misplaced = part.offset < *end || part.offset > container->size;
  part.is_pinned = !part.size && (is_misplaced || !part.offset);
  if (part.size && part.offset < *end) {
    tml_fail(error, TML_INVALID, part.offset, "%s overlaps the section before it",
             part_names[part.kind]);
    if (part.kind != TML_PERF_PART_FEATURE)
      return TML_INVALID;
    lose_feature(container, error);
    return TML_OK;
  }

  bool is_needed = part.kind == TML_PERF_PART_IDS || part.kind == TML_PERF_PART_EVENT_NAMES ||
                   part.kind == TML_PERF_PART_FEATURE;
  tml_status status = is_needed ? load(container, &part, error) : TML_OK;
  if (status == TML_OK && !part.is_pinned) {
    status = add_gap(&container->layout, *end, part.offset, error);
    *end = part.offset + part.size;
  }
  return status == TML_OK ? tml_perf_layout_add(&container->layout, part, error) : status;
}

static tml_status load_parts(tml_perf_container *container, tml_error *error) {
  tml_perf_layout *layout = &container->layout;
  tml_perf_part *listed = layout->parts;
  size_t count = layout->part_count;
  layout->parts = NULL;
  layout->part_count = layout->part_capacity = 0;
  qsort(listed, count, sizeof *listed, compare_parts);

  tml_status status = TML_OK;
  uint64_t end = 0;
  for (size_t i = 0; i < count && status == TML_OK; i++)
    status = take_part(container, listed[i], &end, error);
  free(listed);
  if (status == TML_OK && container->late_fault.status == TML_OK) {
    tml_perf_container_seek(container, end);
    if (tml_perf_refuse_concatenation(container->source, &container->late_fault) == TML_OK)
      status = add_gap(layout, end, container->size, error);
  }
  return status;
}

/* The entry's size decides how long an attr is, whatever the attr says itself. */
static tml_status add_event(tml_perf_container *container, const tml_perf_part *attrs,
                            const tml_perf_part *ids, tml_error *error) {
  size_t entry = (size_t)container->layout.entry_size, start = ids->index * entry;
  uint32_t length = (uint32_t)(entry - TML_PERF_SECTION_SIZE);
  uint8_t bytes[LONGEST_ATTR];
  memcpy(bytes, attrs->bytes.data + start, length);
  bool is_big_endian = container->description.is_big_endian;
  uint32_t stated = tml_perf_restate_attr_size(bytes, length, length, is_big_endian);
  tml_bytes encoded = tml_bytes_of(bytes, length);
  if (is_big_endian && keep(container, &tml_perf_event_attr_type, 0, &encoded, error) != TML_OK)
    return error->status;

  tml_perf_event_attr attr;
  tml_perf_event_ids list;
  tml_reader in = tml_reader_of(encoded);
  if (tml_perf_event_attr_decode(&in, &no_params, &attr) != TML_OK)
    return tml_fail_with(error, &in.fault, attrs->offset + start);
  in = tml_reader_of(ids->bytes);
  if (tml_perf_event_ids_decode(&in, &no_params, &list) != TML_OK || list.tail.size)
    return tml_fail(error, TML_INVALID, ids->offset, "a section of ids ends inside an id");
  tml_status status =
      tml_perf_description_add_event(&container->description, &attr, list.ids, error);
  return status == TML_OK && stated != length
             ? tml_perf_layout_state_size(&container->layout,
                                          (tml_perf_stated_size){ids->index, stated}, error)
             : status;
}

static tml_status describe(tml_perf_container *container, const tml_perf_part *attrs,
                           tml_error *error) {
  const tml_perf_layout *layout = &container->layout;
  size_t count = attrs->bytes.size ? (size_t)(attrs->bytes.size / layout->entry_size) : 0;
  tml_perf_part *ids = calloc(count + 1, sizeof *ids);
  if (!ids)
    return tml_fail_no_memory(error);
  for (size_t i = 0; i < layout->part_count; i++) {
    const tml_perf_part *part = &layout->parts[i];
    if (part->kind == TML_PERF_PART_IDS)
      ids[part->index] = *part;
    else if (part->kind == TML_PERF_PART_FEATURE)
      container->description.features[part->index] = part->bytes;
    else if (part->kind == TML_PERF_PART_EVENT_NAMES)
      container->description.event_names = part->bytes;
  }
  tml_status status = TML_OK;
  for (size_t i = 0; i < count && status == TML_OK; i++)
    status = add_event(container, attrs, &ids[i], error);
  free(ids);
  return status;
}

static tml_status open_file_form(tml_perf_container *container, tml_perf_header *header,
                                 size_t header_size, tml_error *error) {
  tml_perf_layout *layout = &container->layout;
  layout->lacks_bitmap = !header->features.count;
  layout->entry_size = header->attr_size;
  layout->header_tail = header->tail;
  container->size = container->memory.size;

  tml_perf_part attrs = {0};
  tml_status status =
      tml_perf_description_keep(&container->description, &layout->header_tail, error);
  if (status == TML_OK && container->input)
    status = tml_input_make_seekable(container->input, &container->size, error);
  if (status == TML_OK)
    status = tml_perf_layout_add(layout, (tml_perf_part){.size = header_size}, error);
  if (status == TML_OK && (header->event_types.offset || header->event_types.size))
    status = tml_perf_layout_add(layout, part_at(TML_PERF_PART_EVENT_NAMES, 0, header->event_types),
                                 error);
  if (status == TML_OK)
    status = list_attrs(container, header, &attrs, error);
  if (status == TML_OK)
    status = list_data(container, header, error);
  if (status == TML_OK)
    status = load_parts(container, error);
  if (status == TML_OK)
    status = describe(container, &attrs, error);
  if (container->input && container->late_fault.status == TML_OK)
    container->late_fault = *tml_input_fault(container->input);
  if (status == TML_OK)
    tml_perf_container_seek(container, header->data.offset < container->size ? header->data.offset
                                                                             : container->size);
  return status;
}

tml_status tml_perf_container_open(tml_perf_container *container, tml_error *error) {
  container->memory_source = tml_source_of_bytes(container->memory);
  container->source =
      container->input ? tml_input_source(container->input) : &container->memory_source;
  tml_perf_header header = {0};
  uint64_t bitmap[TML_PERF_FEATURE_COUNT / 64 + 1];
  size_t size = 0;
  tml_status status = peek_header(container, &header, &size, error);
  if (status != TML_OK)
    return status;
  read_bitmap(container, &header, bitmap);
  if (header.extensions)
    return open_file_form(container, &header, size, error);
  container->description.is_pipe = true;
  container->source->at += size;
  container->data_end = UINT64_MAX;
  return TML_OK;
}

void tml_perf_container_close(tml_perf_container *container) {
  tml_perf_description_free(&container->description);
  tml_perf_layout_free(&container->layout);
}

tml_status tml_perf_container_load_gaps(tml_perf_container *container, tml_error *error) {
  tml_status status = TML_OK;
  for (size_t i = 0; i < container->layout.part_count && status == TML_OK; i++)
    if (container->layout.parts[i].kind == TML_PERF_PART_GAP)
      status = load(container, &container->layout.parts[i], error);
  return status;
}
