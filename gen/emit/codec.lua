-- Emits a format's codec: the decoders and then the encoders of each unit.
local Code = require("gen.emit.code")
local decode = require("gen.emit.decode")
local encode = require("gen.emit.encode")
local steps = require("gen.emit.steps")

---@param format Format
---@return string
local function emit_codec(format)
  local code = Code.file(
    format,
    "Decoders and encoders. Readers and writers keep their first fault, so each record is checked once, at its end."
  )
  code:paragraph('#include "${name}.h"', { name = format.name })
  local functions = steps.functions(format, code)
  for _, unit in ipairs(format.units) do
    decode.unit(functions, unit)
    encode.unit(functions, unit)
  end
  return code:text()
end

return emit_codec
