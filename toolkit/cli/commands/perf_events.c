/* events, for perf files. */
#include "toolkit/cli/job.h"
#include "toolkit/perf/text/script.h"

static tml_status read_layout(cli_job *job, tml_perf_script_options *layout) {
  const cli_options *options = job->options;
  *layout = (tml_perf_script_options){.hides_call_graph = options->value[CLI_HIDE_CALL_GRAPH]};
  for (size_t i = 0; i < options->given_count; i++) {
    tml_error cause;
    if (options->given[i].option == CLI_FIELDS &&
        tml_perf_script_choose(layout, options->given[i].value, &cause) != TML_OK)
      return cli_misuse(job, "-F: %s", cause.message);
  }
  return TML_OK;
}

static tml_status run_events(cli_job *job) {
  tml_perf_session_options options = {.symfs = job->options->value[CLI_SYMFS],
                                      .kallsyms = job->options->value[CLI_KALLSYMS],
                                      .losses = &job->losses};
  tml_perf_script_options layout;
  tml_perf_reader *reader = NULL;
  tml_perf_session *session = NULL;
  tml_status status = read_layout(job, &layout);
  if (status == TML_OK)
    status = tml_perf_reader_open(job->input->input, &reader, &job->error);
  if (status == TML_OK)
    status = tml_perf_session_open(reader, &options, &session, &job->error);
  if (status == TML_OK)
    status = tml_perf_script(reader, session, &layout, job->out, &job->error);
  tml_perf_session_close(session);
  tml_perf_reader_close(reader);
  return status;
}

const cli_handler cli_perf_events_handlers[] = {
    {"events", CLI_KIND(TML_TRACE_PERF), run_events, NULL},
    {0},
};
