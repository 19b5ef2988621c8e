format "t" { language = 1 }
frame "record" {
  { "id", u5, tag = true, escape = 31 },
  when(is("id_escaped", 0)) { { "time", u11 } },
  when(is("id_escaped", 1)) { align(1), { "long_id", u16, repeats = "id" }, { "long_time", u32 } },
  body,
}
record "Small" { id = 1, doc = "x", { "a", u8 } }
record "Large" { id = 300, doc = "x" }
--> Small time=2 a=3 | 4100 03
--> Small id_escaped=1 long_time=2 a=3 | 1f 0100 02000000 03
--> Large long_time=2 | 1f 2c01 02000000
--! 1f 0200 02000000 | no record has the number 2
