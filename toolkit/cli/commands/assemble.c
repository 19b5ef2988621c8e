/* assemble, of a dump or of a script of Go events. */
#include "toolkit/cli/job.h"

#include "toolkit/go/script.h"

static tml_status assemble_script(cli_job *job) {
  tml_go_writer *writer;
  tml_status status = tml_go_writer_open(
      &writer, job->out, job->assumed_version ? job->assumed_version : tml_go_newest_version(),
      &job->error);
  if (status == TML_INVALID)
    return cli_misuse(job, "%s", job->error.message);
  if (status == TML_OK)
    status = tml_go_script_write(tml_input_source(job->input->input), writer, &job->error);
  if (status == TML_OK)
    status = tml_go_writer_finish(writer, &job->error);
  tml_go_writer_close(writer);
  return status;
}

static tml_status run_assemble(cli_job *job) {
  tml_job work = cli_library_job(job);
  tml_status status = job->options->value[CLI_EVENTS] ? assemble_script(job)
                                                      : cli_delegate(job, &work, TML_JOB_ASSEMBLE);
  if (status == TML_OK && work.json)
    tml_tool_report_assembled(work.format->spec, job->out, job->report);
  return status;
}

const cli_command cli_assemble_command = {
    .name = "assemble",
    .operands = "TEXT -o OUT",
    .summary = "turn a dump, or a script of Go events, into a trace",
    .run = run_assemble,
    .takes = CLI_TAKES(EVENTS) | CLI_TAKES(JSON),
    .needs = CLI_TAKES(OUTPUT),
    .reads_text = true,
};
