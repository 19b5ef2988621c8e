-- Each line below, put after a good spec, must get a fault with the words after its `--!`.
package.path = "./?.lua;" .. package.path
local Report = require("gen.report")
local files = require("gen.files")
local load_spec = require("gen.load")

local RECORDS = [[
format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
enum "level" { Low = 1, Odd = 2 }
record "Good" { type = 1, doc = "x" }
record "A" { type = 2, doc = "x" }
record "N" { type = 3, doc = "x", { "n", u8 } }
record "L" { type = 4, doc = "x", { "l", u8, enum = "level" }, { "o", u8, when = is("l", "Odd") } }
]]

local KINDS = [[
choice "grade" { "Low", "High" }
detail "d" { { "grade", "grade" }, { "n", u64 }, { "s", string }, { "a", attributes } }
kind "K" { detail = "d" }
map "Good" { K { grade = "Low" } }
]]

local EVENTS = 'events "e" { context = { "core" }, facts = { { "f", bool } } }\n'

local GROUPS = {
  [RECORDS] = [[
kind "K" {} --! needs an `events` declaration
events "e" {} --! at least one `kind` and one `map`
]],
  [RECORDS .. KINDS] = [[
events "e" { frame = "recrod" } --! did you mean "record"?
events "e" { strings = "texts" } --! no table is called "texts"
events "e" { context = { "time" } } --! already in use
events "e" { { "fill", u64 } } --! already in use
events "e" { context = { "a", "b", "c", "x", "e", "f", "g", "h", "i" } } --! limit of 8
events "e" { { "x", list "d" } } --! expected the type of a member
events "e" { facts = { { "x", string, index = "t" } } } --! are for a u64
]],
  [RECORDS .. KINDS .. EVENTS] = [[
events "second" {} --! once at most
choice "c" {} --! has no options
choice "c" { "X", "X" } --! gives the C name TML_E_C_X
detail "x" {} --! has no members
detail "x" { 5 } --! expected a member
detail "x" { { "Big", u64 } } --! not in lower case
detail "x" { { "y", u32 } } --! expected the type of a member
detail "x" { { "y", "grad" } } --! did you mean "grade"?
detail "x" { { "y", "u64" } } --! takes no quotes
detail "x" { { "y", u64, enum = "z" } } --! no enum is called "z"
detail "x" { { "y", list "x" } } --! cannot be in one
detail "x" { { "y", u64 } } --! nothing uses the detail
kind "X" { detail = "z" } --! no detail is called "z"
kind "X" {} --! X has no row
kind "X" { rows = false } map "A" { X {} } --! says rows = false
map "Z" { K { grade = "High" } } --! no record is called "Z"
map "A" {} --! a row needs a kind
map "A" { Q {} } --! no kind is called "Q"
map "A" { K {} } --! does not say what "grade" is
map "A" { K { grade = "Hihg" } } --! did you mean "High"?
map "A" { K { grade = "High", m = 1 } } --! K has no option "m"
map "A" { K { grade = "High", s = "text" } } --! cannot be a constant
map "A" { K { grade = "High", n = wier "n" } } --! expected a source
map "A" { K { grade = "High", n = wire "n" } } --! no field of A is called "n"
map "A" { K { grade = "High", n = ctx "core" } } --! cannot stand for "n"
map "A" { K { grade = "High", n = memo "g" } } --! no fact is called "g"
map "A" { K { grade = "High", a = { 1 } } } --! an attribute is wire
map "A" { K { grade = "High" }, needs = { "cor" } } --! did you mean "core"?
map "A" { K { grade = "High" }, given = { f = true } } --! A has no row
map "A" { K { grade = "High" }, yields_to = "Good" } --! could take the same events
map "A" { K { grade = "Low" } } --! rank the two with `yields_to`
map "A" { K { grade = "Low" }, yields_to = "Good", alias_of = "Good" } --! an alias yields
map "Good" { K { grade = "High" } } --! part the two with `given` or `where`
map "N" { K { grade = "High" } } --! says nothing of the field "n"
map "N" { K { grade = "High", n = wire "n" }, fill = { "n" } } --! already accounted for
map "N" { K { grade = "High", s = wire "n" } } --! cannot carry "s"
map "N" { K { grade = "High", n = nonzero "n" } } --! is for an id
map "N" { K { grade = wire "n" } } --! only a field with an enum
map "N" { K { grade = "High" }, where = { n = 256 } } --! does not fit
map "N" { K { grade = "High", n = wire "n" }, where = { n = 1 } } --! that no equation uses
map "N" { K { grade = "High", a = { wire "n", wire "n", wire "n", wire "n", wire "n" } } } --! limit of 4
map "L" { K { grade = wire "l" }, fill = { "o" } } --! has Odd, and the choice "grade" does not
map "L" { K { grade = "High", n = wire "o" }, fill = { "l" } } --! has a `when` of its own
]],
  [RECORDS .. KINDS .. EVENTS .. 'kind "X" {}\n'] = [[
map "A" { X {}, yields_to = "N" } map "N" { X {}, fill = { "n" }, yields_to = "A" } --! that yields to it
map "A" { X {}, given = { f = true }, stateless = true } map "A" { X {}, given = { f = false } } --! differ
]],
}

local path, passed, failed = os.tmpname(), 0, 0
for start, lines in pairs(GROUPS) do
  local place = (":%d: "):format(select(2, start:gsub("\n", "")) + 1)
  for line, words in lines:gmatch("([^\n]-) %-%-! ([^\n]*)") do
    local report = Report.new()
    assert(files.write(path, start .. line))
    local said = load_spec(path, report) and "no fault" or report:text()
    if said:find(place, 1, true) and said:find(words, 1, true) then
      passed = passed + 1
    else
      failed = failed + 1
      print(line .. "\ngave " .. said)
    end
  end
end
os.remove(path)
print(("%d passed, %d failed"):format(passed, failed))
os.exit(failed == 0)
