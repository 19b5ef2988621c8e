-- The state of comparing one version of each spec: which parts of the two are the same part.
local Renames = require("gen.diff.renames")
local view = require("gen.diff.view")

---@alias ComparedPart Field|Variant

---@class Comparison
---@field changes Changes
---@field old Format
---@field new Format
---@field old_version integer
---@field new_version integer
---@field renames Renames
---@field heirs table<ComparedPart, ComparedPart> From the old spec's to the new one's.
---@field origins table<ComparedPart, ComparedPart> The reverse.
---@field followed table<table, table<table, boolean>>
---@field compare_parts fun(comparison: Comparison, old: Unit|Enum, new: Unit|Enum)
---@field deferred fun()[] Verdicts that wait until all renamings are known.
local Comparison = {}
Comparison.__index = Comparison

---@param changes Changes
---@param old Format
---@param old_version integer
---@param new Format
---@param compare_parts fun(comparison: Comparison, old: Unit|Enum, new: Unit|Enum)
---@return Comparison
function Comparison.start(changes, old, old_version, new, compare_parts)
  return setmetatable({
    changes = changes,
    old = old,
    new = new,
    old_version = old_version,
    new_version = changes.version,
    renames = Renames.between(old, new),
    heirs = {},
    origins = {},
    followed = {},
    compare_parts = compare_parts,
    deferred = {},
  }, Comparison)
end

-- A form of a field, and the param that a header's field is, both stand for that field.
---@param part any
---@return ComparedPart
local function whole(part)
  part = part.of_header or part
  return part.member or part
end

---@param old ComparedPart
---@param new ComparedPart
function Comparison:pair(old, new)
  self.heirs[whole(old)], self.origins[whole(new)] = whole(new), whole(old)
  if old.escape and new.escape then
    self:pair(old.escape.flag, new.escape.flag)
  end
end

-- What a part of the old spec has become, if anything.
---@param old ComparedPart
---@return any
function Comparison:heir(old)
  return self.heirs[whole(old)]
end

-- What a part of the new spec was, if anything.
---@param new ComparedPart
---@return any
function Comparison:origin(new)
  return self.origins[whole(new)]
end

-- The same for a part of the old spec and for its heir.
---@param part ComparedPart
---@return any
function Comparison:identity(part)
  return self:origin(part) or whole(part)
end

---@param old Term[]
---@param new Term[]
---@return boolean
function Comparison:same_condition(old, new)
  return view.same_condition(old, new, function(f)
    local is_counter = f == (f.variant or {}).extensions
    return is_counter and "extensions"
      or f.home == "param" and not f.of_header and f.name
      or self:identity(f)
  end)
end

-- Compares two that a field leads to, once.
---@param old Unit|Enum
---@param new Unit|Enum
function Comparison:follow(old, new)
  self.followed[old] = self.followed[old] or {}
  if not self.followed[old][new] then
    self.followed[old][new] = true
    self:compare_parts(old, new)
  end
end

function Comparison:finish()
  for _, verdict in ipairs(self.deferred) do
    verdict()
  end
  for _, rename in ipairs(self.renames.found) do
    self.changes:note(rename.space .. " " .. rename.old, "is renamed " .. rename.new)
  end
end

return Comparison
