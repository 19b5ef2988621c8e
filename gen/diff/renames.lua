-- Tells a name that was changed everywhere from one that was exchanged for another in some places.
--
-- Two names are the same thing if they are equal, or if the old one is gone, the new one is new,
-- and neither has been paired with a third.

---@class Renames
---@field known table<string, boolean>[] The names of the old spec and of the new, each after its space.
---@field heirs table<string, string> By an old name after its space.
---@field origins table<string, string>
---@field found { space: string, old: string, new: string }[]
local Renames = {}
Renames.__index = Renames

---@param format Format
---@return table<string, boolean>
local function names_in(format)
  local known, kinds, timeline = {}, format.kinds or {}, format.timeline or {}
  ---@param space string
  ---@param list { name: string }[]?
  local function add(space, list)
    for _, item in ipairs(list or {}) do
      known[space .. " " .. item.name] = true
    end
  end
  add("enum", format.enums)
  add("table", format.tables)
  add("table", timeline.tables)
  add("kind", kinds.kinds)
  add("fact", kinds.facts)
  add("member", kinds.shared)
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(unit.variants) do
      for _, f in ipairs(variant.fields) do
        add("running value", { { name = f.delta or f.sets or f.wraps or "" } })
      end
    end
  end
  return known
end

---@param old Format
---@param new Format
---@return Renames
function Renames.between(old, new)
  local self = setmetatable(
    { known = { names_in(old), names_in(new) }, heirs = {}, origins = {}, found = {} },
    Renames
  )
  local defined = {}
  for _, entry in ipairs(new.tables) do
    defined[entry.record.name] = entry.name
  end
  -- Tables that keep their records are the same, even if they have exchanged their names.
  for _, entry in ipairs(old.tables) do
    if defined[entry.record.name] then
      self:pair("table", entry.name, defined[entry.record.name])
    end
  end
  return self
end

---@param space string
---@param old string
---@param new string
function Renames:pair(space, old, new)
  self.heirs[space .. " " .. old], self.origins[space .. " " .. new] = new, old
  self.found[#self.found + 1] = old ~= new and { space = space, old = old, new = new } or nil
end

-- Makes known the names of a space that belongs to one pair of parts, such as a choice's options.
---@param space string
---@param olds { name: string }[]
---@param news { name: string }[]
function Renames:declare(space, olds, news)
  for side, list in ipairs({ olds, news }) do
    for _, item in ipairs(list) do
      self.known[side][space .. " " .. item.name] = true
    end
  end
end

-- Pairs the two if they can be the same. No name is the same as no name only.
---@param space string
---@param old string?
---@param new string?
---@return boolean
function Renames:same(space, old, new)
  if not old or not new then
    return old == new
  end
  local was, is = space .. " " .. old, space .. " " .. new
  local is_free = not self.heirs[was] and not self.origins[is]
  if is_free and (old == new or not self.known[2][was] and not self.known[1][is]) then
    self:pair(space, old, new)
  end
  return self.heirs[was] == new
end

---@param space string
---@param old string
---@return string
function Renames:heir(space, old)
  return self.heirs[space .. " " .. old] or old
end

-- Whether the old spec had this thing of the new one, under any name.
---@param space string
---@param new string
---@return boolean
function Renames:existed(space, new)
  return self.origins[space .. " " .. new] ~= nil or self.known[1][space .. " " .. new] == true
end

return Renames
