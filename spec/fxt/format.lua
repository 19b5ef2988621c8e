-- The Fuchsia trace format. Bits are given as offset, then width.
--
-- A string ref is 16 bits. With the top one clear the rest are an index, 0 being the empty string;
-- with it set they are the length of text that follows in line. A thread ref of 0 means that the
-- process and thread follow in line.
format "fxt" {
  language = 1,
  doc = "The Fuchsia trace format. A file is a run of records, usually after the Magic record.",
  file = "record",
  byte_order = "either", -- Little-endian, unless a Magic record says otherwise.
}

frame "record" {
  doc = "Any record.",
  region {
    word(u64) {
      { "type", 0, 4, tag = true },
      { "words", 4, 12 },
      { "words_high", 16, 20, when = is("type", 15) }, -- A large record has a 32-bit size.
    },
    body,
    len = { "words", "words_high" },
    unit = 8,
  },
  unknown = "keep",
}

-- Each provider has its own tables and tick rate. A later entry replaces one of the same index.
running "provider" { role = "scope" }
running "rate" { scoped = true, initial = 1000000000 }
clock "time" { rate = running "rate" }
table "strings" { defined_by = "String", key = "index", value = "text",
  scoped = true, skips_zero = true }
table "threads" { defined_by = "Thread", key = "index", scoped = true, skips_zero = true }

enum "phase" {
  Instant = 0, Counter = 1, Begin = 2, End = 3, Complete = 4,
  AsyncBegin = 5, AsyncInstant = 6, AsyncEnd = 7, FlowBegin = 8, FlowStep = 9, FlowEnd = 10,
}
enum "scope" { Thread = 0, Process = 1, Global = 2 }
enum "blob_kind" { Data = 1, LastBranch = 2, Perfetto = 3 }
enum "object" { Process = 1, Thread = 2 }
enum "state" { New = 0, Running = 1, Suspended = 2, Blocked = 3, Dying = 4, Dead = 5 }
enum "notice" { BufferFull = 0 }

group "string_ref" { takes = { "name" },
  { "{name}_inline", 15, 1, optional = true, hidden = true },
  { "{name}_ref", 0, 15, index = "strings", holds = "user", shown_as = "{name}",
    when = is("{name}_inline", 0) },
  { "{name}_len", 0, 15, when = is("{name}_inline", 1) },
}
group "inline" { takes = { "name" },
  { "{name}", bytes, len = "{name}_len", align = 8, holds = "user", when = is("{name}_inline", 1) },
}
group "inline_thread" { when(is("thread", 0)) { { "pid", u64 }, { "tid", u64 } } }
group "ticks" { { "ticks", u64, sets = "time" } }
group "arguments" { { "args", array "arg", count = "argc", records = false } }
