/* An address is looked up among the symbols that the recording carries, and then among those of
 * this machine, which are read when they are first needed. */
#include "toolkit/perf/symbols/binaries.h"

#include "toolkit/base/escape.h"
#include "toolkit/perf/scan.h"
#include "toolkit/perf/symbols/elf.h"
#include "toolkit/perf/symbols/kernel.h"
#include "toolkit/perf/symbols/lists.h"

#include <inttypes.h>
#include <sys/stat.h>

tml_status tml_binaries_start(tml_binaries *binaries, tml_error *error) {
  const char *symfs = binaries->options.symfs;
  struct stat facts;
  binaries->kernel = (tml_binary){TML_TEXT(TML_KERNEL_PATH), .carried_origin = TML_FROM_ZERO};
  if (uname(&binaries->running) == 0)
    binaries->architecture = tml_text(binaries->running.machine);
  if (symfs && (stat(symfs, &facts) != 0 || !S_ISDIR(facts.st_mode)))
    return tml_fail(error, TML_IO, 0, "cannot look for binaries under %s, which is not a folder",
                    symfs);
  return binaries->options.kallsyms ? tml_kernel_read_given(binaries, error) : TML_OK;
}

static tml_binary *binary_of(const tml_binaries *binaries, uint32_t key) {
  return (tml_binary *)(uintptr_t)tml_map_get(&binaries->by_key, key);
}

static void free_symbols(tml_binary *binary) {
  if (!binary)
    return;
  tml_symtab_free(&binary->carried);
  tml_symtab_free(&binary->local);
  tml_map_free(&binary->unwind_rules);
  tml_dwarf_free(&binary->dwarf);
  if (binary->program)
    tml_program_close(binary->program);
}

void tml_binaries_free(tml_binaries *binaries) {
  for (uint32_t i = 0; i <= binaries->keys.count; i++)
    free_symbols(binary_of(binaries, i));
  free_symbols(&binaries->kernel);
  tml_strings_free(&binaries->keys);
  tml_map_free(&binaries->by_key);
  tml_map_free(&binaries->by_dso_id);
  tml_map_free(&binaries->jit_maps);
  tml_arena_free(&binaries->arena);
  tml_demangler_free(&binaries->demangler);
}

/* The path is the key, less its first `prefix` bytes. */
static tml_binary *obtain_binary(tml_binaries *binaries, tml_bytes key, size_t prefix) {
  uint32_t id;
  key.size = key.size < prefix + TML_MAX_NAME ? key.size : prefix + TML_MAX_NAME;
  if (tml_strings_intern(&binaries->keys, key, &id) != TML_OK)
    return NULL;
  tml_binary *binary = binary_of(binaries, id);
  if (binary || !(binary = tml_arena_alloc(&binaries->arena, 1, sizeof *binary)))
    return binary;
  *binary = (tml_binary){.path = tml_strings_get(&binaries->keys, id)};
  tml_scan_skip(&binary->path, prefix);
  return tml_map_put(&binaries->by_key, id, (uintptr_t)binary) == TML_OK ? binary : NULL;
}

tml_binary *tml_binaries_named(tml_binaries *binaries, tml_bytes path) {
  return tml_starts_with(path, TML_TEXT(TML_KERNEL_PATH)) ? &binaries->kernel
                                                          : obtain_binary(binaries, path, 0);
}

/* One path can hold several builds in the course of a recording. */
static tml_binary *obtain_build(tml_binaries *binaries, tml_bytes path, tml_build_id id) {
  uint8_t key[1 + sizeof id + TML_MAX_NAME] = {0};
  size_t size = path.size < TML_MAX_NAME ? path.size : TML_MAX_NAME;
  memcpy(key + 1, &id, sizeof id);
  memcpy(key + 1 + sizeof id, path.data, size);
  return obtain_binary(binaries, tml_bytes_of(key, 1 + sizeof id + size), 1 + sizeof id);
}

static bool is_anonymous(tml_bytes path) {
  static const char *const starts[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                       "[anon:", "[heap]",    "[stack"};
  for (size_t i = 0; i < TML_COUNT(starts); i++)
    if (tml_starts_with(path, tml_text(starts[i])))
      return true;
  return false;
}

/* Code in memory of no file was compiled there, and its compiler may have listed it. */
static tml_binary *obtain_jit_map(tml_binaries *binaries, uint32_t pid) {
  char path[32];
  snprintf(path, sizeof path, "/tmp/perf-%" PRIu32 ".map", pid);
  tml_binary *binary = tml_binaries_named(binaries, tml_text(path));
  if (binary)
    binary->is_jit_map = true;
  return binary;
}

tml_binary *tml_binaries_mapped(tml_binaries *binaries, const tml_perf_mmap *mmap,
                                tml_bytes build_id, uint16_t misc) {
  tml_build_id id = tml_build_id_of(build_id);
  tml_bytes anchor = mmap->path;
  tml_binary *binary;
  if ((misc & TML_PERF_CPU_MODE_MASK) == TML_PERF_CPU_MODE_KERNEL &&
      tml_scan_prefix(&anchor, TML_TEXT(TML_KERNEL_PATH))) {
    binary = tml_arena_copy(&binaries->arena, &anchor) ? &binaries->kernel : NULL;
    binaries->anchor = anchor;
    binaries->anchor_address = mmap->pgoff;
    binaries->kernel_end = mmap->addr + mmap->len;
  } else if (build_id.size) {
    binary = obtain_build(binaries, mmap->path, id);
  } else {
    binary = obtain_binary(binaries, mmap->path, 0);
    if (binary && !binary->carried.count && !(misc & TML_PERF_MISC_MMAP_DATA) &&
        is_anonymous(mmap->path))
      binary = obtain_jit_map(binaries, mmap->pid);
  }
  if (binary && build_id.size)
    binary->build_id = id;
  return binary;
}

/* Most programs write no such list, so it is no loss if there is none. */
static bool load_jit_map(tml_binaries *binaries, tml_binary *binary, const char *root) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s%s", root, (const char *)binary->path.data);
  if (!tml_is_regular_file(path))
    return true;
  tml_error error;
  tml_status status =
      tml_symtab_read_file(&binary->local, path, TML_JIT_MAP, binaries->options.losses, &error);
  tml_losses_add(binaries->options.losses, "perf-PID.map files that could not be read",
                 status != TML_OK && status != TML_NO_MEMORY);
  return status != TML_NO_MEMORY;
}

/* With no build id, the release decides. A 32-bit process has a library of its own. */
static bool may_have_our_vdso(const tml_binaries *binaries, const tml_area *mapping) {
  return tml_build_id_is_known(&mapping->binary->build_id) ||
         (tml_kernel_has_running_release(binaries) &&
          (mapping->start > UINT32_MAX) == (UINTPTR_MAX > UINT32_MAX));
}

static tml_program_outcome open_program(const tml_binaries *binaries, const tml_area *mapping,
                                        const char *root, tml_program *program) {
  tml_binary *binary = mapping->binary;
  if (tml_bytes_equal(binary->path, TML_TEXT("[vdso]")))
    return may_have_our_vdso(binaries, mapping)
               ? tml_program_open_vdso(program, root, &binary->build_id)
               : TML_PROGRAM_MISSING;
  /* A binary whose symbols are in the recording ran on another machine. */
  if (!tml_starts_with(binary->path, TML_TEXT("/")) || is_anonymous(binary->path) ||
      (binary->carried.count && !binaries->options.symfs))
    return TML_PROGRAM_MISSING;
  tml_program_outcome outcome =
      tml_program_open(program, root, (const char *)binary->path.data, &binary->build_id);
  if (outcome == TML_PROGRAM_MISSING && !binary->carried.count) {
    binary->problem = "not found";
    tml_losses_add(binaries->options.losses, "binaries not found for their symbols; see --symfs",
                   1);
  } else if (outcome == TML_PROGRAM_OTHER_BUILD) {
    binary->problem = "another build";
    tml_losses_add(binaries->options.losses,
                   "binaries not used for symbols, as their build id is not the recorded one", 1);
  }
  return outcome;
}

static bool load_program(tml_binaries *binaries, const tml_area *mapping, const char *root) {
  tml_binary *binary = mapping->binary;
  tml_program program = {0};
  tml_program_outcome outcome = open_program(binaries, mapping, root, &program);
  if (outcome != TML_PROGRAM_FOUND)
    return outcome != TML_PROGRAM_NO_MEMORY;
  binary->program = tml_arena_alloc(&binaries->arena, 1, sizeof program);
  if (!binary->program) {
    tml_program_close(&program);
    return false;
  }
  *binary->program = program;
  binary->dwarf.program = binary->program;
  return tml_symtab_read_elf(&binary->local, &program);
}

bool tml_binaries_load(tml_binaries *binaries, const tml_area *mapping) {
  tml_binary *binary = mapping->binary;
  const char *root = binaries->options.symfs ? binaries->options.symfs : "";
  if (binary->was_loaded)
    return true;
  binary->was_loaded = true;
  bool has_room = binary->is_jit_map ? load_jit_map(binaries, binary, root)
                                     : load_program(binaries, mapping, root);
  tml_symtab_sort(&binary->local);
  return has_room;
}

void tml_binaries_put_problems(const tml_binaries *binaries, tml_sink *out) {
  enum { MOST_NAMED = 8, LONGEST_PATH = 200 };
  size_t count = 0;
  for (uint32_t key = 0; key <= binaries->keys.count; key++) {
    const tml_binary *binary = binary_of(binaries, key);
    if (!binary || !binary->problem || count++ >= MOST_NAMED)
      continue;
    tml_bytes path = binary->path;
    tml_scan_skip(&path, path.size > LONGEST_PATH ? path.size - LONGEST_PATH : 0);
    tml_put_text(out, count > 1 ? ", " : "");
    tml_put_text(out, path.size < binary->path.size ? "..." : "");
    tml_put_printable(out, path);
    tml_put_format(out, " (%s)", binary->problem);
  }
  if (count > MOST_NAMED)
    tml_put_format(out, ", and %zu more", count - MOST_NAMED);
}

static bool name_frame(const tml_symtab *table, uint64_t address, tml_perf_frame *frame) {
  const tml_symbol *symbol = tml_symtab_find(table, address);
  if (symbol) {
    frame->function = symbol->name;
    frame->function_offset = address - symbol->start;
  }
  return symbol;
}

static bool name_from_carried(tml_binary *binary, const tml_area *mapping, uint64_t address,
                              tml_perf_frame *frame) {
  if (!binary->was_hit)
    tml_symtab_sort(&binary->carried);
  binary->was_hit = true;
  if (mapping && !mapping->is_compiled_here && binary->carried_origin != TML_FROM_ZERO)
    address += binary->carried_bias - (binary->carried_origin == TML_FROM_MAPPING
                                           ? mapping->origin
                                           : mapping->start - mapping->offset);
  return name_frame(&binary->carried, address, frame);
}

/* kallsyms lists modules and BPF programs too, but they move apart from the kernel at each boot. */
static tml_status locate_in_kernel(tml_binaries *binaries, const tml_area *mapping,
                                   uint64_t address, tml_perf_frame *frame, tml_error *error) {
  tml_binary *kernel = &binaries->kernel;
  bool in_module = mapping && mapping->binary != kernel;
  if (mapping)
    frame->binary_offset = address - mapping->origin;
  if (in_module && name_from_carried(mapping->binary, mapping, address, frame))
    return TML_OK;
  if (binaries->options.kallsyms || !name_from_carried(kernel, NULL, address, frame)) {
    tml_status status = kernel->was_loaded ? TML_OK : tml_kernel_load(binaries, error);
    if (status != TML_OK)
      return status;
    if (!in_module || !binaries->kernel_shift)
      name_frame(&kernel->local, address + binaries->kernel_shift, frame);
  }
  if (!mapping && frame->function.size)
    frame->binary = kernel->path;
  return TML_OK;
}

tml_status tml_binaries_locate(tml_binaries *binaries, uint32_t pid, const tml_area *mapping,
                               tml_perf_address address, tml_perf_frame *frame, tml_error *error) {
  *frame = (tml_perf_frame){.binary = mapping ? mapping->binary->path : TML_TEXT(""),
                            .function = TML_TEXT(""),
                            .binary_offset = address.value};
  if (address.mode == TML_PERF_CPU_MODE_KERNEL)
    return locate_in_kernel(binaries, mapping, address.value, frame, error);
  tml_binary *jit_map = (tml_binary *)(uintptr_t)tml_map_get(&binaries->jit_maps, pid);
  if (jit_map && name_from_carried(jit_map, NULL, address.value, frame))
    frame->binary = jit_map->path;
  if (!mapping || frame->function.size)
    return TML_OK;

  tml_binary *binary = mapping->binary;
  if (!binary->is_jit_map)
    frame->binary_offset += mapping->offset - mapping->start;
  if (name_from_carried(binary, mapping, address.value, frame))
    return TML_OK;
  if (!tml_binaries_load(binaries, mapping))
    return tml_fail_no_memory(error);
  name_frame(&binary->local, frame->binary_offset, frame);
  return TML_OK;
}
