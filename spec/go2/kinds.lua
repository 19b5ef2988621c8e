-- What a Go trace says, whatever its version. rows.lua maps these kinds to records.
events "go" {
  doc = "An event of a Go trace. Its context is what was running just before it.",
  context = { "thread", "proc", "goroutine" },
  strings = "strings", stacks = "stacks", quick = true,
  { "implied", bool, aside = true,
    doc = "It has no record of its own: a coroutine switch or a cgo callback's end gave it." },
  { "stack", calls },
  facts = {
    { "known", bool, doc = "A status restates what is known." },
    { "first_generation", bool, doc = "In later ones, an unknown proc did not exist before." },
    { "abandoned", bool, doc = "A stolen proc had no thread." },
    { "stop_reason", u64, index = "strings", doc = "What STWBegin said." },
    { "task_parent", u64 },
    { "task_type", string },
  },
}

choice "goroutine_state" { prefix = "goroutine",
  "Undetermined", "NotExist", "Runnable", "Running", "Waiting", "Syscall" }
choice "proc_state" { prefix = "proc",
  "Undetermined", "NotExist",
  { "Running", also = { "Syscall" } },
  { "Idle", also = { "SyscallAbandoned" } } }
choice "metric_name" { prefix = "metric",
  { "Gomaxprocs", label = "/sched/gomaxprocs:threads" },
  { "HeapObjects", label = "/memory/classes/heap/objects:bytes" },
  { "HeapGoal", label = "/gc/heap/goal:bytes" } }
choice "range_name" { prefix = "range",
  { "StopTheWorld", label = "stop-the-world" },
  { "MarkPhase", label = "GC concurrent mark phase" },
  { "Sweep", label = "GC incremental sweep" },
  { "MarkAssist", label = "GC mark assist" } }
choice "experimental_name" { prefix = "experimental",
  "Span", "SpanAlloc", "SpanFree",
  "HeapObject", "HeapObjectAlloc", "HeapObjectFree",
  "GoroutineStack", "GoroutineStackAlloc", "GoroutineStackFree" }

detail "batch" {
  doc = "An experiment's own data.",
  { "experiment", u64, enum = "experiment" }, { "thread", id }, { "ticks", u64 }, { "data", bytes } }
detail "sync" {
  { "n", u64, doc = "Counts from 1." },
  { "frequency", u64, doc = "Ticks per second in the generation that starts; 0 if none does." },
  { "has_clocks", bool, doc = "The next four give one instant by three clocks." },
  { "trace_time", i64 }, { "mono", u64 }, { "wall_seconds", i64 }, { "wall_nanoseconds", u64 },
  { "batches", list "batch" } }
detail "metric" { { "name", "metric_name" }, { "value", value } }
detail "label" { { "goroutine", id }, { "label", string } }
detail "range" {
  doc = "Its scope is a goroutine, a proc or, with neither, the whole program.",
  { "name", "range_name" }, { "reason", string, doc = "Why the world stopped." },
  { "goroutine", id }, { "proc", id }, { "attributes", attributes } }
detail "task" {
  { "id", u64, max = 0xfffffffffffffffe },
  { "parent", u64, doc = "0 for none, which Go prints as 2^64-1." }, { "type", string } }
detail "region" { { "task", u64 }, { "type", string } }
detail "log" { { "task", u64 }, { "category", string }, { "message", string } }
detail "goroutine_transition" {
  { "goroutine", id }, { "from", "goroutine_state" }, { "to", "goroutine_state" },
  { "reason", string }, { "stack", calls, doc = "Of the goroutine that changes." } }
detail "proc_transition" { { "proc", id }, { "from", "proc_state" }, { "to", "proc_state" } }
detail "experimental" {
  { "name", "experimental_name" }, { "experiment", u64, enum = "experiment" },
  { "arguments", attributes } }

kind "Sync" { detail = "sync", rows = false, doc = "A generation starts, or the trace ends." }
kind "Metric" { detail = "metric", doc = "A measure takes a new value." }
kind "Label" { detail = "label", doc = "The runtime labels a goroutine." }
kind "StackSample" { doc = "A sample of the CPU profile." }
kind "RangeBegin" { detail = "range", doc = "Some work of the runtime begins." }
kind "RangeActive" { detail = "range", doc = "It is under way as a generation starts." }
kind "RangeEnd" { detail = "range", doc = "It ends." }
kind "TaskBegin" { detail = "task", doc = "A task begins." }
kind "TaskEnd" { detail = "task", doc = "A task ends." }
kind "RegionBegin" { detail = "region", doc = "A region begins on the running goroutine." }
kind "RegionEnd" { detail = "region", doc = "Its innermost region ends." }
kind "Log" { detail = "log", doc = "The program logs a message." }
kind "GoroutineTransition" { detail = "goroutine_transition", label = "StateTransition",
  doc = "A goroutine changes state, or its state is restated." }
kind "ProcTransition" { detail = "proc_transition", label = "StateTransition",
  doc = "A proc changes state, or its state is restated." }
kind "Experimental" { detail = "experimental", doc = "An event of a runtime experiment." }
