/* Of libiberty, only its two demanglers are called: their licences allow linking them into any
 * program. docs/guides/vendoring.md has the terms. */
#include "toolkit/perf/symbols/demangle.h"

#include "toolkit/perf/symbols/table.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

typedef struct output {
  char text[TML_MAX_NAME];
  size_t size;
  jmp_buf when_full;
} output;

/* Back references let a short name expand exponentially, and the library has no way to stop. */
static void append(const char *text, size_t size, void *context) {
  output *out = context;
  if (!size) /* `text` may then be NULL. */
    return;
  size_t room = sizeof out->text - out->size;
  memcpy(out->text + out->size, text, size < room ? size : room);
  out->size += size < room ? size : room;
  if (size > room)
    longjmp(out->when_full, 1);
}

/* Rust's older names are valid C++ names too, so Rust goes first. */
static bool expand(const char *mangled, output *out) {
  if (setjmp(out->when_full))
    return true;
  out->size = 0;
  if (rust_demangle_callback(mangled, DMGL_NO_OPTS, append, out))
    return true;
  out->size = 0;
  return cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, append, out);
}

/* What follows an @ is no part of the name: a version, or "plt". Only the second is kept. */
static bool intern_expanded(tml_demangler *demangler, tml_bytes name, uint32_t *id) {
  const char *whole = (const char *)name.data, *suffix = whole + strcspn(whole, "@");
  char mangled[TML_MAX_NAME + 1];
  size_t size = (size_t)(suffix - whole) < TML_MAX_NAME ? (size_t)(suffix - whole) : TML_MAX_NAME;
  memcpy(mangled, whole, size);
  mangled[size] = '\0';
  output out;
  if (expand(mangled, &out) && out.size) {
    if (strcmp(suffix, "@plt") == 0 && out.size + strlen(suffix) <= sizeof out.text)
      append(suffix, strlen(suffix), &out);
    name = tml_bytes_of(out.text, out.size);
  }
  return tml_strings_intern(&demangler->names, name, id) == TML_OK;
}

bool tml_demangle(tml_demangler *demangler, tml_bytes *name) {
  if (demangler->is_off ||
      (!tml_starts_with(*name, TML_TEXT("_Z")) && !tml_starts_with(*name, TML_TEXT("_R"))))
    return true;
  uint32_t id = (uint32_t)tml_map_get(&demangler->by_pointer, (uintptr_t)name->data);
  if (!id && (!intern_expanded(demangler, *name, &id) ||
              tml_map_put(&demangler->by_pointer, (uintptr_t)name->data, id) != TML_OK))
    return false;
  *name = tml_strings_get(&demangler->names, id);
  return true;
}

void tml_demangler_free(tml_demangler *demangler) {
  tml_strings_free(&demangler->names);
  tml_map_free(&demangler->by_pointer);
}
