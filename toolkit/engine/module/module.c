/* Loading a module. */
#include "toolkit/engine/module/module.h"

#include "runtime/tool/module.h"
#include "toolkit/io/folder.h"

#include <dlfcn.h>
#include <elf.h>

#define REBUILD "build it with `tracemill-gen SPEC --module` of release " TML_MODULE_RELEASE

bool tml_is_module(const char *path) {
  char magic[SELFMAG];
  FILE *file = fopen(path, "rb");
  if (!file)
    return false;
  bool is_elf = fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, ELFMAG, SELFMAG) == 0;
  fclose(file);
  return is_elf;
}

void tml_module_describe(tml_module *module, const tml_meaning *meaning) {
  snprintf(module->plural, sizeof module->plural, "%s traces", meaning->format->name);
  module->descriptor =
      (tml_descriptor)TML_SPEC_DESCRIPTOR(meaning->format, meaning, module->plural);
}

tml_status tml_module_load(tml_module *module, const char *path, tml_error *error) {
  /* Without a slash, dlopen would search the system's folders. */
  char explicit_path[PATH_MAX];
  bool is_bare = !strchr(path, '/') && tml_join_path(explicit_path, ".", path);
  void *handle = dlopen(is_bare ? explicit_path : path, RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return tml_fail(error, TML_INVALID, 0,
                    "cannot load the module (%s); " REBUILD " for this kind of machine", dlerror());
  const tml_exports *exports = dlsym(handle, TML_MODULE_SYMBOL);
  if (!exports || strcmp(exports->release, TML_MODULE_RELEASE) != 0 ||
      exports->sizes != TML_MODULE_SIZES) {
    if (exports)
      tml_fail(error, TML_INVALID, 0, "the module is of another release or build (%.40s); " REBUILD,
               exports->release);
    else
      tml_fail(error, TML_INVALID, 0, "this is no module of tracemill; " REBUILD);
    dlclose(handle);
    return TML_INVALID;
  }
  tml_module_describe(module, exports->meaning);
  return TML_OK;
}
