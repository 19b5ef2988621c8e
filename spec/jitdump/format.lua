-- The code that a JIT compiler made, for `perf inject --jit`, in the byte order of the machine.
-- See Linux's tools/perf/Documentation/jitdump-specification.txt.
format "jitdump" { language = 1, doc = "The jitdump files that JIT compilers write for perf.",
  byte_order = "either", file = "record",
  header = { sets_order = true,
    region { len = "total_size",
      { "magic", u32, is = 0x4A695444 },
      { "revision", u32, doc = "The format's version: 1, or 2 by the specification." },
      { "total_size", u32 },
      { "elf_machine", u32 },
      { "padding", u32, means = "reserved", show = "hex" },
      { "pid", u32 },
      { "timestamp", u64, holds = "clock" },
      { "flags", u64, flags = "header" } } } }

flags "header" { doc = "With ARCH_TIMESTAMP, times are the CPU's counter.", ARCH_TIMESTAMP = 0 }

type "address" { u64, holds = "address" }

frame "record" { unknown = "keep",
  region { { "id", u32, tag = true }, { "total_size", u32 }, { "timestamp", u64 }, body, len = "total_size" } }

record "CodeLoad" { id = 0, doc = "A function was compiled.",
  { "pid", u32 }, { "tid", u32 }, { "vma", "address" }, { "code_address", "address" },
  { "code_size", u64 }, { "code_index", u64, doc = "Counts the functions." },
  { "name", bytes, nul = true, holds = "symbol" },
  { "code", bytes, len = "code_size", holds = "memory", show = "line" } }

record "CodeMove" { id = 1, doc = "A function was moved.",
  { "pid", u32 }, { "tid", u32 }, { "vma", "address" },
  { "old_code_address", "address" }, { "new_code_address", "address" },
  { "code_size", u64 }, { "code_index", u64 } }

group "source_line" {
  { "address", "address" }, { "line", u32 }, { "discriminator", u32, doc = "The column, or 0." },
  { "file", bytes, nul = true, holds = "path", doc = "The one byte 0xff stands for the file before." } }

record "DebugInfo" { id = 2, doc = "The source lines of a function whose CodeLoad follows.",
  { "code_address", "address" }, { "count", u64 }, { "lines", array "source_line", count = "count" } }

record "Close" { id = 3, doc = "The compiler is done." }

record "UnwindingInfo" { id = 4, doc = "How to unwind the function whose CodeLoad follows.",
  { "unwinding_size", u64 }, { "eh_frame_header_size", u64 }, { "mapped_size", u64 },
  { "unwinding", bytes, len = "unwinding_size", holds = "memory", doc = ".eh_frame, then its header." } }
