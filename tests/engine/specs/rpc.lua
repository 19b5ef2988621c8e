-- Services that call each other. Times step both ways, a span is written when it ends, and one
-- record makes several events.
format "rpc" { language = 1, versions = { 1, 2 }, file = "record",
  header = { prefix = "RPC", version = u8 } }
frame "record" { { "type", u8, tag = true }, body }
frame "tag" { { "kind", u8, tag = true }, { "key", bytes, nul = true, holds = "label" }, body }
clock "time" { rate = 1000000 }
enum "level" { Debug = 0, Error = 1 }
group "timed" { { "step", zigzag, delta = "time" } }
group "peer" { { "address", u32be, holds = "host" }, { "port", u16be } }

record "Number" { frame = "tag", kind = 0, doc = "A tag.", { "value", zigzag } }
record "Text" { frame = "tag", kind = 1, doc = "A tag.",
  { "value", bytes, nul = true, holds = "user" } }

record "Service" { type = 1, doc = "Who writes the records that follow.",
  { "pid", uleb, sets = "pid" }, { "name", bytes, nul = true, holds = "label" } }
record "Call" { type = 2, doc = "A request is sent.", use "timed", { "call", uleb },
  { "to", "peer" } }
record "Reply" { type = 3, doc = "Its answer arrives.", use "timed", { "call", uleb } }
record "Handled" { type = 4, doc = "A request has been served.", use "timed", { "took", uleb },
  { "route", bytes, nul = true, holds = "label" }, { "count", u8 },
  { "tags", array "tag", count = "count" } }
record "Log" { type = 5, doc = "A message.", use "timed", { "level", u8, enum = "level" },
  { "text", bytes, nul = true } }
record "Load" { type = 6, since = 2, doc = "How busy it is.", use "timed", { "cpu", f32 },
  { "queue", u8 } }

timeline "Number" { Argument { name = wire "key", value = wire "value" } }
timeline "Text" { Argument { name = wire "key", value = wire "value" } }
timeline "Service" { ProcessName { process = running "pid", name = wire "name" } }
timeline "Call" { process = running "pid", AsyncBegin { name = "call", id = wire "call" } }
timeline "Reply" { process = running "pid", AsyncEnd { name = "call", id = wire "call" } }
timeline "Handled" { process = running "pid",
  Span { name = wire "route", stop = running "time", duration = wire "took" } }
timeline "Log" { where = { level = "Error" }, process = running "pid",
  Instant { name = wire "text", scope = "Process" } }
timeline "Load" { process = running "pid", Counter { name = "load" } }
