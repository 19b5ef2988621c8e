-- The records that simpleperf adds.

enum "file_kind" { KERNEL = 0, MODULE = 1, ELF = 2, DEX = 3, SYMBOL_MAP = 4, UNKNOWN = 5 }

group "unwound_chain" {
  { "nr", u64 }, { "ips", array "address", count = "nr" }, { "sps", array "address", count = "nr" },
}

record "KERNEL_SYMBOL" { type = 32769, doc = "The text of /proc/kallsyms.",
  { "len", u32 }, { "kallsyms", bytes, len = "len", align = 8, holds = "payload" } }
record "DSO" { type = 32770, doc = "A file that has symbols, in old recordings.",
  { "kind", u64, enum = "file_kind" }, { "id", u64 }, { "min_vaddr", "address" },
  use "mapped_path" }
record "SYMBOL" { type = 32771, doc = "A symbol of a DSO, in old recordings.",
  { "addr", "address" }, { "len", u64 }, { "dso", u64 },
  { "name", bytes, len = rest, nul = true, align = 8, holds = "symbol" } }
record "SPLIT" { type = 32772, doc = "A piece of a record that is longer than 65535 bytes.",
  { "data", bytes, len = rest } }
record "SPLIT_END" { type = 32773, doc = "Follows the last piece." }

group "event_id_entry" { doc = "Another id of an event.", { "attr", u64 }, { "id", u64 } }
record "EVENT_ID" { type = 32774, doc = "More ids for the file's events.",
  { "nr", u64 }, { "entries", array "event_id_entry", count = "nr" } }
record "CALLCHAIN" { type = 32775,
  doc = "A call chain with its stack pointers, before or after joining.",
  use "task", { "kind", u64 }, { "time", "time" }, use "unwound_chain" }
record "UNWINDING_RESULT" { type = 32776, doc = "How unwinding a sample's stack went.",
  { "time", "time" }, { "time_used", u64 }, { "error_code", u64 }, { "error_addr", "address" },
  { "stack_start", "address" }, { "stack_end", "address" },
  when(more) {
    { "abi", u64 }, { "reg_mask", u64, show = "hex" },
    { "regs", array(u64), count = popcount "reg_mask", holds = "memory" },
    { "stack_size", u64 }, { "stack", bytes, len = "stack_size", holds = "memory" },
    { "stack_used", u64, when = isnt("stack_size", 0) },
  },
  when(more) { use "unwound_chain" } }
record "SIMPLEPERF_TRACING_DATA" { type = 32777, doc = "Tracepoint formats.",
  { "len", u32 }, { "data", bytes, len = "len", align = 64, holds = "payload" } }
record "DEBUG" { type = 32778, doc = "A note from the recorder.",
  { "time", "time" }, { "text", bytes, len = rest, nul = true, align = 8 } }
