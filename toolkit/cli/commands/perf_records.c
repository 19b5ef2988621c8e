/* stats, dump, assemble, roundtrip and check, for perf. */
#include "toolkit/cli/records.h"
#include "toolkit/perf/check.h"
#include "toolkit/perf/file/tally.h"
#include "toolkit/perf/text/text.h"

static tml_status with_reader(cli_job *job, tml_status (*work)(cli_job *, tml_perf_reader *)) {
  tml_perf_reader *reader;
  tml_status status = tml_perf_reader_open(job->input->input, &reader, &job->error);
  if (status == TML_OK)
    status = work(job, reader);
  tml_perf_reader_close(reader);
  return status;
}

static tml_status stats(cli_job *job, tml_perf_reader *reader) {
  tml_tally tally = {0};
  return cli_report_stats(job, &tally, tml_perf_stats(reader, &tally, &job->error));
}

static tml_status roundtrip(cli_job *job, tml_perf_reader *reader) {
  tml_tally tally = {0};
  tml_sink *copy = job->options->value[CLI_OUTPUT] ? job->out : NULL;
  return cli_report_roundtrip(job, &tally, tml_perf_roundtrip(reader, &tally, copy, &job->error));
}

static tml_status dump(cli_job *job, tml_perf_reader *reader) {
  return tml_perf_dump(reader, job->out, &job->error);
}

static tml_status check(cli_job *job, tml_perf_reader *reader) {
  return tml_perf_check(reader, &job->events, &job->losses, &job->error);
}

static tml_status run_stats(cli_job *job) {
  return with_reader(job, stats);
}

static tml_status run_roundtrip(cli_job *job) {
  return with_reader(job, roundtrip);
}

static tml_status run_dump(cli_job *job) {
  return with_reader(job, dump);
}

static tml_status run_check(cli_job *job) {
  return with_reader(job, check);
}

static tml_status run_assemble(cli_job *job) {
  return cli_report_assembled(job, tml_perf_assemble(&job->parser, job->out, &job->error));
}

#define PERF CLI_KIND(TML_TRACE_PERF)

const cli_handler cli_perf_records_handlers[] = {
    {"stats", PERF, run_stats, NULL}, {"roundtrip", PERF, run_roundtrip, NULL},
    {"dump", PERF, run_dump, NULL},   {"assemble", PERF, run_assemble, NULL},
    {"check", PERF, run_check, NULL}, {0},
};
