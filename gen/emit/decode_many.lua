-- Emits the decoder for a run of a file's records.
local Code = require("gen.emit.code")
local names = require("gen.names")
local sizes = require("gen.sizes")
local unpack = require("gen.emit.unpack")
local varints = require("gen.emit.varints")

-- Every record's decoder is inside the loop, which spares each record its calls.
local FLAT_LOOP = [[
  ${flatten}size_t ${name}_decode_many(tml_reader *in, ${params}, ${name} *r, size_t *sizes, size_t max) {
    ${prologue}const uint8_t *end = in->end;
    size_t count = 0;
    for (in->odd = false; count < max && tml_reader_ok(in); r++) {
      const uint8_t *start = in->at;
      ${call};
      if (TML_UNLIKELY(${stops})) {
        *in = tml_reader_of(tml_bytes_of(start, (size_t)(end - start)));
        break;
      }
      r->verbatim = tml_bytes_of(NULL, 0);
      sizes[count++] = (size_t)(in->at - start);
    }
    return count;
  }
]]

-- With more layouts than this, inlining them all would take the compiler minutes.
local MOST_FLATTENED = 100

local NO_LOOP = [[
  /* A record is all the rest of its file, and a reader cannot tell that it holds all that. */
  size_t ${name}_decode_many(tml_reader *in, ${params}, ${name} *r, size_t *sizes, size_t max) {
    (void)in, (void)params, (void)r, (void)sizes, (void)max;
    return 0;
  }
]]

local VARINT_LOOP = [[
  /* Reads a record that is only a tag and varints, and is spelt as usual. Needs ${room} bytes. */
  static TML_HOT_INLINE bool take_varints(const uint8_t **at, ${name} *r) {
    uint8_t tag = *(*at)++;
    ${common}switch (tag) {
    ${cases}
    default:
      return false;
    }
  }

  size_t ${name}_decode_many(tml_reader *in, ${params}, ${name} *r, size_t *sizes, size_t max) {
    ${prologue}const uint8_t *start = in->at, *end = in->end;
    const uint8_t *near_end = end - start > ${room} ? end - ${room} : start;
    size_t count = 0;
    if (!tml_reader_ok(in))
      return 0;
    for (const uint8_t *at = start; count < max; r++, start = at) {
      if (TML_UNLIKELY(at >= near_end || !take_varints(&at, r))) {
        *in = tml_reader_of(tml_bytes_of(start, (size_t)(end - start)));
        ${call};
        if (${stops})
          break;
        at = in->at;
      }
      memset(&r->verbatim, 0, sizeof r->verbatim);
      sizes[count++] = (size_t)(at - start);
    }
    *in = tml_reader_of(tml_bytes_of(start, (size_t)(end - start)));
    return count;
  }
]]

---@param fields Field[]
---@return string
local function take_all(fields)
  local takes = {}
  for i, f in ipairs(fields) do
    takes[i] = varints.take(f)
  end
  return #takes > 0 and table.concat(takes, " && ") or "true"
end

---@param format Format
---@param record Variant
---@return string
local function varint_case(format, record)
  return ("case %s:\nr->which = %s;\nreturn %s;"):format(
    Code.number(record.fields[1].constant),
    names.constant(format, record.name),
    take_all(record.members)
  )
end

---@param functions Functions
---@param frame Unit
---@param call string Decodes any one record.
local function emit_many(functions, frame, call)
  local format, stops, cases = functions.format, { "in->odd", "!tml_reader_ok(in)" }, {}
  for _, record in ipairs(frame.variants) do
    stops[#stops + 1] = (record.outer or record.order)
        and "r->which == " .. names.constant(format, record.name)
      or nil
    cases[#cases + 1] = varints.fill(record) and varint_case(format, record) or nil
  end
  local common, records = {}, 0
  for _, unit in ipairs(format.units) do
    records = records + (unit.depth and math.huge or #unit.variants)
  end
  for i, f in ipairs(frame.members) do
    common[i] = ("if (!%s)\nreturn false;\n"):format(varints.take(f))
  end
  -- The varint loop costs any other record a call, so it pays only if most records are all varints.
  local is_mostly_varints = 2 * #cases >= #frame.variants
  local loop = sizes.takes_all(frame) and NO_LOOP or is_mostly_varints and VARINT_LOOP or FLAT_LOOP
  local flatten = records <= MOST_FLATTENED and "TML_FLATTEN " or ""
  functions.code:paragraph(loop, {
    flatten = flatten,
    name = names.public(format, frame.name),
    params = functions:params(),
    prologue = call:find("params") and "" or "(void)params;\n",
    call = call,
    stops = table.concat(stops, " || "),
    common = table.concat(common),
    cases = table.concat(cases, "\n"),
    room = tostring(varints.room(frame)),
  })
  unpack.define(functions.code, format, (call:gsub("^tml_place here[^\n]*\n", "")), flatten)
end

return emit_many
