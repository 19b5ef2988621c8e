-- usage: lua5.4 scripts/check-upstream.lua GOROOT SPEC    (from the project's root)
-- Compares the Go spec with a toolchain's own event table, and prints the spec lines to add.
local Report = require("gen.report")
local arrays = require("gen.arrays")
local files = require("gen.files")
local load_spec = require("gen.load")
local view = require("gen.diff.view")

---@class Upstream
---@field name string
---@field number integer
---@field doc string
---@field args string[]
---@field entry string Its entry in Go's table.
---@field since integer?

---@param message string
local function give_up(message)
  io.stderr:write("check-upstream: ", Report.printable(message), "\n")
  os.exit(2)
end

---@param goroot string
---@param name string
---@return string
local function read_source(goroot, name)
  local path = goroot .. "/src/internal/trace/" .. name
  local text, why = files.read(path)
  if not text then
    give_up(("cannot read %s: %s; GOROOT must be Go 1.25 or later"):format(path, why))
  end
  return (assert(text):gsub("\r", ""))
end

-- The constants of type EventType, by name. `since` is what a comment above one says.
---@param source string
---@return table<string, Upstream>
local function read_constants(source)
  local constants = {}
  for block in source:gmatch("\nconst %((.-)\n%)") do
    local base = block:match("EventType = (%d*)[ +]*iota")
    local number, since = tonumber(base) or 0, nil
    for line in (base and block or ""):gmatch("[^\n]+") do
      local name = line:match("^\t([%w_]+)")
      since = tonumber(line:match("^\t//.*Added in Go 1%.(%d+)")) or since
      if name then
        local doc = (line:match("//%s*([^[]*)") or ""):gsub("%s+$", ""):gsub("^%l", string.upper)
        constants[name], number = { number = number, doc = doc, since = since }, number + 1
      end
    end
  end
  return constants
end

-- The events in Go's table, by rising number.
---@param source string
---@param constants table<string, Upstream>
---@return Upstream[]
local function read_events(source, constants)
  local events = {}
  for name, entry in
    (source:match("\nvar specs = %b[]EventSpec(%b{})") or ""):gmatch("\n\t([%w_]+): (%b{})")
  do
    local event = constants[name] or give_up("no number is found for " .. name)
    event.entry, event.args = entry:gsub("//[^\n]*", ""), {}
    event.name = event.entry:match('Name:%s*"(.-)"') or name
    for argument in (event.entry:match("Args:%s*%[%]string(%b{})") or ""):gmatch('"(.-)"') do
      table.insert(event.args, argument)
    end
    table.insert(events, event)
  end
  table.sort(events, function(a, b)
    return a.number < b.number
  end)
  return events
end

-- Go gives each version the table up to some event. That cannot place the experiments, which lie
-- past all others, so those keep the version in their comments.
---@param source string
---@param constants table<string, Upstream>
---@param events Upstream[]
---@return integer[] versions
local function assign_versions(source, constants, events)
  local versions, last_of = {}, {}
  for minor, slice in source:gmatch("\n\tGo1(%d+):%s*tracev2%.Specs%(%)([^\n]*)") do
    local last = constants[slice:match("^%[:tracev2%.([%w_]+)%s*%+%s*1%]")]
    table.insert(versions, tonumber(minor))
    last_of[tonumber(minor)] = last and last.number or math.maxinteger
  end
  table.sort(versions)
  for _, event in ipairs(events) do
    local is_placed = event.since and event.entry:find("Experiment:")
    for i = is_placed and 0 or #versions, 1, -1 do
      event.since = event.number <= last_of[versions[i]] and versions[i] or event.since
    end
  end
  return versions
end

-- An argument as an entry of the spec. Go counts positions from 0.
---@param event Upstream
---@param i integer
---@param option string?
---@return string
local function field_line(event, i, option)
  local type = "uleb"
  for list, alias in pairs({ StackIDs = '"stack"', StringIDs = '"user_text"' }) do
    local positions = event.entry:match(list .. ":%s*%[%]int(%b{})") or ""
    type = positions:find("%f[%d]" .. i - 1 .. "%f[%D]") and alias or type
  end
  return event.args[i] == "dt" and 'use "timed"'
    or ('{ "%s", %s%s }'):format(event.args[i], type, option or "")
end

---@param event Upstream
---@param first_version integer
---@return string
local function record_lines(event, first_version)
  local entries = {}
  for i in ipairs(event.args) do
    entries[i] = field_line(event, i)
  end
  entries[#entries + 1] = event.entry:find("HasData:%s*true")
      and '{ "len", uleb }, { "data", bytes, len = "len", show = "line" }'
    or nil
  return ('record "%s" { number = %d,%s\n  doc = %q%s }'):format(
    event.name,
    event.number,
    event.since ~= first_version and (" since = %d,"):format(event.since) or "",
    event.doc .. ".",
    #entries > 0 and ",\n  " .. table.concat(entries, ", ") or ""
  )
end

-- What Go would list as a record's arguments: its numbers, but for the tag and the length of data.
---@param record Variant
---@param version integer
---@return string[], boolean has_data
local function arguments_of(record, version)
  local arguments, has_data = {}, false
  for _, f in ipairs(view.fields(record, version)) do
    has_data = has_data or f.kind == "bytes"
    arguments[#arguments + 1] = f.kind == "number"
        and not f.is_tag
        and (f.measures or {}).kind ~= "bytes"
        and f.name
      or nil
  end
  return arguments, has_data
end

---@param say fun(text: string, ...: any)
---@param event Upstream
---@param record Variant
---@param versions integer[]
local function compare_record(say, event, record, versions)
  local place, newest =
    ("%s:%d: %s"):format(record.at.file, record.at.line, record.name), versions[#versions]
  local number, since = record.marks[1].field.constant, record.since or versions[1]
  if number ~= event.number then
    say("%s has the number %d, and Go's has %d.", place, number, event.number)
  end
  if since ~= event.since then
    say("%s is in the spec since version %d, and in Go since %d.", place, since, event.since)
  end
  local arguments, has_data = arguments_of(record, newest)
  local ours, theirs = table.concat(arguments, " "), table.concat(event.args, " ")
  if ours ~= theirs then
    say("%s has the arguments [%s], and Go's has [%s].", place, ours, theirs)
    for i, name in ipairs(event.args) do
      if not (" " .. ours .. " "):find(" " .. name .. " ", 1, true) then
        say(
          "Add this as argument %d:\n  %s",
          i,
          field_line(event, i, (", since = %d"):format(newest))
        )
      end
    end
  end
  if has_data ~= (event.entry:find("HasData:%s*true") ~= nil) then
    say("%s has %s, unlike Go's.", place, has_data and "data" or "no data")
  end
end

---@param say fun(text: string, ...: any)
---@param format Format
---@param events Upstream[]
---@param versions integer[]
local function compare(say, format, events, versions)
  local newest, known = versions[#versions], {}
  for _, version in ipairs(format.versions) do
    known[#known + 1] = version <= newest and version or nil
  end
  if table.concat(known, " ") ~= table.concat(versions, " ") then
    say(
      "%s:%d: the versions differ from Go's. Write:\n  versions = { %s },",
      format.at.file,
      format.at.line,
      table.concat(versions, ", ")
    )
  end
  local records = view.records(assert(format.file), newest)
  local ours, theirs = arrays.by_name(records), arrays.by_name(events)
  for _, event in ipairs(events) do
    if ours[event.name] then
      compare_record(say, event, ours[event.name], versions)
    else
      say("The spec lacks %s. Add:\n%s", event.name, record_lines(event, versions[1]))
    end
  end
  for _, record in ipairs(records) do
    if not theirs[record.name] then
      say(
        "%s:%d: Go has no %s. If it was removed, give it before = %d.",
        record.at.file,
        record.at.line,
        record.name,
        newest
      )
    end
  end
end

local goroot, spec = arg[1], arg[2]
if not spec or goroot == "" then
  give_up("name a toolchain: make check-upstream GOROOT=/usr/local/go")
end
local source = read_source(goroot, "tracev2/events.go")
local constants = read_constants(source)
local events = read_events(source, constants)
local versions = assign_versions(read_source(goroot, "version/version.go"), constants, events)
if #events == 0 or #versions == 0 then
  give_up("Go's event table is no longer laid out as this script expects")
end

local report, lines = Report.new(), {}
local format = load_spec(spec, report)
if not format then
  io.stderr:write(report:text())
  os.exit(2)
end
compare(function(text, ...)
  table.insert(lines, text:format(...))
end, format, events, versions)
print(
  #lines > 0 and table.concat(lines, "\n")
    or ("The spec agrees with Go 1.%d: %d records, %d versions."):format(
      versions[#versions],
      #events,
      #versions
    )
)
os.exit(#lines == 0)
