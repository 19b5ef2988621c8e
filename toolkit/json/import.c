/* Reads Chrome JSON into a collector. */
#include "toolkit/json/entries.h"
#include "toolkit/json/json.h"

static tml_status add_name(tml_collector *collector, const tml_json_entry *entry,
                           tml_event_kind kind, tml_bytes name, tml_error *error) {
  if (!name.size)
    return TML_OK;
  tml_event event = {.kind = kind, .pid = entry->event.pid, .tid = entry->event.tid, .name = name};
  unsigned notes = TML_NOTE_DEFAULT_NAME | TML_NOTE_NAME_ONLY | (entry->notes & TML_NOTE_NO_PID);
  return tml_collector_add(collector, &event, notes, error);
}

/* In the second style of flows, a span itself says that a flow enters or leaves it. */
static tml_status add_bound_flow(tml_collector *collector, const tml_json_entry *entry,
                                 tml_error *error) {
  const tml_event *span = &entry->event;
  tml_event step = {.kind = TML_EVENT_FLOW,
                    .start = span->start,
                    .pid = span->pid,
                    .tid = span->tid,
                    .id = entry->bind_id,
                    .category = span->category,
                    .name = span->name,
                    .phase = !entry->flows_in   ? TML_FLOW_START
                             : entry->flows_out ? TML_FLOW_STEP
                                                : TML_FLOW_END};
  bool is_bound = span->kind == TML_EVENT_DURATION && !(entry->notes & TML_NOTE_END);
  return tml_collector_add(collector, &step, TML_NOTE_BY_ID | (is_bound ? TML_NOTE_BOUND : 0),
                           error);
}

static tml_status add_entry(tml_json_parser *parser, tml_collector *collector) {
  tml_json_entry entry;
  tml_error *error = parser->error;
  if (tml_json_read_entry(parser, &entry) != TML_OK)
    return parser->status;
  if (entry.loss) {
    tml_losses_add(collector->losses, entry.loss, 1);
    return TML_OK;
  }
  const tml_json_item *item = &parser->reader.item;
  if (item->fields.unknown_count)
    tml_losses_add(collector->losses,
                   "fields that the model has no place for, such as tts, dropped",
                   item->fields.unknown_count);
  if (entry.event.stack)
    tml_json_frame_at(&parser->frames, entry.event.stack)->is_leaf = true;
  if (entry.event.end_stack)
    tml_json_frame_at(&parser->frames, entry.event.end_stack)->is_leaf = true;
  tml_status status = tml_collector_add(collector, &entry.event, entry.notes, error);
  if (status == TML_OK && (entry.flows_in || entry.flows_out))
    status = add_bound_flow(collector, &entry, error);
  if (status == TML_OK)
    status = add_name(collector, &entry, TML_EVENT_PROCESS_NAME, entry.process_name, error);
  if (status == TML_OK)
    status = add_name(collector, &entry, TML_EVENT_THREAD_NAME, entry.thread_name, error);
  return status == TML_OK ? TML_OK : tml_json_blame(&parser->reader, item->value.text.data, error);
}

static tml_status add_frame(tml_json_parser *parser, tml_strings *strings) {
  tml_json_object object = {parser, &parser->reader.item.fields};
  tml_json_frame frame = {.parent = tml_json_get_frame(object, TML_JSON_PARENT),
                          .is_defined = true};
  tml_bytes name = tml_json_get_text(object, TML_JSON_NAME);
  tml_bytes category = tml_json_get_text(object, TML_JSON_CATEGORY);
  if (parser->status != TML_OK)
    return parser->status;
  tml_json_frame *entry =
      tml_named_obtain(&parser->frames.table, tml_json_body(&parser->reader.item.key), NULL);
  if (!entry || tml_strings_intern(strings, name, &frame.name) != TML_OK ||
      tml_strings_intern(strings, category, &frame.category) != TML_OK)
    return tml_fail_no_memory(parser->error);
  frame.is_leaf = entry->is_leaf;
  *entry = frame;
  return TML_OK;
}

static void count_member(const tml_json_item *item, tml_losses *losses) {
  bool is_empty = item->value.text.size <= 2 || item->value.kind == TML_JSON_NULL;
  if (is_empty || item->place != TML_JSON_IN_ROOT ||
      tml_bytes_equal(item->key.text, TML_TEXT("\"displayTimeUnit\"")))
    return;
  tml_losses_add(losses,
                 tml_bytes_equal(item->key.text, TML_TEXT("\"systemTraceEvents\""))
                     ? "system traces in the text of ftrace, dropped"
                     : "top-level values that are not events, dropped",
                 1);
}

static tml_status read_events(tml_json_parser *parser, tml_collector *collector, uint64_t *count) {
  const tml_json_item *item = &parser->reader.item;
  tml_status status = TML_OK;
  while (status == TML_OK && (status = tml_json_parser_next(parser)) == TML_OK) {
    if (item->kind == TML_JSON_MEMBER) {
      count_member(item, collector->losses);
    } else if (item->kind == TML_JSON_ENTRY && item->place == TML_JSON_IN_FRAMES) {
      status = add_frame(parser, &collector->model.symbols.strings);
    } else if (item->kind == TML_JSON_ENTRY &&
               (item->fields.present || item->fields.unknown_count)) {
      status = add_entry(parser, collector);
      *count += status == TML_OK;
    }
  }
  return status == TML_END ? TML_OK : status;
}

static tml_status resolve_stacks(tml_json_parser *parser, tml_collector *collector) {
  return tml_json_frames_resolve(&parser->frames, tml_source_offset(parser->reader.source),
                                 &collector->model.symbols, &collector->stack_ids,
                                 collector->losses, parser->error);
}

static tml_status open_importer(tml_source *source, const tml_import_options *options,
                                uint64_t *count, tml_importer **importer, tml_error *error) {
  tml_json_parser parser = tml_json_parser_of(source, error);
  tml_collector collector = tml_collector_of(options->losses, options->keep_open);
  tml_status status = read_events(&parser, &collector, count);
  if ((status == TML_OK || status == TML_TRUNCATED) &&
      resolve_stacks(&parser, &collector) != TML_OK)
    status = error->status;
  tml_json_parser_free(&parser);
  status = tml_collector_finish(&collector, TML_TRACE_JSON, status, importer, error);
  tml_collector_free(&collector);
  return status;
}

tml_status tml_json_importer_open(tml_input *input, const tml_import_options *options,
                                  tml_importer **importer, tml_error *error) {
  uint64_t count = 0;
  return open_importer(tml_input_source(input), options, &count, importer, error);
}

tml_status tml_json_check(tml_source *source, uint64_t *count, tml_losses *losses,
                          tml_error *error) {
  tml_importer *importer;
  tml_status status =
      open_importer(source, &(tml_import_options){.losses = losses}, count, &importer, error);
  return tml_collector_check(importer, status, error);
}
