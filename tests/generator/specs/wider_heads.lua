format "t" { language = 1 }
frame "record" { word(u8) { { "is_note", 0, 1, tag = true } }, body }
record "Call" { is_note = 0, doc = "x", head = word(u32) { { "kind", 1, 3, is = 2 }, { "id", 4, 28 } } }
record "Note" { is_note = 1, doc = "x", head = { { "kind", 1, 7, is = 3 } }, { "a", u8 } }
--> Call id=16 | 04010000
--> Note a=1 | 07 01
--! 0401 | the input is truncated
--! 09 | no record has the number 1, or none with such a header
