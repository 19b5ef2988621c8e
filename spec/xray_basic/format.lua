-- LLVM XRay's basic mode: a header, then records of 32 bytes. Each thread writes its records in
-- blocks, so they are not in the order of time. See compiler-rt's xray/xray_records.h.
format "xray_basic" { language = 1, doc = "Logs of LLVM XRay in basic mode.",
  label = "XRay basic v", versions = { 2, 3 }, file = "record",
  header = { version = u16, suffix = "\0\0", -- The mode: 0 is basic.
    { "flags", u32, flags = "tsc" },
    { "frequency", u64, doc = "Ticks of the counter in a second." },
    { "unused", u64, means = "reserved", show = "hex" },
    { "unused_too", u64, means = "reserved", show = "hex" } } }

flags "tsc" { doc = "What the CPU's time-stamp counter guarantees.", CONSTANT = 0, NONSTOP = 1 }

table "functions" { external = true, doc = "`llvm-xray extract -s BINARY` lists the names by id." }

frame "record" { { "record_type", u16, tag = true }, body }

enum "step" { Enter = 0, Exit = 1, TailExit = 2, EnterWithArgument = 3 }

record "Function" { record_type = 0, doc = "A thread enters or leaves a function.",
  { "cpu", u8 },
  { "step", u8, enum = "step", max = 3 },
  { "function", u32, index = "functions" },
  { "tsc", u64, sets = "time" },
  { "thread", u32 },
  { "process", u32, since = 3 }, { "no_process", u32, before = 3, means = "reserved" },
  { "padding", u64, means = "reserved", show = "hex" } }

record "Argument" { record_type = 1, continues = true,
  doc = "An argument of the call that the record before it entered.",
  { "unused", u16, means = "reserved", show = "hex" },
  { "function", u32, hidden = true },
  { "thread", u32, hidden = true },
  { "process", u32, hidden = true },
  { "argument", u64, holds = "memory", show = "number" },
  { "padding", u64, means = "reserved", show = "hex" } }

clock "time" { rate = header "frequency" }

timeline "Function" { thread = wire "thread", process = wire "process", args = {},
  Begin { where = { step = { "Enter", "EnterWithArgument" } }, name = wire "function" },
  End { where = { step = { "Exit", "TailExit" } } } }
