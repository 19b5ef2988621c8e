/* Reading a plain file. */
#include "runtime/file.h"

#if __STDC_HOSTED__
#include "runtime/packet.h"

#include <inttypes.h>

tml_status tml_choose_version(const tml_format *format, uint32_t version, uint32_t assumed_version,
                              tml_any *params, tml_error *error) {
  memset(params, 0, sizeof *params);
  params->which = assumed_version ? assumed_version : version;
  if (tml_has_version(format, params->which))
    return TML_OK;
  if (!format->version_count)
    return tml_fail(error, TML_INVALID, 0, "the format %s has no versions", format->name);
  char known[200] = "";
  for (size_t i = 0, size = 0; i < format->version_count && size < sizeof known; i++)
    size += (size_t)snprintf(known + size, sizeof known - size, "%s%s%" PRIu32, i ? ", " : "",
                             format->label, format->versions[i]);
  return tml_fail(error, TML_INVALID, 0,
                  "%s%" PRIu32 " is not a supported version (%s); --assume-version %" PRIu32
                  " tries anyway",
                  format->label, params->which, known, format->versions[format->version_count - 1]);
}

static tml_status read_header_fields(const tml_format *format, tml_reader *in, tml_any *params,
                                     tml_error *error) {
  const tml_type *fields = tml_header_type(format);
  uint8_t *copy = params->bytes + fields->size;
  size_t room = sizeof params->bytes - fields->size,
         size = tml_left(in) < room ? tml_left(in) : room;
  if (size)
    memcpy(copy, in->at, size);
  tml_any decoded;
  tml_reader own = tml_reader_of(tml_bytes_of(copy, size));
  tml_status status = fields->decode(&own, params, &decoded);
  if (status == TML_TRUNCATED && size == room)
    return tml_fail(error, TML_INVALID, tml_header_size(&format->header),
                    "the header's fields take more than the limit of %u bytes", (unsigned)room);
  if (status != TML_OK)
    return tml_fail_with(error, &own.fault, tml_header_size(&format->header));
  decoded.which = params->which;
  memcpy(params, &decoded, fields->size);
  in->at += own.at - copy;
  return TML_OK;
}

tml_status tml_header_read(const tml_format *format, tml_reader *in, uint32_t assumed_version,
                           uint32_t *version, tml_any *params, tml_error *error) {
  if (tml_header_decode(format, in, version) != TML_OK)
    return tml_fail_with(error, &in->fault, 0);
  tml_status status = tml_choose_version(format, *version, assumed_version, params, error);
  return status == TML_OK && tml_header_type(format) ? read_header_fields(format, in, params, error)
                                                     : status;
}

tml_status tml_file_open(tml_file *file, const tml_format *format, tml_source *source,
                         uint32_t assumed_version, tml_error *error) {
  *file = (tml_file){.format = format, .source = source};
  if (format->has_packets)
    return tml_packet_peek(file, assumed_version, error);
  size_t most = tml_header_size(&format->header) + (tml_header_type(format) ? sizeof(tml_any) : 0);
  tml_status status = tml_source_need(source, most, error);
  if (status == TML_END)
    return tml_fail(error, TML_INVALID, 0, "the input is empty");
  if (status != TML_OK && status != TML_TRUNCATED)
    return status;
  tml_reader in = tml_reader_of(tml_source_window(source));
  status = tml_header_read(format, &in, assumed_version, &file->version, &file->params, error);
  if (in.fault.status == TML_OK)
    source->at = in.at;
  return status;
}

/* A second header where a record should be gets an error message of its own. */
static TML_COLD tml_status explain_failure(tml_file *file, tml_error *error) {
  const tml_header *header = &file->format->header;
  tml_error ignored;
  uint32_t version;
  if (header->prefix.size &&
      tml_source_need(file->source, tml_header_size(header), &ignored) == TML_OK) {
    tml_reader in = tml_reader_of(tml_source_window(file->source));
    if (tml_header_decode(file->format, &in, &version) == TML_OK)
      return tml_fail(error, TML_INVALID, tml_source_offset(file->source), "%s",
                      file->format->has_packets
                          ? "another packet starts here, so the one before it was cut short"
                          : "another trace starts here: the file is several traces, concatenated");
  }
  return error->status;
}

/* Outer records stand between spans, and all others lie wholly inside one. */
static tml_status check_span(tml_file *file, const void *record, tml_error *error) {
  const tml_layout *layout = tml_layout_of(file->format->file, record);
  uint64_t end = tml_source_offset(file->source), start = end - file->wire.size;
  if (TML_LIKELY(!layout->outer && end <= file->span_end))
    return TML_OK;
  if (layout->outer && start >= file->span_end) {
    uint64_t size = layout->span.size ? tml_get(record, layout->span) : 0;
    file->span_end = tml_capped_sum(end, size);
    return TML_OK;
  }
  tml_fail(error, TML_INVALID, start, "%s",
           layout->outer ? "it stands inside a batch of records, whose size must be wrong"
           : start < file->span_end ? "it runs past the end of its batch"
                                    : "it is outside any batch");
  error->record = layout->name;
  file->source->at = file->wire.data;
  return explain_failure(file, error);
}

tml_status tml_file_next(tml_file *file, void *record, tml_error *error) {
  tml_source *source = file->source;
  if (TML_UNLIKELY(tml_is_between_packets(file)))
    return tml_packet_next(file, record, error);
  tml_status status =
      tml_source_decode(source, file->format->file, &file->params, record, &file->wire, error);
  if (TML_LIKELY(status == TML_OK)) {
    tml_follow_order(file->format->file, &file->params, record);
    return file->format->has_spans ? check_span(file, record, error) : TML_OK;
  }
  if (status == TML_END && tml_source_offset(source) < file->span_end)
    return tml_fail(error, TML_TRUNCATED, tml_source_offset(source),
                    "the input is truncated: its last %s lacks %" PRIu64 " byte%s",
                    file->format->has_packets ? "packet" : "batch",
                    file->span_end - tml_source_offset(source),
                    file->span_end - tml_source_offset(source) == 1 ? "" : "s");
  return status == TML_INVALID || status == TML_TRUNCATED ? explain_failure(file, error) : status;
}

/* Records that lie wholly in the window, and in the current span, need no check of their own. */
tml_status tml_file_next_many(tml_file *file, void *records, size_t *sizes, size_t capacity,
                              size_t *count, tml_error *error) {
  tml_bytes run = tml_source_window(file->source);
  uint64_t offset = tml_source_offset(file->source),
           span_left = file->span_end > offset ? file->span_end - offset : 0;
  if (file->format->has_spans && span_left < run.size)
    run.size = (size_t)span_left;
  tml_reader in = tml_reader_of(run);
  *count = file->format->file->decode_many(&in, &file->params, records, sizes, capacity);
  if (*count) {
    file->wire = tml_bytes_since(&in, run.data);
    file->source->at = in.at;
    return TML_OK;
  }
  tml_status status = tml_file_next(file, records, error);
  *count = status == TML_OK;
  sizes[0] = file->wire.size;
  return status;
}
#endif
