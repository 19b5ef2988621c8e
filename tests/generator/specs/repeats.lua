format "t" { language = 1 }
frame "record" {
  region { { "type", u8, tag = true }, { "size", u8 }, body,
    { "again", u8, repeats = "size", from_end = true }, len = "size" },
  unknown = "keep",
}
record "Text" { type = 1, doc = "x", { "text", bytes, len = rest } }
record "Twice" { type = 2, doc = "x", { "a", u8 }, { "b", u16, repeats = "a" } }
--> Text text="ab" | 01 05 6162 05
--> Twice a=7 tail="x" | 02 07 07 0700 78 07
--> UnknownRecord type=9 tail="a" | 09 04 61 04
--! 01 05 6162 06 | record Text, field again: it must repeat the 5 before it
--! 02 06 07 0800 06 | field b: it must repeat the 7 before it
