-- The records that the perf tool adds.

group "build_id_fields" {
  { "pid", u32 }, { "build_id", bytes, len = 20, holds = "symbol" },
  { "build_id_size", u8, doc = "Counts only with the BUILD_ID_SIZE flag." },
  { "reserved1", u8, means = "reserved" }, { "reserved2", u16, means = "reserved" },
  { "path", bytes, len = rest, nul = true, align = 64, holds = "path" },
}
group "id_entry" { doc = "Where one id of an event counts.",
  { "id", u64 }, { "index", u64 }, { "cpu", i64 }, { "tid", i64 } }
group "thread_entry" { doc = "A watched thread.",
  { "pid", i64 }, { "name", bytes, len = 16, nul = true, holds = "command" } }
group "setting" { doc = "One setting of perf stat.", { "key", u64 }, { "value", u64 } }
group "bpf_note" { doc = "One piece of a BPF program's metadata.",
  { "key", bytes, len = 64, nul = true }, { "value", bytes, len = 256, nul = true } }

enum "cpu_set" { LIST = 0, MASK = 1, RANGE = 2 }
enum "update" { UNIT = 0, SCALE = 1, NAME = 2, CPUS = 3 }

record "ATTR" { type = 64, doc = "An event and its ids, in the pipe form.",
  { "attr", "event_attr" }, { "ids", array(u64), count = rest } }
record "EVENT_TYPE" { type = 65, doc = "An event's name, in old pipes.",
  { "id", u64 }, { "name", bytes, len = rest, nul = true, align = 8, holds = "label" } }
record "TRACING_DATA" { type = 66, when = is("pipe", true),
  doc = "Tracepoint formats, in the pipe form. The size does not count them.",
  { "len", u32 }, when(more) { { "reserved", u32, means = "reserved" } },
  after = { { "data", bytes, len = "len", holds = "payload" } } }
record "INLINE_TRACING_DATA" { type = 66, when = is("pipe", false),
  doc = "Tracepoint formats, as old simpleperf wrote them.",
  { "len", u32 }, { "data", bytes, len = "len", align = 64, holds = "payload" } }
record "BUILD_ID" { type = 67, doc = "The build id of a mapped file.", use "build_id_fields" }
record "FINISHED_ROUND" { type = 68, doc = "Every ring buffer has been read once more." }
record "ID_INDEX" { type = 69, doc = "The CPU and thread of each event id.",
  { "nr", u64 }, { "entries", array "id_entry", count = "nr" } }
record "AUXTRACE_INFO" { type = 70, doc = "How to decode the AUX data.",
  { "kind", u32 }, { "reserved", u32, means = "reserved" },
  { "words", array(u64), count = rest, holds = "payload" } }
record "AUXTRACE" { type = 71, doc = "AUX data. The size does not count it.",
  { "len", u64 }, { "offset", u64 }, { "reference", u64 },
  { "index", u32 }, { "tid", u32 }, { "cpu", u32 }, { "reserved", u32, means = "reserved" },
  after = { { "data", bytes, len = "len", holds = "payload" } } }
record "AUXTRACE_ERROR" { type = 72, doc = "AUX data could not be decoded.",
  { "kind", u32 }, { "code", u32 }, { "cpu", u32 }, use "task", { "layout", u32 },
  { "ip", "address" },
  { "time", "time", when = isnt("layout", 0) }, { "message", bytes, len = rest } }
record "THREAD_MAP" { type = 73, doc = "The threads that were watched.",
  { "nr", u64 }, { "threads", array "thread_entry", count = "nr" } }
record "CPU_MAP" { type = 74, doc = "The CPUs that were watched.",
  { "kind", u16, enum = "cpu_set" },
  when(is("kind", "LIST")) { { "nr", u16 }, { "cpus", array(u16), count = "nr" } },
  when(is("kind", "MASK")) { { "word_count", u16 }, { "word_size", u16 } },
  when(is("kind", "RANGE")) {
    { "any_cpu", u8 }, { "reserved", u8, means = "reserved" }, { "first", u16 }, { "last", u16 },
  },
  { "rest", array(u16), count = rest, show = "hex",
    doc = "Padding, and a mask's words. Those of 8 bytes start after 4 bytes of padding." } }
record "STAT_CONFIG" { type = 75, doc = "How perf stat ran.",
  { "nr", u64 }, { "settings", array "setting", count = "nr" } }
record "STAT" { type = 76, doc = "A counter's value, from perf stat.",
  { "id", u64 }, { "cpu", u32 }, { "thread", u32 }, { "value", u64 }, { "time_enabled", u64 },
  { "time_running", u64 } }
record "STAT_ROUND" { type = 77, doc = "An interval of perf stat ends.",
  { "kind", u64 }, { "time", "time" } }
record "EVENT_UPDATE" { type = 78, doc = "An event's unit, scale, name or CPUs.",
  { "kind", u64, enum = "update" }, { "id", u64 }, { "data", bytes, len = rest, holds = "label" } }
record "TIME_CONV" { type = 79, doc = "How the hardware counter relates to the records' clock.",
  { "shift", u64 }, { "mult", u64 }, { "zero", u64 },
  when(more) {
    { "cycles", u64 }, { "mask", u64, show = "hex" }, { "has_zero", u8 }, { "is_short", u8 },
    { "reserved1", u16, means = "reserved" }, { "reserved2", u32, means = "reserved" },
  } }
record "FEATURE" { type = 80, doc = "A feature section, in the pipe form.",
  { "id", u64, enum = "feature_id" },
  { "data", bytes, len = rest, doc = "The frame feature_section decodes it." } }
record "COMPRESSED" { type = 81, doc = "The next piece of the file's one zstd stream of records.",
  { "data", bytes, len = rest } }
record "FINISHED_INIT" { type = 82, doc = "The records that perf made up at the start end here." }
record "COMPRESSED2" { type = 83, doc = "COMPRESSED, padded to a multiple of 8 bytes.",
  { "len", u64 }, { "data", bytes, len = "len", align = 8 } }
record "BPF_METADATA" { type = 84, doc = "A BPF program's metadata.",
  { "program", bytes, len = 512, nul = true, holds = "symbol" },
  { "nr", u64 }, { "notes", array "bpf_note", count = "nr" } }

group "schedstat_source" { { "time", "time" }, { "cpu", u32 }, { "layout", u16 } }
record "SCHEDSTAT_CPU" { type = 85, doc = "A CPU's line of /proc/schedstat, from perf sched stats.",
  use "schedstat_source", { "reserved", u16, means = "reserved" },
  { "yields", u32 }, { "legacy", u32 }, { "schedules", u32 }, { "went_idle", u32 },
  { "wakeups", u32 }, { "local_wakeups", u32 },
  { "run_time", u64 }, { "wait_time", u64 }, { "slices", u64 } }
record "SCHEDSTAT_DOMAIN" { type = 86, doc = "The line of one of a CPU's scheduling domains.",
  use "schedstat_source", { "domain", u16 },
  { "counts", array(u32), count = rest,
    doc = "The line's columns, which differ between layouts, and then padding." } }

group "off_cpu_sample" { standalone = true,
  doc = "The raw data of an offcpu-time sample that has any: the wait that has just ended.",
  use "task", { "period", u64 }, { "nr", u64 }, { "ips", array "address", count = "nr" },
  { "cgroup", u64 } }
