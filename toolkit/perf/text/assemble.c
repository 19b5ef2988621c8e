/* Text to a recording. Between DATA and END, and all through a pipe, a statement is a record.
 * Elsewhere ATTR adds an event to the file's header, and FEATURE a section to its end. */
#include "toolkit/perf/text/text.h"

#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/writer_state.h"
#include "toolkit/perf/text/directives.h"

typedef struct assembler {
  tml_parser *parser;
  tml_perf_writer *writer;
  tml_perf_layout layout;
  bool in_data;
  bool has_records;
} assembler;

static const tml_perf_params no_params;

static tml_status refuse(const char *cause, tml_error *error) {
  tml_fail(error, TML_INVALID, 0, "%s", cause);
  return TML_INVALID;
}

static tml_status read_header(assembler *a, tml_sink *out, tml_error *error) {
  const tml_type *type = &tml_perf_directive_type;
  tml_status status = tml_parser_next(a->parser, error);
  if (status != TML_OK && status != TML_END)
    return status;
  if (status == TML_END ||
      tml_find_layout(type, a->parser->name) != &type->layouts[TML_PERF_DIRECTIVE_HEADER])
    return refuse("expected a line such as \"HEADER form=FILE magic=PERFILE2\"", error);

  tml_perf_directive header;
  status = tml_parser_read(a->parser, type, &no_params, &header, error);
  if (status == TML_OK)
    status = tml_perf_writer_open(header.is_pipe ? TML_PERF_PIPE_FORM : TML_PERF_FILE_FORM, out,
                                  &a->writer, error);
  if (status != TML_OK)
    return status;
  a->layout = header.layout;
  a->layout.has_narrow_bitmap &= header.is_big_endian;
  a->in_data = header.is_pipe;
  a->writer->description.is_big_endian = header.is_big_endian;
  a->writer->layout = &a->layout;
  return tml_perf_description_keep(&a->writer->description, &a->layout.header_tail, error);
}

static tml_status set_event_names(assembler *a, tml_bytes bytes, tml_error *error) {
  tml_perf_description *description = &a->writer->description;
  description->event_names = bytes;
  return tml_perf_description_keep(description, &description->event_names, error);
}

static tml_status assemble_directive(assembler *a, tml_error *error) {
  tml_perf_directive directive;
  if (tml_parser_read(a->parser, &tml_perf_directive_type, &no_params, &directive, error) != TML_OK)
    return error->status;
  if (directive.which == TML_PERF_DIRECTIVE_HEADER)
    return refuse("a dump has one HEADER", error);
  if (a->writer->description.is_pipe)
    return refuse("the pipe form has nothing but records", error);

  switch (directive.which) {
  case TML_PERF_DIRECTIVE_DATA:
  case TML_PERF_DIRECTIVE_END:
    a->in_data = directive.which == TML_PERF_DIRECTIVE_DATA;
    return TML_OK;
  case TML_PERF_DIRECTIVE_EVENT_NAMES:
    return set_event_names(a, directive.part.bytes, error);
  case TML_PERF_DIRECTIVE_ATTR_SIZE:
    return tml_perf_layout_state_size(&a->layout, directive.stated, error);
  case TML_PERF_DIRECTIVE_GAP:
    directive.part.kind = TML_PERF_PART_GAP;
    if (tml_perf_description_keep(&a->writer->description, &directive.part.bytes, error) != TML_OK)
      return error->status;
    break;
  default:
    directive.part.is_pinned = directive.which == TML_PERF_DIRECTIVE_PIN;
  }
  return tml_perf_layout_add(&a->layout, directive.part, error);
}

static tml_status assemble_event_names(assembler *a, tml_error *error) {
  const tml_type *type = &tml_perf_event_names_type;
  tml_sink *scratch = &a->writer->scratch;
  tml_perf_event_names names;
  scratch->size = 0;
  if (a->writer->description.is_pipe)
    return refuse("the pipe form has EVENT_TYPE records instead", error);
  if (tml_parser_read(a->parser, type, &no_params, &names, error) != TML_OK ||
      tml_put_record(scratch, type, &no_params, &names, error) != TML_OK)
    return error->status;
  return set_event_names(a, tml_sink_bytes(scratch), error);
}

/* A section's one condition is that the param `feature` is its id. */
static tml_status assemble_feature(assembler *a, const tml_layout *layout, tml_error *error) {
  if (!layout->when)
    return refuse("write a section with no known layout as FEATURE misc=0 id=N data=\"...\"",
                  error);
  tml_perf_params params = {.feature = layout->when->values[0]};
  tml_perf_feature_section section;
  if (tml_parser_read(a->parser, &tml_perf_feature_section_type, &params, &section, error) !=
      TML_OK)
    return error->status;
  return tml_perf_writer_set_feature(a->writer, params.feature, &section, error);
}

/* Which fields a record must have depends on its event, which one of those fields names. */
static tml_status read_record(assembler *a, tml_perf_record *record, tml_error *error) {
  const tml_type *type = &tml_perf_record_type;
  const tml_perf_description *description = &a->writer->description;
  if (description->event_count && !description->is_mixed &&
      tml_parser_read(a->parser, type, &description->events[0]->params, record, error) == TML_OK)
    return TML_OK;
  const tml_perf_params *params;
  if (tml_parser_read(a->parser, type, NULL, record, error) != TML_OK ||
      tml_perf_description_params(description, record, &params, error) != TML_OK)
    return error->status;
  return tml_parser_read(a->parser, type, params, record, error);
}

static tml_status assemble_record(assembler *a, tml_error *error) {
  tml_perf_record record;
  if (read_record(a, &record, error) != TML_OK)
    return error->status;
  if (tml_perf_is_wrapper(&record))
    return refuse("write the records themselves: a long one is split, and none is compressed",
                  error);
  if (a->in_data) {
    a->has_records = true;
    return tml_perf_writer_put(a->writer, &record, error);
  }
  if (record.which == TML_PERF_FEATURE)
    return tml_perf_writer_set_feature(a->writer, record.feature.id,
                                       &(tml_perf_feature_section){.tail = record.feature.data},
                                       error);
  if (record.which != TML_PERF_ATTR)
    return refuse("a record stands between the lines DATA and END", error);
  if (a->has_records)
    return refuse("a file's events stand before its records", error);
  return tml_perf_writer_add_event(a->writer, &record.attr.attr, record.attr.ids, error);
}

static tml_status assemble_statement(assembler *a, tml_error *error) {
  tml_bytes name = a->parser->name;
  if (tml_find_layout(&tml_perf_record_type, name))
    return assemble_record(a, error);
  if (tml_find_layout(&tml_perf_directive_type, name))
    return assemble_directive(a, error);
  if (tml_find_layout(&tml_perf_event_names_type, name))
    return assemble_event_names(a, error);
  const tml_layout *feature = tml_find_layout(&tml_perf_feature_section_type, name);
  return feature ? assemble_feature(a, feature, error) : assemble_record(a, error);
}

tml_status tml_perf_assemble(tml_parser *parser, tml_sink *out, tml_error *error) {
  assembler a = {.parser = parser};
  tml_status status = parser->has_more_lines
                          ? refuse("the next line is indented, but this one is no record", error)
                          : read_header(&a, out, error);
  while (status == TML_OK && (status = tml_parser_next(parser, error)) == TML_OK)
    status = assemble_statement(&a, error);
  status =
      status == TML_END ? tml_perf_writer_finish(a.writer, error) : tml_parser_blame(parser, error);
  tml_perf_writer_close(a.writer);
  tml_perf_layout_free(&a.layout);
  return status;
}
