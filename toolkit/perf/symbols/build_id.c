/* A folder of build ids has the first byte of each as a subfolder: .build-id/01/23456789abcdef. */
#include "toolkit/perf/symbols/build_id.h"

#include "runtime/reader.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

tml_build_id tml_build_id_of(tml_bytes bytes) {
  tml_build_id id = {{0}};
  if (bytes.size)
    memcpy(id.bytes, bytes.data, bytes.size < sizeof id.bytes ? bytes.size : sizeof id.bytes);
  return id;
}

bool tml_build_id_equal(const tml_build_id *a, const tml_build_id *b) {
  return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

bool tml_build_id_is_known(const tml_build_id *id) {
  return !tml_build_id_equal(id, &(tml_build_id){{0}});
}

tml_bytes tml_build_id_bytes(const tml_build_id *id) {
  size_t size = sizeof id->bytes;
  while (size && !tml_load_le(id->bytes + size - 4, 4))
    size -= 4;
  return tml_bytes_of(id->bytes, size);
}

static tml_bytes read_note_part(tml_reader *in, size_t size) {
  tml_bytes part = tml_read_bytes(in, "note", size);
  tml_read_bytes(in, "padding", tml_padding(size, 4));
  return part;
}

tml_bytes tml_build_id_in_notes(tml_bytes notes) {
  tml_reader in = tml_reader_of(notes);
  Elf32_Nhdr note;
  while (tml_reader_ok(&in) && tml_left(&in) >= sizeof note) {
    memcpy(&note, tml_read_bytes(&in, "note", sizeof note).data, sizeof note);
    tml_bytes owner = read_note_part(&in, note.n_namesz), id = read_note_part(&in, note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && tml_bytes_equal(owner, TML_TEXT(ELF_NOTE_GNU "\0")))
      return id;
  }
  return TML_TEXT("");
}

static bool path_of(char path[PATH_MAX], const char *root, const char *folder, tml_bytes id,
                    const char *separator, const char *ending) {
  enum { LONGEST_ID = 64 };
  char digits[2 * LONGEST_ID + 1];
  if (id.size < 2 || id.size > LONGEST_ID)
    return false;
  for (size_t i = 0; i < id.size; i++)
    snprintf(digits + 2 * i, 3, "%02x", (unsigned)id.data[i]);
  return snprintf(path, PATH_MAX, "%s%s/.build-id/%.2s/%s%s%s", root, folder, digits, digits + 2,
                  separator, ending) < PATH_MAX;
}

bool tml_installed_debug_path(char path[PATH_MAX], const char *root, tml_bytes id) {
  return path_of(path, root, "/usr/lib/debug", id, ".", "debug");
}

bool tml_cached_path(char path[PATH_MAX], const char *root, tml_bytes id, const char *kind) {
  const char *chosen = getenv("PERF_BUILDID_DIR"), *home = root[0] ? root : getenv("HOME");
  if (chosen && chosen[0] && !root[0])
    return path_of(path, chosen, "", id, "/", kind);
  return home && path_of(path, home, "/.debug", id, "/", kind);
}

bool tml_is_regular_file(const char *path) {
  struct stat facts;
  return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}
