/* Repairs FXT. The format has no marks to find records by, so after damage the next record is the
 * first place where several in a row decode with every bit explained. */
#include "toolkit/fxt/fxt.h"
#include "toolkit/fxt/reader.h"
#include "toolkit/io/resync.h"

#include <inttypes.h>

/* More than a run of records can take, unless they are large ones. */
enum { LOOK_AHEAD = 128 << 10 };

typedef struct repairer {
  tml_fxt_reader reader;
  tml_sink *out;
  tml_fxt_salvage *salvage;
  tml_losses *losses;
  tml_error *error;
  bool has_time, is_in_gap;
  int64_t first_time, latest_time;
} repairer;

static bool is_plain(const tml_fxt_record *record) {
  return record->which != TML_FXT_UNKNOWN_RECORD && !record->tail.size && !record->verbatim.size;
}

/* Zeros are everywhere, so padding proves nothing. */
static tml_evidence judge(const void *context, tml_reader *in, int seen) {
  (void)context, (void)seen;
  tml_fxt_record record;
  if (tml_fxt_record_decode(in, &(tml_fxt_params){0}, &record) != TML_OK || !is_plain(&record))
    return TML_RECORD_UNSOUND;
  return record.which == TML_FXT_PADDING ? TML_RECORD_FILLER : TML_RECORD_SOUND;
}

/* Makes the source's window long enough to judge by. TML_END if the input is used up. */
static tml_status look_ahead(repairer *self) {
  tml_source *source = self->reader.source;
  tml_status status = tml_source_need(source, LOOK_AHEAD, self->error);
  if (status != TML_TRUNCATED)
    return status;
  return source->at == source->end ? TML_END : TML_OK;
}

/* An odd record may be sound, or be damage whose size has swallowed the records after it. Records
 * that start just where it ends suggest that it is sound, so they do not count against it. */
static bool swallows_records(tml_bytes window, size_t size) {
  size_t end = tml_starts_run(judge, NULL, tml_bytes_of(window.data + size, window.size - size))
                   ? size
                   : window.size;
  for (size_t at = 1; at < size && at < LOOK_AHEAD / 2; at++)
    if (tml_starts_run(judge, NULL, tml_bytes_of(window.data + at, end - at)))
      return true;
  return false;
}

/* Goes byte by byte, as some may have been taken out or put in. */
static tml_status skip_damage(repairer *self) {
  tml_source *source = self->reader.source;
  tml_losses_add(self->losses, "damaged or unfinished stretches, dropped", 1);
  self->salvage->lacks_end = self->is_in_gap = true;
  for (;;) {
    source->at++;
    self->salvage->bytes_lost++;
    tml_status status = look_ahead(self);
    if (status != TML_OK || tml_starts_run(judge, NULL, tml_source_window(source)))
      return status;
  }
}

static tml_status define_lost(repairer *self, tml_fxt_ref ref) {
  char text[32];
  snprintf(text, sizeof text, "lost string %" PRIu32, ref);
  /* The top bit marks a koid that no kernel gave. */
  tml_fxt_owner owner = {0, UINT64_C(1) << 63 | ref % TML_FXT_THREAD_REF};
  bool is_string = ref < TML_FXT_THREAD_REF;
  tml_fxt_record record =
      tml_fxt_definition(ref, is_string ? tml_text(text) : tml_bytes_of(&owner, sizeof owner));
  tml_losses_add(self->losses,
                 is_string ? "lost strings, replaced by placeholders"
                           : "lost threads, replaced by placeholders",
                 1);
  tml_status status = tml_fxt_put(self->out, &record, self->error);
  return status == TML_OK ? tml_fxt_tables_apply(&self->reader.tables, &record, 0, self->error)
                          : status;
}

static void note_time(repairer *self, int64_t time) {
  tml_fxt_salvage *salvage = self->salvage;
  if (!self->has_time)
    self->first_time = self->latest_time = time;
  /* Only time that no saved record reaches counts, so the sum stays within the trace's length. */
  if (self->is_in_gap && time > self->latest_time)
    salvage->time_lost += time - self->latest_time;
  self->first_time = time < self->first_time ? time : self->first_time;
  self->latest_time = time > self->latest_time ? time : self->latest_time;
  salvage->length = self->latest_time - self->first_time;
  self->has_time = true;
  self->is_in_gap = false;
}

static tml_status save_record(repairer *self) {
  tml_fxt_reader *reader = &self->reader;
  tml_status status =
      tml_fxt_tables_apply(&reader->tables, &reader->record, reader->offset, self->error);
  tml_fxt_reading meaning = {0};
  if (status == TML_OK)
    tml_fxt_interpret(reader, &meaning);
  if (status == TML_INVALID || meaning.is_untimely) {
    tml_losses_add(self->losses, "records with an impossible time or tick rate, dropped", 1);
    self->salvage->bytes_lost += reader->wire.size;
    return TML_OK;
  }
  if (status == TML_OK && !self->salvage->records && reader->record.which != TML_FXT_MAGIC)
    status = tml_fxt_put(self->out, &(tml_fxt_record){.which = TML_FXT_MAGIC}, self->error);
  tml_fxt_refs refs;
  tml_fxt_list_refs(&reader->record, &refs);
  for (size_t i = 0; status == TML_OK && i < refs.count; i++)
    if (!tml_fxt_look_up(&reader->tables, refs.refs[i]))
      status = define_lost(self, refs.refs[i]);
  if (meaning.has_time)
    note_time(self, meaning.event.start);
  tml_put(self->out, reader->wire);
  self->salvage->records++;
  self->salvage->bytes += reader->wire.size;
  self->salvage->lacks_end = false;
  return status == TML_OK ? tml_sink_check(self->out, self->error) : status;
}

static tml_status repair_next(repairer *self) {
  tml_fxt_reader *reader = &self->reader;
  tml_source *source = reader->source;
  tml_status status = look_ahead(self);
  if (status == TML_OK)
    status = tml_fxt_decode(reader, self->error);
  if (status == TML_INVALID || status == TML_TRUNCATED)
    return skip_damage(self);
  if (status != TML_OK)
    return status;
  tml_bytes window = tml_bytes_of(reader->wire.data, (size_t)(source->end - reader->wire.data));
  if (is_plain(&reader->record) || !swallows_records(window, reader->wire.size))
    return save_record(self);
  source->at = window.data;
  return skip_damage(self);
}

tml_status tml_fxt_repair(tml_source *source, tml_sink *out, tml_fxt_salvage *salvage,
                          tml_losses *losses, tml_error *error) {
  repairer self = {
      .reader.source = source, .out = out, .salvage = salvage, .losses = losses, .error = error};
  *salvage = (tml_fxt_salvage){0};
  tml_status status;
  do
    status = repair_next(&self);
  while (status == TML_OK);
  tml_fxt_tables_free(&self.reader.tables);
  if (status == TML_END && !self.has_time && salvage->bytes_lost)
    return tml_fail(error, TML_INVALID, 0, "nothing can be saved: no event of the trace is whole");
  return status == TML_END ? TML_OK : status;
}
