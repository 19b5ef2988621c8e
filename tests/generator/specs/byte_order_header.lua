format "t" { language = 1, byte_order = "either", file = "record",
  header = { sets_order = true, { "magic", u16, is = 0x1a2b }, { "rates", array(u16), count = 2 } } }
frame "record" { body }
record "Only" { doc = "x", { "a", i16 } }
--> Only a=-2 | feff
