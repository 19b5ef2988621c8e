format "shop" { language = 1, versions = { 1, 2 }, file = "record", tracer = { packets = true },
  header = { prefix = "SHOP", version = u8 } }
frame "record" { { "number", u8, tag = true }, body }
record "Move" { number = 2, since = 2, doc = "x", { "till", u8, sets = "till" } }
record "Sale" { number = 1, doc = "x", { "dt", uleb, delta = "time" },
  { "cents", u8, before = 2 }, { "cents", u16, since = 2 } }
