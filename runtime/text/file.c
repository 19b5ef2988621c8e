/* A plain file to its dump, and back. */
#include "runtime/text/file.h"

#if __STDC_HOSTED__
#include "runtime/packet.h"

static void dump_header(const tml_file *file, tml_sink *out) {
  tml_put_format(out, "Trace %s", file->format->label);
  if (file->format->version_count)
    tml_put_unsigned(out, file->version);
  tml_put_char(out, '\n');
  if (tml_header_type(file->format))
    tml_print(out, tml_header_type(file->format), &file->params, &file->params);
}

/* Whether the packet that was just read has another header than the last, which `last` keeps. */
static bool has_new_header(const tml_file *file, tml_sink *last) {
  tml_bytes header = tml_packet_header(file->format, &file->params, file->wire);
  bool is_new = last->size && !tml_bytes_equal(header, tml_sink_bytes(last));
  last->size = 0;
  tml_put(last, header);
  return is_new;
}

tml_status tml_file_dump(tml_file *file, tml_sink *out, tml_error *error) {
  dump_header(file, out);
  tml_any record;
  tml_sink header = {0};
  tml_status status = TML_OK;
  while (!out->failure && (status = tml_file_next(file, &record, error)) == TML_OK) {
    if (tml_is_packet(file->format, &record) && has_new_header(file, &header))
      dump_header(file, out);
    tml_print(out, file->format->file, &file->params, &record);
  }
  if (header.failure)
    status = tml_sink_check(&header, error);
  tml_sink_free(&header);
  return status == TML_OK || status == TML_END ? tml_sink_check(out, error) : status;
}

bool tml_is_dump_of(const tml_format *format, const tml_parser *parser, uint32_t *version) {
  tml_reader in = tml_reader_of(parser->first_line);
  tml_bytes label = tml_text(format->label);
  if (!tml_bytes_equal(tml_read_bytes(&in, NULL, 6), TML_TEXT("Trace ")) ||
      !tml_bytes_equal(tml_read_bytes(&in, NULL, label.size), label))
    return false;
  uint64_t number = 0;
  size_t digits = 0;
  for (; tml_left(&in) && *in.at >= '0' && *in.at <= '9' && number <= UINT32_MAX; digits++)
    number = number * 10 + (uint64_t)(*in.at++ - '0');
  *version = (uint32_t)number;
  return !tml_left(&in) && number <= UINT32_MAX && (digits > 0) == (format->version_count > 0);
}

typedef struct assembler {
  const tml_type *type;
  tml_any params;
  tml_span_writer writer;
  uint64_t opener_line;
} assembler;

static tml_status close_span(assembler *a, tml_error *error) {
  tml_status status = tml_span_close(&a->writer, error);
  if (status == TML_INVALID) {
    error->line = a->opener_line;
    error->column = 1;
  }
  return status;
}

static tml_status assemble_statement(assembler *a, tml_parser *parser, tml_error *error) {
  tml_any record;
  tml_status status = tml_parser_read(parser, a->type, &a->params, &record, error);
  if (status != TML_OK)
    return status;
  const tml_layout *layout = tml_layout_of(a->type, &record);
  tml_sink *sink = NULL;
  if (layout->outer) {
    status = close_span(a, error);
    a->opener_line = parser->line;
  }
  if (status == TML_OK)
    status = tml_span_sink(&a->writer, layout, &sink, error);
  tml_follow_order(a->type, &a->params, &record);
  if (status == TML_OK)
    status = tml_put_record(sink, a->type, &a->params, &record, error);
  return status == TML_OK ? status : tml_parser_blame(parser, error);
}

/* The header's fields are the statement after the first. They are read back from their bytes, so
 * that the params outlive that statement. */
static tml_status assemble_header(assembler *a, const tml_format *format, uint32_t version,
                                  tml_parser *parser, tml_error *error) {
  const tml_type *type = tml_header_type(format);
  if (!type)
    return tml_put_whole_header(a->writer.out, format, version, &a->params, error);
  tml_status status = tml_parser_next(parser, error);
  if (status == TML_END || (status == TML_OK && !tml_find_layout(type, parser->name)))
    return tml_fail(error, TML_INVALID, 0, "expected the line \"%s\", with the header's fields",
                    type->layouts->name);
  tml_any fields;
  tml_sink wire = {0};
  if (status == TML_OK)
    status = tml_parser_read(parser, type, &a->params, &fields, error);
  fields.which = a->params.which;
  if (status == TML_OK)
    status = tml_put_header(&wire, format, version, error);
  if (status == TML_OK)
    status = tml_put_record(&wire, type, &fields, &fields, error);
  tml_reader in = tml_reader_of(tml_sink_bytes(&wire));
  if (status == TML_OK)
    status = tml_header_read(format, &in, fields.which, &version, &a->params, error);
  if (status == TML_OK && wire.data && !format->has_packets)
    tml_put(a->writer.out, tml_sink_bytes(&wire));
  tml_sink_free(&wire);
  return status;
}

/* Takes the line "Trace LABEL". With packets, it comes again wherever the header changes. */
static tml_status assemble_start(assembler *a, tml_parser *parser, uint32_t assumed_version,
                                 tml_error *error) {
  const tml_format *format = a->writer.format;
  uint32_t version = 0;
  tml_status status = close_span(a, error);
  if (status != TML_OK)
    return status;
  status = tml_is_dump_of(format, parser, &version)
               ? tml_choose_version(format, version, assumed_version, &a->params, error)
               : tml_fail(error, TML_INVALID, 0, "expected the line \"Trace %s%s\"", format->label,
                          format->version_count ? "N" : "");
  if (status == TML_OK && parser->has_more_lines)
    status =
        tml_fail(error, TML_INVALID, 0, "the next line is indented, but this one is no record");
  if (status == TML_OK)
    status = assemble_header(a, format, version, parser, error);
  return status == TML_OK ? status : tml_parser_blame(parser, error);
}

tml_status tml_file_assemble_splitting(const tml_format *format, tml_parser *parser,
                                       uint32_t assumed_version, tml_split_hook *split,
                                       tml_sink *out, tml_error *error) {
  assembler a = {.type = format->file,
                 .writer = {.format = format, .params = &a.params, .split = split, .out = out}};
  uint32_t version;
  tml_status status = assemble_start(&a, parser, assumed_version, error);
  while (status == TML_OK && (status = tml_parser_next(parser, error)) == TML_OK)
    status = format->has_packets && tml_is_dump_of(format, parser, &version)
                 ? assemble_start(&a, parser, assumed_version, error)
                 : assemble_statement(&a, parser, error);
  if (status == TML_END)
    status = close_span(&a, error);
  tml_span_writer_free(&a.writer);
  return status == TML_OK ? tml_sink_check(out, error) : status;
}

tml_status tml_file_assemble(const tml_format *format, tml_parser *parser, uint32_t assumed_version,
                             tml_sink *out, tml_error *error) {
  return tml_file_assemble_splitting(format, parser, assumed_version, NULL, out, error);
}
#endif
