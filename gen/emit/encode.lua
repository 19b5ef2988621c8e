-- Emits encoders. A word, and a region's length, are reserved in their place and patched when known.
local Code = require("gen.emit.code")
local names = require("gen.names")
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
    or scalar.class == "unsigned"
    or scalar.width == f.member.scalar.width
  then
    return steps.unsigned(f, value)
  end
  return scalar.class == "float" and "(float)" .. value
    or ('tml_pack_signed(out, "%s", %s, 0, %d)'):format(f.name, value, scalar.width)
end

-- The statement that writes a number, or with `at` patches it in.
---@param f Field
---@param value string
---@param at string?
---@return string
local function put_number(f, value, at)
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
  elseif scalar.class == "signed" then
    value = (scalar.size and "(u" .. names.scalar_type(scalar) .. ")%s" or "tml_zigzag(%s)"):format(
      value
    )
  end
  local call, size
  if scalar.size then
    call, size = (at and "patch_" or "write_") .. (scalar.big and "be" or "le"), scalar.size
  elseif f.either then
    limit = limit
      .. ('tml_writer_limit(out, "%s", %s, 1);\n'):format(f.either.name, steps.value(f.either))
    call, size = "insert_uleb", ("%s ? %d : 0"):format(steps.value(f.either), f.padded)
  elseif f.padded then
    call, size = at and "patch_uleb" or "write_padded_uleb", f.padded
  else
    call, size = at and "insert_uleb" or "write_uleb", at and 0
  end
  return limit
    .. ('tml_%s(out, "%s", %s%s%s);'):format(
      call,
      f.name,
      at and at .. ", " or "",
      value,
      size and ", " .. size or ""
    )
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

---@param f Field
---@param locals Locals
---@return string?
local function encode_number(f, locals)
  if f.word and (f.region or f.constant == 0) then
    return nil
  elseif f.region then
    local size = f.scalar.size or not f.either and f.padded
    return locals:set(
      "size_t",
      position(names.variable(f.name)),
      size and ('tml_reserve(out, "%s", %d)'):format(f.name, size) or "out->size",
      f.terms
    )
  end
  local derive = f.measures
      and locals:set("uint64_t", steps.value(f), length_of(f.measures), f.terms) .. "\n"
    or ""
  return derive .. put_number(f, steps.value(f))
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
    return encode_number(f, locals)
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
      { put_number(form, value, position(names.variable(part.name))) }
    )[1]
  end
  return table.concat(lines, "\n")
end

---@param format Format
---@param region Region
---@return string?
local function patch_length(format, region)
  local low, high = region.parts[1], region.parts[2]
  if not low then
    return nil
  end
  local lines =
    { ('uint64_t length = tml_region_length(out, "%s", start, %d);'):format(low.name, region.unit) }
  if high then
    local width = low.scalar.width
    lines = steps.concat(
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
    local reserve = ('tml_reserve(out, "%s", %d)'):format(
      word.bits[1] and word.bits[1].name or word.name,
      word.scalar.size
    )
    return locals:set("size_t", position(word.name), reserve, step.terms)
      .. "\n"
      .. locals:set("uint64_t", word.name, "0", step.terms)
  end,
  close = function(step, _, functions)
    local word = assert(step.word)
    local patch = ("tml_patch_%s(out, NULL, %s, %s, %d);"):format(
      word.scalar.big and "be" or "le",
      position(word.name),
      word.name,
      word.scalar.size
    )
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
    return variant.region.parts[1] and "size_t start = out->size;" or nil
  end,
  tail = function(_, variant)
    return encode_tail(variant)
  end,
  leave = function(_, variant, functions)
    return patch_length(functions.format, variant.region)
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
local function emit_variant(functions, variant)
  local format, locals = functions.format, steps.locals()
  local body = steps.walk(format, variant.steps, function(step)
    return OPS[step.op] and OPS[step.op](step, variant, functions, locals)
  end)
  define(
    functions,
    function_name(variant),
    variant.unit,
    steps.concat(locals.hoisted, steps.availability(format, variant, "tml_writer_reject(out"), body)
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
  table.insert(lines, 'default:\ntml_writer_reject(out, "which", "# is no record", r->which);\n}')
  define(functions, function_name(frame), frame, lines)
end

-- Emits all that encodes one unit.
---@param functions Functions
---@param unit Unit
function encode.unit(functions, unit)
  for _, variant in ipairs(steps.coded_variants(unit)) do
    emit_variant(functions, variant)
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
    holes.call = functions:call(function_name(unit), "out", "params", "&item")
    functions:define(
      "void",
      function_name(unit) .. "_list",
      { "tml_writer *out", holes.params, "const char *field", holes.name .. "_list list" },
      {
        Code.fill(
          [[
        for (${type} item; list.count && tml_writer_ok(out);) {
          if (${name}_next(&list, params, &item))
            ${call};
          else
            tml_writer_reject(out, field, "its items were decoded with other params", 0);
        }]],
          holes
        ),
      }
    )
  end
  if unit.public then
    holes.call = functions:call(function_name(unit), "out", "params", "r")
    functions.code:paragraph(
      [[
      tml_status ${name}_encode(tml_writer *out, ${params}, const ${name} *r) {
        size_t start = out->size;
        out->fault.status = TML_OK;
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
