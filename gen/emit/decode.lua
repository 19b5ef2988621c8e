-- Emits decoders: one function for each variant, and one for each frame that chooses among them.
local Code = require("gen.emit.code")
local emit_many = require("gen.emit.decode_many")
local names = require("gen.names")
local sizes = require("gen.sizes")
local steps = require("gen.emit.steps")

local decode = {}

---@param subject Unit|Variant
---@return string
local function function_name(subject)
  return "decode_" .. names.snake(subject.name)
end

-- The call that reads a scalar's bits.
---@param scalar Scalar
---@param name string
---@param padded integer?
---@return string
local function read_bits(scalar, name, padded)
  if padded then
    return ('tml_read_padded_uleb(in, "%s", %d)'):format(name, padded)
  end
  return ('tml_read_%s(in, "%s")'):format(scalar.size and "u" .. scalar.name:sub(2) or "uleb", name)
end

-- The expression for a number, in its C type.
---@param f Field
---@return string
local function read_number(f)
  local scalar = assert(f.scalar)
  local type = f.home == "local" and "uint64_t" or names.scalar_type(scalar)
  if f.word then
    local bits = ("tml_take_bits(&%s, %d, %d)"):format(f.word.name, f.offset, scalar.width)
    bits = scalar.class == "signed" and ("tml_sign_extend(%s, %d)"):format(bits, scalar.width)
      or bits
    return type:find("64") and bits or ("(%s)%s"):format(type, bits)
  end
  local bits = read_bits(scalar, f.name, f.padded)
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

---@param f Field
---@param locals Locals
---@return string
local function decode_number(f, locals)
  if f.constant then
    for _, mark in ipairs(f.variant.marks) do
      if mark.field == f then
        return ("%s; /* %s */"):format(
          read_number(f),
          (f.word and f.name .. " " or "") .. "= " .. Code.number(f.constant)
        )
      end
    end
    return ('tml_reader_expect(in, "%s", %s, %s);'):format(
      f.name,
      read_number(f),
      Code.number(f.constant)
    )
  end
  local value = steps.value(f)
  local text = f.home == "local" and locals:set("uint64_t", value, read_number(f), f.terms)
    or ("%s = %s;"):format(value, read_number(f))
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
---@return string
local function decode_field(functions, f, locals)
  if f.kind == "number" then
    return decode_number(f, locals)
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
  return ("const uint8_t *outer_end = tml_enter_region(in, %s, start, %s, %d);"):format(
    low and Code.string(low.name) or "NULL",
    length,
    low and region.unit or 1
  )
end

-- The statement for each kind of step.
---@type table<string, fun(step: Step, variant: Variant, functions: Functions, locals: Locals): string?>
local OPS = {
  field = function(step, _, functions, locals)
    return decode_field(functions, step.field, locals)
  end,
  word = function(step, _, _, locals)
    local word = assert(step.word)
    return locals:set(
      "uint64_t",
      word.name,
      read_bits(word.scalar, word.bits[1] and word.bits[1].name or word.name),
      step.terms
    )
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
    local taken = 0
    for _, f in ipairs(word.bits) do
      taken = taken + (#f.terms == #word.terms and f.scalar.width or 0)
    end
    return taken < word.scalar.width and ("in->odd |= %s != 0;"):format(word.name) or nil
  end,
  more = function(step, variant)
    return ("if (tml_left(in))\n%s = %d;"):format(steps.value(variant.extensions), step.number)
  end,
  start = function()
    return "const uint8_t *start = in->at;"
  end,
  enter = function(_, variant)
    return enter_region(variant.region)
  end,
  hide = function(_, variant, functions)
    local trailer = assert(variant.region.trailer)
    local size = functions:call("size_of_" .. names.snake(trailer.unit.name), "params")
    if #trailer.terms > 0 then
      size = ("%s ? %s : 0"):format(steps.condition(functions.format, trailer.terms, true), size)
    end
    return ('const uint8_t *trailer_end = tml_hide_trailer(in, "%s", %s);'):format(
      trailer.name,
      size
    )
  end,
  tail = function(_, variant)
    return ("r->tail = tml_leave_region(in, %s);"):format(
      variant.region.trailer and "trailer_end" or "outer_end"
    )
  end,
  leave = function(_, variant)
    return variant.region.trailer and "tml_leave_region(in, outer_end);" or nil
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
  local body = steps.walk(format, variant.steps, function(step)
    return OPS[step.op](step, variant, functions, locals)
  end)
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
    steps.concat(locals.hoisted, clear_absent(format, variant), defaults, check, body)
  )
end

-- The expression for a field that the probe has read.
---@param frame Unit
---@param mark Mark
---@return string
local function probed(frame, mark)
  local step, f = frame.probe[mark.source], mark.field
  return step.word and ("tml_bits(%s, %d, %d)"):format(step.word.name, f.offset, f.scalar.width)
    or names.variable(f.name)
end

-- The call of a record's decoder, under the tests that the switch has not made.
---@param functions Functions
---@param variant Variant
---@return string, boolean is_certain
local function try_record(functions, variant)
  local format, frame, tests = functions.format, variant.unit, {}
  for _, mark in ipairs(variant.marks) do
    if not frame.tag or mark.field.name ~= frame.tag.name then
      table.insert(
        tests,
        ("%s == %s"):format(probed(frame, mark), Code.number(mark.field.constant))
      )
    end
  end
  for _, term in ipairs(variant.terms) do
    if variant.has_rival or term.subject ~= format.params[1] then
      table.insert(tests, steps.condition(format, { term }, true))
    end
  end
  local call = { functions:call(function_name(variant), "in", "params", "r") .. ";", "return;" }
  return table.concat(steps.guard(table.concat(tests, " && "), call), "\n"), #tests == 0
end

-- A switch on the first tag, with the records of each number tried in order.
---@param functions Functions
---@param frame Unit
---@return string[], string? tag
local function choose_record(functions, frame)
  local numbers, cases, tag = {}, {}, nil
  for i = 2, #frame.variants do
    local number = "none"
    for _, mark in ipairs(frame.variants[i].marks) do
      if frame.tag and mark.field.name == frame.tag.name then
        number, tag = Code.number(mark.field.constant), probed(frame, mark)
      end
    end
    numbers[#numbers + 1] = not cases[number] and number or nil
    cases[number] = cases[number] or {}
    local text, is_certain = try_record(functions, frame.variants[i])
    table.insert(cases[number], text)
    cases[number].is_certain = is_certain
  end
  if not tag then
    return cases.none, nil
  end
  local lines = { ("switch (%s) {"):format(tag) }
  for _, number in ipairs(numbers) do
    table.insert(
      lines,
      ("case %s:\n%s%s"):format(
        number,
        table.concat(cases[number], "\n"),
        cases[number].is_certain and "" or "\nbreak;"
      )
    )
  end
  return steps.concat(lines, { "default:\nbreak;\n}" }), tag
end

-- Reads ahead to the marks, steps back, and hands the whole record to its own function.
---@param functions Functions
---@param frame Unit
local function emit_dispatch(functions, frame)
  local choice, tag = choose_record(functions, frame)
  local lines, used = {}, " " .. table.concat(choice, "\n"):gsub("params%->[%w_]+", "")
  for _, step in ipairs(frame.probe) do
    local f = step.field or step.word.bits[1] or step.word
    local name = step.word and step.word.name or names.variable(f.name)
    local read = read_bits(assert((step.word or f).scalar), f.name, step.field and f.padded)
    table.insert(
      lines,
      used:find("[ (]" .. name .. "[ ,)]") and ("uint64_t %s = %s;"):format(name, read)
        or read .. ";"
    )
  end
  local unknown = ("r->which = %s;"):format(
    names.constant(functions.format, frame.variants[1].name)
  )
  if #lines > 0 then
    lines = steps.concat(
      { "const uint8_t *start = in->at;" },
      lines,
      steps.guard("TML_UNLIKELY(!tml_reader_ok(in))", { unknown, "return;" }),
      { "in->at = start;" }
    )
  end
  local otherwise = {
    functions.uses[function_name(frame.variants[1])]
      and functions:call(function_name(frame.variants[1]), "in", "params", "r") .. ";",
  }
  if not frame.keeps_unknown then
    local cause = tag
        and ('"%s", "no record has the number #, or none with such a header", %s'):format(
          frame.tag.name,
          tag
        )
      or 'NULL, "no record fits", 0'
    otherwise = { unknown, ("tml_reader_reject(in, %s);"):format(cause) }
  end
  define(functions, function_name(frame), frame, steps.concat(lines, choice, otherwise))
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

-- Items of a plain size are only measured. Others are each decoded, so a list that is kept is valid.
local LISTS = {
  plain_list = "return (${list}){(size_t)count, NULL, tml_read_items(in, field, count, ${size})};",
  plain_rest = [[
    size_t count = tml_left(in) / ${size};
    return (${list}){count, NULL, tml_read_items(in, field, count, ${size})};]],
  _list = [[
    const uint8_t *start = in->at;
    ${type} item;
    for (uint64_t i = 0; i < count && tml_reader_ok(in); i++)
      ${decode_item};
    return (${list}){(size_t)count, NULL, tml_bytes_since(in, start)};]],
  _rest = [[
    const uint8_t *start = in->at;
    ${type} item;
    size_t count = 0;
    for (; tml_left(in); count++)
      ${decode_item};
    return (${list}){count, NULL, tml_bytes_since(in, start)};]],
}

---@param functions Functions
---@param unit Unit
local function emit_lists(functions, unit)
  local format, is_plain = functions.format, sizes.plain(unit) ~= nil
  local holes = {
    name = names.public(format, unit.name),
    list = names.public(format, unit.name) .. "_list",
    type = names.unit_type(format, unit),
    params = functions:params(),
    size = is_plain and functions:call("size_of_" .. names.snake(unit.name), "params") or "",
    decode_item = functions:call(function_name(unit), "in", "params", "&item"),
    decode_next = functions:call(function_name(unit), "&in", "params", "item"),
  }
  for _, suffix in
    ipairs(
      steps.concat({ unit.counted and "_list" or nil }, { unit.fills_rest and "_rest" or nil })
    )
  do
    local parameters = {
      "tml_reader *in",
      functions:params(),
      "const char *field",
      suffix == "_list" and "uint64_t count" or nil,
    }
    functions:define(
      holes.list,
      function_name(unit) .. suffix,
      parameters,
      { Code.fill(LISTS[(is_plain and "plain" or "") .. suffix], holes) }
    )
  end
  holes.prologue = holes.decode_next:find("[( ]params[,)]") and "" or "(void)params;\n"
  holes.unspell = unit.public and "item->verbatim = tml_bytes_of(NULL, 0);\n" or ""
  functions.code:paragraph(
    [[
    bool ${name}_next(${list} *list, ${params}, ${type} *item) {
      ${prologue}if (list->count == 0)
        return false;
      list->count--;
      if (list->items) {
        *item = *list->items++;
        return true;
      }
      tml_reader in = tml_reader_of(list->wire);
      in.depth = 1;
      ${decode_next};
      ${unspell}list->wire = tml_bytes_of(in.at, tml_left(&in));
      return tml_reader_ok(&in);
    }
  ]],
    holes
  )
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
    emit_dispatch(functions, unit)
  end
  if unit.is_trailer or (is_listed and sizes.plain(unit)) then
    emit_size(functions, unit)
  end
  if is_listed then
    emit_lists(functions, unit)
  end
  if unit == format.file then
    emit_many(functions, unit, functions:call(function_name(unit), "in", "params", "r"))
  end
  if unit.public then
    local call = functions:call(function_name(unit), "in", "params", "r")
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
