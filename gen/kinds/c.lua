-- The C names and expressions that the emitters of events share.
local Code = require("gen.emit.code")
local names = require("gen.names")
local types = require("gen.kinds.types")

local c = {}

-- A public type or function.
---@param kinds Kinds
---@param name string
---@return string
function c.public(kinds, name)
  return ("tml_%s_%s"):format(names.snake(kinds.name), names.snake(name))
end

---@param kinds Kinds
---@param name string
---@return string
function c.constant(kinds, name)
  return c.public(kinds, name):upper()
end

-- The kinds themselves are emitted as a choice is.
---@param kinds Kinds
---@return Choice
function c.kind_choice(kinds)
  return { name = "kind", at = kinds.at, options = kinds.kinds, named = {} }
end

---@param kinds Kinds
---@param choice Choice
---@param option Option
---@return string
function c.option(kinds, choice, option)
  local prefix = choice.prefix and names.snake(choice.prefix) .. "_" or ""
  return c.constant(kinds, prefix .. names.snake(option.name))
end

---@param kinds Kinds
---@param m Member
---@return string
function c.type(kinds, m)
  return types[m.type].c or c.public(kinds, m.choice and m.choice.name or m.item.name .. "_list")
end

-- The way from an event to a member.
---@param m Member
---@return string
function c.path(m)
  return (m.detail and names.member(m.detail.name) .. "." or "") .. names.member(m.name)
end

-- The C test that two values of a member differ.
---@param m Member
---@param a string
---@param b string
---@return string
function c.differ(m, a, b)
  return Code.fill(types[m.type].differ, { item = names.snake(m.item and m.item.name or "") })
    :format(a, b)
end

-- A number of the spec, by its name if it was given one.
---@param format Format
---@param enum Enum?
---@param constant { value: any, name: string? }
---@return string
function c.number(format, enum, constant)
  return enum and constant.name and names.constant(format, enum.name, constant.name)
    or Code.number(constant.value)
end

-- The value of an equation that is a constant.
---@param format Format
---@param equation Equation
---@return string
function c.value(format, equation)
  local m = equation.member
  if m.choice then
    return c.option(format.kinds, m.choice, equation.value)
  end
  return m.type == "bool" and tostring(equation.value) or c.number(format, m.enum, equation)
end

-- The mask of the context that a row needs.
---@param kinds Kinds
---@param row Row
---@return string
function c.needs(kinds, row)
  local bits = {}
  for i, m in ipairs(row.needs) do
    bits[i] = c.constant(kinds, "needs_" .. m.name)
  end
  table.sort(bits)
  return table.concat(bits, " | ")
end

-- A row's part of a function's name: its record, and its number if that has several.
---@param kinds Kinds
---@param row Row
---@return string
function c.row_name(kinds, row)
  local rows = kinds.rows_of[row.record]
  for i, other in ipairs(rows) do
    if other == row and #rows > 1 then
      return ("%s_row%d"):format(names.snake(row.record.name), i)
    end
  end
  return names.snake(row.record.name)
end

-- Defines a static function with those of `parameters` that its body mentions.
---@param code Code
---@param head string Such as "void name".
---@param parameters string[]
---@param lines string[]
---@return string call
function c.define(code, head, parameters, lines)
  local body, declared, passed = table.concat(lines, "\n"), {}, {}
  local skeleton = body:gsub("[^\n]+", Code.skeleton):gsub("[.>][%w_]+", "")
  for _, parameter in ipairs(parameters) do
    local name = parameter:match("[%w_]+$")
    if skeleton:find("%f[%w_]" .. name .. "%f[^%w_]") then
      declared[#declared + 1], passed[#passed + 1] = parameter, name
    end
  end
  code:paragraph(("static %s(%s) {\n%s\n}"):format(head, table.concat(declared, ", "), body))
  return ("%s(%s)"):format(head:match("[%w_]+$"), table.concat(passed, ", "))
end

-- The values of the `${name}` placeholders that all the emitters use.
---@param format Format
---@return table<string, string>
function c.holes(format)
  local kinds = assert(format.kinds)
  local holes = {
    format = format.name,
    record = names.public(format, kinds.frame.name),
    params = names.public(format, "params"),
  }
  for name in ("event facts lowered lift lower needs kind"):gmatch("%S+") do
    holes[name] = c.public(kinds, name)
  end
  return holes
end

return c
