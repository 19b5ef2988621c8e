format "t" { language = 1 }
frame "record" { word(u16be) { { "type", 12, 4, tag = true } }, body }
record "Low" { type = 1, doc = "x", head = { { "kind", 8, 4, is = 0 }, { "a", 0, 5, signed = true } } }
record "High" { type = 1, doc = "x", head = { { "kind", 8, 4, is = 1 } },
  word(u8) { { "wide", 7, 1 }, { "x", 0, 7, when = is("wide", 1) }, { "y", 0, 3, when = is("wide", 0) } } }
--> Low a=-1 | 101f
--> High wide=1 x=127 | 1100 ff
--> High wide=0 y=7 | 1100 07
--> Low a=0 verbatim="\x10@" | 1040
--! 1200 | no record has the number 1, or none with such a header
--? High wide=0 x=1 y=1 | field x: it is given, but
