/* cut. The copy is some of the trace's records in their own order, so whatever a format demands of
 * that order still holds.
 * 1. Collect the events, to place the window and find the spans that cross its bounds.
 * 2. Mark the records of the window, and all that marked records need, until nothing is added.
 * 3. If that marked half of a span outside the window, mark its other half and go back to 2.
 * 4. Copy the marked records. */
#include "toolkit/engine/read/quirks.h"
#include "toolkit/engine/read/rows.h"
#include "toolkit/engine/rewrite/needs.h"
#include "toolkit/engine/rewrite/rewrite.h"

#include <stdlib.h>

/* A pass follows what records need one step back. Three or four are usual. */
enum { MOST_PASSES = 24 };

typedef struct cutter {
  tml_engine_trace *trace;
  tml_cut window;
  tml_marks marks;
  tml_marks crossing;  /* The records of spans that cross a bound, and are kept. */
  uint64_t place;      /* Of the last record that was read. */
  bool has_stray_edge; /* A begin or an end is marked only because another record needs it. */
  bool is_copying, keeps_all;
  tml_interpreter interpreter;
} cutter;

static tml_status next_record(cutter *self, tml_walk *walk) {
  walk->state.stamp = self->place + 1;
  tml_status status = tml_walk_next(walk);
  self->place += status == TML_OK;
  if (TML_LIKELY(self->place <= TML_MAX_CUT_RECORDS))
    return status;
  return tml_walk_refuse(walk, NULL, "the trace has more than the limit of # records for a cut",
                         TML_MAX_CUT_RECORDS);
}

static tml_status each_file(cutter *self, tml_pass pass, tml_walker *walker, tml_error *error) {
  self->place = 0;
  return tml_walk_files(self->trace, pass, walker, self, error);
}

static tml_status collect_file(tml_walk *walk, void *context) {
  cutter *self = context;
  tml_status status;
  do
    status = next_record(self, walk);
  while (status == TML_OK && (status = tml_interpret(&self->interpreter, walk)) == TML_OK);
  return status;
}

static tml_status collect(cutter *self, tml_collector *collector, tml_error *error) {
  self->interpreter = (tml_interpreter){.collector = collector, .is_for_cut = true};
  tml_status status = each_file(self, TML_EARLY_PASS, collect_file, error);
  tml_interpreter_free(&self->interpreter);
  return tml_cut_can_plan(collector, status) ? TML_OK : status;
}

tml_status tml_engine_plan_cut(tml_engine_trace *trace, tml_engine_window window,
                               tml_losses *losses, tml_cut_plan *plan, tml_error *error) {
  tml_collector collector = tml_collector_of(NULL, false);
  *plan = (tml_cut_plan){0};
  tml_status status = tml_require_clock(trace, error);
  if (status == TML_OK)
    status = collect(&(cutter){.trace = trace}, &collector, error);
  if (status == TML_OK)
    status = tml_cut_plan_of(&collector, window.from, window.until, losses, plan, error);
  tml_collector_free(&collector);
  return status;
}

static bool is_now(const cutter *self, const tml_walk *walk) {
  int64_t time;
  return tml_walk_has_time(walk) && tml_walk_time(walk, &time) &&
         tml_cut_holds(self->window, time, 0);
}

/* A name holds at any time. But in some formats every event repeats its thread's, so a record that
 * is an event too goes by its time. */
static bool wants_a_row(const cutter *self, const tml_walk *walk, const tml_row *row) {
  bool only_names = true;
  for (int64_t start, end; row; row = tml_walk_next_row(walk, row)) {
    if (tml_row_is_name(row))
      continue;
    if (tml_row_times(walk, row, &start, &end) &&
        tml_cut_holds(self->window, start, end > start ? end - start : 0))
      return true;
    only_names = false;
  }
  return only_names;
}

static bool is_in_batch(const tml_walk *walk) {
  return walk->file.format->has_spans && !walk->depth && !tml_walk_layout(walk)->outer;
}

/* Of the records that are no events, one with no time may say what events mean, so it stays. */
static bool wants(const cutter *self, const tml_walk *walk) {
  const tml_record_meaning *meaning = walk->meaning;
  const tml_row *row = tml_walk_next_row(walk, NULL);
  if (tml_walk_layout(walk)->sets_order)
    return true;
  if (row)
    return wants_a_row(self, walk, row);
  if (meaning->only_defines || tml_walk_is_packet(walk))
    return false;
  if (walk->depth)
    return tml_walk_has_time(walk) ? is_now(self, walk) : !meaning->is_filler;
  if (walk->is_timed || is_in_batch(walk))
    return walk->is_timed && is_now(self, walk);
  if (meaning->is_filler)
    return !tml_walk_has_time(walk);
  return (!meaning->effect_count && !meaning->resets) || is_now(self, walk);
}

/* A format may demand that each batch start with certain records, whether or not any is needed. */
static bool describes_batch(const tml_walk *walk) {
  const tml_record_meaning *meaning = walk->meaning;
  return is_in_batch(walk) && !meaning->defines && !meaning->continues && tml_only_sets(meaning) &&
         !tml_walk_next_row(walk, NULL);
}

static bool is_edge(const tml_walk *walk) {
  for (const tml_row *row = NULL; (row = tml_walk_next_row(walk, row));)
    if (row->kind == TML_ROW_BEGIN || row->kind == TML_ROW_END ||
        row->kind == TML_ROW_ASYNC_BEGIN || row->kind == TML_ROW_ASYNC_END)
      return true;
  return false;
}

static bool is_wanted(const cutter *self, const tml_walk *walk) {
  const tml_engine_quirks *quirks = tml_quirks_of(self->trace);
  if (self->keeps_all)
    return true;
  if (walk->meaning->continues)
    return false;
  bool is_in = wants(self, walk) || tml_is_marked(&self->crossing, self->place);
  is_in = quirks->wants ? quirks->wants(walk, self->window, is_in) : is_in;
  tml_missing missing;
  if (!is_in || !quirks->unresolved_loss || tml_walk_resolves(walk, &missing))
    return is_in;
  tml_losses_add(walk->losses, quirks->unresolved_loss, 1);
  return false;
}

/* Takes in a record that is kept only because another one needs it. */
static void note_stray(cutter *self, const tml_walk *walk) {
  self->has_stray_edge |= is_edge(walk);
  if (walk->losses && tml_walk_next_row(walk, NULL))
    tml_losses_add(walk->losses, "events outside the window kept, as later records rely on them",
                   1);
}

static tml_status mark_file(tml_walk *walk, void *context) {
  cutter *self = context;
  tml_copy copy = {.walk = walk};
  tml_needs needs = {.walk = walk, .marks = &self->marks, .copy = self->is_copying ? &copy : NULL};
  tml_needs_start(&needs);
  if (self->is_copying)
    tml_copy_header(&copy);
  tml_status status = TML_OK;
  while (!self->marks.has_failed && copy.status == TML_OK &&
         (status = next_record(self, walk)) == TML_OK) {
    bool is_in = is_wanted(self, walk);
    if (is_in || (walk->meaning->continues && tml_is_marked(&self->marks, self->place - 1)) ||
        (tml_needs_has_packet(&needs) && describes_batch(walk)))
      tml_mark(&self->marks, self->place);
    else if (tml_is_marked(&self->marks, self->place))
      note_stray(self, walk);
    if (self->is_copying && !tml_walk_is_timely(walk) && tml_is_marked(&self->marks, self->place)) {
      status = tml_walk_refuse_time(walk);
      break;
    }
    tml_needs_follow(&needs, is_in);
  }
  tml_needs_free(&needs);
  return tml_copy_finish(&copy, self->marks.has_failed ? tml_fail_no_memory(walk->error) : status);
}

static tml_status complete_pair(void *context, tml_stored *begin, tml_stored *end,
                                tml_error *error) {
  cutter *self = context;
  uint64_t places[] = {begin ? begin->event.stack : 0, end ? end->event.stack : 0};
  for (size_t i = 0; i < TML_COUNT(places); i++)
    if (tml_is_marked(&self->marks, places[i]) && !tml_is_marked(&self->crossing, places[i]))
      tml_mark(&self->marks, places[1 - i]);
  return self->marks.has_failed ? tml_fail_no_memory(error) : TML_OK;
}

/* A begin that lacked its end would take that of another span. */
static tml_status complete_pairs(cutter *self, tml_error *error) {
  tml_collector collector = tml_collector_of(NULL, false);
  tml_status status = collect(self, &collector, error);
  if (status == TML_OK)
    status = tml_collector_pair(&collector, complete_pair, self, error);
  tml_collector_free(&collector);
  return status;
}

static tml_status mark_and_copy(cutter *self, tml_error *error) {
  tml_status status = TML_OK;
  for (uint64_t passes = 0, before = UINT64_MAX;
       tml_is_readable(status) && !self->keeps_all && self->marks.count != before;) {
    before = self->marks.count;
    status = each_file(self, TML_EARLY_PASS, mark_file, error);
    if (tml_is_readable(status) && self->marks.count == before && self->has_stray_edge)
      status = complete_pairs(self, error);
    self->keeps_all = ++passes == MOST_PASSES;
  }
  tml_losses_add(self->trace->losses,
                 "traces kept whole, as each record relies on the one before it", self->keeps_all);
  self->is_copying = true;
  if (tml_is_readable(status))
    status = each_file(self, TML_LAST_PASS, mark_file, error);
  free(self->marks.bits);
  return status;
}

tml_status tml_engine_copy_window(tml_engine_trace *trace, tml_cut window, tml_error *error) {
  return mark_and_copy(&(cutter){.trace = trace, .window = window}, error);
}

tml_status tml_engine_cut(tml_engine_trace *trace, tml_engine_window window, tml_error *error) {
  tml_cut_plan plan;
  tml_status status = tml_engine_plan_cut(trace, window, NULL, &plan, error);
  cutter self = {.trace = trace, .window = plan.window};
  for (size_t i = 0; status == TML_OK && i < plan.count; i++)
    tml_mark(&self.crossing, plan.moved[i].event.stack);
  tml_losses_add(trace->losses, "records outside the window kept, for spans that reach into it",
                 self.crossing.count);
  tml_cut_plan_free(&plan);
  if (status == TML_OK)
    status = self.crossing.has_failed ? tml_fail_no_memory(error) : mark_and_copy(&self, error);
  free(self.crossing.bits);
  return status;
}
