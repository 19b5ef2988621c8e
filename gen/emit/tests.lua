-- Emits a format's Check tests: a sample of each record, which runtime/testing/ then varies.
local Code = require("gen.emit.code")
local emit_row_tests = require("gen.timeline.emit_tests")
local emit_tracer_tests = require("gen.tracer.tests")
local facts = require("gen.emit.test_facts")
local names = require("gen.names")
local scalars = require("gen.scalars")
local steps = require("gen.emit.steps")
local terms = require("gen.terms")

local PURPOSE = "Check tests. In each version, each sample goes through bytes and text and back: "
  .. "as it is, with boundary values, and with each condition true and false. It is also cut at "
  .. "every byte, damaged, given too little room, and offered to the versions that lack it. "
  .. "Give the program a folder of real traces, and it tests those too: see --help."

-- The state of making one sample.
---@class Sampler
---@field format Format
---@field count integer Values made so far, so that each is new.
---@field depth integer Lists around the field at hand.

-- Lists within lists get one item, so that a sample's size follows the spec's. So does a list that
-- an item can end, since the harness gives its first item every value.
---@param sampler Sampler
---@param f Field
---@return integer
local function sample_length(sampler, f)
  local length = f.length or {}
  if length.how == "fixed" then
    return math.min(f.nul and #f.name or math.maxinteger, scalars.least_max(f))
  end
  local first = length.how == "field" and length.field.measures or f
  local wanted = first.kind == "bytes" and math.min(#first.name, 12)
    or sampler.depth == 0 and not (f.unit or {}).ends_list and 2
    or 1
  local max = scalars.least_max(f)
  return math.ult(max, wanted) and max or wanted
end

-- The first value of a frame's first tag that no record has.
---@param tag Field
---@return integer
local function free_number(tag)
  local taken = {}
  for _, variant in ipairs(tag.variant.unit.variants) do
    if variant.tag_mark then
      taken[variant.tag_mark.field.constant] = true
    end
  end
  local number = 1
  while taken[number] do
    number = number + 1
  end
  return math.ult(scalars.max(tag), number) and 0 or number
end

-- The harness repeats an item to make a list longer, so a sample must not end its list.
---@param f Field
---@param value integer
---@return integer
local function avoid_list_end(f, value)
  local term = (f.variant.unit.ends_list or {})[1]
  if not term or term.subject ~= f then
    return value
  end
  local max = scalars.least_max(f)
  for _, other in ipairs({ value, 0, max, table.unpack(term.values) }) do
    if not terms.passes(term, other) then
      return other
    end
  end
  while terms.passes(term, value) and value ~= max do
    value = value + 1
  end
  return value
end

---@param sampler Sampler
---@param f Field
---@return string
local function sample_number(sampler, f)
  sampler.count = sampler.count + 1
  local class, max, value = f.scalar.class, scalars.least_max(f), sampler.count
  for _, form in ipairs(f.forms or {}) do
    class = form.scalar.class == "unsigned" and "unsigned" or class
  end
  if f == f.variant.extensions then
    value = max
  elseif f.variant.is_unknown and (f.is_tag or f.is_spare) then
    value = f == f.variant.unit.tag and free_number(f) or 0
  elseif math.ult(max, value) then
    value = value % (max + 1)
  elseif not math.ult(max, 0xffff) then
    value = value * 257 % 0x8000
  end
  value = avoid_list_end(f, value)
  if class == "float" then
    return ("%d.5%s"):format(value, f.scalar.width == 32 and "F" or "")
  end
  return (class == "signed" and value > 0 and "-" or "") .. value
end

---@param text string
---@param size integer
---@return string
local function sample_bytes(text, size)
  if size > 200 then
    return ("{(const uint8_t[%d]){1, 2, 3}, %d}"):format(size, size)
  end
  return ("{(const uint8_t *)%s, %d}"):format(Code.string(text:rep(size, "."):sub(1, size)), size)
end

---@type fun(sampler: Sampler, variant: Variant): string
local sample_record

-- The variants that an item may be in every version and under all params.
---@param unit Unit
---@return Variant[]
local function steady_variants(unit)
  local variants = {}
  for _, variant in ipairs(steps.coded_variants(unit)) do
    variants[#variants + 1] = not variant.is_unknown and #variant.terms == 0 and variant or nil
  end
  return variants
end

---@param sampler Sampler
---@param f Field
---@return string
local function sample_list(sampler, f)
  local variants, count, items = steady_variants(f.unit), sample_length(sampler, f), {}
  if #variants == 0 or f.unit.depth and sampler.depth >= math.min(f.unit.depth, 2) then
    return "{0, NULL, {NULL, 0}}"
  end
  sampler.depth = sampler.depth + 1
  for i = 1, math.max(1, math.min(count, 4)) do
    items[i] = sample_record(sampler, variants[sampler.count % #variants + 1])
  end
  sampler.depth = sampler.depth - 1
  -- The harness repeats the items of a list whose fixed count is greater.
  local type = names.unit_type(sampler.format, f.unit)
  local list = f.unit.scalar and "{%d, (const %s[]){%s}, {NULL, 0}}"
    or "{%d, (const %s[]){\n%s,\n}, {NULL, 0}}"
  return list:format(
    math.min(count, #items),
    type,
    table.concat(items, f.unit.scalar and ", " or ",\n")
  )
end

---@param sampler Sampler
---@param f Field
---@return string
local function sample_value(sampler, f)
  if f.kind == "bytes" then
    return sample_bytes(f.name, sample_length(sampler, f))
  elseif f.kind == "group" then
    return sample_record(sampler, f.unit.variants[1])
  end
  return (f.kind == "list" and sample_list or sample_number)(sampler, f)
end

-- Whether bytes after a variant's last field would come back as its tail.
---@param variant Variant
---@return boolean
local function keeps_a_tail(variant)
  for _, f in ipairs(variant.fields) do
    if f.length and f.length.how == "rest" and not (variant.region or {}).used then
      return false
    end
  end
  return variant.region ~= nil and variant.region.unit <= 16
end

-- An initialiser with every stored field.
function sample_record(sampler, variant)
  if variant.unit.scalar then
    return sample_number(sampler, variant.fields[1])
  end
  local is_record = variant.unit.kind == "frame"
  local parts = { is_record and ".which = " .. names.constant(sampler.format, variant.name) or nil }
  for _, f in ipairs(variant.fields) do
    parts[#parts + 1] = f.home ~= "local"
        and (".%s = %s"):format(names.path(f), sample_value(sampler, f))
      or nil
  end
  parts[#parts + 1] = keeps_a_tail(variant)
      and not variant.extensions
      and ".tail = " .. sample_bytes("tail", variant.region.unit)
    or nil
  local line = "{" .. table.concat(parts, ", ") .. "}"
  return #line < 64 and not line:find("\n") and line
    or "{\n" .. table.concat(parts, ",\n") .. ",\n}"
end

-- Calls `visit` for each field that reflection lists, with its name there and its way in the struct.
---@param variant Variant
---@param visit fun(f: Field, name: string, path: string)
---@param name string?
---@param path string?
local function each_stored(variant, visit, name, path)
  name, path = name or "", path or ""
  for _, f in ipairs(variant.fields) do
    if f.kind == "group" then
      each_stored(f.unit.variants[1], visit, name .. f.name .. ".", path .. names.path(f) .. ".")
    elseif f.home ~= "local" then
      visit(f, name .. f.name, path .. names.path(f))
    end
  end
end

-- A field's kind, limit and exactness in one version, as a tml_form gives them.
---@param f Field
---@param version integer
---@return string?
local function limits_in(f, version)
  local form = terms.form_in(f.forms or { f }, version)
  local length = form and form.length and form.length.field
  if not form or not (f.forms or length and length.forms) then
    return nil
  elseif f.kind == "number" then
    local is_rounded = form.scalar.class == "float" and form.scalar.width < f.scalar.width
    local max = is_rounded and 0 or scalars.max(form)
    return ("TML_FIELD_%s, %s, false"):format(form.scalar.class:upper(), Code.number(max))
  end
  return ("TML_FIELD_%s, %s, %s"):format(
    f.kind:upper(),
    Code.number(scalars.max_length(form, length and terms.form_in(length.forms or {}, version))),
    form.length ~= nil and form.length.how == "fixed" and not form.nul
  )
end

-- Defines the limits that depend on the version. Gives the name of their list, if there are any.
---@param code Code
---@param format Format
---@return string?
local function add_forms(code, format)
  local rows = {}
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(steps.coded_variants(unit)) do
      each_stored(variant, function(f, name)
        for _, version in ipairs(format.versions) do
          local limits = limits_in(f, version)
          rows[#rows + 1] = limits
            and ('{"%s", "%s", %d, %s},\n'):format(variant.name, name, version, limits)
        end
      end)
    end
  end
  if #rows == 0 then
    return nil
  end
  code:paragraph(
    "static const tml_form sample_forms[] = {\n${rows}{NULL, NULL, 0, TML_FIELD_UNSIGNED, 0, false},\n};",
    { rows = table.concat(rows) }
  )
  return "sample_forms"
end

-- Defines where the members lie that a frame's records share. Gives that list's name, if any do.
---@param code Code
---@param format Format
---@param unit Unit
---@return string?
local function add_shared(code, format, unit)
  local slots, name = {}, "shared_in_" .. names.snake(unit.name)
  for i, f in ipairs(unit.members) do
    slots[i] = ("TML_SLOT(%s, %s),\n"):format(names.unit_type(format, unit), names.path(f))
  end
  if #slots == 0 then
    return nil
  end
  code:paragraph(
    ("static const tml_slot %s[] = {\n%s{0, 0},\n};"):format(name, table.concat(slots))
  )
  return name
end

-- An initialiser with a variant's defaults, if it has any.
---@param variant Variant
---@return string?
local function defaults_of(variant)
  local parts = {}
  each_stored(variant, function(f, _, path)
    local text = type(f.default) == "string" and f.default --[[@as string]]
    parts[#parts + 1] = f.default
      and (".%s = %s"):format(
        path,
        text and ("{(const uint8_t *)%s, %d}"):format(Code.string(text), #text) or steps.default(f)
      )
  end)
  return #parts > 0 and "{" .. table.concat(parts, ", ") .. "}" or nil
end

-- Adds to `found` the names of the lengths of a variant's region, and of all regions within it.
---@param variant Variant
---@param found table<integer|string|Unit, string|true> A list, and a set of names and units.
---@return string[]
local function region_lengths(variant, found)
  for _, f in ipairs(variant.fields) do
    if (f.region or f.repeats and f.repeats.region) and not found[f.name] then
      found[f.name], found[#found + 1] = true, f.name
    elseif f.unit and not found[f.unit] then
      found[f.unit] = true
      for _, inner in ipairs(f.unit.variants) do
        region_lengths(inner, found)
      end
    end
  end
  return found
end

-- Defines a record's sample, and returns the initialiser of its tml_sample.
---@param code Code
---@param format Format
---@param variant Variant
---@param forms string?
---@param shared string?
---@return string
local function add_sample(code, format, variant, forms, shared)
  local holes = {
    type = names.unit_type(format, variant.unit),
    name = "sample_" .. names.snake(variant.name),
    value = sample_record({ format = format, count = 0, depth = 0 }, variant),
    tail_unit = keeps_a_tail(variant) and variant.region.unit or 0,
    extents = Code.string(table.concat(region_lengths(variant, {}), " ")),
    is_open_ended = tostring(variant.region ~= nil and #variant.region.parts == 0),
    facts = facts.add(code, format, variant),
  }
  code:paragraph("static const ${type} ${name} = ${value};", holes)
  local defaults = defaults_of(variant)
  holes.defaults, holes.forms, holes.shared = "NULL", forms or "NULL", shared or "NULL"
  if defaults then
    holes.defaults, holes.value = "&defaults_of_" .. names.snake(variant.name), defaults
    code:paragraph("static const ${type} " .. holes.defaults:sub(2) .. " = ${value};", holes)
  end
  return Code.fill(
    "{&${type}_type, &${name}, ${is_open_ended}, ${defaults}, ${forms}, ${shared}, ${tail_unit}, "
      .. "${extents}, ${facts}}",
    holes
  )
end

---@param format Format
---@return string
local function emit_tests(format)
  local code = Code.file(format, PURPOSE)
  code:paragraph(
    format.tracer
        and '#include "${name}_tracer.h"\n\n#include "runtime/testing/emit_calls.h"\n${harness}'
      or '#include "${name}.h"\n\n${harness}',
    { name = format.name, harness = '#include "runtime/testing/harness.h"' }
  )
  local rows, places, forms = {}, {}, add_forms(code, format)
  for _, unit in ipairs(format.units) do
    local shared = add_shared(code, format, unit)
    for _, variant in ipairs(unit.public and steps.coded_variants(unit) or {}) do
      places[variant] = ("&samples[%d]"):format(#rows)
      table.insert(rows, add_sample(code, format, variant, forms, shared) .. ",")
    end
  end
  code:paragraph(
    "static const tml_sample samples[] = {\n${rows}\n};",
    { rows = table.concat(rows, "\n") }
  )
  -- A group that has no calls of its own gets a sample only if it means something.
  local row_tests = emit_row_tests(code, format, function(variant)
    if places[variant] or variant.unit.public then
      return places[variant]
    end
    local name, sample =
      "item_" .. names.snake(variant.name), add_sample(code, format, variant, forms)
    code:paragraph(("static const tml_sample %s = %s;"):format(name, sample))
    return "&" .. name
  end)
  local tracer_tests = format.tracer and emit_tracer_tests(code, format, places) or ""
  code:add(
    [[
    static void add_record_tests(Suite *suite) {
      tml_add_sample_tests(suite, &${format}, samples, TML_COUNT(samples));${row_tests}${tracer_tests}
    }

    /* For libFuzzer, build with clang -fsanitize=fuzzer,address,undefined -DTML_FUZZER */
    #ifdef TML_FUZZER
    #define TML_NO_MAIN
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
      return tml_fuzz(&${format}, samples, TML_COUNT(samples), tml_bytes_of(data, size));
    }
    #endif

    #ifndef TML_NO_MAIN
    int main(int argc, char **argv) {
      Suite *suite = suite_create("${name}");
      add_record_tests(suite);
      return tml_test_main(suite, &${format}, argc, argv);
    }
    #endif
  ]],
    {
      row_tests = row_tests,
      tracer_tests = tracer_tests,
      format = names.public(format, "format"),
      name = format.name,
    }
  )
  return code:text()
end

return emit_tests
