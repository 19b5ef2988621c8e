-- Works out where a record may be in the middle of a byte, and which records align anything.
--
-- A number of fixed size starts at the very next bit, and all else at the next byte. Only steps that
-- may start inside a byte pay for that. A *phase* is the number of bits taken of the current byte,
-- or nil where the data decides it.
local terms = require("gen.terms")

-- The state of one pass over all units.
---@class Packing
---@field variant Variant
---@field has_changed boolean A unit gained a property that its users depend on.

---@param packing Packing
---@param unit Unit
---@param property "starts_in_bits"|"ends_in_bits"|"aligns"
---@param holds boolean?
local function raise(packing, unit, property, holds)
  if holds and not unit[property] then
    unit[property], packing.has_changed = true, true
  end
end

-- Steps that put no bits of their own on the wire.
local TAKES_NOTHING = { close = true, more = true, enter = true, hide = true, leave = true }

---@param packing Packing
---@param step Step
---@param phase integer?
---@return integer?
local function pass_step(packing, step, phase)
  local f, variant = step.field, packing.variant
  local scalar, unit = f and f.scalar, f and f.unit
  if TAKES_NOTHING[step.op] or f and f.word then
    return phase
  elseif f and scalar and (scalar.size or scalar.is_bits) then
    f.is_packed = scalar.is_bits or phase ~= 0
    return phase and (phase + scalar.width) % 8
  elseif f and unit and (not unit.scalar or unit.scalar.is_bits) then
    raise(packing, unit, "starts_in_bits", phase ~= 0 or f.kind == "list" and unit.ends_in_bits)
    variant.aligns = variant.aligns or unit.aligns
    return not unit.ends_in_bits and (phase == 0 or f.kind == "group") and 0 or nil
  end
  variant.aligns = variant.aligns or step.op == "align" and step.number > 1
  step.skips_bits = phase ~= 0 and not (step.op == "tail" and variant.region.used)
  return 0
end

-- A run of steps under one term leaves the phase known only if it is the same with and without them.
---@param packing Packing
---@param steps Step[]
---@param depth integer How many of each step's terms already hold.
---@param phase integer?
---@return integer?
local function pass_steps(packing, steps, depth, phase)
  for _, run in ipairs(terms.runs(steps, depth + 1)) do
    if not run.term then
      phase = pass_step(packing, run[1], phase)
    elseif pass_steps(packing, run, depth + 1, phase) ~= phase then
      phase = nil
    end
  end
  return phase
end

-- Units learn from those that use them and from those that they use, so this goes on until none does.
---@param format Format
local function find_packing(format)
  repeat
    local packing = { has_changed = false }
    for _, unit in ipairs(format.units) do
      for _, variant in ipairs(unit.variants) do
        packing.variant = variant
        local phase = pass_steps(packing, variant.steps, 0, not unit.starts_in_bits and 0 or nil)
        raise(packing, unit, "ends_in_bits", not variant.is_rejected and phase ~= 0)
        raise(packing, unit, "aligns", variant.aligns)
      end
    end
  until not packing.has_changed
end

return find_packing
