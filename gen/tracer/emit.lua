-- The files of a format that says `tracer = true`.
local Code = require("gen.emit.code")
local add_calls = require("gen.tracer.calls")
local add_reader = require("gen.tracer.reader")
local emit_header = require("gen.tracer.header")
local plan = require("gen.tracer.plan")

---@param format Format
---@return OutputFile[]
local function emit_tracer(format)
  local self, code = plan.of(format), Code.file(format, "The emit calls, and the resolving reader.")
  code:paragraph('#include "${name}_tracer.h"', { name = format.name })
  add_calls(code, self)
  add_reader(code, self)
  return {
    { name = format.name .. "_tracer.h", text = emit_header(self) },
    { name = format.name .. "_tracer.c", text = code:text() },
  }
end

return emit_tracer
