/* Internal: the files of a folder, and paths. */
#ifndef TML_IO_FOLDER_H
#define TML_IO_FOLDER_H

#include "runtime/memory.h"

#include <limits.h>

#define TML_MAX_FOLDER_ENTRIES 100000

/* Zeroed, it is empty. */
typedef struct tml_folder {
  const char **names; /* Relative to the folder, and sorted. */
  size_t count;
  size_t capacity;
  tml_arena arena; /* Holds the names. */
} tml_folder;

bool tml_is_folder(const char *path);
bool tml_is_empty_folder(const char *path);

/* Lists the regular files in a folder and, if `is_deep`, in those inside it. Hidden names and links
 * to folders are left out. Free the list whatever the status is. */
TML_MUST_USE tml_status tml_folder_list(tml_folder *folder, const char *path, bool is_deep,
                                        tml_error *error);
bool tml_folder_has(const tml_folder *folder, const char *name);
void tml_folder_free(tml_folder *folder);

/* Writes "FOLDER/NAME", or just the one that is not empty. False, with errno, if it is too long. */
TML_MUST_USE bool tml_join_path(char path[PATH_MAX], const char *folder, const char *name);

/* A path's last part. */
const char *tml_base_name(const char *path);

/* Writes the path of `name` in the folder that `beside` lies in. False if it is too long. */
TML_MUST_USE bool tml_sibling_path(char path[PATH_MAX], const char *beside, const char *name);

/* Whether two paths lead to one file, which need not exist yet. */
bool tml_is_same_file(const char *a, const char *b);

#endif
