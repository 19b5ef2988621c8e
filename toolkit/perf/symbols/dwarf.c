/* libdw's own searches walk a whole unit for each address, and need a section that clang leaves
 * out. So the ranges of the units are indexed here, then those of a unit's functions when it is
 * first hit, and each address is looked up once. */
#include "toolkit/perf/symbols/dwarf.h"

#include "runtime/sink.h"
#include "toolkit/base/keyed.h"

#include <dwarf.h>
#include <stdlib.h>

/* In the tables of ranges, a symbol's name holds the bytes of a Dwarf_Die. */
typedef struct tml_dwarf_index {
  tml_symtab units;
  tml_keyed functions; /* Of unit_functions. */
  tml_strings paths;
  tml_sink scratch;
  tml_map frames; /* From an offset to tml_source_frames in the arena. */
  tml_arena arena;
  bool has_failed;
} dwarf_index;

typedef struct unit_functions {
  uint64_t unit; /* Where its entry lies in memory. */
  tml_symtab ranges;
  bool is_read;
} unit_functions;

static Dwarf *debug_of(tml_dwarf *dwarf) {
  const tml_program *program = dwarf->program;
  if (!dwarf->has_sought_debug)
    dwarf->debug =
        dwarf_begin_elf(program->debug ? program->debug : program->elf, DWARF_C_READ, NULL);
  dwarf->has_sought_debug = true;
  return dwarf->debug;
}

/* Adds `entry` at the ranges of `code`. The linker moves those of discarded code to address 0.
 * Among aliases the last wins, as in perf. */
static bool add_ranges(tml_symtab *table, Dwarf_Die *code, const Dwarf_Die *entry) {
  Dwarf_Addr base, start, end;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(code, at, &base, &start, &end)) > 0;)
    if (start && start < end &&
        !tml_symtab_add(table, tml_bytes_of(entry, sizeof *entry), start, end - start,
                        (uint32_t)table->count))
      return false;
  return true;
}

static bool find_entry(const tml_symtab *table, uint64_t address, Dwarf_Die *entry) {
  const tml_symbol *range = tml_symtab_find(table, address);
  if (range)
    memcpy(entry, range->name.data, sizeof *entry);
  return range;
}

static bool index_units(tml_dwarf *dwarf) {
  dwarf_index *index = dwarf->index = calloc(1, sizeof *index);
  if (!index)
    return false;
  index->functions = TML_KEYED(unit_functions);
  Dwarf_Die unit, split;
  uint8_t type;
  for (Dwarf_CU *at = NULL;
       dwarf_get_units(debug_of(dwarf), at, &at, NULL, &type, &unit, &split) == 0;)
    if (!add_ranges(&index->units, &unit, type == DW_UT_skeleton && split.addr ? &split : &unit))
      return false;
  tml_symtab_sort(&index->units);
  return true;
}

/* Moves to the entry that is stored next in a unit, `*depth` levels below the unit's own. A zero
 * byte ends each list of children. dwarf_getfuncs would pass an entry once for each level above it.
 */
static bool step_entry(Dwarf_Die *entry, size_t *depth) {
  Dwarf_Die next = {0};
  bool has_child = dwarf_child(entry, &next) == 0;
  int status = has_child ? 0 : *depth ? dwarf_siblingof(entry, &next) : -1;
  *depth += has_child;
  for (uint8_t *at = next.addr; status > 0 && at; status = !*at)
    if (--*depth == 0 || !dwarf_die_addr_die(dwarf_cu_getdwarf(entry->cu), ++at, &next))
      return false;
  *entry = next;
  return status == 0;
}

static bool find_function(dwarf_index *index, Dwarf_Die *unit, uint64_t address,
                          Dwarf_Die *function) {
  unit_functions *functions = tml_keyed_obtain(&index->functions, (uintptr_t)unit->addr);
  index->has_failed |= !functions;
  if (functions && !functions->is_read) {
    Dwarf_Die entry = *unit;
    for (size_t depth = 0; !index->has_failed && step_entry(&entry, &depth);)
      if (dwarf_tag(&entry) == DW_TAG_subprogram)
        index->has_failed = !add_ranges(&functions->ranges, &entry, &entry);
    functions->is_read = true;
    tml_symtab_sort(&functions->ranges);
  }
  return functions && find_entry(&functions->ranges, address, function);
}

/* Replaces a scope with the inlined call inside it that holds the address, if there is one. */
static bool enter_inlined(Dwarf_Die *scope, uint64_t address) {
  Dwarf_Die child;
  for (int status = dwarf_child(scope, &child); status == 0;) {
    int tag = dwarf_tag(&child);
    if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
        dwarf_haspc(&child, address) != 1) {
      status = dwarf_siblingof(&child, &child);
    } else if (tag == DW_TAG_lexical_block) {
      status = dwarf_child(&child, &child);
    } else {
      *scope = child;
      return true;
    }
  }
  return false;
}

static const char *text_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number;
  return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

static bool is_c(Dwarf_Die *unit) {
  int language = dwarf_srclang(unit);
  return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
         language == DW_LANG_C11 || language == DW_LANG_Mips_Assembler;
}

/* Outside C, a plain name lacks its namespace, so it serves only where there is no symbol. */
static tml_bytes name_of(Dwarf_Die *unit, Dwarf_Die *function, bool is_inlined) {
  const char *name = text_of(function, DW_AT_linkage_name);
  name = name ? name : text_of(function, DW_AT_MIPS_linkage_name);
  if (!name && (is_inlined || is_c(unit)))
    name = text_of(function, DW_AT_name);
  return name ? tml_bytes_of(name, strnlen(name, TML_MAX_NAME)) : TML_TEXT("");
}

/* Makes a file's name, which may be NULL, a whole path. */
static tml_bytes path_of(dwarf_index *index, Dwarf_Die *unit, const char *name) {
  const char *folder = name && name[0] != '/' ? text_of(unit, DW_AT_comp_dir) : NULL;
  if (!folder || folder[0] != '/')
    return tml_text(name ? name : "");
  uint32_t id = 0;
  index->scratch.size = 0;
  tml_put_format(&index->scratch, "%s/%s", folder, name);
  index->has_failed |=
      index->scratch.failure ||
      tml_strings_intern(&index->paths, tml_sink_bytes(&index->scratch), &id) != TML_OK;
  return tml_strings_get(&index->paths, id);
}

static void place_at_call(dwarf_index *index, Dwarf_Die *unit, Dwarf_Die *call,
                          tml_source_frame *caller) {
  Dwarf_Files *files = NULL;
  dwarf_getsrcfiles(unit, &files, NULL);
  caller->file =
      path_of(index, unit, dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL));
  caller->line = (uint32_t)number_of(call, DW_AT_call_line);
}

static void place_at_address(dwarf_index *index, Dwarf_Die *unit, uint64_t address,
                             tml_source_frame *frame) {
  Dwarf_Line *row = dwarf_getsrc_die(unit, address);
  int line = 0;
  dwarf_lineno(row, &line);
  frame->file = path_of(index, unit, dwarf_linesrc(row, NULL, NULL));
  frame->line = (uint32_t)line;
}

/* Outermost first. Each function's place is that of its call of the next, or of the address. */
static size_t list_frames(dwarf_index *index, uint64_t address, bool wants_lines,
                          tml_source_frame *frames) {
  Dwarf_Die unit, scope;
  if (!find_entry(&index->units, address, &unit))
    return 0;
  bool has_function = find_function(index, &unit, address, &scope);
  tml_source_frame *frame = frames;
  *frame = (tml_source_frame){has_function ? name_of(&unit, &scope, false) : TML_TEXT(""),
                              TML_TEXT(""), 0};
  while (has_function && frame < frames + TML_MAX_INLINE_DEPTH && enter_inlined(&scope, address)) {
    if (wants_lines)
      place_at_call(index, &unit, &scope, frame);
    *++frame = (tml_source_frame){name_of(&unit, &scope, true), TML_TEXT(""), 0};
  }
  if (wants_lines)
    place_at_address(index, &unit, address, frame);
  return (size_t)(frame - frames) + 1;
}

const tml_source_frames *tml_dwarf_frames(tml_dwarf *dwarf, uint64_t offset, bool wants_lines) {
  if (!dwarf->index && !index_units(dwarf))
    return NULL;
  dwarf_index *index = dwarf->index;
  tml_source_frames *found = (void *)(uintptr_t)tml_map_get(&index->frames, offset);
  if (found)
    return found;
  tml_source_frame frames[TML_MAX_INLINE_DEPTH + 1];
  uint64_t address;
  size_t count = tml_program_address(dwarf->program, offset, &address)
                     ? list_frames(index, address, wants_lines, frames)
                     : 0;
  found = tml_arena_alloc(&index->arena, 1, sizeof *found + count * sizeof *frames);
  if (!found || index->has_failed)
    return NULL;
  found->count = count;
  for (size_t i = 0; i < count; i++)
    found->items[i] = frames[count - 1 - i];
  return tml_map_put(&index->frames, offset, (uintptr_t)found) == TML_OK ? found : NULL;
}

Dwarf_Frame *tml_dwarf_call_frame(tml_dwarf *dwarf, uint64_t offset) {
  if (!dwarf->has_sought_eh_frame)
    dwarf->eh_frame = dwarf_getcfi_elf(dwarf->program->elf);
  dwarf->has_sought_eh_frame = true;
  uint64_t address;
  Dwarf_Frame *frame;
  return tml_program_address(dwarf->program, offset, &address) &&
                 (dwarf_cfi_addrframe(dwarf->eh_frame, address, &frame) == 0 ||
                  dwarf_cfi_addrframe(dwarf_getcfi(debug_of(dwarf)), address, &frame) == 0)
             ? frame
             : NULL;
}

void tml_dwarf_free(tml_dwarf *dwarf) {
  dwarf_index *index = dwarf->index;
  if (index) {
    for (size_t i = 0; i < index->functions.count; i++)
      tml_symtab_free(&((unit_functions *)tml_keyed_at(&index->functions, i))->ranges);
    tml_symtab_free(&index->units);
    tml_keyed_free(&index->functions);
    tml_strings_free(&index->paths);
    tml_sink_free(&index->scratch);
    tml_map_free(&index->frames);
    tml_arena_free(&index->arena);
    free(index);
  }
  dwarf_cfi_end(dwarf->eh_frame);
  dwarf_end(dwarf->debug);
}
