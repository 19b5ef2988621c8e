-- The feature sections, which describe the recording. The param `feature` says which one it is.

enum "feature_id" {
  TRACING_DATA = 1, BUILD_ID = 2, HOSTNAME = 3, OS_RELEASE = 4, VERSION = 5, ARCH = 6,
  CPU_COUNT = 7, CPU_NAME = 8, CPU_ID = 9, TOTAL_MEMORY = 10, COMMAND_LINE = 11,
  EVENT_DESC = 12, CPU_TOPOLOGY = 13, NUMA_TOPOLOGY = 14, BRANCH_STACK = 15,
  PMU_MAPPINGS = 16, GROUP_DESC = 17, AUXTRACE = 18, STAT = 19, CACHE = 20,
  SAMPLE_TIME = 21, MEM_TOPOLOGY = 22, CLOCKID = 23, DIR_FORMAT = 24, BPF_PROG_INFO = 25,
  BPF_BTF = 26, COMPRESSED = 27, CPU_PMU_CAPS = 28, CLOCK_DATA = 29, HYBRID_TOPOLOGY = 30,
  PMU_CAPS = 31, CPU_DOMAINS = 32, ELF_MACHINE = 33, CACHE_LINE = 34,
  FILE = 128, META_INFO = 129, DEBUG_UNWIND = 130, DEBUG_UNWIND_FILE = 131,
  FILE2 = 132, ETM_BRANCH_LIST = 133, INIT_MAP = 134,
}

frame "feature_section" { doc = "A whole feature section.",
  region { body, len = rest }, unknown = "keep" }

-- A string's length counts its NUL and its padding.
group "host_text" {
  { "len", u32 }, { "text", bytes, len = "len", nul = true, align = 64, holds = "host" },
}
group "label_text" {
  { "len", u32 }, { "text", bytes, len = "len", nul = true, align = 64, holds = "label" },
}
group "argument" { doc = "One word of a command line.",
  { "len", u32 }, { "text", bytes, len = "len", nul = true, align = 64, holds = "command" } }

group "build_id_entry" { doc = "The build id of a mapped file.",
  region {
    { "type", u32 }, { "misc", u16, flags = "misc" }, { "size", u16 }, use "build_id_fields",
    len = "size",
  } }
group "event_desc" { doc = "An event, its name and its ids.",
  { "attr", "event_attr" }, { "nr", u32 }, use "label_text", { "ids", array(u64), count = "nr" } }
group "pmu" { doc = "The name of an event source.", { "type", u32 }, use "label_text" }
group "event_group" { doc = "Events that count together.",
  use "label_text", { "leader", u32 }, { "members", u32 } }
group "file_symbol" { doc = "A symbol that simpleperf kept.",
  { "vaddr", "address" }, { "len", u32 }, { "name", bytes, nul = true, holds = "symbol" } }
group "file_entry" { doc = "A mapped file and its symbols.",
  { "size", u32 },
  region {
    { "path", bytes, nul = true, holds = "path" }, { "kind", u32, enum = "file_kind" },
    { "min_vaddr", "address" }, { "nr", u32 }, { "symbols", array "file_symbol", count = "nr" },
    when(is("kind", "DEX")) {
      { "dex_count", u32 }, { "dex_offsets", array(u64), count = "dex_count" },
    },
    when(more) {
      { "min_vaddr_offset", "address", when = is("kind", "ELF", "MODULE"),
        doc = "Where min_vaddr lies in the file, or in a module's memory." },
    },
    len = "size",
  } }
enum "file2_field" {
  doc = "The field numbers of a file2_entry's message.",
  PATH = 1, KIND = 2, MIN_VADDR = 3, SYMBOL = 4, DEX = 5, ELF = 6, MODULE = 7,
}
enum "file2_symbol_field" { doc = "Those of its SYMBOL.", VADDR = 1, LEN = 2, NAME = 3 }
enum "file2_place_field" { doc = "Those of its DEX, ELF and MODULE.", OFFSET = 1 }
group "file2_entry" { doc = "A mapped file and its symbols, as a protobuf message.",
  { "size", u32 }, { "message", bytes, len = "size", holds = "payload" } }
group "meta_entry" { doc = "One fact about a simpleperf recording.",
  { "key", bytes, nul = true, holds = "label" }, { "value", bytes, nul = true, holds = "host" } }

group "cpu_list" { doc = "Some CPUs, such as 0-3,8.", use "label_text" }
group "numa_node" { doc = "A node's memory and CPUs.",
  { "node", u32 }, { "total_kilobytes", u64 }, { "free_kilobytes", u64 }, use "label_text" }
group "cache" { doc = "One cache, and the CPUs that share it.",
  { "level", u32 }, { "line_size", u32 }, { "sets", u32 }, { "ways", u32 },
  { "kind", "label_text" }, { "size", "label_text" }, { "cpus", "label_text" } }
group "capability" { doc = "Something that an event source can do.",
  { "name", "label_text" }, { "value", "label_text" } }
group "pmu_caps" { doc = "What one event source can do.",
  { "nr", u32 }, { "caps", array "capability", count = "nr" }, use "label_text" }
group "hybrid_pmu" { doc = "One kind of core.", { "name", "label_text" }, { "cpus", "label_text" } }
group "domain" { doc = "A scheduling domain, and its CPUs as a mask and as a list.",
  { "domain", u32 }, { "name", "label_text" }, { "mask", "label_text" }, { "cpus", "label_text" } }
group "cpu_domains" { doc = "The domains of one CPU.",
  { "cpu", u32 }, { "nr", u32 }, { "domains", array "domain", count = "nr" } }
group "bpf_program" { doc = "The kernel's bpf_prog_info, and the arrays that it points at.",
  { "info_len", u32 }, { "data_len", u32 }, { "arrays", u64, show = "hex" },
  { "info", bytes, len = "info_len", holds = "payload" },
  { "data", bytes, len = "data_len", holds = "payload" } }
group "btf" { doc = "The types of a BPF program.",
  { "id", u32 }, { "len", u32 }, { "data", bytes, len = "len", holds = "payload" } }

record "FEATURE_TRACING_DATA" { frame = "feature_section",
  when = is("feature", "TRACING_DATA"), doc = "Tracepoint formats.",
  { "data", bytes, len = rest, holds = "payload" } }
record "FEATURE_BUILD_ID" { frame = "feature_section",
  when = is("feature", "BUILD_ID"), doc = "The build ids of the files that samples hit.",
  { "entries", array "build_id_entry", count = rest } }
record "FEATURE_HOSTNAME" { frame = "feature_section",
  when = is("feature", "HOSTNAME"), doc = "The machine's name.",
  use "host_text" }
record "FEATURE_OS_RELEASE" { frame = "feature_section",
  when = is("feature", "OS_RELEASE"), doc = "The kernel's release.",
  use "host_text" }
record "FEATURE_VERSION" { frame = "feature_section",
  when = is("feature", "VERSION"), doc = "The recorder's version.",
  use "label_text" }
record "FEATURE_ARCH" { frame = "feature_section",
  when = is("feature", "ARCH"), doc = "The machine's architecture.",
  use "label_text" }
record "FEATURE_CPU_COUNT" { frame = "feature_section",
  when = is("feature", "CPU_COUNT"), doc = "How many CPUs there were.",
  { "present", u32 }, { "online", u32 } }
record "FEATURE_CPU_NAME" { frame = "feature_section",
  when = is("feature", "CPU_NAME"), doc = "The CPU's model.",
  use "host_text" }
record "FEATURE_CPU_ID" { frame = "feature_section",
  when = is("feature", "CPU_ID"), doc = "The CPU's vendor, family and model.",
  use "host_text" }
record "FEATURE_TOTAL_MEMORY" { frame = "feature_section",
  when = is("feature", "TOTAL_MEMORY"), doc = "The machine's memory.",
  { "kilobytes", u64 } }
record "FEATURE_COMMAND_LINE" { frame = "feature_section",
  when = is("feature", "COMMAND_LINE"), doc = "The recorder's command line.",
  { "nr", u32 }, { "arguments", array "argument", count = "nr" } }
record "FEATURE_EVENT_DESC" { frame = "feature_section",
  when = is("feature", "EVENT_DESC"), doc = "The events and their names.",
  { "nr", u32 }, { "attr_size", u32 }, { "events", array "event_desc", count = "nr" } }
record "FEATURE_CPU_TOPOLOGY" { frame = "feature_section",
  when = is("feature", "CPU_TOPOLOGY"), doc = "Which CPUs share a socket, and which a core.",
  { "socket_count", u32 }, { "sockets", array "cpu_list", count = "socket_count" },
  { "core_count", u32 }, { "cores", array "cpu_list", count = "core_count" },
  { "ids", bytes, len = rest, holds = "label",
    doc = "Each CPU's core and socket, then the dies. Only CPU_COUNT tells where those start." } }
record "FEATURE_NUMA_TOPOLOGY" { frame = "feature_section",
  when = is("feature", "NUMA_TOPOLOGY"), doc = "The NUMA nodes.",
  { "nr", u32 }, { "nodes", array "numa_node", count = "nr" } }
record "FEATURE_BRANCH_STACK" { frame = "feature_section",
  when = is("feature", "BRANCH_STACK"), doc = "Samples have branch stacks." }
record "FEATURE_PMU_MAPPINGS" { frame = "feature_section",
  when = is("feature", "PMU_MAPPINGS"), doc = "The machine's event sources.",
  { "nr", u32 }, { "pmus", array "pmu", count = "nr" } }
record "FEATURE_GROUP_DESC" { frame = "feature_section",
  when = is("feature", "GROUP_DESC"), doc = "The groups of events.",
  { "nr", u32 }, { "groups", array "event_group", count = "nr" } }
record "FEATURE_AUXTRACE" { frame = "feature_section",
  when = is("feature", "AUXTRACE"),
  doc = "Each AUXTRACE record's offset and size. perf puts their count first.",
  { "words", array(u64), count = rest } }
record "FEATURE_STAT" { frame = "feature_section",
  when = is("feature", "STAT"), doc = "perf stat made the file." }
record "FEATURE_CACHE" { frame = "feature_section",
  when = is("feature", "CACHE"), doc = "The CPUs' caches.",
  { "layout", u32 }, { "nr", u32 }, { "caches", array "cache", count = "nr" } }
record "FEATURE_SAMPLE_TIME" { frame = "feature_section",
  when = is("feature", "SAMPLE_TIME"), doc = "The times of the first and the last sample.",
  { "first", u64 }, { "last", u64 } }
record "FEATURE_MEM_TOPOLOGY" { frame = "feature_section",
  when = is("feature", "MEM_TOPOLOGY"), doc = "Which blocks of memory each node has.",
  { "layout", u64 }, { "block_size", u64 }, { "node_count", u64 },
  { "words", array(u64), count = rest, show = "hex",
    doc = "For each node: its number, its count of blocks twice, and a bit for each block." } }
record "FEATURE_CLOCKID" { frame = "feature_section",
  when = is("feature", "CLOCKID"), doc = "The clock's resolution.",
  { "nanoseconds", u64 } }
record "FEATURE_DIR_FORMAT" { frame = "feature_section",
  when = is("feature", "DIR_FORMAT"),
  doc = "The recording is a folder, whose other files hold more records.",
  { "layout", u64 } }
record "FEATURE_BPF_PROG_INFO" { frame = "feature_section",
  when = is("feature", "BPF_PROG_INFO"), doc = "The BPF programs that were loaded.",
  { "nr", u32 }, { "programs", array "bpf_program", count = "nr" } }
record "FEATURE_BPF_BTF" { frame = "feature_section",
  when = is("feature", "BPF_BTF"), doc = "Those programs' types.",
  { "nr", u32 }, { "entries", array "btf", count = "nr" } }
record "FEATURE_COMPRESSED" { frame = "feature_section",
  when = is("feature", "COMPRESSED"), doc = "How the records are compressed.",
  { "layout", u32 }, { "kind", u32 }, { "level", u32 }, { "ratio", u32 }, { "mmap_len", u32 } }
record "FEATURE_CPU_PMU_CAPS" { frame = "feature_section",
  when = is("feature", "CPU_PMU_CAPS"), doc = "What the CPU's event source can do.",
  { "nr", u32 }, { "caps", array "capability", count = "nr" } }
record "FEATURE_CLOCK_DATA" { frame = "feature_section",
  when = is("feature", "CLOCK_DATA"), doc = "The wall clock and the records' clock at one moment.",
  { "layout", u32 }, { "clockid", u32 }, { "wall_ns", u64, holds = "clock" }, { "clock_ns", u64 } }
record "FEATURE_HYBRID_TOPOLOGY" { frame = "feature_section",
  when = is("feature", "HYBRID_TOPOLOGY"), doc = "The kinds of core.",
  { "nr", u32 }, { "pmus", array "hybrid_pmu", count = "nr" } }
record "FEATURE_PMU_CAPS" { frame = "feature_section",
  when = is("feature", "PMU_CAPS"), doc = "What the other event sources can do.",
  { "nr", u32 }, { "pmus", array "pmu_caps", count = "nr" } }
record "FEATURE_CPU_DOMAINS" { frame = "feature_section",
  when = is("feature", "CPU_DOMAINS"), doc = "The scheduling domains of each CPU.",
  { "layout", u32, doc = "The version of /proc/schedstat." }, { "most_domains", u32 },
  { "cpus", array "cpu_domains", count = rest, when = atleast("layout", 17),
    doc = "Earlier layouts have no names, and are left in the tail." } }
record "FEATURE_ELF_MACHINE" { frame = "feature_section",
  when = is("feature", "ELF_MACHINE"), doc = "The architecture, as an ELF header gives it.",
  { "machine", u32 }, { "flags", u32, show = "hex" } }
record "FEATURE_CACHE_LINE" { frame = "feature_section",
  when = is("feature", "CACHE_LINE"), doc = "The size of a cache line.",
  { "size", u32 } }
record "FEATURE_FILE" { frame = "feature_section",
  when = is("feature", "FILE"), doc = "simpleperf's symbols.",
  { "files", array "file_entry", count = rest } }
record "FEATURE_META_INFO" { frame = "feature_section",
  when = is("feature", "META_INFO"), doc = "simpleperf's facts about the recording.",
  { "entries", array "meta_entry", count = rest } }
record "FEATURE_DEBUG_UNWIND" { frame = "feature_section",
  when = is("feature", "DEBUG_UNWIND"),
  doc = "The files kept for unwinding, as a protobuf message.",
  { "data", bytes, len = rest, holds = "payload" } }
record "FEATURE_DEBUG_UNWIND_FILE" { frame = "feature_section",
  when = is("feature", "DEBUG_UNWIND_FILE"), doc = "Those files' bytes, end to end.",
  { "data", bytes, len = rest, holds = "payload" } }
record "FEATURE_FILE2" { frame = "feature_section",
  when = is("feature", "FILE2"), doc = "simpleperf's symbols, in the newer layout.",
  { "files", array "file2_entry", count = rest } }
record "FEATURE_ETM_BRANCH_LIST" { frame = "feature_section",
  when = is("feature", "ETM_BRANCH_LIST"), doc = "Decoded ETM data, as a protobuf message.",
  { "data", bytes, len = rest, holds = "payload" } }
record "FEATURE_INIT_MAP" { frame = "feature_section",
  when = is("feature", "INIT_MAP"), doc = "The records of the mappings at the start.",
  { "data", bytes, len = rest, holds = "payload" } }
