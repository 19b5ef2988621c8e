/* Whether one event, taken alone, can be written. The spec's rows decide all but Syncs and limits.
 */
#include "toolkit/go/write/writer_state.h"

#include <inttypes.h>

static tml_status check_time(int64_t time, tml_error *error) {
  if (TML_LIKELY(time >= 0 && time <= TML_GO_WRITER_MAX_TIME))
    return TML_OK;
  return tml_fail(error, TML_INVALID, 0, "the time %" PRId64 " is not between 0 and 2^62", time);
}

static tml_status check_experimental_batch(const tml_go_batch *batch, tml_error *error) {
  if (batch->experiment != TML_GO2_EXPERIMENT_ALLOC_FREE)
    return tml_fail(error, TML_INVALID, 0, "experiment %" PRIu64 " is unknown", batch->experiment);
  if (batch->data.size > TML_GO_WRITER_MAX_BATCH)
    return tml_fail(error, TML_INVALID, 0, "a batch of %zu bytes is above Go's limit of %d",
                    batch->data.size, TML_GO_WRITER_MAX_BATCH);
  return TML_OK;
}

static tml_status check_sync(const tml_go_event *event, const tml_go2_params *params,
                             tml_error *error) {
  const tml_go_sync *sync = &event->sync;
  if (!tml_id_is_none(event->thread) || !tml_id_is_none(event->proc) ||
      !tml_id_is_none(event->goroutine) || event->stack.count)
    return tml_fail(error, TML_INVALID, 0, "a Sync has no thread, proc, goroutine or stack");
  if (sync->has_clocks && !tml_go_version_has(params, TML_GO2_CLOCK_SNAPSHOT))
    return tml_fail(error, TML_INVALID, 0, "Go 1.%" PRIu32 " has no clock snapshots",
                    params->version);
  if (sync->batches.count && !tml_go_version_has(params, TML_GO2_EXPERIMENTAL_BATCH))
    return tml_fail(error, TML_INVALID, 0, "Go 1.%" PRIu32 " has no experiments", params->version);
  for (size_t i = 0; i < sync->batches.count; i++)
    if (check_experimental_batch(&sync->batches.items[i], error) != TML_OK)
      return TML_INVALID;
  return sync->has_clocks ? check_time(sync->trace_time, error) : TML_OK;
}

static TML_COLD tml_status refuse_unlowered(const tml_go_event *event, const tml_fault *fault,
                                            tml_error *error) {
  const char *from = NULL, *to = NULL;
  if (event->kind == TML_GO_GOROUTINE_TRANSITION) {
    from = tml_go_goroutine_state_label(event->goroutine_transition.from);
    to = tml_go_goroutine_state_label(event->goroutine_transition.to);
  } else if (event->kind == TML_GO_PROC_TRANSITION) {
    from = tml_go_proc_state_label(event->proc_transition.from);
    to = tml_go_proc_state_label(event->proc_transition.to);
  }
  tml_fail_with(error, fault, 0);
  if (from && to) {
    tml_fail(error, TML_INVALID, 0, "%s->%s: %s", from, to, error->message);
    error->record = fault->record;
    error->field = fault->field;
  }
  return TML_INVALID;
}

tml_status tml_go_lower_checked(const tml_go_event *event, const tml_go2_params *params,
                                tml_go_lowered *lowered, tml_error *error) {
  if (check_time(event->time, error) != TML_OK)
    return TML_INVALID;
  if (event->kind == TML_GO_SYNC)
    return check_sync(event, params, error);
  tml_fault fault;
  return tml_go_lower(event, params, lowered, &fault) == TML_OK
             ? TML_OK
             : refuse_unlowered(event, &fault, error);
}

tml_status tml_go_event_check(const tml_go_event *event, uint32_t version, tml_error *error) {
  tml_go2_params params = {0};
  tml_go_lowered lowered = {0};
  tml_status status = tml_go_writable_version(version, &params, error);
  if (status == TML_OK)
    status = tml_go_lower_checked(event, &params, &lowered, error);
  for (size_t i = 0; i < lowered.reference_count && status == TML_OK; i++)
    status = tml_go_check_reference(&lowered.references[i], error);
  return status;
}

tml_status tml_go_writable_version(uint32_t version, tml_go2_params *params, tml_error *error) {
  const tml_format *format = &tml_go2_format;
  uint32_t oldest = format->versions[0], newest = tml_go_newest_version();
  if (version < oldest || version > newest)
    return tml_fail(error, TML_INVALID, 0,
                    "Go 1.%" PRIu32 " cannot be written, only 1.%" PRIu32 " to 1.%" PRIu32, version,
                    oldest, newest);
  while (!tml_has_version(format, version))
    version--;
  *params = (tml_go2_params){.version = version};
  return TML_OK;
}
