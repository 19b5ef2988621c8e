/* repair. It reads one record at a time, and moves the source past what damage.h finds. */
#include "runtime/packet.h"
#include "toolkit/engine/read/rows.h"
#include "toolkit/engine/rewrite/damage.h"
#include "toolkit/engine/rewrite/placeholders.h"
#include "toolkit/engine/rewrite/rewrite.h"

typedef struct repairer {
  tml_engine_salvage *salvage;
  bool has_time, has_event;
  int64_t first_time, last_time;

  /* The rest is of the current file. */
  tml_walk *walk;
  tml_copy copy;
  uint64_t next_batch; /* If not 0: the offset of a batch that the current one has swallowed. */
  uint64_t fresh_time; /* Times before this offset may have been changed by what was lost. */
  tml_packet_search search;
  bool is_in_gap, lacks_end;
  bool needs_section; /* The copy must start with a record that sets the byte order. */
  int64_t latest_time;
} repairer;

/* Makes the source's window long enough to judge by. TML_END if the input is used up. */
static tml_status look_ahead(repairer *self, tml_outlook *ahead) {
  tml_source *source = self->walk->file.source;
  tml_status status = tml_source_need(source, tml_outlook_size(self->walk), self->walk->error);
  *ahead = (tml_outlook){self->walk, tml_source_window(source), status == TML_TRUNCATED};
  if (status != TML_TRUNCATED)
    return status;
  return ahead->bytes.size ? TML_OK : TML_END;
}

static void lose_bytes(repairer *self, size_t size) {
  self->walk->file.source->at += size;
  self->salvage->bytes_lost += size;
}

/* A record may have been lost. Events that count from its time are dropped if that costs little. */
static void doubt_times(repairer *self, tml_outlook ahead) {
  tml_walk *walk = self->walk;
  size_t distance = walk->traits.has_relative_times ? tml_find_fresh_time(ahead) : 0;
  if (distance == SIZE_MAX)
    tml_walk_doubt(walk);
  else
    self->fresh_time = tml_source_offset(walk->file.source) + distance;
}

#define DAMAGE_LOSS "damaged or unfinished stretches, dropped"

/* A tracer's packets are marked, and the runtime finds those that are sound. */
static tml_status find_packet(repairer *self, tml_file *file, const tml_engine_trace *trace,
                              tml_error *error) {
  self->search.bytes_lost = 0;
  tml_status status = tml_packet_skip_damage(file, trace->assumed_version, &self->search, error);
  if (self->search.bytes_lost) {
    tml_losses_add(trace->losses, DAMAGE_LOSS, 1);
    self->salvage->bytes_lost += self->search.bytes_lost;
    self->lacks_end = self->is_in_gap = true;
  }
  return status;
}

static tml_status skip_rest_of_packet(repairer *self) {
  tml_file *file = &self->walk->file;
  uint64_t from = tml_source_offset(file->source);
  tml_status status = file->span_end > from
                          ? tml_source_skip(file->source, file->span_end - from, self->walk->error)
                          : tml_source_skip(file->source, 1, self->walk->error);
  if (status == TML_TRUNCATED)
    file->source->at = file->source->end;
  tml_losses_add(self->walk->losses, DAMAGE_LOSS, 1);
  self->salvage->bytes_lost += tml_source_offset(file->source) - from;
  self->lacks_end = self->is_in_gap = true;
  return status == TML_TRUNCATED ? TML_END : status;
}

/* Goes byte by byte, as some may have been taken out or put in. What is left of a record that the
 * file cuts short may look like smaller ones, so then the end of the file confirms nothing. */
static tml_status skip_damage(repairer *self, bool is_cut_short) {
  tml_walk *walk = self->walk;
  if (walk->file.format->has_packets)
    return skip_rest_of_packet(self);
  tml_outlook ahead;
  tml_status status = look_ahead(self, &ahead);
  size_t size = status == TML_OK ? tml_size_of_unsound(ahead) : 0;
  tml_losses_add(
      walk->losses,
      size ? "records that do not decode, dropped" : "damaged or unfinished stretches, dropped", 1);
  self->lacks_end = self->is_in_gap = !size;
  self->next_batch = walk->file.span_end = 0;
  if (size) {
    lose_bytes(self, size);
    status = look_ahead(self, &ahead);
  }
  /* A batch may have ended early, just where the next one starts. */
  for (bool may_stay = walk->file.format->has_spans; !size && status == TML_OK; may_stay = true) {
    ahead.is_last &= !is_cut_short;
    if (may_stay && tml_can_resume(ahead))
      break;
    lose_bytes(self, 1);
    status = look_ahead(self, &ahead);
  }
  if (status == TML_OK)
    doubt_times(self, ahead);
  return status;
}

/* Only time that no saved record reaches counts as lost, so the sum stays within the length. */
static void note_time(repairer *self, int64_t time) {
  tml_engine_salvage *salvage = self->salvage;
  if (!self->has_time)
    self->first_time = self->last_time = time;
  self->has_time = true;
  self->first_time = time < self->first_time ? time : self->first_time;
  self->last_time = time > self->last_time ? time : self->last_time;
  if (__builtin_sub_overflow(self->last_time, self->first_time, &salvage->length))
    salvage->length = INT64_MAX;
  if (self->is_in_gap && self->latest_time != TML_EARLIEST && time > self->latest_time) {
    uint64_t gap = (uint64_t)time - (uint64_t)self->latest_time;
    uint64_t room = (uint64_t)(salvage->length - salvage->time_lost);
    salvage->time_lost += (int64_t)(gap < room ? gap : room);
  }
  self->latest_time = time > self->latest_time ? time : self->latest_time;
  self->is_in_gap = false;
}

/* Takes the record in but for its entry, which could not be taken back. Sets `flaw` to why it
 * cannot be saved, if so. */
static tml_status examine(repairer *self, const char **flaw) {
  tml_walk *walk = self->walk;
  const tml_record_meaning *meaning = walk->meaning;
  tml_record_meaning without_entry;
  if (meaning->defines) {
    without_entry = *meaning;
    without_entry.defines = 0;
    walk->meaning = &without_entry;
  }
  tml_status status = tml_walk_apply(walk);
  walk->meaning = meaning;
  if (status != TML_OK && status != TML_INVALID)
    return status;
  tml_missing missing;
  if (status == TML_INVALID || !tml_walk_is_timely(walk))
    *flaw = "records with an impossible time or tick rate, dropped";
  else if (!walk->depth && tml_walk_offset(walk) < self->fresh_time && !meaning->defines &&
           !tml_walk_is_packet(walk) && (walk->is_timed || meaning->continues))
    *flaw = "records whose time was lost with the damage before them, dropped";
  else if (!meaning->only_defines && !tml_walk_resolves(walk, &missing) &&
           !tml_define_lost_ids(walk, &self->copy))
    *flaw = "records that use a lost table entry, dropped";
  return self->copy.status;
}

static tml_status save_record(repairer *self) {
  tml_walk *walk = self->walk;
  int64_t time;
  if (self->needs_section && !tml_walk_layout(walk)->sets_order) {
    tml_losses_add(walk->losses, "records of a section whose start is lost, dropped", 1);
    self->salvage->bytes_lost += walk->depth ? 0 : walk->wire.size;
    walk->open_levels = 0;
    return TML_OK;
  }
  self->needs_section = false;
  if (walk->meaning->defines &&
      !tml_state_define(&walk->state, walk->meaning, walk->type, walk->record))
    return tml_fail_no_memory(walk->error);
  if (walk->is_timed && tml_walk_time(walk, &time))
    note_time(self, time);
  self->has_event |= tml_walk_is_event(walk);
  tml_copy_keep(&self->copy);
  self->salvage->records++;
  self->salvage->bytes += walk->depth ? 0 : walk->wire.size;
  self->lacks_end = false;
  return self->copy.status;
}

static tml_status drop_record(repairer *self, const tml_running *before, const char *flaw) {
  tml_walk *walk = self->walk;
  bool was_timed = walk->is_timed;
  if (!tml_walk_take_back(walk, before))
    return tml_fail_no_memory(walk->error);
  tml_losses_add(walk->losses, flaw, 1);
  tml_copy_skip(&self->copy);
  self->salvage->bytes_lost += walk->depth ? 0 : walk->wire.size;
  if (was_timed && tml_walk_offset(walk) >= self->fresh_time)
    tml_walk_doubt(walk);
  return tml_walk_layout(walk)->span.size ? skip_damage(self, false) : self->copy.status;
}

/* Whether a record that has decoded is damage all the same. */
static bool is_damage(repairer *self, tml_outlook ahead) {
  const tml_walk *walk = self->walk;
  if (self->next_batch && tml_source_offset(walk->file.source) > self->next_batch)
    return true;
  ahead.bytes = tml_bytes_of(walk->wire.data, (size_t)(walk->file.source->end - walk->wire.data));
  size_t swallowed = tml_find_swallowed(ahead);
  if (!tml_walk_layout(walk)->span.size)
    return swallowed;
  self->next_batch = swallowed ? tml_walk_offset(walk) + swallowed : 0;
  return swallowed && swallowed < walk->wire.size;
}

static tml_status repair_next(repairer *self) {
  tml_walk *walk = self->walk;
  tml_outlook ahead = {.walk = walk};
  bool is_judged = !self->copy.depth && !walk->file.format->has_packets;
  tml_status status = is_judged ? look_ahead(self, &ahead) : TML_OK;
  if (status != TML_OK && status != TML_END)
    return status;
  if (!self->copy.depth && tml_is_between_packets(&walk->file) &&
      (status = find_packet(self, &walk->file, walk->trace, walk->error)) != TML_OK)
    return status;
  status = tml_walk_read(walk);
  if (status == TML_INVALID || status == TML_TRUNCATED)
    return skip_damage(self, status == TML_TRUNCATED);
  if (status != TML_OK)
    return status;
  if (is_judged && is_damage(self, ahead)) {
    walk->file.source->at = walk->wire.data;
    return skip_damage(self, false);
  }
  tml_running before = walk->state.running;
  const char *flaw = NULL;
  status = examine(self, &flaw);
  if (status != TML_OK)
    return status;
  return flaw ? drop_record(self, &before, flaw) : save_record(self);
}

/* Whether the file starts with a record, sound or not, that sets the byte order and is more than a
 * mark. The file is then known by that record, and what follows cannot do without it. */
static bool starts_with_section(repairer *self) {
  const tml_walk *walk = self->walk;
  const tml_type *type = walk->file.format->file;
  tml_outlook ahead;
  if (!walk->file.format->order.size || look_ahead(self, &ahead) != TML_OK)
    return false;
  tml_any first = {0};
  tml_reader in = tml_reader_of(ahead.bytes);
  type->decode(&in, &walk->file.params, &first); /* Even a failure says which record it is. */
  return tml_layout_of(type, &first)->sets_order &&
         !walk->state.meaning->records[tml_which(type, &first)].is_filler;
}

static tml_status repair_file(tml_walk *walk, void *context) {
  repairer *self = context;
  walk->reads_singly = true;
  self->walk = walk;
  self->copy = (tml_copy){.walk = walk};
  self->next_batch = self->fresh_time = self->search.tried_end = 0;
  self->is_in_gap = self->lacks_end = false;
  self->latest_time = TML_EARLIEST;
  if (!walk->file.format->has_packets)
    self->salvage->bytes += tml_source_offset(walk->file.source);
  self->needs_section = starts_with_section(self);
  tml_copy_header(&self->copy);
  tml_status status = self->copy.status;
  while (status == TML_OK)
    status = repair_next(self);
  self->salvage->lacks_end |= self->lacks_end;
  return tml_copy_finish(&self->copy, status);
}

/* The first packet serves as the file's header, so it must be sound before the file is opened. */
static tml_status find_first_packets(repairer *self, tml_engine_trace *trace, tml_error *error) {
  for (trace->culprit = 0; trace->culprit < trace->file_count; trace->culprit++) {
    const tml_engine_file *origin = &trace->files[trace->culprit];
    tml_file file = {.format = origin->meaning->format, .source = tml_input_source(origin->input)};
    self->search.tried_end = 0;
    tml_status status = file.format->has_packets ? find_packet(self, &file, trace, error) : TML_OK;
    if (status == TML_END && !trace->is_folder)
      return tml_fail(error, TML_INVALID, 0, "nothing can be saved: no packet is whole");
    if (status != TML_OK && status != TML_END)
      return status;
  }
  trace->culprit = 0;
  return TML_OK;
}

tml_status tml_engine_repair(tml_engine_trace *trace, tml_engine_salvage *salvage,
                             tml_error *error) {
  repairer self = {.salvage = salvage};
  *salvage = (tml_engine_salvage){0};
  tml_status status = find_first_packets(&self, trace, error);
  if (status == TML_OK)
    status = tml_walk_files(trace, TML_ONLY_PASS, repair_file, &self, error);
  if (status == TML_TRUNCATED)
    return tml_fail(error, TML_INVALID, 0, "nothing can be saved: the file ends within its header");
  if (status == TML_OK && !self.has_event && salvage->bytes_lost)
    return tml_fail(error, TML_INVALID, 0, "nothing can be saved: no event of the trace is whole");
  return status;
}
