-- What a record's tests must know of its bytes, and reflection does not say: which bits tell the
-- record, which mean nothing, and what limits its decoder keeps.
local Code = require("gen.emit.code")
local names = require("gen.names")

local facts = {}

---@param f Field
---@return integer
local function bits_of(f)
  return ((1 << f.scalar.width) - 1) << f.offset
end

-- The word that a record starts with, if its bits lie in the same place whatever they hold.
---@param variant Variant
---@return Word?
local function first_word(variant)
  local step = variant.steps[(variant.steps[1] or {}).op == "start" and 2 or 1]
  local word = step and step.op == "word" and #step.terms == 0 and step.word
  if not word or word --[[@as Spelling]].is_packed or word --[[@as Spelling]].padded then
    return nil
  end
  for _, f in ipairs(word.bits) do
    if f.escape or f.forms then
      return nil
    end
  end
  return word
end

-- Whether a varint at the record's start may grow, and leave all that follows as it is.
---@param format Format
---@param variant Variant
---@return boolean
local function may_grow(format, variant)
  for _, unit in ipairs(format.units) do
    for _, other in ipairs(unit.variants) do
      if other.aligns then
        return false
      end
    end
  end
  return variant.steps[1].op == "word"
end

-- The bits of the first word that no field takes, and that tell no record with the same first tag.
---@param variant Variant
---@param word Word
---@return integer
local function unused_bits(variant, word)
  local unused, tag = (1 << word.scalar.width) - 1, variant.tag_mark
  for _, f in ipairs(word.bits) do
    unused = unused & ~bits_of(f)
  end
  for _, other in ipairs(variant.unit.variants) do
    local is_akin = not (tag and other.tag_mark)
      or tag.field.constant == other.tag_mark.field.constant
    for _, mark in ipairs(is_akin and other.marks or {}) do
      unused = unused & ~(mark.source == 1 and mark.field.word and bits_of(mark.field) or 0)
    end
  end
  return unused
end

---@param format Format
---@param variant Variant
---@return string[]
local function head_rows(format, variant)
  local rows, word = {}, first_word(variant)
  for i, magic in ipairs(variant.magic or {}) do
    rows[i] = ("{%d, %d, false, %s, 0}"):format(magic.offset, magic.size, Code.number(magic.mask))
  end
  if variant.order or variant.is_unknown or not word then
    return rows
  end
  local constant = 0
  for _, f in ipairs(word.bits) do
    constant = constant | (f.constant and #f.terms == 0 and bits_of(f) or 0)
  end
  local unused = (word.scalar.size or may_grow(format, variant)) and unused_bits(variant, word) or 0
  rows[1] = ("{0, %d, %s, %s, %s}"):format(
    word.scalar.size or 0,
    word.scalar.big or false,
    Code.number(constant),
    Code.number(unused)
  )
  return rows
end

-- None if the record holds groups or lists, since a fault could then mean a field of theirs.
---@param variant Variant
---@return string[]
local function limit_rows(variant)
  local rows = {}
  for _, f in ipairs(variant.fields) do
    if f.unit then
      return {}
    elseif f.measures and f.max and not f.forms then
      table.insert(rows, ('{"%s", %s}'):format(f.name, Code.number(f.max)))
    end
  end
  return rows
end

-- Defines a record's head words and the limits of its lengths. Gives the end of its tml_sample.
---@param code Code
---@param format Format
---@param variant Variant
---@return string
function facts.add(code, format, variant)
  local id = names.snake(variant.name)
  return code:array("tml_head_word", "head_words_of_" .. id, head_rows(format, variant))
    .. ", "
    .. code:array("tml_named_value", "length_limits_of_" .. id, limit_rows(variant))
end

return facts
