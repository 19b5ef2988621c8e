/* Opens any trace, and runs any of the tool's jobs on it.
 *
 *   tml_trace *trace;
 *   tml_error error;
 *   tml_status status = tml_trace_open(&trace, "app.trace", NULL, NULL, &error);
 *   if (status == TML_OK)
 *     status = tml_trace_convert(trace, NULL, "app.pftrace", &error);
 *   tml_trace_close(trace);
 *
 * Each job reads the trace from its start, so any number may follow each other, unless it comes
 * from a pipe. A job that returns TML_TRUNCATED found the trace cut short, and has done its work on
 * all that came before the cut. */
#ifndef TML_TRACEMILL_H
#define TML_TRACEMILL_H

#include "toolkit/model/formats.h"
#include "toolkit/redact/redact.h"

TML_BEGIN_PUBLIC

/* A format that traces are read by. It may serve many, on any thread, and must outlive them. */
typedef struct tml_spec tml_spec;

/* `name` is what --spec takes: a module, a shipped format's name, or a spec's file or folder, which
 * is compiled and cached. After a failure `*spec` is NULL. */
TML_MUST_USE tml_status tml_spec_open(tml_spec **spec, const char *name, tml_error *error);

/* The same for a format whose generated code is part of the program: give `&tml_NAME_meaning`, and
 * TML_VERSION. As with a module, code that was compiled for another release is refused. */
struct tml_meaning;
TML_MUST_USE tml_status tml_spec_open_linked(tml_spec **spec, const struct tml_meaning *meaning,
                                             const char *release, tml_error *error);

/* Accepts NULL. */
void tml_spec_close(tml_spec *spec);

/* One or more files or folders, and how to read them. */
typedef struct tml_trace tml_trace;

/* Opens a file, a folder, or standard input for "-". With no `spec`, the content tells the format.
 * `options` may be NULL. It is copied, and what it points at is borrowed: its `losses` count what
 * the jobs drop. Close `*trace` whatever the status is. */
TML_MUST_USE tml_status tml_trace_open(tml_trace **trace, const char *path, const tml_spec *spec,
                                       const tml_import_options *options, tml_error *error);

/* Adds a file or a folder. Those of one spec are streams of one trace. Others are merged by their
 * clocks, which only `stream`, `summary` and `convert` do. A failure leaves the trace as it was. */
TML_MUST_USE tml_status tml_trace_add(tml_trace *trace, const char *path, const tml_spec *spec,
                                      tml_error *error);

/* The same for one that shares no clock with the first: `offset` nanoseconds are added to its
 * times. */
TML_MUST_USE tml_status tml_trace_add_at(tml_trace *trace, const char *path, const tml_spec *spec,
                                         int64_t offset, tml_error *error);

/* Supplies a table that the trace does not hold, from a file of lines of id, tab and text. */
TML_MUST_USE tml_status tml_trace_add_table(tml_trace *trace, const char *name, const char *path,
                                            tml_error *error);

/* Narrows `events`, `stream`, `summary`, `convert` and `cut`. The bounds are inclusive, and count
 * nanoseconds from the first event. TML_EARLIEST and TML_LATEST exclude nothing. */
void tml_trace_set_window(tml_trace *trace, int64_t from, int64_t until);

/* Hears the lines that the tool would show on standard error, such as what `repair` saved. */
typedef void tml_note_hook(void *context, const char *text);
void tml_trace_listen(tml_trace *trace, tml_note_hook *note, void *context);

/* The file that the last failure is about, for tml_error_describe. It lives until the next call.
 * Accepts NULL. */
const char *tml_trace_culprit(const tml_trace *trace);

/* Accepts NULL. */
void tml_trace_close(tml_trace *trace);

/* Reads, orders and validates everything. Gives the number of events that came before any fault. */
TML_MUST_USE tml_status tml_trace_check(tml_trace *trace, uint64_t *events, tml_error *error);

/* Hands the timeline's events to a consumer of your own, or to an exporter, and finishes it. */
TML_MUST_USE tml_status tml_trace_stream(tml_trace *trace, tml_consumer *consumer,
                                         tml_error *error);

/* These write to `out` what the commands of their names print, and flush it. */
typedef enum tml_style { TML_STYLE_TEXT, TML_STYLE_JSON } tml_style;
TML_MUST_USE tml_status tml_trace_stats(tml_trace *trace, tml_style style, tml_sink *out,
                                        tml_error *error);
TML_MUST_USE tml_status tml_trace_events(tml_trace *trace, tml_style style, tml_sink *out,
                                         tml_error *error);
TML_MUST_USE tml_status tml_trace_summary(tml_trace *trace, tml_style style, tml_sink *out,
                                          tml_error *error);
TML_MUST_USE tml_status tml_trace_dump(tml_trace *trace, tml_sink *out, tml_error *error);

/* These write `path` as -o does: whole or not at all. The copy of a folder is a folder. */
TML_MUST_USE tml_status tml_trace_cut(tml_trace *trace, const char *path, tml_error *error);
TML_MUST_USE tml_status tml_trace_repair(tml_trace *trace, const char *path, tml_error *error);
TML_MUST_USE tml_status tml_trace_redact(tml_trace *trace, tml_redactor *redactor, const char *path,
                                         tml_error *error);

/* `version` is 0 for the newest. What that version cannot hold is an error, unless `allows_loss`.
 */
TML_MUST_USE tml_status tml_trace_upgrade(tml_trace *trace, uint32_t version, bool allows_loss,
                                          const char *path, tml_error *error);

/* `to` is "json", "perfetto", "fxt", "folded", "pprof" or "svg"; or NULL, to go by the path. */
TML_MUST_USE tml_status tml_trace_convert(tml_trace *trace, const char *to, const char *path,
                                          tml_error *error);

TML_END_PUBLIC
#endif
