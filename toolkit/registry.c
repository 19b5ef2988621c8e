/* The one file that names every format, and the public calls that take an input of any. */
#include "toolkit/registry.h"

#include "generated/jitdump/jitdump.h"
#include "generated/pcap/pcap.h"
#include "generated/pcapng/pcapng.h"
#include "generated/perfetto/perfetto.h"
#include "generated/xray_basic/xray_basic.h"
#include "generated/xray_fdr/xray_fdr.h"
#include "toolkit/ctf/descriptor.h"
#include "toolkit/engine/module/generator.h"
#include "toolkit/engine/recognise.h"
#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/fxt/descriptor.h"
#include "toolkit/go/descriptor.h"
#include "toolkit/io/folder.h"
#include "toolkit/io/sniff.h"
#include "toolkit/json/descriptor.h"
#include "toolkit/perf/descriptor.h"

#include <errno.h>
#include <sys/stat.h>

/* A format that is nothing but its spec. */
#define SPEC_ALONE(name, plural)                                                                   \
  (&(const tml_descriptor)TML_SPEC_DESCRIPTOR(&tml_##name##_format, &tml_##name##_meaning, plural))

/* They are tried in this order, so those with a magic number come first. */
static const tml_descriptor *const formats[] = {
    &tml_go1_descriptor,
    &tml_go2_descriptor,
    &tml_perf_descriptor,
    &tml_fxt_descriptor,
    SPEC_ALONE(pcap, "pcap captures"),
    SPEC_ALONE(pcapng, "pcapng captures"),
    SPEC_ALONE(jitdump, "jitdump files"),
    &tml_json_descriptor,
    &tml_ctf_descriptor,
    SPEC_ALONE(xray_basic, "XRay logs"),
    SPEC_ALONE(xray_fdr, "XRay logs"),
    SPEC_ALONE(perfetto, "Perfetto traces"),
    NULL,
};

static bool recognises(const tml_descriptor *format, tml_bytes start) {
  if (format->recognises)
    return format->recognises(start);
  return format->spec && tml_spec_fits(format->spec, start);
}

static const tml_descriptor *for_version(const tml_descriptor *format, uint32_t version) {
  return version && format->for_version ? format->for_version(version) : format;
}

static const char *name_stranger(tml_bytes start) {
  const char *name = NULL;
  for (const tml_descriptor *const *format = formats; *format && !name; format++)
    name = (*format)->name_relative ? (*format)->name_relative(start) : NULL;
  name = name ? name : tml_sniff_stranger(start);
  return name ? name
              : "this is no Go trace, perf.data, FXT or Chrome JSON file, nor another that "
                "tracemill knows; for a format of your own, add --spec";
}

tml_status tml_recognise(tml_source *source, uint32_t assumed_version, const tml_descriptor **found,
                         tml_error *error) {
  tml_status status = tml_source_need(source, TML_SNIFF_SIZE, error);
  tml_bytes start = tml_source_window(source);
  if (status == TML_END)
    return tml_fail(error, TML_INVALID, 0, "the file is empty");
  if (status != TML_OK && (status != TML_TRUNCATED || !start.size))
    return status;
  for (const tml_descriptor *const *format = formats; *format; format++) {
    if (recognises(*format, start)) {
      *found = for_version(*format, assumed_version);
      return TML_OK;
    }
  }
  return tml_fail(error, TML_INVALID, 0, "%s", name_stranger(start));
}

tml_status tml_recognise_dump(const tml_parser *parser, uint32_t assumed_version,
                              const tml_descriptor **found, tml_error *error) {
  for (const tml_descriptor *const *format = formats; *format; format++) {
    uint32_t version;
    if ((*format)->spec && tml_is_dump_of((*format)->spec, parser, &version)) {
      *found = for_version(*format, assumed_version ? assumed_version : version);
      return TML_OK;
    }
  }
  tml_fail(error, TML_INVALID, 0,
           "a dump starts with \"Trace Go1.NN\", \"Trace perf\" or \"Trace fxt\"; for a format of "
           "your own, add --spec; for a script of Go events, add --events");
  return tml_parser_blame(parser, error);
}

/* With a spec, any other folder is a trace too: each of its own files is a stream. */
static tml_status open_folder(tml_trace_input *trace, const tml_descriptor *spec,
                              const tml_listener *listener, tml_error *error) {
  tml_streams *streams = &trace->streams;
  bool is_own_format = spec && spec->kind != TML_TRACE_SPEC;
  if (is_own_format && !spec->open_folder)
    return tml_fail(error, TML_INVALID, 0, "this is a folder, and %s are files", spec->plural);
  tml_status status = tml_folder_list(&streams->listing, streams->folder, true, error);
  for (const tml_descriptor *const *format = formats; status == TML_OK && *format; format++) {
    trace->format = *format;
    bool may_open = (*format)->open_folder && (!is_own_format || *format == spec);
    tml_status opened = may_open ? (*format)->open_folder(streams, spec, listener, error) : TML_END;
    trace->input = streams->joined;
    if (opened != TML_END)
      return opened;
  }
  trace->format = spec;
  for (size_t i = 0; spec && !is_own_format && status == TML_OK && i < streams->listing.count; i++)
    if (!strchr(streams->listing.names[i], '/'))
      status = tml_streams_add(streams, streams->listing.names[i], spec->meaning, error);
  if (status != TML_OK || streams->count)
    return status;
  return tml_fail(error, TML_INVALID, 0,
                  "this is a folder, and no trace: it holds no CTF metadata and no perf recording");
}

tml_status tml_trace_input_open(tml_trace_input *trace, const char *path,
                                const tml_descriptor *spec, const tml_listener *listener,
                                tml_error *error) {
  bool is_standard = strcmp(path, "-") == 0;
  *trace = (tml_trace_input){.name = is_standard ? "standard input" : path, .format = spec};
  if (is_standard || !tml_is_folder(path))
    return tml_input_open(path, &trace->input, error);
  trace->streams.folder = path;
  return open_folder(trace, spec, listener, error);
}

void tml_trace_input_close(tml_trace_input *trace) {
  tml_input_close(trace->input);
  tml_streams_close(&trace->streams);
  *trace = (tml_trace_input){0};
}

static tml_status find_example(const char *name, tml_module *module, const tml_listener *listener,
                               tml_error *error) {
  tml_generator generator;
  char examples[PATH_MAX], path[PATH_MAX];
  if (*name && !strpbrk(name, "./") && tml_generator_find(&generator, error) == TML_OK &&
      tml_join_path(examples, generator.root, "spec/examples") &&
      tml_join_path(path, examples, name) && tml_is_folder(path))
    return tml_module_obtain(module, (tml_module_source){path, NULL}, listener, error);
  char names[200] = "";
  for (const tml_descriptor *const *format = formats; *format; format++)
    if ((*format)->spec)
      snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", *names ? ", " : "",
               (*format)->spec->name);
  return tml_fail(error, TML_IO, 0, "there is no such file or folder, nor a shipped spec (%s)",
                  names);
}

tml_status tml_find_spec(const char *name, tml_module *module, const tml_listener *listener,
                         const tml_descriptor **found, tml_error *error) {
  for (const tml_descriptor *const *format = formats; *format; format++) {
    if ((*format)->spec && strcmp((*format)->spec->name, name) == 0 && !tml_is_folder(name)) {
      *found = *format;
      return TML_OK;
    }
  }
  *found = &module->descriptor;
  struct stat facts;
  if (stat(name, &facts) != 0)
    return errno == ENOENT ? find_example(name, module, listener, error)
                           : tml_fail(error, TML_IO, 0, "cannot open: %s", strerror(errno));
  if (!S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode))
    return tml_fail(error, TML_IO, 0, "a spec is read more than once, so it cannot be a pipe");
  return tml_is_module(name)
             ? tml_module_load(module, name, error)
             : tml_module_obtain(module, (tml_module_source){name, NULL}, listener, error);
}

const tml_descriptor *tml_recognise_beside(const tml_descriptor *spec, tml_source *source,
                                           uint32_t assumed_version) {
  const tml_descriptor *other = NULL;
  tml_error ignored;
  if (tml_recognise(source, assumed_version, &other, &ignored) != TML_OK)
    return spec;
  bool may_win = spec->spec->header.prefix.size > 0 || other->kind == TML_TRACE_SPEC;
  return may_win && recognises(spec, tml_source_window(source)) ? spec : other;
}

tml_status tml_detect(tml_source *source, tml_trace_kind *kind, tml_error *error) {
  const tml_descriptor *format = NULL;
  tml_status status = tml_recognise(source, 0, &format, error);
  if (format)
    *kind = format->kind;
  return status;
}

tml_status tml_importer_open(tml_input *input, const tml_import_options *options,
                             tml_importer **importer, tml_error *error) {
  *importer = NULL;
  tml_job job = {.input = input,
                 .source = tml_input_source(input),
                 .losses = options->losses,
                 .error = error,
                 .assumed_version = options->assumed_version};
  tml_status status = tml_recognise(job.source, job.assumed_version, &job.format, error);
  return status == TML_OK ? tml_job_import(&job, options, importer) : status;
}

tml_status tml_redact(tml_redactor *redactor, tml_input *input, tml_sink *out, tml_losses *losses,
                      tml_error *error) {
  tml_job job = {.input = input,
                 .source = tml_input_source(input),
                 .out = out,
                 .losses = losses,
                 .error = error,
                 .assumed_version = redactor->redaction.assumed_version};
  tml_status status = tml_recognise(job.source, job.assumed_version, &job.format, error);
  return status == TML_OK ? tml_job_redact(&job, redactor) : status;
}
