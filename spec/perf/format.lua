-- perf.data, as Linux perf and Android's simpleperf write it, in the byte order of their machine.
-- The container (sections, compression, split records) needs more than one record, so it is C.
format "perf" {
  language = 1,
  byte_order = "either",
  doc = "perf.data, of Linux perf and Android's simpleperf. Most params come from an event's attr.",
  params = {
    { "sample_type", u64, flags = "sample_type" },
    { "read_format", u64, flags = "read_format" },
    { "branch_sample_type", u64, flags = "branch_sample_type" },
    { "sample_regs_user", u64 },
    { "sample_regs_intr", u64 },
    { "sample_id_all", bool },
    { "pipe", bool, doc = "The file is in the pipe form." },
    { "feature", u64, enum = "feature_id", doc = "Which feature section the bytes are." },
  },
}

-- From type 32768 on (simpleperf's), the place of misc holds the size's upper half.
frame "record" {
  doc = "Any record of the data section.",
  region {
    { "type", u32, tag = true },
    { "misc", u16, flags = "misc", when = below("type", 32768) },
    { "size_high", u16, when = atleast("type", 32768) },
    { "size", u16 },
    body,
    { "sample_id", "sample_id", from_end = true, doc = "In the kernel's records, SAMPLE aside.",
      when = { below("type", 64), isnt("type", 9), is("sample_id_all", true) } },
    len = { "size", "size_high" },
  },
  unknown = "keep",
}

group "sample_id" {
  doc = "Where and when a record other than a sample was written.",
  when(has("sample_type", "TID")) { { "pid", u32 }, { "tid", u32 } },
  { "time", "time", when = has("sample_type", "TIME") },
  { "id", u64, when = has("sample_type", "ID") },
  { "stream_id", u64, when = has("sample_type", "STREAM_ID") },
  when(has("sample_type", "CPU")) { { "cpu", u32 }, { "reserved", u32, means = "reserved" } },
  { "identifier", u64, when = has("sample_type", "IDENTIFIER") },
}

flags "sample_type" {
  IP = 0, TID = 1, TIME = 2, ADDR = 3, READ = 4, CALLCHAIN = 5, ID = 6, CPU = 7, PERIOD = 8,
  STREAM_ID = 9, RAW = 10, BRANCH_STACK = 11, REGS_USER = 12, STACK_USER = 13, WEIGHT = 14,
  DATA_SRC = 15, IDENTIFIER = 16, TRANSACTION = 17, REGS_INTR = 18, PHYS_ADDR = 19, AUX = 20,
  CGROUP = 21, DATA_PAGE_SIZE = 22, CODE_PAGE_SIZE = 23, WEIGHT_STRUCT = 24,
}
flags "read_format" { TIME_ENABLED = 0, TIME_RUNNING = 1, ID = 2, GROUP = 3, LOST = 4 }
flags "branch_sample_type" { CALL_STACK = 11, HW_INDEX = 17, COUNTERS = 19 }

flags "misc" {
  doc = "The low three bits are the CPU mode. What the others mean depends on the record.",
  PROC_MAP_TIMEOUT = 12,
  MMAP_DATA = 13, COMM_EXEC = 13, FORK_EXEC = 13, SWITCH_OUT = 13,
  EXACT_IP = 14, SWITCH_OUT_PREEMPT = 14, MMAP_BUILD_ID = 14,
  BUILD_ID_SIZE = 15,
}
enum "cpu_mode" {
  doc = "The low bits of misc.",
  UNKNOWN = 0, KERNEL = 1, USER = 2, HYPERVISOR = 3, GUEST_KERNEL = 4, GUEST_USER = 5, MASK = 7,
}
enum "context" {
  doc = "In a call chain, a value from MAX up is no address: it says whose the next ones are.",
  HYPERVISOR = -32, KERNEL = -128, USER = -512, USER_DEFERRED = -640,
  GUEST = -2048, GUEST_KERNEL = -2176, GUEST_USER = -2560, MAX = -4095,
}

type "address" { u64, holds = "address" }
type "time" { u64, means = "time" }
group "task" { { "pid", u32 }, { "tid", u32 } }
