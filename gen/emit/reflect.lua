-- Emits a format's reflection: the tables that runtime/reflect.h describes.
local Code = require("gen.emit.code")
local emit_meaning = require("gen.timeline.emit")
local names = require("gen.names")
local scalars = require("gen.scalars")
local sizes = require("gen.sizes")
local steps = require("gen.emit.steps")

---@class Reflection
---@field format Format
---@field code Code
---@field defined table<string, string> The name of each condition and enum so far, by its text.
---@field conditions integer
---@field places table<Variant, table<string, string>> A pointer to the row of each field, by its name.

-- Where a variant's fields lie: in which struct, under which names, and on which condition.
---@class Nest
---@field type string
---@field path string
---@field prefix string
---@field note fun(name: string, index: integer)? Is told where each row goes.
---@field when string?

---@param nest { type: string, path: string }
---@param f Field
---@return string
local function slot_of(nest, f)
  local measured = f.measures
  if measured then
    return ("TML_SLOT(%s, %s%s.%s)"):format(
      nest.type,
      nest.path,
      names.path(measured),
      measured.kind == "list" and "count" or "size"
    )
  elseif f.home == "self" then
    return ("TML_WHOLE(%s)"):format(nest.type)
  end
  return ("TML_SLOT(%s, %s%s)"):format(nest.type, nest.path, names.path(f))
end

---@param format Format
---@param param Field
---@return string
local function param_slot(format, param)
  return ("TML_SLOT(%s, %s)"):format(names.public(format, "params"), names.path(param))
end

-- Defines the chain of conditions for some terms, once, and returns a pointer to it.
---@param reflection Reflection
---@param nest Nest
---@param terms Term[]
---@return string?
local function condition_of(reflection, nest, terms)
  local format, outer = reflection.format, nest.when
  for _, term in ipairs(terms) do
    local values, of_params = steps.term_values(format, term), term.subject.home == "param"
    values = (term.test == "has" or term.test == "lacks") and { table.concat(values, " | ") }
      or values
    local place = { type = nest.type, path = nest.path }
    for _, holder in ipairs(term.holders or {}) do
      place.path = place.path .. names.path(holder) .. "."
    end
    local text = ("{TML_%s, %s, %s, %d, (const uint64_t[]){%s}, %s}"):format(
      term.test:upper(),
      of_params,
      of_params and param_slot(format, term.subject) or slot_of(place, term.subject),
      #values,
      table.concat(values, ", "),
      outer or "NULL"
    )
    if not reflection.defined[text] then
      reflection.conditions = reflection.conditions + 1
      reflection.defined[text] = "when_" .. reflection.conditions
      reflection.code:paragraph(
        ("static const tml_condition %s = %s;"):format(reflection.defined[text], text)
      )
    end
    outer = "&" .. reflection.defined[text]
  end
  return outer
end

-- Defines an enum's names, once.
---@param reflection Reflection
---@param enum Enum
---@return string
local function names_of(reflection, enum)
  local table_name = "names_of_" .. enum.name
  if not reflection.defined[table_name] then
    reflection.defined[table_name] = table_name
    reflection.code:add(("static const tml_named_value %s[] = {"):format(table_name))
    for _, name in ipairs(enum.names) do
      reflection.code:add(
        ('{"%s", %s},'):format(name, names.constant(reflection.format, enum.name, name))
      )
    end
    reflection.code:paragraph("{NULL, 0},\n};")
  end
  return table_name
end

---@param f Field
---@return string?
local function show_of(f)
  if f.show then
    return f.show ~= "number" and f.show:upper() or nil
  elseif f.enum then
    return f.enum.is_flags and "HEX" or "NAME"
  end
  local scalar = f.scalar or f.unit and f.unit.scalar
  return scalar
      and scalar.class == "unsigned"
      and (f.holds == "address" or f.holds == "memory")
      and "HEX"
    or nil
end

---@param reflection Reflection
---@param nest Nest
---@param f Field
---@return string
local function field_row(reflection, nest, f)
  local format, length, show = reflection.format, f.length or {}, show_of(f)
  local mask = length.how == "popcount" and length.field
  local is_of_records = f.has_records or f.has_records == nil and f.unit and f.unit.kind == "frame"
  local kind = f.measures and "length" or f.kind == "number" and f.scalar.class or f.kind
  local parts = {
    ('"%s%s", TML_FIELD_%s, %s, %s'):format(
      nest.prefix,
      f.name,
      kind:upper(),
      slot_of(nest, f),
      Code.number(f.kind == "number" and scalars.max(f) or scalars.max_length(f))
    ),
  }
  for _, pair in ipairs({
    { "optional", f.optional and "true" },
    { "exact", length.how == "fixed" and not f.nul and "true" },
    {
      "popcount",
      mask and (mask.home == "param" and param_slot(format, mask) or slot_of(nest, mask)),
    },
    { "popcount_of_params", mask and mask.home == "param" and "true" },
    { "means", f.means and "TML_MEANS_" .. f.means:upper() },
    { "has_records", is_of_records and "true" },
    { "has_default", f.default and "true" },
    { "show", show and "TML_SHOW_" .. show },
    { "holds", f.holds and "TML_HOLDS_" .. f.holds:upper() },
    { "table", f.index and Code.string(f.index) },
    { "names", f.enum and names_of(reflection, f.enum) },
    { "item", f.kind == "list" and "&" .. names.public(format, f.unit.name) .. "_type" },
    { "when", condition_of(reflection, nest, f.terms) },
  }) do
    parts[#parts + 1] = pair[2] and (".%s = %s"):format(pair[1], pair[2]) or nil
  end
  return "{TML_FIELD("
    .. parts[1]
    .. ")"
    .. (#parts > 1 and ", " or "")
    .. table.concat(parts, ", ", 2)
    .. "},"
end

---@param nest Nest
---@param name string
---@return string
local function span_row(nest, name)
  return ('{TML_FIELD("%s%s", TML_FIELD_%s, TML_SLOT(%s, %s%s), UINT64_MAX)%s},'):format(
    nest.prefix,
    name,
    name:upper(),
    nest.type,
    nest.path,
    name,
    nest.when and ", .when = " .. nest.when or ""
  )
end

-- Adds a row for each stored field, and for those of nested groups in line.
---@param reflection Reflection
---@param nest Nest
---@param variant Variant
---@param rows string[]
local function add_rows(reflection, nest, variant, rows)
  for _, f in ipairs(variant.fields) do
    if f.kind == "group" then
      local inner = {
        type = nest.type,
        path = nest.path .. names.path(f) .. ".",
        prefix = nest.prefix .. f.name .. ".",
        note = nest.note,
        when = condition_of(reflection, nest, f.terms),
      }
      add_rows(reflection, inner, f.unit.variants[1], rows)
    elseif f.home ~= "local" or (f.show and f.measures and not f.measures.nul) then
      nest.note(nest.prefix .. f.name, #rows)
      table.insert(rows, field_row(reflection, nest, f))
    end
  end
  rows[#rows + 1] = variant.region and span_row(nest, "tail") or nil
end

-- Defines a variant's fields, and returns its row among the layouts.
---@param reflection Reflection
---@param variant Variant
---@return string
local function layout_row(reflection, variant)
  local unit = variant.unit
  if variant.is_rejected then
    return "{.name = NULL},"
  end
  local nest, rows = { type = names.unit_type(reflection.format, unit), path = "", prefix = "" }, {}
  local fields, places = "fields_of_" .. names.snake(variant.name), {}
  function nest.note(name, index)
    places[name] = ("&%s[%d]"):format(fields, index)
  end
  reflection.places[variant] = places
  add_rows(reflection, nest, variant, rows)
  rows[#rows + 1] = unit.public and span_row(nest, "verbatim") or nil
  local when = condition_of(reflection, nest, variant.terms)
  reflection.code:paragraph(
    ("static const tml_field %s[] = {\n%s\n};"):format(fields, table.concat(rows, "\n"))
  )
  return ('{TML_LAYOUT("%s", %s)%s%s%s%s%s},'):format(
    variant.in_text or variant.name,
    fields,
    when and ", .when = " .. when or "",
    variant.defines and ", .defines = " .. Code.string(variant.defines.name) or "",
    variant.outer and ", .outer = true" or "",
    variant.order and ", .sets_order = true" or "",
    variant.span and ", .span = " .. slot_of(nest, variant.span) or ""
  )
end

---@param reflection Reflection
---@param unit Unit
local function emit_unit(reflection, unit)
  local format, code, rows = reflection.format, reflection.code, {}
  for i, variant in ipairs(unit.variants) do
    rows[i] = layout_row(reflection, variant)
  end
  local holes = {
    id = names.snake(unit.name),
    name = names.public(format, unit.name),
    type = names.unit_type(format, unit),
    params = names.public(format, "params"),
    label = unit.name,
    shape = unit.kind:upper(),
    rows = table.concat(rows, "\n"),
  }
  local members = { unit.has_tail and ".tail = TML_SLOT(${type}, tail),\n" or nil }
  holes.takes_all = unit == format.file and sizes.takes_all(unit) and ".takes_all = true,\n" or ""
  code:paragraph("static const tml_layout layouts_of_${id}[] = {\n${rows}\n};", holes)
  if unit.public then
    table.insert(
      members,
      ".verbatim = TML_SLOT(${type}, verbatim),\n.decode = any_decode_${id},\n.encode = any_encode_${id},\n"
    )
    code:paragraph(
      [[
      static tml_status any_decode_${id}(tml_reader *in, const void *params, void *record) {
        return ${name}_decode(in, (const ${params} *)params, (${type} *)record);
      }

      static tml_status any_encode_${id}(tml_writer *out, const void *params, const void *record) {
        return ${name}_encode(out, (const ${params} *)params, (const ${type} *)record);
      }
    ]],
      holes
    )
  end
  if unit == format.file then
    table.insert(members, ".decode_many = any_many_${id},\n")
    code:paragraph(
      [[
      static size_t any_many_${id}(tml_reader *in, const void *params, void *records, size_t *sizes, size_t max) {
        return ${name}_decode_many(in, (const ${params} *)params, (${type} *)records, sizes, max);
      }
    ]],
      holes
    )
  end
  if unit.counted or unit.fills_rest then
    table.insert(members, ".next = any_next_${id},\n")
    code:paragraph(
      [[
      static bool any_next_${id}(tml_list *list, const void *params, void *item) {
        ${name}_list typed = {list->count, (const ${type} *)list->items, list->wire};
        bool found = ${name}_next(&typed, (const ${params} *)params, (${type} *)item);
        *list = (tml_list){typed.count, typed.items, typed.wire};
        return found;
      }
    ]],
      holes
    )
  end
  holes.members = Code.fill(table.concat(members), holes)
  code:paragraph(
    [[
    TML_STATIC_ASSERT(sizeof(${type}) <= sizeof(tml_any), "a tml_any must hold it");

    const tml_type ${name}_type = {
      .name = "${label}",
      .shape = TML_SHAPE_${shape},
      ${takes_all}.size = sizeof(${type}),
      .layout_count = TML_COUNT(layouts_of_${id}),
      .layouts = layouts_of_${id},
      ${members}};
  ]],
    holes
  )
end

-- The members of a tml_header that are not 0. Like all here they are in order, as C++ asks.
---@param header Header
---@return string[]
local function header_members(header)
  ---@param part "prefix"|"suffix"
  ---@return string?
  local function bytes(part)
    local text = header[part]
    return text ~= ""
        and (".%s = {(const uint8_t *)%s, %d},"):format(part, Code.string(text), #text)
      or nil
  end
  local lines = { bytes("prefix") }
  local digits = header.digits == "decimal" and "DECIMAL" or header.digits:upper() .. "_ENDIAN"
  lines[#lines + 1] = header.size > 0
      and (".version_size = %d,\n.version_digits = TML_%s,"):format(header.size, digits)
    or nil
  lines[#lines + 1] = bytes("suffix")
  return lines
end

---@param code Code
---@param format Format
local function emit_format(code, format)
  local header, lines, has_spans = format.header, {}, false
  if #format.versions > 0 then
    table.insert(
      lines,
      (".version_count = %d,\n.versions = (const uint32_t[]){%s},"):format(
        #format.versions,
        table.concat(format.versions, ", ")
      )
    )
  end
  for _, variant in ipairs(format.file and format.file.variants or {}) do
    has_spans = has_spans or variant.span ~= nil
  end
  local members = header_members(header)
  lines[#lines + 1] = members[1] and ".header = {\n" .. table.concat(members, "\n") .. "\n},"
  lines[#lines + 1] = format.file
    and (".file = &%s_type,"):format(names.public(format, format.file.name))
  lines[#lines + 1] = has_spans and ".has_spans = true," or nil
  lines[#lines + 1] = header.unit and ".is_extended = true,"
  lines[#lines + 1] = format.keeps_its_version and ".keeps_its_version = true," or nil
  lines[#lines + 1] = format.order and (".order = %s,"):format(param_slot(format, format.order))
  lines[#lines + 1] = format.packet and ".has_packets = true,"
  local opening = "const tml_format ${symbol} = {"
  if header.unit then
    opening = "const tml_extended_format ${symbol}_extended = {\n.format = {"
    table.insert(lines, ("},\n.header = &%s_type,"):format(names.public(format, "params")))
  end
  table.insert(lines, "};")
  code:add(opening .. "\n.name = ${name},\n.label = ${label},\n${rest}", {
    symbol = names.public(format, "format"),
    name = Code.string(format.name),
    label = Code.string(format.label),
    rest = table.concat(lines, "\n"),
  })
end

---@param reflection Reflection
---@return Reflected
local function lend(reflection)
  ---@param unit Unit
  ---@return Nest
  local function nest_of(unit)
    return { type = names.unit_type(reflection.format, unit), path = "", prefix = "" }
  end
  return {
    condition = function(unit, terms)
      return condition_of(reflection, nest_of(unit), terms)
    end,
    -- A length that no text shows has no row in its layout, so it gets one of its own.
    field = function(leaf)
      local places = reflection.places[leaf.owner]
      if not places[leaf.name] then
        local name = ("length_%s_of_%s"):format(leaf.name, names.snake(leaf.owner.name))
        local row = field_row(reflection, nest_of(leaf.owner.unit), leaf.field)
        reflection.code:add(("static const tml_field %s = %s;"):format(name, row:sub(1, -2)))
        places[leaf.name] = "&" .. name
      end
      return places[leaf.name]
    end,
  }
end

---@param format Format
---@return string
local function emit_reflection(format)
  local code = Code.file(format, "Reflection: the name, place and role of every field.")
  code:paragraph('#include "${name}.h"', { name = format.name })
  if format.timeline then
    code:paragraph('#include "runtime/timeline/meaning.h"')
  end
  local reflection = { format = format, code = code, defined = {}, conditions = 0, places = {} }
  for _, unit in ipairs(format.units) do
    emit_unit(reflection, unit)
  end
  emit_format(code, format)
  if format.timeline then
    emit_meaning(code, format, lend(reflection))
  end
  return code:text()
end

return emit_reflection
