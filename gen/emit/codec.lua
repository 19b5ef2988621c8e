-- Emits a format's codec: the decoders and then the encoders of each unit.
local Code = require("gen.emit.code")
local decode = require("gen.emit.decode")
local encode = require("gen.emit.encode")
local lists = require("gen.emit.lists")
local steps = require("gen.emit.steps")
local unpack = require("gen.emit.unpack")

---@param unit Unit
---@return boolean
local function needs_place(unit)
  for _, variant in ipairs(unit.variants) do
    local region = variant.region
    if variant.aligns or region and (region.used or region.counts_bits) then
      return true
    end
    for _, step in ipairs(variant.steps) do
      if step.field and step.field.is_packed then
        return true
      end
    end
  end
  return unit.depth ~= nil
end

---@param format Format
---@return string
local function emit_codec(format)
  local code = Code.file(
    format,
    "Decoders and encoders. Readers and writers keep their first fault, so each record is checked once, at its end."
  )
  code:paragraph('#include "${name}.h"', { name = format.name })
  local functions, has_place = steps.functions(format, code), unpack.name(format) ~= nil
  for _, unit in ipairs(format.units) do
    has_place = has_place or needs_place(unit)
  end
  if has_place or format.order then
    code:paragraph(('#include "runtime/wire/%s.h"'):format(has_place and "place" or "order"))
  end
  for _, unit in ipairs(format.units) do
    if unit.depth then
      lists.declare(functions, unit)
    end
  end
  for _, unit in ipairs(format.units) do
    decode.unit(functions, unit)
    encode.unit(functions, unit)
  end
  return code:text()
end

return emit_codec
