-- One tiny spec for each fault that the generator reports. The line marked `--! words` must get a
-- fault with those words, and no other line may get any.
package.path = "./?.lua;" .. package.path
local Report = require("gen.report")
local load_spec = require("gen.load")

local FORMAT = 'format "t" { language = 1, versions = { 1, 2 }, params = { { "p", u64 } } }\n'
local FRAME = 'frame "record" { { "type", u8, tag = true }, body }\n'
local SIZED =
  'frame "record" { region { { "type", u8, tag = true }, { "size", u8 }, body, len = "size" } }\n'
local RECORD = 'record "Good" { type = 9, doc = "x" }\n'

local cases = {}

-- Each line of `lines` becomes a case, in the place of the template's @.
local function each(template, lines)
  for line in lines:gmatch("[^\n]+") do
    local text, words = line:match("^(.*) %-%-! (.*)$")
    local spec = template:gsub("@([^\n]*)", function(rest)
      return text:gsub("\\N", "\n") .. rest .. " --! " .. words
    end)
    table.insert(cases, spec)
  end
end

-- Syntax, and declarations.
each(
  FORMAT .. FRAME .. RECORD .. "@",
  [==[
record "A" { type = 1 + 1 } --! no arithmetic
record "A" { type = --! but the file ends
record "A --! no closing quote
record "\q" {} --! malformed escape
record "A" { type = 1.5 } --! not a 64-bit integer
record "A" { type = 0x10000000000000000 } --! not a 64-bit integer
record "A" { type = 1, type = 2 } --! given twice
while true do end --! "while" has no place in a spec
record "A" { doc = function() end } --! "function" has no place
os.execute("true") --! expected a declaration
numbering "record" { "Good", "Goad" } --! is not declared for "record"
numbering "record" { "Good", "Good" } --! listed twice
numbering "recrod" { "Good" } --! no frame or `events` is called
dofile "/etc/passwd" --! "dofile" declares nothing
--[[ never closed --! never ends
x{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{ --! nest deeper than the limit
recrod "A" {} --! did you mean "record"?
record { type = 1 } --! a declaration is written record "name"
record "two words" {} --! must be a name in quotes
record "Good" {} --! already declared
format "u" { language = 1 } --! exactly one format
enum "e" { A = "x" } --! "A" must be an integer
enum "e" { 1 } --! this entry has no meaning here
flags "f" { A = 64 } --! a bit number, 0 to 63
type "x" { bytes } --! starts with a built-in number type
group "g" { { "a", u8 } } --! nothing uses the group "g"
group "g" { standalone = true, { "a", u8, is = 1 } } --! stores no field
group "g" { standalone = true, { "a", "g" } } --! "g" contains itself
group "g" { standalone = true, { "a", u8 }, use "g" } --! "g" uses itself
group "g" { standalone = true, { "a", u8 }, body } --! `body` stands once in a frame
table "x" { defined_by = "God", key = "id" } --! did you mean "Good"?
table "x" { defined_by = "Good", key = "id" } --! "key" must name an unsigned field
frame "other" { { "k", u8, tag = true }, body } --! has no record
record "A" { frame = "recrd", type = 1, doc = "x" } --! did you mean "record"?
record "A" { doc = "x" } --! needs a value for the tag "type"
record "A" { type = 1 } --! A has no doc
record "A" { type = 256, doc = "x" } --! 256 does not fit in "type"
record "A" { type = 9, doc = "x" } --! cannot be told from Good
record "A" { type = 1, doc = "a\nb" } --! one line of UTF-8 text
record "A" { type = 1, doc = "x", sinse = 2 } --! did you mean "since"?
record "A" { type = 1, doc = "x", since = 3 } --! not a version of the format
record "A" { type = 1, doc = "x", since = 2, before = 2 } --! no version has this
record "A" { type = 1, doc = "x", head = { { "a", 0, 1 } } } --! the frame has none
record "GOOD" { type = 1, doc = "x" } --! this gives the C name
record "Params" { type = 1, doc = "x" } --! this gives the C name
]==]
)

-- The format.
each(
  "@\n" .. FRAME .. RECORD,
  [[
format "t" {} --! add language = 1
format "t" { language = 2 } --! in language 2, and this generator knows 1
format "T" { language = 1 } --! lower case
format "reader" { language = 1 } --! the runtime has names that start with tml_reader
format "t" { language = 1, versions = { 2, 1 } } --! in rising order
format "t" { language = 1, label = "é" } --! ASCII
format "t" { language = 1, header = { version = u64 } } --! a header's version is a u8
format "t" { language = 1, versions = { 100 }, header = { version = decimal(2) } } --! `versions` that fit
format "t" { language = 1, params = { { "p", u8 } } } --! a param is a bool, a u32 or a u64
format "t" { language = 1, file = "recor" } --! did you mean "record"?
format "t" { language = 1, file = "record", params = { { "p", u64 } } } --! has no plain "file"
format "t" { language = 1, file = "record", versions = { 1 } } --! must say which version
]]
)
each("@", 'format "t" { language = 1 } --! nothing to generate')

-- Groups that end their lists.
each(
  FORMAT .. SIZED .. 'record "A" { type = 1, doc = "x", { "a", array "g", count = rest } }\n@',
  [[
group "g" { ends_list = is("p", 0), { "a", u8 } } --! tests a number that the group itself stores
group "g" { ends_list = is("n", 0), { "n", u8 }, { "a", bytes, len = "n" } } --! that the group itself stores
group "g" { ends_list = is("b", 0), { "a", u8 } } --! "b"
]]
)
each(
  FORMAT .. SIZED .. 'record "A" { type = 1, doc = "x", { "a", array "g", count = 2 } }\n@',
  'group "g" { ends_list = is("a", 0), { "a", u8 } } --! for the items of arrays with count = rest'
)

-- Frames.
each(
  FORMAT .. "@\n" .. RECORD,
  [[
frame "record" { { "type", u8, tag = true } } --! has no `body`
frame "record" { { "type", u8, tag = true }, body, unknown = "keep" } --! unless it knows their length
frame "record" { { "type", u8, tag = true }, body, unknown = "skip" } --! choose from keep, reject
frame "record" { { "s", bytes, nul = true }, { "type", u8, tag = true }, body } --! not at a fixed place
frame "record" { { "type", u8, tag = true, escape = 255 }, body } --! has an escape, but no long form
frame "record" { { "type", u8, tag = true }, body, depth = 65 } --! "depth" is above the limit of 64
frame "record" { { "type", u8, tag = true }, region { body }, body } --! a region needs its entries and a "len"
frame "record" { { "type", u8, tag = true }, region { { "n", uleb }, body, len = "n" } } --! cannot count its own bytes
frame "record" { { "type", u8, tag = true }, region { body, len = "type" } } --! "type" cannot be a length
frame "record" { { "type", u8, tag = true }, { "n", u8 }, region { body, len = { "n" } } } --! names two fields
frame "record" { { "type", u8, tag = true }, { "n", u8, since = 2 }, region { body, len = "n" } } --! cannot be this
]]
)
each(
  'format "t" { language = 1, file = "record" }\n' .. SIZED .. "@",
  'record "A" { type = 1, doc = "x", sets_order = true, { "m", u16, is = 1 } } --! needs a format with byte_order'
)
each(
  'format "t" { language = 1, file = "record" }\n@\nrecord "A" { doc = "x" }',
  'frame "record" { body } --! must each have a known size'
)

-- Byte order.
each(
  'format "t" { language = 1, byte_order = "either", file = "record" }\n' .. FRAME .. "@",
  [[
record "A" { type = 1, doc = "x", sets_order = true } --! nothing here tells one byte order from the other
record "A" { type = 1, doc = "x", sets_order = true, { "m", u16, is = 0x0101 } } --! nothing here tells
]]
)
each(
  "@\n" .. FRAME .. RECORD,
  'format "t" { language = 1, byte_order = "either", versions = { 1 } } --! the header must tell the byte order'
)
each(
  'format "t" { language = 1, file = "record" }\n' .. FRAME .. "@",
  [[
record "A" { type = 1, doc = "x", outer = true } --! no record has a field with spans
]]
)
each(
  FORMAT
    .. 'frame "record" { { "type", u8, tag = true }, { "n", u8 }, region { body, len = "n", unit = 4 } }\n@',
  [[
record "A" { type = 1, doc = "x", { "a", u16 } } --! short of a multiple of 4 bytes
record "A" { type = 1, doc = "x", { "a", bytes, len = rest }, n = 0 } --! has no length
]]
)

each(
  FORMAT .. 'frame "record" { word(u16) { { "type", 0, 4, tag = true } }, body }\n@',
  'record "A" { type = 1, doc = "x", head = word(u8) {} } --! can only widen a little-endian word'
)

-- Fields.
local KNOWN = 'enum "e" { Yes = 1 }\ngroup "g" { standalone = true, { "a", uleb, since = 2 } }\n'
each(
  FORMAT .. FRAME .. KNOWN .. 'record "A" { type = 1, doc = "x",\n@\n}',
  [[
"a" --! expected a field
{ "A", u8 } --! not in lower case
{ "tail", u8 } --! a member that generated structs have
{ "a", u8 }, { "a", u8 } --! there is already a field "a"
{ "a", u65 } --! expected a type
{ "a", "u8" } --! a built-in type takes no quotes
{ "a", "gg" } --! no type, group or frame is called "gg"
{ "a", "record" } --! contains itself
{ "a", u8, 3 } --! this entry has no meaning here
{ "a", u8, enum = "ee" } --! no enum is called "ee"
{ "a", u8, index = "names" } --! no table is called "names"
{ "a", u8, holds = "secret" } --! not one of its choices
{ "a", i8, max = 3 } --! "max" needs an unsigned integer
{ "a", u8, max = 256 } --! 256 does not fit in "a"
{ "a", u8, width = 2 } --! "width" pads a uleb
{ "a", uleb, or_shortest = true } --! goes with a "width"
{ "a", uleb, width = 5, or_shortest = true } --! "or_shortest" is for a length
{ "a", u8, exported = true } --! the values of a tag
{ "a", u8, tag = true } --! only a frame has tags
{ "a", u8, spans = true }, { "b", u8, spans = true } --! "spans" marks one field
{ "a", bytes } --! "a" needs a "len"
{ "a", bytes, len = true } --! expected a length
{ "a", bytes, len = 0 } --! an integer from 1 to 65536
{ "a", bytes, len = rest } --! only a region has a rest
{ "size", u8 }, { "a", bytes, len = "sise" } --! did you mean "size"?
{ "n", i8 }, { "a", bytes, len = "n" } --! not an unsigned number
{ "a", bytes, len = "p" } --! "p" cannot be a length
{ "n", u8, since = 2 }, { "a", bytes, len = "n" } --! not present together
{ "n", u8 }, { "a", bytes, len = "n", nul = true }, { "b", bytes, len = "n" } --! already the length
{ "n", u8 }, { "a", bytes, len = "n", nul = true }, { "b", u8, when = is("n", 1) } --! known only after encoding
{ "a", bytes, len = 4, nul = true, align = 2 } --! "align" has no meaning
{ "a", array(bytes), count = 1 } --! an array holds plain numbers
{ "a", array "g", count = 1 } --! may take no bytes
{ "n", u8, since = 2 }, { "a", array(u8), count = popcount "n" } --! popcount takes a param
{ "a", "g", from_end = true } --! the last field of a region
{ "a", u8, when = equals("p", 1) } --! expected a test
{ "a", u8, when = below("p", 1, 2) } --! one value
{ "k", u8, enum = "e" }, { "a", u8, when = is("k", "Yse") } --! did you mean "Yes"?
{ "k", u8 }, { "a", u8, when = is("k", 300) } --! can never be 300
{ "k", u8, since = 2 }, { "a", u8, when = is("k", 1) } --! may be absent here
when(is("p", 1)) { { "a", u8, when = is("p", 2) } } --! contradicts
when { { "a", u8 } } --! `when` takes tests
when(more) { { "a", u8 } } --! stands directly in a region
word(u7) {} --! a word is an unsigned integer
word(u8) { { "a", u8 } } --! bits are written
word(u8) { { "a", 4, 5 } } --! do not lie within the word's 8
word(u8) { { "a", 0, 5 }, { "b", 4, 1 } } --! overlap
use "gg" --! no group is called "gg"
wen(is("p", 1)) {} --! did you mean "when"?
align(3) --! a power of two, 64 at most
{ "a", u8, escape = 3 } --! "escape" is a value that a tag can hold
{ "a", u8, repeats = "b" } --! no earlier field or param is called "b"
{ "a", u8, since = 2 }, { "b", u8, repeats = "a" } --! "b" cannot repeat "a"
{ "a", u8 }, { "b", u8, repeats = "a" }, { "c", u8, when = is("b", 1) } --! which only repeats "a"
{ "a", array "record", count = 1 } --! give it a bound, such as depth = 16
region { { "n", u8 }, { "u", u8 }, when(more) { { "a", u8 } }, len = "n", used = "u" } --! "used" goes with
]]
)
each(
  FORMAT .. SIZED .. KNOWN .. 'record "A" { type = 1, doc = "x",\n@\n}',
  [[
{ "a", bytes, len = rest }, { "b", u8 } --! follows a field that runs to the end
{ "a", "g", from_end = true } --! only fixed-size numbers
{ "a", u8, from_end = true } --! "repeats" another
{ "a", bytes, len = rest }, align(4) --! `align` follows a field that runs to the end
{ "a", array(u3), count = rest } --! less than a byte, so they need a count
region { { "n", u8 }, len = "n" } --! one region at most
]]
)
each(
  FORMAT
    .. FRAME
    .. 'frame "arg" { region { body, len = rest } }\nrecord "B" { frame = "arg", doc = "x", { "b", u8 } }\n'
    .. 'record "A" { type = 1, doc = "x",\n@\n}',
  [[
{ "a", "arg" } --! a frame nests only in an array
{ "a", array "arg", count = 1 } --! so it cannot nest
]]
)
each(
  FORMAT .. FRAME .. 'record "A" { type = 1, doc = "x", { "dt", u8, common = true } }\n@',
  [[
record "B" { type = 2, doc = "x", { "dt", u16, common = true } } --! has another type
]]
)

-- Limits.
local function repeated(pattern, count)
  local parts = {}
  for i = 1, count do
    parts[i] = pattern:format(i, i + 1)
  end
  return table.concat(parts, " ")
end
each(
  FORMAT .. "@",
  table.concat({
    'group "g" { standalone = true, '
      .. repeated('{ "a%d", u8 },', 501)
      .. " } --! limit of 500 entries",
    'group "g" { standalone = true, '
      .. repeated('{ "a%d", u8 },', 300)
      .. " } --! limit of 2048 bytes",
    repeated('group "g%d" { standalone = true, { "a", "g%d" } }', 20)
      .. ' group "g21" { { "a", u8 } } --! nest deeper',
  }, "\n")
)

-- Header fields, running values, the clock and rows.
local FILE = 'format "t" { language = 1, file = "record", header = { prefix = "T", { "hz", u32 } } }\n'
local TIMED = FILE
  .. FRAME
  .. 'enum "level" { Info = 0, Odd = 1 } table "names" { external = true } group "pair" { { "a", u8 } }\n'
  .. 'record "A" { type = 1, doc = "x", { "dt", uleb, delta = "time" }, { "level", u8, enum = "level" },\n'
  .. '  { "text", bytes, nul = true }, { "load", f32 }, { "change", i8 },'
  .. ' { "pair", "pair" }, { "pairs", array "pair", count = 2 } }\n'
each(
  TIMED .. 'clock "time" { rate = 1 }\n@',
  [==[
timeline "B" { Instant {} } --! no record is called "B"
timeline "A" {} --! a row needs an event
timeline "A" { Instants {} } --! did you mean "Instant"?
timeline "A" { "Instant" } --! expected an event and its members
timeline "A" { Instant { nmae = "x" } } --! did you mean "name"?
timeline "A" { Instant { name = wire "txet" } } --! did you mean "text"?
timeline "A" { Instant { name = text } } --! expected where a value comes from
timeline "A" { Instant { name = wire "load" } } --! "name" takes text or an integer, and this is a float
timeline "A" { Instant { thread = "level" } } --! a field is written wire "level"
timeline "A" { Instant { thread = running "thread" } } --! no field changes a running value called "thread"
timeline "A" { Instant { thread = header "cpu" } } --! the header has no field "cpu"
timeline "A" { Instant { scope = "World" } } --! "scope" cannot be "World"
timeline "A" { Instant { scope = wire "level" } } --! "scope" cannot be "Odd", which is a value of "level"
timeline "A" { Instant { stack = wire "text" } } --! "stack" takes an array
timeline "A" { Instant { stack = wire "pairs" } } --! nothing says what an item of "pairs" is in a stack
timeline "A" { Instant { args = { wire "text", text = 1 } } } --! two arguments are called "text"
timeline "A" { Instant { args = { 7 } } } --! this argument needs a name
timeline "A" { Instant { args = { on = bool(wire "text") } } } --! `bool` takes an integer
timeline "A" { AsyncBegin {} } --! AsyncBegin needs "id"
timeline "A" { Span {} } --! Span needs "start" or "stop" or "duration"
timeline "A" { Span { start = 1, stop = 2, duration = 1 } } --! two of
timeline "A" { Counter { args = {} } } --! Counter needs "value"
timeline "A" { where = { level = "Error" }, Instant {} } --! "level" has no value "Error"
timeline "A" { where = { text = "a" }, Instant {} } --! "text" is no integer
timeline "A" { where = { below("change", 5) }, Instant {} } --! a row for each side of 0
timeline "A" { where = { change = -129 }, Instant {} } --! "change" can never be -129
timeline "A" { where = { ["pair.a"] = 256 }, Instant {} } --! "a" can never be 256
timeline "A" { where = { level = 0, isnt("level", 0) }, Instant {} } --! contradicts
timeline "A" { Span { end = 1, duration = 1 } } --! write "stop"
timeline "A" { Complete {} } --! a whole span is a "Span"
timeline "A" { id = 1, Begin {}, End {} } --! has no option "id"
timeline "A" { Instant { thread = "main" } } --! name that with ThreadName
timeline "A" { Instant { thread = wire "hz" } } --! is written header "hz"
timeline "A" { Instant { args = { "level" } } } --! a field is written wire "level"
record "B" { type = 2, doc = "x", { "n", f32, delta = "time" } } --! "delta" needs an integer
timeline "A" { where = { levle = 1 }, Instant {} } --! did you mean "level"?
timeline "A" { where = { type = 2 }, Instant {} } --! this never holds
timeline "A" { Instant { final = true } } \N timeline "A" { Begin {} } --! an earlier row is final
timeline "A" { Frame { name = wire "text" } } --! Frame is for the items of an array
group "far" { standalone = true, { "a", u8 } } timeline "far" { Instant {} } --! far is no record of the file
clock "other" { rate = 1 } --! a format has one clock
running "cpu" { initial = 1 } --! no field changes a running value called "cpu"
running "time" { scoped = true } --! no other running value is the scope
running "time" { role = "thread" } --! not one of its choices
table "more" { external = true, defined_by = "A" } --! no record defines an external table
table "more" {} --! write external = true
record "B" { type = 2, doc = "x", { "n", u8, sets = "a", delta = "b" } } --! takes one of
record "B" { type = 2, doc = "x", { "n", f32, sets = "a" } } --! "sets" needs an integer
record "B" { type = 2, doc = "x", { "n", uleb, wraps = "a" } } --! "wraps" needs an unsigned integer of fixed width
record "B" { type = 2, doc = "x", { "n", u8, sets = "a" }, { "b", bytes, len = "n" } } --! is a length or a constant
record "B" { type = 2, doc = "x", { "n", array(u8), count = 1, records = true } } --! "records" needs an array of frames
]==]
)
each(
  TIMED .. "@",
  [==[
timeline "A" { Instant {} } --! the format has no clock
clock "tiem" { rate = 1 } --! did you mean "time"?
clock "time" {} --! a clock needs a "rate"
clock "time" { rate = 0 } --! 1 tick a second or more
clock "time" { rate = 1, per = 0 } --! 1 nanosecond or more
clock "time" { rate = 1.5e0 } --! not a 64-bit integer
clock "time" { rate = wire "dt" } --! a clock belongs to no record
clock "time" { rate = "fast" } --! "rate" takes an integer
]==]
)
each(
  FRAME .. RECORD .. "@",
  [==[
format "t" { language = 1, file = "record", header = { { "version", u8 } } } --! "version" is a param already
format "t" { language = 1, file = "record", header = { region { { "a", u8 }, len = rest } } } --! cannot take the rest
format "t" { language = 1 } clock "time" { rate = 1 } --! only a file of records has a timeline
]==]
)
each(
  TIMED .. 'record "B" { type = 2, doc = "x", { "a", array "pair", count = 1, records = true },\n@ }',
  [==[{ "b", array "pair", count = 1, records = true } --! both "a" and "b" hold records]==]
)

-- Groups with parameters.
each(
  FORMAT .. FRAME .. 'group "named" { takes = { "name" }, { "{name}_id", u8 } }\n@',
  [==[
record "A" { type = 1, doc = "x", use "named" } --! the group "named" takes "name"
record "A" { type = 1, doc = "x", use "named" { name = "a", size = 1 } } --! has no option "size"
record "A" { type = 1, doc = "x", use "named" { name = "a", offset = 1 } } --! has no option "offset"
]==]
)

-- One run reports every fault.
table.insert(cases, FORMAT .. FRAME .. [[
record "A" { type = 1 } --! has no doc
record "B" { type = 2, doc = "x", { "a", u99 } } --! expected a type
record "C" { type = 3, doc = "x" }
record "D" { type = 3, doc = "x" } --! cannot be told from C
]])

local path, failed = os.tmpname(), 0
for _, spec in ipairs(cases) do
  assert(require("gen.files").write(path, spec))
  local report, wanted, number = Report.new(), {}, 0
  local is_right = not load_spec(path, report)
  for line in (spec .. "\n"):gmatch("([^\n]*)\n") do
    number = number + 1
    wanted[number] = line:match("%-%-! (.*)")
  end
  local said = {}
  for _, fault in ipairs(report.faults) do
    is_right = is_right and wanted[fault.at.line] ~= nil
    said[fault.at.line] = (said[fault.at.line] or "") .. fault.text
  end
  for line, words in pairs(wanted) do
    is_right = is_right and (said[line] or ""):find(words, 1, true) ~= nil
  end
  if not is_right then
    failed = failed + 1
    io.write(spec:sub(1, 600), "\ngave\n", report:text(), "\n")
  end
end
os.remove(path)
print(("%d passed, %d failed"):format(#cases - failed, failed))
os.exit(failed == 0)
