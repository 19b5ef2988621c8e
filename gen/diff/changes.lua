-- Gathers the differences between two specs, and words them once however many versions and records
-- share each.
local Report = require("gen.report")
local words = require("gen.words")

---@class Change
---@field text string
---@field hint string?
---@field harms boolean Old data would be misread, or no longer read.
---@field subject string
---@field versions integer[]

---@class Changes
---@field list Change[]
---@field known table<string, Change>
---@field version integer? The one being compared.
---@field is_new boolean? It is a new version, so there is no old data of it to harm.
---@field next_version integer The version that a hint proposes for a change.
---@field has_next boolean The new spec declares that version.
---@field has_versions boolean
---@field breaks Break[] What callers' C would notice.
local Changes = {}
Changes.__index = Changes

local MAX_NAMED = 4
local MAX_BREAKS = 20

---@param old Format
---@param new Format
---@return Changes
function Changes.new(old, new)
  local last, next_version = old.versions[#old.versions] or 1, nil
  for _, version in ipairs(new.versions) do
    next_version = next_version or version > last and version or nil
  end
  return setmetatable({
    list = {},
    known = {},
    breaks = {},
    next_version = next_version or last + 1,
    has_next = next_version ~= nil,
    has_versions = #old.versions > 0,
  }, Changes)
end

-- Notes a change that old data survives.
---@param subject string
---@param text string
---@return Change
function Changes:note(subject, text)
  local key = table.concat({ subject, text, self.is_new and self.version or "" }, "\n")
  local change = self.known[key] or { subject = subject, text = text, harms = false, versions = {} }
  if not self.known[key] then
    self.known[key], self.list[#self.list + 1] = change, change
  end
  if change.versions[#change.versions] ~= self.version then
    table.insert(change.versions, self.version)
  end
  return change
end

-- Notes one that it does not. A `#` in the hint stands for the version that should bring the change.
---@param subject string
---@param text string
---@param hint string?
function Changes:harm(subject, text, hint)
  local change = self:note(subject, text)
  if not self.is_new then
    change.harms, change.hint = true, hint and hint:gsub("#", self.next_version)
  end
end

---@return boolean
function Changes:misreads()
  for _, change in ipairs(self.list) do
    if change.harms then
      return true
    end
  end
  return false
end

-- Sections by their versions, in which a change that several records share is one line.
---@return { heading: string, lines: { change: Change, subjects: string[] }[] }[]
function Changes:sections()
  local sections, found = {}, {}
  for _, change in ipairs(self.list) do
    local versions = change.versions
    local heading = (versions[1] or 0) == 0 and "The format"
      or (#versions > 1 and "Versions " or "Version ") .. words.list(versions)
    local key = heading .. "\n" .. change.text
    if not found[heading] then
      found[heading] = { heading = heading, lines = {} }
      table.insert(sections, found[heading])
    end
    if not found[key] then
      found[key] = { change = change, subjects = {} }
      table.insert(found[heading].lines, found[key])
    end
    table.insert(found[key].subjects, change.subject)
  end
  return sections
end

---@return string
function Changes:verdict()
  if not self:misreads() then
    return #self.list + #self.breaks == 0 and "No record or field has changed."
      or "Old data is read as before."
  end
  local advice = self.has_next and ""
    or self.has_versions and ("\nTo keep both, add %d to the format's `versions`, and follow the hints."):format(
      self.next_version
    )
    or "\nTo keep both, the format needs `versions = { 1, 2 }`, and a way to tell which one a file has."
  return "Old data would be misread or refused, because of the lines marked !." .. advice
end

---@return string
function Changes:text()
  local lines = {}
  for _, section in ipairs(self:sections()) do
    table.insert(lines, section.heading .. ":")
    for _, line in ipairs(section.lines) do
      local change, subjects = line.change, line.subjects
      if #subjects > MAX_NAMED then
        subjects = { table.unpack(subjects, 1, MAX_NAMED - 1) }
        table.insert(subjects, #line.subjects - #subjects .. " more")
      end
      table.insert(
        lines,
        Report.printable(
          ("%s %s: %s"):format(change.harms and "!" or " ", words.list(subjects), change.text)
        )
      )
      lines[#lines + 1] = change.hint and "    hint: " .. change.hint
    end
    table.insert(lines, "")
  end
  if #self.breaks > 0 then
    table.insert(lines, "C that uses the old spec's code must change:")
    for i = 1, math.min(#self.breaks, MAX_BREAKS) do
      table.insert(lines, ("  %s: %s"):format(self.breaks[i].name, self.breaks[i].text))
    end
    lines[#lines + 1] = #self.breaks > MAX_BREAKS
        and ("  and %d more, which --json lists"):format(#self.breaks - MAX_BREAKS)
      or nil
    table.insert(lines, "")
  end
  return table.concat(lines, "\n") .. (#lines > 0 and "\n" or "") .. self:verdict() .. "\n"
end

---@param text string?
---@return string
local function quoted(text)
  return text and '"' .. Report.printable(text):gsub('[\\"]', "\\%0") .. '"' or "null"
end

---@return string
function Changes:json()
  local changes, breaks = {}, {}
  for i, change in ipairs(self.list) do
    changes[i] = ('{"subject":%s,"text":%s,"versions":[%s],"misreads":%s,"hint":%s}'):format(
      quoted(change.subject),
      quoted(change.text),
      change.versions[1] == 0 and "" or table.concat(change.versions, ","),
      change.harms,
      quoted(change.hint)
    )
  end
  for i, one in ipairs(self.breaks) do
    breaks[i] = ('{"name":%s,"text":%s}'):format(quoted(one.name), quoted(one.text))
  end
  return ('{"misreads":%s,"breaks_callers":%s,"changes":[%s],"callers":[%s]}\n'):format(
    self:misreads(),
    #breaks > 0,
    table.concat(changes, ","),
    table.concat(breaks, ",")
  )
end

return Changes
