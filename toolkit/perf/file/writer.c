/* Taking in events, features and records. writer_file.c lays the file form out. */
#include "toolkit/perf/file/byte_order.h"
#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/writer_state.h"

#include <inttypes.h>
#include <stdlib.h>

/* simpleperf splits a record that a 16-bit size cannot hold, into pieces that it can. */
enum { LONGEST_RECORD = UINT16_MAX, LONGEST_PIECE = LONGEST_RECORD - 8 };

static const tml_perf_params no_params;

tml_status tml_perf_writer_open(tml_perf_form form, tml_sink *out, tml_perf_writer **opened,
                                tml_error *error) {
  static const tml_perf_layout usual_layout;
  tml_perf_writer *writer = *opened = calloc(1, sizeof *writer);
  if (!writer)
    return tml_fail_no_memory(error);
  writer->out = out;
  writer->layout = &usual_layout;
  writer->description.is_pipe = form == TML_PERF_PIPE_FORM;
  return TML_OK;
}

tml_status tml_perf_writer_open_for(const tml_perf_reader *reader, tml_sink *out,
                                    tml_perf_writer **writer, tml_error *error) {
  tml_status status = tml_perf_writer_open(tml_perf_reader_is_pipe(reader) ? TML_PERF_PIPE_FORM
                                                                           : TML_PERF_FILE_FORM,
                                           out, writer, error);
  if (*writer)
    (*writer)->description.is_big_endian = reader->container.description.is_big_endian;
  return status;
}

tml_bytes tml_perf_writer_ordered(tml_perf_writer *writer, const tml_type *type,
                                  const tml_perf_params *params, tml_bytes bytes) {
  if (!writer->description.is_big_endian)
    return bytes;
  writer->swapped.size = 0;
  tml_perf_put_swapped(&writer->swapped, type, *params, bytes);
  return tml_sink_bytes(&writer->swapped);
}

tml_status tml_perf_writer_encode(const tml_perf_writer *writer, tml_sink *out,
                                  const tml_type *type, const void *value, tml_error *error) {
  tml_perf_params params = {.version = writer->description.is_big_endian};
  return tml_put_record(out, type, &params, value, error);
}

uint64_t tml_perf_writer_magic(const tml_perf_writer *writer) {
  return !writer->layout->has_old_magic      ? TML_PERF_MAGIC_V2
         : writer->description.is_big_endian ? TML_PERF_MAGIC_V1_SWAPPED
                                             : TML_PERF_MAGIC_V1;
}

tml_status tml_perf_writer_describe(tml_perf_writer *writer,
                                    const tml_perf_description *description, tml_error *error) {
  writer->description.event_names = description->event_names;
  tml_status status =
      tml_perf_description_keep(&writer->description, &writer->description.event_names, error);
  for (size_t i = 0; i < description->event_count && status == TML_OK; i++)
    status = tml_perf_writer_add_event(writer, &description->events[i]->attr,
                                       description->events[i]->ids, error);
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT && status == TML_OK; id++) {
    tml_perf_feature_section section;
    tml_perf_feature_of(id, description->features[id], &section);
    if (description->features[id].data)
      status = tml_perf_writer_set_feature(writer, id, &section, error);
  }
  return status;
}

tml_status tml_perf_writer_open_like(const tml_perf_reader *reader, tml_sink *out,
                                     tml_perf_writer **writer, tml_error *error) {
  tml_status status = tml_perf_writer_open_for(reader, out, writer, error);
  if (!*writer || tml_perf_reader_is_pipe(reader))
    return status;
  status = tml_perf_writer_describe(*writer, &reader->container.description, error);
  (*writer)->description.features[TML_PERF_FEATURE_ID_COMPRESSED] = (tml_bytes){0};
  return status;
}

void tml_perf_writer_close(tml_perf_writer *writer) {
  if (!writer)
    return;
  tml_perf_description_free(&writer->description);
  tml_spool_free(&writer->records);
  tml_perf_aux_index_free(&writer->aux_index);
  tml_sink_free(&writer->scratch);
  tml_sink_free(&writer->swapped);
  free(writer);
}

tml_status tml_perf_writer_add_event(tml_perf_writer *writer, const tml_perf_event_attr *attr,
                                     tml_perf_u64_list ids, tml_error *error) {
  if (writer->description.is_pipe)
    return tml_perf_writer_put(
        writer, &(tml_perf_record){.which = TML_PERF_ATTR, .attr = {*attr, ids}}, error);
  return tml_perf_description_add_event(&writer->description, attr, ids, error);
}

tml_status tml_perf_encode_feature(tml_sink *sink, uint64_t id,
                                   const tml_perf_feature_section *section, tml_error *error) {
  tml_perf_params params = {.feature = section->which == TML_PERF_UNKNOWN_FEATURE_SECTION ? 0 : id};
  sink->size = 0;
  return tml_put_record(sink, &tml_perf_feature_section_type, &params, section, error);
}

tml_status tml_perf_writer_set_feature(tml_perf_writer *writer, uint64_t id,
                                       const tml_perf_feature_section *section, tml_error *error) {
  tml_perf_description *description = &writer->description;
  if (id >= TML_PERF_FEATURE_COUNT)
    return tml_fail(error, TML_INVALID, 0, "a feature's id is below %d, and %" PRIu64 " is not",
                    TML_PERF_FEATURE_COUNT, id);
  tml_status status = tml_perf_encode_feature(&writer->scratch, id, section, error);
  tml_bytes bytes = tml_sink_bytes(&writer->scratch);
  if (status == TML_OK)
    status = tml_perf_description_keep(description, &bytes, error);
  if (status != TML_OK)
    return status;
  if (description->is_pipe)
    return tml_perf_writer_put(
        writer, &(tml_perf_record){.which = TML_PERF_FEATURE, .feature = {id, bytes}}, error);
  description->features[id] = bytes;
  if (id == TML_PERF_FEATURE_ID_AUXTRACE)
    writer->derives_aux_index = section->which == TML_PERF_FEATURE_AUXTRACE;
  return TML_OK;
}

static tml_status start_pipe(tml_perf_writer *writer, tml_error *error) {
  if (writer->has_header)
    return TML_OK;
  writer->has_header = true;
  tml_perf_header header = {.magic = tml_perf_writer_magic(writer)};
  return tml_perf_writer_encode(writer, writer->out, &tml_perf_header_type, &header, error);
}

static tml_status append(tml_perf_writer *writer, tml_bytes wire, tml_error *error) {
  if (!writer->description.is_pipe) {
    tml_put(&writer->records.sink, wire);
    return tml_spool_spill(&writer->records, error);
  }
  tml_status status = start_pipe(writer, error);
  tml_put(writer->out, wire);
  return status == TML_OK ? tml_sink_check(writer->out, error) : status;
}

tml_status tml_perf_writer_put_wire(tml_perf_writer *writer, const tml_perf_record *record,
                                    tml_bytes wire, tml_error *error) {
  const tml_sink *records = &writer->records.sink;
  if (writer->description.is_big_endian) {
    const tml_perf_params *params;
    if (tml_perf_description_params(&writer->description, record, &params, error) != TML_OK)
      return error->status;
    wire = tml_perf_writer_ordered(writer, &tml_perf_record_type, params, wire);
    if (tml_sink_check(&writer->swapped, error) != TML_OK)
      return error->status;
  }
  tml_status status = tml_perf_description_learn(&writer->description, record, error);
  if (status == TML_OK && !writer->description.is_pipe)
    status = tml_perf_aux_index_note(&writer->aux_index, record, records->flushed + records->size,
                                     wire.size, error);
  return status == TML_OK ? append(writer, wire, error) : status;
}

static tml_status put_in_pieces(tml_perf_writer *writer, const tml_perf_record *record,
                                tml_bytes wire, tml_error *error) {
  tml_sink pieces = {0};
  tml_status status = TML_OK;
  for (tml_reader in = tml_reader_of(wire); tml_left(&in) && status == TML_OK;) {
    size_t size = tml_left(&in) < LONGEST_PIECE ? tml_left(&in) : LONGEST_PIECE;
    tml_perf_record piece = {.which = TML_PERF_SPLIT, .split = {tml_read_bytes(&in, NULL, size)}};
    status = tml_put_record(&pieces, &tml_perf_record_type, &no_params, &piece, error);
  }
  if (status == TML_OK)
    status = tml_put_record(&pieces, &tml_perf_record_type, &no_params,
                            &(tml_perf_record){.which = TML_PERF_SPLIT_END}, error);
  if (status == TML_OK)
    status = tml_perf_writer_put_wire(writer, record, tml_sink_bytes(&pieces), error);
  tml_sink_free(&pieces);
  return status;
}

tml_status tml_perf_writer_put(tml_perf_writer *writer, const tml_perf_record *record,
                               tml_error *error) {
  const tml_perf_params *params;
  writer->scratch.size = 0;
  tml_status status = tml_perf_description_params(&writer->description, record, &params, error);
  if (status == TML_OK)
    status = tml_put_record(&writer->scratch, &tml_perf_record_type, params, record, error);
  if (status != TML_OK)
    return status;
  tml_bytes wire = tml_sink_bytes(&writer->scratch);
  bool may_split = !writer->description.is_big_endian && (tml_perf_is_simpleperf_record(record) ||
                                                          record->which == TML_PERF_UNKNOWN_RECORD);
  return wire.size > LONGEST_RECORD && may_split
             ? put_in_pieces(writer, record, wire, error)
             : tml_perf_writer_put_wire(writer, record, wire, error);
}

tml_status tml_perf_writer_finish(tml_perf_writer *writer, tml_error *error) {
  return writer->description.is_pipe ? start_pipe(writer, error)
                                     : tml_perf_write_file_form(writer, error);
}
