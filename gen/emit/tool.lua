-- Emits the `main` of a format's own command-line tool.
local Code = require("gen.emit.code")
local names = require("gen.names")

---@param format Format
---@return string
local function emit_tool(format)
  local code = Code.file(
    format,
    "A program with stats, dump, assemble, roundtrip and upgrade. Link it with runtime/tool/."
  )
  code:add(
    [[
    #include "${name}.h"

    #include "runtime/tool/tool.h"

    int main(int argc, char **argv) {
      return tml_tool_run(&${meaning}, argc, argv);
    }
  ]],
    { name = format.name, meaning = names.public(format, "meaning") }
  )
  return code:text()
end

return emit_tool
