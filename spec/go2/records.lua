-- The records, by number. New ones go at the end, so that the generated constants keep their values.

-- Structure

record "EventBatch" { number = 1,
  doc = "Starts a batch of one thread's records.",
  { "gen", uleb }, { "m", uleb }, { "time", uleb },
  { "size", uleb, width = 10, max = 65536, spans = true, doc = "Bytes of records that follow." } }
record "Stacks" { number = 2,
  doc = "Marks its batch as part of the stack table." }
record "Stack" { number = 3,
  doc = "An entry of the stack table.",
  { "id", uleb }, { "nframes", uleb, show = "number" },
  { "frames", array "frame", count = "nframes", doc = "Innermost first." } }
record "Strings" { number = 4,
  doc = "Marks its batch as part of the string table." }
record "String" { number = 5,
  doc = "An entry of the string table.",
  { "id", uleb }, { "len", uleb }, { "data", bytes, len = "len", show = "line" } }
record "CPUSamples" { number = 6,
  doc = "Marks its batch as CPU samples." }
record "CPUSample" { number = 7,
  doc = "A CPU profile sample, with its own absolute time.",
  { "time", uleb }, { "m", uleb }, { "p", uleb }, { "g", uleb }, { "stack", "stack" } }
record "Frequency" { number = 8,
  doc = "Ticks per second.",
  { "freq", uleb } }

-- Procs

record "ProcsChange" { number = 9,
  doc = "The value of GOMAXPROCS.",
  use "timed", { "procs_value", uleb }, { "stack", "stack" } }
record "ProcStart" { number = 10,
  doc = "This thread takes a proc.",
  use "timed", { "p", uleb }, { "p_seq", uleb } }
record "ProcStop" { number = 11,
  doc = "This thread gives up its proc.",
  use "timed" }
record "ProcSteal" { number = 12,
  doc = "A proc is taken from thread m, which is in a syscall.",
  use "timed", { "p", uleb }, { "p_seq", uleb }, { "m", uleb } }
record "ProcStatus" { number = 13,
  doc = "A proc's state when the generation first mentions it.",
  use "timed", { "p", uleb }, { "pstatus", "proc_status" } }

-- Goroutines

record "GoCreate" { number = 14,
  doc = "A goroutine is created, runnable.",
  use "timed", { "new_g", uleb }, { "new_stack", "stack" }, { "stack", "stack" } }
record "GoCreateSyscall" { number = 15,
  doc = "A goroutine appears in a syscall, as for a cgo callback.",
  use "timed", { "new_g", uleb } }
record "GoStart" { number = 16,
  doc = "A goroutine starts to run.",
  use "timed", { "g", uleb }, { "g_seq", uleb } }
record "GoDestroy" { number = 17,
  doc = "The running goroutine ends.",
  use "timed" }
record "GoDestroySyscall" { number = 18,
  doc = "The goroutine of a cgo callback ends, in a syscall.",
  use "timed" }
record "GoStop" { number = 19,
  doc = "The running goroutine yields, and stays runnable.",
  use "timed", { "reason_string", "label" }, { "stack", "stack" } }
record "GoBlock" { number = 20,
  doc = "The running goroutine blocks.",
  use "timed", { "reason_string", "label" }, { "stack", "stack" } }
record "GoUnblock" { number = 21,
  doc = "A blocked goroutine becomes runnable.",
  use "timed", { "g", uleb }, { "g_seq", uleb }, { "stack", "stack" } }
record "GoSyscallBegin" { number = 22,
  doc = "The running goroutine enters a syscall.",
  use "timed", { "p_seq", uleb }, { "stack", "stack" } }
record "GoSyscallEnd" { number = 23,
  doc = "It leaves the syscall and keeps its proc.",
  use "timed" }
record "GoSyscallEndBlocked" { number = 24,
  doc = "It leaves the syscall, having lost its proc.",
  use "timed" }
record "GoStatus" { number = 25,
  doc = "A goroutine's state when the generation first mentions it.",
  use "timed", { "g", uleb }, { "m", uleb }, { "gstatus", "goroutine_status" } }

-- Stopping the world, and the garbage collector

record "STWBegin" { number = 26,
  doc = "The world stops.",
  use "timed", { "kind_string", "label" }, { "stack", "stack" } }
record "STWEnd" { number = 27,
  doc = "The world starts again.",
  use "timed" }
record "GCActive" { number = 28,
  doc = "A collection is under way as the generation starts.",
  use "timed", { "gc_seq", uleb } }
record "GCBegin" { number = 29,
  doc = "A collection begins.",
  use "timed", { "gc_seq", uleb }, { "stack", "stack" } }
record "GCEnd" { number = 30,
  doc = "A collection ends.",
  use "timed", { "gc_seq", uleb } }
record "GCSweepActive" { number = 31,
  doc = "A proc is sweeping as the generation starts.",
  use "timed", { "p", uleb } }
record "GCSweepBegin" { number = 32,
  doc = "This proc begins to sweep.",
  use "timed", { "stack", "stack" } }
record "GCSweepEnd" { number = 33,
  doc = "This proc ends its sweep, with the bytes swept and reclaimed.",
  use "timed", { "swept_value", uleb }, { "reclaimed_value", uleb } }
record "GCMarkAssistActive" { number = 34,
  doc = "A goroutine is assisting as the generation starts.",
  use "timed", { "g", uleb } }
record "GCMarkAssistBegin" { number = 35,
  doc = "The running goroutine begins to help with marking.",
  use "timed", { "stack", "stack" } }
record "GCMarkAssistEnd" { number = 36,
  doc = "It stops helping.",
  use "timed" }
record "HeapAlloc" { number = 37,
  doc = "Bytes of live heap.",
  use "timed", { "heapalloc_value", uleb } }
record "HeapGoal" { number = 38,
  doc = "The heap size at which the next collection should end.",
  use "timed", { "heapgoal_value", uleb } }

-- Annotations

record "GoLabel" { number = 39,
  doc = "The runtime labels the running goroutine.",
  use "timed", { "label_string", "label" } }
record "UserTaskBegin" { number = 40,
  doc = "A task begins.",
  use "timed", { "task", uleb }, { "parent_task", uleb }, { "name_string", "user_text" },
  { "stack", "stack" } }
record "UserTaskEnd" { number = 41,
  doc = "A task ends.",
  use "timed", { "task", uleb }, { "stack", "stack" } }
record "UserRegionBegin" { number = 42,
  doc = "A region begins on the running goroutine.",
  use "timed", { "task", uleb }, { "name_string", "user_text" }, { "stack", "stack" } }
record "UserRegionEnd" { number = 43,
  doc = "Its innermost region ends.",
  use "timed", { "task", uleb }, { "name_string", "user_text" }, { "stack", "stack" } }
record "UserLog" { number = 44,
  doc = "A log message, with its category.",
  use "timed", { "task", uleb }, { "key_string", "user_text" }, { "value_string", "user_text" },
  { "stack", "stack" } }

-- Go 1.23

record "GoSwitch" { number = 45, since = 23,
  doc = "The running coroutine blocks, and another runs in its place.",
  use "timed", { "g", uleb }, { "g_seq", uleb } }
record "GoSwitchDestroy" { number = 46, since = 23,
  doc = "The running coroutine ends, and another runs in its place.",
  use "timed", { "g", uleb }, { "g_seq", uleb } }
record "GoCreateBlocked" { number = 47, since = 23,
  doc = "A goroutine is created, blocked.",
  use "timed", { "new_g", uleb }, { "new_stack", "stack" }, { "stack", "stack" } }
record "GoStatusStack" { number = 48, since = 23,
  doc = "A goroutine's state and stack when the generation first mentions it.",
  use "timed", { "g", uleb }, { "m", uleb }, { "gstatus", "goroutine_status" },
  { "stack", "stack" } }
record "ExperimentalBatch" { number = 49, since = 23, outer = true,
  doc = "A batch of an experiment's own data.",
  { "exp", uleb }, { "gen", uleb }, { "m", uleb }, { "time", uleb },
  { "size", uleb, width = 10, max = 65536 },
  { "data", bytes, len = "size", holds = "payload", show = "line" } }

-- The allocation experiment, of Go 1.23

record "Span" { number = 128, since = 23,
  doc = "A heap span exists as tracing starts.",
  use "timed", { "id", "place" }, { "npages_value", uleb }, { "kindclass", uleb } }
record "SpanAlloc" { number = 129, since = 23,
  doc = "A heap span is allocated.",
  use "timed", { "id", "place" }, { "npages_value", uleb }, { "kindclass", uleb } }
record "SpanFree" { number = 130, since = 23,
  doc = "A heap span is freed.",
  use "timed", { "id", "place" } }
record "HeapObject" { number = 131, since = 23,
  doc = "A heap object exists as tracing starts.",
  use "timed", { "id", "place" }, { "type", uleb } }
record "HeapObjectAlloc" { number = 132, since = 23,
  doc = "A heap object is allocated.",
  use "timed", { "id", "place" }, { "type", uleb } }
record "HeapObjectFree" { number = 133, since = 23,
  doc = "A heap object is freed.",
  use "timed", { "id", "place" } }
record "GoroutineStack" { number = 134, since = 23,
  doc = "A goroutine's stack exists as tracing starts.",
  use "timed", { "id", "place" }, { "order", uleb } }
record "GoroutineStackAlloc" { number = 135, since = 23,
  doc = "A goroutine's stack is allocated.",
  use "timed", { "id", "place" }, { "order", uleb } }
record "GoroutineStackFree" { number = 136, since = 23,
  doc = "A goroutine's stack is freed.",
  use "timed", { "id", "place" } }

-- Go 1.25

record "Sync" { number = 50, since = 25,
  doc = "Marks its batch as the generation's frequency and clocks." }
record "ClockSnapshot" { number = 51, since = 25,
  doc = "The monotonic and wall clocks at one tick.",
  use "timed", { "mono", uleb }, { "sec", uleb, holds = "clock" }, { "nsec", uleb, holds = "clock" } }

-- Go 1.26

record "EndOfGeneration" { number = 52, since = 26, outer = true,
  doc = "Follows a generation's last batch." }
