/* Finds the files of a binary where perf does, and takes only those of the recorded build. */
#include "toolkit/perf/symbols/program.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zlib.h>

Elf_Scn *tml_elf_section(Elf *elf, GElf_Word type, const char *name, GElf_Shdr *header) {
  size_t names = 0;
  if (name && elf_getshdrstrndx(elf, &names) != 0)
    return NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    if (!gelf_getshdr(section, header) || header->sh_type != type)
      continue;
    const char *found = name ? elf_strptr(elf, names, header->sh_name) : NULL;
    if (!name || (found && strcmp(found, name) == 0))
      return section;
  }
  return NULL;
}

static Elf *open_elf(const char *path) {
  int file = tml_is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (file < 0)
    return NULL;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP_PRIVATE, NULL);
  bool is_open = elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0;
  close(file);
  if (!is_open)
    elf_end(elf);
  return is_open ? elf : NULL;
}

static tml_bytes build_id_of(Elf *elf) {
  const void *id;
  ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
  return size > 0 ? tml_bytes_of(id, (size_t)size) : TML_TEXT("");
}

static bool has_symbols(Elf *elf) {
  GElf_Shdr header;
  return tml_elf_section(elf, SHT_SYMTAB, NULL, &header);
}

static bool has_dwarf(Elf *elf) {
  GElf_Shdr header;
  return tml_elf_section(elf, SHT_PROGBITS, ".debug_info", &header);
}

/* A program with no build id knows its debug file by the checksum in its debug link. */
static bool is_same_build(const tml_program *program, Elf *debug) {
  if (program->build_id.size)
    return tml_bytes_equal(program->build_id, build_id_of(debug));
  GElf_Word checksum;
  size_t size;
  const char *bytes = elf_rawfile(debug, &size);
  return bytes && dwelf_elf_gnu_debuglink(program->elf, &checksum) &&
         crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

/* Keeps the file at `path` if it is of the program's build, and holds something that that lacks. */
static bool try_debug_file(tml_program *program, const char *path) {
  Elf *debug = open_elf(path);
  if (debug && (has_dwarf(debug) || (has_symbols(debug) && !has_symbols(program->elf))) &&
      is_same_build(program, debug))
    program->debug = debug;
  else
    elf_end(debug);
  return program->debug;
}

static void follow_debug_link(tml_program *program, const char *root, const char *path) {
  static const struct {
    const char *before, *after; /* The program's folder. */
  } places[] = {{"", ""}, {"", "/.debug"}, {"/usr/lib/debug", ""}};
  GElf_Word checksum;
  const char *link = dwelf_elf_gnu_debuglink(program->elf, &checksum), *name = strrchr(path, '/');
  char candidate[PATH_MAX];
  for (size_t i = 0; link && name && i < TML_COUNT(places); i++)
    if (snprintf(candidate, sizeof candidate, "%s%s%.*s%s/%s", root, places[i].before,
                 (int)(name - path), path, places[i].after, link) < PATH_MAX &&
        try_debug_file(program, candidate))
      return;
}

static void find_debug_file(tml_program *program, const char *root, const char *path) {
  char candidate[PATH_MAX];
  tml_bytes id = program->build_id;
  if ((has_symbols(program->elf) && has_dwarf(program->elf)) ||
      (tml_installed_debug_path(candidate, root, id) && try_debug_file(program, candidate)) ||
      (tml_cached_path(candidate, root, id, "debug") && try_debug_file(program, candidate)) ||
      (snprintf(candidate, sizeof candidate, "%s%s.debug", root, path) < PATH_MAX &&
       try_debug_file(program, candidate)))
    return;
  follow_debug_link(program, root, path);
}

/* Takes `elf`, which may be NULL, for the program's file, or else closes it. */
static tml_program_outcome adopt(tml_program *program, Elf *elf, const tml_build_id *wanted) {
  GElf_Ehdr header;
  bool is_elf = gelf_getehdr(elf, &header);
  tml_bytes id = is_elf ? build_id_of(elf) : TML_TEXT("");
  tml_build_id found = tml_build_id_of(id);
  if (!is_elf || (tml_build_id_is_known(wanted) && !tml_build_id_equal(wanted, &found))) {
    elf_end(elf);
    return is_elf ? TML_PROGRAM_OTHER_BUILD : TML_PROGRAM_MISSING;
  }
  *program = (tml_program){.elf = elf, .machine = header.e_machine, .build_id = id};
  GElf_Phdr at;
  for (int i = 0; program->segment_count < TML_MAX_CODE_SEGMENTS && gelf_getphdr(elf, i, &at); i++)
    if (at.p_type == PT_LOAD && at.p_flags & PF_X)
      program->segments[program->segment_count++] =
          (struct tml_code_segment){at.p_vaddr, at.p_offset, at.p_memsz};
  return TML_PROGRAM_FOUND;
}

static bool open_cached(tml_program *program, const char *root, const char *kind,
                        const tml_build_id *wanted) {
  char path[PATH_MAX];
  return tml_cached_path(path, root, tml_build_id_bytes(wanted), kind) &&
         adopt(program, open_elf(path), wanted) == TML_PROGRAM_FOUND;
}

tml_program_outcome tml_program_open(tml_program *program, const char *root, const char *path,
                                     const tml_build_id *wanted) {
  char whole[PATH_MAX];
  bool fits = snprintf(whole, sizeof whole, "%s%s", root, path) < PATH_MAX;
  tml_program_outcome outcome = adopt(program, fits ? open_elf(whole) : NULL, wanted);
  if (outcome != TML_PROGRAM_FOUND && !open_cached(program, root, "elf", wanted))
    return outcome;
  find_debug_file(program, root, path);
  return TML_PROGRAM_FOUND;
}

tml_program_outcome tml_program_open_vdso(tml_program *program, const char *root,
                                          const tml_build_id *wanted) {
  const ElfW(Ehdr) *mapped = (const void *)getauxval(AT_SYSINFO_EHDR);
  if (open_cached(program, root, "vdso", wanted))
    return TML_PROGRAM_FOUND;
  if (!mapped)
    return TML_PROGRAM_MISSING;
  /* The image ends with its section headers. libelf wants memory that it may write to. */
  size_t size = mapped->e_shoff + (size_t)mapped->e_shnum * mapped->e_shentsize;
  char *image = malloc(size);
  if (!image)
    return TML_PROGRAM_NO_MEMORY;
  elf_version(EV_CURRENT);
  tml_program_outcome outcome =
      adopt(program, elf_memory(memcpy(image, mapped, size), size), wanted);
  if (outcome != TML_PROGRAM_FOUND) {
    free(image);
    return outcome;
  }
  program->image = image;
  find_debug_file(program, root, "/vdso");
  return outcome;
}

void tml_program_close(tml_program *program) {
  elf_end(program->debug);
  elf_end(program->elf);
  free(program->image);
}

bool tml_program_offset(const tml_program *program, uint64_t address, uint64_t *offset) {
  for (size_t i = 0; i < program->segment_count; i++) {
    const struct tml_code_segment *segment = &program->segments[i];
    *offset = address - segment->address + segment->offset;
    if (address - segment->address < segment->size)
      return true;
  }
  return false;
}

bool tml_program_address(const tml_program *program, uint64_t offset, uint64_t *address) {
  for (size_t i = 0; i < program->segment_count; i++) {
    const struct tml_code_segment *segment = &program->segments[i];
    *address = offset - segment->offset + segment->address;
    if (offset - segment->offset < segment->size)
      return true;
  }
  return false;
}
