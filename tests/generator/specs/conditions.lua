format "t" { language = 1, params = { { "mode", u64, flags = "mode" } } }
flags "mode" { A = 0, B = 1 }
frame "record" { { "type", u8, tag = true }, body }
record "Tests" { type = 1, doc = "x", { "k", u8 },
  { "is", u8, when = is("k", 1, 2) }, { "isnt", u8, when = isnt("k", 1, 2) },
  when(atleast("k", 2), below("k", 4)) { { "between", u8 } },
  { "has", u8, when = has("mode", "A", "B") }, { "lacks", u8, when = lacks("mode", "B") } }
record "OfLength" { type = 2, doc = "x", { "n", u8 }, { "a", bytes, len = "n" },
  { "used", u8, when = isnt("n", 0) } }
record "InA" { type = 3, when = has("mode", "A"), doc = "x", { "a", u8 } }
record "OutOfA" { type = 3, when = lacks("mode", "A"), doc = "x" }
--> Tests k=1 is=5 lacks=6 | 01 01 05 06
--> Tests k=3 isnt=5 between=7 lacks=6 | 01 03 05 07 06
--> OfLength | 02 00
--> OfLength a="a" used=1 | 02 01 61 01
--> OutOfA | 03
--? InA a=1 | the params allow no such record
--@ 0 3
--> Tests k=4 isnt=5 has=8 | 01 04 05 08
--> InA a=1 | 03 01
