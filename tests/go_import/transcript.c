#include "tests/go_import/transcript.h"

typedef struct transcript {
  tml_consumer consumer;
  tml_symbols symbols;
  tml_sink text;
} transcript;

const char *trace_of(const char *script) {
  shell_ok("tracemill assemble --events %s -o $T/trace", write_scratch("script", tml_text(script)));
  return scratch("trace");
}

tml_status import_into(tml_consumer *consumer, const char *path, tml_import_options options,
                       tml_error *error) {
  tml_input *input;
  tml_importer *importer;
  ASSERT_OK(tml_input_open(path, &input, error), error);
  tml_status status = tml_go_importer_open(input, &options, &importer, error);
  if (status == TML_OK)
    status = tml_stream_run(importer, consumer, TML_EARLIEST, TML_LATEST, error);
  tml_importer_close(importer);
  tml_input_close(input);
  return status;
}

static void put_leaf(transcript *self, const char *prefix, uint32_t stack) {
  if (!stack)
    return;
  uint32_t function = tml_stacks_get(&self->symbols.stacks, stack).frames[0].function;
  tml_put_text(&self->text, prefix);
  tml_put(&self->text, tml_strings_get(&self->symbols.strings, function));
}

static void put_place_and_time(tml_sink *text, const tml_event *event) {
  static const char *const sections[] = {"",           "Runtime", "Procs", "Threads",
                                         "Goroutines", "Regions", "Tasks"};
  if (event->kind == TML_EVENT_STATE)
    tml_put_format(text, "G%d", (int)event->id);
  else
    tml_put_format(text, "%s/%d", sections[event->pid], (int)event->tid);
  if (event->kind == TML_EVENT_THREAD_NAME || event->kind == TML_EVENT_PROCESS_NAME)
    return;
  tml_put_text(text, event->flags & TML_OPEN_START ? " ~" : " ");
  tml_put_signed(text, event->start);
  if (event->duration) {
    tml_put_text(text, event->flags & TML_OPEN_END ? "..~" : "..");
    tml_put_signed(text, event->start + event->duration);
  }
  if (event->kind == TML_EVENT_FLOW)
    tml_put_format(text, " %c%d", event->phase == TML_FLOW_END ? '<' : '>', (int)event->id);
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  transcript *self = (transcript *)consumer;
  tml_sink *text = &self->text;
  put_place_and_time(text, event);
  tml_put_text(text, event->category.size ? " " : "");
  tml_put(text, event->category);
  tml_put_char(text, ' ');
  tml_put_quoted(text, event->name);
  for (const tml_arg *arg = event->args; arg && arg < event->args + event->arg_count; arg++) {
    tml_put_format(text, " %.*s=", (int)arg->name.size, arg->name.data);
    if (arg->type == TML_ARG_STRING)
      tml_put_quoted(text, arg->as.text);
    else
      tml_put_unsigned(text, arg->as.number);
  }
  if (event->kind == TML_EVENT_SAMPLE)
    tml_put_format(text, " x%d", (int)event->weight);
  put_leaf(self, " @", event->stack);
  put_leaf(self, " ..", event->end_stack);
  tml_put_char(text, '\n');
  return tml_sink_check(text, error);
}

const char *transcript_of(const char *path, unsigned wants, tml_import_options options) {
  transcript self = {.consumer = {wants, &self.symbols, .take = take}};
  tml_error error;
  ASSERT_OK(import_into(&self.consumer, path, options, &error), &error);
  tml_symbols_free(&self.symbols);
  return (const char *)keep_sink(&self.text).data;
}
