/* CTF has no one spec. Each folder with a file called `metadata` is a trace, whose other files are
 * its streams, and gen/import/ makes their spec from that file. The engine does the rest. */
#include "toolkit/ctf/descriptor.h"

#include "toolkit/ctf/metadata.h"
#include "toolkit/engine/module/module.h"
#include "toolkit/io/sniff.h"

#include <errno.h>

static const char *name_relative(tml_bytes start) {
  bool is_stream = tml_starts_with(start, TML_TEXT("\xc1\x1f\xfc\xc1")) ||
                   tml_starts_with(start, TML_TEXT("\xc1\xfc\x1f\xc1"));
  return is_stream || tml_ctf_is_packed(start) ||
                 tml_starts_with(tml_sniff_skip_space(start), TML_TEXT("/* CTF "))
             ? "this is one file of a CTF trace; give the folder that holds it"
             : NULL;
}

static bool is_metadata(const char *name) {
  return strcmp(tml_base_name(name), "metadata") == 0;
}

static bool are_siblings(const char *a, const char *b) {
  size_t folder = (size_t)(tml_base_name(a) - a);
  return tml_base_name(b) == b + folder && strncmp(a, b, folder) == 0;
}

static tml_status open_trace(tml_streams *streams, const char *metadata, const tml_descriptor *spec,
                             const tml_listener *listener, tml_error *error) {
  char path[PATH_MAX];
  tml_module module;
  if (!tml_join_path(path, streams->folder, metadata))
    return tml_fail(error, TML_IO, 0, "cannot open %s: %s", metadata, strerror(errno));
  if (!spec &&
      tml_module_obtain(&module, (tml_module_source){path, "import"}, listener, error) != TML_OK)
    return error->status;
  const struct tml_meaning *meaning = spec ? spec->meaning : module.descriptor.meaning;
  tml_status status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < streams->listing.count; i++) {
    const char *name = streams->listing.names[i];
    if (name != metadata && are_siblings(metadata, name))
      status = tml_streams_add(streams, name, meaning, error);
  }
  return status;
}

static tml_status open_folder(tml_streams *streams, const tml_descriptor *spec,
                              const tml_listener *listener, tml_error *error) {
  tml_status status = TML_END;
  for (size_t i = 0; (status == TML_OK || status == TML_END) && i < streams->listing.count; i++)
    if (is_metadata(streams->listing.names[i]))
      status = open_trace(streams, streams->listing.names[i], spec, listener, error);
  return status;
}

/* LTTng's index/ is left out: it tells where packets lie, and readers do without it. */
static tml_status complete_folder(tml_job *job, struct tml_redactor *redactor) {
  const tml_streams *streams = job->streams;
  tml_status status = TML_OK;
  for (size_t i = 0; status == TML_OK && i < streams->listing.count; i++) {
    const char *name = streams->listing.names[i];
    char path[PATH_MAX];
    tml_sink *out;
    if (!is_metadata(name) || !tml_join_path(path, streams->folder, name))
      continue;
    tml_outputs_note_input(job->outputs, path);
    status = tml_outputs_add_to_folder(job->outputs, name, &out, job->error);
    if (status == TML_OK && tml_ctf_copy_metadata(path, redactor, out, job->error) != TML_OK)
      status = tml_blame_file(name, job->error);
  }
  return status;
}

const tml_descriptor tml_ctf_descriptor = {
    .plural = "CTF traces",
    .kind = TML_TRACE_SPEC,
    .name_relative = name_relative,
    .open_folder = open_folder,
    .complete_folder = complete_folder,
};
