/* Cutting a recording to a window takes three passes, since records are not stored by time:
 *
 * 1. Find the first sample, from which the window is measured.
 * 2. Find the processes that the window concerns, and their ancestors, whose mappings they inherit.
 * 3. Copy the window, and the earlier records that describe those processes or the kernel. These
 *    keep their own times, so that a reader replays them in their true order. */
#include "toolkit/perf/surgery.h"

#include "runtime/tables.h"
#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/times.h"
#include "toolkit/perf/rewrite/rewrite.h"
#include "toolkit/perf/samples/chains.h"
#include "toolkit/perf/samples/counters.h"

#include <inttypes.h>
#include <stdlib.h>

#define NO_PROCESS UINT32_MAX

typedef struct fork_edge {
  uint64_t time;
  uint32_t child, parent;
} fork_edge;

typedef struct cutter {
  tml_input *input;
  tml_perf_reader *reader; /* Of the current pass. */
  tml_losses *losses;
  tml_perf_span whole, kept;
  uint64_t start, end;
  tml_map processes; /* A set. */
  tml_map cookies;   /* A set: of the kept samples whose user part comes later. */
  bool keeps_all_processes;
  fork_edge *forks;
  size_t fork_count, fork_capacity;
  tml_sink *out;
  tml_perf_writer *writer;
  tml_perf_counters counters;
  bool is_round_empty;
} cutter;

typedef tml_status visitor(cutter *c, tml_perf_item *item, tml_error *error);

/* 0 for a record that has no time. */
static uint64_t time_of(const tml_perf_record *record) {
  uint64_t time = tml_perf_real_time(record);
  switch (time ? TML_PERF_UNKNOWN_RECORD : record->which) {
  case TML_PERF_FORK:
    return record->fork.time;
  case TML_PERF_EXIT:
    return record->exit.time;
  case TML_PERF_THROTTLE:
    return record->throttle.time;
  case TML_PERF_UNTHROTTLE:
    return record->unthrottle.time;
  case TML_PERF_CALLCHAIN:
    return record->callchain.time;
  case TML_PERF_UNWINDING_RESULT:
    return record->unwinding_result.time;
  case TML_PERF_DEBUG:
    return record->debug.time;
  default:
    return time;
  }
}

static uint32_t mapping_owner(const tml_perf_record *record, uint32_t pid) {
  unsigned mode = record->misc & TML_PERF_CPU_MODE_MASK;
  return mode == TML_PERF_CPU_MODE_KERNEL || mode == TML_PERF_CPU_MODE_GUEST_KERNEL ? NO_PROCESS
                                                                                    : pid;
}

/* Whether a record still holds after its time, and for which process if only for one. */
static bool is_state(const tml_perf_record *record, uint32_t *pid) {
  switch (record->which) {
  case TML_PERF_MMAP:
    *pid = mapping_owner(record, record->mmap.pid);
    return true;
  case TML_PERF_MMAP2:
    *pid = mapping_owner(record, record->mmap2.pid);
    return true;
  case TML_PERF_COMM:
    *pid = record->comm.pid;
    return true;
  case TML_PERF_FORK:
    *pid = record->fork.pid;
    return true;
  case TML_PERF_EXIT:
    *pid = record->exit.pid;
    return true;
  case TML_PERF_NAMESPACES:
    *pid = record->namespaces.pid;
    return true;
  default:
    *pid = NO_PROCESS;
    return record->which == TML_PERF_CGROUP || record->which == TML_PERF_KSYMBOL ||
           record->which == TML_PERF_BPF_EVENT || record->which == TML_PERF_TEXT_POKE;
  }
}

static tml_status measure(cutter *c, tml_perf_item *item, tml_error *error) {
  (void)error;
  tml_perf_span_add(&c->whole, &item->record);
  return TML_OK;
}

static tml_status add_to(tml_map *set, uint64_t key, tml_error *error) {
  return tml_map_put(set, key, 1) == TML_OK ? TML_OK : tml_fail_no_memory(error);
}

static tml_status survey_sample(cutter *c, const tml_perf_item *item, tml_error *error) {
  uint64_t cookie;
  tml_perf_span_add(&c->kept, &item->record);
  c->keeps_all_processes |= !(item->params->sample_type & TML_PERF_SAMPLE_TYPE_TID);
  if (tml_perf_is_deferred(&item->record, &cookie) && add_to(&c->cookies, cookie, error) != TML_OK)
    return TML_NO_MEMORY;
  return add_to(&c->processes, item->record.sample.pid, error);
}

static tml_status survey(cutter *c, tml_perf_item *item, tml_error *error) {
  const tml_perf_record *record = &item->record;
  uint64_t time = time_of(record);
  if (time <= c->end && record->which == TML_PERF_FORK && record->fork.pid != record->fork.ppid) {
    if (!TML_RESERVE(c->forks, c->fork_capacity, c->fork_count + 1))
      return tml_fail_no_memory(error);
    c->forks[c->fork_count++] = (fork_edge){time, record->fork.pid, record->fork.ppid};
  }
  if (time < c->start || time > c->end)
    return TML_OK;
  if (record->which == TML_PERF_SAMPLE)
    return survey_sample(c, item, error);
  uint32_t pid;
  if (!is_state(record, &pid) && record->which == TML_PERF_SWITCH_CPU_WIDE)
    pid = record->switch_cpu_wide.pid;
  return add_to(&c->processes, pid, error) == TML_OK
             ? add_to(&c->processes, record->sample_id.pid, error)
             : TML_NO_MEMORY;
}

static int latest_first(const void *left, const void *right) {
  const fork_edge *a = left, *b = right;
  return a->time > b->time ? -1 : a->time < b->time;
}

/* A parent is forked before its child, so one pass back in time reaches every ancestor. */
static tml_status add_ancestors(cutter *c, tml_error *error) {
  if (c->fork_count)
    qsort(c->forks, c->fork_count, sizeof *c->forks, latest_first);
  tml_status status = add_to(&c->processes, NO_PROCESS, error);
  for (size_t i = 0; i < c->fork_count && status == TML_OK; i++)
    if (tml_map_get(&c->processes, c->forks[i].child))
      status = add_to(&c->processes, c->forks[i].parent, error);
  return status;
}

static bool belongs(const cutter *c, const tml_perf_record *record) {
  uint64_t time = time_of(record);
  uint32_t pid;
  if (record->which == TML_PERF_CALLCHAIN_DEFERRED)
    return tml_map_get(&c->cookies, record->callchain_deferred.cookie) != 0;
  if (time >= c->start)
    return time <= c->end;
  if (is_state(record, &pid))
    return c->keeps_all_processes || tml_map_get(&c->processes, pid);
  return !time;
}

static tml_status copy(cutter *c, tml_perf_item *item, tml_error *error) {
  const tml_perf_record *record = &item->record;
  bool ends_round = record->which == TML_PERF_FINISHED_ROUND;
  bool has_no_time = record->which == TML_PERF_AUXTRACE ||
                     (record->which == TML_PERF_SAMPLE && !tml_perf_real_time(record));
  bool is_kept = !has_no_time && belongs(c, record) && !(ends_round && c->is_round_empty);
  tml_losses_add(c->losses, "samples or pieces of AUX data have no time, and were dropped",
                 has_no_time);
  tml_error fault;
  if (is_kept && tml_perf_check_item(c->reader, item, NULL, &fault) != TML_OK) {
    tml_losses_add(c->losses, "samples are invalid, and were dropped", 1);
    is_kept = false;
  }
  if (!tml_perf_counters_rebase(&c->counters, item, is_kept))
    return tml_fail_no_memory(error);
  if (!is_kept)
    return TML_OK;
  c->is_round_empty = ends_round;
  return tml_perf_rewrite_item(c->writer, item, error);
}

/* Returns TML_OK at the end, and at a cut unless this is the last pass. */
static tml_status make_pass(cutter *c, visitor *visit, tml_error *error) {
  tml_perf_item item;
  tml_input_seek(c->input, 0);
  tml_status status = tml_perf_reader_open(c->input, &c->reader, error);
  bool is_open = status == TML_OK, is_last = visit == copy;
  if (is_open && is_last)
    status = tml_perf_rewrite_start(c->reader, c->out, &c->writer, c->losses, error);
  if (status == TML_OK && is_last)
    status = tml_perf_rewrite_span(c->writer, c->kept, error);
  while (status == TML_OK && (status = tml_perf_reader_next(c->reader, &item, error)) == TML_OK)
    status = visit(c, &item, error);
  tml_perf_reader_close(c->reader);
  if (c->writer)
    return tml_perf_rewrite_end(c->writer, status, error);
  return status == TML_END || (status == TML_TRUNCATED && is_open) ? TML_OK : status;
}

/* Never 0, which stands for no time. */
static uint64_t after_first(const cutter *c, int64_t distance) {
  uint64_t time;
  if (__builtin_add_overflow(c->whole.first, distance, &time))
    return distance < 0 ? 1 : UINT64_MAX;
  return time ? time : 1;
}

static tml_status find_window(cutter *c, int64_t from, int64_t until, tml_error *error) {
  uint64_t size;
  if (tml_input_make_seekable(c->input, &size, error) != TML_OK ||
      make_pass(c, measure, error) != TML_OK)
    return error->status;
  if (!c->whole.first)
    return tml_fail(error, TML_INVALID, 0, "no sample has a time, so there is no window to cut");
  c->start = after_first(c, from);
  c->end = after_first(c, until);
  if (make_pass(c, survey, error) != TML_OK)
    return error->status;
  uint64_t length = c->whole.last - c->whole.first;
  if (!c->kept.first)
    return tml_fail(error, TML_INVALID, 0,
                    "the window holds no sample; the trace is %" PRIu64 ".%09" PRIu64 "s long",
                    length / 1000000000, length % 1000000000);
  return add_ancestors(c, error);
}

tml_status tml_perf_cut(tml_input *input, int64_t from, int64_t until, tml_sink *out,
                        tml_losses *losses, tml_error *error) {
  cutter c = {.input = input, .losses = losses, .out = out};
  tml_status status = find_window(&c, from, until, error);
  if (status == TML_OK)
    status = make_pass(&c, copy, error);
  tml_map_free(&c.processes);
  tml_map_free(&c.cookies);
  tml_perf_counters_free(&c.counters);
  free(c.forks);
  return status;
}
