-- LLVM XRay's flight data recorder mode: a header, then buffers, each of one thread. A buffer is
-- BufferExtents, NewBuffer, WallClockTime, Pid and NewCpu, then calls and events. Buffers of
-- different threads overlap in time. See LLVM's docs/XRayFDRFormat.rst.
format "xray_fdr" { language = 1, doc = "Logs of LLVM XRay in flight data recorder mode.",
  label = "XRay FDR v", versions = { 2, 3, 4, 5 }, file = "record",
  header = { version = u16, suffix = "\1\0", -- The mode: 1 is FDR.
    { "flags", u32, flags = "tsc" },
    { "frequency", u64, doc = "Ticks of the counter in a second." },
    { "buffer_size", u64 },
    { "unused", u64, means = "reserved", show = "hex" } } }

flags "tsc" { doc = "What the CPU's time-stamp counter guarantees.", CONSTANT = 0, NONSTOP = 1 }

table "functions" { external = true, doc = "`llvm-xray extract -s BINARY` lists the names by id." }

-- The lowest bit tells a function record, of 8 bytes, from a metadata record, of 16.
frame "record" { word(u8) { { "is_metadata", 0, 1, tag = true } }, body }

-- Function records.

group "function" { takes = { "Kind" },
  { "kind", 1, 3, is = Kind }, { "function", 4, 28, index = "functions", common = true } }
group "elapsed" { { "tsc_delta", u32, delta = "time", common = true } }

record "Enter" { is_metadata = 0, doc = "The thread enters a function.",
  head = word(u32) { use "function" { Kind = 0 } }, use "elapsed" }
record "Exit" { is_metadata = 0, doc = "The function returns.",
  head = word(u32) { use "function" { Kind = 1 } }, use "elapsed" }
record "TailExit" { is_metadata = 0, doc = "The function ends by a jump to another.",
  head = word(u32) { use "function" { Kind = 2 } }, use "elapsed" }
record "EnterWithArguments" { is_metadata = 0, doc = "As Enter, with CallArgument records after it.",
  head = word(u32) { use "function" { Kind = 3 } }, use "elapsed" }

-- Metadata records. The writer does not clear the bytes that a record leaves unused.

group "kind" { takes = { "Is" }, { "kind", 1, 7, is = Is } }
group "unused" { takes = { "Type" }, { "unused", Type, means = "reserved", show = "hex" } }
group "unused_11_bytes" { use "unused" { Type = u24 }, { "unused_too", u64, means = "reserved", show = "hex" } }

record "BufferExtents" { is_metadata = 1, head = { use "kind" { Is = 7 } }, doc = "Starts a buffer.",
  { "size", u64, spans = true, doc = "The bytes of the buffer's other records." },
  use "unused" { Type = u56 } }
record "NewBuffer" { is_metadata = 1, head = { use "kind" { Is = 0 } }, doc = "The buffer's thread.",
  { "thread", u32, sets = "thread" }, use "unused_11_bytes" }
record "WallClockTime" { is_metadata = 1, head = { use "kind" { Is = 4 } }, filler = true,
  doc = "When the buffer was started, by CLOCK_MONOTONIC.",
  { "seconds", u64 }, { "microseconds", u32 }, use "unused" { Type = u24 } }
record "Pid" { is_metadata = 1, head = { use "kind" { Is = 9 } }, since = 3, doc = "The buffer's process.",
  { "process", u32, sets = "process" }, use "unused_11_bytes" }
record "NewCpu" { is_metadata = 1, head = { use "kind" { Is = 2 } },
  doc = "The CPU that the thread is now on, and that CPU's counter.",
  { "cpu", u16, sets = "cpu" }, { "tsc", u64, sets = "time" }, use "unused" { Type = u40 } }
record "TscWrap" { is_metadata = 1, head = { use "kind" { Is = 3 } },
  doc = "The whole counter, when its change does not fit in 32 bits.",
  { "tsc", u64, sets = "time" }, use "unused" { Type = u56 } }
record "CallArgument" { is_metadata = 1, head = { use "kind" { Is = 6 } }, continues = true,
  doc = "An argument of the call that was just entered.",
  { "argument", u64, holds = "memory", show = "number" }, use "unused" { Type = u56 } }

-- An event's data follows its 16 bytes.

record "CustomEvent" { is_metadata = 1, head = { use "kind" { Is = 5 } },
  doc = "What the program gave to __xray_customevent.",
  { "size", u32 },
  when(below("version", 5)) {
    { "tsc", u64, means = "time" }, { "cpu", u16, doc = "Unused before version 4." },
    { "unused_byte", u8, means = "reserved", show = "hex" } },
  when(atleast("version", 5)) { { "event_delta", i32, delta = "time" }, use "unused" { Type = u56 } },
  { "data", bytes, len = "size", holds = "user" } }
record "TypedEvent" { is_metadata = 1, head = { use "kind" { Is = 8 } }, since = 5,
  doc = "What the program gave to __xray_typedevent.",
  { "size", u32 }, { "event_delta", i32, delta = "time" }, { "type", u16 }, use "unused" { Type = u40 },
  { "data", bytes, len = "size", holds = "user" } }

-- The timeline.

clock "time" { rate = header "frequency" }

timeline "Enter" { Begin { name = wire "function", thread = running "thread", process = running "process" } }
timeline "EnterWithArguments" {
  Begin { name = wire "function", thread = running "thread", process = running "process" } }
timeline "Exit" { End { thread = running "thread", process = running "process", args = {} } }
timeline "TailExit" { End { thread = running "thread", process = running "process", args = {} } }
timeline "CustomEvent" { Instant { thread = running "thread", process = running "process" } }
timeline "TypedEvent" { Instant { thread = running "thread", process = running "process" } }
