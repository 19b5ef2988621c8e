format "t" { language = 1, versions = { 1, 2, 3 } }
enum "mood" { Calm = 0, Busy = 4 }
frame "record" { { "type", u8, tag = true }, body }
record "Widened" { type = 1, doc = "x", { "n", u8, before = 2 }, { "n", u16be, since = 2 } }
record "Signs" { type = 2, doc = "x",
  { "a", u8, max = 200, before = 2 }, { "a", i8, since = 2, before = 3 }, { "a", zigzag, since = 3 },
  { "f", f32, before = 3 }, { "f", f64, since = 3 } }
record "Moved" { type = 3, doc = "x", { "a", u8, before = 2 }, { "b", u8 }, { "a", u8, since = 3, default = 9 } }
record "Defaults" { type = 4, doc = "x",
  { "prio", i8, since = 2, default = -5 }, { "mood", u8, enum = "mood", before = 2, default = "Busy" },
  { "host", bytes, nul = true, since = 3, default = "local" } }
record "Text" { type = 5, doc = "x",
  { "size", u8, before = 2 }, { "size", u16, since = 2 }, { "text", bytes, len = "size" },
  { "key", bytes, len = 1, before = 3 }, { "key", bytes, len = 2, since = 3 } }
record "Stack" { type = 6, doc = "x", { "depth", u8 },
  { "pcs", array(u8), count = "depth", before = 2 }, { "pcs", array(u16), count = "depth", since = 2 } }
record "Bits" { type = 7, doc = "x",
  word(u8) { { "n", 0, 3, before = 2 }, { "n", 0, 6, since = 2 } }, { "more", u8, when = is("n", 7) } }
group "part" {
  region { { "size", u8, before = 2 }, { "size", u16, since = 2 }, { "x", u8 }, len = "size" } }
record "Sized" { type = 8, doc = "x", { "part", "part" } }
--@ 1
--> Widened n=255 | 01 ff
--? Widened n=256 | field n: it is above the limit of 255
--> Signs a=200 f=1.5 | 02 c8 00 00 c0 3f
--? Signs a=-1 f=0 | field a: it is above the limit of 200
--> Moved a=1 b=2 | 03 01 02
--> Defaults mood=Calm | 04 00
--> Text text="hi" key="k" | 05 02 68 69 6b
--> Stack pcs=[1,2] | 06 02 01 02
--? Stack pcs=[256] | above the limit of 255
--> Bits n=7 more=1 | 07 07 01
--? Bits n=8 | above the limit of 7
--> Sized part.x=5 | 08 02 05
--@ 2
--> Widened n=256 | 01 01 00
--> Signs a=-1 f=1.5 | 02 ff 00 00 c0 3f
--? Signs a=200 f=0 | field a: it does not fit in 8 bits
--> Moved b=2 | 03 02
--> Text text="hi" key="k" | 05 02 00 68 69 6b
--> Stack pcs=[1,256] | 06 02 01 00 00 01
--> Bits n=8 | 07 08
--> Sized part.x=5 | 08 03 00 05
--@ 3
--> Signs a=-200 f=1.5 | 02 8f 03 00 00 00 00 00 00 f8 3f
--> Moved a=1 b=2 | 03 02 01
--> Defaults prio=-1 host="h" | 04 ff 68 00
--> Text key="ke" | 05 00 00 6b 65
