-- A tracer's packets, which stand alone and may come in any order. Each repeats the header.
format "packets" { language = 1, versions = { 1 }, file = "record", tracer = { packets = true },
  header = { prefix = "PACK", version = u8, { "machine", u32, holds = "host" } } }
frame "record" { { "type", u8, tag = true }, body }
table "strings" { defined_by = "String", key = "id", value = "text" }
clock "time" { rate = 1000000000 }

record "String" { type = 1, doc = "A text.", { "id", uleb }, { "text", bytes, nul = true } }
record "Query" { type = 2, doc = "A query has run.", { "dt", uleb, delta = "time" },
  { "took", uleb }, { "sql", uleb, index = "strings", holds = "user" } }

timeline "Query" { Span { name = "query", stop = running "time", duration = wire "took" } }
