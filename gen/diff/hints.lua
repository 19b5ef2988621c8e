-- How to make a change without harm. Each hint leads to a spec that the generator accepts, and `#`
-- in it stands for the version that should bring the change.
local evolution = require("gen.lower.evolution")

local hints = {}

hints.IF_RENAMED = " (if it means something else, it needs a number of its own, or `since`)"

local IS_FIXED = "leave it as it is: a reader needs it to tell the records apart"

-- Whether the frame reads the field before it knows the record.
---@param f Field
---@return boolean
local function is_probed(f)
  for _, step in ipairs(f.variant.unit.probe or {}) do
    if step.field and step.field.name == f.name then
      return true
    end
  end
  return f.is_tag == true
end

-- Whether the frame declares the field for all its records.
---@param f Field
---@return boolean
local function is_of_frame(f)
  local unit = f.variant.unit
  for _, other in ipairs(unit.kind == "frame" and unit.variants[1].fields or {}) do
    if other.name == f.name then
      return true
    end
  end
  return false
end

-- For any change to a record or a group that its fields cannot say one by one.
---@param variant Variant
---@return string
function hints.other_layout(variant)
  if variant.is_unknown or not variant.unit or variant.unit.kind ~= "frame" then
    return 'keep the old entries in when(below("version", #)) { ... }, and add the new ones, '
      .. 'under other names, in when(atleast("version", #)) { ... }'
  end
  return "keep the old record and its rows with before = #, and add the new one, under another name, with since = #"
end

-- For a field that is spelt or read in another way.
---@param old Field
---@param new Field?
---@return string
function hints.other_form(old, new)
  if is_probed(old) then
    return IS_FIXED
  end
  -- The two come from different specs, so the enum and the group of one stand for the other's.
  local unit = new and new.unit
  local like_new = new
    and setmetatable(
      { enum = old.enum, unit = unit and not unit.scalar and old.unit or unit },
      { __index = new }
    )
  if like_new and not evolution.conflict(old, like_new) then
    return "keep the old field with before = #, and add the new one, under the same name, with since = #"
  end
  return hints.other_layout(
    is_of_frame(old) and old.variant.unit.variants[1] or assert(old.variant)
  )
end

---@param a Field
---@param b Field
---@return string
function hints.other_place(a, b)
  return (is_probed(a) or is_probed(b)) and IS_FIXED
    or "give the moved field before = # in its old place, and declare it again, with since = #, in the new"
end

---@param format Format The new one.
---@param f Field
---@return string
function hints.dropped(format, f)
  local needs_row = format.kinds and f.home == "variant" and not f.default
  return is_probed(f) and IS_FIXED
    or "keep it, with before = #" .. (needs_row and ", and keep it in its record's rows" or "")
end

---@param f Field
---@return string
function hints.added(f)
  return is_probed(f) and "put it after the tags, with since = #" or "give it since = #"
end

return hints
