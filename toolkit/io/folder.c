/* A folder is walked with a list of those that are still to be read. */
#include "toolkit/io/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

bool tml_is_folder(const char *path) {
  struct stat facts;
  return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool tml_is_empty_folder(const char *path) {
  DIR *folder = opendir(path);
  if (!folder)
    return false;
  const struct dirent *entry = readdir(folder);
  while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
    entry = readdir(folder);
  closedir(folder);
  return !entry;
}

static bool fits(int size) {
  if (size < 0 || size >= PATH_MAX)
    errno = ENAMETOOLONG;
  return size >= 0 && size < PATH_MAX;
}

bool tml_join_path(char path[PATH_MAX], const char *folder, const char *name) {
  bool needs_slash = *name && *tml_base_name(folder);
  return fits(snprintf(path, PATH_MAX, "%s%s%s", folder, needs_slash ? "/" : "", name));
}

const char *tml_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

bool tml_sibling_path(char path[PATH_MAX], const char *beside, const char *name) {
  return fits(
      snprintf(path, PATH_MAX, "%.*s%s", (int)(tml_base_name(beside) - beside), beside, name));
}

static bool are_one_inode(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

bool tml_is_same_file(const char *a, const char *b) {
  char folder_a[PATH_MAX], folder_b[PATH_MAX];
  return are_one_inode(a, b) ||
         (strcmp(tml_base_name(a), tml_base_name(b)) == 0 && tml_sibling_path(folder_a, a, ".") &&
          tml_sibling_path(folder_b, b, ".") && are_one_inode(folder_a, folder_b));
}

static tml_status add_name(tml_folder *list, const char *name, tml_error *error) {
  if (list->count == TML_MAX_FOLDER_ENTRIES)
    return tml_fail(error, TML_INVALID, 0, "the folder passes the limit of %d entries",
                    TML_MAX_FOLDER_ENTRIES);
  tml_bytes copy = tml_text(name);
  if (!TML_RESERVE(list->names, list->capacity, list->count + 1) ||
      !tml_arena_copy(&list->arena, &copy))
    return tml_fail_no_memory(error);
  list->names[list->count++] = (const char *)copy.data;
  return TML_OK;
}

static tml_status read_folder(const char *root, const char *inner, tml_folder *files,
                              tml_folder *folders, tml_error *error) {
  char name[PATH_MAX], path[PATH_MAX];
  DIR *folder = tml_join_path(path, root, inner) ? opendir(path) : NULL;
  if (!folder)
    return tml_fail(error, TML_IO, 0, "cannot read the folder %s: %s", path, strerror(errno));
  tml_status status = TML_OK;
  for (const struct dirent *entry; status == TML_OK && (entry = readdir(folder));) {
    struct stat facts;
    if (entry->d_name[0] == '.')
      continue;
    if (!tml_join_path(name, inner, entry->d_name) || !tml_join_path(path, root, name) ||
        lstat(path, &facts) != 0)
      status = tml_fail(error, TML_IO, 0, "cannot read %s: %s", name, strerror(errno));
    else if (S_ISDIR(facts.st_mode))
      status = add_name(folders, name, error);
    else if (stat(path, &facts) != 0 || S_ISREG(facts.st_mode))
      status = add_name(files, name, error);
  }
  closedir(folder);
  return status;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

tml_status tml_folder_list(tml_folder *folder, const char *path, bool is_deep, tml_error *error) {
  tml_folder inner = {0};
  tml_status status = read_folder(path, "", folder, &inner, error);
  for (size_t i = 0; is_deep && status == TML_OK && i < inner.count; i++)
    status = read_folder(path, inner.names[i], folder, &inner, error);
  tml_folder_free(&inner);
  if (folder->count)
    qsort(folder->names, folder->count, sizeof *folder->names, compare_names);
  return status;
}

bool tml_folder_has(const tml_folder *folder, const char *name) {
  return folder->count &&
         bsearch(&name, folder->names, folder->count, sizeof *folder->names, compare_names);
}

void tml_folder_free(tml_folder *folder) {
  free(folder->names);
  tml_arena_free(&folder->arena);
  *folder = (tml_folder){0};
}
