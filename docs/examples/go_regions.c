/* Prints how long each region of a Go trace took: go_regions < trace.out */
#include "runtime/sink.h"
#include "toolkit/go/reader.h"

#include <inttypes.h>
#include <stdio.h>

/* A region ends with its own end, or with its goroutine. */
static void print_ended(const tml_go_reader *reader, const tml_go_event *event, tml_sink *out) {
  if (event->kind != TML_GO_REGION_END && event->kind != TML_GO_GOROUTINE_TRANSITION)
    return;
  for (const tml_go_begin *begin = tml_go_reader_ended(reader); begin; begin = begin->outer) {
    tml_put_quoted(out, begin->type);
    tml_put_format(out, " on goroutine %" PRIu64 " took %" PRId64 " ns\n",
                   tml_id_number(begin->goroutine), event->time - begin->time);
  }
}

int main(void) {
  tml_source source = tml_source_of_file(stdin);
  tml_sink out = tml_sink_of_file(stdout);
  tml_go_reader *reader;
  const tml_go_event *event;
  tml_error error;

  tml_status status = tml_go_reader_open(&reader, &source, 0, &error);
  while (status == TML_OK && (status = tml_go_reader_next(reader, &event, &error)) == TML_OK)
    print_ended(reader, event, &out);
  bool is_done = tml_sink_flush(&out, &error) == TML_OK && status == TML_END;

  if (!is_done) {
    char message[600];
    tml_error_describe(&error, "standard input", message, sizeof message);
    fprintf(stderr, "%s\n", message);
  }
  tml_go_reader_close(reader);
  tml_source_free(&source);
  tml_sink_free(&out);
  return is_done ? 0 : 1;
}
