-- The calls that read and write one number, in whichever way it lies on the wire.
local steps = require("gen.emit.steps")

local numbers = {}

-- A number or a word: all that these calls need to know of it.
---@class Spelling
---@field scalar Scalar?
---@field is_packed boolean?
---@field padded integer?

-- The C expression for "it is big-endian".
---@param format Format
---@param scalar Scalar
---@return string
local function is_big(format, scalar)
  return scalar.big and "true" or format.order and steps.value(format.order) or "false"
end

-- The expression for a number's bits, which has the unsigned type of its size, or else uint64_t.
---@param format Format
---@param spelling Spelling|Field|Word
---@param name string
---@return string
function numbers.read(format, spelling, name)
  local scalar = assert(spelling.scalar)
  local cast = scalar.size and scalar.size < 8 and ("(uint%d_t)"):format(scalar.width) or ""
  if spelling.is_packed then
    return cast
      .. ('tml_read_bits(in, place, "%s", %d, %s)'):format(
        name,
        scalar.width,
        is_big(format, scalar)
      )
  elseif spelling.padded then
    return ('tml_read_padded_uleb(in, "%s", %d)'):format(name, spelling.padded)
  elseif not scalar.size then
    return ('tml_read_uleb(in, "%s")'):format(name)
  elseif format.order and not scalar.big and scalar.size > 1 then
    return cast
      .. ('tml_read_ordered(in, "%s", %d, %s)'):format(name, scalar.size, is_big(format, scalar))
  end
  local suffix = scalar.big and scalar.size > 1 and "be" or ""
  return ('tml_read_u%d%s(in, "%s")'):format(scalar.width, suffix, name)
end

-- The statement that writes a number's bits, or with `at` puts them in at that position.
---@param format Format
---@param spelling Spelling|Field|Word
---@param name string A C expression.
---@param value string
---@param at string?
---@return string
function numbers.write(format, spelling, name, value, at)
  local scalar, verb = assert(spelling.scalar), at and "patch_" or "write_"
  local call, last
  if spelling.is_packed then
    call, last = verb .. "bits", scalar.width .. ", " .. is_big(format, scalar)
  elseif spelling.padded then
    call, last = at and "patch_uleb" or "write_padded_uleb", spelling.padded
  elseif not scalar.size then
    call, last = at and "insert_uleb" or "write_uleb", at and 0
  elseif format.order and not scalar.big and scalar.size > 1 then
    call, last = verb .. "ordered", scalar.size .. ", " .. is_big(format, scalar)
  else
    call, last = verb .. (scalar.big and "be" or "le"), scalar.size
  end
  return ("tml_%s(out, %s%s, %s%s%s);"):format(
    call,
    spelling.is_packed and not at and "place, " or "",
    name,
    at and at .. ", " or "",
    value,
    last and ", " .. last or ""
  )
end

-- The statements with which a variant that sets the byte order reads or writes itself in that order.
---@param functions Functions
---@param variant Variant
---@return string
function numbers.take_order(functions, variant)
  return ("%s own_params = *params;\nown_params.%s = %s;\nparams = &own_params;"):format(
    functions:params():match("tml_[%w_]+"),
    functions.format.order.name,
    steps.value(variant.order)
  )
end

return numbers
