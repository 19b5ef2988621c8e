-- Turns the metadata of a CTF 1.8 trace into a spec.
--
-- The metadata is untrusted. So the result is text, which is parsed and checked as any spec is, and
-- names.lua makes every word of it that does not stand in this folder's source.
local Report = require("gen.report")
local assemble = require("gen.import.ctf.trace")
local files = require("gen.files")
local load_spec = require("gen.load")
local parse = require("gen.import.ctf.parse")
local text_of = require("gen.import.ctf.text")
local write_spec = require("gen.import.ctf.spec")

local ctf = {}

local MAX_SIZE = 8 << 20

-- Gives the spec's text and its IR; or nil, and faults that lie on lines of the metadata.
---@param bytes string
---@param path string
---@param report Report
---@return string?, Format?
function ctf.translate(bytes, path, report)
  local is_written, page = pcall(function()
    return write_spec(assemble(parse(text_of(bytes))))
  end)
  if not is_written then
    local failure = page --[[@as any]]
    return report:add({ file = path, line = (failure.line or error(failure, 0)) }, failure.message)
  end
  local text, own = page:text(), Report.new()
  local format = load_spec("ctf.lua", own, text)
  for _, found in ipairs(own.faults) do
    report:add(
      { file = path, line = page.origins[found.at.line] or 0 },
      "a spec cannot express this: " .. found.text:match("^[^ ]* ([^\n]*)")
    )
  end
  return format and text, format
end

-- The same for a file, or for the metadata in a folder.
---@param path string
---@param report Report
---@return string?, Format?
function ctf.import(path, report)
  path = files.list(path) and path:gsub("/+$", "") .. "/metadata" or path
  local bytes, why = files.read(path, MAX_SIZE)
  if not bytes then
    return report:add({ file = path, line = 0 }, "cannot read the metadata: " .. why)
  end
  return ctf.translate(bytes, path, report)
end

return ctf
