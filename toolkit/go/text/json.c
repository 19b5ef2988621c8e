/* Events as JSON lines. A record is a kind of event, and its fields are those of tml_go_event. */
#include "toolkit/base/escape.h"
#include "toolkit/go/text/listing.h"

static void put_key(tml_sink *out, const char *key) {
  tml_put_text(out, ",\"");
  tml_put_text(out, key);
  tml_put_text(out, "\":");
}

static void put_number(tml_sink *out, const char *key, uint64_t number) {
  put_key(out, key);
  tml_put_unsigned(out, number);
}

static void put_string(tml_sink *out, const char *key, tml_bytes text) {
  put_key(out, key);
  tml_put_json_string(out, text);
}

static void put_id_value(tml_sink *out, tml_id id) {
  if (tml_id_is_none(id))
    tml_put_text(out, "null");
  else
    tml_put_unsigned(out, tml_id_number(id));
}

static void put_id(tml_sink *out, const char *key, tml_id id) {
  put_key(out, key);
  put_id_value(out, id);
}

static void put_value(tml_sink *out, const char *key, tml_value value) {
  if (value.type == TML_VALUE_TEXT)
    put_string(out, key, value.text);
  else
    put_number(out, key, value.number);
}

static void put_attributes(tml_sink *out, const char *key, const tml_attribute *attributes) {
  put_key(out, key);
  tml_put_char(out, '{');
  for (size_t i = 0; i < TML_MAX_ATTRIBUTES && attributes[i].name; i++) {
    tml_put_text(out, i ? "," : "");
    tml_put_json_string(out, tml_text(attributes[i].name));
    tml_put_char(out, ':');
    if (attributes[i].value.type == TML_VALUE_TEXT)
      tml_put_json_string(out, attributes[i].value.text);
    else
      tml_put_unsigned(out, attributes[i].value.number);
  }
  tml_put_char(out, '}');
}

static void put_stack(tml_sink *out, const char *key, tml_calls stack) {
  if (!stack.count)
    return;
  put_key(out, key);
  for (uint32_t i = 0; i < stack.count; i++) {
    tml_put_text(out, i ? ",{\"function\":" : "[{\"function\":");
    tml_put_json_string(out, stack.frames[i].function.text);
    put_string(out, "file", stack.frames[i].file.text);
    put_number(out, "line", stack.frames[i].line);
    put_number(out, "pc", stack.frames[i].pc);
    tml_put_char(out, '}');
  }
  tml_put_char(out, ']');
}

static void put_sync(tml_sink *out, const tml_go_sync *sync) {
  put_number(out, "n", sync->n);
  if (!sync->has_clocks)
    return;
  put_key(out, "trace_time");
  tml_put_signed(out, sync->trace_time);
  put_number(out, "mono", sync->mono);
  put_key(out, "wall_seconds");
  tml_put_signed(out, sync->wall_seconds);
  put_number(out, "wall_nanoseconds", sync->wall_nanoseconds);
}

static void put_range(tml_sink *out, const tml_go_range *range) {
  put_string(out, "name", tml_text(tml_go_range_name_label(range->name)));
  put_string(out, "reason", range->reason.text);
  put_id(out, "of_goroutine", range->goroutine);
  put_id(out, "of_proc", range->proc);
  put_attributes(out, "attributes", range->attributes);
}

static void put_goroutine_change(tml_sink *out, const tml_go_goroutine_transition *change) {
  put_id(out, "of_goroutine", change->goroutine);
  put_string(out, "from", tml_text(tml_go_goroutine_state_label(change->from)));
  put_string(out, "to", tml_text(tml_go_goroutine_state_label(change->to)));
  put_string(out, "reason", change->reason.text);
  put_stack(out, "transition_stack", change->stack);
}

static void put_details(tml_sink *out, const tml_go_event *event) {
  switch (event->kind) {
  case TML_GO_SYNC:
    put_sync(out, &event->sync);
    break;
  case TML_GO_METRIC:
    put_string(out, "name", tml_text(tml_go_metric_name_label(event->metric.name)));
    put_value(out, "value", event->metric.value);
    break;
  case TML_GO_LABEL:
    put_id(out, "of_goroutine", event->label.goroutine);
    put_string(out, "label", event->label.label.text);
    break;
  case TML_GO_STACK_SAMPLE:
    break;
  case TML_GO_RANGE_BEGIN:
  case TML_GO_RANGE_ACTIVE:
  case TML_GO_RANGE_END:
    put_range(out, &event->range);
    break;
  case TML_GO_TASK_BEGIN:
  case TML_GO_TASK_END:
    put_number(out, "id", event->task.id);
    put_number(out, "parent", event->task.parent);
    put_string(out, "type", event->task.type.text);
    break;
  case TML_GO_REGION_BEGIN:
  case TML_GO_REGION_END:
    put_number(out, "task", event->region.task);
    put_string(out, "type", event->region.type.text);
    break;
  case TML_GO_LOG:
    put_number(out, "task", event->log.task);
    put_string(out, "category", event->log.category.text);
    put_string(out, "message", event->log.message.text);
    break;
  case TML_GO_GOROUTINE_TRANSITION:
    put_goroutine_change(out, &event->goroutine_transition);
    break;
  case TML_GO_PROC_TRANSITION:
    put_id(out, "of_proc", event->proc_transition.proc);
    put_string(out, "from", tml_text(tml_go_proc_state_label(event->proc_transition.from)));
    put_string(out, "to", tml_text(tml_go_proc_state_label(event->proc_transition.to)));
    break;
  case TML_GO_EXPERIMENTAL:
    put_string(out, "name", tml_text(tml_go_experimental_name_label(event->experimental.name)));
    put_attributes(out, "arguments", event->experimental.arguments);
    break;
  }
}

static void put_line(tml_sink *out, const tml_go_event *event) {
  tml_put_text(out, "{\"time_ns\":");
  tml_put_signed(out, event->time);
  put_string(out, "record", tml_text(tml_go_kind_label(event->kind)));
  tml_put_text(out, ",\"fields\":{\"thread\":");
  put_id_value(out, event->thread);
  put_id(out, "proc", event->proc);
  put_id(out, "goroutine", event->goroutine);
  put_details(out, event);
  put_stack(out, "stack", event->stack);
  tml_put_text(out, "}}\n");
}

tml_status tml_go_list_json(tml_go_listing *listing, tml_sink *out, tml_error *error) {
  const tml_go_event *event;
  tml_status status = TML_OK;
  while (!out->failure && (status = tml_go_listing_next(listing, &event, error)) == TML_OK)
    put_line(out, event);
  return status == TML_OK || status == TML_END ? tml_sink_check(out, error) : status;
}
