/* All that can be saved of a damaged trace.
 *
 * 1. recover.c turns the bytes into well-formed generations.
 * 2. The ordinary reader orders a run of them, for as long as it can.
 * 3. reconcile.c fits each event to those before it, and the ordinary writer writes it.
 * 4. Where a run stops, the rest of its generation is lost. Every generation restates what it
 *    needs, so a new reader starts on the next, and the gap is bridged. */
#include "toolkit/go/rewrite/reconcile.h"

#include "generated/go1/go1.h"
#include "runtime/file.h"
#include "toolkit/go/read/reader_parts.h"
#include "toolkit/go/rewrite/recover.h"

#include <inttypes.h>

typedef struct repairer {
  tml_go_recovery recovery;
  tml_go_reconciler reconciler;
  tml_go_repair_report *report;
  tml_go_event sync; /* It is written once its generation has given an event. */
  bool has_sync, is_new_run;
  bool is_stuck; /* A gap could not be bridged. */
  int64_t first_time, last_time;
  tml_error cause; /* Why the last run stopped, if it failed. */
} repairer;

static uint64_t time_between(int64_t from, int64_t until) {
  return until > from ? (uint64_t)until - (uint64_t)from : 0;
}

static void write_held_sync(repairer *job) {
  tml_go_rewriter *rewriter = &job->reconciler.rewriter;
  if (job->is_new_run && job->report->events) {
    job->report->lost_nanoseconds += time_between(job->last_time, job->sync.time);
    tml_go_reconcile_gap(&job->reconciler);
    job->is_stuck = rewriter->status == TML_INVALID;
  }
  job->sync.sync.has_clocks &= tml_go_version_has(&job->recovery.params, TML_GO2_CLOCK_SNAPSHOT);
  tml_go_rewriter_pass(rewriter, &job->sync);
  job->has_sync = job->is_new_run = false;
}

/* Later events can do without this one, unless it changes what runs where. */
static bool can_be_dropped(const tml_go_event *event) {
  return event->kind != TML_GO_GOROUTINE_TRANSITION && event->kind != TML_GO_PROC_TRANSITION;
}

static void save_event(repairer *job, const tml_go_event *event) {
  tml_go_rewriter *rewriter = &job->reconciler.rewriter;
  if (job->has_sync)
    write_held_sync(job);
  if (rewriter->status != TML_OK)
    return;
  tml_go_reconcile_event(&job->reconciler, event);
  if (rewriter->status == TML_INVALID) {
    tml_losses_add(rewriter->losses, "events dropped, which cannot follow those saved before them",
                   1);
    rewriter->status = can_be_dropped(event) ? TML_OK : TML_INVALID;
    return;
  }
  if (!job->report->events++)
    job->first_time = event->time;
  if (event->time < job->last_time)
    tml_losses_add(rewriter->losses, "events moved later, to follow those saved before them", 1);
  else
    job->last_time = event->time;
}

static tml_status save_events(repairer *job, tml_go_reader *reader) {
  tml_go_rewriter *rewriter = &job->reconciler.rewriter;
  const tml_go_event *event;
  tml_status status = TML_OK;
  job->is_new_run = true;
  while (rewriter->status == TML_OK &&
         (status = tml_go_reader_next(reader, &event, rewriter->error)) == TML_OK) {
    if (event->kind == TML_GO_SYNC) {
      job->sync = *event;
      job->has_sync = true;
    } else {
      save_event(job, event);
    }
  }
  return rewriter->status == TML_OK ? status : rewriter->status;
}

/* Damage is no failure here. */
static tml_status save_run(repairer *job) {
  tml_go_rewriter *rewriter = &job->reconciler.rewriter;
  tml_source source = tml_go_recovery_next_run(&job->recovery);
  tml_go_reader *reader;
  tml_status status = tml_go_reader_open(&reader, &source, 0, rewriter->error);
  if (status == TML_OK) {
    rewriter->reader = reader;
    reader->links.lenient = true;
    status = save_events(job, reader);
  }
  if (reader && (status == TML_INVALID || status == TML_TRUNCATED)) {
    job->cause = *rewriter->error;
    job->report->lost_bytes +=
        job->sync.sync.frequency ? tml_go_v2_unread(&reader->v2) : job->recovery.event_bytes;
    tml_losses_add(rewriter->losses, "generations could be ordered only in part", 1);
    status = rewriter->status = TML_OK;
  }
  tml_go_reader_close(reader);
  tml_source_free(&source);
  return status == TML_END ? TML_OK : status;
}

static tml_status save_runs(repairer *job) {
  tml_status status = job->reconciler.rewriter.status;
  while (status == TML_OK && !job->recovery.is_done && !job->is_stuck)
    status = save_run(job);
  if (status != TML_OK)
    return status;

  tml_go_repair_report *report = job->report;
  tml_source *source = job->recovery.source;
  uint64_t read = tml_source_offset(source);
  tml_error *error = job->reconciler.rewriter.error;
  status = tml_source_skip(source, UINT64_MAX, error);
  if (status == TML_IO || status == TML_NO_MEMORY)
    return status;
  report->bytes = source->end_offset;
  report->lost_bytes += job->recovery.lost_bytes + (report->bytes - read);
  report->saved_nanoseconds =
      time_between(job->first_time, job->last_time) - report->lost_nanoseconds;
  if (job->cause.status != TML_OK)
    report->lost_nanoseconds += time_between(job->last_time, job->recovery.latest);
  if (report->events)
    return TML_END;
  return tml_fail(error, TML_INVALID, read, "nothing can be saved: %s",
                  job->cause.status != TML_OK ? job->cause.message
                                              : "the file ends before its first whole event");
}

/* Says whether there is anything true in a trace of the old format, which cannot be written. */
static tml_status refuse_old_trace(tml_source *source, uint32_t assumed_version, tml_error *error) {
  tml_file file;
  tml_status status = tml_file_open(&file, &tml_go1_format, source, assumed_version, error);
  if (status != TML_OK)
    return status;
  tml_go1_record record;
  bool has_frequency = false;
  while ((status = tml_file_next(&file, &record, error)) == TML_OK)
    has_frequency |= record.which == TML_GO1_FREQUENCY;
  if (status == TML_IO || status == TML_NO_MEMORY)
    return status;
  (void)tml_go_refuse_old(
      file.params.which, "repaired",
      has_frequency
          ? "before 1.22 a trace is one piece that is ordered as a whole, with its stacks "
            "at the very end. `tracemill dump` shows the records that are there"
          : "it lacks its frequency, which is written only when tracing stops, so none of "
            "its times has a meaning. From Go 1.22 on, a killed program loses only its "
            "last second or so",
      error);
  error->offset = tml_source_offset(source);
  return TML_INVALID;
}

static bool is_old_trace(const tml_source *source, uint32_t version) {
  tml_reader in = tml_reader_of(tml_source_window(source));
  return (version || tml_header_decode(&tml_go2_format, &in, &version) == TML_OK) &&
         version < tml_go2_format.versions[0];
}

tml_status tml_go_repair(tml_source *source, uint32_t assumed_version, tml_sink *out,
                         tml_go_repair_report *report, tml_losses *losses, tml_error *error) {
  *report = (tml_go_repair_report){0};
  if (tml_source_need(source, tml_header_size(&tml_go2_format.header), error) == TML_TRUNCATED)
    return tml_fail(error, TML_INVALID, 0, "nothing can be saved: the file ends in its header");
  if (is_old_trace(source, assumed_version))
    return refuse_old_trace(source, assumed_version, error);
  tml_file file;
  tml_status status = tml_file_open(&file, &tml_go2_format, source, assumed_version, error);
  if (status != TML_OK)
    return status;

  uint32_t version = file.params.which;
  repairer job = {.recovery = {.source = source, .params = {version}, .losses = losses},
                  .reconciler = {.rewriter = tml_go_rewriter_open(out, version, losses, error)},
                  .report = report};
  status = save_runs(&job);
  tml_go_recovery_free(&job.recovery);
  tml_go_reconciler_free(&job.reconciler);
  return tml_go_rewriter_close(&job.reconciler.rewriter, status);
}
