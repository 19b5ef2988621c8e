#include "tests/go_reader/traces.h"

#include "runtime/file.h"

tml_bytes assemble(const char *text) {
  tml_source source = tml_source_of_bytes(tml_text(text));
  tml_parser parser = tml_parser_of(&source);
  tml_sink out = {0};
  tml_error error;
  ASSERT_OK(tml_parser_next(&parser, &error), &error);
  ASSERT_OK(tml_file_assemble(&tml_go2_format, &parser, 0, &out, &error), &error);
  tml_parser_free(&parser);
  tml_source_free(&source);
  return keep_sink(&out);
}

static verdict judge(tml_bytes trace, bool makes_events) {
  tml_source source = tml_source_of_bytes(trace);
  tml_go_reader *reader;
  const tml_go_event *event;
  verdict v = {0};
  v.status = tml_go_reader_open(&reader, &source, 0, &v.error);
  if (v.status == TML_OK && !makes_events)
    v.status = tml_go_reader_check(reader, &v.events, &v.error);
  while (makes_events && v.status == TML_OK &&
         (v.status = tml_go_reader_next(reader, &event, &v.error)) == TML_OK) {
    v.events++;
    v.syncs += event->kind == TML_GO_SYNC;
    v.last_kind = event->kind;
  }
  v.status = v.status == TML_END ? TML_OK : v.status;
  v.progress = reader ? tml_go_reader_progress(reader) : 0;
  tml_go_reader_close(reader);
  tml_source_free(&source);
  return v;
}

verdict read_all(tml_bytes trace) {
  return judge(trace, true);
}

verdict check_all(tml_bytes trace) {
  return judge(trace, false);
}
