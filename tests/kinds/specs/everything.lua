-- Each type of member with each sort of field that can carry it, and each way to choose a row.
format "t" { language = 1, versions = { 1, 2 } }
frame "record" { { "type", u8, tag = true }, { "at", uleb }, body, unknown = "reject" }
table "texts" { defined_by = "Text", key = "id", value = "text" }
table "piles" { defined_by = "Pile", key = "id" }
enum "phase" { Begin = 1, End = 2, Other = 3 }
enum "level" { Low = 5, High = 6, Highest = 7 }

record "Text" { type = 1, doc = "x", { "id", uleb }, { "text", bytes, nul = true } }
record "Pile" { type = 2, doc = "x", { "id", uleb } }
record "Numbers" { type = 3, doc = "x", { "flag", u8 }, { "small", u8, max = 9 }, { "delta", i16 },
  { "wide", zigzag }, { "count", u32 }, { "ratio", f64 }, { "core", u16 }, { "owner", u32 } }
record "Words" { type = 4, doc = "x", { "name", uleb, index = "texts" }, { "tag", bytes, len = 4 },
  { "n", u8 }, { "note", bytes, len = "n" }, { "blob", bytes, nul = true },
  { "pile", u16, index = "piles" } }
record "Phase" { type = 5, doc = "x", { "phase", u8, enum = "phase" }, { "level", u8, enum = "level" },
  { "extra", uleb, when = is("phase", "Other") } }
record "Short" { type = 6, doc = "x", before = 2 }
record "Shorter" { type = 7, doc = "x", since = 2 }
record "Long" { type = 8, doc = "x", { "core", uleb }, { "a", uleb }, { "b", bytes, nul = true } }
record "Echo" { type = 9, doc = "x" }

events "ev" { context = { "core" }, strings = "texts", stacks = "piles", quick = true,
  { "stack", calls }, { "weight", value }, { "notes", attributes }, { "seen", bool, aside = true },
  facts = { { "late", bool }, { "name", u64, index = "texts" }, { "total", u64 } } }
choice "grade" { "Unknown", "Low", { "High", also = { "Highest" }, label = 'very "high"' } }
detail "numbers" { { "flag", bool }, { "small", u64, max = 5 }, { "delta", i64 }, { "wide", i64 },
  { "count", i64 }, { "ratio", f64 }, { "owner", id }, { "default", u64, enum = "level" } }
detail "words" { { "name", string }, { "again", string }, { "tag", bytes }, { "note", string },
  { "blob", value } }
detail "span" { { "grade", "grade" }, { "open", bool } }
detail "idle" { { "core", id }, { "name", string }, { "total", u64 } }
detail "summary" { { "spans", list "span" } }
kind "Numbers" { detail = "numbers" }
kind "Words" { detail = "words" }
kind "Span" { detail = "span" }
kind "Idle" { detail = "idle" }
kind "Bare" {}
kind "Summary" { detail = "summary", rows = false }

map "Numbers" { time = wire "at", core = wire "core", stateless = true,
  Numbers { flag = wire "flag", small = wire "small", delta = wire "delta", wide = wire "wide",
    count = wire "count", ratio = wire "ratio", owner = nonzero "owner", default = "High" } }
map "Words" { stack = wire "pile",
  Words { name = wire "name", again = wire "name", tag = wire "tag", note = wire "note",
    blob = wire "blob" } }
map "Phase" { where = { phase = "Begin" }, fill = { "extra" }, Span { grade = wire "level", open = true } }
map "Phase" { where = { phase = "End" }, fill = { "extra" }, Span { grade = wire "level", open = false } }
map "Long" { yields_to = { "Short", "Shorter" }, weight = wire "a", notes = { { "b?", wire "b" } },
  Idle { core = wire "core" } }
map "Short" { needs = { "core" }, Idle { core = ctx "core" } }
map "Shorter" { Idle { core = ctx "core" } }
map "Echo" { given = { late = true }, alias_of = "Long",
  Idle { core = ctx "core", name = memo "name", total = memo "total" } }
map "Echo" { given = { late = false }, Bare {} }
