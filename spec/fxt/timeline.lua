-- What each record is on a timeline. A thread is an entry of the table, or else in line.

timeline "Event" {
  name = wire "name", category = wire "category", args = { wire "args" },
  process = first { wire "thread.pid", wire "pid" },
  thread = first { wire "thread.tid", wire "tid" },
  Begin { where = { phase = "Begin" } },
  End { where = { phase = "End" } },
  Span { where = { phase = "Complete" }, stop = wire "end_ticks" },
  Instant { where = { phase = "Instant" }, scope = wire "scope" },
  Counter { where = { phase = "Counter" }, id = wire "id" },
  AsyncBegin { where = { phase = "AsyncBegin" }, id = wire "id" },
  Instant { where = { phase = "AsyncInstant" }, id = wire "id", scope = "Async" },
  AsyncEnd { where = { phase = "AsyncEnd" }, id = wire "id" },
  FlowBegin { where = { phase = "FlowBegin" }, id = wire "id" },
  FlowStep { where = { phase = "FlowStep" }, id = wire "id" },
  FlowEnd { where = { phase = "FlowEnd" }, id = wire "id" } }

timeline "Log" {
  process = first { wire "thread.pid", wire "pid" },
  thread = first { wire "thread.tid", wire "tid" },
  Instant { name = "log", scope = "Global" } }
timeline "Backtrace" {
  process = first { wire "thread.pid", wire "pid" },
  thread = first { wire "thread.tid", wire "tid" },
  Sample { name = "samples", stack = wire "frames" } }

timeline "KernelObject" { name = wire "name", args = { wire "args" },
  ProcessName { where = { object = "Process" }, process = wire "koid" },
  ThreadName { where = { object = "Thread" }, process = argument "process", thread = wire "koid" } }

timeline "LegacyContextSwitch" {
  Switch { cpu = wire "cpu", args = {},
    process = first { wire "incoming_thread.pid", wire "incoming_pid" },
    thread = first { wire "incoming_thread.tid", wire "incoming_tid" },
    priority = wire "incoming_priority",
    outgoing = first { wire "outgoing_thread.tid", wire "outgoing_tid" },
    outgoing_priority = wire "outgoing_priority", outgoing_state = wire "outgoing_state" } }
timeline "ContextSwitch" {
  Switch { cpu = wire "cpu", thread = wire "incoming_tid", priority = argument "incoming_weight",
    outgoing = wire "outgoing_tid", outgoing_priority = argument "outgoing_weight",
    outgoing_state = wire "outgoing_state" } }
timeline "Wakeup" { Waking { cpu = wire "cpu", thread = wire "tid", priority = argument "weight" } }

timeline "UnknownArg" { Argument { name = wire "name" } }
timeline "NullArg" { Argument { name = wire "name" } }
timeline "Int32Arg" { Argument { name = wire "name", value = wire "value" } }
timeline "Uint32Arg" { Argument { name = wire "name", value = wire "value" } }
timeline "Int64Arg" { Argument { name = wire "name", value = wire "value" } }
timeline "Uint64Arg" { Argument { name = wire "name", value = wire "value" } }
timeline "DoubleArg" { Argument { name = wire "name", value = wire "value" } }
timeline "StringArg" { Argument { name = wire "name", value = wire "value" } }
timeline "PointerArg" { Argument { name = wire "name", value = wire "value" } }
timeline "KoidArg" { Argument { name = wire "name", value = koid(wire "value") } }
timeline "BoolArg" { Argument { name = wire "name", value = bool(wire "value") } }
timeline "BlobArg" { Argument { name = wire "name", value = wire "value" } }
