-- What is known of sizes before any byte is read.
local terms = require("gen.terms")

local sizes = {}

-- The size of a unit as a sum: bytes by the terms that they need. Nil unless the params decide it,
-- and any bytes of that size decode and are spelt as the encoder would spell them.
---@param group Unit
---@return { size: integer, terms: Term[] }[]?
function sizes.plain(group)
  if group.kind == "frame" or group.ends_list then
    return nil
  end
  local sum = {}
  for _, step in ipairs(group.variants[1].steps) do
    local f = step.field
    if
      not f
      or f.kind ~= "number"
      or not f.scalar.size
      or f.max
      or f.constant
      or f.repeats
      or f.is_packed
      or not terms.on_params(step.terms)
    then
      return nil
    end
    table.insert(sum, { size = f.scalar.size, terms = step.terms })
  end
  return sum
end

-- Whether a unit may take all the bytes that it is given.
---@param unit Unit
---@return boolean
function sizes.takes_all(unit)
  if unit.takes_all == nil then
    unit.takes_all = false
    for _, variant in ipairs(unit.variants) do
      unit.takes_all = unit.takes_all or variant.region ~= nil and #variant.region.parts == 0
    end
  end
  return unit.takes_all
end

-- Whether a variant's numbers could not add up to a byte, and it has nothing else.
---@param variant Variant
---@return boolean
function sizes.is_below_a_byte(variant)
  local bits = 0
  for _, step in ipairs(variant.steps) do
    local f = step.field
    local is_small = f and f.kind == "group" and sizes.is_below_a_byte(f.unit.variants[1])
    bits = bits
      + (f and f.scalar and f.scalar.is_bits and f.scalar.width or is_small and 1 or f and 8 or 0)
  end
  return variant.unit.ends_in_bits == true and bits < 8
end

-- Whether a variant takes at least one bit whatever its fields and the params are.
---@param variant Variant
---@return boolean
function sizes.is_never_empty(variant)
  for _, step in ipairs(variant.steps) do
    local f = step.field
    local how = f and f.length and f.length.how
    local takes_bytes = step.op == "word"
      or f
        and (f.kind == "number" or how == "fixed" or f.nul and not how or f.kind == "group" and sizes.is_never_empty(
          f.unit.variants[1]
        ))
    if takes_bytes and #(f and f.kind == "number" and f.member or step).terms == 0 then
      return true
    end
  end
  return false
end

---@type fun(steps: Step[], unit: integer, region: Region?): Field?
local find_misfit

-- A field's size if that is fixed; otherwise 0 if it is always a multiple of `unit`, or else nil.
---@param f Field
---@param unit integer
---@return number?
local function size_modulo(f, unit)
  if f.kind == "number" then
    return f.word and 0
      or f.scalar.is_bits and f.scalar.width / 8
      or f.scalar.size
      or not f.either and f.padded
      or nil
  elseif f.kind == "bytes" and f.length and f.length.how == "fixed" then
    return f.length.value + -f.length.value % (f.align or 1)
  elseif f.kind == "bytes" then
    return (f.align or 1) % unit == 0 and 0 or nil
  end
  if f.unit.depth or f.unit.aligns then
    return nil
  end
  local plain = f.length and f.length.how == "fixed" and f.unit.scalar and f.unit.scalar.size
  if plain then
    return plain * f.length.value
  end
  for _, variant in ipairs(f.unit.variants) do
    if not variant.is_rejected and find_misfit(variant.steps, unit, variant.region) then
      return nil
    end
  end
  return 0
end

-- The fixed sizes under each condition must add up to whole units. A region of whole units is one.
function find_misfit(steps, unit, region)
  local sums, last, order, is_inside = {}, {}, {}, false
  for _, step in ipairs(steps) do
    local f = step.field or step.word and step.word.bits[1]
    if step.op == "start" or step.op == "leave" then
      is_inside = step.op == "start" and region ~= nil and region.unit % unit == 0
    elseif not is_inside and (step.op == "word" or step.field) then
      local size = step.word and step.word.scalar.size
        or step.field and size_modulo(step.field, unit)
      if not size then
        return f or { name = step.word.name }
      end
      local key = ""
      for _, term in ipairs(step.terms) do
        key = key .. term.key .. ";"
      end
      table.insert(order, key)
      sums[key], last[key] = (sums[key] or 0) + size, f or last[key] or { name = step.word.name }
    end
  end
  for _, key in ipairs(order) do
    if sums[key] % unit ~= 0 then
      return last[key]
    end
  end
  return nil
end

-- A field that can leave a variant's region short of a whole number of its units.
---@param variant Variant
---@return Field?
function sizes.misfit(variant)
  local inside, is_inside = {}, false
  for _, step in ipairs(variant.steps) do
    is_inside = step.op == "start" or is_inside and step.op ~= "leave"
    inside[#inside + 1] = is_inside and step or nil
    if is_inside and step.op == "align" then
      -- What came before is now a multiple of the alignment, and no more is known of it.
      local is_whole = #step.terms == 0 and step.number % variant.region.unit == 0
      inside = is_whole and {}
        or { { op = "word", terms = {}, word = { name = "align", scalar = {}, bits = {} } } }
    end
  end
  local unit = variant.region and variant.region.unit or 1
  return unit > 1 and find_misfit(inside, unit) or nil
end

-- No less than the size of a unit's C struct.
---@param unit Unit
---@return integer
function sizes.in_memory(unit)
  ---@param members Field[]
  ---@return integer
  local function sum(members)
    local size = 0
    for _, f in ipairs(members) do
      size = size
        + (
          f.kind == "group" and sizes.in_memory(f.unit)
          or ({ number = 8, bytes = 16, list = 32 })[f.kind]
        )
    end
    return size
  end
  if not unit.memory then
    local largest = 0
    for _, variant in ipairs(unit.variants) do
      largest = math.max(largest, sum(variant.members))
    end
    unit.memory = math.min(40 + sum(unit.members) + largest, 1 << 20)
  end
  return unit.memory
end

return sizes
