/* The file "data" is an ordinary recording, but for the records of the ring buffers. Those of each
 * are in a file "data.N", in the order of time and with no marks of rounds. So the files are joined
 * in rounds of a fixed length, and whatever reads the result holds only two of those. */
#include "toolkit/perf/rewrite/folder.h"

#include "toolkit/io/made_input.h"
#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/times.h"
#include "toolkit/perf/file/writer_state.h"
#include "toolkit/perf/rewrite/rewrite.h"
#include "toolkit/perf/scan.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROUND_NANOSECONDS = 50000000 };

typedef struct part {
  const char *name;
  tml_perf_reader *reader;
  tml_perf_item next;
  bool has_next;
} part;

typedef struct joiner {
  const tml_streams *streams;
  part *parts; /* One for each stream. */
  tml_perf_writer *writer;
  tml_error *fault; /* The first damage. It ends its own file, and the others go on. */
} joiner;

static tml_status advance(joiner *self, part *from, tml_error *error) {
  tml_status status = tml_perf_reader_next(from->reader, &from->next, error);
  from->has_next = status == TML_OK;
  if (status == TML_OK || status == TML_END)
    return TML_OK;
  tml_fail(error, status, 0, "%s, at its byte %" PRIu64 ": %s", from->name, error->offset,
           error->message);
  if (status != TML_INVALID && status != TML_TRUNCATED)
    return status;
  if (self->fault->status == TML_OK)
    *self->fault = *error;
  return TML_OK;
}

static tml_status copy_until(joiner *self, part *from, uint64_t time, tml_error *error) {
  tml_status status = TML_OK;
  while (status == TML_OK && from->has_next && tml_perf_real_time(&from->next.record) <= time) {
    if (from->next.record.which != TML_PERF_FINISHED_ROUND)
      status = tml_perf_rewrite_item(self->writer, &from->next, error);
    if (status == TML_OK)
      status = advance(self, from, error);
  }
  return status;
}

/* TML_END if no record is left. */
static tml_status copy_round(joiner *self, tml_error *error) {
  part *end = self->parts + self->streams->count;
  uint64_t earliest = UINT64_MAX;
  for (const part *at = self->parts; at < end; at++)
    if (at->has_next && tml_perf_real_time(&at->next.record) < earliest)
      earliest = tml_perf_real_time(&at->next.record);
  tml_status status = earliest == UINT64_MAX ? TML_END : TML_OK;
  for (part *at = self->parts; status == TML_OK && at < end; at++)
    status = copy_until(self, at, earliest + ROUND_NANOSECONDS, error);
  const tml_perf_record mark = {.which = TML_PERF_FINISHED_ROUND};
  return status == TML_OK ? tml_perf_writer_put(self->writer, &mark, error) : status;
}

static tml_status open_part(joiner *self, size_t index, tml_error *error) {
  const tml_stream_file *file = &self->streams->files[index];
  part *opened = &self->parts[index];
  opened->name = file->name;
  tml_status status =
      index ? tml_perf_reader_open_part(self->parts[0].reader, file->input, &opened->reader, error)
            : tml_perf_reader_open(file->input, &opened->reader, error);
  if (status != TML_OK)
    return tml_blame_file(file->name, error);
  if (!index && tml_perf_reader_is_pipe(opened->reader))
    return tml_fail(error, TML_INVALID, 0, "data: it is in the pipe form, which no folder has");
  return advance(self, opened, error);
}

/* Parts borrow the events of "data", so all that it says of them is read first. */
static tml_status join(void *context, tml_sink *out, tml_error *fault, tml_error *error) {
  joiner *self = context;
  self->fault = fault;
  tml_status status = open_part(self, 0, error);
  if (status == TML_OK)
    status = tml_perf_writer_open_like(self->parts[0].reader, out, &self->writer, error);
  if (status == TML_OK) {
    self->writer->description.features[TML_PERF_FEATURE_ID_DIR_FORMAT] = (tml_bytes){0};
    status = copy_until(self, &self->parts[0], UINT64_MAX, error);
  }
  for (size_t i = 1; status == TML_OK && i < self->streams->count; i++)
    status = open_part(self, i, error);
  while (status == TML_OK)
    status = copy_round(self, error);
  return status == TML_END ? tml_perf_writer_finish(self->writer, error) : status;
}

static bool names_part(const char *name) {
  tml_bytes text = tml_text(name);
  uint64_t number;
  return tml_scan_prefix(&text, TML_TEXT("data.")) && tml_scan_number(text, 10, &number);
}

tml_status tml_perf_join_folder(tml_streams *streams, tml_error *error) {
  for (size_t i = 0; i < streams->listing.count; i++)
    if (names_part(streams->listing.names[i]) &&
        tml_streams_add(streams, streams->listing.names[i], NULL, error) != TML_OK)
      return error->status;
  joiner self = {.streams = streams, .parts = calloc(streams->count, sizeof *self.parts)};
  if (!self.parts)
    return tml_fail_no_memory(error);
  tml_status status = tml_input_make(join, &self, &streams->joined, error);
  tml_perf_writer_close(self.writer);
  for (size_t i = 0; i < streams->count; i++)
    tml_perf_reader_close(self.parts[i].reader);
  free(self.parts);
  return status;
}
