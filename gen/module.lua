-- Compiles a format's codec into a module: a shared object that `tracemill --spec` loads.
local Bundle = require("gen.vendor.bundle")
local Code = require("gen.emit.code")
local concat = require("gen.emit.steps").concat
local files = require("gen.files")
local names = require("gen.names")

-- A module holds the little of the runtime that it calls, and binds every name to its own copy.
local FLAGS = "-std=c11 -w -fPIC -fno-semantic-interposition -shared -Wl,-Bsymbolic"

local NO_COMPILER = "a spec is compiled, and the C compiler `%s` %s: install one or set CC, "
  .. "or use a module that `tracemill-gen --module` built on another machine"

---@param format Format
---@return string
local function exports(format)
  local code = Code.new()
  code:add(
    [[
    #include "${name}.h"
    #include "runtime/tool/module.h"

    const tml_exports tml_module_exports = {TML_MODULE_RELEASE, TML_MODULE_SIZES, &${meaning}};
  ]],
    { name = format.name, meaning = names.public(format, "meaning") }
  )
  return code:text()
end

---@param root string
---@param format Format
---@return string
local function source_of(root, format)
  local own = { format.name .. ".c", format.name .. "_reflect.c", "module exports.c" }
  local bundle = Bundle.new(root, {
    { name = format.name .. ".h", text = require("gen.emit.types")(format) },
    { name = own[1], text = require("gen.emit.codec")(format) },
    { name = own[2], text = require("gen.emit.reflect")(format) },
    { name = own[3], text = exports(format) },
  })
  local headers, sources =
    bundle:join(concat(bundle:needed(bundle:sources_in({ "runtime" }), own), own))
  return headers .. sources
end

-- Writes the module whole or not at all. Returns the reason for a failure.
---@param root string
---@param format Format
---@param path string
---@return string?
local function build_module(root, format, path)
  if not format.file then
    return ("the format %s names no `file`, so no command could read it"):format(format.name)
  elseif not files.may_replace(path, "^\127ELF") then
    return path .. " is no module, so it is left alone"
  end
  -- As in make, CC may hold options.
  local compiler = (os.getenv("CC") or ""):match("%S.*") or "cc"
  if not os.execute(compiler .. " -E -x c /dev/null >/dev/null 2>&1") then
    return NO_COMPILER:format(compiler, "is missing or does not work")
  end
  local source, temporary = os.tmpname(), path .. ".new"
  local _, failure = files.write(source, source_of(root, format))
  local command = ("%s -O2 %s -x c %s -o %s"):format(
    compiler,
    FLAGS,
    files.quote(source),
    files.quote(temporary)
  )
  failure = failure or select(2, files.write(temporary, ""))
  if not failure and not os.execute(command) then
    failure = NO_COMPILER:format(compiler, "failed")
  end
  failure = failure or select(2, os.rename(temporary, path))
  os.remove(temporary)
  os.remove(source)
  return failure
end

return build_module
