-- Each thread writes batches that state their size. A long message goes on in further records, and
-- work is handed from one thread to another.
format "batches" { language = 1, versions = { 1 }, file = "record",
  header = { prefix = "BAT", version = decimal(2), suffix = "\n" } }
frame "record" { { "type", u8, tag = true }, body }
running "thread" { role = "stream" }
running "lost" { role = "dropped" }
clock "time" { rate = 32768 }
table "functions" { external = true }
group "timed" { { "dt", u8, delta = "time" } }

record "Batch" { type = 1, outer = true, doc = "Records of one thread.",
  { "thread", uleb, sets = "thread" }, { "now", uleb, sets = "time" },
  { "lost", u8, delta = "lost" }, { "size", u16, spans = true } }
record "Enter" { type = 2, doc = "A call.", use "timed", { "func", uleb, index = "functions" } }
record "Exit" { type = 3, doc = "It returns.", use "timed" }
record "Give" { type = 4, doc = "Work is handed over.", use "timed", { "job", uleb } }
record "Take" { type = 5, doc = "And picked up.", use "timed", { "job", uleb } }
record "Note" { type = 6, continues = true, doc = "More about the record before.",
  { "note", bytes, nul = true, holds = "user" } }

timeline "Enter" { Begin { name = wire "func" } }
timeline "Exit" { End {} }
timeline "Give" { FlowBegin { name = "job", id = wire "job" } }
timeline "Take" { FlowEnd { name = "job", id = wire "job" } }
