-- Everything that is generated for a format, as a folder that builds against the runtime.
local arrays = require("gen.arrays")

---@class OutputFile
---@field name string
---@field text string

---@param format Format
---@param is_internal boolean? Its codec's header declares nothing public.
---@return OutputFile[]
local function emit_folder(format, is_internal)
  local outputs = {
    { name = format.name .. ".h", text = require("gen.emit.types")(format, is_internal) },
    { name = format.name .. ".c", text = require("gen.emit.codec")(format) },
    { name = format.name .. "_reflect.c", text = require("gen.emit.reflect")(format) },
    { name = format.name .. "_test.c", text = require("gen.emit.tests")(format) },
    { name = format.name .. ".md", text = require("gen.emit.reference")(format) },
  }
  if format.file then
    table.insert(
      outputs,
      { name = format.name .. "_tool.c", text = require("gen.emit.tool")(format) }
    )
  end
  return arrays.concat(
    outputs,
    format.tracer and require("gen.tracer.emit")(format) or {},
    format.kinds and require("gen.kinds.emit")(format) or {}
  )
end

return emit_folder
