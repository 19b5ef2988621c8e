-- The generator's command line.
local Report = require("gen.report")
local amalgamate = require("gen.vendor.amalgamate")
local arrays = require("gen.arrays")
local emit_folder = require("gen.emit.folder")
local files = require("gen.files")
local load_spec = require("gen.load")
local output = require("gen.output")
local parts = require("gen.vendor.parts")
local prefix = require("gen.vendor.prefix")

local cli = {}

-- Each option, and whether it takes a value.
local OPTIONS = {
  output = true,
  prefix = true,
  only = true,
  amalgamate = false,
  internal = false,
  module = false,
  check = false,
  json = false,
  version = false,
  help = false,
}
local LETTERS = { ["-o"] = "--output", ["-h"] = "--help" }

---@alias Options table<string|integer, any> Operands by position, and options by name.

---@param message string
---@return integer
local function fail(message)
  io.stderr:write("tracemill-gen: ", Report.printable(message), "\n")
  return 1
end

---@param message string
---@return integer
local function misuse(message)
  fail(message .. "; see `tracemill-gen --help`")
  return 2
end

---@param text string
---@return integer
local function show(text)
  local written, why = io.stdout:write(text)
  if written then
    written, why = io.stdout:flush()
  end
  return written and 0 or fail("cannot write: " .. why)
end

---@param args string[]
---@return Options?, string?
local function parse_arguments(args)
  local options = {}
  while args[1] do
    local word = table.remove(args, 1)
    local name, equals, value = (LETTERS[word] or word):match("^%-%-([^=]*)(=?)(.*)")
    if word == "--" then
      return arrays.append(options, args)
    elseif not word:find("^%-.") then
      table.insert(options, word)
    elseif OPTIONS[name] then
      options[name] = equals == "" and not (args[1] or "-"):find("^%-") and table.remove(args, 1)
        or value
      if options[name] == "" then
        return nil, "a value must follow " .. word
      end
    elseif OPTIONS[name] == false and equals == "" then
      options[name] = true
    else
      return nil, "there is no option " .. word
    end
  end
  return options
end

-- Shows a spec's faults, if it has any, and then gives nil.
---@param path string
---@return Format?
local function load_or_complain(path)
  local report = Report.new()
  local format = load_spec(path, report)
  if format then
    require("gen.tracer.check")(format, report)
  end
  io.stderr:write(report:text())
  return #report.faults == 0 and format or nil
end

-- The same for the spec that metadata becomes. Gives its text too.
---@param path string
---@return Format?, string?
local function import_or_complain(path)
  local report = Report.new()
  local text, format = require("gen.import.ctf.init").import(path, report)
  io.stderr:write(report:text())
  return format, text
end

---@param folder string
---@param outputs OutputFile[]
---@return integer
local function check_folder(folder, outputs)
  local problems = output.check(folder, outputs)
  for _, problem in ipairs(problems) do
    fail(problem)
  end
  return #problems > 0 and fail("run the same command without --check to regenerate") or 0
end

---@param root string
---@param options Options
---@return integer
local function generate(root, options)
  local refusal = options.prefix and prefix.refusal(options.prefix)
    or options.only and parts.refusal(options.only)
  if refusal or #options ~= 1 or not options.output or options.json then
    return misuse(refusal or options.json and "--json is for diff" or "give one spec, and -o DIR")
  end
  local format = load_or_complain(options[1])
  if not format then
    return 1
  end
  refusal = options.only and parts.refusal(options.only, format)
  if refusal then
    return fail(refusal)
  end
  local outputs = emit_folder(format, options.internal)
  if options.amalgamate then
    outputs = amalgamate(root, format, outputs, options.prefix or format.name, options.only)
  end
  -- A plain folder builds against the shared runtime, whose names must stay.
  local owners = { [format.name] = true, [(format.kinds or format).name] = true }
  local clash = options.prefix
    and prefix.apply(outputs, options.prefix, not options.amalgamate and owners or nil)
  if clash then
    return fail(
      ('the prefix "%s" gives the name %s, which the code already uses: choose another'):format(
        options.prefix,
        clash
      )
    )
  elseif options.check then
    return check_folder(options.output, outputs)
  end
  local failure = output.write(options.output, outputs)
  return failure and fail(failure) or 0
end

---@param root string
---@param options Options
---@return integer
local function build_module(root, options)
  local imports = #options == 2 and options[1] == "import"
  if
    (#options ~= 1 and not imports)
    or not options.output
    or options.prefix
    or options.amalgamate
    or options.check
    or options.json
  then
    return misuse("--module takes one spec and -o FILE, and no other option")
  end
  local format = (imports and import_or_complain or load_or_complain)(options[#options])
  if not format then
    return 1
  end
  local failure = require("gen.module")(root, format, options.output)
  return failure and fail(failure) or 0
end

---@param options Options
---@return integer
local function import(options)
  local path = options.output
  for name in pairs(OPTIONS) do
    if #options ~= 2 or options[name] and name ~= "output" then
      return misuse("import takes one file of metadata, and no option but -o and --module")
    end
  end
  local _, text = import_or_complain(options[2])
  if not text or not path then
    return text and show(text) or 1
  elseif not files.may_replace(path, "^%-%- Imported by tracemill%-gen") then
    return fail(path .. " was not imported, so it is left alone")
  end
  local failure = select(2, files.write(path .. ".new", text))
    or select(2, os.rename(path .. ".new", path))
  os.remove(path .. ".new")
  return failure and fail(failure) or 0
end

---@param options Options
---@return integer
local function compare(options)
  if #options ~= 3 or options.output or options.prefix or options.amalgamate or options.check then
    return misuse("diff takes two specs, OLD and NEW, and no option but --json")
  end
  local old, new = load_or_complain(options[2]), load_or_complain(options[3])
  if not old or not new then
    return 1
  end
  local changes = require("gen.diff.formats")(old, new)
  changes.breaks = require("gen.diff.api")(old, new)
  return math.max(
    show(options.json and changes:json() or changes:text()),
    changes:misreads() and 1 or 0
  )
end

---@param root string
---@param args string[]
---@return integer
local function run(root, args)
  local options, why = parse_arguments(args)
  if not options then
    return misuse(assert(why))
  elseif options.help then
    return show(assert(files.read(root .. "/gen/usage.txt")))
  elseif options.version then
    local version = (files.read(root .. "/runtime/base.h") or ""):match('TML_VERSION "(.-)"')
    return version and show("tracemill-gen " .. version .. "\n")
      or fail("there is no runtime in " .. root)
  elseif options.only and not options.amalgamate then
    return misuse("--only goes with --amalgamate")
  elseif options.module then
    return build_module(root, options)
  elseif options[1] == "import" then
    return import(options)
  end
  return options[1] == "diff" and compare(options) or generate(root, options)
end

-- Returns the exit status. Whatever goes wrong ends in one line, never in a traceback.
---@param root string The folder that holds gen/ and runtime/.
---@param args string[]
---@return integer
function cli.main(root, args)
  -- Most of what a run makes lives to its end, so collecting often would only cost time.
  collectgarbage("incremental", 400)
  local finished, result = pcall(run, root, args)
  if finished then
    return result
  end
  local message = tostring(result):match("[^\n]*")
  if message:find("interrupted!$") then
    return 130
  end
  return fail(
    message:find("%.lua:%d+:")
        and "a bug in the generator; please report it with the spec: " .. message
      or message
  )
end

return cli
