/* cut, of one file, or of several of one run into a folder. */
#include "toolkit/cli/import.h"
#include "toolkit/go/descriptor.h"
#include "toolkit/model/times.h"
#include "toolkit/perf/descriptor.h"

#include <stdlib.h>
#include <sys/stat.h>

static tml_status read_task(cli_job *job, tml_job *work) {
  const char *const *value = job->options->value;
  if (!value[CLI_TASK])
    return TML_OK;
  if (!tml_is_go(work->format) || job->input_count > 1)
    return cli_misuse(job, "--task applies to one Go trace only");
  if (value[CLI_FROM] || value[CLI_UNTIL])
    return cli_misuse(job, "--task sets the window, so --from and --until do not apply");
  tml_status status = cli_number(job, CLI_TASK, &work->task);
  return status == TML_OK && !work->task ? cli_misuse(job, "tasks count from 1") : status;
}

/* Go and perf answer a reversed window as any empty one, and scripts may rely on that exit code. */
static tml_status cut_one(cli_job *job, tml_job *work) {
  if (job->options->value[CLI_OFFSET])
    return cli_misuse(job, "give at most one --offset for each file after the first");
  if (!tml_is_go(work->format) && work->format != &tml_perf_descriptor)
    return cli_delegate(job, work, TML_JOB_CUT);
  if (cli_duration(job, CLI_FROM, &work->from) != TML_OK ||
      cli_duration(job, CLI_UNTIL, &work->until) != TML_OK)
    return job->error.status;
  return tml_job_run(work, TML_JOB_CUT);
}

/* The name of an input's cut, which is not compressed. */
static tml_bytes name_in_folder(const char *path) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  const char *suffix = strrchr(name, '.');
  bool is_packed =
      suffix && suffix > name && (strcmp(suffix, ".gz") == 0 || strcmp(suffix, ".zst") == 0);
  return tml_bytes_of(name, is_packed ? (size_t)(suffix - name) : strlen(name));
}

static tml_status check_paths(cli_job *job) {
  char **paths = job->options->files;
  for (size_t i = 0; i < job->input_count; i++) {
    struct stat file;
    if (strcmp(paths[i], "-") == 0 || stat(paths[i], &file) != 0 || !S_ISREG(file.st_mode))
      return cli_misuse(job, "%s is a pipe or a folder, which can only be cut by itself",
                        job->inputs[i].name);
    for (size_t earlier = 0; earlier < i; earlier++)
      if (tml_bytes_equal(name_in_folder(paths[earlier]), name_in_folder(paths[i])))
        return cli_misuse(job, "the cuts of %s and %s would have one name", paths[earlier],
                          paths[i]);
  }
  return TML_OK;
}

/* `lead` is the time from the first event of all the inputs to this one's first. */
static tml_status cut_into_folder(cli_job *job, size_t index, int64_t from, int64_t until,
                                  int64_t lead) {
  const char *path = job->options->files[index];
  cli_input *input = job->input = &job->inputs[index];
  const tml_descriptor *format = input->format;
  tml_trace_input_close(input);
  tml_status status = tml_trace_input_open(input, path, format, NULL, &job->error);
  if (status != TML_OK)
    return status;
  tml_job work = cli_library_job(job);
  work.outputs = NULL;
  work.from = tml_bound_at(-lead, from);
  work.until = tml_bound_at(-lead, until);
  tml_bytes base = name_in_folder(path);
  char *name = strndup((const char *)base.data, base.size);
  status = name ? tml_outputs_add_to_folder(&job->files, name, &work.out, &job->error)
                : tml_fail_no_memory(&job->error);
  free(name);
  return status == TML_OK ? tml_job_run(&work, TML_JOB_CUT) : status;
}

static tml_status cut_several(cli_job *job) {
  int64_t from, until;
  if (check_paths(job) != TML_OK || cli_window(job, &from, &until) != TML_OK)
    return job->error.status;
  int64_t *leads = calloc(job->input_count, sizeof *leads);
  tml_status status = leads ? cli_place_inputs(job, leads) : tml_fail_no_memory(&job->error);
  cli_truncation cut = {0};
  for (size_t i = 0; leads && i < job->input_count && status == TML_OK; i++)
    status = cli_pass_truncation(job, &cut, cut_into_folder(job, i, from, until, leads[i]));
  free(leads);
  return status == TML_OK ? cli_end_truncation(job, &cut) : status;
}

static tml_status run_cut(cli_job *job) {
  tml_job work = cli_library_job(job);
  if (read_task(job, &work) != TML_OK)
    return job->error.status;
  return job->input_count > 1 ? cut_several(job) : cut_one(job, &work);
}

const cli_command cli_cut_command = {
    .name = "cut",
    .operands = "FILE... -o OUT",
    .summary = "keep a window of time, or a Go task, as files that stand alone",
    .run = run_cut,
    .takes = CLI_WINDOW_OPTIONS | CLI_TAKES(TASK) | CLI_TAKES(OFFSET),
    .needs = CLI_TAKES(OUTPUT),
    .takes_many_files = true,
    .rewrites = true,
};
