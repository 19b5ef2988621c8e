format "t" { language = 1, params = { { "timed", u64 } } }
group "end" { { "id", u8 }, { "time", u16, when = is("timed", 1) } }
frame "record" {
  region {
    { "type", u8, tag = true }, { "size", u8 }, body,
    { "end", "end", from_end = true, when = isnt("type", 2) }, len = "size",
  },
}
record "Named" { type = 1, doc = "x", { "name", bytes, len = rest, nul = true } }
record "Bare" { type = 2, doc = "x" }
record "Number" { type = 3, doc = "x", { "a", u8 } }
--> Named name="a" end.id=9 | 01 05 6100 09
--> Bare | 02 02
--> Number a=1 end.id=9 tail="ab" | 03 06 01 6162 09
--! 01 02 | field end: it runs past the end of its record
--@ 0 1
--> Named name="a" end.id=9 end.time=2 | 01 07 6100 09 0200
