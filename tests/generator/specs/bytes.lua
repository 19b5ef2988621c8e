format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
record "Counted" { type = 1, doc = "x", { "n", u8, max = 9 }, { "a", bytes, len = "n", align = 4 } }
record "Ended" { type = 2, doc = "x", { "a", bytes, nul = true }, { "b", bytes, nul = true, align = 4 } }
record "Slot" { type = 3, doc = "x", { "n", u8 }, { "a", bytes, len = "n", nul = true, align = 4 } }
record "Fixed" { type = 4, doc = "x", { "a", bytes, len = 2 }, { "b", bytes, len = 3, nul = true } }
record "Line" { type = 5, doc = "x", { "n", uleb }, { "a", bytes, len = "n", show = "line" } }
--> Counted a="hi" | 01 02 68690000
--> Counted | 01 00
--> Counted a="h" verbatim="\x01\x01h\x00\x00\x01" | 01 01 68000001
--> Ended a="a" b="abcd" | 02 6100 6162636400000000
--> Slot a="abc" | 03 04 61626300
--> Fixed a="\xff\n" b="abc" | 04 ff0a 616263
--> Line\n\ta="é\u00ad\U000e0001\"" | 05 09 c3a9 c2ad f3a08081 22
--! 01 0a | it is above the limit of 9
--? Ended a="a\x00" | byte 1 is a NUL
--? Fixed a="a" | its length must be 2
--? Fixed a="ab" b="abcd" | it is longer than 3 bytes
--? Counted a="\q" | an unknown escape, or no closing quote
--? Counted a="\ud800" | an escape names no Unicode character
--? Counted a=1 | expected a string in double quotes
