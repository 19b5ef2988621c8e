/* events. A first pass learns where the window lies, and whether each file is in the order of time.
 * If so, the files are merged as they are read. Otherwise their lines go through a sorter. */
#include "toolkit/base/escape.h"
#include "toolkit/base/sorter.h"
#include "toolkit/engine/read/rows.h"
#include "toolkit/engine/read/show.h"
#include "toolkit/engine/read/tally.h"
#include "toolkit/model/times.h"

#include <stdlib.h>

/* Stands for the time of a record that comes before any is given. No true time is as low. */
#define NO_TIME INT64_MIN

enum { SORTER_MEMORY = 12 << 20 };

typedef struct lister {
  bool as_json, is_windowed;
  bool is_in_order; /* Within each file. */
  tml_timeline of_events, of_records;
  int64_t start, end;
  tml_sorter sorter;
} lister;

/* A time in seconds up to its milliseconds, which the next line most often shares. */
typedef struct time_prefix {
  uint64_t milliseconds;
  size_t size; /* 0 if there is none yet. */
  char text[16];
} time_prefix;

/* One file, at the next record that it has a line for. */
typedef struct cursor {
  tml_walk *walk;
  int64_t time;
  tml_sink context;        /* The running values, as a line shows them. */
  uint64_t shown, changed; /* Which ones those are, and which have changed since. */
  time_prefix prefix;
} cursor;

/* A record with no time of its own keeps the last one, whatever has become of the clock's rate. */
static TML_HOT_INLINE tml_status advance(cursor *at) {
  tml_walk *walk = at->walk;
  bool has_own_clock = walk->state.scoped & walk->own_time;
  tml_status status;
  while ((status = tml_walk_next(walk)) == TML_OK) {
    at->changed |= walk->state.changed;
    int64_t time = at->time;
    if (!tml_walk_has_time(walk)) {
      time = has_own_clock ? NO_TIME : time;
    } else if ((walk->is_timed || has_own_clock || time == NO_TIME) &&
               !tml_walk_time(walk, &time)) {
      tml_losses_add(walk->losses, TML_UNTIMELY_LOSS, 1);
      continue;
    }
    at->time = time;
    if (tml_walk_is_content(walk))
      break;
  }
  return status;
}

static void extend(tml_timeline *timeline, int64_t start, int64_t end) {
  timeline->start = start < timeline->start ? start : timeline->start;
  timeline->end = end > timeline->end ? end : timeline->end;
}

static tml_status survey_file(tml_walk *walk, void *context) {
  lister *self = context;
  cursor at = {.walk = walk, .time = NO_TIME};
  tml_status status;
  for (int64_t last = NO_TIME, start, end; (status = advance(&at)) == TML_OK; last = at.time) {
    self->is_in_order &= at.time >= last;
    if (!self->is_windowed && !self->is_in_order)
      break;
    if (!self->is_windowed && walk->meaning->tick && tml_walk_fast_forward(walk))
      self->is_in_order &= tml_walk_time(walk, &at.time);
    if (!self->is_windowed || at.time == NO_TIME)
      continue;
    extend(&self->of_records, at.time, at.time);
    for (const tml_row *row = NULL; (row = tml_walk_next_row(walk, row));)
      if (!tml_row_is_name(row) && tml_row_times(walk, row, &start, &end))
        extend(&self->of_events, start, end);
  }
  return status;
}

static cursor cursor_of(tml_walk *walk) {
  const tml_meaning *meaning = walk->origin->meaning;
  uint64_t hidden = tml_clock_inputs(&meaning->clock) | TML_MEMBER(meaning->clock.ticks) |
                    TML_MEMBER(meaning->sequence) | TML_MEMBER(meaning->dropped);
  for (size_t i = 0; i < meaning->running_count; i++)
    hidden |= meaning->running[i].is_shown ? TML_MEMBER(i + 1) : 0;
  return (cursor){walk, NO_TIME, .shown = ~hidden, .changed = UINT64_MAX};
}

/* Once lines are in the order of time, nothing else would say which thread a record is from. */
static void show_context(cursor *at, bool as_json) {
  const tml_state *state = &at->walk->state;
  tml_shower shower = {&at->context, state, as_json, 0};
  at->context.size = at->changed = 0;
  for (unsigned i = 1; i <= state->meaning->running_count; i++) {
    if (!(at->shown & state->running.known & TML_MEMBER(i)))
      continue;
    if (at->context.size)
      tml_put_char(shower.out, as_json ? ',' : ' ');
    else
      tml_put_text(shower.out, as_json ? ",\"running\":{" : " [");
    tml_show_name(&shower, state->meaning->running[i - 1].name);
    tml_put_char(shower.out, as_json ? ':' : '=');
    if (state->meaning->running[i - 1].is_signed)
      tml_put_signed(shower.out, (int64_t)state->running.values[i]);
    else
      tml_put_unsigned(shower.out, state->running.values[i]);
  }
  if (at->context.size)
    tml_put_char(shower.out, as_json ? '}' : ']');
}

static void put_seconds(tml_sink *out, time_prefix *prefix, int64_t time) {
  enum { MILLION = 1000000, LAST_DIGITS = 6 };
  uint64_t size = time < 0 ? -(uint64_t)time : (uint64_t)time, milliseconds = size / MILLION;
  if (time < 0)
    tml_put_char(out, '-');
  if (TML_UNLIKELY(!prefix->size || prefix->milliseconds != milliseconds)) {
    /* The leading 1 keeps the fraction's zeros, and then makes way for the point. */
    uint8_t room[64];
    tml_sink text = {.data = room, .capacity = sizeof room};
    tml_put_unsigned(&text, milliseconds / 1000);
    tml_put_unsigned(&text, 1000 + milliseconds % 1000);
    room[text.size - sizeof "000"] = '.';
    *prefix = (time_prefix){.milliseconds = milliseconds, .size = text.size};
    memcpy(prefix->text, room, text.size);
  }
  uint8_t *to = tml_sink_room(out, sizeof prefix->text + LAST_DIGITS);
  if (!to)
    return;
  memcpy(to, prefix->text, sizeof prefix->text);
  to += prefix->size;
  /* As a binary fraction, the rest gives its next digit each time that it is multiplied by ten. */
  uint64_t rest = size % MILLION * ((UINT64_C(1) << 48) / (MILLION / 10) + 1);
  TML_PRAGMA(GCC unroll 6)
  for (int i = 0; i < LAST_DIGITS; i++, rest = tml_bits(rest, 0, 48) * 10)
    to[i] = (uint8_t)('0' + (rest >> 48));
  out->size += prefix->size + LAST_DIGITS;
}

static void put_json_line(const cursor *at, const tml_shower *shower) {
  const tml_walk *walk = at->walk;
  tml_put(shower->out, TML_TEXT("{\"time_ns\":"));
  if (at->time == NO_TIME)
    tml_put(shower->out, TML_TEXT("null"));
  else
    tml_put_signed(shower->out, at->time);
  if (walk->is_doubtful)
    tml_put(shower->out, TML_TEXT(",\"doubtful_time\":true"));
  tml_put(shower->out, TML_TEXT(",\"record\""));
  tml_show_label(shower, ':', tml_walk_name(walk), walk->meaning->plain_size, ',');
  tml_put(shower->out, TML_TEXT("\"fields\":{"));
  tml_show_fields(shower, walk->meaning, walk->record);
  tml_put_char(shower->out, '}');
  tml_put(shower->out, tml_sink_bytes(&at->context));
  tml_put(shower->out, TML_TEXT("}\n"));
}

static void put_text_line(cursor *at, const tml_shower *shower) {
  const tml_walk *walk = at->walk;
  if (at->time == NO_TIME)
    tml_put_char(shower->out, '-');
  else
    put_seconds(shower->out, &at->prefix, at->time);
  if (walk->is_doubtful)
    tml_put_char(shower->out, '?');
  tml_put(shower->out, tml_sink_bytes(&at->context));
  tml_show_label(shower, ' ', tml_walk_name(walk), walk->meaning->plain_size, 0);
  tml_show_fields(shower, walk->meaning, walk->record);
  tml_put_char(shower->out, '\n');
}

static TML_HOT_INLINE tml_status put_line(const lister *self, cursor *at, tml_sink *out) {
  const tml_walk *walk = at->walk;
  tml_missing missing;
  if (TML_UNLIKELY(!tml_walk_resolves(walk, &missing)))
    tml_losses_add(walk->losses, TML_UNRESOLVED_LOSS, 1);
  if (TML_UNLIKELY(at->changed & at->shown))
    show_context(at, self->as_json);
  tml_shower shower = {out, &walk->state, self->as_json, 0};
  if (self->as_json)
    put_json_line(at, &shower);
  else
    put_text_line(at, &shower);
  if (TML_UNLIKELY(at->context.failure))
    return tml_fail_no_memory(walk->error);
  return TML_UNLIKELY(out->failure) ? tml_sink_check(out, walk->error) : TML_OK;
}

static bool is_in_window(const lister *self, const cursor *at) {
  return at->time >= self->start && at->time <= self->end;
}

static tml_status sort_file(tml_walk *walk, void *context) {
  lister *self = context;
  cursor at = cursor_of(walk);
  tml_status status = TML_OK;
  while (status == TML_OK && (status = advance(&at)) == TML_OK)
    if (is_in_window(self, &at) && (status = put_line(self, &at, &self->sorter.sink)) == TML_OK)
      status = tml_sorter_add(&self->sorter, at.time, walk->error);
  tml_sink_free(&at.context);
  return status;
}

/* The lines that came before damage are worth having too. */
static tml_status list_sorted(lister *self, tml_engine_trace *trace, tml_sink *out,
                              tml_error *error) {
  tml_status read = tml_walk_files(trace, TML_LAST_PASS, sort_file, self, error);
  if (!tml_is_verdict(read))
    return read;
  tml_status status = tml_sorter_rewind(&self->sorter, error);
  while (status == TML_OK && self->sorter.current && !out->failure) {
    tml_put(out, self->sorter.current->bytes);
    status = tml_sorter_advance(&self->sorter, error);
  }
  if (status == TML_OK)
    status = tml_sink_check(out, error);
  return status == TML_OK ? read : status;
}

/* Of two records of one time, that of the earlier file comes first. */
static bool precedes(const cursor *a, const cursor *b) {
  return a->time != b->time ? a->time < b->time : a->walk < b->walk;
}

/* Moves the first of some cursors to its place among the others, which are in order. */
static void settle(cursor **order, size_t count) {
  cursor *moving = order[0];
  size_t place = 0;
  for (; place + 1 < count && precedes(order[place + 1], moving); place++)
    order[place] = order[place + 1];
  order[place] = moving;
}

typedef struct merged_file {
  tml_walk walk;
  cursor at;
  tml_error error;
  tml_status status;
} merged_file;

/* A file that ends, in whatever way, leaves the others to go on. */
static void merge(const lister *self, cursor **order, size_t count, tml_sink *out) {
  for (cursor **end = order + count; order < end;) {
    merged_file *file = (merged_file *)order[0]->walk; /* Its first member. */
    if (is_in_window(self, &file->at) && (file->status = put_line(self, &file->at, out)) != TML_OK)
      return;
    if ((file->status = advance(&file->at)) != TML_OK)
      order++;
    else if (order + 1 < end)
      settle(order, (size_t)(end - order));
  }
}

static tml_status list_merged(const lister *self, tml_engine_trace *trace, tml_sink *out,
                              tml_error *error) {
  size_t total = trace->file_count, count = 0;
  merged_file *files = calloc(total + 1, sizeof *files);
  cursor **order = calloc(total + 1, sizeof(cursor *));
  tml_status verdict = files && order ? TML_OK : tml_fail_no_memory(error);
  size_t opened = files && order ? total : 0;
  for (size_t i = 0; i < opened; i++) {
    merged_file *file = &files[i];
    file->status = tml_walk_open(&file->walk, trace, i, TML_LAST_PASS, &file->error);
    file->at = cursor_of(&file->walk);
    if (file->status != TML_OK || (file->status = advance(&file->at)) != TML_OK)
      continue;
    order[total - ++count] = &file->at;
    settle(order + total - count, count);
  }
  if (opened)
    merge(self, order + total - count, count, out);
  for (size_t i = 0; i < opened; i++) {
    verdict = tml_walk_conclude(&files[i].walk, files[i].status, verdict, error);
    tml_sink_free(&files[i].at.context);
  }
  tml_report_tallies(trace);
  free(files);
  free((void *)order);
  return verdict;
}

static tml_status place_window(lister *self, tml_engine_window window, tml_error *error) {
  tml_timeline *timeline =
      self->of_events.start <= self->of_events.end ? &self->of_events : &self->of_records;
  if (timeline->start > timeline->end)
    *timeline = (tml_timeline){0};
  self->start = tml_bound_at(timeline->start, window.from);
  self->end = tml_bound_at(timeline->start, window.until);
  return self->start > timeline->end || self->end < timeline->start
             ? tml_fail_empty_window(timeline, error)
             : TML_OK;
}

tml_status tml_engine_events(tml_engine_trace *trace, tml_engine_window window, bool as_json,
                             tml_sink *out, tml_error *error) {
  const tml_timeline none = {.start = TML_LATEST, .end = TML_EARLIEST};
  lister self = {.as_json = as_json,
                 .is_windowed = window.from != TML_EARLIEST || window.until != TML_LATEST,
                 .is_in_order = true,
                 .of_events = none,
                 .of_records = none,
                 .sorter.memory = SORTER_MEMORY};
  if (self.is_windowed && tml_require_clock(trace, error) != TML_OK)
    return error->status;
  tml_status status = tml_walk_files(trace, TML_EARLY_PASS, survey_file, &self, error);
  if (!tml_is_verdict(status))
    return status;
  tml_error empty;
  if (place_window(&self, window, &empty) != TML_OK && status == TML_OK)
    return (*error = empty).status;
  /* The first pass did not see the files that follow an invalid one. */
  bool is_in_order = self.is_in_order && (status != TML_INVALID || trace->file_count == 1);
  status =
      is_in_order ? list_merged(&self, trace, out, error) : list_sorted(&self, trace, out, error);
  tml_sorter_free(&self.sorter);
  return status;
}
