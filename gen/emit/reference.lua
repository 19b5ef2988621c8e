-- Emits a format's reference in Markdown: its header, records, fields, tables, timeline and enums.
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
      words.part(f):gsub("^t", "T"),
      words.unit(region)
    ) or false,
    f.repeats and not f.constant and ("The same as `%s`."):format(f.repeats.name) or false,
    f.escape and ("If it is %s, its long form follows."):format(words.number(f.escape.value))
      or false,
    f.sets and ("The new value of `%s`."):format(f.sets) or false,
    f.wraps and ("The low bits of `%s`."):format(f.wraps) or false,
    f.means == "reserved" and "Reserved." or false,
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
    if step.op == "align" then
      local zeros = ("Zeros, up to a multiple of %s."):format(words.alignment(step))
      table.insert(rows, { "", "", plain(words.terms(step.terms)), zeros })
    elseif f then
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
  parts[#parts + 1] = header.unit and "the fields of " .. link(header.unit.name)
  parts[#parts + 1] = format.file and ("any number of %s"):format(link(format.file.name)) or nil
  if format.packet then
    parts[#parts] = "the fields of " .. link(format.packet.name) .. ", then " .. parts[#parts]
  end
  page[#page + 1] = #format.versions > 0 and ("Versions: %s."):format(words.list(format.versions))
    or nil
  local verb = format.packet and "is packets in any order, each of which is"
    or format.file and "is"
    or "starts with"
  page[#page + 1] = #parts > 0 and ("A file %s %s."):format(verb, table.concat(parts, ", then "))
    or nil
  page[#page + 1] = format.order and "A file may be big-endian throughout."
end

---@param page string[]
---@param format Format
local function add_context(page, format)
  local params, tables = {}, {}
  for _, param in ipairs({ table.unpack(format.params, 2) }) do
    local row = { "`" .. param.name .. "`", "`" .. words.type(param) .. "`", meaning(param) }
    params[#params + 1] = not param.of_header and row or nil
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

---@param source Source
---@return string
local function source_text(source)
  local parts = {}
  for i, operand in ipairs(source) do
    parts[i] = words.operand(operand)
      .. (operand.terms[1] and " if " .. words.terms(operand.terms) or "")
  end
  return plain(table.concat(parts, ", or else "))
end

---@param clock Clock
---@return string
local function clock_text(clock)
  local parts = {}
  for _, member in ipairs({ "rate", "per", "seconds", "offset" }) do
    parts[#parts + 1] = clock[member] and ("`%s` is %s"):format(member, source_text(clock[member]))
  end
  return ("The clock counts the ticks of `%s`. Its %s."):format(clock.ticks.name, words.list(parts))
end

---@param variant Variant
---@param row TimelineRow
---@return string[]
local function row_cells(variant, row)
  local members, args = {}, {}
  for i, member in ipairs(row.members) do
    members[i] = ("`%s`: %s"):format(member.name, source_text(member.source))
  end
  for i, arg in ipairs(row.args) do
    args[i] = plain(arg.name)
  end
  local where = plain(words.terms(row.where))
  return {
    link(variant.name),
    where,
    row.target,
    table.concat(members, "; "),
    table.concat(args, ", "),
  }
end

---@param page string[]
---@param format Format
---@param timeline Timeline
local function add_timeline(page, format, timeline)
  local rows = {}
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(unit.scalar and {} or unit.variants) do
      for _, row in ipairs(timeline.meanings[variant].rows) do
        table.insert(rows, row_cells(variant, row))
      end
    end
  end
  page[#page + 1] = (timeline.clock or rows[1]) and "## Timeline" or nil
  page[#page + 1] = timeline.clock and clock_text(timeline.clock)
  add_table(page, { "Record", "Only if", "Makes", "Members", "Arguments" }, rows)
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
      if unit.ends_list then
        table.insert(
          page,
          ("It is the last of its list if %s."):format(plain(words.terms(unit.ends_list)))
        )
      end
      if unit.kind == "frame" then
        add_frame(page, unit)
      else
        add_fields(page, unit.variants[1])
      end
    end
  end
  if format.timeline then
    add_timeline(page, format, format.timeline)
  end
  for _, enum in ipairs(format.enums) do
    add_enum(page, enum)
  end
  return table.concat(page, "\n\n") .. "\n"
end

return emit_reference
