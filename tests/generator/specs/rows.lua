format "t" { language = 1, versions = { 1, 2 }, file = "record",
  header = { prefix = "T", version = u8, { "mhz", u16 }, { "pid", u32 } } }
frame "record" { { "type", u8, tag = true }, { "ticks", u8, wraps = "time" }, body }
table "tasks" { defined_by = "Task", key = "id", value = "name" }
clock "time" { rate = header "mhz", per = 1e3 }
running "task" { shown_as = "task" }
enum "state" { Ready = 3, Blocked = 7 }
group "point" { { "x", u8 }, { "y", i8, when = is("x", 1) } }
group "call" { { "pc", u8, holds = "address" } }
group "pair" { { "key", u8 }, { "value", f32 } }

record "Task" { type = 1, doc = "x", { "id", u8 }, { "priority", u8 }, { "name", bytes, nul = true } }
record "Run" { type = 2, doc = "x", { "id", u8, index = "tasks", sets = "task" }, { "state", u8, enum = "state" } }
record "Move" { type = 3, doc = "x", { "from", "point" }, { "to", "point" }, { "growth", i8, delta = "heap" },
  { "level", u8, since = 2, default = 5 } }
record "Tick" { type = 4, doc = "x", { "n", u8, show = "number" }, { "calls", array "call", count = "n" },
  { "pairs", array "pair", count = 1 } }

timeline "Task" { ThreadName { thread = wire "id", name = wire "name", process = header "pid" } }
timeline "Run" { Switch { thread = wire "id", priority = wire "id.priority", outgoing_state = wire "state" } }
timeline "Move" { id = 7, thread = running "task",
  Begin { where = { ["from.x"] = 0 }, name = running "task" },
  FlowBegin { where = { ["to.x"] = 2, level = 5 } },
  Instant { where = { below("to.y", 0) }, final = true, args = { wire "to.y" } },
  Counter { where = { atleast("growth", 0), isnt("growth", 9) }, value = running "heap" } }
timeline "Tick" { Sample { stack = wire "calls", name = first { when(is("n", 0)) { "idle" }, "busy" } } }
timeline "pair" { Argument { name = wire "key", value = wire "value" } }
--> Run ticks=1 id=2 state=Blocked | 02 01 02 07
