-- The records, by number. A constant in `head` is a subtype.

record "Padding" { type = 0, words = 0, filler = true,
  doc = "A word of zeros, which writers leave between records.",
  head = { { "zeros", 16, 48, is = 0 } } }
record "ProviderInfo" { type = 0, resets = true,
  doc = "Selects a provider, and gives it a name and empty tables.",
  head = {
    { "subtype", 16, 4, is = 1 }, { "id", 20, 32, sets = "provider" }, { "name_len", 52, 8 },
  },
  { "name", bytes, len = "name_len", align = 8, holds = "user" } }
record "ProviderSection" { type = 0,
  doc = "Selects a provider, which keeps its tables.",
  head = { { "subtype", 16, 4, is = 2 }, { "id", 20, 32, sets = "provider" } } }
record "ProviderEvent" { type = 0,
  doc = "Something happened to a provider, such as losing records.",
  head = { { "subtype", 16, 4, is = 3 }, { "id", 20, 32 }, { "notice", 52, 4, enum = "notice" } } }
record "Magic" { type = 0, filler = true, sets_order = true,
  doc = "Marks the file as FXT, and gives its byte order.",
  head = {
    { "subtype", 16, 4, is = 4 }, { "info", 20, 4, is = 0 }, { "magic", 24, 32, is = 0x16547846 },
  } }

record "Initialization" { type = 1,
  doc = "The provider's tick rate. Without one, a tick is a nanosecond.",
  { "ticks_per_second", u64, sets = "rate" } }
record "String" { type = 2,
  doc = "An entry of the provider's string table.",
  head = { { "index", 16, 15 }, { "len", 32, 15 } },
  { "text", bytes, len = "len", align = 8, holds = "user" } }
record "Thread" { type = 3,
  doc = "An entry of the provider's thread table.",
  head = { { "index", 16, 8 } },
  { "pid", u64 }, { "tid", u64 } }

record "Event" { type = 4,
  doc = "An instant, a counter, or a step of a duration, an async span or a flow.",
  head = {
    { "phase", 16, 4, enum = "phase" }, { "argc", 20, 4 }, { "thread", 24, 8, index = "threads" },
    use "string_ref" { name = "category", offset = 32 },
    use "string_ref" { name = "name", offset = 48 },
  },
  use "ticks", use "inline_thread",
  use "inline" { name = "category" }, use "inline" { name = "name" }, use "arguments",
  { "end_ticks", u64, means = "time", when = is("phase", "Complete") },
  { "id", u64, holds = "address", show = "number", -- Programs often use a pointer.
    when = is("phase", "Counter", "AsyncBegin", "AsyncInstant", "AsyncEnd",
      "FlowBegin", "FlowStep", "FlowEnd") },
  when(more) { { "scope", u64, enum = "scope", when = is("phase", "Instant") } } }

record "Blob" { type = 5,
  doc = "A chunk of bytes. Blobs of one name form one stream.",
  head = {
    use "string_ref" { name = "name", offset = 16 },
    { "size", 32, 15 }, { "kind", 48, 8, enum = "blob_kind" },
  },
  use "inline" { name = "name" },
  { "payload", bytes, len = "size", align = 8, holds = "payload" } }
record "UserspaceObject" { type = 6,
  doc = "Describes what a pointer points at. The thread ref stands for its process.",
  head = {
    { "process", 16, 8, index = "threads" },
    use "string_ref" { name = "name", offset = 24 },
    { "argc", 40, 4 },
  },
  { "pointer", u64, holds = "address" }, { "pid", u64, when = is("process", 0) },
  use "inline" { name = "name" }, use "arguments" }
record "KernelObject" { type = 7,
  doc = "Names a process, a thread or another kernel object.",
  head = {
    { "object", 16, 8, enum = "object" },
    use "string_ref" { name = "name", offset = 24 },
    { "argc", 40, 4 },
  },
  { "koid", u64 }, use "inline" { name = "name" }, use "arguments" }

record "LegacyContextSwitch" { type = 8,
  doc = "A CPU changes threads, in the older layout.",
  head = {
    { "subtype", 60, 4, is = 0 }, { "cpu", 16, 8 }, { "outgoing_state", 24, 4, enum = "state" },
    { "outgoing_thread", 28, 8, index = "threads" },
    { "incoming_thread", 36, 8, index = "threads" },
    { "outgoing_priority", 44, 8 }, { "incoming_priority", 52, 8 },
  },
  use "ticks",
  when(is("outgoing_thread", 0)) { { "outgoing_pid", u64 }, { "outgoing_tid", u64 } },
  when(is("incoming_thread", 0)) { { "incoming_pid", u64 }, { "incoming_tid", u64 } } }
record "ContextSwitch" { type = 8,
  doc = "A CPU changes threads.",
  head = {
    { "subtype", 60, 4, is = 1 }, { "argc", 16, 4 }, { "cpu", 20, 16 },
    { "outgoing_state", 36, 4, enum = "state" },
  },
  use "ticks", { "outgoing_tid", u64 }, { "incoming_tid", u64 }, use "arguments" }
record "Wakeup" { type = 8,
  doc = "A thread becomes runnable.",
  head = { { "subtype", 60, 4, is = 2 }, { "argc", 16, 4 }, { "cpu", 20, 16 } },
  use "ticks", { "tid", u64 }, use "arguments" }

record "Log" { type = 9,
  doc = "A log message.",
  head = { { "len", 16, 15 }, { "thread", 32, 8, index = "threads" } },
  use "ticks", use "inline_thread",
  { "message", bytes, len = "len", align = 8, holds = "user" } }

record "Module" { type = 10,
  doc = "A binary that the profiler's mappings refer to.",
  head = {
    { "subtype", 16, 4, is = 0 }, { "thread", 20, 8, index = "threads" }, { "id", 28, 16 },
    { "name_len", 44, 8 }, { "build_id_len", 52, 8 },
  },
  use "ticks", use "inline_thread",
  { "name", bytes, len = "name_len", align = 8, holds = "path" },
  { "build_id", bytes, len = "build_id_len", align = 8, holds = "symbol" } }
record "Mapping" { type = 10,
  doc = "Where part of a module lies in memory.",
  head = {
    { "subtype", 16, 4, is = 1 }, { "thread", 20, 8, index = "threads" }, { "module", 28, 16 },
    { "flags", 44, 3 },
  },
  use "ticks", use "inline_thread",
  { "address", u64, holds = "address" }, { "size", u64 },
  { "module_address", u64, holds = "address" } }
record "Backtrace" { type = 10,
  doc = "A sampled stack.",
  head = {
    { "subtype", 16, 4, is = 2 }, { "thread", 20, 8, index = "threads" }, { "count", 28, 8 },
  },
  use "ticks", use "inline_thread",
  { "frames", array(u64), count = "count", holds = "address" } }

group "large_payload" {
  { "size", u64 }, { "payload", bytes, len = "size", align = 8, holds = "payload" },
}

record "LargeBlob" { type = 15,
  doc = "Bytes of any size, with a time, a thread and arguments.",
  head = { { "subtype", 36, 4, is = 0 }, { "layout", 40, 4, is = 0 } },
  word(u64) {
    use "string_ref" { name = "category", offset = 0 },
    use "string_ref" { name = "name", offset = 16 },
    { "argc", 32, 4 }, { "thread", 36, 8, index = "threads" },
  },
  use "inline" { name = "category" }, use "inline" { name = "name" },
  use "ticks", use "inline_thread", use "arguments", use "large_payload" }
record "LargeAttachment" { type = 15,
  doc = "Bytes of any size, with only a name.",
  head = { { "subtype", 36, 4, is = 0 }, { "layout", 40, 4, is = 1 } },
  word(u64) {
    use "string_ref" { name = "category", offset = 0 },
    use "string_ref" { name = "name", offset = 16 },
  },
  use "inline" { name = "category" }, use "inline" { name = "name" }, use "large_payload" }
