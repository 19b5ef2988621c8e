/* Chooses the reader of a trace's version, and links the events that it gives. */
#include "generated/go1/go1.h"
#include "toolkit/go/read/reader_parts.h"

#include <stdlib.h>

/* Both formats have one header, and differ only in its version. */
static const tml_format *format_of_trace(tml_source *source, uint32_t version) {
  tml_error ignored;
  if (!version &&
      tml_source_need(source, tml_header_size(&tml_go2_format.header), &ignored) == TML_OK) {
    tml_reader in = tml_reader_of(tml_source_window(source));
    if (tml_header_decode(&tml_go2_format, &in, &version) != TML_OK)
      version = 0;
  }
  return version && version < tml_go2_format.versions[0] ? &tml_go1_format : &tml_go2_format;
}

tml_status tml_go_reader_open(tml_go_reader **reader, tml_source *source, uint32_t assumed_version,
                              tml_error *error) {
  tml_go_reader *fresh = calloc(1, sizeof *fresh);
  *reader = NULL;
  if (!fresh)
    return tml_fail_no_memory(error);
  const tml_format *format = format_of_trace(source, assumed_version);
  tml_status status = tml_file_open(&fresh->file, format, source, assumed_version, error);
  fresh->v2.loader.file = &fresh->file;
  if (status == TML_OK && format == &tml_go1_format)
    status = tml_go_v1_open(&fresh->v1, &fresh->file, error);
  if (status == TML_OK)
    *reader = fresh;
  else
    tml_go_reader_close(fresh);
  return status;
}

void tml_go_reader_close(tml_go_reader *reader) {
  if (!reader)
    return;
  tml_go_v1_close(reader->v1);
  tml_go_v2_free(&reader->v2);
  tml_go_links_free(&reader->links);
  free(reader);
}

uint32_t tml_go_reader_version(const tml_go_reader *reader) {
  return reader->file.params.which;
}

static tml_status link_event(tml_go_reader *reader) {
  tml_error *error = &reader->stop;
  tml_status status = tml_go_links_follow(&reader->links, &reader->event, reader->count, error);
  if (TML_UNLIKELY(status == TML_INVALID)) {
    error->offset = reader->v1 ? reader->v1_offset : reader->v2.last_offset;
    error->record = reader->v1 ? NULL : tml_go2_record_type.layouts[reader->event.origin].name;
  }
  return status;
}

/* The way that serves every record of every version. */
static tml_status take_step(tml_go_reader *reader, const tml_go_event **event, tml_error *error) {
  tml_status status = reader->stop.status;
  if (status == TML_OK)
    status = reader->v1
                 ? tml_go_v1_next(reader->v1, &reader->event, &reader->v1_offset, &reader->stop)
                 : tml_go_v2_step(&reader->v2, &reader->event, &reader->stop);
  if (status == TML_OK && tml_go_links_concern(&reader->event))
    status = link_event(reader);
  if (TML_LIKELY(status == TML_OK)) {
    reader->count++;
    *event = &reader->event;
    return TML_OK;
  }
  reader->stop.status = status;
  if (status != TML_END)
    *error = reader->stop;
  return status;
}

/* How many events the fast path gave. */
static inline size_t read_quickly(tml_go_reader *reader, tml_go_event *room, size_t capacity) {
  uint64_t first = reader->count;
  if (TML_LIKELY(!reader->v1 && reader->stop.status == TML_OK))
    reader->stop.status =
        tml_go_v2_read(&reader->v2, &reader->links, &reader->count, room, capacity, &reader->stop);
  return (size_t)(reader->count - first);
}

tml_status tml_go_reader_next(tml_go_reader *reader, const tml_go_event **event, tml_error *error) {
  if (TML_UNLIKELY(!read_quickly(reader, &reader->event, 1)))
    return take_step(reader, event, error);
  *event = &reader->event;
  return TML_OK;
}

tml_status tml_go_reader_next_many(tml_go_reader *reader, tml_go_lookahead *ahead,
                                   tml_error *error) {
  size_t count = read_quickly(reader, ahead->room, TML_COUNT(ahead->room));
  ahead->first = ahead->room;
  tml_status status = count ? TML_OK : take_step(reader, &ahead->first, error);
  ahead->end = ahead->first + (count ? count : status == TML_OK);
  return status;
}

tml_status tml_go_reader_next_sync(tml_go_reader *reader, const tml_go_event **event,
                                   tml_error *error) {
  tml_status status;
  do {
    if (!reader->v1 && reader->stop.status == TML_OK)
      reader->stop.status =
          tml_go_v2_check(&reader->v2, &reader->links, &reader->count, &reader->stop);
    status = tml_go_reader_next(reader, event, error);
  } while (status == TML_OK && (*event)->kind != TML_GO_SYNC);
  return status;
}

tml_status tml_go_reader_check(tml_go_reader *reader, uint64_t *count, tml_error *error) {
  const tml_go_event *event;
  tml_status status;
  while ((status = tml_go_reader_next_sync(reader, &event, error)) == TML_OK)
    continue;
  *count = reader->count;
  return status == TML_END ? TML_OK : status;
}

uint64_t tml_go_reader_progress(const tml_go_reader *reader) {
  if (reader->stop.status == TML_END)
    return tml_source_offset(reader->file.source);
  return reader->v1 ? tml_header_size(&tml_go1_format.header) : reader->v2.progress;
}

const tml_go_begin *tml_go_reader_ended(const tml_go_reader *reader) {
  return tml_go_links_concern(&reader->event) ? reader->links.ended : NULL;
}
