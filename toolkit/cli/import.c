/* From a job's options to importers, and from those into a consumer. */
#include "toolkit/cli/import.h"

#include "toolkit/model/thread_filter.h"

#include <errno.h>
#include <stdlib.h>

typedef struct plan {
  tml_import_plan import;
  int64_t *offsets;
  tml_thread_choice threads;
  tml_consumer *filter; /* NULL if all threads pass. */
} plan;

tml_status cli_profile(cli_job *job, tml_profile *profile) {
  static const char *const profiles[] = {"cpu", "sched", "sync", "net", "syscall", NULL};
  unsigned index = TML_PROFILE_CPU;
  tml_status status = cli_choice(job, CLI_PROFILE, profiles, &index);
  *profile = (tml_profile)index;
  return status;
}

static tml_status read_import_options(cli_job *job, tml_import_options *options) {
  static const char *const views[] = {"proc", "thread", "goroutine", NULL};
  const char *const *value = job->options->value;
  unsigned view = TML_VIEW_PROC;
  tml_status status = cli_choice(job, CLI_VIEW, views, &view);
  *options = (tml_import_options){.losses = &job->losses,
                                  .keep_open = value[CLI_KEEP_OPEN] != NULL,
                                  .assumed_version = job->assumed_version,
                                  .view = (tml_view)view,
                                  .symfs = value[CLI_SYMFS],
                                  .kallsyms = value[CLI_KALLSYMS]};
  if (status == TML_OK)
    status = cli_profile(job, &options->profile);
  if (status == TML_OK)
    status = cli_number(job, CLI_GOROUTINE, &options->goroutine);
  if (status == TML_OK)
    status = cli_number(job, CLI_TASK, &options->task);
  return status;
}

/* An option that would be ignored is a mistake worth pointing out. */
static tml_status check_go_options(cli_job *job, const tml_import_options *options) {
  if (tml_count_go_inputs(job->inputs, job->input_count))
    return TML_OK;
  static const cli_option for_go[] = {CLI_VIEW, CLI_GOROUTINE, CLI_TASK};
  for (size_t i = 0; i < TML_COUNT(for_go); i++)
    if (job->options->value[for_go[i]])
      return cli_misuse(job, "--%s applies to Go traces only", cli_option_name(for_go[i]));
  return options->profile == TML_PROFILE_CPU ? TML_OK
                                             : cli_misuse(job, "only a Go trace has a %s profile",
                                                          job->options->value[CLI_PROFILE]);
}

static tml_status read_times(cli_job *job, plan *self) {
  tml_status status = cli_window(job, &self->import.job.from, &self->import.job.until);
  for (size_t i = 0; status == TML_OK && i < job->options->given_count; i++) {
    const cli_given *given = &job->options->given[i];
    if (given->option != CLI_OFFSET)
      continue;
    if (self->import.offset_count + 1 >= job->input_count)
      return cli_misuse(job, "give at most one --offset for each file after the first");
    if (!cli_parse_duration(given->value, &self->offsets[self->import.offset_count++]))
      return cli_misuse(job, "--offset takes a time such as 20ms or -1.5s, not \"%s\"",
                        given->value);
  }
  return status;
}

static tml_status add_numbers(cli_job *job, const cli_given *given, tml_map *set) {
  for (const char *at = given->value;; at++) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(at, &end, 10);
    if (end == at || errno || (*end && *end != ','))
      return cli_misuse(job, "--%s takes numbers with commas between them, not \"%s\"",
                        cli_option_name(given->option), given->value);
    if (tml_map_put(set, number, true) != TML_OK)
      return tml_fail_no_memory(&job->error);
    if (!*(at = end))
      return TML_OK;
  }
}

/* A name may have a comma in it, so the whole text is a name too. */
static tml_status add_names(cli_job *job, const char *list, tml_strings *set) {
  uint32_t id;
  tml_status status = tml_strings_intern(set, tml_text(list), &id);
  if (!*list)
    return cli_misuse(job, "--comm takes a name");
  for (const char *at = list; status == TML_OK && *at; at += *at == ',') {
    size_t size = strcspn(at, ",");
    status = tml_strings_intern(set, tml_bytes_of(at, size), &id);
    at += size;
  }
  return status == TML_OK ? TML_OK : tml_fail_no_memory(&job->error);
}

static tml_status open_filter(cli_job *job, plan *self, tml_consumer *consumer) {
  tml_thread_choice *choice = &self->threads;
  tml_status status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < job->options->given_count; i++) {
    const cli_given *given = &job->options->given[i];
    if (given->option == CLI_PID || given->option == CLI_TID)
      status = add_numbers(job, given, given->option == CLI_PID ? &choice->pids : &choice->tids);
    else if (given->option == CLI_COMM)
      status = add_names(job, given->value, &choice->names);
  }
  return status == TML_OK && (choice->pids.count || choice->tids.count || choice->names.count)
             ? tml_thread_filter_open(choice, consumer, &self->filter, &job->error)
             : status;
}

/* With `leads`, those are asked for in place of the events. */
static tml_status import(cli_job *job, cli_input *inputs, size_t count, tml_consumer *consumer,
                         int64_t *leads) {
  int64_t *offsets = calloc(job->input_count, sizeof *offsets);
  if (!offsets)
    return tml_fail_no_memory(&job->error);
  plan self = {{cli_library_job(job), .inputs = inputs, .count = count, .offsets = offsets},
               .offsets = offsets};
  tml_status status = read_import_options(job, &self.import.options);
  if (status == TML_OK)
    status = check_go_options(job, &self.import.options);
  if (status == TML_OK)
    status = read_times(job, &self);
  if (status == TML_OK)
    status = open_filter(job, &self, consumer);
  if (status == TML_OK) {
    status = leads ? tml_place_inputs(&self.import, leads)
                   : tml_import_inputs(&self.import, self.filter ? self.filter : consumer);
    job->input = &inputs[self.import.culprit];
    job->origin = self.import.origin;
  }
  tml_consumer_close(self.filter);
  tml_thread_choice_free(&self.threads);
  free(offsets);
  return status;
}

tml_status cli_import(cli_job *job, cli_input *inputs, size_t count, tml_consumer *consumer) {
  return import(job, inputs, count, consumer, NULL);
}

tml_status cli_place_inputs(cli_job *job, int64_t *leads) {
  return import(job, job->inputs, job->input_count, NULL, leads);
}

tml_status cli_pass_truncation(cli_job *job, cli_truncation *cut, tml_status status) {
  if (status != TML_TRUNCATED)
    return status;
  if (cut->input) {
    char text[2048];
    tml_error_describe(&cut->error, cut->input->name, text, sizeof text);
    cli_note("%s", text);
  }
  *cut = (cli_truncation){job->input, job->error};
  return TML_OK;
}

tml_status cli_end_truncation(cli_job *job, const cli_truncation *cut) {
  job->input = cut->input;
  job->error = cut->error;
  return cut->error.status;
}
