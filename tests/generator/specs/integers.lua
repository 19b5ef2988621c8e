format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
record "Little" { type = 1, doc = "x", { "a", u8 }, { "b", u16 }, { "c", u32 }, { "d", u64 } }
record "Big" { type = 2, doc = "x", { "b", u16be }, { "c", u32be }, { "d", u64be } }
record "Signed" { type = 3, doc = "x", { "a", i8 }, { "b", i16be }, { "c", i32 }, { "d", i64 } }
--> Little a=1 b=515 c=67438087 d=1 | 01 01 0302 07060504 0100000000000000
--> Big b=515 c=67438087 d=1 | 02 0203 04050607 0000000000000001
--> Signed a=-128 b=-2 c=-3 d=-9223372036854775808 | 03 80 fffe fdffffff 0000000000000080
--! 04 | no record has the number 4
--! 01 01 03 | field b: the input is truncated
--? Little a=256 b=0 c=0 d=0 | 1:10: record Little, field a: the range is 0 to 255
--? Signed a=-129 b=0 c=0 d=0 | the range is -128 to 127
--? Little a=1 b=2 c=3 | field d: it is missing
--? Little a=1 a=1 | it is given twice
--? Little e=1 | it has no field e
--? Huge | no record is called Huge
--? Little a=1 b=2 c=3 d=18446744073709551616 | the range is 0 to 18446744073709551615
--? Little a=1.5 | expected a whole number
--? Little a 1 | expected field=value
--? Big b=1 c=2 d=3\n\tBig b=1 c=2 d=3 | 2:2: record Big: this line is indented
