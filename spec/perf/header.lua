-- The parts of a file's header.

enum "magic" {
  doc = "A file's first eight bytes. SWAPPED is what a big-endian machine's file starts with.",
  V1 = 0x454c494646524550, V2 = 0x32454c4946524550,
  V1_SWAPPED = 0x5045524646494c45, V2_SWAPPED = 0x50455246494c4532,
}

group "section" { doc = "A range of the file.", standalone = true,
  { "offset", u64 }, { "size", u64 } }

group "header" {
  doc = "A file's header. The pipe form has no extension, and the oldest files no feature bitmap.",
  standalone = true,
  region {
    { "magic", u64, enum = "magic" },
    { "size", u64 },
    when(more) {
      { "attr_size", u64, doc = "Of an entry: an attr, then the section of its ids." },
      { "attrs", "section" }, { "data", "section" }, { "event_types", "section" },
    },
    when(more) { { "features", array(u64), count = 4, show = "hex" } },
    len = "size",
  },
}

group "event_name" { doc = "The name of the events with some config.",
  { "config", u64, show = "hex" }, { "name", bytes, len = 64, nul = true, holds = "label" } }
group "event_names" { doc = "The event_types section, which only old files fill.",
  standalone = true,
  region { { "names", array "event_name", count = rest }, len = rest } }
group "event_ids" { doc = "The section of an event's ids.", standalone = true,
  region { { "ids", array(u64), count = rest }, len = rest } }
group "attr_start" { doc = "How an attr starts. In a file's entry, the size can be 0 or wrong.",
  standalone = true,
  { "type", u32 }, { "size", u32 } }

enum "event_source" {
  HARDWARE = 0, SOFTWARE = 1, TRACEPOINT = 2, HW_CACHE = 3, RAW = 4, BREAKPOINT = 5,
}
enum "hardware_event" {
  doc = "The config of a HARDWARE attr.",
  CYCLES = 0, INSTRUCTIONS = 1, CACHE_REFERENCES = 2, CACHE_MISSES = 3, BRANCHES = 4,
  BRANCH_MISSES = 5, BUS_CYCLES = 6, STALLED_CYCLES_FRONTEND = 7, STALLED_CYCLES_BACKEND = 8,
  REF_CYCLES = 9,
}
enum "software_event" {
  doc = "The config of a SOFTWARE attr.",
  CPU_CLOCK = 0, TASK_CLOCK = 1, PAGE_FAULTS = 2, CONTEXT_SWITCHES = 3, CPU_MIGRATIONS = 4,
  MINOR_FAULTS = 5, MAJOR_FAULTS = 6, ALIGNMENT_FAULTS = 7, EMULATION_FAULTS = 8, DUMMY = 9,
  BPF_OUTPUT = 10, CGROUP_SWITCHES = 11,
}

flags "attr_flag" {
  DISABLED = 0, INHERIT = 1, PINNED = 2, EXCLUSIVE = 3, EXCLUDE_USER = 4, EXCLUDE_KERNEL = 5,
  EXCLUDE_HV = 6, EXCLUDE_IDLE = 7, MMAP = 8, COMM = 9, FREQ = 10, INHERIT_STAT = 11,
  ENABLE_ON_EXEC = 12, TASK = 13, WATERMARK = 14, PRECISE_IP_LOW = 15, PRECISE_IP_HIGH = 16,
  MMAP_DATA = 17, SAMPLE_ID_ALL = 18, EXCLUDE_HOST = 19, EXCLUDE_GUEST = 20,
  EXCLUDE_CALLCHAIN_KERNEL = 21, EXCLUDE_CALLCHAIN_USER = 22, MMAP2 = 23, COMM_EXEC = 24,
  USE_CLOCKID = 25, CONTEXT_SWITCH = 26, WRITE_BACKWARD = 27, NAMESPACES = 28, KSYMBOL = 29,
  BPF_EVENT = 30, AUX_OUTPUT = 31, CGROUP = 32, TEXT_POKE = 33, BUILD_ID = 34,
  INHERIT_THREAD = 35, REMOVE_ON_EXEC = 36, SIGTRAP = 37, DEFER_CALLCHAIN = 38, DEFER_OUTPUT = 39,
}

-- Each kernel that added fields made the attr longer: 64, 72, 80, 96, 104, 112, 120, 128, 136.
group "event_attr" {
  doc = "How an event was opened: the kernel's perf_event_attr.",
  standalone = true,
  region {
    { "type", u32, enum = "event_source" }, { "size", u32 }, { "config", u64, show = "hex" },
    { "period", u64, doc = "With the FREQ flag, samples per second." },
    { "sample_type", u64, flags = "sample_type" }, { "read_format", u64, flags = "read_format" },
    { "flags", u64, flags = "attr_flag" },
    { "wakeup", u32 }, { "bp_type", u32 }, { "config1", "address" },
    when(more) { { "config2", "address" } },
    when(more) { { "branch_sample_type", u64, flags = "branch_sample_type" } },
    when(more) {
      { "sample_regs_user", u64, show = "hex" }, { "sample_stack_user", u32 }, { "clockid", i32 },
    },
    when(more) { { "sample_regs_intr", u64, show = "hex" } },
    when(more) {
      { "aux_watermark", u32 }, { "sample_max_stack", u16 },
      { "reserved", u16, means = "reserved" },
    },
    when(more) { { "aux_sample_size", u32 }, { "aux_action", u32 } },
    when(more) { { "sig_data", "address" } },
    when(more) { { "config3", u64, show = "hex" } },
    len = "size",
  },
}

-- Released programs hold an event_attr, so it cannot grow. Its `tail` has the later fields.
group "attr_tail" { doc = "The tail of an attr of 144 bytes or more.", standalone = true,
  region { { "config4", u64, show = "hex" }, len = rest } }
