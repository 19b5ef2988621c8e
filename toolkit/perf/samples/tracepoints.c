/* Tracing data is a copy of the kernel's format files, which look like this:
 *
 *   name: sched_waking
 *   ID: 358
 *   format:
 *     field:char comm[16];  offset:8;  size:16;  signed:0;
 */
#include "toolkit/perf/samples/tracepoints.h"

#include "runtime/reader.h"
#include "toolkit/perf/scan.h"

static bool scan_setting(tml_bytes *line, tml_bytes key, uint64_t *value) {
  tml_bytes setting = tml_scan_trim(tml_scan_until(line, ';'));
  return tml_scan_prefix(&setting, key) && tml_scan_number(setting, 10, value);
}

static bool has_byte(tml_bytes text, char byte) {
  return text.size && memchr(text.data, byte, text.size);
}

static bool parse_field(tml_bytes line, tml_tracepoint_field *field) {
  tml_bytes declaration = tml_scan_trim(tml_scan_until(&line, ';')), type = declaration;
  *field =
      (tml_tracepoint_field){.is_pointer = has_byte(type, '*'), .is_array = has_byte(type, '[')};
  if (type.size && type.data[type.size - 1] == ']')
    tml_scan_last(&type, '[');
  field->name = tml_scan_last(&type, ' ');
  field->is_relative = tml_scan_prefix(&type, TML_TEXT("__rel_loc "));
  field->is_elsewhere = field->is_relative || tml_scan_prefix(&type, TML_TEXT("__data_loc "));
  tml_scan_prefix(&type, TML_TEXT("const "));
  field->is_text = field->is_array && !field->is_pointer && tml_starts_with(type, TML_TEXT("char"));
  uint64_t is_signed = 0;
  if (!scan_setting(&line, TML_TEXT("offset:"), &field->offset) ||
      !scan_setting(&line, TML_TEXT("size:"), &field->size))
    return false;
  field->is_signed = scan_setting(&line, TML_TEXT("signed:"), &is_signed) && is_signed;
  return !tml_starts_with(field->name, TML_TEXT("common_"));
}

static bool add_format(tml_tracepoints *tracepoints, tml_bytes system, tml_bytes text,
                       bool is_big_endian) {
  tml_tracepoint_field fields[TML_TRACEPOINT_MAX_FIELDS];
  tml_tracepoint found = {.system = system};
  while (text.size && found.field_count < TML_COUNT(fields)) {
    tml_bytes line = tml_scan_trim(tml_scan_until(&text, '\n'));
    if (tml_scan_prefix(&line, TML_TEXT("name: ")))
      found.name = line;
    else if (tml_scan_prefix(&line, TML_TEXT("ID: ")))
      tml_scan_number(line, 10, &found.id);
    else if (tml_scan_prefix(&line, TML_TEXT("print fmt: ")))
      found.print_format = line;
    else if (tml_scan_prefix(&line, TML_TEXT("field:")))
      found.field_count += parse_field(line, &fields[found.field_count]);
  }
  for (size_t i = 0; i < found.field_count; i++)
    fields[i].is_big_endian = is_big_endian;
  void *room = tml_arena_alloc(&tracepoints->arena, found.field_count + 1, sizeof *fields);
  tml_tracepoint *kept = room ? tml_keyed_obtain(&tracepoints->by_id, found.id) : NULL;
  if (kept) {
    found.fields = memcpy(room, fields, found.field_count * sizeof *fields);
    *kept = found;
  }
  return kept;
}

/* A walk through tracing data, whose numbers are in the byte order that it states. */
typedef struct walk {
  tml_reader in;
  bool is_big_endian;
  tml_tracepoints *tracepoints; /* NULL to look for damage instead. */
  bool has_failed;
} walk;

static uint64_t read_number(walk *w, unsigned size) {
  uint64_t number = tml_read_le(&w->in, "size", size);
  return w->is_big_endian ? tml_swap(number, size) : number;
}

static tml_bytes read_text(walk *w, unsigned length_size) {
  tml_bytes text = tml_read_bytes(&w->in, "file", read_number(w, length_size));
  for (size_t i = 0; !w->tracepoints && i < text.size; i++)
    w->has_failed |= !text.data[i] || text.data[i] > 0xf4; /* UTF-8 has no such byte. */
  return text;
}

static void read_system(walk *w, tml_bytes system) {
  for (uint64_t left = read_number(w, 4); left && tml_reader_ok(&w->in) && !w->has_failed; left--) {
    tml_bytes format = read_text(w, 8);
    w->has_failed |= w->tracepoints ? !add_format(w->tracepoints, system, format, w->is_big_endian)
                                    : !tml_starts_with(format, TML_TEXT("name: "));
  }
}

static bool skip_magic(tml_bytes *tracing_data) {
  return tml_scan_prefix(tracing_data, TML_TEXT("\x17\x08\x44tracing"));
}

static void read_formats(walk *w) {
  tml_read_string(&w->in, "version", 1);
  w->is_big_endian = tml_read_u8(&w->in, "byte order");
  tml_read_u8(&w->in, "size of long");
  tml_read_u32(&w->in, "page size");
  for (int header = 0; header < 2; header++) {
    tml_read_string(&w->in, "header", 1);
    read_text(w, 8);
  }
  read_system(w, TML_TEXT("ftrace"));
  for (uint64_t left = read_number(w, 4); left && tml_reader_ok(&w->in) && !w->has_failed; left--)
    read_system(w, tml_read_string(&w->in, "system", 1));
}

bool tml_tracepoints_read(tml_tracepoints *tracepoints, tml_bytes tracing_data) {
  if (!skip_magic(&tracing_data))
    return true;
  if (!tml_arena_copy(&tracepoints->arena, &tracing_data))
    return false;
  tracepoints->by_id.item_size = sizeof(tml_tracepoint);
  walk w = {tml_reader_of(tracing_data), .tracepoints = tracepoints};
  read_formats(&w);
  return !w.has_failed;
}

/* The formats are followed by kallsyms, the strings of printk and, in later versions, the names of
 * tasks. A pipe adds padding. */
bool tml_tracing_data_is_whole(tml_bytes tracing_data) {
  if (!skip_magic(&tracing_data))
    return false;
  walk w = {tml_reader_of(tracing_data), .tracepoints = NULL};
  read_formats(&w);
  read_text(&w, 4);
  read_text(&w, 4);
  if (tml_left(&w.in) >= sizeof(uint64_t))
    tml_read_bytes(&w.in, "names", read_number(&w, 8));
  return tml_reader_ok(&w.in) && !w.has_failed && tml_left(&w.in) < sizeof(uint64_t);
}

const tml_tracepoint *tml_tracepoints_find(const tml_tracepoints *tracepoints, uint64_t id) {
  return tml_keyed_find(&tracepoints->by_id, id);
}

void tml_tracepoints_free(tml_tracepoints *tracepoints) {
  tml_keyed_free(&tracepoints->by_id);
  tml_arena_free(&tracepoints->arena);
}

static tml_bytes part_of(tml_bytes raw, uint64_t offset, uint64_t size) {
  return offset < raw.size && size <= raw.size - offset ? tml_bytes_of(raw.data + offset, size)
                                                        : TML_TEXT("");
}

static uint64_t number_in(const tml_tracepoint_field *field, tml_bytes value) {
  uint64_t number = tml_load_le(value.data, (unsigned)value.size);
  return field->is_big_endian ? tml_swap(number, (unsigned)value.size) : number;
}

tml_bytes tml_tracepoint_value(const tml_tracepoint_field *field, tml_bytes raw) {
  /* An array of no size is the last field, and takes all that is left. */
  tml_bytes value =
      part_of(raw, field->offset, field->size ? field->size : raw.size - field->offset);
  if (field->is_elsewhere && value.size == sizeof(uint32_t)) {
    uint64_t origin = field->is_relative ? field->offset + value.size : 0;
    uint64_t place = number_in(field, value);
    value = part_of(raw, origin + (place & UINT16_MAX), place >> 16);
  }
  return field->is_text ? tml_scan_until(&value, '\0') : value;
}

bool tml_tracepoint_number(const tml_tracepoint_field *field, tml_bytes raw, uint64_t *number) {
  tml_bytes value = tml_tracepoint_value(field, raw);
  if (field->is_array || field->is_elsewhere || !value.size || value.size > sizeof *number)
    return false;
  *number = number_in(field, value);
  if (field->is_signed)
    *number = (uint64_t)tml_sign_extend(*number, 8 * (unsigned)value.size);
  return true;
}

static const tml_tracepoint_field *field_named(const tml_tracepoint *tracepoint, const char *name) {
  for (size_t i = 0; i < tracepoint->field_count; i++)
    if (tml_bytes_equal(tracepoint->fields[i].name, tml_text(name)))
      return &tracepoint->fields[i];
  return NULL;
}

tml_bytes tml_tracepoint_text(const tml_tracepoint *tracepoint, const char *name, tml_bytes raw) {
  const tml_tracepoint_field *field = field_named(tracepoint, name);
  return field && field->is_text ? tml_tracepoint_value(field, raw) : TML_TEXT("");
}

bool tml_tracepoint_get(const tml_tracepoint *tracepoint, const char *name, tml_bytes raw,
                        uint64_t *number) {
  const tml_tracepoint_field *field = field_named(tracepoint, name);
  return field && tml_tracepoint_number(field, raw, number);
}
