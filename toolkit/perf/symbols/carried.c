/* simpleperf has stored symbols in three ways: as DSO and SYMBOL records, then in the feature
 * `file`, and now as protocol buffers in the feature `file2`. All three say the same things. */
#include "toolkit/perf/symbols/carried.h"

#include "runtime/reader.h"
#include "toolkit/base/protobuf.h"
#include "toolkit/perf/scan.h"
#include "toolkit/perf/symbols/lists.h"

static const tml_perf_params no_params = {0};

typedef struct placement {
  uint64_t kind; /* A TML_PERF_FILE_KIND_*. */
  uint64_t min_vaddr, offset;
  bool has_offset; /* Old recordings take min_vaddr to lie at the start of the mapping. */
} placement;

/* simpleperf records no mapping for what a JIT compiler lists in perf-PID.map. */
static bool note_jit_map(tml_binaries *binaries, tml_binary *binary) {
  tml_bytes name = binary->path;
  uint64_t pid;
  return !tml_scan_prefix(&name, TML_TEXT("perf-")) ||
         !tml_scan_number(tml_scan_until(&name, '.'), 10, &pid) ||
         tml_map_put(&binaries->jit_maps, pid, (uintptr_t)binary) == TML_OK;
}

static tml_binary *place(tml_binaries *binaries, tml_bytes path, placement at) {
  if (at.kind == TML_PERF_FILE_KIND_KERNEL)
    return &binaries->kernel;
  tml_binary *binary = tml_binaries_named(binaries, path);
  if (!binary || binary == &binaries->kernel)
    return binary;
  binary->carried_bias = at.kind == TML_PERF_FILE_KIND_DEX ? 0 : at.min_vaddr - at.offset;
  if (at.kind == TML_PERF_FILE_KIND_DEX)
    binary->carried_origin = TML_FROM_FILE;
  else if (at.kind == TML_PERF_FILE_KIND_ELF)
    binary->carried_origin = at.has_offset ? TML_FROM_FILE : TML_FROM_MAPPING;
  else
    binary->carried_origin =
        at.kind == TML_PERF_FILE_KIND_MODULE ? TML_FROM_MAPPING : TML_FROM_ZERO;
  return at.kind != TML_PERF_FILE_KIND_SYMBOL_MAP || note_jit_map(binaries, binary) ? binary : NULL;
}

static bool add_symbol(tml_binaries *binaries, tml_binary *binary, tml_bytes name, uint64_t start,
                       uint64_t size) {
  if (binary && !binary->was_hit)
    return tml_symtab_add(&binary->carried, name, start, size, 0);
  tml_losses_add(binaries->options.losses, "symbols that came too late, or for no file", 1);
  return true;
}

static bool read_file(tml_binaries *binaries, tml_perf_file_entry *file) {
  tml_binary *binary =
      place(binaries, file->path,
            (placement){file->kind, file->min_vaddr, file->min_vaddr_offset, file->extensions > 0});
  tml_perf_file_symbol symbol;
  while (binary && tml_perf_file_symbol_next(&file->symbols, &no_params, &symbol))
    if (!add_symbol(binaries, binary, symbol.name, symbol.vaddr, symbol.len))
      return false;
  return binary;
}

typedef struct proto_field {
  uint64_t number, value;
  tml_bytes bytes;
} proto_field;

/* False at the end of the message, and at damage, which the reader then shows. */
static bool next_field(tml_reader *in, proto_field *field) {
  if (!tml_reader_ok(in) || !tml_left(in))
    return false;
  uint64_t tag = tml_read_uleb(in, "tag"), wire = tag & 7;
  *field = (proto_field){.number = tag >> 3, .bytes = TML_TEXT("")};
  if (wire == TML_PROTO_VARINT)
    field->value = tml_read_uleb(in, "value");
  else if (wire == TML_PROTO_SIZED)
    field->bytes = tml_read_bytes(in, "bytes", tml_read_uleb(in, "size"));
  else
    field->value = tml_read_le(in, "value", wire == TML_PROTO_FIXED64 ? 8 : 4);
  return tml_reader_ok(in);
}

/* The last field of a number, as in all protocol buffers. Zeroed if there is none. */
static proto_field get_field(tml_bytes message, uint64_t number) {
  proto_field found = {.bytes = TML_TEXT("")}, field;
  for (tml_reader in = tml_reader_of(message); next_field(&in, &field);)
    found = field.number == number ? field : found;
  return found;
}

static bool read_file2(tml_binaries *binaries, tml_bytes message) {
  placement at = {get_field(message, TML_PERF_FILE2_FIELD_KIND).value,
                  get_field(message, TML_PERF_FILE2_FIELD_MIN_VADDR).value, 0, true};
  proto_field field =
      get_field(message, at.kind == TML_PERF_FILE_KIND_MODULE ? TML_PERF_FILE2_FIELD_MODULE
                                                              : TML_PERF_FILE2_FIELD_ELF);
  at.offset = get_field(field.bytes, TML_PERF_FILE2_PLACE_FIELD_OFFSET).value;
  tml_binary *binary = place(binaries, get_field(message, TML_PERF_FILE2_FIELD_PATH).bytes, at);
  if (!binary)
    return false;
  tml_reader in = tml_reader_of(message);
  while (next_field(&in, &field)) {
    if (field.number != TML_PERF_FILE2_FIELD_SYMBOL)
      continue;
    if (!add_symbol(binaries, binary,
                    get_field(field.bytes, TML_PERF_FILE2_SYMBOL_FIELD_NAME).bytes,
                    get_field(field.bytes, TML_PERF_FILE2_SYMBOL_FIELD_VADDR).value,
                    get_field(field.bytes, TML_PERF_FILE2_SYMBOL_FIELD_LEN).value))
      return false;
  }
  tml_losses_add(binaries->options.losses, "damaged lists of embedded symbols",
                 !tml_reader_ok(&in));
  return true;
}

/* perf files the kernel's build id under the path of its image, if it found one. */
static bool read_build_id(tml_binaries *binaries, uint16_t misc, tml_bytes path, tml_bytes id,
                          size_t size) {
  unsigned mode = misc & TML_PERF_CPU_MODE_MASK;
  if (mode == TML_PERF_CPU_MODE_GUEST_KERNEL || mode == TML_PERF_CPU_MODE_GUEST_USER)
    return true;
  tml_bytes folder = path;
  bool is_image = mode == TML_PERF_CPU_MODE_KERNEL &&
                  tml_starts_with(tml_scan_last(&folder, '/'), TML_TEXT("vmlinux"));
  tml_binary *binary = is_image ? &binaries->kernel : tml_binaries_named(binaries, path);
  if (misc & TML_PERF_MISC_BUILD_ID_SIZE && size < id.size)
    id.size = size;
  if (binary)
    binary->build_id = tml_build_id_of(id);
  return binary;
}

bool tml_binaries_read_feature(tml_binaries *binaries, const tml_perf_feature_section *section) {
  bool has_room = true;
  if (section->which == TML_PERF_FEATURE_OS_RELEASE) {
    binaries->release = section->feature_os_release.text;
    has_room = tml_arena_copy(&binaries->arena, &binaries->release);
  } else if (section->which == TML_PERF_FEATURE_ARCH) {
    binaries->architecture = section->feature_arch.text;
    has_room = tml_arena_copy(&binaries->arena, &binaries->architecture);
  } else if (section->which == TML_PERF_FEATURE_BUILD_ID) {
    tml_perf_build_id_entry_list list = section->feature_build_id.entries;
    for (tml_perf_build_id_entry id;
         has_room && tml_perf_build_id_entry_next(&list, &no_params, &id);)
      has_room = read_build_id(binaries, id.misc, id.path, id.build_id, id.build_id_size);
  } else if (section->which == TML_PERF_FEATURE_FILE) {
    tml_perf_file_entry_list list = section->feature_file.files;
    for (tml_perf_file_entry file; has_room && tml_perf_file_entry_next(&list, &no_params, &file);)
      has_room = read_file(binaries, &file);
  } else if (section->which == TML_PERF_FEATURE_FILE2) {
    tml_perf_file2_entry_list list = section->feature_file2.files;
    for (tml_perf_file2_entry file;
         has_room && tml_perf_file2_entry_next(&list, &no_params, &file);)
      has_room = read_file2(binaries, file.message);
  }
  return has_room;
}

static bool read_dso(tml_binaries *binaries, const tml_perf_dso *dso) {
  tml_binary *binary = place(binaries, dso->path, (placement){dso->kind, dso->min_vaddr, 0, false});
  return binary && tml_map_put(&binaries->by_dso_id, dso->id, (uintptr_t)binary) == TML_OK;
}

static bool read_symbol(tml_binaries *binaries, const tml_perf_symbol *symbol) {
  tml_binary *binary = (tml_binary *)(uintptr_t)tml_map_get(&binaries->by_dso_id, symbol->dso);
  return add_symbol(binaries, binary, symbol->name, symbol->addr, symbol->len);
}

static bool read_kallsyms(tml_binaries *binaries, tml_bytes text) {
  tml_source source = tml_source_of_bytes(text);
  tml_error error;
  tml_status status = tml_symtab_read_list(&binaries->kernel.carried, &source, TML_KALLSYMS,
                                           binaries->options.losses, &error);
  tml_source_free(&source);
  return status != TML_NO_MEMORY;
}

bool tml_binaries_read_record(tml_binaries *binaries, const tml_perf_record *record) {
  switch (record->which) {
  case TML_PERF_BUILD_ID:
    return read_build_id(binaries, record->misc, record->build_id.path, record->build_id.build_id,
                         record->build_id.build_id_size);
  case TML_PERF_DSO:
    return read_dso(binaries, &record->dso);
  case TML_PERF_SYMBOL:
    return read_symbol(binaries, &record->symbol);
  case TML_PERF_KERNEL_SYMBOL:
    return read_kallsyms(binaries, record->kernel_symbol.kallsyms);
  default:
    return true;
  }
}
