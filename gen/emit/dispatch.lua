-- Emits the part of a frame's decoder that chooses the record: it reads ahead to the tags, steps
-- back, and hands the whole record to that record's own function.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local names = require("gen.names")
local numbers = require("gen.emit.numbers")
local steps = require("gen.emit.steps")

local dispatch = {}

---@param functions Functions
---@param variant Variant
---@return string
local function decode_call(functions, variant)
  return functions:call("decode_" .. names.snake(variant.name), "in", "params", "r") .. ";"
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
    if mark ~= variant.tag_mark then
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
  local call = { decode_call(functions, variant), "return;" }
  return table.concat(steps.guard(table.concat(tests, " && "), call), "\n"), #tests == 0
end

-- A switch on the first tag, with the records of each number tried in order.
---@param functions Functions
---@param frame Unit
---@return string[], string? tag
local function choose_record(functions, frame)
  local found, cases, tag = {}, {}, nil
  for i = 2, steps.last_tagged(frame) do
    local mark = frame.variants[i].tag_mark
    local number = mark and Code.number(mark.field.constant) or "none"
    tag = mark and probed(frame, mark) or tag
    found[#found + 1] = not cases[number] and number or nil
    cases[number] = cases[number] or {}
    local text, is_certain = try_record(functions, frame.variants[i])
    table.insert(cases[number], text)
    cases[number].is_certain = is_certain
  end
  if not tag then
    return cases.none, nil
  end
  local lines = { ("switch (%s) {"):format(tag) }
  for _, number in ipairs(found) do
    table.insert(
      lines,
      ("case %s:\n%s%s"):format(
        number,
        table.concat(cases[number], "\n"),
        cases[number].is_certain and "" or "\nbreak;"
      )
    )
  end
  return arrays.concat(lines, { "default:\nbreak;\n}" }), tag
end

-- The probe's steps, with tests of variables in the place of tests of the record's members.
---@param frame Unit
---@return Step[], table<string, boolean> tested
local function steps_on_variables(frame)
  local list, tested = {}, {}
  for i, step in ipairs(frame.probe) do
    list[i] = setmetatable({ terms = {} }, { __index = step })
    for j, term in ipairs(step.terms) do
      local subject = term.subject
      if subject.home ~= "param" then
        tested[subject.name] = true
        subject = setmetatable({ home = "local", constant = false }, { __index = subject })
      end
      list[i].terms[j] = setmetatable({ subject = subject }, { __index = term })
    end
  end
  return list, tested
end

-- The reads of the probe. Only what the choice or a later read needs is kept in a variable.
---@param format Format
---@param frame Unit
---@param choice string
---@return string[]
local function read_ahead(format, frame, choice)
  local list, tested = steps_on_variables(frame)
  local locals, used = steps.locals(), " " .. choice:gsub("params%->[%w_]+", "")
  ---@param step Step
  ---@return string?
  local function read(step)
    local f = step.field or step.word and (step.word.bits[1] or step.word)
    if not f then
      return nil
    elseif f.kind == "bytes" then
      return ('tml_read_bytes(in, "%s", %d);'):format(f.name, f.length.value)
    end
    local name = step.word and step.word.name or names.variable(f.name)
    local value = numbers.read(format, step.word or f, f.name)
    if f.repeats and f.repeats.escape then
      return ("%s = %s;"):format(names.variable(f.repeats.name), value)
    elseif f.escape then
      local flag = names.variable(f.escape.flag.name)
      local test = ("%s == %s"):format(name, Code.number(f.escape.value))
      return locals:set("uint64_t", name, value, {}) .. "\n" .. locals:set("bool", flag, test, {})
    end
    return (tested[f.name] or used:find("[ (]" .. name .. "[ ,)]"))
        and locals:set("uint64_t", name, value, step.terms)
      or value:gsub("^%b()", "") .. ";"
  end
  local lines = steps.walk(format, list, steps.after_gaps("tml_read_gap(in", read))
  return arrays.concat(locals.hoisted, lines)
end

-- Defines the test of whether a record that sets the byte order may be next, in a given order.
---@param functions Functions
---@param variant Variant
function dispatch.emit_magic(functions, variant)
  local tests = {}
  for i, magic in ipairs(variant.magic) do
    tests[i] = ("tml_may_hold(in, %d, %d, is_big, %s, %s)"):format(
      magic.offset,
      magic.size,
      Code.number(magic.mask),
      Code.number(magic.bits)
    )
  end
  functions:define(
    "bool",
    "fits_" .. names.snake(variant.name),
    { "const tml_reader *in", "bool is_big" },
    { "return " .. table.concat(tests, " && ") .. ";" }
  )
end

-- The statements of a frame's decoder.
---@param functions Functions
---@param frame Unit
---@return string[]
function dispatch.lines(functions, frame)
  local format, changes = functions.format, {}
  for _, variant in ipairs(frame.variants) do
    changes[#changes + 1] = variant.order
      and steps.guard(
        ("TML_UNLIKELY(fits_%s(in, !%s))"):format(
          names.snake(variant.name),
          steps.value(format.order)
        ),
        { decode_call(functions, variant), "return;" }
      )[1]
  end
  local choice, tag = choose_record(functions, frame)
  local lines = read_ahead(format, frame, table.concat(choice, "\n"))
  local unknown = ("r->which = %s;"):format(names.constant(format, frame.variants[1].name))
  if #lines > 0 then
    local has_place = table.concat(lines):find("(in, place, ", 1, true)
    lines = arrays.concat(
      { "const uint8_t *start = in->at;", has_place and "tml_place first_place = *place;" or nil },
      lines,
      steps.guard("TML_UNLIKELY(!tml_reader_ok(in))", { unknown, "return;" }),
      { "in->at = start;", has_place and "*place = first_place;" or nil }
    )
  end
  if frame.keeps_unknown then
    return arrays.concat(changes, lines, choice, { decode_call(functions, frame.variants[1]) })
  end
  local cause = tag
      and ('"%s", "no record has the number #, or none with such a header", %s'):format(
        frame.tag.name,
        tag
      )
    or 'NULL, "no record fits", 0'
  return arrays.concat(
    changes,
    lines,
    choice,
    { unknown, ("tml_reader_reject(in, %s);"):format(cause) }
  )
end

return dispatch
