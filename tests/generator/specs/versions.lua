format "t" { language = 1, versions = { 1, 2, 5 }, header = { prefix = "T?\0", version = u16be } }
frame "record" { { "type", u8, tag = true }, body }
record "Grown" { type = 1, doc = "x", { "old", u8, before = 5 }, { "new", u8, since = 2 } }
record "First" { type = 2, before = 2, doc = "x" }
record "Second" { type = 2, since = 2, doc = "x", { "a", u8 } }
record "Late" { type = 3, since = 5, doc = "x" }
--@ 1
--> Grown old=1 | 01 01
--> First | 02
--! 03 | record Late: version 1 has no such record
--? Second a=1 | version 1 has no such record
--@ 2
--> Grown old=1 new=2 | 01 01 02
--> Second a=1 | 02 01
--@ 5
--> Grown new=2 | 01 02
--> Late | 03
