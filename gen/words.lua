-- A spec's entries in plain words, for people: the reference and `diff` both speak through these.
local groups_of = require("gen.terms").groups_of

local words = {}

local PHRASES = {
  is = "is",
  isnt = "is not",
  has = "has",
  lacks = "lacks",
  atleast = "is at least",
  below = "is below",
}

-- "a", "a and b", "a, b and c".
---@param list (string|integer)[]
---@return string
function words.list(list)
  return #list > 1 and table.concat(list, ", ", 1, #list - 1) .. " and " .. list[#list]
    or tostring(list[1] or "")
end

-- A number as unsigned.
---@param value integer
---@return string
function words.number(value)
  return (math.ult(value, 1 << 20 | 1) and "%d" or "0x%x"):format(value)
end

-- What a field reads as where it is absent.
---@param f Field
---@return string
function words.default(f)
  local value = f.default or f.kind == "bytes" and "" or 0
  if type(value) == "string" then
    return ("%q"):format(value):gsub("\n", "n"):gsub("[^ -~]", "?") .. ""
  end
  for _, name in ipairs(f.enum and f.enum.names or {}) do
    if f.enum.values[name] == value then
      return name
    end
  end
  return f.scalar and f.scalar.class ~= "unsigned" and tostring(value) or words.number(value)
end

-- "kind is A or B and version is at least 2".
---@param terms Term[]
---@return string
function words.terms(terms)
  local parts = {}
  for i, term in ipairs(terms) do
    local values = {}
    for j, value in ipairs(term.values) do
      values[j] = term.names[j]
        or term.subject.scalar.class == "bool" and tostring(value ~= 0)
        or words.number(value)
    end
    parts[i] = term.subject == (term.subject.variant or {}).extensions
        and ("the record goes on to optional block " .. values[1])
      or ("%s %s %s"):format(
        groups_of(term) .. term.subject.name,
        PHRASES[term.test],
        table.concat(values, " or ")
      )
  end
  return table.concat(parts, " and ")
end

-- What decides a length. `name_of` may call the field that holds it by another name.
---@param length Length
---@param name_of fun(f: Field): string
---@return string
local function extent(length, name_of)
  if length.how == "popcount" then
    return "one for each bit of " .. name_of(length.field)
  end
  return length.how == "rest" and "the rest"
    or length.field and name_of(length.field)
    or tostring(length.value)
end

-- A field's form on the wire: "u32be", "bits 4-15 of a u64", "bytes[len], padded to 8".
---@param f Field
---@param name_of (fun(named: Field|Unit): string)?
---@return string
function words.type(f, name_of)
  name_of = name_of or function(named)
    return named.name
  end
  if f.word then
    local last = f.offset + f.scalar.width - 1
    local bits = last > f.offset and ("bits %d-%d"):format(f.offset, last) or "bit " .. last
    return ("%s%s of a %s"):format(
      f.scalar.class == "signed" and "signed " or "",
      bits,
      f.word.scalar.name
    )
  end
  local item = f.scalar and f.scalar.name or f.unit and name_of(f.item or f.unit) or "bytes"
  return item
    .. (f.length and "[" .. extent(f.length, name_of) .. "]" or "")
    .. (f.nul and ", ended by NUL" or "")
    .. (f.align and ", padded to " .. f.align or "")
end

-- Which of its region's lengths a field is.
---@param f Field
---@return string
function words.part(f)
  local region, whole = assert(f.region), f.member or f
  return region.parts[2] == whole and "the high bits of the length"
    or region.used == whole and "the used length"
    or "the length"
end

-- What a region's lengths count.
---@param region Region
---@return string
function words.unit(region)
  return region.counts_bits and "bits"
    or region.unit > 1 and ("units of %d bytes"):format(region.unit)
    or "bytes"
end

---@param step Step
---@return string
function words.alignment(step)
  return step.number == 1 and "1 byte" or step.number .. " bytes"
end

-- Where a row's value comes from, as a spec writes that: `wire "id.name"`, `running "cpu"`, `7`.
---@param operand Operand
---@return string
function words.operand(operand)
  local name = operand.running and operand.running.name or operand.leaf and operand.leaf.name
  local part = operand.of_entry and operand.of_entry.leaf
  local text = tostring(operand.number)
  if name then
    local call = operand.from == "field" and "wire" or operand.from
    text = ('%s "%s"'):format(call, part and name .. "." .. part.name or name)
  elseif operand.text then
    text = ('%s"%s"'):format(operand.from == "argument" and "argument " or "", operand.text)
  end
  return operand.as and ("%s(%s)"):format(operand.as, text) or text
end

-- The constants by which a frame knows a record: "type 0, subtype 4".
---@param variant Variant
---@return string
function words.marks(variant)
  local parts = {}
  for i, mark in ipairs(variant.marks) do
    parts[i] = mark.field.name .. " " .. words.number(mark.field.constant)
  end
  return table.concat(parts, ", ")
end

return words
