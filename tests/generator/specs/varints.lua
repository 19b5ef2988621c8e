format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
record "Plain" { type = 1, doc = "x", { "a", uleb }, { "b", zigzag } }
record "Padded" { type = 2, doc = "x", { "a", uleb, width = 3, max = 70000 } }
--> Plain a=300 b=-65 | 01 ac02 8101
--> Plain a=18446744073709551615 b=1 | 01 ffffffffffffffffff01 02
--> Padded a=1 | 02 818000
--> Plain a=1 b=0 verbatim="\x01\x81\x00\x00" | 01 8100 00
--> Padded a=1 verbatim="\x02\x01" | 02 01
--= Plain a=2 b=0 verbatim="\x01\x81\x00\x00" | 01 02 00
--! 01 ffffffffffffffffff02 00 | the varint does not fit in 64 bits
--! 02 ffff7f | it is above the limit of 70000
