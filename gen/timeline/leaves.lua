-- A record's fields as reflection lists them: those of nested groups in line.
local leaves = {}

---@param owner Variant
---@param variant Variant
---@param prefix string
---@param found Leaf[]
local function gather(owner, variant, prefix, found)
  for _, f in ipairs(variant.fields) do
    if f.kind == "group" then
      gather(owner, f.unit.variants[1], prefix .. f.name .. ".", found)
    elseif f.home ~= "local" then
      table.insert(found, { name = prefix .. f.name, field = f, owner = owner })
    end
  end
end

-- The stored ones, in wire order.
---@param variant Variant
---@return Leaf[]
function leaves.of(variant)
  local found = {}
  gather(variant, variant, "", found)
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
