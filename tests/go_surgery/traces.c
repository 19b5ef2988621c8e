#include "tests/go_surgery/traces.h"

tml_bytes recording(int index) {
  static const char *const names[RECORDING_COUNT] = {
      "1.22", "1.23", "1.23-generations", "1.25", "1.26", "1.26-generations", "1.26-alloc"};
  return read_file(text_of(FIXTURES "go%s.trace", names[index]));
}

tml_bytes trace_of_script(const char *script) {
  shell_ok("tracemill assemble --events %s -o $T/trace", write_scratch("script", tml_text(script)));
  return read_file(scratch("trace"));
}

const char *events_in(const char *name) {
  return shell_ok("tracemill events $T/%s >$T/events && grep -v ' Sync ' $T/events", name).text;
}

void walk_open(walk *trace, tml_bytes bytes) {
  tml_error error;
  trace->source = tml_source_of_bytes(bytes);
  ASSERT_OK(tml_go_reader_open(&trace->reader, &trace->source, 0, &error), &error);
}

const tml_go_event *walk_next(walk *trace) {
  const tml_go_event *event;
  tml_error error;
  tml_status status;
  while ((status = tml_go_reader_next(trace->reader, &event, &error)) == TML_OK)
    if (event->kind != TML_GO_SYNC)
      return event;
  ck_assert_msg(status == TML_END, "%s", error.message);
  return NULL;
}

size_t walk_close(walk *trace) {
  size_t count = 0;
  while (walk_next(trace))
    count++;
  tml_go_reader_close(trace->reader);
  return count;
}
