/* A recording to text: the events, the records, the features, and last how the file is arranged. */
#include "toolkit/perf/text/text.h"

#include "toolkit/perf/file/aux_index.h"
#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/text/directives.h"

static const tml_perf_params no_params;

static void print_directive(tml_sink *out, tml_perf_directive directive) {
  tml_print(out, &tml_perf_directive_type, &no_params, &directive);
}

static void print_raw_feature(tml_sink *out, uint64_t id, tml_bytes bytes) {
  tml_perf_record record = {.which = TML_PERF_FEATURE, .feature = {id, bytes}};
  tml_print(out, &tml_perf_record_type, &no_params, &record);
}

static void print_feature(tml_sink *out, uint64_t id, tml_bytes bytes) {
  tml_perf_feature_section section;
  tml_perf_feature_of(id, bytes, &section);
  if (section.which == TML_PERF_UNKNOWN_FEATURE_SECTION)
    print_raw_feature(out, id, bytes);
  else
    tml_print(out, &tml_perf_feature_section_type, &(tml_perf_params){.feature = id}, &section);
}

static void print_header(const tml_perf_container *container, tml_sink *out) {
  tml_perf_directive header = {.which = TML_PERF_DIRECTIVE_HEADER,
                               .is_pipe = container->description.is_pipe,
                               .is_big_endian = container->description.is_big_endian,
                               .layout = container->layout};
  if (container->description.event_count)
    header.layout.entry_size = 0;
  tml_put_format(out, "Trace %s\n", tml_perf_format.label);
  print_directive(out, header);
}

static void print_event_names(tml_sink *out, tml_bytes bytes) {
  tml_reader in = tml_reader_of(bytes);
  tml_perf_event_names names;
  if (tml_perf_event_names_decode(&in, &no_params, &names) == TML_OK)
    tml_print(out, &tml_perf_event_names_type, &no_params, &names);
  else
    print_directive(
        out, (tml_perf_directive){.which = TML_PERF_DIRECTIVE_EVENT_NAMES, .part.bytes = bytes});
}

/* An attr's latest fields lie in its tail, so a comment decodes them. */
static void print_record(tml_sink *out, const tml_perf_params *params,
                         const tml_perf_record *record) {
  tml_print(out, &tml_perf_record_type, params, record);
  if (record->which != TML_PERF_ATTR)
    return;
  tml_reader in = tml_reader_of(record->attr.attr.tail);
  tml_perf_attr_tail later;
  if (tml_perf_attr_tail_decode(&in, params, &later) == TML_OK) {
    tml_put_text(out, "# ");
    tml_print(out, &tml_perf_attr_tail_type, params, &later);
  }
}

static void print_events(const tml_perf_description *description, tml_sink *out) {
  for (size_t i = 0; i < description->event_count; i++) {
    const tml_perf_event *event = description->events[i];
    tml_perf_record record = {.which = TML_PERF_ATTR, .attr = {event->attr, event->ids}};
    print_record(out, &no_params, &record);
  }
  if (description->event_names.size)
    print_event_names(out, description->event_names);
}

static tml_status print_records(tml_perf_reader *reader, tml_perf_aux_index *index, tml_sink *out,
                                tml_error *error) {
  bool is_pipe = tml_perf_reader_is_pipe(reader);
  tml_perf_item item;
  tml_status status = TML_OK;
  while (status == TML_OK && !out->failure &&
         (status = tml_perf_reader_next(reader, &item, error)) == TML_OK) {
    const tml_perf_record *record = &item.record;
    if (is_pipe && record->which == TML_PERF_FEATURE && !record->misc)
      print_feature(out, record->feature.id, record->feature.data);
    else
      print_record(out, item.params, record);
    if (!is_pipe)
      status = tml_perf_aux_index_note(index, record, item.offset, item.wire.size, error);
  }
  return status;
}

/* The assembler derives the index of AUX data, so one that is wrong is shown as plain bytes. */
static void print_features(const tml_perf_reader *reader, const tml_perf_aux_index *index,
                           tml_sink *out) {
  bool was_compressed = reader->inflater.bytes_in != 0;
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT; id++) {
    tml_bytes bytes = reader->container.description.features[id];
    tml_perf_feature_section section;
    if (!tml_perf_reader_feature(reader, id, &section) ||
        (id == TML_PERF_FEATURE_ID_COMPRESSED && was_compressed))
      continue;
    if (section.which == TML_PERF_FEATURE_AUXTRACE && !was_compressed &&
        reader->container.late_fault.status == TML_OK &&
        !tml_perf_aux_index_matches(index, &section))
      print_raw_feature(out, id, bytes);
    else
      print_feature(out, id, bytes);
  }
}

static void print_layout(const tml_perf_layout *layout, tml_sink *out) {
  for (size_t i = 0; i < layout->stated_size_count; i++)
    print_directive(out, (tml_perf_directive){.which = TML_PERF_DIRECTIVE_ATTR_SIZE,
                                              .stated = layout->stated_sizes[i]});
  for (size_t i = 0; i < layout->part_count; i++) {
    const tml_perf_part *part = &layout->parts[i];
    uint32_t which = part->kind == TML_PERF_PART_GAP ? TML_PERF_DIRECTIVE_GAP
                     : part->is_pinned               ? TML_PERF_DIRECTIVE_PIN
                                                     : TML_PERF_DIRECTIVE_PLACE;
    if (part->kind != TML_PERF_PART_HEADER)
      print_directive(out, (tml_perf_directive){.which = which, .part = *part});
  }
}

static tml_status dump_file_form(tml_perf_reader *reader, tml_sink *out, tml_error *error) {
  tml_perf_aux_index index = {0};
  print_events(&reader->container.description, out);
  print_directive(out, (tml_perf_directive){.which = TML_PERF_DIRECTIVE_DATA});
  tml_status status = print_records(reader, &index, out, error);
  if (status == TML_END || status == TML_TRUNCATED) {
    print_directive(out, (tml_perf_directive){.which = TML_PERF_DIRECTIVE_END});
    print_features(reader, &index, out);
  }
  tml_perf_aux_index_free(&index);
  if (status != TML_END)
    return status;
  status = tml_perf_container_load_gaps(&reader->container, error);
  if (status == TML_OK)
    print_layout(&reader->container.layout, out);
  return status;
}

tml_status tml_perf_dump(tml_perf_reader *reader, tml_sink *out, tml_error *error) {
  print_header(&reader->container, out);
  tml_status status = tml_perf_reader_is_pipe(reader) ? print_records(reader, NULL, out, error)
                                                      : dump_file_form(reader, out, error);
  return status == TML_OK || status == TML_END ? tml_sink_check(out, error) : status;
}
