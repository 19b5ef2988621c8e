-- What a small motor controller did.
format "firmware" { language = 1, versions = { 1 }, file = "record",
  header = { prefix = "FW", version = u8 },
  tracer = { packets = true, clock_hook = true } }
frame "record" { { "number", u8, tag = true }, body }

-- The timer counts microseconds in 32 bits, and a record holds the low 16 of them.
clock "time" { rate = 1000000 }
group "timed" { { "ticks", u16, wraps = "time" } }

-- These texts never reach the device: `--table messages=FILE` supplies them.
table "messages" { external = true }

record "IsrEnter" { number = 1, topic = "interrupts", doc = "A handler starts.", use "timed", { "irq", u8 } }
record "IsrExit" { number = 2, topic = "interrupts", doc = "The handler ends.", use "timed" }
record "Log" { number = 3, doc = "A message, and a number for it.",
  use "timed", { "message", uleb, index = "messages" }, { "value", i16 } }

timeline "IsrEnter" { Begin { name = wire "irq" } }
timeline "IsrExit" { End {} }
timeline "Log" { Instant { name = wire "message" } }
