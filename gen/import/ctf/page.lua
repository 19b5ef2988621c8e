-- The text of a spec, with the line of the metadata that each of its own lines comes from.
local arrays = require("gen.arrays")
local names = require("gen.import.ctf.names")

-- A field's options, in the order in which they are written.
local OPTIONS = arrays.of_words(
  "tag escape repeats is max len count nul enum sets wraps means holds show records hidden"
)

---@class CtfPage
---@field lines string[]
---@field origins integer[]
local Page = {}
Page.__index = Page

---@return CtfPage
function Page.new()
  return setmetatable({ lines = {}, origins = {} }, Page)
end

---@param origin integer
---@param text string
---@param ... any What its format takes.
function Page:line(origin, text, ...)
  for line in (text:format(...) .. "\n"):gmatch("(.-)\n") do
    table.insert(self.lines, line)
    table.insert(self.origins, origin)
  end
end

-- The first line of a declaration.
---@param origin integer
---@param text string
---@param ... any
function Page:paragraph(origin, text, ...)
  self:line(origin, "")
  self:line(origin, text, ...)
end

---@param entry CtfEntry
---@return string
local function field_text(entry)
  local parts = { ('"%s"'):format(entry.name), entry.type }
  for _, key in ipairs(OPTIONS) do
    local value = entry[key]
    local text = type(value) == "string" and (value == "" and "rest" or ('"%s"'):format(value))
      or math.type(value) and (key == "is" and ("0x%x"):format(value) or names.number(value))
      or value
    parts[#parts + 1] = text and ("%s = %s"):format(key, text) or nil
  end
  local is_shown = entry.shown_as and not (entry.hidden or entry.means == "reserved")
  parts[#parts + 1] = is_shown and "shown_as = " .. names.quote(entry.shown_as) or nil
  return ("{ %s }"):format(table.concat(parts, ", "))
end

---@param entries CtfEntry[]
---@param indent string
function Page:entries(entries, indent)
  for _, entry in ipairs(entries) do
    if entry.tests then
      self:line(entry.line, "%swhen(%s) {", indent, entry.tests)
      self:entries(assert(entry.entries), indent .. "  ")
      self:line(entry.line, "%s},", indent)
    elseif entry.align then
      self:line(entry.line, "%salign(%d),", indent, entry.align)
    else
      self:line(entry.line, "%s%s,", indent, field_text(entry))
    end
  end
end

---@return string
function Page:text()
  return table.concat(self.lines, "\n") .. "\n"
end

return Page
