-- A small kernel's events: five records of numbers, two that use tables, and the tables' own.
format "rtos" { language = 1, versions = { 1 }, file = "record", tracer = true,
  header = { prefix = "KERN", version = u8 } }
frame "record" { { "number", u8, tag = true }, body }
table "texts" { defined_by = "Text", key = "id", value = "text" }
table "chains" { defined_by = "Chain", key = "id", value = "pcs" }
group "timed" { { "dt", uleb, delta = "time" } }

record "Text" { number = 1, doc = "A text.", { "id", uleb }, { "n", u8 }, { "text", bytes, len = "n" } }
record "Chain" { number = 2, doc = "A call chain.",
  { "id", uleb }, { "n", u8, max = 16 }, { "pcs", array(u32), count = "n" } }
record "Switch" { number = 3, doc = "Another task runs.", use "timed", { "from", u8 }, { "next", u8 }, { "why", u8 } }
record "Raise" { number = 4, doc = "An interrupt is raised.", use "timed", { "line", u8 } }
record "Clear" { number = 5, doc = "It is cleared.", use "timed", { "line", u8 } }
record "Lock" { number = 6, doc = "A mutex is taken.", use "timed", { "mutex", u16 }, { "waited", u16 } }
record "Unlock" { number = 7, doc = "It is given back.", use "timed", { "mutex", u16 }, { "held", u16 } }
record "Print" { number = 8, doc = "A message.", use "timed", { "level", u8 }, { "text", uleb, index = "texts" },
  { "n", u8, max = 4 }, { "values", array(u32), count = "n" } }
record "Profile" { number = 9, doc = "A sample.", use "timed", { "task", u8 }, { "chain", uleb, index = "chains" } }
