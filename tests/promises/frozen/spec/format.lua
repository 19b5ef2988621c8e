-- An invented format, to copy from: what a job scheduler did, and when.
format "jobs" {
  language = 1,
  doc = "Traces of a job scheduler.",
  versions = { 1, 2 },
  header = { prefix = "JOBS", version = u16be },
  file = "record",
  tracer = true, -- Gives each record an emit call, and the format a resolving reader.
}

frame "record" { doc = "Any record.", { "number", u8, tag = true }, body, unknown = "reject" }

-- Emit calls take the text or the calls themselves, and write these tables' records as needed.
table "strings" { defined_by = "String", key = "id", value = "text" }
table "stacks" { defined_by = "Stack", key = "id", value = "calls" }

enum "outcome" { Done = 0, Failed = 1, Cancelled = 2 }

-- Emit calls take the time, and the wire holds its change.
group "timed" {
  { "dt", uleb, delta = "time", common = true, doc = "Nanoseconds since the last timed record." },
}

group "call" {
  doc = "One call of a stack.",
  { "pc", u64be, holds = "address" },
  { "function", uleb, index = "strings", holds = "symbol" },
  { "line", uleb },
}
