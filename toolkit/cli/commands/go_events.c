/* check and events, for Go traces. */
#include "toolkit/cli/job.h"
#include "toolkit/go/print.h"

static tml_status open_reader(cli_job *job, tml_go_reader **reader) {
  return tml_go_reader_open(reader, job->input->source, job->assumed_version, &job->error);
}

static tml_status run_check(cli_job *job) {
  tml_go_reader *reader;
  tml_status status = open_reader(job, &reader);
  if (status == TML_OK)
    status = tml_go_reader_check(reader, &job->events, &job->error);
  job->bytes_read =
      reader ? tml_go_reader_progress(reader) : tml_header_size(&tml_go2_format.header);
  tml_go_reader_close(reader);
  return status;
}

static tml_status run_events(cli_job *job) {
  tml_go_reader *reader;
  tml_status status = open_reader(job, &reader);
  if (status == TML_OK)
    status = tml_go_reader_print(reader, job->out, &job->error);
  tml_go_reader_close(reader);
  return status;
}

const cli_handler cli_go_events_handlers[] = {
    {"check", CLI_GO, run_check, NULL},
    {"events", CLI_GO, run_events, NULL},
    {0},
};
