-- A record's fields as reflection lists them: those of nested groups in line.
local leaves = {}

---@param owner Variant
---@param variant Variant
---@param prefix string
---@param holders Field[]
---@param found Leaf[]
local function gather(owner, variant, prefix, holders, found)
  for _, f in ipairs(variant.fields) do
    if f.kind == "group" then
      local inner = { table.unpack(holders) }
      table.insert(inner, f)
      gather(owner, f.unit.variants[1], prefix .. f.name .. ".", inner, found)
    elseif f.home ~= "local" or f.show == "number" and f.measures and not f.measures.nul then
      table.insert(found, { name = prefix .. f.name, field = f, owner = owner, holders = holders })
    end
  end
end

-- The stored ones, and lengths that ask to be shown, in wire order.
---@param variant Variant
---@return Leaf[]
function leaves.of(variant)
  local found = {}
  gather(variant, variant, "", {}, found)
  return found
end

-- All that a row may name: those, and constants and lengths too.
---@param variant Variant?
---@return table<string, Leaf>
function leaves.by_name(variant)
  local found = {}
  for _, f in ipairs(variant and variant.fields or {}) do
    local has_value = f.constant or f.measures and not f.measures.nul
    found[f.name] = has_value and { name = f.name, field = f, owner = variant } or nil
  end
  for _, leaf in ipairs(variant and leaves.of(variant) or {}) do
    found[leaf.name] = leaf
  end
  return found
end

-- Whether a field says something of the traced program, and not just how its record is spelt.
---@param f Field
---@return boolean
function leaves.is_telling(f)
  for _, step in ipairs(f.is_hidden and {} or f.variant.steps) do
    if step.field and (step.field.member or step.field) == f then
      return f.means ~= "reserved"
    end
  end
  return false
end

-- The unit of an array's items, unless those are numbers.
---@param f Field?
---@return Unit?
function leaves.items(f)
  return f and f.kind == "list" and not f.unit.scalar and f.unit or nil
end

return leaves
