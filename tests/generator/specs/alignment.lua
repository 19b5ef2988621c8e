format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, region { { "size", u8 }, body, len = "size" } }
group "item" { { "a", u8 }, align(4), { "b", u16 } }
record "Plain" { type = 1, doc = "x", align(4), { "a", u32 } }
record "Items" { type = 2, doc = "x", { "items", array "item", count = rest } }
record "Bits" { type = 3, doc = "x", { "a", u3 }, align(1), { "b", u3 } }
--> Plain a=1 | 01 08 000000 01000000
--> Plain a=1 verbatim="\x01\b\x00\t\x00\x01\x00\x00\x00" | 01 08 000900 01000000
--> Items\n\ta=1 b=2\n\ta=3 b=4 | 02 0a 010000 0200 0300 0400
--> Bits a=1 b=2 | 03 03 01 02
--! 01 03 0000 | field alignment: it runs past the end of its record
