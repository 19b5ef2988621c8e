/* Directives have no bytes of their own, so no spec describes them. This reflection lets the one
 * printer and the one parser serve them all the same. */
#include "toolkit/perf/text/directives.h"

#define NUMBER(name, member, max)                                                                  \
  TML_FIELD(name, TML_FIELD_UNSIGNED, TML_SLOT(tml_perf_directive, member), max)
#define CHOICE(name, member, max, values)                                                          \
  NUMBER(name, member, max), .show = TML_SHOW_NAME, .names = (values)
#define BYTES(name, member)                                                                        \
  TML_FIELD(name, TML_FIELD_BYTES, TML_SLOT(tml_perf_directive, member), UINT64_MAX)

static const tml_named_value forms[] = {{"FILE", false}, {"PIPE", true}, {NULL, 0}};
static const tml_named_value magics[] = {{"PERFILE2", false}, {"PERFFILE", true}, {NULL, 0}};
static const tml_named_value parts[] = {
    {"IDS", TML_PERF_PART_IDS},
    {"ATTRS", TML_PERF_PART_ATTRS},
    {"EVENT_NAMES", TML_PERF_PART_EVENT_NAMES},
    {"DATA", TML_PERF_PART_DATA},
    {"FEATURE", TML_PERF_PART_FEATURE},
    {NULL, 0},
};

static const tml_field header[] = {
    {CHOICE("form", is_pipe, true, forms)},
    {CHOICE("magic", layout.has_old_magic, true, magics)},
    {NUMBER("big_endian", is_big_endian, true), .optional = true},
    {NUMBER("narrow_bitmap", layout.has_narrow_bitmap, true), .optional = true},
    {NUMBER("no_bitmap", layout.lacks_bitmap, true), .optional = true},
    {NUMBER("entry_size", layout.entry_size, UINT64_MAX), .optional = true},
    {BYTES("tail", layout.header_tail)},
};
static const tml_field place[] = {
    {CHOICE("part", part.kind, TML_PERF_PART_FEATURE, parts)},
    {NUMBER("index", part.index, UINT32_MAX), .optional = true},
};
static const tml_field pin[] = {
    {CHOICE("part", part.kind, TML_PERF_PART_FEATURE, parts)},
    {NUMBER("index", part.index, UINT32_MAX), .optional = true},
    {NUMBER("offset", part.offset, UINT64_MAX)},
};
static const tml_field bytes[] = {{BYTES("bytes", part.bytes)}};
static const tml_field attr_size[] = {
    {NUMBER("event", stated.event, UINT32_MAX)},
    {NUMBER("size", stated.size, UINT32_MAX)},
};

static const tml_layout layouts[] = {
    [TML_PERF_DIRECTIVE_HEADER] = {TML_LAYOUT("HEADER", header)},
    [TML_PERF_DIRECTIVE_EVENT_NAMES] = {TML_LAYOUT("EVENT_NAMES", bytes)},
    [TML_PERF_DIRECTIVE_DATA] = {.name = "DATA"},
    [TML_PERF_DIRECTIVE_END] = {.name = "END"},
    [TML_PERF_DIRECTIVE_PLACE] = {TML_LAYOUT("PLACE", place)},
    [TML_PERF_DIRECTIVE_PIN] = {TML_LAYOUT("PIN", pin)},
    [TML_PERF_DIRECTIVE_GAP] = {TML_LAYOUT("GAP", bytes)},
    [TML_PERF_DIRECTIVE_ATTR_SIZE] = {TML_LAYOUT("ATTR_SIZE", attr_size)},
};

const tml_type tml_perf_directive_type = {
    .name = "directive",
    .shape = TML_SHAPE_FRAME,
    .size = sizeof(tml_perf_directive),
    .layout_count = TML_COUNT(layouts),
    .layouts = layouts,
};
