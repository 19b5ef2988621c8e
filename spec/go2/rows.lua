-- The kind-to-wire table. Each row is a set of equations, which is read in both directions.
-- A thread with a proc or a goroutine is a thread, so `needs` names "thread" only when it is alone.
-- `quick` puts a record on the reader's fast path. It must be common, and give exactly one event.

map "CPUSample" { StackSample {}, stack = wire "stack",
  thread = wire "m", proc = wire "p", goroutine = nonzero "g", fill = { "time" } }

-- Procs

map "ProcStart" { quick = true, needs = { "thread" }, fill = { "p_seq" },
  ProcTransition { proc = wire "p", from = "Idle", to = "Running" } }
map "ProcStop" { quick = true, needs = { "proc" },
  ProcTransition { proc = ctx "proc", from = "Running", to = "Idle" } }
map "ProcSteal" { needs = { "thread" }, fill = { "p_seq", "m" },
  given = { abandoned = false }, yields_to = "ProcStop",
  ProcTransition { proc = wire "p", from = "Running", to = "Idle" } }
map "ProcSteal" { needs = { "thread" }, fill = { "p_seq", "m" },
  given = { abandoned = true }, alias_of = "ProcStatus",
  ProcTransition { proc = wire "p", from = "Idle", to = "Idle" } }
map "ProcStatus" { given = { known = true },
  ProcTransition { proc = wire "p", from = wire "pstatus", to = wire "pstatus" } }
map "ProcStatus" { given = { known = false, first_generation = true },
  ProcTransition { proc = wire "p", from = "Undetermined", to = wire "pstatus" } }
map "ProcStatus" { given = { known = false, first_generation = false },
  ProcTransition { proc = wire "p", from = "NotExist", to = wire "pstatus" } }

-- Goroutines

map "GoCreate" { quick = true, needs = { "proc" }, stack = wire "stack",
  GoroutineTransition { goroutine = wire "new_g", from = "NotExist", to = "Runnable",
    stack = wire "new_stack" } }
map "GoCreateBlocked" { needs = { "proc" }, stack = wire "stack",
  GoroutineTransition { goroutine = wire "new_g", from = "NotExist", to = "Waiting",
    stack = wire "new_stack" } }
map "GoCreateSyscall" { needs = { "thread" },
  GoroutineTransition { goroutine = wire "new_g", from = "NotExist", to = "Syscall" } }
map "GoStart" { quick = true, needs = { "proc" }, fill = { "g_seq" },
  GoroutineTransition { goroutine = wire "g", from = "Runnable", to = "Running" } }
map "GoDestroy" { quick = true, needs = { "proc", "goroutine" },
  GoroutineTransition { goroutine = ctx "goroutine", from = "Running", to = "NotExist" } }
map "GoDestroySyscall" { needs = { "goroutine" },
  GoroutineTransition { goroutine = ctx "goroutine", from = "Syscall", to = "NotExist" } }
map "GoStop" { quick = true, needs = { "proc", "goroutine" }, stack = wire "stack",
  GoroutineTransition { goroutine = ctx "goroutine", from = "Running", to = "Runnable",
    reason = wire "reason_string", stack = wire "stack" } }
map "GoBlock" { quick = true, needs = { "proc", "goroutine" }, stack = wire "stack",
  GoroutineTransition { goroutine = ctx "goroutine", from = "Running", to = "Waiting",
    reason = wire "reason_string", stack = wire "stack" } }
map "GoUnblock" { quick = true, stack = wire "stack", fill = { "g_seq" },
  GoroutineTransition { goroutine = wire "g", from = "Waiting", to = "Runnable" } }
map "GoSwitch" { needs = { "proc", "goroutine" }, fill = { "g_seq" }, alias_of = "GoUnblock",
  GoroutineTransition { goroutine = wire "g", from = "Waiting", to = "Runnable" } }
map "GoSwitchDestroy" { needs = { "proc", "goroutine" }, fill = { "g_seq" }, alias_of = "GoUnblock",
  GoroutineTransition { goroutine = wire "g", from = "Waiting", to = "Runnable" } }
map "GoSyscallBegin" { quick = true, needs = { "proc", "goroutine" }, stack = wire "stack", fill = { "p_seq" },
  GoroutineTransition { goroutine = ctx "goroutine", from = "Running", to = "Syscall",
    stack = wire "stack" } }
map "GoSyscallEnd" { quick = true, needs = { "proc", "goroutine" },
  GoroutineTransition { goroutine = ctx "goroutine", from = "Syscall", to = "Running" } }
map "GoSyscallEndBlocked" { needs = { "goroutine" },
  GoroutineTransition { goroutine = ctx "goroutine", from = "Syscall", to = "Runnable" } }
map "GoStatus" { given = { known = true }, fill = { "m" },
  GoroutineTransition { goroutine = wire "g", from = wire "gstatus", to = wire "gstatus" } }
map "GoStatus" { given = { known = false }, fill = { "m" },
  GoroutineTransition { goroutine = wire "g", from = "Undetermined", to = wire "gstatus" } }
map "GoStatusStack" { given = { known = true }, fill = { "m" }, yields_to = "GoStatus",
  stack = wire "stack",
  GoroutineTransition { goroutine = wire "g", from = wire "gstatus", to = wire "gstatus",
    stack = wire "stack" } }
map "GoStatusStack" { given = { known = false }, fill = { "m" }, yields_to = "GoStatus",
  stack = wire "stack",
  GoroutineTransition { goroutine = wire "g", from = "Undetermined", to = wire "gstatus",
    stack = wire "stack" } }

-- Stopping the world, and the garbage collector

map "STWBegin" { needs = { "proc", "goroutine" }, stack = wire "stack",
  RangeBegin { name = "StopTheWorld", reason = wire "kind_string", goroutine = ctx "goroutine" } }
map "STWEnd" { needs = { "proc", "goroutine" },
  RangeEnd { name = "StopTheWorld", reason = memo "stop_reason", goroutine = ctx "goroutine" } }
map "GCActive" { fill = { "gc_seq" }, RangeActive { name = "MarkPhase" } }
map "GCBegin" { fill = { "gc_seq" }, stack = wire "stack", RangeBegin { name = "MarkPhase" } }
map "GCEnd" { needs = { "proc", "goroutine" }, fill = { "gc_seq" }, RangeEnd { name = "MarkPhase" } }
map "GCSweepActive" { RangeActive { name = "Sweep", proc = wire "p" } }
map "GCSweepBegin" { quick = true, needs = { "proc" }, stack = wire "stack",
  RangeBegin { name = "Sweep", proc = ctx "proc" } }
map "GCSweepEnd" { quick = true, needs = { "proc" },
  RangeEnd { name = "Sweep", proc = ctx "proc", attributes = { optional = true,
    { "bytes swept", wire "swept_value" }, { "bytes reclaimed", wire "reclaimed_value" } } } }
map "GCMarkAssistActive" { RangeActive { name = "MarkAssist", goroutine = wire "g" } }
map "GCMarkAssistBegin" { quick = true, needs = { "proc", "goroutine" }, stack = wire "stack",
  RangeBegin { name = "MarkAssist", goroutine = ctx "goroutine" } }
map "GCMarkAssistEnd" { quick = true, needs = { "proc", "goroutine" },
  RangeEnd { name = "MarkAssist", goroutine = ctx "goroutine" } }

-- Metrics

map "ProcsChange" { stateless = true, needs = { "proc", "goroutine" }, stack = wire "stack",
  Metric { name = "Gomaxprocs", value = wire "procs_value" } }
map "HeapAlloc" { quick = true, stateless = true, needs = { "proc" },
  Metric { name = "HeapObjects", value = wire "heapalloc_value" } }
map "HeapGoal" { stateless = true, needs = { "proc" },
  Metric { name = "HeapGoal", value = wire "heapgoal_value" } }

-- Annotations. Tasks and regions are linked as events, after ordering, so their records need no state.

map "GoLabel" { stateless = true, needs = { "proc", "goroutine" },
  Label { goroutine = ctx "goroutine", label = wire "label_string" } }
map "UserTaskBegin" { quick = true, stateless = true, needs = { "proc", "goroutine" },
  stack = wire "stack", TaskBegin { id = wire "task", parent = wire "parent_task", type = wire "name_string" } }
map "UserTaskEnd" { quick = true, stateless = true, needs = { "proc", "goroutine" },
  stack = wire "stack", TaskEnd { id = wire "task", parent = memo "task_parent", type = memo "task_type" } }
map "UserRegionBegin" { quick = true, stateless = true, needs = { "proc", "goroutine" },
  stack = wire "stack", RegionBegin { task = wire "task", type = wire "name_string" } }
map "UserRegionEnd" { quick = true, stateless = true, needs = { "proc", "goroutine" },
  stack = wire "stack", RegionEnd { task = wire "task", type = wire "name_string" } }
map "UserLog" { quick = true, stateless = true, needs = { "proc", "goroutine" },
  stack = wire "stack", Log { task = wire "task", category = wire "key_string", message = wire "value_string" } }

-- The allocation experiment

map "Span" { stateless = true, needs = { "thread" },
  Experimental { name = "Span", experiment = "AllocFree",
    arguments = { wire "id", wire "npages_value", wire "kindclass" } } }
map "SpanAlloc" { stateless = true, needs = { "thread" },
  Experimental { name = "SpanAlloc", experiment = "AllocFree",
    arguments = { wire "id", wire "npages_value", wire "kindclass" } } }
map "SpanFree" { stateless = true, needs = { "thread" },
  Experimental { name = "SpanFree", experiment = "AllocFree",
    arguments = { wire "id" } } }
map "HeapObject" { stateless = true, needs = { "thread" },
  Experimental { name = "HeapObject", experiment = "AllocFree",
    arguments = { wire "id", wire "type" } } }
map "HeapObjectAlloc" { stateless = true, needs = { "thread" },
  Experimental { name = "HeapObjectAlloc", experiment = "AllocFree",
    arguments = { wire "id", wire "type" } } }
map "HeapObjectFree" { stateless = true, needs = { "thread" },
  Experimental { name = "HeapObjectFree", experiment = "AllocFree",
    arguments = { wire "id" } } }
map "GoroutineStack" { stateless = true, needs = { "thread" },
  Experimental { name = "GoroutineStack", experiment = "AllocFree",
    arguments = { wire "id", wire "order" } } }
map "GoroutineStackAlloc" { stateless = true, needs = { "thread" },
  Experimental { name = "GoroutineStackAlloc", experiment = "AllocFree",
    arguments = { wire "id", wire "order" } } }
map "GoroutineStackFree" { stateless = true, needs = { "thread" },
  Experimental { name = "GoroutineStackFree", experiment = "AllocFree",
    arguments = { wire "id" } } }
