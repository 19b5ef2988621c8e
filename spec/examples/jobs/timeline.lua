-- What the records are on a timeline. With these rows, every command takes a trace of this format:
--   tracemill convert --spec spec/examples/jobs jobs.trace -o jobs.pftrace
-- The fields that no member takes become the event's arguments.
clock "time" { rate = 1000000000 }

-- Jobs overlap, so each has spans of its own: it waits, and then it runs.
timeline "Queue" { id = wire "job",
  AsyncBegin { name = "waiting", stack = wire "stack" } }
timeline "Start" { id = wire "job",
  AsyncEnd { name = "waiting", args = {} },
  AsyncBegin { name = "running" } }
timeline "Preempt" { id = wire "job",
  AsyncEnd { name = "running" },
  AsyncBegin { name = "waiting", args = {} } }
timeline "Finish" { id = wire "job",
  AsyncEnd { name = "running" } }

timeline "Finish" { where = { outcome = "Failed" },
  Instant { name = "failure", scope = "Process" } }

timeline "call" { Frame { address = wire "pc", name = wire "function", line = wire "line" } }
