-- The order of the C constants, which programs have compiled in. Add new names at the end.

numbering "record" {
  "Batch", "Frequency", "Stack", "Gomaxprocs", "ProcStart", "ProcStop", "GCStart", "GCDone",
  "STWStart", "STWDone", "GCSweepStart", "GCSweepDone", "GoCreate", "GoStart", "GoEnd", "GoStop",
  "GoSched", "GoPreempt", "GoSleep", "GoBlock", "GoUnblock", "GoBlockSend", "GoBlockRecv",
  "GoBlockSelect", "GoBlockSync", "GoBlockCond", "GoBlockNet", "GoSysCall", "GoSysExit",
  "GoSysBlock", "GoWaiting", "GoInSyscall", "HeapAlloc", "HeapGoal", "TimerGoroutine",
  "FutileWakeup", "String", "GoStartLocal", "GoUnblockLocal", "GoSysExitLocal", "GoStartLabel",
  "GoBlockGC", "GCMarkAssistStart", "GCMarkAssistDone", "UserTaskCreate", "UserTaskEnd",
  "UserRegion", "UserLog", "CPUSample",
}
