/* A mapping says which offset of a file lies at an address, so symbols are kept by file offset.
 * That serves programs at fixed addresses, position-independent ones and libraries alike. */
#include "toolkit/perf/symbols/elf.h"

#include "runtime/reader.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_CODE_SEGMENTS = 16, MAX_BUILD_ID = 64, STUB_SIZE = 16 };

typedef struct elf_file {
  int descriptor;
  Elf *elf;
  GElf_Ehdr header;
  tml_bytes build_id;
} elf_file;

/* Where the code of a program lies. Its debug file has the same addresses, but no true offsets. */
typedef struct code_layout {
  GElf_Phdr segments[MAX_CODE_SEGMENTS];
  size_t count;
} code_layout;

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

static tml_bytes read_note_part(tml_reader *in, size_t size) {
  tml_bytes part = tml_read_bytes(in, "note", size);
  tml_read_bytes(in, "padding", tml_padding(size, 4));
  return part;
}

tml_bytes tml_elf_find_build_id(tml_bytes notes) {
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

/* The next section of a type after `section`, which is NULL at first. */
static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header) {
  while ((section = elf_nextscn(elf, section)))
    if (gelf_getshdr(section, header) && header->sh_type == type)
      break;
  return section;
}

static Elf_Scn *find_section(Elf *elf, GElf_Word type, const char *wanted, GElf_Shdr *header) {
  size_t names;
  if (elf_getshdrstrndx(elf, &names) != 0)
    return NULL;
  for (Elf_Scn *section = NULL; (section = next_section(elf, section, type, header));) {
    const char *name = elf_strptr(elf, names, header->sh_name);
    if (name && strcmp(name, wanted) == 0)
      return section;
  }
  return NULL;
}

static void close_elf(elf_file *file) {
  elf_end(file->elf);
  if (file->descriptor >= 0)
    close(file->descriptor);
}

/* Reads the header and the build id, or closes the file and returns false. */
static bool identify(elf_file *file) {
  if (!file->elf || !gelf_getehdr(file->elf, &file->header)) {
    close_elf(file);
    return false;
  }
  GElf_Shdr header;
  Elf_Scn *section = NULL;
  while (!file->build_id.size && (section = next_section(file->elf, section, SHT_NOTE, &header))) {
    const Elf_Data *notes = elf_getdata(section, NULL);
    if (notes)
      file->build_id = tml_elf_find_build_id(tml_bytes_of(notes->d_buf, notes->d_size));
  }
  return true;
}

/* The path comes from a recording, so nothing but a regular file is opened. */
static bool open_elf(elf_file *file, const char *root, const char *path, const char *suffix) {
  char whole[PATH_MAX];
  struct stat facts;
  if ((size_t)snprintf(whole, sizeof whole, "%s%s%s", root, path, suffix) >= sizeof whole ||
      stat(whole, &facts) != 0 || !S_ISREG(facts.st_mode))
    return false;
  *file = (elf_file){.descriptor = open(whole, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  if (file->descriptor < 0)
    return false;
  elf_version(EV_CURRENT);
  file->elf = elf_begin(file->descriptor, ELF_C_READ, NULL);
  return identify(file);
}

static void read_layout(const elf_file *file, code_layout *layout) {
  GElf_Phdr segment;
  layout->count = 0;
  for (int i = 0; layout->count < MAX_CODE_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
      layout->segments[layout->count++] = segment;
}

/* Turns an address into an offset in the file. False if no code lies there. */
static bool place(const code_layout *layout, uint64_t *address) {
  for (const GElf_Phdr *at = layout->segments; at < layout->segments + layout->count; at++) {
    if (*address - at->p_vaddr < at->p_memsz) {
      *address += at->p_offset - at->p_vaddr;
      return true;
    }
  }
  return false;
}

static uint32_t at_most(size_t value, uint32_t most) {
  return value < most ? (uint32_t)value : most;
}

/* Among aliases, perf shows the one that has a size; then is not weak; then is global; then has the
 * fewest leading underscores; then is longest; then comes first. */
static uint32_t rank_of(const GElf_Sym *entry, tml_bytes name, int index) {
  unsigned binding = GELF_ST_BIND(entry->st_info);
  uint32_t rank = entry->st_size > 0;
  rank = rank << 1 | (binding != STB_WEAK);
  rank = rank << 1 | (binding == STB_GLOBAL);
  rank = rank << 3 | (7 - at_most(strspn((const char *)name.data, "_"), 7));
  rank = rank << 8 | at_most(name.size, UINT8_MAX);
  return rank << 18 | (0x3ffff - at_most((size_t)index, 0x3ffff));
}

/* Assembly has labels without a type. Those that start with $ only mark a kind of instruction. */
static bool is_code(const GElf_Sym *entry, const char *name) {
  unsigned type = GELF_ST_TYPE(entry->st_info);
  return entry->st_shndx != SHN_UNDEF && entry->st_shndx != SHN_ABS &&
         (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && name[0] != '$'));
}

static bool add_functions(tml_symtab *table, const elf_file *file, GElf_Word section_type,
                          const code_layout *layout) {
  GElf_Shdr header;
  GElf_Sym entry;
  Elf_Scn *section = next_section(file->elf, NULL, section_type, &header);
  Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
  for (int i = 0; entries && i < INT_MAX && gelf_getsym(entries, i, &entry); i++) {
    const char *name = elf_strptr(file->elf, header.sh_link, entry.st_name);
    uint64_t start = entry.st_value;
    if (file->header.e_machine == EM_ARM)
      start &= ~UINT64_C(1); /* The low bit says Thumb. */
    if (!name || !is_code(&entry, name) || !place(layout, &start))
      continue;
    tml_bytes text = tml_bytes_of(name, strlen(name));
    if (!tml_symtab_add(table, text, start, entry.st_size, rank_of(&entry, text, i)))
      return false;
  }
  return true;
}

/* Finds the stubs through which other files' functions are called. On these two architectures they
 * end their section, one for each slot of the jump table. */
static bool find_stubs(const elf_file *file, size_t count, uint64_t *first) {
  GElf_Shdr stubs;
  bool is_x86 = file->header.e_machine == EM_X86_64;
  size_t preamble = 0;
  if (!is_x86 && file->header.e_machine != EM_AARCH64)
    return false;
  if (!find_section(file->elf, SHT_PROGBITS, ".plt.sec", &stubs)) {
    if (!find_section(file->elf, SHT_PROGBITS, ".plt", &stubs))
      return false;
    preamble = is_x86 ? STUB_SIZE : 2 * STUB_SIZE;
  }
  *first = stubs.sh_offset + preamble;
  return stubs.sh_size == preamble + count * STUB_SIZE;
}

static bool add_stubs(tml_symtab *table, const elf_file *file) {
  GElf_Shdr slots_header, imports_header = {0};
  Elf_Data *slots =
      elf_getdata(find_section(file->elf, SHT_RELA, ".rela.plt", &slots_header), NULL);
  Elf_Data *imports = elf_getdata(next_section(file->elf, NULL, SHT_DYNSYM, &imports_header), NULL);
  size_t count = slots ? slots->d_size / sizeof(GElf_Rela) : 0;
  uint64_t first_stub, first_slot = UINT64_MAX;
  if (!imports || count > INT_MAX || !find_stubs(file, count, &first_stub))
    return true;

  GElf_Rela slot;
  for (int i = 0; gelf_getrela(slots, i, &slot); i++)
    first_slot = slot.r_offset < first_slot ? slot.r_offset : first_slot;
  for (int i = 0; gelf_getrela(slots, i, &slot); i++) {
    GElf_Sym import;
    uint64_t index = (slot.r_offset - first_slot) / sizeof(GElf_Addr);
    const char *name = gelf_getsym(imports, (int)(GELF_R_SYM(slot.r_info) & INT_MAX), &import)
                           ? elf_strptr(file->elf, imports_header.sh_link, import.st_name)
                           : NULL;
    char stub[1024];
    snprintf(stub, sizeof stub, "%.1000s@plt", name ? name : "");
    if (index < count &&
        !tml_symtab_add(table, tml_text(stub), first_stub + index * STUB_SIZE, STUB_SIZE, 0))
      return false;
  }
  return true;
}

static bool open_same_build(elf_file *debug, const elf_file *program, const char *root,
                            const char *path) {
  if (!open_elf(debug, root, path, ".debug"))
    return false;
  if (tml_bytes_equal(debug->build_id, program->build_id))
    return true;
  close_elf(debug);
  return false;
}

/* Looks where distributions install a debug file, and then beside the program. */
static bool open_debug_file(elf_file *debug, const elf_file *program, const char *root,
                            const char *path) {
  tml_bytes id = program->build_id;
  if (id.size < 2 || id.size > MAX_BUILD_ID)
    return false;
  char installed[32 + 2 * MAX_BUILD_ID] = "/usr/lib/debug/.build-id/";
  for (size_t i = 0, size = strlen(installed); i < id.size; i++)
    size += (size_t)snprintf(installed + size, sizeof installed - size, i ? "%02x" : "%02x/",
                             (unsigned)id.data[i]);
  return open_same_build(debug, program, root, installed) ||
         open_same_build(debug, program, root, path);
}

static bool add_all(tml_symtab *table, const elf_file *file, const char *root, const char *path) {
  code_layout layout;
  elf_file debug;
  read_layout(file, &layout);
  bool has_room = add_functions(table, file, SHT_SYMTAB, &layout);
  if (has_room && !table->count && open_debug_file(&debug, file, root, path)) {
    has_room = add_functions(table, &debug, SHT_SYMTAB, &layout);
    close_elf(&debug);
  }
  return has_room && add_functions(table, file, SHT_DYNSYM, &layout) && add_stubs(table, file);
}

static tml_elf_outcome read_and_close(tml_symtab *table, elf_file *file, const char *root,
                                      const char *path, const tml_build_id *wanted) {
  tml_build_id found = tml_build_id_of(file->build_id);
  tml_elf_outcome outcome = TML_ELF_OTHER_BUILD;
  if (!tml_build_id_is_known(wanted) || tml_build_id_equal(wanted, &found))
    outcome = add_all(table, file, root, path) ? TML_ELF_READ : TML_ELF_NO_MEMORY;
  close_elf(file);
  return outcome;
}

tml_elf_outcome tml_symtab_read_elf(tml_symtab *table, const char *root, const char *path,
                                    const tml_build_id *wanted) {
  elf_file file;
  return open_elf(&file, root, path, "") ? read_and_close(table, &file, root, path, wanted)
                                         : TML_ELF_MISSING;
}

tml_elf_outcome tml_symtab_read_vdso(tml_symtab *table, const tml_build_id *wanted) {
  const ElfW(Ehdr) *mapped = (const void *)getauxval(AT_SYSINFO_EHDR);
  if (!mapped)
    return TML_ELF_MISSING;
  /* The image ends with its section headers. libelf wants memory that it may write to. */
  size_t size = mapped->e_shoff + (size_t)mapped->e_shnum * mapped->e_shentsize;
  char *image = malloc(size);
  if (!image)
    return TML_ELF_NO_MEMORY;
  elf_version(EV_CURRENT);
  elf_file file = {.descriptor = -1, .elf = elf_memory(memcpy(image, mapped, size), size)};
  tml_elf_outcome outcome =
      identify(&file) ? read_and_close(table, &file, "", "/vdso", wanted) : TML_ELF_MISSING;
  free(image);
  return outcome;
}
