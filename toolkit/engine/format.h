/* Internal: the one interface to a format, and the jobs that run through it.
 *
 * A format is a descriptor. A job that it has no hook for is done by the engine, from its spec, so
 * a descriptor with nothing but a spec is whole. toolkit/registry.h finds the one for an input. */
#ifndef TML_ENGINE_FORMAT_H
#define TML_ENGINE_FORMAT_H

#include "runtime/text/file.h"
#include "toolkit/engine/streams.h"
#include "toolkit/io/output.h"
#include "toolkit/model/formats.h"

typedef enum tml_job_kind {
  TML_JOB_STATS,
  TML_JOB_DUMP,
  TML_JOB_ASSEMBLE,
  TML_JOB_ROUNDTRIP,
  TML_JOB_CHECK,
  TML_JOB_EVENTS,
  TML_JOB_CUT,
  TML_JOB_REPAIR,
  TML_JOB_UPGRADE,
  TML_JOB_COUNT
} tml_job_kind;

typedef struct tml_descriptor tml_descriptor;
struct tml_redactor;
struct tml_scrubber;

/* Hears what a job has to say to its user. Either hook may be NULL. */
typedef struct tml_listener {
  void (*note)(void *context, const char *text);
  void (*waiting)(void *context, const char *activity); /* Called often while that goes on. */
  void *context;
} tml_listener;

void tml_tell(const tml_listener *listener, const char *format, ...) TML_PRINTF(2, 3);

/* One job on one input. It borrows all that it points at. */
typedef struct tml_job {
  const tml_descriptor *format;
  const char *name; /* Of the input, for notes. */
  tml_input *input; /* At its start. */
  tml_source *source;
  const tml_streams *streams; /* NULL, or the files of the trace in place of those two. */
  tml_parser *parser;         /* For `assemble`: at the dump's first line. */

  tml_sink *out;        /* The trace or text that the job makes. For `roundtrip` it may be NULL. */
  tml_outputs *outputs; /* NULL, or in place of `out`: they have a folder to copy the streams to. */
  tml_sink *report;     /* For `stats`, `roundtrip` and `upgrade`. */
  tml_losses *losses;   /* May be NULL. */
  tml_error *error;
  tml_listener listener;

  uint32_t assumed_version; /* 0, or the version to read the input as. */
  uint32_t target_version;  /* For `upgrade`. 0 means the newest. */
  bool allows_loss;
  bool json;
  int64_t from, until;          /* After the first event; or TML_EARLIEST and TML_LATEST. */
  uint64_t task;                /* For `cut`: 0, or the Go task whose life is the window. */
  const char *symfs, *kallsyms; /* As in tml_import_options. */
  const char *const *fields;    /* For `events`: NULL, or lists of fields, ended by NULL. */
  unsigned wants; /* For an import: 0, or all that its consumer will want. It may skip the rest. */
  bool hides_call_graph;
  bool keeps_mangled_names;
  const struct tml_supplied_table *tables; /* Those that the trace does not hold. */
  size_t table_count;

  /* What the job leaves, besides its output. */
  const char *culprit; /* NULL, or the path of the stream that an error is about. */
  bool is_misused;     /* The error lies in what was asked, not in the input. */
  uint64_t events;     /* From `check`. */
  uint64_t bytes_read; /* From `check`: those of use, if not all that lie before the error. */
} tml_job;

typedef tml_status tml_job_hook(tml_job *job);

struct tml_descriptor {
  const char *plural; /* For messages: "Go traces". */
  tml_trace_kind kind;
  const tml_format *spec;            /* NULL for a format that has no binary records. */
  const struct tml_meaning *meaning; /* NULL if the engine is to do the record commands only. */
  const struct tml_engine_quirks *quirks; /* NULL, or what that meaning cannot say. */

  /* Whether a file that starts so is of this format. NULL means that it has the spec's header, if
   * any. */
  bool (*recognises)(tml_bytes start);
  /* NULL, or it says what an unrecognised file is, if that is a relative of this format. */
  const char *(*name_relative)(tml_bytes start);
  /* NULL, or it chooses among descriptors that share one header and differ by its version. */
  const tml_descriptor *(*for_version)(uint32_t version);
  /* For a format whose traces are folders. Adds the streams among those listed, or returns TML_END
   * if the folder is not of this format. `spec` is NULL, or what the user says that they are. */
  tml_status (*open_folder)(tml_streams *streams, const tml_descriptor *spec,
                            const tml_listener *listener, tml_error *error);
  /* NULL, or it adds to a copy of such a folder what is no stream. `redactor` may be NULL. */
  tml_status (*complete_folder)(tml_job *job, struct tml_redactor *redactor);

  tml_job_hook *jobs[TML_JOB_COUNT];
  tml_importer_opener *import;
  /* In its place, for a format that needs more of the job than tml_import_options can hold. */
  tml_status (*import_for_job)(const tml_job *job, const tml_import_options *options,
                               tml_importer **importer);
  tml_status (*redact)(struct tml_scrubber *scrubber);
  tml_split_hook *split; /* For the engine's `assemble`. */
  bool is_beyond_repair; /* Its `repair` only explains why, so `check` does not suggest it. */
};

/* The descriptor of a format that is nothing but its spec, such as one that was loaded. */
#define TML_SPEC_DESCRIPTOR(its_spec, its_meaning, its_plural)                                     \
  { .plural = (its_plural), .kind = TML_TRACE_SPEC, .spec = (its_spec), .meaning = (its_meaning) }

/* The format's hook, else the engine's. NULL if neither can do the job. */
tml_job_hook *tml_find_job(const tml_descriptor *format, tml_job_kind kind);

TML_MUST_USE tml_status tml_job_run(tml_job *job, tml_job_kind kind);

/* Close `*importer` whatever the status is. It does not borrow the job itself. */
TML_MUST_USE tml_status tml_job_import(tml_job *job, const tml_import_options *options,
                                       tml_importer **importer);

/* As tml_redact. */
TML_MUST_USE tml_status tml_job_redact(tml_job *job, struct tml_redactor *redactor);

/* The one way to say that a format cannot do what `command` asks. */
tml_status tml_refuse_job(const tml_descriptor *format, const char *command, tml_error *error);

/* Fails the job for what it was asked to do. */
tml_status tml_job_misuse(tml_job *job, const char *format, ...) TML_PRINTF(2, 3);

#define tml_job_note(job, ...) tml_tell(&(job)->listener, __VA_ARGS__)

#endif
