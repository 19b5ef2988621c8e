/* Modules are kept under a hash of their source and of the generator.
 *
 * Each is built in a folder of its own and then renamed, so runs at the same time need no lock, and
 * any part of the cache may be deleted at any time. */
#include "toolkit/base/siphash.h"
#include "toolkit/base/spool.h"
#include "toolkit/engine/module/generator.h"
#include "toolkit/io/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define BUILDING "building-"

enum {
  /* Far more than the generator accepts, so that a trace given by mistake is not read whole. */
  MOST_HASHED = 64 << 20,
  /* A source of this size takes some seconds to compile. */
  SLOW_SIZE = 64 << 10,
  NAME_SIZE = 40,
  IDLE_SECONDS = 30 * 24 * 60 * 60
};

typedef struct digest {
  tml_siphash_key state;
  uint64_t size;
} digest;

/* Each step's 128 bits are the key of the next. */
static void mix(digest *sum, tml_bytes bytes) {
  tml_siphash_key other = {sum->state.high, ~sum->state.low};
  sum->state = (tml_siphash_key){tml_siphash(sum->state, bytes), tml_siphash(other, bytes)};
  sum->size += bytes.size;
}

static tml_status mix_file(digest *sum, const char *path, tml_error *error) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return tml_fail(error, TML_IO, 0, "cannot open %s: %s", path, strerror(errno));
  uint8_t part[16384];
  for (size_t size; sum->size < MOST_HASHED && (size = fread(part, 1, sizeof part, file));)
    mix(sum, tml_bytes_of(part, size));
  bool has_failed = ferror(file);
  fclose(file);
  return has_failed ? tml_fail(error, TML_IO, 0, "cannot read %s", path) : TML_OK;
}

static tml_status mix_stamp(digest *sum, const char *path, tml_error *error) {
  struct stat facts;
  if (stat(path, &facts) != 0)
    return tml_fail(error, TML_IO, 0, "cannot open %s: %s", path, strerror(errno));
  const int64_t stamp[] = {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
  mix(sum, tml_bytes_of(stamp, sizeof stamp));
  return TML_OK;
}

/* A spec is the Lua files of one folder. The generator is all the files under two, which are too
 * many to read on each run: their sizes and times stand for them. */
static tml_status mix_folder(digest *sum, const char *path, bool is_spec, tml_error *error) {
  tml_folder folder = {0};
  tml_status status = tml_folder_list(&folder, path, !is_spec, error);
  for (size_t i = 0; status == TML_OK && i < folder.count; i++) {
    char file[PATH_MAX];
    const char *ending = strrchr(folder.names[i], '.');
    if ((is_spec && (!ending || strcmp(ending, ".lua") != 0)) ||
        !tml_join_path(file, path, folder.names[i]))
      continue;
    mix(sum, tml_text(folder.names[i]));
    status = (is_spec ? mix_file : mix_stamp)(sum, file, error);
  }
  tml_folder_free(&folder);
  return status;
}

typedef struct request {
  tml_generator generator;
  tml_module_source source;
  const tml_listener *listener;
  char name[NAME_SIZE];
  uint64_t source_size;
} request;

static tml_status name_module(request *wanted, char name[NAME_SIZE], tml_error *error) {
  static const char *const parts[] = {"gen", "runtime"};
  const char *path = wanted->source.path;
  digest sum = {0};
  tml_status status =
      tml_is_folder(path) ? mix_folder(&sum, path, true, error) : mix_file(&sum, path, error);
  wanted->source_size = sum.size;
  mix(&sum, tml_text(wanted->generator.root));
  for (size_t i = 0; status == TML_OK && i < TML_COUNT(parts); i++) {
    char folder[PATH_MAX];
    if (tml_join_path(folder, wanted->generator.root, parts[i]))
      status = mix_folder(&sum, folder, false, error);
  }
  struct utsname system;
  mix(&sum, tml_text(uname(&system) == 0 ? system.machine : ""));
  mix(&sum, tml_text(wanted->source.verb ? wanted->source.verb : ""));
  snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 ".so", sum.state.high, sum.state.low);
  return status;
}

/* Makes the cache if there is none. Returns NULL, or why it cannot be used. What it holds is run,
 * so nobody else may be able to write there. */
static const char *open_cache(char cache[PATH_MAX]) {
  const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  char parent[PATH_MAX];
  bool has_base = base && *base == '/';
  if (!has_base && (!home || *home != '/'))
    return "neither XDG_CACHE_HOME nor HOME names a folder";
  if (!tml_join_path(parent, has_base ? base : home, has_base ? "" : ".cache") ||
      !tml_join_path(cache, parent, "tracemill"))
    return strerror(errno);
  for (char *slash = cache; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(cache, S_IRWXU);
  }
  struct stat facts;
  if ((mkdir(cache, S_IRWXU) != 0 && errno != EEXIST) || stat(cache, &facts) != 0)
    return strerror(errno);
  if (!S_ISDIR(facts.st_mode) || facts.st_uid != geteuid())
    return "it is no folder of this user's";
  return facts.st_mode & (S_IWGRP | S_IWOTH) ? "others may write there" : NULL;
}

/* Each CTF trace has a module of its own, so they would pile up. A folder that is empty and as old
 * is that of a build which was interrupted. */
static void remove_idle_modules(const char *cache) {
  DIR *folder = opendir(cache);
  if (!folder)
    return;
  time_t bound = time(NULL) - IDLE_SECONDS;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    struct stat facts;
    const char *ending = strrchr(entry->d_name, '.');
    bool is_ours = ending ? strcmp(ending, ".so") == 0
                          : tml_starts_with(tml_text(entry->d_name), TML_TEXT(BUILDING));
    if (is_ours && fstatat(dirfd(folder), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
        facts.st_mtime < bound && facts.st_atime < bound)
      unlinkat(dirfd(folder), entry->d_name, S_ISDIR(facts.st_mode) ? AT_REMOVEDIR : 0);
  }
  closedir(folder);
}

/* Builds in a new folder under `parent`. `kept` is the module's place in the cache, or NULL. */
static tml_status build(tml_module *module, request *wanted, const char *parent, const char *kept,
                        tml_error *error) {
  char folder[PATH_MAX], path[PATH_MAX], name[NAME_SIZE];
  if (!tml_join_path(folder, parent, BUILDING "XXXXXX") || !mkdtemp(folder) ||
      !tml_join_path(path, folder, wanted->name))
    return tml_fail(error, TML_IO, 0, "cannot make a folder in %s: %s", parent, strerror(errno));
  if (wanted->source_size >= SLOW_SIZE)
    tml_tell(wanted->listener, "compiling a decoder for %s, which takes some seconds%s",
             wanted->source.path, kept ? " the first time" : "");
  tml_status status =
      tml_generator_build(&wanted->generator, wanted->source, path, wanted->listener, error);
  if (status == TML_OK)
    status = tml_module_load(module, path, error);
  /* A source that was edited meanwhile must not be kept under its old name. */
  tml_error ignored;
  if (status != TML_OK || !kept || name_module(wanted, name, &ignored) != TML_OK ||
      strcmp(name, wanted->name) != 0 || rename(path, kept) != 0)
    unlink(path);
  rmdir(folder);
  return status;
}

tml_status tml_module_obtain(tml_module *module, tml_module_source source,
                             const tml_listener *listener, tml_error *error) {
  request wanted = {.source = source, .listener = listener};
  tml_status status = tml_generator_find(&wanted.generator, error);
  if (status == TML_OK)
    status = name_module(&wanted, wanted.name, error);
  if (status != TML_OK)
    return status;

  char cache[PATH_MAX] = "", kept[PATH_MAX];
  const char *obstacle = open_cache(cache);
  if (!obstacle && !tml_join_path(kept, cache, wanted.name))
    obstacle = strerror(errno);
  if (!obstacle && tml_module_load(module, kept, error) == TML_OK)
    return TML_OK;
  if (!obstacle && access(cache, W_OK) != 0)
    obstacle = strerror(errno);
  if (!obstacle) {
    remove_idle_modules(cache);
    return build(module, &wanted, cache, kept, error);
  }
  tml_tell(listener, "the cache %s%scannot be used, so each run compiles: %s", cache,
           *cache ? " " : "", obstacle);
  return build(module, &wanted, tml_temporary_folder(), NULL, error);
}
