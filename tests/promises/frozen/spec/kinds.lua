-- What the records mean. Each row is read in both directions: `lift` makes an event of a record,
-- and `lower` chooses the record for an event. A change of state that has no row is refused.
events "jobs" {
  doc = "An event of a job scheduler.",
  strings = "strings", stacks = "stacks",
  { "stack", calls },
}

choice "state" { "Unborn", "Waiting", "Running", "Done", "Failed", "Cancelled" }

detail "change" {
  { "job", u64 }, { "from", "state" }, { "to", "state" },
  { "text", string, doc = "A new job's name, or why a running one was stopped." },
  { "priority", i64 }, { "worker", u64 }, { "memory", u64 } }

kind "Change" { detail = "change", doc = "A job changes state." }

map "Queue" { stack = wire "stack",
  Change { job = wire "job", from = "Unborn", to = "Waiting", text = wire "name",
    priority = wire "priority" } }
map "Start" {
  Change { job = wire "job", from = "Waiting", to = "Running", worker = wire "worker",
    memory = wire "memory" } }
map "Finish" { fill = { "slack" },
  Change { job = wire "job", from = "Running", to = wire "outcome" } }
map "Preempt" {
  Change { job = wire "job", from = "Running", to = "Waiting", text = wire "reason" } }
