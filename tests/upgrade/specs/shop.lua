-- Three versions that differ in each way that a spec can say.
format "shop" { language = 1, versions = { 1, 2, 3 }, file = "record",
  header = { prefix = "SHOP", version = u8, { "hz", u16, before = 2 }, { "hz", u32, since = 2 },
    { "town", bytes, nul = true, since = 3, default = "here" } } }
frame "record" { { "number", u8, tag = true }, { "size", u16 }, region { body, len = "size" }, unknown = "keep" }
frame "extra" { { "kind", u8, tag = true }, body }
table "names" { defined_by = "Name", key = "id", value = "text" }
clock "time" { rate = header "hz" }
running "till" { role = "scope" }
running "cash" { scoped = true }
group "timed" { { "dt", u8, delta = "time", before = 2 }, { "dt", uleb, delta = "time", since = 2 } }

record "Name" { number = 1, doc = "x", { "id", u8 },
  { "len", u8, max = 4, before = 2 }, { "len", u8, since = 2 }, { "text", bytes, len = "len" } }
record "Sale" { number = 2, doc = "x", use "timed", { "item", u8, index = "names" },
  { "cents", u8, before = 2 }, { "cents", u32, since = 2 }, { "tax", u8, since = 2, default = 5 } }
record "Refund" { number = 3, since = 2, doc = "x", use "timed" }
record "Weigh" { number = 4, doc = "x", { "kilos", f32, before = 3 }, { "kilos", f64, since = 3 } }
record "Basket" { number = 5, doc = "x",
  { "n", u8 }, { "codes", array(u8), count = "n", before = 2 }, { "codes", array(u16), count = "n", since = 2 },
  { "m", u8 }, { "extras", array "extra", count = "m" } }
record "Bag" { frame = "extra", kind = 1, doc = "x", { "litres", u8, since = 2, default = 9 } }
record "Coupon" { frame = "extra", kind = 2, since = 2, doc = "x" }
record "Door" { number = 6, doc = "x",
  { "now", u32, sets = "time", before = 3 }, { "wait", zigzag, delta = "time", since = 3 } }
record "Till" { number = 7, doc = "x", { "till", u8, sets = "till", before = 2 },
  { "till", u16, sets = "till", since = 2 } }
record "Pay" { number = 8, doc = "x", { "more", uleb, delta = "cash" } }
record "Tip" { number = 9, since = 2, doc = "x", { "more", uleb, delta = "cash" } }
