format "batches" { language = 1, versions = { 1, 2 }, file = "record", header = { prefix = "B", version = u8 } }
frame "record" { { "number", u8, tag = true }, body }
record "Batch" { number = 1, outer = true, doc = "x", { "size", u8, spans = true } }
record "Item" { number = 2, doc = "x", { "n", u8, before = 2 }, { "n", u64, since = 2 } }
