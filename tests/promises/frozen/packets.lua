-- An invented format, to copy from: the requests that the threads of a server handle.
format "server" {
  language = 1,
  doc = "Traces of a server.",
  versions = { 1 },
  header = { prefix = "SRVR", version = u8 },
  file = "record",
  tracer = { packets = true }, -- Each flush stands alone, so threads and rings need no merging.
}

frame "record" { doc = "Any record.", { "number", u8, tag = true }, body }
table "strings" { defined_by = "String", key = "id", value = "text" }
clock "time" { rate = 1000000000 }

group "timed" { { "dt", uleb, delta = "time", doc = "Nanoseconds since the last timed record." } }

record "String" { number = 1, doc = "An entry of the string table.",
  { "id", uleb }, { "len", uleb }, { "text", bytes, len = "len" } }
record "Request" { number = 2, doc = "A request begins.",
  use "timed", { "route", uleb, index = "strings", holds = "user" }, { "id", u32 } }
record "Reply" { number = 3, doc = "The request ends.",
  use "timed", { "code", u16 } }
record "Allocate" { number = 4, topic = "memory", doc = "Memory is taken from a pool.",
  use "timed", { "pool", u32 }, { "size", u32 }, { "address", u64, holds = "address" } }
record "Log" { number = 5, topic = "log", doc = "A line of the log.",
  use "timed", { "len", u16 }, { "text", bytes, len = "len", holds = "user" } }

-- A row with no `thread` is on the stream of its packet.
timeline "Request" { Begin { name = wire "route" } }
timeline "Reply" { End {} }
timeline "Allocate" { Instant {} }
timeline "Log" { Instant { name = wire "text" } }
