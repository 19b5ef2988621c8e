/* A trace in another version of the format. */
#include "toolkit/go/rewrite/rewriter.h"

tml_status tml_go_convert(tml_go_reader *reader, uint32_t version, tml_sink *out,
                          tml_losses *losses, tml_error *error) {
  tml_status status = tml_go_refuse_old(
      tml_go_reader_version(reader), "converted to another Go version",
      "before 1.22 the format does not tie goroutines and syscalls to threads, as later ones must. "
      "`tracemill convert` writes it as json, perfetto or pprof",
      error);
  if (status != TML_OK)
    return status;
  tml_go_rewriter rewriter = tml_go_rewriter_open(out, version, losses, error);
  rewriter.reader = reader;
  const tml_go_event *event;
  while (rewriter.status == TML_OK &&
         (status = tml_go_reader_next(reader, &event, error)) == TML_OK)
    tml_go_rewriter_pass(&rewriter, event);
  if (rewriter.status == TML_INVALID)
    error->offset = tml_go_reader_progress(reader);
  return tml_go_rewriter_close(&rewriter, status);
}
