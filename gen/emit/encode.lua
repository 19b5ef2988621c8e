-- Emits encoders. A word, and a region's length, are reserved in their place and patched when known.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local lists = require("gen.emit.lists")
local names = require("gen.names")
local numbers = require("gen.emit.numbers")
local steps = require("gen.emit.steps")

local encode = {}

---@param subject Unit|Variant
---@return string
local function function_name(subject)
  return "encode_" .. names.snake(subject.name)
end

-- The variable that holds the position of something reserved.
---@param name string
---@return string
local function position(name)
  return name .. "_at"
end

-- A member's value in the type of one of its forms. What does not fit is refused; a float is rounded.
---@param f Field
---@param value string
---@return string
local function narrowed(f, value)
  local scalar = assert(f.scalar)
  if
    not f.member
    or f.word
    or scalar.is_bits and scalar.class == "signed"
    or scalar.class == "unsigned"
    or scalar.width == f.member.scalar.width
  then
    return steps.unsigned(f, value)
  end
  return scalar.class == "float" and "(float)" .. value
    or ('tml_pack_signed(out, "%s", %s, 0, %d)'):format(f.name, value, scalar.width)
end

-- The statement that writes a number, or with `at` patches it in.
---@param format Format
---@param f Field
---@param value string
---@param at string?
---@return string
local function put_number(format, f, value, at)
  local scalar = assert(f.scalar)
  if f.word and f.constant then
    return ("%s |= %s; /* %s = %s */"):format(
      f.word.name,
      Code.number(f.constant << f.offset),
      f.name,
      value
    )
  end
  value = narrowed(f, value)
  local limit = f.max
      and ('tml_writer_limit(out, "%s", %s, %s);\n'):format(f.name, value, Code.number(f.max))
    or ""
  if f.word then
    local pack = scalar.class == "signed" and "tml_pack_signed" or "tml_pack"
    return limit
      .. ('%s |= %s(out, "%s", %s, %d, %d);'):format(
        f.word.name,
        pack,
        f.name,
        value,
        f.offset,
        scalar.width
      )
  elseif scalar.class == "float" then
    value = ("tml_f%d_bits(%s)"):format(scalar.width, value)
  elseif scalar.class == "signed" and scalar.is_bits then
    value = ('tml_pack_signed(out, "%s", %s, 0, %d)'):format(f.name, value, scalar.width)
  elseif scalar.class == "signed" then
    value = (scalar.size and "(u" .. names.scalar_type(scalar) .. ")%s" or "tml_zigzag(%s)"):format(
      value
    )
  end
  if f.either then
    return Code.fill(
      [[
      ${limit}tml_writer_limit(out, "${either}", ${is_padded}, 1);
      tml_insert_uleb(out, "${name}", ${at}, ${value}, ${is_padded} ? ${width} : 0);]],
      {
        limit = limit,
        either = f.either.name,
        is_padded = steps.value(f.either),
        name = f.name,
        at = at or "out->size",
        value = value,
        width = f.padded,
      }
    )
  end
  return limit .. numbers.write(format, f, Code.string(f.name), value, at)
end

-- The length of bytes or a list, as its length field counts it.
---@param f Field
---@return string
local function length_of(f)
  if f.nul then
    return ("tml_padded_size(%s, %d)"):format(steps.value(f), f.align or 1)
  end
  return steps.value(f) .. (f.kind == "list" and ".count" or ".size")
end

-- Leaves room for a length that is known only once its region is written.
---@param f Field
---@param locals Locals
---@return string
local function reserve_number(f, locals)
  local at, size = position(names.variable(f.name)), f.scalar.size or not f.either and f.padded
  if f.is_packed then
    local call = ('tml_reserve_bits(out, place, "%s", %d)'):format(f.name, f.scalar.width)
    return locals:set("uint64_t", at, call, f.terms)
  end
  return locals:set(
    "size_t",
    at,
    size and ('tml_reserve(out, "%s", %d)'):format(f.name, size) or "out->size",
    f.terms
  )
end

-- Whether these bits are a constant that their word always has, and so starts with.
---@param f Field
---@return boolean
local function is_in_every_word(f)
  return f.constant ~= nil and #f.terms == #f.word.terms
end

---@param step Step
---@param locals Locals
---@return string
local function start_word(step, locals)
  local word, constants, notes = assert(step.word), 0, {}
  for _, f in ipairs(word.bits) do
    if is_in_every_word(f) then
      constants = constants | f.constant << f.offset
      table.insert(notes, ("%s = %s"):format(f.name, Code.number(f.constant)))
    end
  end
  return locals:set("uint64_t", word.name, Code.number(constants), step.terms)
    .. (#notes > 0 and (" /* %s */"):format(table.concat(notes, ", ")) or "")
end

---@param format Format
---@param f Field
---@param locals Locals
---@return string?
local function encode_number(format, f, locals)
  local region, escape = (f.repeats or f).region, f.escape
  if f.word and (region or f.constant == 0 or is_in_every_word(f)) then
    return nil
  elseif region and not (f.repeats and locals.has_length) then
    return reserve_number(f, locals)
  elseif f.repeats then
    return put_number(format, f, region and "length" or steps.value(f.repeats))
  elseif escape and escape.flag.constant then
    return put_number(format, f, Code.number(escape.value))
  elseif escape then
    local flag = steps.value(escape.flag)
    return ('tml_writer_limit(out, "%s", %s, 1);\n'):format(escape.flag.name, flag)
      .. put_number(
        format,
        f,
        ("%s ? %s : %s"):format(flag, Code.number(escape.value), steps.value(f))
      )
  end
  local derive = f.measures
      and locals:set("uint64_t", steps.value(f), length_of(f.measures), f.terms) .. "\n"
    or ""
  return derive .. put_number(format, f, steps.value(f))
end

-- The check of a length that something other than the field itself decides.
---@param f Field
---@return string
local function expect_length(f)
  local length = f.length
  if
    not length
    or length.how == "rest"
    or f.nul
    or (length.how == "field" and (length.field.measures or {}).name == f.name)
  then
    return ""
  end
  local wanted = length.field and steps.value(length.field) or tostring(length.value)
  wanted = length.how == "popcount" and ("tml_popcount(%s)"):format(wanted) or wanted
  return ('tml_writer_expect_length(out, "%s", %s, %s);\n'):format(f.name, length_of(f), wanted)
end

---@param f Field
---@return string
local function encode_bytes(f)
  local holes = {
    value = steps.value(f),
    name = f.name,
    align = f.align or 1,
    slot = f.length and f.length.value or length_of(f),
  }
  if f.nul then
    return Code.fill('tml_write_slot(out, "${name}", ${value}, ${slot});', holes)
  end
  local padding = f.align
      and '\ntml_write_zeros(out, "${name}", tml_padding(${value}.size, ${align}));'
    or ""
  return Code.fill('tml_write_bytes(out, "${name}", ${value});' .. padding, holes)
end

---@param functions Functions
---@param f Field
---@param locals Locals
---@return string?
local function encode_field(functions, f, locals)
  if f.kind == "number" then
    return encode_number(functions.format, f, locals)
  elseif f.kind == "bytes" then
    return expect_length(f) .. encode_bytes(f)
  elseif f.kind == "group" then
    return functions:call(function_name(f.unit), "out", "params", "&" .. steps.value(f)) .. ";"
  end
  return expect_length(f)
    .. functions:call(
      function_name(f.unit) .. "_list",
      "out",
      "params",
      Code.string(f.name),
      steps.value(f)
    )
    .. ";"
end

-- The statements that patch in a part of a region's length, in the form of each version.
---@param format Format
---@param part Field
---@param value string
---@return string
local function patch_part(format, part, value)
  local lines = {}
  for i, form in ipairs(part.forms or { part }) do
    lines[i] = steps.guard(
      part.forms and steps.condition(format, form.terms) or "",
      { put_number(format, form, value, position(names.variable(part.name))) }
    )[1]
  end
  return table.concat(lines, "\n")
end

---@param format Format
---@param variant Variant
---@return string?
local function patch_length(format, variant)
  local region = assert(variant.region)
  local low, high = region.parts[1], region.parts[2]
  if not low then
    return nil
  end
  local lines = {
    ('uint64_t length = %stml_region_length(out, "%s", start, %d);'):format(
      region.counts_bits and "8 * " or "",
      low.name,
      region.unit
    ),
  }
  for _, step in ipairs(variant.steps) do
    local f = step.field
    if step.op == "leave" then
      break
    elseif f and f.repeats == low then
      table.insert(lines, patch_part(format, f, "length"))
    end
  end
  if high then
    local width = low.scalar.width
    lines = arrays.concat(
      lines,
      steps.guard(steps.condition(format, high.terms), {
        patch_part(format, high, "length >> " .. width),
        ("length &= tml_mask(%d);"):format(width),
      })
    )
  end
  table.insert(lines, patch_part(format, low, "length"))
  return table.concat(lines, "\n")
end

-- A tail cannot follow a field that runs to the region's end: it would decode as part of it.
---@param variant Variant
---@return string
local function encode_tail(variant)
  local write, count = 'tml_write_bytes(out, "tail", r->tail);', variant.extensions
  if not count then
    return write
  end
  return Code.fill(
    [[
    tml_writer_limit(out, "extensions", ${count}, ${max});
    if (${count} < ${max})
      tml_writer_expect_length(out, "tail", r->tail.size, 0);
    ${write}]],
    { count = steps.value(count), max = count.max, write = write }
  )
end

-- The statement for each kind of step that has one.
---@type table<string, fun(step: Step, variant: Variant, functions: Functions, locals: Locals): string?>
local OPS = {
  field = function(step, _, functions, locals)
    return encode_field(functions, step.field, locals)
  end,
  word = function(step, _, _, locals)
    local word = assert(step.word)
    if not word.scalar.size then
      return start_word(step, locals)
    end
    local reserve = ('tml_reserve(out, "%s", %d)'):format(
      word.bits[1] and word.bits[1].name or word.name,
      word.scalar.size
    )
    return locals:set("size_t", position(word.name), reserve, step.terms)
      .. "\n"
      .. start_word(step, locals)
  end,
  close = function(step, _, functions)
    local word = assert(step.word)
    local at = word.scalar.size and position(word.name)
    local patch = numbers.write(functions.format, word, "NULL", word.name, at)
    if not word.spare then
      return patch
    end
    local taken = {}
    for i, f in ipairs(word.bits) do
      local mask = ("UINT64_C(0x%x)"):format(-1 >> 64 - f.scalar.width << f.offset)
      taken[i] = #f.terms > 0
          and ("(%s ? %s : 0)"):format(steps.condition(functions.format, f.terms, true), mask)
        or mask
    end
    return Code.fill(
      [[
      if (${spare} & (${taken}))
        tml_writer_reject(out, "spare", "it has bits that belong to other fields", 0);
      ${word} |= ${spare};
      ${patch}]],
      {
        spare = steps.value(word.spare),
        taken = #taken > 0 and table.concat(taken, " | ") or "0",
        word = word.name,
        patch = patch,
      }
    )
  end,
  start = function(_, variant)
    local text = (variant.region.parts[1] and "size_t start = out->size;" or "")
      .. steps.move_origin(variant, "out->size")
    return text ~= "" and text:gsub("^\n", "") or nil
  end,
  tail = function(_, variant, functions)
    local region = assert(variant.region)
    if not region.used then
      return encode_tail(variant)
    end
    return ('uint64_t used_length = tml_used_length(out, place, "%s", start, %d);\n%s\n%s'):format(
      region.used.name,
      region.counts_bits and 1 or 8 * region.unit,
      patch_part(functions.format, region.used, "used_length"),
      encode_tail(variant)
    )
  end,
  leave = function(_, variant, functions, locals)
    local lines = { patch_length(functions.format, variant) }
    lines[#lines + 1], locals.has_length = variant.aligns and steps.RESTORE_ORIGIN or nil, true
    return lines[1] and table.concat(lines, "\n")
  end,
}

---@param functions Functions
---@param name string
---@param unit Unit
---@param lines string[]
local function define(functions, name, unit, lines)
  functions:define("void", name, {
    "tml_writer *out",
    functions:params(),
    "const " .. names.unit_type(functions.format, unit) .. " *r",
  }, lines)
end

---@param functions Functions
---@param variant Variant
function encode.variant(functions, variant)
  local format, locals = functions.format, steps.locals()
  local body = steps.walk(
    format,
    variant.steps,
    steps.after_gaps("tml_write_gap(out", function(step)
      return OPS[step.op] and OPS[step.op](step, variant, functions, locals)
    end)
  )
  if variant.order then
    local limit = ('tml_writer_limit(out, "%s", %s, 1);'):format(
      variant.order.name,
      steps.value(variant.order)
    )
    body = arrays.concat({ limit, numbers.take_order(functions, variant) }, body)
  end
  define(
    functions,
    function_name(variant),
    variant.unit,
    arrays.concat(
      locals.hoisted,
      steps.availability(format, variant, "tml_writer_reject(out"),
      body
    )
  )
end

---@param functions Functions
---@param frame Unit
local function emit_dispatch(functions, frame)
  local lines = { "switch (r->which) {" }
  for _, variant in ipairs(steps.coded_variants(frame)) do
    local call = functions:call(function_name(variant), "out", "params", "r")
    table.insert(
      lines,
      ("case %s:\n%s;\nreturn;"):format(names.constant(functions.format, variant.name), call)
    )
  end
  local format = functions.format
  if format.packet and frame == format.file then
    table.insert(
      lines,
      ("case %s:\ntml_packet_write(out, &%s, params, r);\nreturn;"):format(
        names.constant(format, format.packet.name),
        names.public(format, "format")
      )
    )
  end
  table.insert(lines, 'default:\ntml_writer_reject(out, "which", "# is no record", r->which);\n}')
  define(functions, function_name(frame), frame, lines)
end

-- Emits all that encodes one unit.
---@param functions Functions
---@param unit Unit
function encode.unit(functions, unit)
  for _, variant in ipairs(steps.coded_variants(unit)) do
    encode.variant(functions, variant)
  end
  if unit.kind == "frame" then
    emit_dispatch(functions, unit)
  end
  local holes = {
    name = names.public(functions.format, unit.name),
    type = names.unit_type(functions.format, unit),
    params = functions:params(),
  }
  if unit.counted or unit.fills_rest then
    lists.encode(functions, unit)
  end
  if unit.public then
    holes.call = functions:call(function_name(unit), "out", "params", "r")
    holes.place = steps.with_place(holes.call, "start"):match("^.*\n") or ""
    functions.code:paragraph(
      [[
      tml_status ${name}_encode(tml_writer *out, ${params}, const ${name} *r) {
        size_t start = out->size;
        ${place}out->fault.status = TML_OK;
        if (TML_LIKELY(!r->verbatim.size) || !tml_write_verbatim(out, &${name}_type, params, r))
          ${call};
        if (TML_LIKELY(tml_writer_ok(out)))
          return TML_OK;
        out->size = start;
        return tml_blame(&out->fault, &${name}_type, r);
      }
    ]],
      holes
    )
  end
end

return encode
