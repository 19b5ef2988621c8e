/* Reads Chrome JSON into a collector. */
#include "toolkit/json/entries.h"
#include "toolkit/json/json.h"
#include "toolkit/json/v8.h"
#include "toolkit/model/statistics.h"

typedef struct json_importer {
  tml_json_parser parser;
  tml_collector collector;
  tml_v8 v8;
  uint64_t count; /* Of the entries that are not frames. */
} json_importer;

static void add_name(json_importer *self, const tml_json_entry *entry, tml_event_kind kind,
                     tml_bytes name) {
  tml_event event = {.kind = kind, .pid = entry->event.pid, .tid = entry->event.tid, .name = name};
  unsigned notes = TML_NOTE_DEFAULT_NAME | TML_NOTE_NAME_ONLY | (entry->notes & TML_NOTE_NO_PID);
  tml_json_collect(&self->parser, &self->collector, &event, notes);
}

/* In the second style of flows, a span itself says that a flow enters or leaves it. */
static void add_bound_flow(json_importer *self, const tml_json_entry *entry) {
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
  tml_json_collect(&self->parser, &self->collector, &step,
                   TML_NOTE_BY_ID | TML_NOTE_FANS_OUT | (is_bound ? TML_NOTE_BOUND : 0));
}

static tml_status add_entry(json_importer *self) {
  tml_json_parser *parser = &self->parser;
  const tml_json_item *item = &parser->reader.item;
  tml_json_entry entry;
  if (tml_json_read_entry(parser, &entry) != TML_OK)
    return parser->status;
  self->count++;
  if (entry.loss) {
    tml_losses_add(parser->reader.losses, entry.loss, 1);
    return TML_OK;
  }
  if (entry.is_v8_profile)
    return tml_v8_add_entry(&self->v8, parser, &entry.event);
  if (item->fields.unknown_count)
    tml_losses_add(parser->reader.losses,
                   "fields that the model has no place for, such as tts, dropped",
                   item->fields.unknown_count);
  tml_json_collect(parser, &self->collector, &entry.event, entry.notes);
  if (entry.flows_in || entry.flows_out)
    add_bound_flow(self, &entry);
  if (entry.process_name.size)
    add_name(self, &entry, TML_EVENT_PROCESS_NAME, entry.process_name);
  if (entry.thread_name.size)
    add_name(self, &entry, TML_EVENT_THREAD_NAME, entry.thread_name);
  return parser->status == TML_OK
             ? TML_OK
             : tml_json_blame(&parser->reader, item->value.text.data, parser->error);
}

static tml_status add_frame(tml_json_parser *parser) {
  tml_json_object object = {parser, &parser->reader.item.fields};
  tml_json_frame frame = {.parent = tml_json_get_frame(object, TML_JSON_PARENT),
                          .is_defined = true};
  frame.name = tml_json_intern(parser, tml_json_get_text(object, TML_JSON_NAME));
  frame.category = tml_json_intern(parser, tml_json_get_text(object, TML_JSON_CATEGORY));
  uint32_t number;
  if (!tml_named_obtain(&parser->frames.table, tml_json_body(&parser->reader.item.key), &number))
    return tml_fail_no_memory(parser->error);
  tml_json_frames_define(&parser->frames, number, frame);
  return parser->status;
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

static tml_status add_item(json_importer *self) {
  tml_json_parser *parser = &self->parser;
  const tml_json_item *item = &parser->reader.item;
  if (item->kind == TML_JSON_ENTRY && item->place == TML_JSON_IN_FRAMES)
    return add_frame(parser);
  if (item->kind == TML_JSON_ENTRY)
    return item->fields.present || item->fields.unknown_count ? add_entry(self) : TML_OK;
  if (item->kind != TML_JSON_MEMBER)
    return TML_OK;
  tml_status status =
      item->place == TML_JSON_IN_ROOT ? tml_v8_add_member(&self->v8, parser) : TML_END;
  if (status == TML_END)
    count_member(item, parser->reader.losses);
  return status == TML_END ? TML_OK : status;
}

/* A file in which there are only faults is no trace with a few odd values. */
static tml_status read_all(json_importer *self) {
  tml_json_parser *parser = &self->parser;
  tml_collector *collector = &self->collector;
  tml_status status = TML_OK;
  while (status == TML_OK && (status = tml_json_parser_next(parser)) == TML_OK)
    status = add_item(self);
  if (status != TML_END && status != TML_TRUNCATED)
    return status;
  if (tml_v8_collect(&self->v8, parser, collector) != TML_OK ||
      tml_json_frames_resolve(&parser->frames, tml_source_offset(parser->reader.source),
                              &collector->model.symbols, &collector->stack_ids, collector->losses,
                              parser->error) != TML_OK)
    return parser->error->status;
  if (!collector->has_times && parser->reader.first_fault.status != TML_OK)
    return (*parser->error = parser->reader.first_fault).status;
  return status == TML_END ? TML_OK : status;
}

static tml_status open_importer(tml_json_reader reader, bool keep_open, unsigned wants,
                                uint64_t *count, tml_importer **importer, tml_error *error) {
  json_importer self = {tml_json_parser_of(reader, &self.collector.model.symbols.strings, error),
                        tml_collector_of(reader.losses, keep_open), .v8 = tml_v8_of()};
  self.collector.wants = wants;
  self.parser.skips_args = wants & TML_WANT_NO_ARGS;
  tml_status status = read_all(&self);
  *count += self.count;
  tml_json_parser_free(&self.parser);
  tml_v8_free(&self.v8);
  status = tml_collector_finish(&self.collector, TML_TRACE_JSON, status, importer, error);
  tml_collector_free(&self.collector);
  return status;
}

tml_status tml_json_importer_open(tml_input *input, const tml_import_options *options,
                                  tml_importer **importer, tml_error *error) {
  tml_json_reader reader = {tml_input_source(input), .losses = options->losses};
  uint64_t count = 0;
  return open_importer(reader, options->keep_open, 0, &count, importer, error);
}

tml_status tml_json_import(const tml_job *job, const tml_import_options *options,
                           tml_importer **importer) {
  tml_json_reader reader = {tml_input_source(job->input), .losses = options->losses};
  uint64_t count = 0;
  return open_importer(reader, options->keep_open, job->wants, &count, importer, job->error);
}

tml_status tml_json_check(tml_source *source, uint64_t *count, tml_losses *losses,
                          tml_error *error) {
  tml_json_reader reader = {source, .is_strict = true, .losses = losses};
  unsigned for_flows = TML_WANT(TML_EVENT_FLOW) | TML_WANT_NO_ARGS;
  tml_importer *importer;
  tml_status status = open_importer(reader, false, for_flows, count, &importer, error);
  return tml_collector_check(importer, status, error);
}
