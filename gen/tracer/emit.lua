-- The files of a format that has a `tracer`.
local Code = require("gen.emit.code")
local add_encoders = require("gen.tracer.encoders")
local add_lifetime = require("gen.tracer.lifetime")
local add_reader = require("gen.tracer.reader")
local add_tables = require("gen.tracer.tables")
local calls = require("gen.tracer.calls")
local emit_header = require("gen.tracer.header")
local plan = require("gen.tracer.plan")
local steps = require("gen.emit.steps")

---@param format Format
---@return OutputFile[]
local function emit_tracer(format)
  local self, code = plan.of(format), Code.file(format, "The emit calls, and the resolving reader.")
  code:paragraph('#include "${name}_tracer.h"', { name = format.name })
  add_encoders(steps.functions(format, code), self)
  add_lifetime(code, self)
  local functions, arrays = Code.new(), {}
  add_tables(functions, self)
  calls.add_functions(functions, self)
  for i, name in ipairs(self.named) do
    arrays[i] = ("name_of_%s[] = %s"):format(name, Code.string(name))
  end
  if arrays[1] then
    code:paragraph("static const char " .. table.concat(arrays, ", ") .. ";")
  end
  table.move(functions.lines, 1, #functions.lines, #code.lines + 1, code.lines)
  add_reader(code, self)
  return {
    { name = format.name .. "_tracer.h", text = emit_header(self) },
    { name = format.name .. "_tracer.c", text = code:text() },
  }
end

return emit_tracer
