format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
frame "value" { { "kind", u8, tag = true }, { "name", u8 }, body }
group "shared" { { "dt", uleb, common = true } }
record "Int" { frame = "value", kind = 1, doc = "x", { "v", zigzag } }
record "Nothing" { frame = "value", kind = 2, doc = "x", { "check", u8, is = 170 } }
record "Event" { type = 1, doc = "x", use "shared", { "n", u8 }, { "values", array "value", count = "n" } }
record "Tick" { type = 2, doc = "x", use "shared" }
--> Event dt=1\n\tInt name=7 v=-1\n\tNothing name=8 | 01 01 02 010701 0208aa
--> Tick dt=3 | 02 03
--> Event dt=1 verbatim="\x01\x01\x01\x01\a\x80\x00"\n\tInt name=7 v=0 | 01 01 01 01078000
--! 01 01 01 020800 | offset 3: record Nothing, field check: it must be 170
--? Event dt=1\n\tname=1 | expected the name of a record
