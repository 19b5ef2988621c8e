-- Emits inline decoders for a reader's innermost loop, which cannot afford a call for each record.
--
-- A record has one if it has a row, and is a tag byte, the frame's common fields and then its own,
-- all of them plain varints that are always present.
local Code = require("gen.emit.code")
local c = require("gen.kinds.c")
local equation = require("gen.kinds.equation")
local names = require("gen.names")

-- A quick varint is at most nine bytes, so it cannot overflow.
local LONGEST_VARINT = 9

---@param frame Unit
---@param record Variant
---@return boolean
local function is_quick(frame, record)
  local tag = record.fields[1]
  if
    #record.terms > 0
    or record.has_rival
    or not (tag and tag.is_tag and tag.scalar.name == "u8")
  then
    return false
  end
  for i, step in ipairs(record.steps) do
    local f, common = step.field, frame.members[i - 1]
    local is_plain = f
      and f.kind == "number"
      and f.scalar.name == "uleb"
      and not (f.max or f.constant or #f.terms > 0)
      and f.home == (common and "frame" or "variant")
      and (not common or f.name == common.name and not f.index)
    if i > 1 and not is_plain then
      return false
    end
  end
  return #record.steps > #frame.members
end

-- The operands of a test that reads these fields, and finds their ids in the tables.
---@param kinds Kinds
---@param fields Field[]
---@return string[]
local function reads(kinds, fields)
  local tests = {}
  for _, f in ipairs(fields) do
    local path, sort = "r->" .. names.path(f), equation.sort_of(kinds, f)
    table.insert(tests, ("%s(at, &%s)"):format(c.public(kinds, "quick_varint"), path))
    if sort == "string" or sort == "stack" then
      table.insert(tests, ("tml_entries_have_%s(entries, %s)"):format(sort, path))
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

  static TML_HOT_INLINE bool ${quick}_varint(const uint8_t **at, uint64_t *value) {
    const uint8_t *p = *at;
    uint64_t sum = p[0];
    size_t size = 1;
    if (sum >= 0x80) {
      sum = (sum & 0x7f) | (uint64_t)p[1] << 7;
      size = 2;
    }
    if (sum >= 0x4000) {
      sum = (sum & 0x3fff) | (uint64_t)p[2] << 14;
      for (size = 3; p[size - 1] >= 0x80; size++) {
        if (size == ${longest})
          return false;
        sum += ((uint64_t)p[size] - 1) << 7 * size;
      }
    }
    *at = p + size;
    *value = sum;
    return true;
  }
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
  local can_read = is_quick(kinds.frame, record)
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

---@param format Format
---@return string
local function emit_quick(format)
  local kinds, holes, records, marks, most = assert(format.kinds), c.holes(format), {}, { "0" }, 0
  for _, record in ipairs(kinds.frame.variants) do
    -- One that is not quick gets a decoder that declines, so a spec's change breaks no caller.
    local first = kinds.rows_of[record] and record.fields[1]
    local has_byte_tag = first and first.is_tag and first.scalar.name == "u8"
    records[#records + 1] = has_byte_tag and record or nil
    if kinds.rows_of[record] and is_quick(kinds.frame, record) then
      most = math.max(most, #record.fields - 1)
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
      .. "such as an id that no table has: leave that record to the full decoder and to lift."
  )
  holes.quick, holes.QUICK = c.public(kinds, "quick"), c.constant(kinds, "quick")
  holes.guard, holes.marks = names.constant(format, "quick_h"), table.concat(marks, ", ")
  holes.longest, holes.room = tostring(LONGEST_VARINT), tostring(1 + most * LONGEST_VARINT)
  holes.tests =
    table.concat({ "is_quick[*tag]", table.unpack(reads(kinds, kinds.frame.members)) }, " && ")
  holes.unused = holes.tests:find("r->", 1, true) and "" or "(void)r;\n"
  code:paragraph(PRELUDE, holes)
  code:paragraph(HEAD, holes)
  for _, record in ipairs(records) do
    emit_body(code, format, record)
  end
  code:add("#endif")
  return code:text()
end

return emit_quick
