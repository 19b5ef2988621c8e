-- A profiler with three tables, each of which uses the one before it. Ids are used again, times are
-- whole and out of order, and a reader keeps the records that it does not know.
format "sampler" { language = 1, versions = { 1 }, file = "record",
  header = { prefix = "SMPL", version = u8, { "epoch", u32, holds = "clock" } } }
frame "record" { { "type", u8, tag = true }, { "size", uleb }, region { len = "size", body },
  unknown = "keep" }
clock "time" { rate = 1000 }
table "names" { defined_by = "Name", key = "id", value = "text" }
table "places" { defined_by = "Place", key = "id" }
table "stacks" { defined_by = "Stack", key = "id", value = "places" }

record "Name" { type = 1, doc = "A text.", { "id", u16 }, { "text", bytes, len = rest } }
record "Place" { type = 2, doc = "A line of a function.", { "id", u16 },
  { "func", u16, index = "names", holds = "symbol" },
  { "file", u16, index = "names", holds = "path" }, { "line", u32 } }
record "Stack" { type = 3, doc = "Places, innermost first.", { "id", u16 },
  { "places", array(u16), count = rest, index = "places" } }
record "Sample" { type = 4, doc = "A thread was seen running.", { "at", u64, sets = "time" },
  { "tid", u32 }, { "stack", u16, index = "stacks" }, { "cost", u16 } }
record "Raw" { type = 5, doc = "The same, without symbols.", { "at", u64, sets = "time" },
  { "tid", u32 }, { "pcs", array(u64), count = rest, holds = "address" } }
record "Forget" { type = 6, doc = "The tables start anew.", resets = true }

timeline "Place" { Frame { name = wire "func", file = wire "file", line = wire "line" } }
timeline "Sample" {
  Sample { name = "cpu", thread = wire "tid", stack = wire "stack", weight = wire "cost" } }
timeline "Raw" { Sample { name = "cpu", thread = wire "tid", stack = wire "pcs" } }
