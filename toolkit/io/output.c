/* Bytes go to a temporary file beside their target, which a rename then replaces. Where a rename
 * would lose something, or is not allowed, the finished bytes are copied into the target. */
#include "toolkit/io/output.h"

#include "toolkit/base/spool.h"
#include "toolkit/io/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_NAME ".tracemill-XXXXXX"

enum { MAX_LINKS = 40, PERMISSIONS = 0777, READ_WRITE = 0666 };

struct tml_output {
  tml_sink sink;
  tml_output *older;
  int descriptor; /* Where the sink's bytes go, or -1. */
  int target;     /* The file to copy them into, or -1. */
  bool is_folder, is_direct;
  mode_t mode;
  char *temporary; /* What to remove unless it is kept. Changed only while signals are blocked. */
  char *path;      /* What to rename that to, or NULL. */
  char name[];
};

static sigset_t block_signals(void) {
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &old);
  return old;
}

static void restore_signals(sigset_t old) {
  pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static int write_all(int descriptor, tml_bytes bytes) {
  for (size_t done = 0; done < bytes.size;) {
    ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
    if (written < 0 && errno != EINTR)
      return errno;
    done += written > 0 ? (size_t)written : 0;
  }
  return 0;
}

static int write_output(void *context, tml_bytes bytes) {
  return write_all(((const tml_output *)context)->descriptor, bytes);
}

void tml_outputs_note_input(tml_outputs *outputs, const char *path) {
  struct stat facts;
  if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &facts) : stat(path, &facts)) != 0 ||
      !(S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode)))
    return;
  mode_t denied = (facts.st_mode & S_IRGRP ? 0 : S_IRWXG) | (facts.st_mode & S_IROTH ? 0 : S_IRWXO);
  outputs->denied |= denied;
  if (!(denied & S_IRWXO))
    return;
  if (outputs->denied_to_strangers && outputs->group != facts.st_gid)
    outputs->denied |= S_IRWXG;
  outputs->denied_to_strangers = S_IRWXG;
  outputs->group = facts.st_gid;
}

static mode_t allowed(const tml_outputs *outputs, mode_t mode, gid_t group) {
  mode_t denied = outputs->denied | (group == outputs->group ? 0 : outputs->denied_to_strangers);
  if (outputs->secrecy != TML_AS_INPUTS)
    denied = outputs->secrecy == TML_SECRET ? S_IRWXG | S_IRWXO : 0;
  return mode & PERMISSIONS & ~denied;
}

/* Follows links to their end, and gives the descriptor that they lead through, or else -1. */
static int follow_links(char path[PATH_MAX]) {
  char folder[PATH_MAX], link[PATH_MAX];
  for (int i = 0; i < MAX_LINKS; i++) {
    const char *name = tml_base_name(path);
    if (*name && !name[strspn(name, "0123456789")] && tml_sibling_path(folder, path, ".") &&
        tml_is_same_file(folder, "/dev/fd"))
      return (int)strtol(name, NULL, 10);
    ssize_t size = readlink(path, link, sizeof link - 1);
    if (size < 0)
      break;
    link[size] = '\0';
    if (!tml_sibling_path(folder, *link == '/' ? "" : path, link))
      break;
    memcpy(path, folder, strlen(folder) + 1);
  }
  return -1;
}

/* Gives the descriptor that an output's name stands for, or -1 and the file's own path. */
static int resolve(const char *name, char path[PATH_MAX]) {
  if (strcmp(name, "-") == 0)
    return STDOUT_FILENO;
  return tml_join_path(path, name, "") ? follow_links(path) : -1;
}

bool tml_is_standard_output(const char *path) {
  char resolved[PATH_MAX];
  return resolve(path, resolved) == STDOUT_FILENO;
}

static tml_output *new_output(tml_outputs *outputs, const char *name) {
  tml_output *output = calloc(1, sizeof *output + strlen(name) + 1);
  if (!output)
    return NULL;
  output->sink = tml_sink_of_hook(write_output, output);
  output->older = outputs->newest;
  output->descriptor = output->target = -1;
  memcpy(output->name, name, strlen(name) + 1);
  outputs->newest = output;
  return output;
}

/* Makes a file or a folder for its owner alone. With `is_pattern` it gets a name of its own. */
static bool create(tml_output *output, const char *path, bool is_pattern) {
  char *name = strdup(path);
  if (!name)
    return false;
  sigset_t old = block_signals();
  bool is_made;
  if (output->is_folder) {
    is_made = is_pattern ? mkdtemp(name) != NULL : mkdir(name, S_IRWXU) == 0;
    output->descriptor = is_made ? open(name, O_RDONLY | O_CLOEXEC) : -1;
  } else {
    output->descriptor =
        is_pattern ? mkstemp(name) : open(name, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    is_made = output->descriptor >= 0;
  }
  if (is_made)
    output->temporary = name;
  else
    free(name);
  restore_signals(old);
  return output->descriptor >= 0;
}

static bool create_beside(tml_output *output, const char *path) {
  char pattern[PATH_MAX];
  return tml_sibling_path(pattern, path, TEMPORARY_NAME) && create(output, pattern, true);
}

/* Reading the umask means setting it, which would race with other threads. An empty folder that is
 * made beside the output shows it too, and so any default that its parent has. */
static bool choose_new_mode(const tml_outputs *outputs, tml_output *output) {
  char probe[PATH_MAX];
  struct stat made, open_wide;
  if (fstat(output->descriptor, &made) != 0)
    return false;
  const tml_output *outermost = outputs->folder ? outputs->folder : output;
  if (snprintf(probe, sizeof probe, "%s-mode", outermost->temporary) >= PATH_MAX) {
    errno = ENAMETOOLONG;
    return false;
  }
  sigset_t old = block_signals();
  bool is_made = mkdir(probe, PERMISSIONS) == 0, is_known = is_made && stat(probe, &open_wide) == 0;
  if (is_made)
    rmdir(probe);
  restore_signals(old);
  if (is_known)
    output->mode = allowed(
        outputs, open_wide.st_mode & (output->is_folder ? PERMISSIONS : READ_WRITE), made.st_gid);
  return is_known;
}

static bool open_existing(const tml_outputs *outputs, tml_output *output, const char *path) {
  struct stat old;
  output->target = open(path, O_WRONLY | O_CLOEXEC);
  if (output->target < 0 || fstat(output->target, &old) != 0)
    return false;
  if (!S_ISREG(old.st_mode)) {
    output->descriptor = dup(output->target);
    output->is_direct = true;
    return output->descriptor >= 0;
  }
  output->mode = allowed(outputs, old.st_mode, old.st_gid);
  char pattern[PATH_MAX];
  if (!create_beside(output, path))
    return tml_join_path(pattern, tml_temporary_folder(), TEMPORARY_NAME) &&
           create(output, pattern, true);
  if (old.st_nlink > 1 || fchown(output->descriptor, old.st_uid, old.st_gid) != 0)
    return true;
  return (output->path = strdup(path));
}

static tml_status fail_to_create(const char *name, const char *why, tml_error *error) {
  if (!why && errno == ENOMEM)
    return tml_fail_no_memory(error);
  return tml_fail(error, TML_IO, 0, "cannot create %s: %s", name, why ? why : strerror(errno));
}

tml_status tml_outputs_add(tml_outputs *outputs, const char *name, tml_sink **sink,
                           tml_error *error) {
  tml_output *output = new_output(outputs, strcmp(name, "-") == 0 ? "standard output" : name);
  if (!output)
    return tml_fail_no_memory(error);
  char path[PATH_MAX];
  struct stat facts;
  int descriptor = resolve(name, path);
  bool is_open;
  if (descriptor >= 0) {
    output->descriptor = descriptor;
    is_open = output->is_direct = true;
  } else if (stat(name, &facts) == 0) {
    is_open = open_existing(outputs, output, path);
  } else if (errno == ENOENT && lstat(name, &facts) == 0) {
    return fail_to_create(name, "it is a symbolic link to nothing", error);
  } else {
    is_open = errno == ENOENT && (output->path = strdup(name)) && create_beside(output, name) &&
              choose_new_mode(outputs, output);
  }
  if (!is_open)
    return fail_to_create(name, NULL, error);
  *sink = &output->sink;
  return TML_OK;
}

tml_status tml_outputs_add_folder(tml_outputs *outputs, const char *name, tml_error *error) {
  char path[PATH_MAX];
  struct stat facts;
  bool exists = stat(name, &facts) == 0;
  if (strcmp(name, "-") == 0 || (exists && !(S_ISDIR(facts.st_mode) && tml_is_empty_folder(name))))
    return fail_to_create(name, "the output is a folder, and must be a new or an empty one", error);
  tml_output *output = outputs->folder = new_output(outputs, name);
  if (!output)
    return tml_fail_no_memory(error);
  output->is_folder = true;
  if (exists ? !realpath(name, path) : !tml_join_path(path, name, ""))
    return fail_to_create(name, NULL, error);
  for (size_t size = strlen(path); size > 1 && path[size - 1] == '/';)
    path[--size] = '\0';
  bool is_open = (output->path = strdup(path)) && create_beside(output, path) &&
                 choose_new_mode(outputs, output);
  return is_open ? TML_OK : fail_to_create(name, NULL, error);
}

static tml_output *add_inner(tml_outputs *outputs, const char *path, bool is_folder) {
  tml_output *output = new_output(outputs, outputs->folder->name);
  if (!output)
    return NULL;
  output->is_folder = is_folder;
  return create(output, path, false) && choose_new_mode(outputs, output) ? output : NULL;
}

tml_status tml_outputs_add_to_folder(tml_outputs *outputs, const char *name, tml_sink **sink,
                                     tml_error *error) {
  char path[PATH_MAX];
  if (!tml_join_path(path, outputs->folder->temporary, name))
    return fail_to_create(name, NULL, error);
  for (char *slash = path + strlen(path) - strlen(name); (slash = strchr(slash, '/'));
       *slash++ = '/') {
    *slash = '\0';
    if (!tml_is_folder(path) && !add_inner(outputs, path, true))
      return fail_to_create(name, NULL, error);
  }
  tml_output *output = add_inner(outputs, path, false);
  if (!output)
    return fail_to_create(name, NULL, error);
  *sink = &output->sink;
  return TML_OK;
}

const char *tml_outputs_failure(const tml_outputs *outputs, int *cause) {
  for (const tml_output *output = outputs->newest; output; output = output->older)
    if ((*cause = output->sink.failure))
      return output->name;
  return NULL;
}

/* These three return an errno value, or 0. */
static int copy_into_target(const tml_output *output) {
  struct stat old;
  if (fstat(output->target, &old) != 0 ||
      ((old.st_mode & PERMISSIONS) != output->mode && fchmod(output->target, output->mode) != 0) ||
      ftruncate(output->target, 0) != 0)
    return errno;
  uint8_t part[65536];
  ssize_t size;
  int failure = 0;
  for (off_t at = 0; !failure && (size = pread(output->descriptor, part, sizeof part, at));
       at += size)
    failure = size < 0 ? errno : write_all(output->target, tml_bytes_of(part, (size_t)size));
  return failure;
}

static bool is_copied(const tml_output *output) {
  return output->target >= 0 && !output->path && !output->is_direct;
}

static int finish(tml_output *output) {
  if (output->is_direct || is_copied(output))
    return 0;
  /* Some file systems have no modes to set. The file is then no more open than they make it. */
  fchmod(output->descriptor, output->mode);
  int descriptor = output->descriptor;
  output->descriptor = -1;
  return close(descriptor) == 0 ? 0 : errno;
}

static int put_in_place(const tml_output *output) {
  if (is_copied(output))
    return copy_into_target(output);
  return !output->path || rename(output->temporary, output->path) == 0 ? 0 : errno;
}

tml_status tml_outputs_keep(tml_outputs *outputs, tml_error *error) {
  for (tml_output *output = outputs->newest; output; output = output->older)
    if (tml_sink_flush(&output->sink, error) != TML_OK || (output->sink.failure = finish(output)))
      return tml_sink_check(&output->sink, error);

  sigset_t old = block_signals();
  tml_output *failed = outputs->newest;
  while (failed && !(failed->sink.failure = put_in_place(failed)))
    failed = failed->older;
  for (tml_output *output = outputs->newest; output && !failed; output = output->older) {
    if (!is_copied(output)) {
      free(output->temporary);
      output->temporary = NULL;
    }
  }
  restore_signals(old);
  return failed ? tml_sink_check(&failed->sink, error) : TML_OK;
}

void tml_outputs_abandon(const tml_outputs *outputs) {
  for (const tml_output *output = outputs->newest; output; output = output->older)
    if (output->temporary)
      (output->is_folder ? rmdir : unlink)(output->temporary);
}

void tml_outputs_close(tml_outputs *outputs) {
  sigset_t old = block_signals();
  tml_outputs_abandon(outputs);
  tml_output *output = outputs->newest;
  *outputs = (tml_outputs){0};
  restore_signals(old);
  for (tml_output *older; output; output = older) {
    older = output->older;
    bool is_borrowed = output->is_direct && output->target < 0;
    if (output->descriptor >= 0 && !is_borrowed)
      close(output->descriptor);
    if (output->target >= 0)
      close(output->target);
    tml_sink_free(&output->sink);
    free(output->temporary);
    free(output->path);
    free(output);
  }
}
