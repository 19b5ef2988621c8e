-- Records that are a tag byte and varints, which can be read after one test of the bounds.
local names = require("gen.names")

local varints = {}

-- What tml_take_uleb reads at most.
local LONGEST = 9

-- Whether the record is in every version, and is a tag byte, the frame's common fields and then its
-- own, all of them plain varints that are always present.
---@param record Variant
---@return boolean
function varints.fill(record)
  local frame, tag = record.unit, record.fields[1]
  if
    #record.terms > 0
    or record.has_rival
    or record.outer
    or frame.has_tail
    or not (tag and tag.is_tag and tag.constant and tag.scalar.name == "u8")
  then
    return false
  end
  for i, step in ipairs(record.steps) do
    local f, common = step.field, frame.members[i - 1]
    local is_plain = f
      and f.kind == "number"
      and f.scalar.name == "uleb"
      and not (f.max or f.constant or f.padded or #f.terms > 0)
      and f.home == (common and "frame" or "variant")
      and (not common or f.name == common.name and not f.index)
    if i > 1 and not is_plain then
      return false
    end
  end
  return #record.steps > #frame.members
end

-- The most bytes that reading one such record of the frame touches.
---@param frame Unit
---@return integer
function varints.room(frame)
  local most = 0
  for _, record in ipairs(frame.variants) do
    most = math.max(most, varints.fill(record) and #record.fields - 1 or 0)
  end
  return 1 + most * LONGEST
end

-- The test that reads a field of `r` at `*at`.
---@param f Field
---@return string
function varints.take(f)
  return ("tml_take_uleb(at, &r->%s)"):format(names.path(f))
end

return varints
