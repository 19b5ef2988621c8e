/* tml_spec. */
#include "toolkit/api/trace.h"

#include <stdlib.h>

static tml_status keep_if_open(tml_spec **spec, tml_status status) {
  if (status != TML_OK) {
    tml_spec_close(*spec);
    *spec = NULL;
  }
  return status;
}

tml_status tml_spec_open(tml_spec **spec, const char *name, tml_error *error) {
  tml_spec *made = *spec = calloc(1, sizeof *made);
  if (!made)
    return tml_fail_no_memory(error);
  return keep_if_open(spec,
                      tml_find_spec(name, &made->module, &(tml_listener){0}, &made->format, error));
}

tml_status tml_spec_open_linked(tml_spec **spec, const struct tml_meaning *meaning,
                                const char *release, tml_error *error) {
  *spec = NULL;
  if (strcmp(release, TML_VERSION) != 0)
    return tml_fail(error, TML_INVALID, 0,
                    "the format was compiled for release %.40s of tracemill, and this is "
                    "release " TML_VERSION ": generate and compile it again",
                    release);
  tml_spec *made = *spec = calloc(1, sizeof *made);
  if (!made)
    return tml_fail_no_memory(error);
  tml_module_describe(&made->module, meaning);
  made->format = &made->module.descriptor;
  return TML_OK;
}

void tml_spec_close(tml_spec *spec) {
  free(spec);
}
