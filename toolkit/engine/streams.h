/* Internal: the files of a trace that has several. */
#ifndef TML_ENGINE_STREAMS_H
#define TML_ENGINE_STREAMS_H

#include "toolkit/io/folder.h"
#include "toolkit/io/input.h"

typedef struct tml_stream_file {
  const char *path;
  const char *name; /* Within its folder. */
  tml_input *input;
  const struct tml_meaning *meaning;
} tml_stream_file;

/* Zeroed, it is empty. */
typedef struct tml_streams {
  tml_stream_file *files;
  size_t count, capacity;
  const char *folder; /* NULL if they are the files of a command line. */
  tml_folder listing; /* All that the folder holds, streams or not. */
  tml_input *joined;  /* NULL, or one file that stands for them all. The registry takes it. */
} tml_streams;

/* Opens one of the listing's files as a stream. */
TML_MUST_USE tml_status tml_streams_add(tml_streams *streams, const char *name,
                                        const struct tml_meaning *meaning, tml_error *error);

/* Takes over a stream that is open, and sets its `input` to NULL. Its name ends its path. */
TML_MUST_USE tml_status tml_streams_adopt(tml_streams *streams, tml_stream_file *file,
                                          tml_error *error);

void tml_streams_close(tml_streams *streams);

/* Says in an error's message which file of a folder it is about. Returns its status. */
tml_status tml_blame_file(const char *name, tml_error *error);

#endif
