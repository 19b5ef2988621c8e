-- Go execution traces from Go 1.11 to 1.21.
format "go1" {
  language = 1,
  doc = "Go execution traces, from Go 1.11 to 1.21.",
  versions = { 11, 19, 21 }, -- Go 1.12 to 1.18 write 11, and Go 1.20 writes 19.
  label = "Go1.",
  header = { prefix = "go 1.", version = decimal(2), suffix = " trace\0\0\0" },
  file = "record",
  upgrade = false, -- Versions also differ in what some records mean.
}

-- argc is the number of arguments after the first. 3 stands for more, and a size then follows.
frame "record" {
  doc = "Any record.",
  word(u8) { { "type", 0, 6, tag = true }, { "argc", 6, 2, tag = true } },
  -- Go 1.20 began to pad the size of a stack, and kept the version of Go 1.19.
  { "size", uleb, width = 10, or_shortest = true, when = is("argc", 3) },
  region { body, len = "size" },
  unknown = "reject",
}

table "strings" { defined_by = "String", key = "id", value = "data" }
table "stacks" { defined_by = "Stack", key = "id", value = "frames" }

type "stack" { uleb, index = "stacks" }
type "label" { uleb, index = "strings", holds = "label" }
type "user_text" { uleb, index = "strings", holds = "user" }

enum "region_mode" { Begin = 0, End = 1 }

enum "early_stop" { doc = "Why the world stops, before Go 1.21.", MarkTermination = 0, SweepTermination = 1 }
enum "stop" {
  doc = "Why the world stops, in Go 1.21.",
  Unknown = 0, MarkTermination = 1, SweepTermination = 2, HeapDump = 3, GoroutineProfile = 4,
  GoroutineProfileCleanup = 5, AllStacks = 6, ReadMemStats = 7, AllThreadsSyscall = 8,
  Gomaxprocs = 9, StartTrace = 10, StopTrace = 11, CountPagesInUse = 12, ReadMetricsSlow = 13,
  ReadMemStatsSlow = 14, PageCachePagesLeaked = 15, ResetDebugLog = 16,
}

group "timed" {
  { "dt", uleb, common = true, doc = "Ticks since the batch's last timed record, or its start." },
}

group "frame" {
  doc = "One call of a stack.",
  { "pc", uleb, holds = "address" },
  { "func", uleb, index = "strings", holds = "symbol" },
  { "file", uleb, index = "strings", holds = "path" },
  { "line", uleb },
}
