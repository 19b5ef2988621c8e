-- The records, by number.

record "Batch" { type = 1, argc = 1,
  doc = "Starts a batch of one proc's records.",
  { "p", uleb }, { "ticks", uleb } }
record "Frequency" { type = 2, argc = 0,
  doc = "Ticks per second.",
  { "freq", uleb } }
record "Stack" { type = 3, argc = 3,
  doc = "An entry of the stack table.",
  { "id", uleb }, { "nframes", uleb },
  { "frames", array "frame", count = "nframes", doc = "Innermost first." } }
record "Gomaxprocs" { type = 4, argc = 2,
  doc = "The value of GOMAXPROCS.",
  use "timed", { "procs", uleb }, { "stack", "stack" } }
record "ProcStart" { type = 5, argc = 1,
  doc = "A thread takes this proc.",
  use "timed", { "thread", uleb } }
record "ProcStop" { type = 6, argc = 0,
  doc = "This proc stops.",
  use "timed" }
record "GCStart" { type = 7, argc = 2,
  doc = "A collection begins.",
  use "timed", { "seq", uleb }, { "stack", "stack" } }
record "GCDone" { type = 8, argc = 0,
  doc = "The collection ends.",
  use "timed" }
record "STWStart" { type = 9, argc = 1,
  doc = "The world stops. The kind is a stop, or before Go 1.21 an early_stop.",
  use "timed", { "kind", uleb } }
record "STWDone" { type = 10, argc = 0,
  doc = "The world starts again.",
  use "timed" }
record "GCSweepStart" { type = 11, argc = 1,
  doc = "This proc begins to sweep.",
  use "timed", { "stack", "stack" } }
record "GCSweepDone" { type = 12, argc = 2,
  doc = "This proc ends its sweep, with the bytes swept and reclaimed.",
  use "timed", { "swept", uleb }, { "reclaimed", uleb } }
record "GoCreate" { type = 13, argc = 3,
  doc = "A goroutine is created.",
  use "timed", { "g", uleb }, { "new_stack", "stack" }, { "stack", "stack" } }
record "GoStart" { type = 14, argc = 2,
  doc = "A goroutine starts to run.",
  use "timed", { "g", uleb }, { "seq", uleb } }
record "GoEnd" { type = 15, argc = 0,
  doc = "The running goroutine ends.",
  use "timed" }
record "GoStop" { type = 16, argc = 1,
  doc = "The running goroutine blocks for ever.",
  use "timed", { "stack", "stack" } }
record "GoSched" { type = 17, argc = 1,
  doc = "The running goroutine yields.",
  use "timed", { "stack", "stack" } }
record "GoPreempt" { type = 18, argc = 1,
  doc = "The running goroutine is preempted.",
  use "timed", { "stack", "stack" } }
record "GoSleep" { type = 19, argc = 1,
  doc = "The running goroutine sleeps.",
  use "timed", { "stack", "stack" } }
record "GoBlock" { type = 20, argc = 1,
  doc = "The running goroutine blocks for no stated reason.",
  use "timed", { "stack", "stack" } }
record "GoUnblock" { type = 21, argc = 3,
  doc = "A blocked goroutine becomes runnable.",
  use "timed", { "g", uleb }, { "seq", uleb }, { "stack", "stack" } }
record "GoBlockSend" { type = 22, argc = 1,
  doc = "The running goroutine blocks sending on a channel.",
  use "timed", { "stack", "stack" } }
record "GoBlockRecv" { type = 23, argc = 1,
  doc = "The running goroutine blocks receiving from a channel.",
  use "timed", { "stack", "stack" } }
record "GoBlockSelect" { type = 24, argc = 1,
  doc = "The running goroutine blocks in a select.",
  use "timed", { "stack", "stack" } }
record "GoBlockSync" { type = 25, argc = 1,
  doc = "The running goroutine blocks on a lock.",
  use "timed", { "stack", "stack" } }
record "GoBlockCond" { type = 26, argc = 1,
  doc = "The running goroutine blocks on a condition variable.",
  use "timed", { "stack", "stack" } }
record "GoBlockNet" { type = 27, argc = 1,
  doc = "The running goroutine blocks on the network.",
  use "timed", { "stack", "stack" } }
record "GoSysCall" { type = 28, argc = 1,
  doc = "The running goroutine enters a syscall.",
  use "timed", { "stack", "stack" } }
record "GoSysExit" { type = 29, argc = 3,
  doc = "A goroutine leaves a syscall that blocked; ts is when, or 0.",
  use "timed", { "g", uleb }, { "seq", uleb }, { "ts", uleb } }
record "GoSysBlock" { type = 30, argc = 0,
  doc = "The syscall blocks, and the goroutine loses this proc.",
  use "timed" }
record "GoWaiting" { type = 31, argc = 1,
  doc = "A goroutine is blocked as tracing starts.",
  use "timed", { "g", uleb } }
record "GoInSyscall" { type = 32, argc = 1,
  doc = "A goroutine is in a syscall as tracing starts.",
  use "timed", { "g", uleb } }
record "HeapAlloc" { type = 33, argc = 1,
  doc = "Bytes of live heap.",
  use "timed", { "mem", uleb } }
record "HeapGoal" { type = 34, argc = 1,
  doc = "The heap size at which the next collection should end.",
  use "timed", { "mem", uleb } }
record "TimerGoroutine" { type = 35, argc = 0,
  doc = "Names a goroutine that runs timers.",
  { "g", uleb } }
record "FutileWakeup" { type = 36, argc = 0,
  doc = "The running goroutine's last wakeup was for nothing.",
  use "timed" }
record "String" { type = 37, argc = 0,
  doc = "An entry of the string table.",
  { "id", uleb }, { "len", uleb }, { "data", bytes, len = "len" } }
record "GoStartLocal" { type = 38, argc = 1,
  doc = "GoStart, on the proc that last touched the goroutine.",
  use "timed", { "g", uleb } }
record "GoUnblockLocal" { type = 39, argc = 2,
  doc = "GoUnblock, on the proc that last touched the goroutine.",
  use "timed", { "g", uleb }, { "stack", "stack" } }
record "GoSysExitLocal" { type = 40, argc = 2,
  doc = "GoSysExit, on the proc that last touched the goroutine.",
  use "timed", { "g", uleb }, { "ts", uleb } }
record "GoStartLabel" { type = 41, argc = 3,
  doc = "GoStart, with a label from the runtime.",
  use "timed", { "g", uleb }, { "seq", uleb }, { "label", "label" } }
record "GoBlockGC" { type = 42, argc = 1,
  doc = "The running goroutine blocks waiting for marking work.",
  use "timed", { "stack", "stack" } }
record "GCMarkAssistStart" { type = 43, argc = 1,
  doc = "The running goroutine begins to help with marking.",
  use "timed", { "stack", "stack" } }
record "GCMarkAssistDone" { type = 44, argc = 0,
  doc = "It stops helping.",
  use "timed" }
record "UserTaskCreate" { type = 45, argc = 3,
  doc = "A task begins.",
  use "timed", { "task", uleb }, { "parent", uleb }, { "name", "user_text" },
  { "stack", "stack" } }
record "UserTaskEnd" { type = 46, argc = 2,
  doc = "A task ends.",
  use "timed", { "task", uleb }, { "stack", "stack" } }
record "UserRegion" { type = 47, argc = 3,
  doc = "A region begins or ends on the running goroutine.",
  use "timed", { "task", uleb }, { "mode", uleb, enum = "region_mode" }, { "name", "user_text" },
  { "stack", "stack" } }
record "UserLog" { type = 48, argc = 3,
  doc = "A log message, with its category. The size does not count the message.",
  use "timed", { "task", uleb }, { "key", "user_text" }, { "stack", "stack" },
  after = { { "len", uleb }, { "message", bytes, len = "len", holds = "user" } } }
record "CPUSample" { type = 49, argc = 3, since = 19,
  doc = "A CPU profile sample, with its own absolute time.",
  use "timed", { "ts", uleb }, { "p", uleb }, { "g", uleb }, { "stack", "stack" } }
