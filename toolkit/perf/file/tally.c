/* Counting a recording's records, and proving that it can be written again. */
#include "toolkit/perf/file/tally.h"

#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/writer_state.h"

#include <errno.h>

static tml_status start_tally(tml_tally *tally, tml_error *error) {
  tally->format = tml_perf_format.name;
  return tml_tally_add_type(tally, &tml_perf_record_type, error);
}

tml_status tml_perf_stats(tml_perf_reader *reader, tml_tally *tally, tml_error *error) {
  tml_perf_item item;
  tml_status status = start_tally(tally, error);
  while (status == TML_OK && (status = tml_perf_reader_step(reader, &item, error)) == TML_OK)
    tml_tally_count(tally, 0, &tml_perf_record_type, &item.record, item.wire.size);
  return status == TML_END ? TML_OK : status;
}

typedef struct roundtrip {
  tml_perf_reader *reader;
  tml_perf_writer *writer;
  tml_tally *tally;
  tml_sink *copy;
  tml_sink encoded;
  tml_perf_aux_index aux_index;
  bool compares; /* The source is where the writer's next byte should be. */
  tml_error failure;
} roundtrip;

/* Takes the writer's bytes. In the file form they come last, and are compared with the whole file.
 */
static int take_output(void *context, tml_bytes bytes) {
  roundtrip *t = context;
  tml_source *source = t->reader->container.source;
  if (t->copy)
    tml_put(t->copy, bytes);
  if (!t->compares || t->tally->differs)
    return 0;
  tml_status status = tml_source_need(source, bytes.size, &t->failure);
  if (status == TML_IO || status == TML_NO_MEMORY)
    return status == TML_IO ? EIO : ENOMEM;
  tml_bytes original = tml_source_window(source);
  original.size = status == TML_OK ? bytes.size : original.size;
  tml_tally_compare(t->tally, NULL, tml_source_offset(source), original, bytes);
  source->at += original.size;
  return 0;
}

/* A feature section is no record, so it is counted only if it had to be copied. */
static tml_status reencode_feature(roundtrip *t, uint64_t id, tml_bytes bytes, tml_error *error) {
  tml_perf_feature_section section;
  tml_perf_feature_of(id, bytes, &section);
  tml_tally_row *row = &t->tally->rows[tml_perf_record_type.layout_count + section.which];
  row->verbatim += section.verbatim.size != 0;
  tml_status status = tml_perf_encode_feature(&t->encoded, id, &section, error);
  if (status == TML_OK)
    tml_tally_compare(t->tally, row->name, t->reader->offset, bytes, tml_sink_bytes(&t->encoded));
  return status;
}

static tml_status reencode_record(roundtrip *t, const tml_perf_item *item, tml_error *error) {
  const tml_type *type = &tml_perf_record_type;
  const tml_perf_record *record = &item->record;
  tml_status status = record->which == TML_PERF_FEATURE
                          ? reencode_feature(t, record->feature.id, record->feature.data, error)
                          : TML_OK;
  t->encoded.size = 0;
  if (status == TML_OK)
    status = tml_put_record(&t->encoded, type, item->params, record, error);
  if (status != TML_OK) {
    error->offset = item->offset;
    return status;
  }
  tml_bytes wire = tml_sink_bytes(&t->encoded);
  tml_tally_count(t->tally, 0, type, record, item->wire.size);
  tml_tally_compare(t->tally, tml_layout_of(type, record)->name, item->offset, item->wire, wire);
  if (t->reader->origin != TML_PERF_STORED)
    return TML_OK;
  status = tml_perf_aux_index_note(&t->aux_index, record, item->offset, wire.size, error);
  return status == TML_OK ? tml_perf_writer_put_wire(t->writer, record, wire, error) : status;
}

static tml_status start_file_form(roundtrip *t, tml_error *error) {
  const tml_perf_description *description = &t->reader->container.description;
  tml_status status = tml_perf_writer_describe(t->writer, description, error);
  for (size_t id = 0; id < TML_PERF_FEATURE_COUNT && status == TML_OK; id++)
    if (description->features[id].data)
      status = reencode_feature(t, id, description->features[id], error);
  return status;
}

/* Prepares to compare all that the writer derives. An index that was wrong stays as it was. */
static tml_status rewind_file_form(roundtrip *t, tml_error *error) {
  tml_perf_container *container = &t->reader->container;
  tml_perf_feature_section index;
  if (t->writer->derives_aux_index &&
      tml_perf_reader_feature(t->reader, TML_PERF_FEATURE_ID_AUXTRACE, &index))
    t->writer->derives_aux_index = tml_perf_aux_index_matches(&t->aux_index, &index);
  tml_status status = tml_perf_container_load_gaps(container, error);
  tml_perf_container_seek(container, 0);
  t->compares = true;
  return status;
}

static tml_status rewrite_all(roundtrip *t, tml_sink *out, tml_error *error) {
  bool is_pipe = tml_perf_reader_is_pipe(t->reader);
  tml_status status = is_pipe ? TML_OK : start_file_form(t, error);
  tml_perf_item item;
  while (status == TML_OK && (status = tml_perf_reader_step(t->reader, &item, error)) == TML_OK)
    status = reencode_record(t, &item, error);
  if (status != TML_END && status != TML_TRUNCATED)
    return status;

  if (status == TML_END && !is_pipe && rewind_file_form(t, error) != TML_OK)
    return error->status;
  if (tml_perf_writer_finish(t->writer, error) != TML_OK || tml_sink_flush(out, error) != TML_OK ||
      (t->copy && tml_sink_check(t->copy, error) != TML_OK))
    return error->status;
  if (t->compares && out->flushed < t->reader->container.size)
    tml_tally_compare(t->tally, NULL, out->flushed, TML_TEXT("?"), TML_TEXT(""));
  return status == TML_END ? TML_OK : status;
}

tml_status tml_perf_roundtrip(tml_perf_reader *reader, tml_tally *tally, tml_sink *copy,
                              tml_error *error) {
  roundtrip t = {.reader = reader, .tally = tally, .copy = copy};
  tml_sink out = tml_sink_of_hook(take_output, &t);
  tml_status status = start_tally(tally, error);
  if (status == TML_OK)
    status = tml_tally_add_type(tally, &tml_perf_feature_section_type, error);
  if (status == TML_OK)
    status = tml_perf_writer_open_for(reader, &out, &t.writer, error);
  if (status == TML_OK) {
    t.writer->layout = &reader->container.layout;
    status = rewrite_all(&t, &out, error);
  }
  tml_perf_writer_close(t.writer);
  tml_perf_aux_index_free(&t.aux_index);
  tml_sink_free(&t.encoded);
  tml_sink_free(&out);
  return status;
}
