-- Go execution traces from Go 1.22 on. Field names are those of `go tool trace -d=wire`.
format "go2" {
  language = 1,
  doc = "Go execution traces, from Go 1.22 on.",
  versions = { 22, 23, 25, 26 }, -- Go 1.24 writes 23.
  label = "Go1.",
  header = { prefix = "go 1.", version = decimal(2), suffix = " trace\0\0\0" },
  file = "record",
  upgrade = false, -- Versions also differ in which batches a generation must have.
}

frame "record" { doc = "Any record.", { "number", u8, tag = true }, body, unknown = "reject" }

-- Both tables start empty in each generation, and id 0 is the empty entry.
table "strings" { defined_by = "String", key = "id", value = "data" }
table "stacks" { defined_by = "Stack", key = "id", value = "frames" }

type "stack" { uleb, index = "stacks" }
type "label" { uleb, index = "strings", holds = "label" }
type "user_text" { uleb, index = "strings", holds = "user" }
type "place" { uleb, holds = "address", show = "number" } -- A compressed heap address.

enum "gstatus" { Runnable = 1, Running = 2, Syscall = 3, Waiting = 4 }
enum "pstatus" { Running = 1, Idle = 2, Syscall = 3, SyscallAbandoned = 4 }
enum "experiment" { AllocFree = 1 }
type "goroutine_status" { uleb, enum = "gstatus", show = "number" }
type "proc_status" { uleb, enum = "pstatus", show = "number" }

group "timed" {
  { "dt", uleb, common = true, doc = "Ticks since the batch's last timed record, or its start." },
}

group "frame" {
  doc = "One call of a stack.",
  { "pc", uleb, holds = "address", show = "number" },
  { "func", uleb, index = "strings", holds = "symbol" },
  { "file", uleb, index = "strings", holds = "path" },
  { "line", uleb },
}
