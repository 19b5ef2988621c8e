/* Bytes go to a temporary file beside their target, which a rename then replaces. */
#include "toolkit/cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};

/* The outputs that have a temporary file. Changed only while signals are blocked. */
static cli_output *unfinished;

static void remove_unfinished(int number) {
  for (const cli_output *output = unfinished; output; output = output->next)
    unlink(output->temporary);
  signal(number, SIG_DFL);
  raise(number);
}

static sigset_t block_signals(void) {
  sigset_t all, old;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &old);
  return old;
}

static int write_descriptor(void *context, tml_bytes bytes) {
  const cli_output *output = context;
  for (size_t done = 0; done < bytes.size;) {
    ssize_t written = write(output->descriptor, bytes.data + done, bytes.size - done);
    if (written < 0 && errno != EINTR)
      return errno;
    done += written > 0 ? (size_t)written : 0;
  }
  return 0;
}

static bool create_temporary(cli_output *output, mode_t mode) {
  static const char name[] = ".tracemill-XXXXXX";
  const char *slash = strrchr(output->path, '/');
  size_t folder = slash ? (size_t)(slash + 1 - output->path) : 0;
  char *temporary = malloc(folder + sizeof name);
  if (!temporary)
    return false;
  memcpy(temporary, output->path, folder);
  memcpy(temporary + folder, name, sizeof name);

  sigset_t old = block_signals();
  for (size_t i = 0; i < TML_COUNT(fatal_signals); i++)
    if (signal(fatal_signals[i], remove_unfinished) == SIG_IGN)
      signal(fatal_signals[i], SIG_IGN);
  output->descriptor = mkstemp(temporary);
  if (output->descriptor >= 0) {
    output->temporary = temporary;
    output->next = unfinished;
    unfinished = output;
  } else {
    free(temporary);
  }
  sigprocmask(SIG_SETMASK, &old, NULL);
  return output->descriptor >= 0 && fchmod(output->descriptor, mode) == 0;
}

static bool open_target(cli_output *output, const char *path, bool is_private) {
  struct stat facts;
  bool exists = stat(path, &facts) == 0;
  if (exists && !S_ISREG(facts.st_mode)) {
    output->descriptor = open(path, O_WRONLY);
    return output->descriptor >= 0;
  }
  mode_t mask = umask(0);
  umask(mask);
  output->path = exists ? realpath(path, NULL) : strdup(path);
  return output->path && create_temporary(output, is_private ? 0600
                                                  : exists   ? facts.st_mode & 0777
                                                             : 0666 & ~mask);
}

tml_status cli_output_open(cli_output *output, const char *path, bool is_private,
                           tml_error *error) {
  *output =
      (cli_output){.sink = tml_sink_of_hook(write_descriptor, output), .descriptor = STDOUT_FILENO};
  if (strcmp(path, "-") == 0 || open_target(output, path, is_private))
    return TML_OK;
  return tml_fail(error, TML_IO, 0, "cannot create %s: %s", path, strerror(errno));
}

/* Forgets the temporary file, after giving it its final name or removing it. */
static bool settle_temporary(cli_output *output, bool keep) {
  sigset_t old = block_signals();
  bool kept = keep && rename(output->temporary, output->path) == 0;
  int cause = errno;
  if (!kept)
    unlink(output->temporary);
  cli_output **link = &unfinished;
  while (*link != output)
    link = &(*link)->next;
  *link = output->next;
  sigprocmask(SIG_SETMASK, &old, NULL);
  free(output->temporary);
  output->temporary = NULL;
  errno = cause;
  return kept;
}

tml_status cli_output_keep(cli_output *output, tml_error *error) {
  tml_status status = tml_sink_flush(&output->sink, error);
  if (status != TML_OK || !output->temporary)
    return status;
  bool closed = close(output->descriptor) == 0;
  output->descriptor = -1;
  if (settle_temporary(output, closed))
    return TML_OK;
  return tml_fail(error, TML_IO, 0, "cannot write %s: %s", output->path, strerror(errno));
}

void cli_output_close(cli_output *output) {
  if (output->descriptor > STDERR_FILENO)
    close(output->descriptor);
  if (output->temporary)
    settle_temporary(output, false);
  free(output->path);
  tml_sink_free(&output->sink);
  *output = (cli_output){0};
}
