-- Emits a format's reference in Markdown: its header, records, fields, enums and tables.
local Code = require("gen.emit.code")
local names = require("gen.names")
local words = require("gen.words")

local LEGEND = [[
Fields are in wire order. `u8` to `u64`, `i8` to `i64`, `f32` and `f64` are little-endian, unless they
end in `be`. `uleb` is unsigned LEB128, and `zigzag` a signed number in zigzag LEB128. `[n]` is a count.]]

-- Escapes a spec's text, so that none of it becomes Markdown.
---@param text string?
---@return string
local function plain(text)
  return ((text or ""):gsub("[\\`*_<>|#&[%]]", "\\%0"))
end

---@param name string
---@return string
local function link(name)
  return ("[%s](#%s)"):format(plain(name), name:lower())
end

---@param page string[]
---@param heads string[]
---@param rows string[][]
local function add_table(page, heads, rows)
  local lines = { "| " .. table.concat(heads, " | ") .. " |", ("|---"):rep(#heads) .. "|" }
  for _, row in ipairs(rows) do
    table.insert(lines, "| " .. table.concat(row, " | ") .. " |")
  end
  page[#page + 1] = #rows > 0 and table.concat(lines, "\n") or nil
end

---@param f Field
---@return string
local function meaning(f)
  local region, notes = f.region, { f.doc and plain(f.doc) }
  for _, note in ipairs({
    f.constant and ("Always %s."):format(words.number(f.constant)) or false,
    f.measures and ("The length of `%s`."):format(f.measures.name) or false,
    region and ("%s of the sized fields, in %s."):format(
      region.parts[2] == f and "The high bits of the length" or "The length",
      region.unit > 1 and ("units of %d bytes"):format(region.unit) or "bytes"
    ) or false,
    f.delta and ("The change in `%s`."):format(f.delta) or false,
    f.index and ("An id in [%s](#tables)."):format(plain(f.index)) or false,
    f.enum and ("%s of %s."):format(f.enum.is_flags and "Any" or "One", link(f.enum.name)) or false,
    f.unit and not f.unit.scalar and ("See %s."):format(link(f.unit.name)) or false,
    f.padded and ("%s to %d bytes."):format(f.either and "May be padded" or "Padded", f.padded)
      or false,
    f.max and ("At most %s."):format(words.number(f.max)) or false,
    f.default and ("If absent, %s."):format(plain(words.default(f))) or false,
    f.holds and ("Holds: %s."):format(f.holds) or false,
  }) do
    notes[#notes + 1] = note or nil
  end
  return table.concat(notes, " ")
end

---@param page string[]
---@param variant Variant
local function add_fields(page, variant)
  local rows, sized = {}, {}
  for _, step in ipairs(variant.steps) do
    local f = step.field
    if f then
      table.insert(rows, {
        "`" .. f.name .. "`",
        "`" .. words.type(f) .. "`",
        plain(words.terms(f.terms)),
        meaning(f),
      })
      sized[#sized + 1] = variant.region and variant.region.holds[f] and f.name or nil
    end
  end
  add_table(page, { "Field", "Type", "Only if", "Meaning" }, rows)
  if #sized > 0 then
    local trailer = variant.region.trailer
    table.insert(
      page,
      ("The sized fields are `%s` to `%s`%s."):format(
        sized[1],
        sized[#sized],
        trailer and ", which is found from their end" or ""
      )
    )
  end
end

---@param page string[]
---@param frame Unit
local function add_frame(page, frame)
  local rows, records = {}, { table.unpack(frame.variants, 2) }
  for i, variant in ipairs(records) do
    rows[i] = {
      link(variant.name),
      plain(words.marks(variant)),
      plain(words.terms(variant.terms)),
      plain(variant.doc),
    }
  end
  table.insert(
    page,
    frame.keeps_unknown and "A record that is not listed is kept as it is."
      or "A record that is not listed is an error."
  )
  add_table(page, { "Record", "Known by", "Only if", "Meaning" }, rows)
  for _, variant in ipairs(records) do
    table.insert(page, "### " .. plain(variant.name))
    table.insert(page, plain(variant.doc))
    add_fields(page, variant)
  end
end

---@param page string[]
---@param format Format
local function add_file(page, format)
  local header, parts = format.header, {}
  local version = header.digits == "decimal" and "%d decimal digits"
    or header.size == 1 and "%d byte"
    or "%d " .. header.digits .. "-endian bytes"
  for i, magic in ipairs({ header.prefix, header.suffix }) do
    parts[#parts + 1] = magic ~= "" and ("`%s`"):format((Code.string(magic):gsub("`", "\\140")))
      or nil
    parts[#parts + 1] = i == 1
        and header.size > 0
        and "the version in " .. version:format(header.size)
      or nil
  end
  parts[#parts + 1] = format.file and ("any number of %s"):format(link(format.file.name)) or nil
  if format.packet then
    parts[#parts] = "the fields of " .. link(format.packet.name) .. ", then " .. parts[#parts]
  end
  page[#page + 1] = #format.versions > 0 and ("Versions: %s."):format(words.list(format.versions))
    or nil
  page[#page + 1] = #parts > 0
      and ("A file %s %s."):format(
        format.packet and "is packets in any order, each of which is" or format.file and "is" or "starts with",
        table.concat(parts, ", then ")
      )
    or nil
end

---@param page string[]
---@param format Format
local function add_context(page, format)
  local params, tables = {}, {}
  for i, param in ipairs({ table.unpack(format.params, 2) }) do
    params[i] = { "`" .. param.name .. "`", "`" .. words.type(param) .. "`", meaning(param) }
  end
  for i, entry in ipairs(format.tables) do
    tables[i] = {
      plain(entry.name),
      link(entry.record.name),
      "`" .. entry.key.name .. "`",
      entry.value and "`" .. entry.value.name .. "`" or "",
    }
  end
  page[#page + 1] = #params > 0
      and "## Params\n\nWhat a decoder must be told, since a record's bytes do not say it."
    or nil
  add_table(page, { "Param", "Type", "Meaning" }, params)
  page[#page + 1] = #tables > 0 and "## Tables" or nil
  add_table(page, { "Table", "Defined by", "Key", "Value" }, tables)
end

---@param page string[]
---@param enum Enum
local function add_enum(page, enum)
  local rows = {}
  for i, name in ipairs(enum.names) do
    rows[i] = {
      "`" .. name .. "`",
      enum.is_flags and ("0x%x"):format(enum.values[name]) or words.number(enum.values[name]),
    }
  end
  table.insert(page, "## " .. plain(enum.name))
  page[#page + 1] = enum.doc and plain(enum.doc)
  add_table(page, { "Name", enum.is_flags and "Mask" or "Value" }, rows)
end

---@param format Format
---@return string
local function emit_reference(format)
  local origin = Code.file(format, "").lines[1]:sub(3, -3):gsub("[<>]", "_")
  local page = {
    "<!--" .. origin .. "-->",
    ("# The %s format"):format(plain(format.name)),
    format.doc and plain(format.doc),
  }
  add_file(page, format)
  table.insert(page, LEGEND)
  add_context(page, format)
  for i = #format.units, 1, -1 do
    local unit = format.units[i]
    if not unit.scalar then
      table.insert(page, "## " .. plain(unit.name))
      table.insert(
        page,
        (("%s In C: `%s`."):format(plain(unit.doc), names.unit_type(format, unit)):gsub("^ ", ""))
      )
      if unit.kind == "frame" then
        add_frame(page, unit)
      else
        add_fields(page, unit.variants[1])
      end
    end
  end
  for _, enum in ipairs(format.enums) do
    add_enum(page, enum)
  end
  return table.concat(page, "\n\n") .. "\n"
end

return emit_reference
