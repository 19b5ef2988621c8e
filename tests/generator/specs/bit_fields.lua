format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
group "pair" { { "a", u3 }, { "b", u3 } }
record "Little" { type = 1, doc = "x", { "a", u5 }, { "b", u27 } }
record "Big" { type = 2, doc = "x", { "a", u5be }, { "b", u27be } }
record "Signed" { type = 3, doc = "x", { "a", i4 }, { "b", i12 } }
record "Askew" { type = 4, doc = "x", { "a", u4 }, { "b", u64 }, { "c", f32 } }
record "ThenText" { type = 5, doc = "x", { "a", u1 }, { "text", bytes, nul = true } }
record "Items" { type = 6, doc = "x", { "n", u2 }, { "a", array(u3), count = "n" }, { "p", array "pair", count = 2 } }
record "Three" { type = 7, doc = "x", { "a", u24 }, { "b", u24be } }
--> Little a=1 b=2 | 01 41000000
--> Big a=1 b=2 | 02 08000002
--> Signed a=-1 b=-2 | 03 efff
--> Askew a=1 b=2 c=1 | 04 2100000000000000 000000f803
--> ThenText a=1 text="a" | 05 01 6100
--> ThenText a=1 text="a" verbatim="\x05\x03a\x00" | 05 03 6100
--> Items a=[1,7]\n\ta=1 b=2\n\ta=3 b=4 | 06 e6 d108
--> Three a=1 b=1 | 07 010000 000001
--? Little a=32 b=0 | the range is 0 to 31
--! 01 410000 | field b: the input is truncated
