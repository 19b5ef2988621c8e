-- The records that the kernel writes. perf makes up some of them too, for what already ran.

flags "prot" {
  doc = "With simpleperf's JIT_SYMFILE, the file's symbols have their addresses in memory.",
  READ = 0, WRITE = 1, EXEC = 2, JIT_SYMFILE = 14,
}

group "mapping" {
  use "task", { "addr", "address" }, { "len", u64, show = "hex" }, { "pgoff", "address" },
}
group "mapped_path" { { "path", bytes, len = rest, nul = true, align = 8, holds = "path" } }
group "family" {
  { "pid", u32 }, { "ppid", u32 }, { "tid", u32 }, { "ptid", u32 }, { "time", "time" },
}
group "throttling" { { "time", "time" }, { "id", u64 }, { "stream_id", u64 } }

group "times" {
  { "time_enabled", u64, when = has("read_format", "TIME_ENABLED") },
  { "time_running", u64, when = has("read_format", "TIME_RUNNING") },
}
group "counter_id" {
  { "id", u64, when = has("read_format", "ID") },
  { "lost", u64, when = has("read_format", "LOST") },
}
group "counter" { doc = "One counter of a group.", { "value", u64 }, use "counter_id" }
group "reading" {
  doc = "The value of a counter, or of each in its group.",
  { "value", u64, when = lacks("read_format", "GROUP") },
  { "nr", u64, when = has("read_format", "GROUP") },
  use "times",
  when(lacks("read_format", "GROUP")) { use "counter_id" },
  { "counters", array "counter", count = "nr", when = has("read_format", "GROUP") },
}
group "branch" { doc = "A taken branch.",
  { "from", "address" }, { "to", "address" }, { "flags", u64, show = "hex" } }
group "namespace_link" { doc = "One namespace of a task.",
  { "dev", u64 }, { "inode", u64, holds = "host" } }

record "MMAP" { type = 1, doc = "A file is mapped.", use "mapping", use "mapped_path" }
record "LOST" { type = 2, doc = "The ring buffer lost records.", { "id", u64 }, { "count", u64 } }
record "COMM" { type = 3, doc = "A thread is named.",
  use "task", { "name", bytes, len = rest, nul = true, align = 8, holds = "command" } }
record "EXIT" { type = 4, doc = "A thread ends.", use "family" }
record "THROTTLE" { type = 5, doc = "The kernel holds sampling back.", use "throttling" }
record "UNTHROTTLE" { type = 6, doc = "Sampling resumes.", use "throttling" }
record "FORK" { type = 7, doc = "A thread starts.", use "family" }
record "READ" { type = 8, doc = "A thread's counters.", use "task", { "read", "reading" } }

-- The order on the wire is not that of the bits.
record "SAMPLE" { type = 9, doc = "A sample, with the fields that its attr's sample_type asks for.",
  { "identifier", u64, when = has("sample_type", "IDENTIFIER") },
  { "ip", "address", when = has("sample_type", "IP") },
  when(has("sample_type", "TID")) { use "task" },
  { "time", "time", when = has("sample_type", "TIME") },
  { "addr", "address", when = has("sample_type", "ADDR") },
  { "id", u64, when = has("sample_type", "ID") },
  { "stream_id", u64, when = has("sample_type", "STREAM_ID") },
  when(has("sample_type", "CPU")) { { "cpu", u32 }, { "reserved", u32, means = "reserved" } },
  { "period", u64, when = has("sample_type", "PERIOD") },
  { "read", "reading", when = has("sample_type", "READ") },
  when(has("sample_type", "CALLCHAIN")) {
    { "nr", u64 },
    { "ips", array "address", count = "nr", doc = "Innermost first, with context markers." },
  },
  when(has("sample_type", "RAW")) {
    { "raw_size", u32 }, { "raw", bytes, len = "raw_size", holds = "payload" },
  },
  when(has("sample_type", "BRANCH_STACK")) {
    { "branch_count", u64 },
    { "hw_index", u64, when = has("branch_sample_type", "HW_INDEX") },
    { "branches", array "branch", count = "branch_count" },
    { "branch_counters", array(u64), count = "branch_count",
      when = has("branch_sample_type", "COUNTERS") },
  },
  when(has("sample_type", "REGS_USER")) {
    { "user_abi", u64 },
    { "user_regs", array(u64), count = popcount "sample_regs_user", holds = "memory",
      when = isnt("user_abi", 0) },
  },
  when(has("sample_type", "STACK_USER")) {
    { "stack_size", u64 }, { "stack", bytes, len = "stack_size", holds = "memory" },
    { "stack_used", u64, when = isnt("stack_size", 0) },
  },
  { "weight", u64, when = has("sample_type", "WEIGHT", "WEIGHT_STRUCT") },
  { "data_src", u64, show = "hex", when = has("sample_type", "DATA_SRC") },
  { "transaction", u64, show = "hex", when = has("sample_type", "TRANSACTION") },
  when(has("sample_type", "REGS_INTR")) {
    { "intr_abi", u64 },
    { "intr_regs", array(u64), count = popcount "sample_regs_intr", holds = "memory",
      when = isnt("intr_abi", 0) },
  },
  { "phys_addr", "address", when = has("sample_type", "PHYS_ADDR") },
  { "cgroup", u64, when = has("sample_type", "CGROUP") },
  { "data_page_size", u64, when = has("sample_type", "DATA_PAGE_SIZE") },
  { "code_page_size", u64, when = has("sample_type", "CODE_PAGE_SIZE") },
  when(has("sample_type", "AUX")) {
    { "aux_size", u64 }, { "aux", bytes, len = "aux_size", holds = "payload" },
  } }

record "MMAP2" { type = 10, doc = "A file is mapped, with its inode or its build id.",
  use "mapping",
  when(lacks("misc", "MMAP_BUILD_ID")) {
    { "dev_major", u32, holds = "host" }, { "dev_minor", u32, holds = "host" },
    { "inode", u64, holds = "host" }, { "inode_generation", u64, holds = "host" },
  },
  when(has("misc", "MMAP_BUILD_ID")) {
    { "build_id_size", u8 }, { "reserved1", u8, means = "reserved" },
    { "reserved2", u16, means = "reserved" },
    { "build_id", bytes, len = 20, holds = "symbol" },
  },
  { "prot", u32, flags = "prot" }, { "flags", u32, show = "hex" }, use "mapped_path" }
record "AUX" { type = 11, doc = "New data lies in the AUX area.",
  { "offset", u64 }, { "length", u64 }, { "flags", u64, show = "hex" } }
record "ITRACE_START" { type = 12, doc = "Instruction tracing starts for a thread.", use "task" }
record "LOST_SAMPLES" { type = 13, doc = "Samples were lost.", { "count", u64 } }
record "SWITCH" { type = 14, doc = "The thread is switched in, or with SWITCH_OUT out." }
record "SWITCH_CPU_WIDE" { type = 15, doc = "A switch, with the thread on its other side.",
  use "task" }
record "NAMESPACES" { type = 16, doc = "A thread's namespaces.",
  use "task", { "nr", u64 }, { "links", array "namespace_link", count = "nr" } }
record "KSYMBOL" { type = 17, doc = "A kernel symbol appears or goes.",
  { "addr", "address" }, { "len", u32 }, { "kind", u16 }, { "flags", u16 },
  { "name", bytes, len = rest, nul = true, align = 8, holds = "symbol" } }
record "BPF_EVENT" { type = 18, doc = "A BPF program is loaded or unloaded.",
  { "kind", u16 }, { "flags", u16 }, { "id", u32 }, { "tag", bytes, len = 8, holds = "symbol" } }
record "CGROUP" { type = 19, doc = "A cgroup is created.", { "id", u64 }, use "mapped_path" }
record "TEXT_POKE" { type = 20,
  doc = "The kernel changes its own code. Padding is left in the tail.",
  { "addr", "address" }, { "old_len", u16 }, { "new_len", u16 },
  { "old_code", bytes, len = "old_len", holds = "memory" },
  { "new_code", bytes, len = "new_len", holds = "memory" } }
record "AUX_OUTPUT_HW_ID" { type = 21, doc = "The hardware's id for an event's AUX data.",
  { "hw_id", u64 } }
record "CALLCHAIN_DEFERRED" { type = 22, doc = "The user part of earlier samples' call chains.",
  { "cookie", "address" }, { "nr", u64 }, { "ips", array "address", count = "nr" } }
