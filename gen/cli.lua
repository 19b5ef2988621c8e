-- The generator's command line.
local Report = require("gen.report")
local emit_folder = require("gen.emit.folder")
local load_spec = require("gen.load")
local output = require("gen.output")

local cli = {}

local USAGE = [[
usage: tracemill-gen SPEC -o DIR [--check]

Generates a C codec, its reflection and its tests from a spec's folder or file.

  -o DIR     where the files go
  --check    write nothing, and exit 1 if DIR is stale
]]

---@param message string
---@param status integer
---@return integer
local function fail(message, status)
  io.stderr:write("tracemill-gen: ", Report.printable(message), "\n", status == 2 and USAGE or "")
  return status
end

---@param args string[]
---@return table<string|integer, any>?, string?
local function parse_arguments(args)
  local options, i = {}, 1
  while args[i] do
    local word = args[i]
    if word == "-o" then
      options.folder, i = args[i + 1], i + 1
    elseif word == "--check" or word == "--help" then
      options[word:sub(3)] = true
    elseif word:find("^%-") then
      return nil, "unknown option " .. word
    else
      table.insert(options, word)
    end
    i = i + 1
  end
  return options
end

-- Returns the exit status.
---@param _ string The folder that holds gen/ and runtime/.
---@param args string[]
---@return integer
function cli.main(_, args)
  local options, why = parse_arguments(args)
  if options and options.help then
    io.stdout:write(USAGE)
    return 0
  elseif not options or #options ~= 1 or not options.folder then
    return fail(why or "give one spec, and -o DIR", 2)
  end
  local report = Report.new()
  local format = load_spec(options[1], report)
  if not format then
    io.stderr:write(report:text())
    return 1
  end
  local outputs = emit_folder(format)
  if not options.check then
    local failure = output.write(options.folder, outputs)
    return failure and fail(failure, 1) or 0
  end
  local problems = output.check(options.folder, outputs)
  for _, problem in ipairs(problems) do
    fail(problem, 1)
  end
  return #problems > 0 and fail("run the same command without --check to mend that", 1) or 0
end

return cli
