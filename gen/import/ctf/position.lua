-- What is known, before any data is read, of a place in a packet. It spares the spec each `align`
-- that could never skip anything.
local position = {}

-- The place is `offset` bits past a multiple of `modulus`, which is a power of two.
---@class CtfPosition
---@field modulus integer
---@field offset integer

---@param modulus integer
---@param offset integer?
---@return CtfPosition
function position.new(modulus, offset)
  return { modulus = modulus, offset = (offset or 0) % modulus }
end

---@param at CtfPosition
---@param bits integer
---@return CtfPosition
function position.after(at, bits)
  return position.new(at.modulus, at.offset + bits)
end

-- After any number of items of this size.
---@param at CtfPosition
---@param bits integer
---@return CtfPosition
function position.after_any(at, bits)
  return position.new(bits == 0 and at.modulus or math.min(at.modulus, bits & -bits), at.offset)
end

-- What holds for both.
---@param a CtfPosition
---@param b CtfPosition
---@return CtfPosition
function position.either(a, b)
  return position.after_any(position.after_any(a, b.modulus), a.offset - b.offset)
end

-- The bits up to the next multiple of `align`, or nil if the data decides them.
---@param at CtfPosition
---@param align integer
---@return integer?
function position.gap(at, align)
  return at.modulus >= align and -at.offset % align or nil
end

return position
