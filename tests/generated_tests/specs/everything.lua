-- Each thing that an emit call can be given. The tests also run it with packets and a clock hook.
format "t" { language = 1, versions = { 1, 2, 4 }, file = "record", tracer = true,
  header = { prefix = "ALL", version = u8, { "hz", u16, max = 1000 }, { "start", u32, sets = "time" },
    { "host", bytes, nul = true, since = 2 } } }
frame "record" { { "number", u8, tag = true }, body }
table "names" { defined_by = "Text", key = "id", value = "text" }
table "stacks" { defined_by = "Calls", key = "id", value = "calls" }
table "paths" { defined_by = "Hops", key = "id", value = "hops" }
group "call" { { "pc", u32 }, { "function", u8, index = "names" }, { "line", u16, max = 9999, since = 2 } }
group "point" { { "x", i16be }, { "y", f32 } }
group "timed" { { "dt", uleb, delta = "time" }, { "cpu", u8, common = true } }

record "Text" { number = 1, doc = "x", { "id", u8 }, { "size", u8, max = 40 }, { "text", bytes, len = "size" } }
record "Calls" { number = 2, doc = "x", { "id", uleb }, { "depth", u8, max = 8 },
  { "calls", array "call", count = "depth" } }
record "Hops" { number = 3, doc = "x", { "id", u16 }, { "count", u16 }, { "hops", array(u16be), count = "count" } }

record "Plain" { number = 4, doc = "x", topic = "hot", use "timed", { "a", i8 }, { "b", zigzag },
  { "c", f64 }, { "d", u64be } }
record "Ids" { number = 5, doc = "x", use "timed", { "name", u8, index = "names", common = true },
  { "stack", uleb, index = "stacks" }, { "path", u16, index = "paths", since = 2 } }
record "Named" { number = 6, doc = "x", topic = "names", use "timed", { "name", u8, index = "names", common = true } }
record "Tick" { number = 7, doc = "x", { "low", u16, wraps = "time" } }
running "thread" { initial = 3 }
record "Move" { number = 8, doc = "x", since = 2, { "thread", i32, sets = "thread" },
  { "drift", zigzag, delta = "skew" } }
record "Grown" { number = 9, doc = "x", use "timed", { "cents", u8, before = 2 }, { "cents", u32, since = 2 },
  { "tip", i8, since = 4, default = -1 }, { "note", bytes, nul = true, since = 2, default = "none" } }
record "Gone" { number = 10, doc = "x", before = 4, { "level", u8, max = 3 },
  { "why", u8, index = "names", when = is("level", 3) } }
record "Shapes" { number = 11, doc = "x", since = 2, { "at", "point" }, { "count", u8, max = 5 },
  { "points", array "point", count = "count" }, word(u8) { { "low", 0, 3 }, { "high", 3, 5 } },
    { "key", bytes, len = 2 } }
record "Packed" { number = 12, doc = "x", { "a", u3 }, { "b", i13 } }
record "Empty" { number = 13, doc = "x" }
