-- Emits inline decoders and lifts for a reader's innermost loop, which cannot afford a call for each record.
local Code = require("gen.emit.code")
local c = require("gen.kinds.c")
local equation = require("gen.kinds.equation")
local lift = require("gen.kinds.emit_lift")
local names = require("gen.names")
local varints = require("gen.emit.varints")

-- The operands of a test that reads these fields, and finds their ids in the tables.
---@param kinds Kinds
---@param fields Field[]
---@return string[]
local function reads(kinds, fields)
  local tests = {}
  for _, f in ipairs(fields) do
    local sort = equation.sort_of(kinds, f)
    table.insert(tests, varints.take(f))
    if sort == "string" or sort == "stack" then
      table.insert(tests, ("tml_entries_have_%s(entries, r->%s)"):format(sort, names.path(f)))
    end
  end
  return tests
end

local PRELUDE = [[
  #ifndef ${guard}
  #define ${guard}

  #include "${format}_events.h"

  /* The most bytes that the calls for one record read. */
  #define ${QUICK}_ROOM ${room}
]]

local HEAD = [[
  /* Reads a record's tag, and the fields that all have. Then call the decoder for that tag. */
  static TML_HOT_INLINE bool ${quick}_head(const uint8_t **at, uint8_t *tag, ${record} *r) {
    static const bool is_quick[256] = {${marks}};
    ${unused}*tag = *(*at)++;
    return ${tests};
  }
]]

local BODY = [[
  enum { ${NAME}_TAG = ${tag}, ${NAME}_NEEDS = ${needs} };
  static TML_HOT_INLINE bool ${name}(const uint8_t **at, const tml_entries *entries, ${record} *r) {
    ${unused}r->which = ${which};
    return ${tests};
  }
]]

---@param code Code
---@param format Format
---@param record Variant
local function emit_body(code, format, record)
  local kinds, holes = assert(format.kinds), c.holes(format)
  local tests, needs = {}, c.needs(kinds, kinds.rows_of[record][1])
  local can_read = varints.fill(record)
  tests = can_read and reads(kinds, record.members) or tests
  holes.name = c.public(kinds, "quick_" .. names.snake(record.name))
  holes.NAME, holes.which = holes.name:upper(), names.constant(format, record.name)
  holes.tag, holes.needs = tostring(record.fields[1].constant), needs == "" and "0" or needs
  holes.tests = #tests > 0 and table.concat(tests, " && ") or tostring(can_read)
  holes.unused = #tests == 0 and "(void)at, (void)entries;\n"
    or not holes.tests:find("(entries,", 1, true) and "(void)entries;\n"
    or ""
  code:paragraph(BODY, holes)
end

local LIFT = [[
  static TML_HOT_INLINE bool ${name}(const ${record} *r, const ${facts} *facts, ${entries}, ${event} *e) {
    ${body}
  }
]]

-- A record's row written out, or else a call of the lift that serves every record.
---@param code Code
---@param format Format
---@param record Variant
local function emit_lift(code, format, record)
  local kinds, holes = assert(format.kinds), c.holes(format)
  local lines = varints.fill(record) and lift.unchecked(format, kinds.rows_of[record])
  holes.name = c.public(kinds, "quick_lift_" .. names.snake(record.name))
  holes.entries = "const tml_entries *entries"
  holes.body = lines
      and ("(void)facts, (void)entries;\ne->origin = r->which;\n%s\nreturn true;"):format(
        table.concat(lines, "\n")
      )
    or ("tml_fault fault;\nreturn %s(r, facts, entries, e, &fault) == TML_OK;"):format(holes.lift)
  code:paragraph(LIFT, holes)
end

-- A reader makes the cases of its loop from this list.
---@param code Code
---@param kinds Kinds
---@param records Variant[]
local function emit_list(code, kinds, records)
  local lines = { ("#define %s(X, X_STATELESS)"):format(c.constant(kinds, "quick_records")) }
  for _, record in ipairs(records) do
    local row, name = kinds.rows_of[record][1], names.snake(record.name)
    local macro = row.stateless and "X_STATELESS" or "X"
    lines[#lines + 1] = row.quick and ("%s(%s, %s)"):format(macro, name:upper(), name) or nil
  end
  code:add("/* X(NAME, name) for each record whose row says `quick = true`. */")
  code:paragraph(table.concat(lines, " \\\n"))
end

---@param format Format
---@return string
local function emit_quick(format)
  local kinds, holes, records, marks = assert(format.kinds), c.holes(format), {}, { "0" }
  for _, record in ipairs(kinds.frame.variants) do
    -- One that is not quick gets a decoder that declines, so a spec's change breaks no caller.
    local first = kinds.rows_of[record] and record.fields[1]
    local has_byte_tag = first and first.is_tag and first.scalar.name == "u8"
    records[#records + 1] = has_byte_tag and record or nil
    if kinds.rows_of[record] and varints.fill(record) then
      for tag = #marks, record.fields[1].constant do
        marks[tag + 1] = "0"
      end
      marks[record.fields[1].constant + 1] = "1"
    end
  end
  local code = Code.file(
    format,
    "Internal: inline decoders for a reader's innermost loop. They test no bounds, so call them "
      .. "only with room to spare. Each moves `*at` on, and returns false for anything unusual, "
      .. "such as an id that no table has: leave that record to the full decoder and to lift. "
      .. "A quick lift takes only a record that its quick decoder has accepted."
  )
  holes.quick, holes.QUICK = c.public(kinds, "quick"), c.constant(kinds, "quick")
  holes.guard, holes.marks = names.constant(format, "quick_h"), table.concat(marks, ", ")
  holes.room = tostring(varints.room(kinds.frame))
  holes.tests =
    table.concat({ "is_quick[*tag]", table.unpack(reads(kinds, kinds.frame.members)) }, " && ")
  holes.unused = holes.tests:find("r->", 1, true) and "" or "(void)r;\n"
  code:paragraph(PRELUDE, holes)
  code:paragraph(HEAD, holes)
  for _, record in ipairs(records) do
    emit_body(code, format, record)
    emit_lift(code, format, record)
  end
  emit_list(code, kinds, records)
  code:add("#endif")
  return code:text()
end

return emit_quick
