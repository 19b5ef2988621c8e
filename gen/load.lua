-- From a spec's folder or file to its checked IR.
local arrays = require("gen.arrays")
local check = require("gen.check")
local files = require("gen.files")
local lower = require("gen.lower.format")
local parse = require("gen.parse")

local MAX_FILE_SIZE = 4 << 20

---@param path string
---@return string[]
local function spec_files(path)
  local names = files.list(path)
  if not names then
    return { path }
  end
  local paths = {}
  for _, name in ipairs(names) do
    if name:find("%.lua$") then
      table.insert(paths, path:gsub("/+$", "") .. "/" .. name)
    end
  end
  return paths
end

-- Gives nil if the spec has faults, which are then in the report.
---@param path string
---@param report Report
---@param given string? The text of a spec that is in no file. `path` is then just its name.
---@return Format?
local function load_spec(path, report, given)
  local declarations, sources = {}, {}
  for i, file in ipairs(given and { path } or spec_files(path)) do
    local text, why = given, nil
    if not given then
      text, why = files.read(file, MAX_FILE_SIZE)
    end
    local nodes = text and parse(text, file, report) or {}
    arrays.append(declarations, nodes)
    sources[i] = file:match("[^/]*$")
    if not text then
      report:add({ file = file, line = 0 }, "cannot read the spec: " .. why)
    end
  end
  -- After a syntax error, the declarations that it hid would only give false faults.
  local format = #report.faults == 0 and lower(declarations, { file = path, line = 0 }, report)
    or nil
  if format then
    format.sources = sources
    check(format, report)
  end
  return #report.faults == 0 and format or nil
end

return load_spec
