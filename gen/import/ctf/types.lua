-- TSDL's types. A type that has a name is shared by all that use it, and none changes once made.
local fault = require("gen.import.ctf.fault")

local types = {}

types.MAX_DEPTH = 32

---@class CtfType
---@field kind "integer"|"float"|"string"|"struct"|"variant"|"array"
---@field align integer In bits.
---@field depth integer
---@field size integer? Of a number, in bits.
---@field order "le"|"be"? Of a number. Nil for the trace's own.
---@field is_signed boolean?
---@field is_hex boolean?
---@field is_text boolean? An array of it is a string.
---@field clock string? The clock that an integer is a reading of.
---@field labels CtfLabel[]? An integer with labels is an enum.
---@field name string? Of an enum.
---@field fields CtfField[]? Of a struct, or the options of a variant.
---@field tag string? The path of the enum that chooses a variant's option.
---@field item CtfType? Of an array.
---@field count integer|string? An array's length, or the path of the field that holds it.

---@class CtfLabel
---@field name string
---@field low integer
---@field high integer

---@class CtfField
---@field name string
---@field type CtfType
---@field line integer

-- What stands between the braces of `integer`, `trace`, `event` and their like.
---@class CtfBlock
---@field kind string
---@field line integer
---@field values table<string, integer|string>
---@field types table<string, CtfType>

local ORDERS = { le = "le", be = "be", network = "be", native = false }
local TRUTHS = { [0] = false, true, ["true"] = true, TRUE = true, ["false"] = false, FALSE = false }
local HEX = { [16] = true, hexadecimal = true, hex = true, x = true, X = true, p = true }

---@param block CtfBlock
---@param key string
---@return integer?
function types.number(block, key)
  local value = block.values[key]
  return type(value) == "string" and fault(block.line, '"%s" must be a number', key) or value --[[@as integer?]]
end

---@param block CtfBlock
---@param key string
---@param choices table<integer|string, any>
---@return any
local function choice(block, key, choices)
  local value = block.values[key]
  if value and choices[value] == nil then
    fault(block.line, '"%s" cannot be %s', key, value)
  end
  return choices[value] or nil
end

---@param block CtfBlock
---@return "le"|"be"?
function types.byte_order(block)
  return choice(block, "byte_order", ORDERS)
end

---@param line integer
---@param bits integer
---@return integer
local function alignment(line, bits)
  return bits > 0 and bits & bits - 1 == 0 and bits or fault(line, "an alignment is a power of two")
end

---@param kind string
---@param block CtfBlock
---@param size integer
---@return CtfType
local function number_type(kind, block, size)
  local align = alignment(block.line, types.number(block, "align") or size % 8 == 0 and 8 or 1)
  return { kind = kind, size = size, align = align, depth = 1, order = types.byte_order(block) }
end

---@param block CtfBlock
---@return CtfType
function types.integer(block)
  local size, values = types.number(block, "size") or 0, block.values
  if size < 1 or size > 64 then
    fault(block.line, 'an integer needs a "size" of 1 to 64 bits')
  end
  local made = number_type("integer", block, size)
  made.is_signed, made.is_hex = choice(block, "signed", TRUTHS), HEX[values.base]
  made.is_text = size == 8 and tostring(values.encoding or "none"):lower() ~= "none"
  made.clock = tostring(values.map):match("^clock%.(.*)%.value$")
  return made
end

---@param block CtfBlock
---@return CtfType
function types.floating_point(block)
  local exponent, mantissa = types.number(block, "exp_dig"), types.number(block, "mant_dig")
  local size = exponent == 8 and mantissa == 24 and 32
    or exponent == 11 and mantissa == 53 and 64
    or fault(block.line, "only IEEE 754 floats of 32 and 64 bits are supported")
  return number_type("float", block, size)
end

---@return CtfType
function types.string()
  return { kind = "string", align = 8, depth = 1 }
end

-- A copy of a type, with more properties.
---@param base CtfType
---@param more table<string, any>
---@return CtfType
function types.with(base, more)
  for key, value in pairs(base) do
    more[key] = more[key] or value
  end
  return more
end

---@param line integer
---@param inner integer
---@return integer
local function deeper(line, inner)
  return inner < types.MAX_DEPTH and inner + 1
    or fault(line, "types nest deeper than the limit of %d", types.MAX_DEPTH)
end

-- A struct is aligned as its strictest field is. A variant is not: only the chosen option is.
---@param kind "struct"|"variant"
---@param line integer
---@param fields CtfField[]
---@param align integer
---@return CtfType
function types.compound(kind, line, fields, align)
  local depth, seen = 0, {}
  align = alignment(line, align)
  for _, field in ipairs(fields) do
    if seen[field.name] then
      fault(field.line, 'there is already a field "%s"', field.name)
    end
    seen[field.name], depth = true, math.max(depth, field.type.depth)
    align = kind == "struct" and math.max(align, field.type.align) or align
  end
  return { kind = kind, fields = fields, align = align, depth = deeper(line, depth) }
end

---@param line integer
---@param item CtfType
---@param count integer|string
---@return CtfType
function types.array(line, item, count)
  local depth = deeper(line, item.depth)
  return { kind = "array", item = item, count = count, align = item.align, depth = depth }
end

return types
