format "shop" { language = 1, versions = { 1 }, file = "record", tracer = true,
  header = { prefix = "SHOP", version = u8 } }
frame "record" { { "number", u8, tag = true }, body }
record "Sale" { number = 1, doc = "x",
  { "dt", uleb, delta = "time" }, { "till", u8 }, { "item", u8 }, { "cents", u16 } }
