/* A record comes from the first of three places that has a whole one: the joined pieces of a split
 * record, the expanded bytes of compressed records, or the file. */
#include "toolkit/perf/file/reader_state.h"

#include "toolkit/perf/file/byte_order.h"

#include <inttypes.h>
#include <stdlib.h>

static tml_status open_reader(tml_input *input, tml_bytes memory, tml_perf_reader **opened,
                              tml_error *error) {
  tml_perf_reader *reader = *opened = calloc(1, sizeof *reader);
  if (!reader)
    return tml_fail_no_memory(error);
  reader->container.input = input;
  reader->container.memory = memory;
  return tml_perf_container_open(&reader->container, error);
}

tml_status tml_perf_reader_open(tml_input *input, tml_perf_reader **reader, tml_error *error) {
  return open_reader(input, (tml_bytes){0}, reader, error);
}

tml_status tml_perf_reader_open_bytes(tml_bytes bytes, tml_perf_reader **reader, tml_error *error) {
  return open_reader(NULL, bytes, reader, error);
}

tml_status tml_perf_reader_open_part(const tml_perf_reader *whole, tml_input *input,
                                     tml_perf_reader **opened, tml_error *error) {
  tml_perf_reader *reader = *opened = calloc(1, sizeof *reader);
  if (!reader)
    return tml_fail_no_memory(error);
  reader->is_part = true;
  reader->container.source = tml_input_source(input);
  reader->container.description = whole->container.description;
  reader->container.data_end = UINT64_MAX;
  return TML_OK;
}

void tml_perf_reader_close(tml_perf_reader *reader) {
  if (!reader)
    return;
  if (!reader->is_part)
    tml_perf_container_close(&reader->container);
  tml_sink_free(&reader->swapped_stored);
  tml_sink_free(&reader->swapped_inner);
  tml_perf_inflater_free(&reader->inflater);
  tml_sink_free(&reader->pieces);
  free(reader);
}

tml_status tml_perf_error_at(const tml_perf_item *item, tml_error *error) {
  error->offset = item->offset;
  error->record = tml_layout_of(&tml_perf_record_type, &item->record)->name;
  return error->status;
}

static tml_status decode_from(tml_perf_reader *reader, tml_reader *in, tml_perf_item *item) {
  const uint8_t *start = in->at;
  tml_status status = tml_perf_item_type.decode(in, &reader->container.description, item);
  item->wire = tml_bytes_since(in, start);
  return status;
}

static tml_status next_joined(tml_perf_reader *reader, tml_perf_item *item, tml_error *error) {
  tml_reader in = tml_reader_of(tml_sink_bytes(&reader->pieces));
  size_t size = reader->pieces.size;
  reader->pieces.size = 0;
  reader->is_joined = false;
  reader->origin = TML_PERF_JOINED;
  tml_status status = decode_from(reader, &in, item);
  if (status == TML_INVALID)
    return tml_fail_with(error, &in.fault, reader->offset);
  if (status != TML_OK || item->wire.size != size)
    return tml_fail(error, TML_INVALID, reader->offset,
                    "the %zu bytes of the SPLIT records before this are not one whole record",
                    size);
  return TML_OK;
}

/* TML_END if no whole record is left in the payloads so far. */
static tml_status next_expanded(tml_perf_reader *reader, tml_perf_item *item, tml_error *error) {
  tml_perf_inflater *inflater = &reader->inflater;
  reader->origin = TML_PERF_EXPANDED;
  for (;;) {
    tml_reader in = tml_reader_of(tml_perf_inflater_window(inflater));
    tml_status status = decode_from(reader, &in, item);
    if (TML_LIKELY(status == TML_OK)) {
      inflater->start += item->wire.size;
      return TML_OK;
    }
    if (status == TML_TRUNCATED && in.fault.value > TML_MAX_RECORD)
      in.fault = (tml_fault){TML_INVALID, in.fault.record, in.fault.field,
                             "the record is longer than the limit of # bytes", TML_MAX_RECORD};
    if (in.fault.status != TML_TRUNCATED)
      return tml_fail_with(error, &in.fault, reader->offset);
    if (!inflater->has_more)
      return TML_END;
    if (tml_perf_inflater_expand(inflater, error) != TML_OK) {
      error->offset = reader->offset;
      return error->status;
    }
  }
}

static TML_COLD tml_status reach_end(const tml_perf_reader *reader, tml_error *error) {
  const tml_perf_container *container = &reader->container;
  if (container->late_fault.status != TML_OK) {
    *error = container->late_fault;
    return error->status;
  }
  if (reader->pieces.size || tml_perf_inflater_window(&reader->inflater).size)
    return tml_fail(error, TML_TRUNCATED, reader->offset,
                    "the recording is truncated: it ends inside a %s record",
                    reader->pieces.size ? "split" : "compressed");
  return TML_END;
}

/* No record's header is all printable. */
static bool starts_with_text(tml_bytes bytes) {
  size_t size = 0;
  while (size < bytes.size && bytes.data[size] >= ' ' && bytes.data[size] <= '~')
    size++;
  return size >= 8;
}

static TML_COLD tml_status overrun(const tml_perf_reader *reader, const char *record,
                                   tml_error *error) {
  tml_fail(error, TML_INVALID, reader->offset, "it runs past the end of the data section");
  error->record = record;
  return TML_INVALID;
}

/* Replaces the decoder's message where the container knows the cause. */
static TML_COLD tml_status explain(tml_perf_reader *reader, tml_status status, tml_error *error) {
  const tml_perf_container *container = &reader->container;
  if (status == TML_END)
    return reach_end(reader, error);
  if (status != TML_INVALID && status != TML_TRUNCATED)
    return status;
  if (tml_perf_refuse_concatenation(container->source, error) != TML_OK)
    return TML_INVALID;
  if (container->description.is_pipe && starts_with_text(tml_source_window(container->source)))
    return tml_fail(error, TML_TRUNCATED, reader->offset,
                    "text stands where a record should, so the recording is cut short here; were "
                    "the recorder's messages sent to the same file?");
  if (status == TML_TRUNCATED && container->data_end <= container->size)
    return overrun(reader, error->record, error);
  if (status == TML_TRUNCATED && container->late_fault.status == TML_TRUNCATED)
    memcpy(error->message, container->late_fault.message, sizeof error->message);
  return status;
}

static tml_status next_stored(tml_perf_reader *reader, tml_perf_item *item, tml_error *error) {
  tml_perf_container *container = &reader->container;
  uint64_t offset = tml_source_offset(container->source);
  reader->origin = TML_PERF_STORED;
  reader->offset = offset;
  if (TML_UNLIKELY(offset >= container->data_end))
    return reach_end(reader, error);
  tml_status status = tml_source_decode(container->source, &tml_perf_item_type,
                                        &container->description, item, &item->wire, error);
  if (TML_UNLIKELY(status != TML_OK))
    return explain(reader, status, error);
  if (TML_UNLIKELY(item->wire.size > container->data_end - offset)) {
    container->source->at = item->wire.data;
    return overrun(reader, tml_layout_of(&tml_perf_record_type, &item->record)->name, error);
  }
  return TML_OK;
}

bool tml_perf_is_simpleperf_record(const tml_perf_record *record) {
  switch (record->which) {
  case TML_PERF_KERNEL_SYMBOL:
  case TML_PERF_DSO:
  case TML_PERF_SYMBOL:
  case TML_PERF_SPLIT:
  case TML_PERF_SPLIT_END:
  case TML_PERF_EVENT_ID:
  case TML_PERF_CALLCHAIN:
  case TML_PERF_UNWINDING_RESULT:
  case TML_PERF_SIMPLEPERF_TRACING_DATA:
  case TML_PERF_DEBUG:
    return true;
  default:
    return false;
  }
}

static tml_status add_piece(tml_perf_reader *reader, tml_bytes piece, tml_error *error) {
  if (piece.size > TML_MAX_RECORD - reader->pieces.size)
    return tml_fail(error, TML_INVALID, 0, "the split record is longer than the limit of %zu bytes",
                    TML_MAX_RECORD);
  tml_put(&reader->pieces, piece);
  return tml_sink_check(&reader->pieces, error);
}

/* Handles a record that changes how the later ones are read. */
static tml_status apply(tml_perf_reader *reader, const tml_perf_record *record, tml_error *error) {
  bool is_piece = record->which == TML_PERF_SPLIT || record->which == TML_PERF_SPLIT_END;
  reader->has_simpleperf_records |= tml_perf_is_simpleperf_record(record);
  if (reader->pieces.size && !is_piece && reader->origin == TML_PERF_STORED &&
      !tml_perf_is_wrapper(record))
    return tml_fail(error, TML_INVALID, 0, "it stands among the pieces of a split record");
  if (!tml_perf_is_wrapper(record))
    return reader->is_part
               ? TML_OK
               : tml_perf_description_learn(&reader->container.description, record, error);
  if (reader->origin == TML_PERF_JOINED || (reader->origin == TML_PERF_EXPANDED && !is_piece))
    return tml_fail(error, TML_INVALID, 0, "it lies inside a split or a compressed record");

  if (record->which == TML_PERF_SPLIT)
    return add_piece(reader, record->split.data, error);
  if (record->which == TML_PERF_SPLIT_END)
    reader->is_joined = true;
  else
    tml_perf_inflater_feed(&reader->inflater, record->which == TML_PERF_COMPRESSED
                                                  ? record->compressed.data
                                                  : record->compressed2.data);
  return TML_OK;
}

tml_status tml_perf_reader_swap(tml_perf_reader *reader, tml_perf_item *item, tml_error *error) {
  tml_sink *swapped =
      reader->origin == TML_PERF_STORED ? &reader->swapped_stored : &reader->swapped_inner;
  swapped->size = 0;
  tml_perf_put_swapped(swapped, &tml_perf_record_type, tml_perf_in_order(item->params, true),
                       item->wire);
  if (tml_sink_check(swapped, error) != TML_OK)
    return error->status;
  item->wire = tml_sink_bytes(swapped);
  tml_reader in = tml_reader_of(item->wire);
  return tml_perf_record_decode(&in, item->params, &item->record) == TML_OK && !tml_left(&in)
             ? TML_OK
             : tml_fail(error, TML_INVALID, item->offset,
                        "the record is too long once it is padded as usual");
}

tml_status tml_perf_reader_step(tml_perf_reader *reader, tml_perf_item *item, tml_error *error) {
  tml_status status = TML_UNLIKELY(reader->is_joined) ? next_joined(reader, item, error)
                      : reader->inflater.bytes_in     ? next_expanded(reader, item, error)
                                                      : TML_END;
  if (status == TML_END)
    status = next_stored(reader, item, error);
  item->offset = reader->offset;
  if (TML_UNLIKELY(reader->container.description.is_big_endian) && status == TML_OK)
    status = tml_perf_reader_swap(reader, item, error);
  if (status != TML_OK || TML_LIKELY(item->record.which == TML_PERF_SAMPLE && !reader->pieces.size))
    return status;
  return apply(reader, &item->record, error) == TML_OK ? TML_OK : tml_perf_error_at(item, error);
}

tml_status tml_perf_reader_next(tml_perf_reader *reader, tml_perf_item *item, tml_error *error) {
  tml_status status;
  do
    status = tml_perf_reader_step(reader, item, error);
  while (status == TML_OK && tml_perf_is_wrapper(&item->record));
  return status;
}

bool tml_perf_reader_is_pipe(const tml_perf_reader *reader) {
  return reader->container.description.is_pipe;
}

/* The oldest recordings have no feature or record of simpleperf's own. Unlike perf's, they have a
 * command line but no version, count of CPUs or names of events. Damage seldom takes all three. */
bool tml_perf_reader_is_simpleperf(const tml_perf_reader *reader) {
  const tml_bytes *features = reader->container.description.features;
  return reader->has_simpleperf_records || features[TML_PERF_FEATURE_ID_META_INFO].data ||
         features[TML_PERF_FEATURE_ID_FILE].data || features[TML_PERF_FEATURE_ID_FILE2].data ||
         (features[TML_PERF_FEATURE_ID_COMMAND_LINE].data &&
          !features[TML_PERF_FEATURE_ID_VERSION].data &&
          !features[TML_PERF_FEATURE_ID_CPU_COUNT].data &&
          !features[TML_PERF_FEATURE_ID_EVENT_DESC].data);
}

size_t tml_perf_reader_event_count(const tml_perf_reader *reader) {
  return reader->container.description.event_count;
}

const tml_perf_event *tml_perf_reader_event(const tml_perf_reader *reader, size_t index) {
  const tml_perf_description *description = &reader->container.description;
  return index < description->event_count ? description->events[index] : NULL;
}

const tml_perf_event *tml_perf_reader_find_event(const tml_perf_reader *reader, uint64_t id) {
  const tml_perf_description *description = &reader->container.description;
  uint64_t number = tml_map_get(&description->ids, id);
  return number ? description->events[number - 1] : NULL;
}

bool tml_perf_reader_feature(const tml_perf_reader *reader, uint64_t id,
                             tml_perf_feature_section *section) {
  const tml_bytes *features = reader->container.description.features;
  if (id >= TML_PERF_FEATURE_COUNT || !features[id].data)
    return false;
  tml_perf_feature_of(id, features[id], section);
  return true;
}

tml_perf_event_name_list tml_perf_reader_event_names(const tml_perf_reader *reader) {
  tml_reader in = tml_reader_of(reader->container.description.event_names);
  tml_perf_event_names section;
  return tml_perf_event_names_decode(&in, &(tml_perf_params){0}, &section) == TML_OK
             ? section.names
             : (tml_perf_event_name_list){0};
}
