/* Makes one trace of several files or folders. */
#include "toolkit/join.h"

#include "toolkit/engine/jobs.h"

bool tml_trace_inputs_match(const tml_trace_input *a, const tml_trace_input *b) {
  return a->format == b->format && a->format->kind == TML_TRACE_SPEC && tml_has_meaning(a->format);
}

static tml_status adopt_file(tml_streams *streams, tml_trace_input *owner, tml_error *error) {
  tml_stream_file file = {owner->name, owner->name, owner->input, owner->format->meaning};
  tml_status status = file.input ? tml_streams_adopt(streams, &file, error) : TML_OK;
  owner->input = file.input;
  return status;
}

tml_status tml_trace_input_join(tml_trace_input *trace, tml_trace_input *more, tml_error *error) {
  tml_streams *streams = &trace->streams;
  streams->folder = streams->folder ? streams->folder : more->streams.folder;
  tml_status status = adopt_file(streams, trace, error);
  if (status == TML_OK)
    status = adopt_file(streams, more, error);
  for (size_t i = 0; status == TML_OK && i < more->streams.count; i++)
    status = tml_streams_adopt(streams, &more->streams.files[i], error);
  tml_trace_input_close(more);
  return status;
}
