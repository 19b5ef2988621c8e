-- The tests by which a variant's tag chooses one of its options.
local fault = require("gen.import.ctf.fault")
local names = require("gen.import.ctf.names")

local choice = {}

-- The most values that one test lists.
local MAX_LISTED = 64

---@alias CtfRange { low: integer, high: integer }

-- The labels' values as the unsigned bits that hold them: ranges in rising order, with gaps between.
---@param labels CtfLabel[]
---@param mask integer
---@return CtfRange[]
local function ranges_of(labels, mask)
  local ranges, joined = {}, {}
  for _, label in ipairs(labels) do
    local low, high = label.low & mask, label.high & mask
    local crosses_zero = label.low < 0 and label.high >= 0
    ranges[#ranges + 1] = crosses_zero and { low = 0, high = high } or nil
    high = crosses_zero and mask or high
    ranges[#ranges + 1] = not math.ult(high, low) and { low = low, high = high } or nil
  end
  table.sort(ranges, function(a, b)
    return math.ult(a.low, b.low)
  end)
  for _, range in ipairs(ranges) do
    local last = joined[#joined]
    if not last or math.ult(last.high, range.low) and range.low - last.high ~= 1 then
      table.insert(joined, range)
    elseif math.ult(last.high, range.high) then
      last.high = range.high
    end
  end
  return joined
end

-- Each value of the ranges, with commas between. Nil if they are too many.
---@param ranges CtfRange[]
---@return string?
local function listed(ranges)
  local values = {}
  for _, range in ipairs(ranges) do
    if not math.ult(range.high - range.low, MAX_LISTED - #values) then
      return nil
    end
    for step = 0, range.high - range.low do
      table.insert(values, names.number(range.low + step))
    end
  end
  return table.concat(values, ", ")
end

-- Nil if the tag never has one of these labels.
---@param tag string The name of its field.
---@param size integer
---@param labels CtfLabel[]
---@param line integer
---@return string?
function choice.tests(tag, size, labels, line)
  local mask = -1 >> 64 - size
  local ranges, gaps, tests = ranges_of(labels, mask), {}, {}
  if not ranges[1] then
    return nil
  end
  local low, high, values = ranges[1].low, ranges[#ranges].high, listed(ranges)
  if values and (ranges[2] or low == high) then
    return ('is("%s", %s)'):format(tag, values)
  end
  for i = 2, #ranges do
    gaps[i - 1] = { low = ranges[i - 1].high + 1, high = ranges[i].low - 1 }
  end
  local left_out = listed(gaps)
    or fault(line, "an option takes %d values at most, or a range without as many", MAX_LISTED)
  tests[#tests + 1] = low ~= 0 and ('atleast("%s", %s)'):format(tag, names.number(low)) or nil
  tests[#tests + 1] = high ~= mask and ('below("%s", %s)'):format(tag, names.number(high + 1))
    or nil
  tests[#tests + 1] = gaps[1] and ('isnt("%s", %s)'):format(tag, left_out) or nil
  return tests[1] and table.concat(tests, ", ") or ('atleast("%s", 0)'):format(tag)
end

-- The highest bits that the labels give a tag, or 0.
---@param size integer
---@param labels CtfLabel[]
---@return integer
function choice.highest(size, labels)
  local ranges = ranges_of(labels, -1 >> 64 - size)
  return ranges[1] and ranges[#ranges].high or 0
end

return choice
