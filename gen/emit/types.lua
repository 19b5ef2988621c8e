-- Emits a format's public header: constants, structs and calls.
local Code = require("gen.emit.code")
local names = require("gen.names")
local words = require("gen.words")
local unpack = require("gen.emit.unpack")

---@param code Code
---@param doc string?
local function add_doc(code, doc)
  if doc then
    code:add(Code.comment(doc))
  end
end

---@param code Code
---@param format Format
---@param enum Enum
local function emit_enum(code, format, enum)
  add_doc(code, enum.doc)
  local is_small = not enum.is_flags and #enum.names > 0
  for _, value in pairs(enum.values) do
    is_small = is_small and math.ult(value, 1 << 31)
  end
  local lines = {}
  for i, name in ipairs(enum.names) do
    local pattern = is_small and "%s = %d," or "#define %s UINT64_C(0x%x)"
    lines[i] = pattern:format(names.constant(format, enum.name, name), enum.values[name])
  end
  code:paragraph((is_small and "enum {\n%s\n};" or "%s"):format(table.concat(lines, "\n")))
end

-- What a member's comment says: the spec's words, then what its value refers to and when it counts.
---@param format Format
---@param f Field
---@return string
local function describe(format, f)
  local notes = { f.doc }
  if f.index then
    table.insert(notes, ("An id in the table of %s."):format(f.index))
  elseif f.enum then
    table.insert(notes, names.constant(format, f.enum.name) .. "_*.")
  end
  if #f.terms > 0 then
    local otherwise = f.default and "; otherwise " .. words.default(f) or ""
    table.insert(notes, ("Only if %s%s."):format(words.terms(f.terms), otherwise))
  end
  return table.concat(notes, " ")
end

---@param code Code
---@param format Format
---@param members Field[]
local function emit_members(code, format, members)
  for _, f in ipairs(members) do
    local declaration, notes =
      ("%s %s;"):format(names.field_type(format, f), names.member(f.name)), describe(format, f)
    local joint = #declaration + #notes < 90 and "%s %s" or nil
    code:add(
      notes == "" and declaration
        or joint and joint:format(declaration, Code.comment(notes))
        or Code.comment(notes) .. "\n" .. declaration
    )
  end
end

---@param code Code
---@param unit Unit
local function emit_spans(code, unit)
  if unit.has_tail then
    code:add("tml_bytes tail; /* Bytes within its length that no field explains. */")
  end
  if unit.public then
    code:add(
      "tml_bytes verbatim; /* Its bytes, if oddly spelt. Encoded in its stead while it is unedited. */"
    )
  end
end

---@param variant Variant
---@return boolean
local function has_struct(variant)
  return #variant.members > 0 and not variant.is_rejected
end

-- The wire numbers of a frame's records, for the tags that are `exported`.
---@param code Code
---@param format Format
---@param frame Unit
local function emit_tags(code, format, frame)
  local lines = {}
  for _, variant in ipairs(frame.variants) do
    for _, f in ipairs(variant.fields) do
      lines[#lines + 1] = f.is_exported
          and f.constant
          and ("#define %s %s"):format(
            names.constant(format, variant.name, f.name),
            Code.number(f.constant)
          )
        or nil
    end
  end
  if #lines > 0 then
    code:paragraph(table.concat(lines, "\n"))
  end
end

---@param code Code
---@param format Format
---@param frame Unit
local function emit_frame(code, format, frame)
  local holes = { type = names.unit_type(format, frame) }
  code:add("typedef enum ${type}_which {", holes)
  for _, variant in ipairs(frame.variants) do
    local doc = variant.is_rejected and "No record: what a zeroed struct is." or assert(variant.doc)
    code:add(
      Code.comment(
        #variant.terms > 0 and ("%s Only if %s."):format(doc, words.terms(variant.terms)) or doc
      )
    )
    code:add(names.constant(format, variant.name) .. ",")
  end
  code:paragraph("} ${type}_which;", holes)
  emit_tags(code, format, frame)

  local arms = {}
  for _, variant in ipairs(frame.variants) do
    if has_struct(variant) then
      local type = names.public(format, variant.name)
      add_doc(code, variant.doc)
      code:add("typedef struct " .. type .. " {")
      emit_members(code, format, variant.members)
      code:paragraph("} " .. type .. ";")
      table.insert(arms, ("%s %s;"):format(type, names.variant_member(variant)))
    end
  end

  add_doc(code, frame.doc)
  code:add("typedef struct ${type} {\nuint32_t which; /* A ${type}_which. */", holes)
  emit_members(code, format, frame.members)
  if #arms > 0 then
    code:add("union {\n" .. table.concat(arms, "\n") .. "\n};")
  end
  emit_spans(code, frame)
  code:paragraph("} ${type};", holes)
end

---@param code Code
---@param format Format
local function emit_params(code, format)
  local versions = #format.versions > 0 and "One of " .. table.concat(format.versions, ", ") .. "."
    or format.order == format.params[1] and "The byte order: TML_LITTLE_ENDIAN or TML_BIG_ENDIAN."
    or "Always 0."
  code:add("uint32_t version; " .. Code.comment(versions))
  for _, param in ipairs({ table.unpack(format.params, 2) }) do
    emit_members(code, format, { not param.of_header and param or nil })
  end
end

---@param code Code
---@param format Format
---@param group Unit
local function emit_group(code, format, group)
  add_doc(code, group.doc)
  code:add("typedef struct " .. names.unit_type(format, group) .. " {")
  if group == format.header.unit then
    emit_params(code, format)
  end
  emit_members(code, format, group.variants[1].members)
  emit_spans(code, group)
  code:paragraph("} " .. names.unit_type(format, group) .. ";")
end

local LIST = [[
  /* To build a list, set `count` and `items`. A decoded one keeps its items encoded, in `wire`. */
  typedef struct ${name}_list {
    size_t count;
    const ${type} *items;
    tml_bytes wire;
  } ${name}_list;
]]

local NEXT = [[
  /* Takes the first item off a list of either kind, so pass a copy. False when none is left. */
  bool ${name}_next(${name}_list *list, const ${params} *params, ${type} *item);
]]

---@param code Code
---@param format Format
---@param unit Unit
local function emit_calls(code, format, unit)
  local holes = {
    name = names.public(format, unit.name),
    type = names.unit_type(format, unit),
    params = names.public(format, "params"),
  }
  if unit.public then
    code:add(
      [[
      /* Fills `r`, whose strings and lists borrow the bytes. Absent fields are 0, or their default. See `in->fault`. */
      TML_MUST_USE tml_status ${name}_decode(tml_reader *in, const ${params} *params, ${type} *r);

      /* Appends all of `r` or nothing. Derives lengths, ignores absent fields. See `out->fault`. */
      TML_MUST_USE tml_status ${name}_encode(tml_writer *out, const ${params} *params, const ${type} *r);
    ]],
      holes
    )
    code:add("")
  end
  if unit == format.file then
    code:paragraph(
      [[
      /* The fast way. Returns how many records it decoded, and gives the bytes that each took. */
      /* It stops, with no fault, before one that is outer, oddly spelt, cut or invalid. */
      size_t ${name}_decode_many(tml_reader *in, const ${params} *params, ${type} *r, size_t *sizes, size_t max);
    ]],
      holes
    )
    unpack.declare(code, format)
  end
  if unit.counted or unit.fills_rest then
    code:paragraph((unit.depth and "" or LIST .. "\n") .. NEXT, holes)
  end
  local scalar = unit.scalar
  if scalar and scalar.size and scalar.class ~= "float" then
    holes.caveat = format.order
        and not scalar.big
        and scalar.size > 1
        and " For big-endian data, use `_next`."
      or ""
    holes.load = ("tml_load_le(list->wire.data + %d * index, %d)"):format(scalar.size, scalar.size)
    holes.load = scalar.big and ("tml_swap(%s, %d)"):format(holes.load, scalar.size) or holes.load
    code:paragraph(
      [[
      /* `index` must be below the count.${caveat} */
      static inline ${type} ${name}_at(const ${name}_list *list, size_t index) {
        return list->items ? list->items[index] : (${type})${load};
      }
    ]],
      holes
    )
  end
  code:paragraph("extern const tml_type ${name}_type;", holes)
end

---@param format Format
---@param is_internal boolean? A library that links the codec is not to export it.
---@return string
local function emit_types(format, is_internal)
  local code = Code.file(format, format.doc or "The format's types and calls.")
  local holes = {
    guard = names.constant(format, "h"),
    params = names.public(format, "params"),
    format = names.public(format, "format"),
  }
  code:paragraph(
    [[
    #ifndef ${guard}
    #define ${guard}

    #include "runtime/reflect.h"

    #if TML_RUNTIME_INTERFACE != 1
    #error "This codec was generated for another tracemill runtime. Generate it again."
    #endif
  ]],
    holes
  )
  if not is_internal then
    code:paragraph("TML_BEGIN_PUBLIC")
  end
  for _, enum in ipairs(format.enums) do
    emit_enum(code, format, enum)
  end

  code:add("/* What a record's bytes do not say. */")
  if format.header.unit then
    code:paragraph("typedef struct ${params} ${params};", holes)
  else
    code:add("typedef struct ${params} {", holes)
    emit_params(code, format)
    code:paragraph("} ${params};", holes)
  end

  for _, unit in ipairs(format.units) do
    if unit.depth then
      local type = names.unit_type(format, unit)
      code:paragraph("typedef struct ${type} ${type};\n\n" .. LIST, { name = type, type = type })
    end
  end
  for _, unit in ipairs(format.units) do
    if unit.kind ~= "scalar" then
      (unit.kind == "frame" and emit_frame or emit_group)(code, format, unit)
    end
    emit_calls(code, format, unit)
  end
  code:paragraph(
    format.header.unit
        and "extern const tml_extended_format ${format}_extended;\n#define ${format} (${format}_extended.format)"
      or "extern const tml_format ${format};",
    holes
  )
  if format.timeline then
    code:add("/* What the records mean: their running values, clock and timeline. */")
    code:paragraph(("extern const struct tml_meaning %s;"):format(names.public(format, "meaning")))
  end
  code:add(is_internal and "#endif" or "TML_END_PUBLIC\n#endif")
  return code:text()
end

return emit_types
