-- What the decoder's and the encoder's emitters share: expressions, and the walk over steps.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local names = require("gen.names")
local terms = require("gen.terms")

local steps = {}

-- The C expression for a field's value, in a function whose record is `r`.
---@param f Field
---@return string
function steps.value(f)
  if f.constant then
    return Code.number(f.constant)
  elseif f.home == "local" then
    return names.variable(f.name)
  elseif f.home == "self" then
    return "*r"
  end
  return (f.home == "param" and "params->" or "r->") .. names.path(f)
end

-- The C expression for what a field reads as where it is absent.
---@param f Field
---@return string
function steps.default(f)
  local value = f.default or f.kind == "bytes" and "" or 0
  if type(value) == "string" then
    return ("TML_TEXT(%s)"):format(Code.string(value))
  elseif f.scalar.class == "unsigned" then
    return Code.number(value)
  end
  return value == math.mininteger and "INT64_MIN" or tostring(value)
end

-- A stored number as the unsigned one that its form on the wire holds. A negative one is too great.
---@param f Field
---@param value string
---@return string
function steps.unsigned(f, value)
  local is_mixed = f.member and f.member.scalar.class ~= f.scalar.class
  return is_mixed and "(uint64_t)" .. value or value
end

-- The values of a term, by name where the spec gave one.
---@param format Format
---@param term Term
---@return string[]
function steps.term_values(format, term)
  local values = {}
  for i, value in ipairs(term.values) do
    values[i] = term.names[i] and names.constant(format, term.subject.enum.name, term.names[i])
      or Code.number(value)
  end
  return values
end

---@param format Format
---@param term Term
---@param alone boolean It needs no brackets.
---@return string
local function test(format, term, alone)
  local subject, values = steps.value(term.subject), steps.term_values(format, term)
  local text
  if term.test == "has" or term.test == "lacks" then
    text = ("%s & %s"):format(
      subject,
      #values > 1 and "(" .. table.concat(values, " | ") .. ")" or values[1]
    )
    return term.test == "lacks" and "!(" .. text .. ")" or alone and text or "(" .. text .. ")"
  elseif term.test == "atleast" or term.test == "below" then
    return ("%s %s %s"):format(subject, term.test == "below" and "<" or ">=", values[1])
  elseif term.subject.scalar.class == "bool" and #values == 1 then
    return ((term.values[1] == 1) == (term.test == "is") and "" or "!") .. subject
  end
  for i, value in ipairs(values) do
    values[i] = ("%s %s %s"):format(subject, term.test == "is" and "==" or "!=", value)
  end
  text = table.concat(values, term.test == "is" and " || " or " && ")
  return #values > 1 and term.test == "is" and not alone and "(" .. text .. ")" or text
end

-- The C expression for all of these terms.
---@param format Format
---@param list Term[]
---@param nested boolean? It will be an operand.
---@return string
function steps.condition(format, list, nested)
  local tests = {}
  for i, term in ipairs(list) do
    tests[i] = test(format, term, #list == 1 and not nested)
  end
  return table.concat(tests, " && ")
end

local OPPOSITE =
  { is = "isnt", isnt = "is", has = "lacks", lacks = "has", atleast = "below", below = "atleast" }

-- The C expression for "not all of these terms".
---@param format Format
---@param list Term[]
---@return string
function steps.negation(format, list)
  local tests = {}
  for i, term in ipairs(list) do
    local opposite = setmetatable({ test = OPPOSITE[term.test] }, { __index = term })
    local text = test(format, opposite, #list == 1)
    tests[i] = #list > 1 and text:find("&&") and "(" .. text .. ")" or text
  end
  return table.concat(tests, " || ")
end

-- Wraps statements in an `if`, with braces only where they are needed.
---@param condition string
---@param lines string[]
---@return string[]
function steps.guard(condition, lines)
  if #lines == 0 or condition == "" then
    return lines
  elseif #lines == 1 and not lines[1]:find("\n") then
    return { ("if (%s)\n%s"):format(condition, lines[1]) }
  end
  return { ("if (%s) {\n%s\n}"):format(condition, table.concat(lines, "\n")) }
end

---@param before Term
---@param since Term
---@return boolean
local function is_other_versions(before, since)
  return before.test == "below"
    and since.test == "atleast"
    and since.subject.home == "param"
    and before.subject == since.subject
    and before.values[1] == since.values[1]
end

-- The statements for a list of steps. Neighbours that share their next term share an `if`.
---@param format Format
---@param list Step[]
---@param emit fun(step: Step): string?
---@param depth integer? How many of each step's terms already hold.
---@return string[]
function steps.walk(format, list, emit, depth)
  depth = depth or 0
  local lines, previous = {}, nil
  for _, run in ipairs(terms.runs(list, depth + 1)) do
    local term = run.term
    local more = term
        and steps.guard(steps.condition(format, { term }), steps.walk(format, run, emit, depth + 1))
      or { (emit(run[1])) }
    if term and previous and #more > 0 and is_other_versions(previous, term) then
      lines[#lines] = (lines[#lines] .. "\nelse" .. more[1]:match("^if %b()(.*)")):gsub(
        "}\nelse",
        "} else"
      )
    else
      arrays.append(lines, more)
    end
    previous = #more > 0 and term or nil
  end
  return lines
end

-- Wraps the emitter of a step, so that the step starts where it must: after any gap.
---@param skip string The start of the call that passes a gap.
---@param emit fun(step: Step): string?
---@return fun(step: Step): string?
function steps.after_gaps(skip, emit)
  return function(step)
    local align = step.op == "align" and step.number or 1
    local lines =
      { (step.skips_bits or align > 1) and ("%s, place, %d);"):format(skip, align) or nil }
    lines[#lines + 1] = step.op ~= "align" and emit(step) or nil
    return lines[1] and table.concat(lines, "\n")
  end
end

-- What follows the start of a region in which anything is aligned, and what follows its end.
---@param variant Variant
---@param origin string
---@return string
function steps.move_origin(variant, origin)
  return variant.aligns
      and ("\nuintptr_t outer_origin = place->origin;\nplace->origin = %s;"):format(origin)
    or ""
end
steps.RESTORE_ORIGIN = "place->origin = outer_origin;"

-- A call, after the declaration of the `place` that it needs, if it needs one.
---@param call string
---@param origin string
---@return string
function steps.with_place(call, origin)
  return call:find("place%)")
      and ("tml_place here = tml_place_at(%s), *place = &here;\n%s"):format(origin, call)
    or call
end

-- A function's variables. One that is first set under a condition is declared at the top.
---@class Locals
---@field hoisted string[]
---@field is_hoisted table<string, boolean>
---@field has_length boolean? An encoder has measured its region, into `length`.
local Locals = {}
Locals.__index = Locals

---@return Locals
function steps.locals()
  return setmetatable({ hoisted = {}, is_hoisted = {} }, Locals)
end

---@param type string
---@param name string
---@param value string
---@param present Term[]
---@return string
function Locals:set(type, name, value, present)
  if #present == 0 then
    return ("%s %s = %s;"):format(type, name, value)
  end
  if not self.is_hoisted[name] then
    self.is_hoisted[name], self.hoisted[#self.hoisted + 1] = true, ("%s %s = 0;"):format(type, name)
  end
  return ("%s = %s;"):format(name, value)
end

-- The static functions of one file. Each takes only the parameters that its body uses, and a
-- `tml_place` after them if it uses that.
---@class Functions
---@field format Format
---@field code Code
---@field uses table<string, table<integer|"place", boolean>>
local Functions = {}
Functions.__index = Functions

---@param format Format
---@param code Code
---@return Functions
function steps.functions(format, code)
  return setmetatable({ format = format, code = code, uses = {} }, Functions)
end

local PLACE = "tml_place *place"

-- Declares a function that is called before it is defined, and so takes all that it might use.
---@param result string
---@param name string
---@param parameters string[]
function Functions:declare(result, name, parameters)
  self.uses[name] = { place = true }
  for i in ipairs(parameters) do
    self.uses[name][i] = true
  end
  self.code:paragraph(
    ("static %s %s(%s, %s);"):format(result, name, table.concat(parameters, ", "), PLACE)
  )
end

---@param result string
---@param name string
---@param parameters string[] Declarations, each ending in its name.
---@param lines string[]
function Functions:define(result, name, parameters, lines)
  local body, kept, unused, uses = table.concat(lines, "\n"), {}, {}, self.uses[name] or {}
  local skeleton = " " .. body:gsub("[^\n]+", Code.skeleton)
  for i, parameter in ipairs(arrays.concat(parameters, { PLACE })) do
    local variable, key = parameter:match("[%w_]+$"), parameter == PLACE and "place" or i
    local is_used = skeleton:find("[^%w_.>]" .. variable .. "[^%w_]") ~= nil
    uses[key] = uses[key] or is_used
    kept[#kept + 1] = uses[key] and parameter or nil
    unused[#unused + 1] = uses[key] and not is_used and ("(void)%s;\n"):format(variable) or nil
  end
  self.uses[name] = uses
  self.code:paragraph(
    ("static %s %s(%s) {\n%s%s\n}"):format(
      result,
      name,
      #kept > 0 and table.concat(kept, ", ") or "void",
      table.concat(unused),
      body
    )
  )
end

-- A call, given an argument for every parameter that the function might have used.
---@param name string
---@param ... string
---@return string
function Functions:call(name, ...)
  local arguments = {}
  for i, argument in ipairs({ ... }) do
    arguments[#arguments + 1] = self.uses[name][i] and argument or nil
  end
  arguments[#arguments + 1] = self.uses[name].place and "place" or nil
  return ("%s(%s)"):format(name, table.concat(arguments, ", "))
end

-- The declaration of the params parameter.
---@return string
function Functions:params()
  return ("const %s *params"):format(names.public(self.format, "params"))
end

-- The check that the version and the params have this record.
---@param format Format
---@param variant Variant
---@param reject string The start of the call that refuses.
---@return string[]
function steps.availability(format, variant, reject)
  local of_version, of_params = {}, {}
  for _, term in ipairs(variant.terms) do
    table.insert(term.subject == format.params[1] and of_version or of_params, term)
  end
  local lines = {}
  if #of_version > 0 then
    lines = steps.guard(
      steps.negation(format, of_version),
      { reject .. ', NULL, "version # has no such record", params->version);' }
    )
  end
  if #of_params > 0 and reject:find("writer") then
    lines[#lines + 1] = steps.guard(
      steps.negation(format, of_params),
      { reject .. ', NULL, "the params allow no such record", 0);' }
    )[1]
  end
  return lines
end

-- The last of the variants that a decoder tells apart. A packet is known by its place in a file.
---@param unit Unit
---@return integer
function steps.last_tagged(unit)
  return #unit.variants - (unit.variants[#unit.variants].is_packet and 1 or 0)
end

-- The variants that have code: those, less the unknown record of a frame that rejects such.
---@param unit Unit
---@return Variant[]
function steps.coded_variants(unit)
  local first = unit.kind == "frame" and not unit.keeps_unknown and 2 or 1
  return { table.unpack(unit.variants, first, steps.last_tagged(unit)) }
end

return steps
