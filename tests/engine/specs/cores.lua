-- Pages of events, as a kernel drains them from each CPU. Each CPU has its own time and strings.
format "cores" { language = 1, versions = { 1 }, file = "record",
  header = { prefix = "CORE", version = u8 } }
frame "record" { { "type", u8, tag = true }, { "size", u16 }, region { len = "size", body },
  unknown = "keep" }
frame "event" { word(u16) { { "code", 0, 4, tag = true }, { "dt", 4, 12, delta = "time" } }, body }
running "cpu" { role = "scope" }
running "time" { scoped = true }
running "page" { role = "sequence" }
clock "time" { rate = 1000000, offset = 1000 }
table "locks" { defined_by = "Lock", key = "id", value = "name", scoped = true }

record "Sync" { type = 1, doc = "The time of one CPU.",
  { "cpu", u8, sets = "cpu" }, { "now", u32, sets = "time" } }
record "Page" { type = 2, doc = "Events of one CPU.",
  { "cpu", u8, sets = "cpu" }, { "number", u8, sets = "page" },
  { "events", array "event", count = rest } }

record "Lock" { frame = "event", code = 1, doc = "Names a lock.",
  { "id", u8 }, { "name", bytes, nul = true } }
record "Take" { frame = "event", code = 2, doc = "It is taken.",
  { "lock", u8, index = "locks", holds = "symbol" } }
record "Drop" { frame = "event", code = 3, doc = "It is released." }

timeline "Take" { Begin { name = wire "lock", thread = running "cpu" } }
timeline "Drop" { End { thread = running "cpu" } }
