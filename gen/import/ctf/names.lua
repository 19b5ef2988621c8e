-- The only two ways by which text of the metadata gets into a spec: as a name, which is made of
-- letters, digits and underscores, or as a quoted string, which the generator treats as text.
local arrays = require("gen.arrays")
local c_names = require("gen.names")
local shape = require("gen.lower.shape")

local names = {}

-- Leaves room, within the language's limit, for a prefix and a number.
local MAX_STEM = 36

-- A name that starts with one of these words could be one that the spec or its C has of its own.
local OWN_RECORDS = arrays.set_of_words(
  "record packet event item values format params meaning h which tail verbatim unknown"
)

local camel, snake = c_names.camel, c_names.snake

-- CTF drops one leading underscore, which lets a field be called as a keyword is.
---@param name string
---@return string
function names.plain(name)
  return name:match("^_(.+)") or name
end

---@param text string
---@param prefix string For text that does not start with a letter.
---@return string
local function stem_of(text, prefix)
  local stem = snake(text:sub(1, 4 * MAX_STEM):gsub("%W+", "_")):gsub("^_", "")
  return ((stem:find("^%a") and stem or prefix .. "_" .. stem):sub(1, MAX_STEM):gsub("_$", ""))
end

-- `taken` maps each name to the number that its next namesake tries first.
---@param taken table<string, integer>
---@param stem string
---@param spell fun(name: string): string
---@return string
local function claim(taken, stem, spell)
  local name, number = spell(stem), taken[snake(spell(stem))]
  while taken[snake(name)] do
    name, number = spell(stem .. "_" .. number), number + 1
  end
  taken[snake(name)] = 2
  taken[snake(spell(stem))] = number or 2
  return name
end

---@param taken table<string, integer>
---@param text string
---@return string
function names.field(taken, text)
  -- The end of a long path says more than its start.
  text = #text > MAX_STEM and text:sub(-MAX_STEM - 1):match("%.(.+)") or text
  local stem = stem_of(text, "field")
  local is_own = c_names.OWN_MEMBERS[stem] or stem == "version"
  return claim(taken, is_own and stem .. "_field" or stem, tostring)
end

-- The name of an event's record.
---@param taken table<string, integer>
---@param text string
---@return string
function names.record(taken, text)
  local stem = stem_of(text, "traced")
  local first = snake(camel(stem)):match("^%a+")
  local is_own = OWN_RECORDS[first] or stem:find("^[uif]_?%d")
  return claim(taken, is_own and "traced_" .. stem or stem, camel)
end

-- The name of a group or an enum. Its number keeps it, and each C name made of it, unique.
---@param kind "item"|"values"
---@param number integer
---@param text string
---@return string
function names.declared(kind, number, text)
  return ("%s%d_%s"):format(kind, number, stem_of(text, "of"))
end

-- The name of an enum's value: its label, if that is a name.
---@param taken table<string, integer>
---@param label string
---@return string
function names.value(taken, label)
  local name = label:sub(1, MAX_STEM):gsub("%W+", "_"):gsub("^_", ""):gsub("_$", "")
  local is_usable = name:find("^%a") and name ~= "doc"
  return claim(taken, is_usable and name or ("is_" .. name):gsub("_$", ""), tostring)
end

-- The 64 bits of an unsigned number.
---@param value integer
---@return string
function names.number(value)
  return (value < 0 and "0x%x" or "%d"):format(value)
end

---@param byte string
---@return string
local function in_hex(byte)
  return ("\\x%02x"):format(byte:byte())
end

-- A string of the spec language. What is no line of text shows as escapes.
---@param text string
---@return string
function names.quote(text)
  local line = shape.is_line(text) and text or text:gsub("[^ -~]", in_hex)
  return '"' .. line:gsub('[\\"]', "\\%0"):gsub("[^ -~]", in_hex) .. '"'
end

return names
