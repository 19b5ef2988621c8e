-- Compiles a format's codec into a module: a shared object that `tracemill --spec` loads.
local Bundle = require("gen.vendor.bundle")
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local files = require("gen.files")
local names = require("gen.names")

-- A module holds the little of the runtime that it calls, and binds every name to its own copy.
local COMPILE_FLAGS = "-std=c11 -w -fPIC -fno-semantic-interposition -pipe"
local LINK_FLAGS = "-shared -Wl,-Bsymbolic"

-- The bytes of a codec that takes some seconds to optimise.
local MAX_OPTIMISED = 160 << 10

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

-- One file of C, and how far the compiler is to optimise it.
---@alias ModulePart { text: string, level: string }

-- Gives a header's inline functions external linkage. C then defines them in the one file that says
-- `extern`, and a compiler that is not optimising calls them from the others.
---@param headers string
---@param linkage string
---@return string
local function with_linkage(headers, linkage)
  return (
    headers
      :gsub("\nstatic TML_HOT_INLINE ", "\nstatic inline ")
      :gsub("\nstatic inline ", "\n" .. linkage .. " ")
  )
end

-- Optimising thousands of records would take minutes. So a large codec stays the plain calls that
-- it is written as, and only the runtime that they call is optimised.
---@param root string
---@param format Format
---@return ModulePart[]
local function parts_of(root, format)
  local own = { format.name .. ".c", format.name .. "_reflect.c", "module exports.c" }
  local codec = require("gen.emit.codec")(format)
  local bundle = Bundle.new(root, {
    { name = format.name .. ".h", text = require("gen.emit.types")(format) },
    { name = own[1], text = codec },
    { name = own[2], text = require("gen.emit.reflect")(format) },
    { name = own[3], text = exports(format) },
  })
  local runtime = bundle:needed(bundle:sources_in({ "runtime" }), own)
  if #codec <= MAX_OPTIMISED then
    local headers, sources = bundle:join(arrays.concat(runtime, own))
    return { { text = headers .. sources, level = "-O2" } }
  end
  local headers, sources, held = bundle:join(own)
  local called = {}
  for name in pairs(held) do
    called[#called + 1] = name:find("^runtime/") and name or nil
  end
  table.sort(called)
  local runtime_headers, runtime_sources = bundle:join(arrays.concat(called, runtime))
  return {
    { text = with_linkage(runtime_headers, "extern inline") .. runtime_sources, level = "-O2" },
    { text = with_linkage(headers, "inline") .. sources, level = "-O0" },
  }
end

-- Compiles and links the parts. Returns the reason for a failure.
---@param compiler string
---@param parts ModulePart[]
---@param path string
---@return string?
local function compile(compiler, parts, path)
  local temporaries, objects, commands, failure = {}, {}, {}, nil
  for i, part in ipairs(parts) do
    local source, object = os.tmpname(), os.tmpname()
    temporaries, objects[i] = arrays.concat(temporaries, { source, object }), files.quote(object)
    failure = failure or select(2, files.write(source, part.text))
    commands[i] = ("%s %s %s -x c -c %s -o %s"):format(
      compiler,
      part.level,
      COMPILE_FLAGS,
      files.quote(source),
      objects[i]
    )
  end
  table.insert(
    commands,
    ("%s %s %s -o %s"):format(compiler, LINK_FLAGS, table.concat(objects, " "), files.quote(path))
  )
  if not failure and not os.execute(table.concat(commands, " && ")) then
    failure = NO_COMPILER:format(compiler, "failed")
  end
  for _, temporary in ipairs(temporaries) do
    os.remove(temporary)
  end
  return failure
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
  local parts, temporary = parts_of(root, format), path .. ".new"
  local failure = select(2, files.write(temporary, ""))
    or compile(compiler, parts, temporary)
    or select(2, os.rename(temporary, path))
  os.remove(temporary)
  return failure
end

return build_module
