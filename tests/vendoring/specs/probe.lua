-- A tracer with all that the example lacks: words, a length, small ids, conditions, two totals,
-- a table of numbers, and names that its own code uses.
format "probe" { language = 1, header = { prefix = "P" }, file = "record", tracer = true }

frame "record" {
  word(u8) { { "number", 0, 4, tag = true } },
  { "size", uleb },
  region { body, len = "size" },
  unknown = "keep",
}

table "names" { defined_by = "Name", key = "id", value = "text" }
table "paths" { defined_by = "Path", key = "id", value = "pcs" }
group "point" { { "x", f32 }, { "y", i16be } }

record "Name" { number = 1, doc = "A name.", { "id", u8, max = 3 }, { "text", bytes, len = rest } }
record "Path" { number = 2, doc = "A path.", { "id", u16 }, { "pcs", array(u32), count = rest } }
record "Idle" { number = 3, doc = "Nothing." }
record "Hit" { number = 4, doc = "Everything.",
  head = { { "status", 4, 1 } },
  { "dt", uleb, delta = "time" }, { "step", zigzag, delta = "address" },
  { "to", u8, index = "names", when = is("status", 1) }, { "path", u16, index = "paths" },
  { "int", "point" }, { "n", u8 }, { "record", bytes, len = "n" },
  when(more) { { "extra", u8 } } }
