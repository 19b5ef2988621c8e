-- A trace of a cafe. `make demo` traces cafe.c with it, and puts the trace on a timeline.
format "cafe" { language = 1, versions = { 1 }, file = "record", tracer = true,
  header = { prefix = "CAFE", version = u8 } }
frame "record" { { "number", u8, tag = true }, body }
table "strings" { defined_by = "String", key = "id", value = "text" }
clock "time" { rate = 1000 }
group "by_someone" { { "dt", zigzag, delta = "time" }, { "who", u8 } }

record "String" { number = 1, doc = "An entry of the string table.",
  { "id", uleb }, { "len", uleb }, { "text", bytes, len = "len" } }
record "Hire" { number = 2, doc = "Someone starts a shift.",
  { "who", u8 }, { "name", uleb, index = "strings", holds = "label" } }
record "Start" { number = 3, doc = "A task begins, perhaps as part of another.",
  use "by_someone", { "task", uleb, index = "strings", holds = "label" } }
record "Stop" { number = 4, doc = "The innermost task is done.", use "by_someone" }
record "Order" { number = 5, doc = "The till passes an order on.", use "by_someone",
  { "ticket", uleb }, { "customer", uleb, index = "strings", holds = "user" } }
record "Take" { number = 6, doc = "A barista takes it.", use "by_someone", { "ticket", uleb } }
record "Queue" { number = 7, doc = "How many orders wait.",
  { "dt", zigzag, delta = "time" }, { "length", uleb } }

timeline "Hire" { ThreadName { thread = wire "who", name = wire "name" } }
timeline "Start" { Begin { thread = wire "who", name = wire "task" } }
timeline "Stop" { End { thread = wire "who" } }
timeline "Order" { FlowBegin { thread = wire "who", name = "order", id = wire "ticket" } }
timeline "Take" { FlowEnd { thread = wire "who", name = "order", id = wire "ticket" } }
timeline "Queue" { Counter { name = "waiting orders", value = wire "length" } }
