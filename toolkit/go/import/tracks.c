/* The rows of the timeline. In whatever order a trace opens and closes slices, those of one row
 * come out nested, and of two that start together the outer comes out first. */
#include "toolkit/go/import/tracks.h"

#include <stdlib.h>

void tml_go_tracks_init(go_importer *self) {
  self->tracks = TML_KEYED(go_track);
}

static go_section section_of(go_place place) {
  return (go_section)(place & ((1U << GO_SECTION_BITS) - 1));
}

static void send_name(go_importer *self, go_place place, tml_event_kind kind, tml_bytes name,
                      unsigned flags) {
  uint64_t rank = kind == TML_EVENT_PROCESS_NAME ? section_of(place) : place >> GO_SECTION_BITS;
  tml_go_send(self, place,
              &(tml_event){.kind = kind, .flags = TML_HAS_ID | flags, .id = rank, .name = name});
}

/* A goroutine's rows are named when it ends, as only then is its function sure to be known. */
static void name_row(go_importer *self, go_place place) {
  static const char *const sections[] = {
      [GO_SECTION_RUNTIME] = "Runtime", [GO_SECTION_PROCS] = "Procs",
      [GO_SECTION_THREADS] = "Threads", [GO_SECTION_GOROUTINES] = "Goroutines",
      [GO_SECTION_REGIONS] = "Regions", [GO_SECTION_TASKS] = "Tasks"};
  static const char *const runtime_rows[] = {[GO_ROW_GC] = "GC",
                                             [GO_ROW_PAUSES] = "Pauses",
                                             [GO_ROW_NETWORK] = "Network",
                                             [GO_ROW_SYSCALLS] = "Syscalls",
                                             [GO_ROW_TIMERS] = "Timers"};
  go_section section = section_of(place);
  unsigned long long row = place >> GO_SECTION_BITS;
  if (!(self->named_sections >> section & 1))
    send_name(self, place, TML_EVENT_PROCESS_NAME, tml_text(sections[section]), 0);
  self->named_sections |= 1U << section;

  char name[32];
  if (section == GO_SECTION_PROCS)
    snprintf(name, sizeof name, "Proc %llu", row - 1);
  else if (section == GO_SECTION_THREADS)
    snprintf(name, sizeof name, "Thread %llu", row);
  else if (section == GO_SECTION_REGIONS)
    snprintf(name, sizeof name, "Regions %llu", row);
  else
    snprintf(name, sizeof name, "%s", section == GO_SECTION_RUNTIME ? runtime_rows[row] : "Tasks");
  if (section != GO_SECTION_GOROUTINES)
    send_name(self, place, TML_EVENT_THREAD_NAME, tml_text(name), 0);
}

static inline void emit_on(go_importer *self, go_track *row, tml_event *event) {
  if (!row->is_used)
    name_row(self, row->place);
  row->is_used = true;
  tml_go_send(self, row->place, event);
}

static inline go_track *obtain_track(go_importer *self, go_place place) {
  go_track *row = tml_keyed_obtain(&self->tracks, place);
  tml_go_import_check(self, row);
  return row;
}

void tml_go_tally(go_importer *self, go_place place, tml_event_kind kind, uint64_t count) {
  go_track *row = obtain_track(self, place);
  if (row)
    row->tallies[kind] += count;
}

static void send_tallies(go_importer *self, go_track *row) {
  for (tml_event_kind kind = 0; kind < TML_COUNT(row->tallies); kind++)
    if (row->tallies[kind])
      emit_on(
          self, row,
          &(tml_event){kind, TML_TALLY | TML_ONLY_DRAWN, self->now, .weight = row->tallies[kind]});
  memset(row->tallies, 0, sizeof row->tallies);
}

void tml_go_emit(go_importer *self, go_place place, tml_event *event) {
  if (!self->draws) {
    tml_go_send(self, place, event);
    return;
  }
  go_track *row = obtain_track(self, place);
  if (row)
    emit_on(self, row, event);
}

static tml_bytes name_of_slice(go_importer *self, const go_slice *slice,
                               const go_goroutine *goroutine) {
  static const tml_go_range_name ranges[] = {[GO_SLICE_ASSIST] = TML_GO_RANGE_MARK_ASSIST,
                                             [GO_SLICE_SWEEP] = TML_GO_RANGE_SWEEP,
                                             [GO_SLICE_MARK_PHASE] = TML_GO_RANGE_MARK_PHASE,
                                             [GO_SLICE_PAUSE] = TML_GO_RANGE_STOP_THE_WORLD};
  if (slice->kind == GO_SLICE_RUN)
    return tml_go_import_name(self, goroutine ? goroutine : &(go_goroutine){0});
  if (slice->kind == GO_SLICE_SYSCALL)
    return TML_TEXT("syscall");
  return tml_go_import_phrase(self, tml_go_range_name_label(ranges[slice->kind]), slice->reason);
}

static size_t args_of_slice(const go_slice *slice, const go_edge *end, tml_arg *args) {
  size_t count = 0;
  if (slice->kind == GO_SLICE_SYSCALL)
    args[count++] = (tml_arg){TML_TEXT("blocked"), TML_ARG_BOOL, {.number = end->is_blocked}};
  if (slice->kind == GO_SLICE_PAUSE && slice->goroutine)
    args[count++] = go_number_arg("goroutine", slice->goroutine);
  if (end->has_bytes) {
    args[count++] = go_number_arg("bytes swept", end->swept);
    args[count++] = go_number_arg("bytes reclaimed", end->reclaimed);
  }
  return count;
}

tml_event tml_go_event_of_slice(go_importer *self, const go_slice *slice, const go_edge *end,
                                const go_goroutine *owner, tml_arg *args) {
  return (tml_event){.kind = TML_EVENT_DURATION,
                     .flags = go_clip_flags(slice->is_clipped, end->is_clipped),
                     .start = slice->start,
                     .duration = end->time - slice->start,
                     .category = slice->kind == GO_SLICE_RUN       ? TML_TEXT("goroutine")
                                 : slice->kind == GO_SLICE_SYSCALL ? TML_TEXT("syscall")
                                                                   : TML_TEXT("gc"),
                     .name = name_of_slice(self, slice, owner),
                     .args = args,
                     .arg_count = args_of_slice(slice, end, args),
                     .stack = slice->stack,
                     .end_stack = end->stack};
}

static void emit_slice(go_importer *self, go_track *row, const go_closed_slice *closed) {
  const go_slice *slice = &closed->slice;
  bool is_global = section_of(row->place) == GO_SECTION_RUNTIME;
  const go_goroutine *owner = is_global || (self->measures && !self->focus.is_set)
                                  ? NULL
                                  : tml_keyed_find(&self->goroutines, slice->goroutine);
  if (self->focus.is_set && (!(is_global || owner) || !go_shows(self, owner, slice->start)))
    return;
  tml_arg args[GO_MAX_SLICE_ARGS];
  tml_event event = self->measures ? (tml_event){TML_EVENT_DURATION, TML_ONLY_DRAWN, slice->start,
                                                 .duration = closed->end.time - slice->start}
                                   : tml_go_event_of_slice(self, slice, &closed->end, owner, args);
  emit_on(self, row, &event);
}

static bool hold(go_importer *self, go_track *row, const go_closed_slice *closed) {
  if (!row->held)
    row->held = calloc(GO_MAX_DEPTH, sizeof *row->held);
  if (!tml_go_import_check(self, row->held) || row->held_count == GO_MAX_DEPTH)
    return false;
  row->held[row->held_count++] = *closed;
  return true;
}

static void emit_nested(go_importer *self, go_track *row, const go_edge *end) {
  go_closed_slice closed = {row->open[row->depth], *end};
  int64_t start = closed.slice.start;
  if (row->depth && row->open[row->depth - 1].start == start && hold(self, row, &closed))
    return;
  emit_slice(self, row, &closed);
  while (row->held_count && row->held[row->held_count - 1].slice.start == start)
    emit_slice(self, row, &row->held[--row->held_count]);
}

static inline void pop(go_importer *self, go_track *row, const go_edge *end) {
  row->depth--;
  row->floor = end->time;
  if (self->adds_up)
    row->tallies[TML_EVENT_DURATION]++;
  else
    emit_nested(self, row, end);
}

/* Ends the slices from `depth` on at `time`, and leaves their continuations in `rest`. */
static size_t cut(go_importer *self, go_track *row, size_t depth, int64_t time, go_slice *rest) {
  size_t count = row->depth > depth ? row->depth - depth : 0;
  while (row->depth > depth) {
    const go_slice *top = &row->open[row->depth - 1];
    go_slice *next = &rest[row->depth - 1 - depth];
    if (top->start == time) {
      *next = row->open[--row->depth];
    } else {
      *next = (go_slice){top->kind, top->reason, top->goroutine, .start = time};
      pop(self, row, &(go_edge){.time = time});
    }
  }
  return count;
}

static void push(go_track *row, const go_slice *slices, size_t count) {
  for (size_t i = 0; i < count; i++) {
    row->open[row->depth++] = slices[i];
    row->floor = slices[i].start;
  }
}

/* The depth of the row if there is none. */
static size_t depth_of(const go_track *row, go_slice_kind kind) {
  size_t depth = 0;
  while (depth < row->depth && row->open[depth].kind != kind)
    depth++;
  return depth;
}

static TML_COLD void close_under_others(go_importer *self, go_track *row, size_t depth,
                                        const go_edge *end) {
  go_slice rest[GO_MAX_DEPTH];
  size_t count = cut(self, row, depth + 1, end->time, rest);
  pop(self, row, end);
  push(row, rest, count);
}

static inline void close_on(go_importer *self, go_track *row, go_slice_kind kind,
                            const go_edge *end) {
  size_t depth = depth_of(row, kind);
  if (depth + 1 == row->depth)
    pop(self, row, end);
  else if (depth < row->depth)
    close_under_others(self, row, depth, end);
}

void tml_go_slice_close(go_importer *self, go_place place, go_slice_kind kind, const go_edge *end) {
  go_track *row = tml_keyed_find(&self->tracks, place);
  if (row)
    close_on(self, row, kind, end);
}

/* A run goes under whatever is open. */
void tml_go_slice_open(go_importer *self, go_place place, go_slice slice) {
  go_track *row = obtain_track(self, place);
  if (!row)
    return;
  close_on(self, row, slice.kind, &(go_edge){.time = self->now});
  if (slice.start < row->floor)
    slice.start = row->floor;
  go_slice rest[GO_MAX_DEPTH];
  size_t count =
      slice.kind == GO_SLICE_RUN && row->depth ? cut(self, row, 0, slice.start, rest) : 0;
  push(row, &slice, 1);
  push(row, rest, count);
}

const go_slice *tml_go_slice_find(const go_importer *self, go_place place, go_slice_kind kind) {
  const go_track *row = tml_keyed_find(&self->tracks, place);
  size_t depth = row ? depth_of(row, kind) : 0;
  return row && depth < row->depth ? &row->open[depth] : NULL;
}

static void clip_row(go_importer *self, go_track *row) {
  while (row->depth)
    pop(self, row, &(go_edge){.time = self->now, .is_clipped = true});
  send_tallies(self, row);
}

void tml_go_tracks_clip(go_importer *self) {
  for (size_t i = 0; i < self->tracks.count; i++)
    clip_row(self, tml_keyed_at(&self->tracks, i));
}

void tml_go_tracks_retire(go_importer *self, const go_goroutine *goroutine) {
  for (int for_regions = 0; for_regions < 2; for_regions++) {
    go_track *row =
        tml_keyed_find(&self->tracks, go_place_of_goroutine(goroutine->id, for_regions));
    if (!row)
      continue;
    clip_row(self, row);
    tml_go_spell_name(self, &(go_name){NULL, goroutine->id, .function = goroutine->function});
    tml_put_text(&self->text, for_regions ? " regions" : "");
    if (row->is_used && tml_go_import_check(self, !self->text.failure))
      send_name(self, row->place, TML_EVENT_THREAD_NAME, tml_sink_bytes(&self->text),
                TML_LAST_WORD);
    free(row->held);
    tml_keyed_remove(&self->tracks, row);
  }
}

void tml_go_tracks_free(go_importer *self) {
  for (size_t i = 0; i < self->tracks.count; i++)
    free(((go_track *)tml_keyed_at(&self->tracks, i))->held);
  tml_keyed_free(&self->tracks);
}
