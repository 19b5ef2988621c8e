-- The order of the C constants, which programs have compiled in. Add new names at the end.

numbering "record" {
  "EventBatch", "Stacks", "Stack", "Strings", "String", "CPUSamples", "CPUSample", "Frequency",
  "ProcsChange", "ProcStart", "ProcStop", "ProcSteal", "ProcStatus", "GoCreate", "GoCreateSyscall",
  "GoStart", "GoDestroy", "GoDestroySyscall", "GoStop", "GoBlock", "GoUnblock", "GoSyscallBegin",
  "GoSyscallEnd", "GoSyscallEndBlocked", "GoStatus", "STWBegin", "STWEnd", "GCActive", "GCBegin",
  "GCEnd", "GCSweepActive", "GCSweepBegin", "GCSweepEnd", "GCMarkAssistActive", "GCMarkAssistBegin",
  "GCMarkAssistEnd", "HeapAlloc", "HeapGoal", "GoLabel", "UserTaskBegin", "UserTaskEnd",
  "UserRegionBegin", "UserRegionEnd", "UserLog", "GoSwitch", "GoSwitchDestroy", "GoCreateBlocked",
  "GoStatusStack", "ExperimentalBatch", "Span", "SpanAlloc", "SpanFree", "HeapObject",
  "HeapObjectAlloc", "HeapObjectFree", "GoroutineStack", "GoroutineStackAlloc",
  "GoroutineStackFree", "Sync", "ClockSnapshot", "EndOfGeneration",
}

numbering "go" {
  "Sync", "Metric", "Label", "StackSample", "RangeBegin", "RangeActive", "RangeEnd", "TaskBegin",
  "TaskEnd", "RegionBegin", "RegionEnd", "Log", "GoroutineTransition", "ProcTransition",
  "Experimental",
}
