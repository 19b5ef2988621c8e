format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
enum "colour" { Red = 1, Green = 2 }
flags "mode" { READ = 0, WRITE = 4 }
type "shade" { u8, enum = "colour" }
record "Paint" { type = 1, doc = "x", { "a", "shade" }, { "b", "shade", show = "number" },
  { "mode", u8, flags = "mode" }, { "extra", u8, optional = true } }
--> Paint a=Green b=1 mode=0x11 | 01 02 01 11 00
--> Paint a=9 b=2 mode=0x0 extra=5 | 01 09 02 00 05
--= Paint mode=17 b=Red a=2 | 01 02 01 11 00
--? Paint a=Blue | no value is called Blue
