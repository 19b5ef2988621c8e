/* The generator runs as a child, with no shell between, and its output comes through a pipe. */
#include "toolkit/engine/module/generator.h"

#include "toolkit/io/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAME "tracemill-gen"
#define OR_A_MODULE "or use a module that `" NAME " --module` built on another machine"

enum { TICK_MS = 200, EXIT_NOT_FOUND = 127 };

extern char **environ;

static bool take_if_there(tml_generator *generator, const char *path) {
  return access(path, X_OK) == 0 && realpath(path, generator->program) &&
         tml_sibling_path(generator->root, generator->program, "..");
}

tml_status tml_generator_find(tml_generator *generator, tml_error *error) {
  char own[PATH_MAX], path[PATH_MAX];
  if (realpath("/proc/self/exe", own) && tml_sibling_path(path, own, NAME) &&
      take_if_there(generator, path))
    return TML_OK;
  for (const char *folders = getenv("PATH"); folders && *folders;) {
    size_t size = strcspn(folders, ":");
    snprintf(path, sizeof path, "%.*s/" NAME, (int)size, folders);
    if (size && take_if_there(generator, path))
      return TML_OK;
    folders += size + (folders[size] == ':');
  }
  return tml_fail(error, TML_IO, 0,
                  "a spec needs " NAME ", which is neither beside this program nor on the PATH: "
                  "install it, " OR_A_MODULE);
}

/* Returns an errno value, or 0. */
static int start(char *const *words, int output, pid_t *child) {
  posix_spawn_file_actions_t actions;
  int failure = posix_spawn_file_actions_init(&actions);
  if (failure)
    return failure;
  failure = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!failure)
    failure = posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  if (!failure)
    failure = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!failure)
    failure = posix_spawn(child, words[0], &actions, NULL, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

/* Keeps as much as fits, and reads the rest so that the child can end. */
static void gather(int input, char *said, size_t capacity, const tml_listener *listener) {
  size_t size = 0;
  for (ssize_t got = -1; got;) {
    char part[1024];
    if (listener->waiting)
      listener->waiting(listener->context, "compiling a decoder");
    if (poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, TICK_MS) <= 0)
      continue;
    got = read(input, part, sizeof part);
    if (got < 0 && errno != EINTR)
      break;
    if (got > 0 && (size_t)got < capacity - size) {
      memcpy(said + size, part, (size_t)got);
      size += (size_t)got;
    }
  }
  said[size] = '\0';
}

static const char *without_name(const char *line) {
  return strncmp(line, NAME ": ", sizeof NAME + 1) == 0 ? line + sizeof NAME + 1 : line;
}

static tml_status pass_on(char *said, const tml_listener *listener, tml_error *error) {
  size_t size = strlen(said);
  if (size && said[size - 1] == '\n')
    said[size - 1] = '\0';
  bool is_one_reason = without_name(said) != said && !strchr(said, '\n');
  if (*said && (!listener->note || is_one_reason))
    return tml_fail(error, TML_INVALID, 0, "%s", without_name(said));
  for (char *rest, *line = strtok_r(said, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    tml_tell(listener, "%s", without_name(line));
  return tml_fail(error, TML_INVALID, 0, "no decoder can be built from it");
}

tml_status tml_generator_build(const tml_generator *generator, tml_module_source source,
                               const char *module, const tml_listener *listener, tml_error *error) {
  const char *words[] = {generator->program,
                         "--module",
                         "-o",
                         module,
                         "--",
                         source.verb ? source.verb : source.path,
                         source.verb ? source.path : NULL,
                         NULL};
  int ends[2], result = 0;
  pid_t child = 0;
  if (pipe(ends) != 0)
    return tml_fail(error, TML_IO, 0, "cannot make a pipe: %s", strerror(errno));
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  int failure = start((char *const *)words, ends[1], &child);
  close(ends[1]);
  char said[16384];
  gather(ends[0], said, sizeof said, listener);
  close(ends[0]);
  if (failure)
    return tml_fail(error, TML_IO, 0, "cannot run %s: %s", generator->program, strerror(failure));
  while (waitpid(child, &result, 0) < 0 && errno == EINTR)
    continue;
  if (WIFEXITED(result) && WEXITSTATUS(result) == EXIT_NOT_FOUND)
    return tml_fail(error, TML_IO, 0,
                    "a spec is compiled by " NAME
                    ", which needs lua5.4: install Lua 5.4, " OR_A_MODULE);
  return result == 0 ? TML_OK : pass_on(said, listener, error);
}
