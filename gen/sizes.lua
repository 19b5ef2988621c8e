-- What is known of sizes before any byte is read.
local terms = require("gen.terms")

local sizes = {}

-- The size of a unit as a sum: bytes by the terms that they need. Nil unless the params decide it,
-- and any bytes of that size decode and are spelt as the encoder would spell them.
---@param group Unit
---@return { size: integer, terms: Term[] }[]?
function sizes.plain(group)
  local sum = {}
  for _, step in ipairs(group.variants[1].steps) do
    local f = step.field
    if
      group.kind == "frame"
      or not f
      or f.kind ~= "number"
      or not f.scalar.size
      or f.max
      or f.constant
      or not terms.on_params(step.terms)
    then
      return nil
    end
    table.insert(sum, { size = f.scalar.size, terms = step.terms })
  end
  return sum
end

-- Whether a variant takes at least one byte whatever its fields and the params are.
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
    if takes_bytes and #step.terms == 0 then
      return true
    end
  end
  return false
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
