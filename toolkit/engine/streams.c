/* The open files of a folder. */
#include "toolkit/engine/streams.h"

#include <errno.h>
#include <stdlib.h>

tml_status tml_streams_adopt(tml_streams *streams, tml_stream_file *file, tml_error *error) {
  tml_bytes path = tml_text(file->path);
  if (!TML_RESERVE(streams->files, streams->capacity, streams->count + 1) ||
      !tml_arena_copy(&streams->listing.arena, &path))
    return tml_fail_no_memory(error);
  const char *kept = (const char *)path.data;
  streams->files[streams->count++] =
      (tml_stream_file){kept, kept + path.size - strlen(file->name), file->input, file->meaning};
  file->input = NULL;
  return TML_OK;
}

tml_status tml_streams_add(tml_streams *streams, const char *name,
                           const struct tml_meaning *meaning, tml_error *error) {
  char path[PATH_MAX];
  if (!tml_join_path(path, streams->folder, name))
    return tml_fail(error, TML_IO, 0, "cannot open %s: %s", name, strerror(errno));
  tml_stream_file file = {path, name, NULL, meaning};
  tml_status status = tml_input_open(path, &file.input, error) == TML_OK
                          ? tml_streams_adopt(streams, &file, error)
                          : tml_blame_file(name, error);
  tml_input_close(file.input);
  return status;
}

void tml_streams_close(tml_streams *streams) {
  for (size_t i = 0; i < streams->count; i++)
    tml_input_close(streams->files[i].input);
  free(streams->files);
  tml_folder_free(&streams->listing);
  *streams = (tml_streams){0};
}

tml_status tml_blame_file(const char *name, tml_error *error) {
  return tml_fail(error, error->status, 0, "%s: %s", name, error->message);
}
