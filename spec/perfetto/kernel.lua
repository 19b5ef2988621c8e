-- Samples and scheduling. Each doc starts with the name in the .proto.

frame "sample" { use "field", unknown = { use "any" }, doc = "PerfSample." }
record "SampleCpu" { frame = "sample", number = 1, wire = "Varint", use "varint",
  doc = "cpu." }
record "SamplePid" { frame = "sample", number = 2, wire = "Varint", use "varint",
  doc = "pid." }
record "SampleTid" { frame = "sample", number = 3, wire = "Varint", use "varint",
  doc = "tid." }
record "SampleStack" { frame = "sample", number = 4, wire = "Varint", use "varint",
  doc = "callstack_iid." }
record "SampleCount" { frame = "sample", number = 6, wire = "Varint", use "varint",
  doc = "timebase_count." }

frame "sample_defaults" { use "field", unknown = { use "any" }, doc = "PerfSampleDefaults." }
record "SampleDefaultsTimebase" { frame = "sample_defaults", number = 1, wire = "Len",
  use "message" { of = "timebase" },
  doc = "timebase: what makes a sample." }

enum "perf_counter" { Unknown = 0, CpuClock = 1 }

frame "timebase" { use "field", unknown = { use "any" }, doc = "PerfEvents.Timebase." }
record "TimebasePeriod" { frame = "timebase", number = 1, wire = "Varint", use "varint",
  doc = "period." }
record "TimebaseFrequency" { frame = "timebase", number = 2, wire = "Varint", use "varint",
  doc = "frequency." }
record "TimebaseCounter" { frame = "timebase", number = 4, wire = "Varint", { "value", uleb, enum = "perf_counter" },
  doc = "counter." }
record "TimebaseName" { frame = "timebase", number = 10, wire = "Len", use "string",
  doc = "name." }

frame "ftrace_bundle" { use "field", unknown = { use "any" }, doc = "FtraceEventBundle." }
record "BundleCpu" { frame = "ftrace_bundle", number = 1, wire = "Varint", use "varint",
  doc = "cpu." }
record "BundleEvent" { frame = "ftrace_bundle", number = 2, wire = "Len", use "message" { of = "ftrace" },
  doc = "event." }

frame "ftrace" { use "field", unknown = { use "any" }, doc = "FtraceEvent." }
record "FtraceTime" { frame = "ftrace", number = 1, wire = "Varint", use "varint",
  doc = "timestamp." }
record "FtracePid" { frame = "ftrace", number = 2, wire = "Varint", use "varint",
  doc = "pid." }
record "FtraceSwitch" { frame = "ftrace", number = 4, wire = "Len", use "message" { of = "sched_switch" },
  doc = "sched_switch." }
record "FtraceWaking" { frame = "ftrace", number = 20, wire = "Len", use "message" { of = "sched_waking" },
  doc = "sched_waking." }

frame "sched_switch" { use "field", unknown = { use "any" }, doc = "SchedSwitchFtraceEvent." }
record "SwitchOldName" { frame = "sched_switch", number = 1, wire = "Len", use "string",
  doc = "prev_comm." }
record "SwitchOldThread" { frame = "sched_switch", number = 2, wire = "Varint", use "varint",
  doc = "prev_pid." }
record "SwitchOldPriority" { frame = "sched_switch", number = 3, wire = "Varint", use "varint",
  doc = "prev_prio." }
record "SwitchOldState" { frame = "sched_switch", number = 4, wire = "Varint", use "varint",
  doc = "prev_state." }
record "SwitchNewName" { frame = "sched_switch", number = 5, wire = "Len", use "string",
  doc = "next_comm." }
record "SwitchNewThread" { frame = "sched_switch", number = 6, wire = "Varint", use "varint",
  doc = "next_pid." }
record "SwitchNewPriority" { frame = "sched_switch", number = 7, wire = "Varint", use "varint",
  doc = "next_prio." }

frame "sched_waking" { use "field", unknown = { use "any" }, doc = "SchedWakingFtraceEvent." }
record "WakingName" { frame = "sched_waking", number = 1, wire = "Len", use "string",
  doc = "comm." }
record "WakingThread" { frame = "sched_waking", number = 2, wire = "Varint", use "varint",
  doc = "pid." }
record "WakingPriority" { frame = "sched_waking", number = 3, wire = "Varint", use "varint",
  doc = "prio." }
record "WakingSuccess" { frame = "sched_waking", number = 4, wire = "Varint", use "varint",
  doc = "success." }
record "WakingCpu" { frame = "sched_waking", number = 5, wire = "Varint", use "varint",
  doc = "target_cpu." }
