/* Internal: every file that a job writes. They appear together and whole, or not at all.
 *
 * As with cp, a symbolic link is followed unless it dangles, a file that exists keeps its owner and
 * its other names, and one that may not be written is refused. Devices, pipes and open descriptors,
 * such as "-" and /dev/stdout, take their bytes as they come. */
#ifndef TML_IO_OUTPUT_H
#define TML_IO_OUTPUT_H

#include "runtime/sink.h"

#include <sys/types.h>

typedef enum tml_secrecy {
  TML_AS_INPUTS, /* No more open than any input. */
  TML_SHAREABLE, /* As open as the umask allows. */
  TML_SECRET     /* For its owner alone. */
} tml_secrecy;

typedef struct tml_output tml_output;

/* Zeroed, it is empty. */
typedef struct tml_outputs {
  tml_secrecy secrecy; /* Of the files that are added from now on. */
  /* The rest is private. */
  tml_output *newest, *folder;
  mode_t denied, denied_to_strangers; /* The latter if an output's group is not `group`. */
  gid_t group;
} tml_outputs;

/* Counts a file or a folder, or "-", among the inputs of the outputs that are added later. */
void tml_outputs_note_input(tml_outputs *outputs, const char *path);

/* Starts writing to `path`, or to standard output for "-". The sink belongs to the outputs. */
TML_MUST_USE tml_status tml_outputs_add(tml_outputs *outputs, const char *path, tml_sink **sink,
                                        tml_error *error);

/* Starts a folder, which must be new or empty, and then a file anywhere below it. */
TML_MUST_USE tml_status tml_outputs_add_folder(tml_outputs *outputs, const char *path,
                                               tml_error *error);
TML_MUST_USE tml_status tml_outputs_add_to_folder(tml_outputs *outputs, const char *name,
                                                  tml_sink **sink, tml_error *error);

/* Whether a path leads to this program's standard output. */
bool tml_is_standard_output(const char *path);

/* The name of an output that could not be written, and its errno value; or NULL. */
const char *tml_outputs_failure(const tml_outputs *outputs, int *cause);

/* Flushes them all, and only then puts each in its place, the newest first. */
TML_MUST_USE tml_status tml_outputs_keep(tml_outputs *outputs, tml_error *error);

/* Removes what was not kept, and does nothing else. A signal's handler may call it. */
void tml_outputs_abandon(const tml_outputs *outputs);

/* Discards what was not kept. */
void tml_outputs_close(tml_outputs *outputs);

#endif
