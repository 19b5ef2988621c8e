-- Emits decoders: one function for each variant, and the calls that are public.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local dispatch = require("gen.emit.dispatch")
local emit_many = require("gen.emit.decode_many")
local lists = require("gen.emit.lists")
local names = require("gen.names")
local numbers = require("gen.emit.numbers")
local sizes = require("gen.sizes")
local steps = require("gen.emit.steps")

local decode = {}

---@param subject Unit|Variant
---@return string
local function function_name(subject)
  return "decode_" .. names.snake(subject.name)
end

-- Whether the frame has already found this constant, in choosing the record.
---@param f Field
---@return boolean
local function is_mark(f)
  for _, mark in ipairs(f.variant.marks) do
    if mark.field == f then
      return true
    end
  end
  return false
end

-- Whether a word may have set bits that no field takes.
---@param word Word
---@return boolean
local function has_free_bits(word)
  local taken = 0
  for _, f in ipairs(word.bits) do
    taken = taken + (#f.terms == #word.terms and f.scalar.width or 0)
  end
  return taken < word.scalar.width
end

-- Reads a word. Its marks are known, so they are only cleared, and only if the rest is looked at.
---@param format Format
---@param step Step
---@param locals Locals
---@return string
local function decode_word(format, step, locals)
  local word, marks, notes = assert(step.word), 0, {}
  for _, f in ipairs(word.bits) do
    if is_mark(f) then
      marks = marks | f.constant << f.offset
      table.insert(notes, ("%s = %s"):format(f.name, Code.number(f.constant)))
    end
  end
  local read = numbers.read(format, word, word.bits[1] and word.bits[1].name or word.name)
  local note = #notes > 0 and (" /* %s */"):format(table.concat(notes, ", ")) or ""
  if word.spare or has_free_bits(word) then
    read = marks ~= 0 and read .. " ^ " .. Code.number(marks) or read
  elseif #notes == #word.bits then
    return read:gsub("^%b()", "") .. ";" .. note
  end
  return locals:set("uint64_t", word.name, read, step.terms) .. note
end

-- The expression for a number, in its C type.
---@param format Format
---@param f Field
---@return string
local function read_number(format, f)
  local scalar = assert(f.scalar)
  local type = f.home == "local" and "uint64_t" or names.scalar_type(scalar)
  if f.word or scalar.is_bits then
    local bits = f.word
        and ("tml_take_bits(&%s, %d, %d)"):format(f.word.name, f.offset, scalar.width)
      or numbers.read(format, f, f.name)
    bits = scalar.class == "signed" and ("tml_sign_extend(%s, %d)"):format(bits, scalar.width)
      or bits
    return type:find("64") and bits or ("(%s)%s"):format(type, bits)
  end
  local bits = numbers.read(format, f, f.name)
  if f.either then
    return ('tml_read_either_uleb(in, "%s", %d, &%s)'):format(
      f.name,
      f.padded,
      steps.value(f.either)
    )
  end
  if scalar.class == "float" then
    return ("tml_f%d_of(%s)"):format(scalar.width, bits)
  elseif scalar.class == "signed" then
    return (scalar.size and "(" .. type .. ")%s" or "tml_unzigzag(%s)"):format(bits)
  end
  return bits
end

---@param format Format
---@param f Field
---@param locals Locals
---@return string?
local function decode_number(format, f, locals)
  local read = read_number(format, f)
  if f.escape and not f.escape.flag.constant then
    return ("%s = %s == %s;"):format(steps.value(f.escape.flag), read, Code.number(f.escape.value))
  elseif f.repeats and not f.constant then
    return ('tml_reader_expect_repeat(in, "%s", %s, %s);'):format(
      f.name,
      read,
      steps.value(f.repeats)
    )
  elseif f.constant and is_mark(f) then
    return not f.word
        and ("%s; /* = %s */"):format(
          read:gsub("^%b()", ""),
          Code.number(assert(f.escape and f.escape.value or f.constant))
        )
      or nil
  elseif f.constant then
    return ('tml_reader_expect(in, "%s", %s, %s);'):format(f.name, read, Code.number(f.constant))
  end
  local value = steps.value(f)
  local text = f.home == "local" and locals:set("uint64_t", value, read, f.terms)
    or ("%s = %s;"):format(value, read)
  return f.max
      and ('%s\ntml_reader_limit(in, "%s", %s, %s);'):format(
        text,
        f.name,
        steps.unsigned(f, value),
        Code.number(f.max)
      )
    or text
end

---@param length Length
---@return string
local function length_of(length)
  if length.how == "popcount" then
    return ("tml_popcount(%s)"):format(steps.value(length.field))
  end
  return length.how == "rest" and "tml_left(in)"
    or length.field and steps.value(length.field)
    or tostring(length.value)
end

---@param f Field
---@return string
local function decode_bytes(f)
  local holes = {
    value = steps.value(f),
    name = f.name,
    align = f.align or 1,
    length = f.length and length_of(f.length),
  }
  if not f.length then
    return Code.fill('${value} = tml_read_string(in, "${name}", ${align});', holes)
  elseif f.nul then
    holes.align = f.length.how == "fixed" and 0 or holes.align
    return Code.fill('${value} = tml_read_slot(in, "${name}", ${length}, ${align});', holes)
  end
  local padding = f.align and '\ntml_read_padding(in, "${name}", ${value}.size, ${align});' or ""
  return Code.fill('${value} = tml_read_bytes(in, "${name}", ${length});' .. padding, holes)
end

---@param functions Functions
---@param f Field
---@param locals Locals
---@return string?
local function decode_field(functions, f, locals)
  if f.kind == "number" then
    return decode_number(functions.format, f, locals)
  elseif f.kind == "bytes" then
    return decode_bytes(f)
  elseif f.kind == "group" then
    return functions:call(function_name(f.unit), "in", "params", "&" .. steps.value(f)) .. ";"
  end
  local name = function_name(f.unit) .. (f.length.how == "rest" and "_rest" or "_list")
  return ("%s = %s;"):format(
    steps.value(f),
    functions:call(name, "in", "params", ('"%s"'):format(f.name), length_of(f.length))
  )
end

---@param region Region
---@return string
local function enter_region(region)
  local low, high = region.parts[1], region.parts[2]
  local length = low and steps.value(low) or "tml_left(in)"
  if high then
    length = ("%s << %d | %s"):format(steps.value(high), low.scalar.width, length)
  end
  local name = low and Code.string(low.name) or "NULL"
  local text = ("const uint8_t *outer_end = tml_enter_region(in, %s, start, %s, %d);"):format(
    name,
    low and region.counts_bits and ("tml_whole_bytes(in, %s, %s)"):format(name, length) or length,
    low and region.unit or 1
  )
  return region.used
      and ('%s\nconst uint8_t *padded_end = tml_enter_used(in, "%s", start, %s, %d);'):format(
        text,
        region.used.name,
        steps.value(region.used),
        region.counts_bits and 1 or 8 * region.unit
      )
    or text
end

-- The statement for each kind of step.
---@type table<string, fun(step: Step, variant: Variant, functions: Functions, locals: Locals): string?>
local OPS = {
  field = function(step, _, functions, locals)
    return decode_field(functions, step.field, locals)
  end,
  word = function(step, _, functions, locals)
    return decode_word(functions.format, step, locals)
  end,
  close = function(step)
    local word = assert(step.word)
    if word.spare then
      return ("%s = (%s)%s;"):format(
        steps.value(word.spare),
        names.scalar_type(word.scalar),
        word.name
      )
    end
    return has_free_bits(word) and ("in->odd |= %s != 0;"):format(word.name) or nil
  end,
  more = function(step, variant)
    return ("if (tml_left(in))\n%s = %d;"):format(steps.value(variant.extensions), step.number)
  end,
  start = function(_, variant)
    return "const uint8_t *start = in->at;" .. steps.move_origin(variant, "(uintptr_t)start")
  end,
  enter = function(_, variant)
    return enter_region(variant.region)
  end,
  hide = function(_, variant, functions)
    local trailer = assert(variant.region.trailer)
    local size = trailer.unit
        and functions:call("size_of_" .. names.snake(trailer.unit.name), "params")
      or tostring(trailer.scalar.size)
    if #trailer.terms > 0 then
      size = ("%s ? %s : 0"):format(steps.condition(functions.format, trailer.terms, true), size)
    end
    return ('const uint8_t *trailer_end = tml_hide_trailer(in, "%s", %s);'):format(
      trailer.name,
      size
    )
  end,
  tail = function(_, variant)
    local region = assert(variant.region)
    local text = ("r->tail = tml_leave_region(in, %s);"):format(
      region.trailer and "trailer_end" or "outer_end"
    )
    return region.used
        and ('tml_leave_used(in, place, "%s", start, %s%s, padded_end);\n%s'):format(
          region.used.name,
          steps.value(region.used),
          region.counts_bits and "" or " * " .. 8 * region.unit,
          text
        )
      or text
  end,
  leave = function(_, variant)
    local lines = { variant.region.trailer and "tml_leave_region(in, outer_end);" or nil }
    lines[#lines + 1] = variant.aligns and steps.RESTORE_ORIGIN or nil
    return lines[1] and table.concat(lines, "\n")
  end,
}

-- Zeroes what the steps may leave unset, and nothing else: most records need none of it.
---@param format Format
---@param variant Variant
---@return string[]
local function clear_absent(format, variant)
  local unit, is_set, is_whole = variant.unit, {}, not variant.extensions
  for _, f in ipairs(variant.fields) do
    is_set[f.name] = #f.terms == 0 and f.home == "frame"
    is_whole = is_whole and (#f.terms == 0 or f.home ~= "variant")
  end
  if unit.kind ~= "frame" then
    return {
      not (is_whole and not unit.public and (variant.region or not unit.has_tail))
          and "memset(r, 0, sizeof *r);"
        or nil,
    }
  end
  local lines = { ("r->which = %s;"):format(names.constant(format, variant.name)) }
  local unset = { not is_whole and names.variant_member(variant) or nil }
  unset[#unset + 1] = unit.has_tail and not variant.region and "tail" or nil
  for _, f in ipairs(unit.members) do
    if not is_set[f.name] and f.kind == "number" then
      table.insert(lines, ("r->%s = 0;"):format(names.member(f.name)))
    elseif not is_set[f.name] then
      table.insert(unset, names.member(f.name))
    end
  end
  for _, member in ipairs(unset) do
    table.insert(lines, ("memset(&r->%s, 0, sizeof r->%s);"):format(member, member))
  end
  return lines
end

---@param functions Functions
---@param name string
---@param unit Unit
---@param lines string[]
local function define(functions, name, unit, lines)
  functions:define(
    "void",
    name,
    { "tml_reader *in", functions:params(), names.unit_type(functions.format, unit) .. " *r" },
    lines
  )
end

---@param functions Functions
---@param variant Variant
local function emit_variant(functions, variant)
  local format, locals = functions.format, steps.locals()
  local body = steps.walk(
    format,
    variant.steps,
    steps.after_gaps("tml_read_gap(in", function(step)
      return OPS[step.op](step, variant, functions, locals)
    end)
  )
  if variant.order then
    local last, fits = variant.magic[#variant.magic], "fits_" .. names.snake(variant.name)
    dispatch.emit_magic(functions, variant)
    local tell = ("%s = tml_tell_order(in, %d, %s(in, false), %s(in, true));"):format(
      steps.value(variant.order),
      last.offset + last.size,
      fits,
      fits
    )
    body = arrays.concat({ tell, numbers.take_order(functions, variant) }, body)
  end
  local check = variant.has_rival and {}
    or steps.availability(format, variant, "tml_reader_reject(in")
  local defaults = {}
  for _, f in ipairs(variant.fields) do
    defaults[#defaults + 1] = f.default
        and #f.terms > 0
        and ("%s = %s;"):format(steps.value(f), steps.default(f))
      or nil
  end
  define(
    functions,
    function_name(variant),
    variant.unit,
    arrays.concat(locals.hoisted, clear_absent(format, variant), defaults, check, body)
  )
end

---@param functions Functions
---@param unit Unit
local function emit_size(functions, unit)
  local parts, sum = assert(sizes.plain(unit)), {}
  for i, part in ipairs(parts) do
    local previous = parts[i - 1] and steps.condition(functions.format, parts[i - 1].terms, true)
    local condition = steps.condition(functions.format, part.terms, true)
    sum[#sum + (condition == previous and 0 or 1)] =
      { condition = condition, size = part.size + (condition == previous and sum[#sum].size or 0) }
  end
  for i, part in ipairs(sum) do
    sum[i] = part.condition == "" and part.size .. "U"
      or ("(%s ? %dU : 0)"):format(part.condition, part.size)
  end
  functions:define(
    "size_t",
    "size_of_" .. names.snake(unit.name),
    { functions:params() },
    { "return " .. table.concat(sum, " + ") .. ";" }
  )
end

-- The statements that decode a record that stands alone, and so ends with a whole byte.
---@param functions Functions
---@param unit Unit
---@return string
local function decode_outermost(functions, unit)
  return steps.with_place(
    functions:call(function_name(unit), "in", "params", "r"),
    "(uintptr_t)start"
  ) .. (unit.ends_in_bits and ";\ntml_read_gap(in, place, 1)" or "")
end

-- Emits all that decodes one unit.
---@param functions Functions
---@param unit Unit
function decode.unit(functions, unit)
  local format, is_listed = functions.format, unit.counted or unit.fills_rest
  for _, variant in ipairs(steps.coded_variants(unit)) do
    emit_variant(functions, variant)
  end
  if unit.kind == "frame" then
    define(functions, function_name(unit), unit, dispatch.lines(functions, unit))
  end
  if unit.is_trailer or (is_listed and sizes.plain(unit)) then
    emit_size(functions, unit)
  end
  if is_listed then
    lists.decode(functions, unit)
  end
  if unit == format.file then
    emit_many(functions, unit, decode_outermost(functions, unit))
  end
  if unit.public then
    local call = decode_outermost(functions, unit)
    functions.code:paragraph(
      [[
      tml_status ${name}_decode(tml_reader *in, ${params}, ${name} *r) {
        ${prologue}const uint8_t *start = in->at;
        in->odd = false;
        ${call};
        r->verbatim = TML_UNLIKELY(in->odd) ? tml_bytes_since(in, start) : tml_bytes_of(NULL, 0);
        return tml_reader_ok(in) ? TML_OK : tml_blame(&in->fault, &${name}_type, r);
      }
    ]],
      {
        name = names.public(format, unit.name),
        params = functions:params(),
        call = call,
        prologue = call:find("[( ]params[,)]") and "" or "(void)params;\n",
      }
    )
  end
end

return decode
