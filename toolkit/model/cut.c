/* Plans a cut. */
#include "toolkit/model/cut.h"

#include "toolkit/model/cut_filter.h"
#include "toolkit/model/times.h"

bool tml_cut_moves(tml_cut cut, const tml_draft *draft, uint32_t index) {
  const tml_model_event *events = draft->model.events;
  uint32_t partner = draft->partners[index];
  if (draft->notes[index] & TML_DRAFT_BEGIN)
    return events[index].start < cut.start &&
           (partner == TML_NO_LINK || events[partner].start >= cut.start);
  return draft->notes[index] & TML_DRAFT_END && events[index].start > cut.end &&
         partner != TML_NO_LINK && events[partner].start <= cut.end;
}

void tml_cut_clip(tml_cut cut, tml_event *event) {
  int64_t end = tml_time_within(event->start + event->duration, cut.start, cut.end);
  event->start = tml_time_within(event->start, cut.start, cut.end);
  event->duration = end - event->start;
}

static uint64_t count_clipped(tml_cut cut, const tml_draft *draft) {
  const tml_model_event *events = draft->model.events;
  uint64_t count = 0;
  for (uint32_t i = 0; i < draft->model.event_count; i++) {
    bool is_paired = draft->notes[i] & TML_DRAFT_BEGIN && draft->partners[i] != TML_NO_LINK;
    int64_t start = events[i].start;
    count += tml_cut_crosses(
        cut, start, is_paired ? events[draft->partners[i]].start - start : events[i].duration);
  }
  return count;
}

/* What a truncated input has is cut, and the copying pass reports the truncation. */
static tml_status read_pass(const tml_cut_request *request, const tml_draft *draft) {
  tml_status status = request->read(request->context);
  return status == TML_TRUNCATED && draft->has_times ? TML_OK : status;
}

tml_status tml_cut_plan(const tml_cut_request *request, tml_draft *draft, tml_cut *cut,
                        tml_error *error) {
  draft->keep_open = true;
  draft->sieve = tml_sieve_new(request->from, request->until);
  if (!draft->sieve)
    return tml_fail_no_memory(error);
  const tml_timeline *timeline = &draft->model.timeline;
  tml_sieve_findings findings;
  tml_status status;
  do {
    if ((status = read_pass(request, draft)) != TML_OK)
      return status;
    if (!tml_sieve_conclude(draft->sieve, timeline->start, &findings))
      return tml_fail_no_memory(error);
  } while (findings.must_watch_again);
  if ((status = read_pass(request, draft)) != TML_OK)
    return status;
  if (!tml_draft_pair(draft))
    return tml_fail_no_memory(error);

  *cut = findings.window;
  uint64_t clipped = cut->start <= cut->end ? count_clipped(*cut, draft) : 0;
  tml_losses_add(request->losses, "spans clipped to the window", clipped);
  return clipped || findings.holds_any ? TML_OK : tml_fail_empty_window(timeline, error);
}
