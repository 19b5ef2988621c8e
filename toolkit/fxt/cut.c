/* Cuts FXT. The engine copies the window. Clipped spans stand before and after it, and count in
 * nanoseconds, so that no time is turned back into ticks. */
#include "toolkit/engine/jobs.h"
#include "toolkit/fxt/quirks.h"
#include "toolkit/fxt/writer.h"

/* Samples may need any mapping that came before them. The copy has its own first magic, but a
 * later one may change the byte order. */
bool tml_fxt_cut_wants(const tml_walk *walk, tml_cut window, bool is_wanted) {
  uint32_t which = ((const tml_fxt_record *)walk->record)->which;
  int64_t time;
  if (which == TML_FXT_MAGIC)
    return tml_walk_offset(walk) > 0;
  if (which == TML_FXT_MODULE || which == TML_FXT_MAPPING)
    return tml_walk_time(walk, &time) && time <= window.end;
  return is_wanted && !walk->meaning->is_filler;
}

static uint8_t phase_of(const tml_event *event, unsigned notes) {
  if (event->kind == TML_EVENT_ASYNC)
    return notes & TML_NOTE_BEGIN ? TML_FXT_PHASE_ASYNC_BEGIN : TML_FXT_PHASE_ASYNC_END;
  return notes & TML_NOTE_BEGIN ? TML_FXT_PHASE_BEGIN
         : notes & TML_NOTE_END ? TML_FXT_PHASE_END
                                : TML_FXT_PHASE_COMPLETE;
}

/* They come from provider 0, which is the current one at a file's start. Its entries do no harm,
 * since the window's records bring all of their own. A magic before them gives their byte order. */
static tml_status write_clipped(tml_job *job, bool is_big_endian, const tml_cut_plan *plan,
                                size_t first, size_t end, tml_error *error) {
  tml_fxt_writer writer = {.out = job->out, .losses = job->losses, .is_big_endian = is_big_endian};
  tml_status status = tml_fxt_put_magic(job->out, is_big_endian, error);
  if (status == TML_OK && first < end)
    status = tml_fxt_writer_select(&writer, error);
  for (size_t i = first; status == TML_OK && i < end; i++) {
    tml_event event = plan->moved[i].event;
    tml_cut_clip(plan->window, &event);
    status = tml_fxt_write_event(&writer, &event, phase_of(&event, plan->moved[i].notes), error);
  }
  tml_fxt_writer_free(&writer);
  return status;
}

static tml_status write_window(tml_job *job, bool is_big_endian, tml_engine_trace *trace,
                               const tml_cut_plan *plan) {
  tml_status status = write_clipped(job, is_big_endian, plan, 0, plan->opening_count, job->error);
  if (status == TML_OK)
    status = tml_engine_copy_window(trace, plan->window, job->error);
  tml_error failure;
  if (!tml_is_readable(status) || plan->opening_count == plan->count ||
      write_clipped(job, is_big_endian, plan, plan->opening_count, plan->count, &failure) == TML_OK)
    return status;
  return (*job->error = failure).status;
}

tml_status tml_fxt_cut(tml_job *job) {
  tml_engine_trace trace;
  tml_cut_plan plan = {0};
  bool is_big_endian = tml_fxt_peek_magic(job->source).magic.big_endian;
  tml_status status = tml_job_start_trace(job, &trace);
  if (status == TML_OK)
    status = tml_engine_plan_cut(&trace, (tml_engine_window){job->from, job->until}, job->losses,
                                 &plan, job->error);
  if (status == TML_OK)
    status = write_window(job, is_big_endian, &trace, &plan);
  tml_cut_plan_free(&plan);
  return tml_job_end_trace(job, &trace, status);
}
