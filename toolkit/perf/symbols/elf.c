/* A mapping says which offset of a file lies at an address, so symbols are kept by file offset.
 * That serves programs at fixed addresses, position-independent ones and libraries alike. */
#include "toolkit/perf/symbols/elf.h"

#include <stdio.h>

enum { STUB_SIZE = 16 };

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

static bool add_functions(tml_symtab *table, const tml_program *program, Elf *elf,
                          GElf_Word section_type) {
  GElf_Shdr header;
  GElf_Sym entry;
  Elf_Scn *section = tml_elf_section(elf, section_type, NULL, &header);
  Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
  for (int i = 0; entries && i < INT_MAX && gelf_getsym(entries, i, &entry); i++) {
    const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
    uint64_t start = entry.st_value;
    if (program->machine == EM_ARM)
      start &= ~UINT64_C(1); /* The low bit says Thumb. */
    if (!name || !is_code(&entry, name) || !tml_program_offset(program, start, &start))
      continue;
    tml_bytes text = tml_bytes_of(name, strlen(name));
    if (!tml_symtab_add(table, text, start, entry.st_size, rank_of(&entry, text, i)))
      return false;
  }
  return true;
}

/* Finds the stubs through which other files' functions are called. On these two architectures they
 * end their section, one for each slot of the jump table. */
static bool find_stubs(const tml_program *program, size_t count, uint64_t *first) {
  GElf_Shdr stubs;
  bool is_x86 = program->machine == EM_X86_64;
  size_t preamble = 0;
  if (!is_x86 && program->machine != EM_AARCH64)
    return false;
  if (!tml_elf_section(program->elf, SHT_PROGBITS, ".plt.sec", &stubs)) {
    if (!tml_elf_section(program->elf, SHT_PROGBITS, ".plt", &stubs))
      return false;
    preamble = is_x86 ? STUB_SIZE : 2 * STUB_SIZE;
  }
  *first = stubs.sh_offset + preamble;
  return stubs.sh_size == preamble + count * STUB_SIZE;
}

static bool add_stubs(tml_symtab *table, const tml_program *program) {
  GElf_Shdr slots_header, imports_header = {0};
  Elf_Data *slots =
      elf_getdata(tml_elf_section(program->elf, SHT_RELA, ".rela.plt", &slots_header), NULL);
  Elf_Data *imports =
      elf_getdata(tml_elf_section(program->elf, SHT_DYNSYM, NULL, &imports_header), NULL);
  size_t count = slots ? slots->d_size / sizeof(GElf_Rela) : 0;
  uint64_t first_stub, first_slot = UINT64_MAX;
  if (!imports || count > INT_MAX || !find_stubs(program, count, &first_stub))
    return true;

  GElf_Rela slot;
  for (int i = 0; gelf_getrela(slots, i, &slot); i++)
    first_slot = slot.r_offset < first_slot ? slot.r_offset : first_slot;
  for (int i = 0; gelf_getrela(slots, i, &slot); i++) {
    GElf_Sym import;
    uint64_t index = (slot.r_offset - first_slot) / sizeof(GElf_Addr);
    const char *name = gelf_getsym(imports, (int)(GELF_R_SYM(slot.r_info) & INT_MAX), &import)
                           ? elf_strptr(program->elf, imports_header.sh_link, import.st_name)
                           : NULL;
    char stub[1024];
    snprintf(stub, sizeof stub, "%.1000s@plt", name ? name : "");
    if (index < count &&
        !tml_symtab_add(table, tml_text(stub), first_stub + index * STUB_SIZE, STUB_SIZE, 0))
      return false;
  }
  return true;
}

bool tml_symtab_read_elf(tml_symtab *table, const tml_program *program) {
  return add_functions(table, program, program->elf, SHT_SYMTAB) &&
         (table->count || add_functions(table, program, program->debug, SHT_SYMTAB)) &&
         add_functions(table, program, program->elf, SHT_DYNSYM) && add_stubs(table, program);
}
