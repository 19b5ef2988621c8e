/* Plans a cut. */
#include "toolkit/model/cut.h"

#include "toolkit/model/cut_filter.h"
#include "toolkit/model/times.h"

bool tml_cut_moves(tml_cut cut, const tml_builder *builder, uint32_t index) {
  const tml_model_event *events = builder->model.events;
  uint32_t partner = builder->partners[index];
  if (builder->notes[index] & TML_NOTE_BEGIN)
    return events[index].start < cut.start &&
           (partner == TML_NO_LINK || events[partner].start >= cut.start);
  return builder->notes[index] & TML_NOTE_END && events[index].start > cut.end &&
         partner != TML_NO_LINK && events[partner].start <= cut.end;
}

void tml_cut_clip(tml_cut cut, tml_event *event) {
  int64_t end = tml_time_within(event->start + event->duration, cut.start, cut.end);
  event->start = tml_time_within(event->start, cut.start, cut.end);
  event->duration = end - event->start;
}

static uint64_t count_clipped(tml_cut cut, const tml_builder *builder) {
  const tml_model_event *events = builder->model.events;
  uint64_t count = 0;
  for (uint32_t i = 0; i < builder->model.event_count; i++) {
    bool is_paired = builder->notes[i] & TML_NOTE_BEGIN && builder->partners[i] != TML_NO_LINK;
    int64_t start = events[i].start;
    count += tml_cut_crosses(
        cut, start, is_paired ? events[builder->partners[i]].start - start : events[i].duration);
  }
  return count;
}

/* What a truncated input has is cut, and the copying pass reports the truncation. */
static tml_status read_pass(const tml_cut_request *request, const tml_builder *builder) {
  tml_status status = request->read(request->context);
  return status == TML_TRUNCATED && builder->has_times ? TML_OK : status;
}

tml_status tml_cut_plan(const tml_cut_request *request, tml_builder *builder, tml_cut *cut,
                        tml_error *error) {
  *builder = tml_builder_of(NULL, true);
  builder->filter = tml_cut_filter_new(request->from, request->until);
  if (!builder->filter)
    return tml_fail_no_memory(error);
  const tml_timeline *timeline = &builder->model.timeline;
  tml_cut_survey survey;
  tml_status status;
  do {
    if ((status = read_pass(request, builder)) != TML_OK)
      return status;
    if (!tml_cut_filter_end_survey(builder->filter, timeline->start, &survey))
      return tml_fail_no_memory(error);
  } while (survey.must_repeat);
  if ((status = read_pass(request, builder)) != TML_OK)
    return status;
  if (!tml_builder_pair(builder))
    return tml_fail_no_memory(error);

  *cut = survey.window;
  uint64_t clipped = cut->start <= cut->end ? count_clipped(*cut, builder) : 0;
  tml_losses_add(request->losses, "spans clipped to the window", clipped);
  return clipped || survey.holds_any ? TML_OK : tml_fail_empty_window(timeline, error);
}
