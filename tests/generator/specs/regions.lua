format "t" { language = 1 }
frame "record" {
  region { { "type", u8, tag = true }, { "halves", u8 }, body, len = "halves", unit = 2 },
  unknown = "keep",
}
record "Plain" { type = 1, doc = "x", { "a", u16 } }
record "Rest" { type = 2, doc = "x", { "a", array(u16), count = rest } }
record "Growing" { type = 3, doc = "x", when(more) { { "a", u16 } }, when(more) { { "b", u16 } } }
record "After" { type = 4, doc = "x", { "n", u16 }, after = { { "a", bytes, len = "n" } } }
record "Filler" { type = 0, halves = 0, doc = "x" }
--> Plain a=1 | 01 02 0100
--> Plain a=1 tail="ab" | 01 03 0100 6162
--> Rest a=[1,2] | 02 03 0100 0200
--> Growing | 03 01
--> Growing extensions=1 a=7 | 03 02 0700
--> Growing extensions=2 a=7 b=8 tail="ab" | 03 04 0700 0800 6162
--> After a="abc" | 04 02 0300 616263
--> Filler | 00 00
--> UnknownRecord type=9 tail="ab" | 09 02 6162
--! 01 01 0100 | field a: it runs past the end of its record
--! 01 00 | a size of 0 bytes is less than the header takes
--! 01 09 0100 | the input is truncated
--? Plain a=1 tail="a" | the contents are not a multiple of 2 bytes
--? Growing tail="ab" | field tail: its length must be 0
