-- The records, by number.

record "String" { number = 1,
  doc = "An entry of the string table. It replaces any earlier one of its id.",
  { "id", uleb }, { "len", u16be }, { "text", bytes, len = "len" } }
record "Stack" { number = 2,
  doc = "An entry of the stack table. It replaces any earlier one of its id.",
  { "id", uleb }, { "depth", u8, max = 64 },
  { "calls", array "call", count = "depth", doc = "Innermost first." } }

record "Queue" { number = 3,
  doc = "A job is submitted.",
  use "timed", { "job", u32be }, { "name", uleb, index = "strings", holds = "user" },
  { "priority", zigzag, doc = "Below 0 is less urgent than usual." },
  { "stack", uleb, index = "stacks", doc = "Who submitted it." } }
record "Start" { number = 4,
  doc = "A worker takes a job.",
  use "timed", { "job", u32be }, { "worker", u32be },
  { "memory", u64be, doc = "Bytes set aside for it." } }
record "Finish" { number = 5,
  doc = "A job ends.",
  use "timed", { "job", u32be }, { "outcome", u8, enum = "outcome" },
  { "slack", zigzag, since = 2, doc = "Nanoseconds before its deadline; below 0 if it was late." } }

-- Version 2

record "Preempt" { number = 6, since = 2,
  doc = "A running job goes back to the queue.",
  use "timed", { "job", u32be }, { "reason", uleb, index = "strings", holds = "label" } }
