-- A big-endian kernel whose timer has 16 bits and wraps, and whose names are padded to 8 bytes.
format "rtos" { language = 1, versions = { 3 }, file = "record",
  header = { prefix = "RT", version = u16be, { "mhz", u8 },
    { "board", bytes, len = 12, means = "text", holds = "host" } } }
frame "record" { { "timer", u16be, wraps = "time" }, { "code", u8, tag = true }, body }
clock "time" { rate = header "mhz", per = 1000 }
table "queues" { defined_by = "Queue", key = "id", value = "name" }
enum "state" { Ready = 0, Blocked = 1, Dead = 2 }
enum "irq" { Timer = 15, Uart = 37 }

record "Task" { code = 1, doc = "A task is created.",
  { "task", u8 }, { "name", bytes, len = 8, means = "text", holds = "command" } }
record "Queue" { code = 7, doc = "A queue is created.", { "id", u8 }, { "name", bytes, nul = true } }
record "Send" { code = 8, doc = "It gets a message.", { "queue", u8, index = "queues" } }
record "Switch" { code = 2, doc = "Another task runs.",
  { "from", u8 }, { "why", u8, enum = "state" }, { "to", u8, sets = "task" } }
record "Enter" { code = 3, doc = "An interrupt is taken.", { "irq", u8, enum = "irq" } }
record "Leave" { code = 4, doc = "It returns." }
record "Heap" { code = 5, doc = "Memory is taken or given back.",
  { "change", i16be, delta = "heap" } }
record "Tick" { code = 6, doc = "Written so that the timer never wraps unseen.", filler = true }

timeline "Task" { ThreadName { thread = wire "task", name = wire "name" } }
timeline "Switch" {
  Switch { thread = wire "to", outgoing = wire "from", outgoing_state = wire "why" } }
timeline "Enter" { Begin { name = wire "irq", category = "irq", thread = running "task" } }
timeline "Leave" { End { thread = running "task" } }
timeline "Heap" { Counter { name = "heap", value = running "heap" } }
