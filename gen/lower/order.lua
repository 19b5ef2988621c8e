-- Lowers what makes a format's byte order a matter of the data: `byte_order` and `sets_order`.
local layout = require("gen.lower.layout")
local scalars = require("gen.scalars")

local order = {}

-- Gives a record or a header, before any of its entries, the member that says which order it has.
---@param scope Scope
function order.start(scope)
  local f = layout.add_member(
    scope,
    "big_endian",
    scalars.named.u8,
    "1 if this and all that follows are big-endian."
  )
  f.max, f.is_hidden, scope.fields[f.name], scope.variant.order = 1, true, f, f
end

---@param value integer
---@param size integer
---@return integer
local function swap(value, size)
  return (string.unpack(">I" .. size, string.pack("<I" .. size, value)))
end

-- The constants that stand at fixed places from a variant's start.
---@param variant Variant
---@return Magic[]
local function find_magic(variant)
  local found, offset = {}, 0
  for _, step in ipairs(variant.steps) do
    local f = step.field
    if step.op == "word" or step.op == "align" or f and not f.word then
      local scalar = (step.word or f or {}).scalar
      if not (scalar and scalar.size) or #step.terms > 0 then
        break
      end
      local magic = { offset = offset, size = scalar.size, mask = 0, bits = 0 }
      for _, part in ipairs(scalar.big and {} or step.word and step.word.bits or { f }) do
        if part.constant and #part.terms == 0 and not part.escape then
          magic.mask = magic.mask | scalars.mask(part.scalar.width) << (part.offset or 0)
          magic.bits = magic.bits | part.constant << (part.offset or 0)
        end
      end
      found[#found + 1], offset = magic.mask ~= 0 and magic or nil, offset + scalar.size
    end
  end
  return found
end

---@param report Report
---@param variant Variant
local function lower_magic(report, variant)
  variant.magic = find_magic(variant)
  for _, magic in ipairs(variant.magic) do
    if
      not math.ult(scalars.mask(8 * magic.size), magic.bits)
      and (swap(magic.bits, magic.size) ~= magic.bits or swap(magic.mask, magic.size) ~= magic.mask)
    then
      return
    end
  end
  report:add(
    variant.at,
    "nothing here tells one byte order from the other",
    "`sets_order` needs a constant at a fixed place that reads differently in the two"
  )
end

-- Chooses the param that holds the order. Without a header that sets it, that is the version, so
-- that a format can gain a byte order while its params keep their size.
---@param spec Spec
function order.finish(spec)
  local is_either = spec.is_either_order
  local report, format, header = spec.report, spec.format, spec.format.header.unit
  local is_in_header = header and header.variants[1].order
  format.order = is_either and spec.params[is_in_header and "big_endian" or "version"] or nil
  if is_either and not is_in_header and (#format.versions > 0 or header) then
    report:add(
      format.at,
      "with versions or header fields, the header must tell the byte order",
      "give the header its magic as a field with `is`, and sets_order = true"
    )
  end
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(unit.variants) do
      if variant.order and not is_either then
        report:add(variant.at, '"sets_order" needs a format with byte_order = "either"')
      elseif variant.order and unit ~= (is_in_header and header or format.file or unit) then
        report:add(variant.at, "either the header or the file's own records set the byte order")
      elseif variant.order and not variant.is_broken then
        lower_magic(report, variant)
      end
    end
  end
end

return order
