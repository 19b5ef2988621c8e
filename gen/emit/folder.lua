-- Everything that is generated for a format, as a folder that builds against the runtime.

---@class OutputFile
---@field name string
---@field text string

---@param format Format
---@return OutputFile[]
local function emit_folder(format)
  local outputs = {
    { name = format.name .. ".h", text = require("gen.emit.types")(format) },
    { name = format.name .. ".c", text = require("gen.emit.codec")(format) },
    { name = format.name .. "_reflect.c", text = require("gen.emit.reflect")(format) },
    { name = format.name .. "_test.c", text = require("gen.emit.tests")(format) },
  }
  if format.kinds then
    for _, output in ipairs(require("gen.kinds.emit")(format)) do
      table.insert(outputs, output)
    end
  end
  return outputs
end

return emit_folder
