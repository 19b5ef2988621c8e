/* Copies a Go trace from standard input to standard output, without its log messages. */
#include "toolkit/go/reader.h"
#include "toolkit/go/writer.h"

int main(void) {
  tml_source in = tml_source_of_file(stdin);
  tml_sink out = tml_sink_of_file(stdout);
  tml_error error;
  tml_go_reader *reader;
  tml_go_writer *writer = NULL;
  const tml_go_event *event;

  tml_status status = tml_go_reader_open(&reader, &in, 0, &error);
  if (status == TML_OK)
    status = tml_go_writer_open(&writer, &out, tml_go_reader_version(reader), &error);
  while (status == TML_OK && (status = tml_go_reader_next(reader, &event, &error)) == TML_OK)
    if (event->kind != TML_GO_LOG)
      status = tml_go_writer_add(writer, event, &error);
  if (status == TML_END)
    status = tml_go_writer_finish(writer, &error);
  if (status != TML_OK)
    fprintf(stderr, "%s\n", error.message);

  tml_go_writer_close(writer);
  tml_go_reader_close(reader);
  tml_sink_free(&out);
  tml_source_free(&in);
  return status != TML_OK;
}
