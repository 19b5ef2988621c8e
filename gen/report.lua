-- Collects the faults of a run, so that one run shows them all.

---@class Fault
---@field at Place
---@field text string

---@class Report
---@field faults Fault[]
---@field seen table<string, boolean>
local Report = {}
Report.__index = Report

---@return Report
function Report.new()
  return setmetatable({ faults = {}, seen = {} }, Report)
end

-- Makes text from a spec safe on a terminal.
---@param text string
---@return string
function Report.printable(text)
  return (text:gsub("[^ -~]", function(byte)
    return ("\\x%02x"):format(byte:byte())
  end))
end

-- Notes a fault. One that lies in a frame or a group shows once, however many records use it.
---@param at Place
---@param message string
---@param hint string?
---@return nil
function Report:add(at, message, hint)
  local place = at.line > 0 and ("%s:%d"):format(at.file, at.line) or at.file
  local text = Report.printable(place .. ": " .. message)
  if hint then
    text = text .. "\n  hint: " .. Report.printable(hint)
  end
  if not self.seen[text] then
    self.seen[text] = true
    table.insert(self.faults, { at = at, text = text })
  end
end

-- The faults in the order of the spec, one to a line.
---@return string
function Report:text()
  table.sort(self.faults, function(a, b)
    if a.at.file ~= b.at.file then
      return a.at.file < b.at.file
    elseif a.at.line ~= b.at.line then
      return a.at.line < b.at.line
    end
    return a.text < b.text
  end)
  local lines = {}
  for i, fault in ipairs(self.faults) do
    lines[i] = fault.text .. "\n"
  end
  return table.concat(lines)
end

-- The number of edits between two words, case aside.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  a, b = a:lower(), b:lower()
  local above = {}
  for j = 0, #b do
    above[j] = j
  end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      row[j] =
        math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
    end
    above = row
  end
  return above[#b]
end

-- A hint for a name that is not a key of `known`: the nearest one, or else the choices.
---@param name string
---@param known table<string, any>
---@return string?
function Report.suggest(name, known)
  local choices = {}
  for choice in pairs(known) do
    table.insert(choices, choice)
  end
  table.sort(choices)
  local best, least = nil, 3
  for _, choice in ipairs(choices) do
    local edits = math.abs(#choice - #name) < least and distance(name, choice) or least
    if edits < least and edits < #name then
      best, least = choice, edits
    end
  end
  if best then
    return ('did you mean "%s"?'):format(best)
  end
  return #choices > 0 and #choices <= 30 and "choose from " .. table.concat(choices, ", ") or nil
end

-- Notes a name that is not a key of `known`.
---@param at Place
---@param what string What the name should be of, such as "record".
---@param name string
---@param known table<string, any>
---@return nil
function Report:no_such(at, what, name, known)
  self:add(at, ('no %s is called "%s"'):format(what, name), Report.suggest(name, known))
end

return Report
