format "t" { language = 1, params = { { "mask", u64 } } }
frame "record" { { "type", u8, tag = true }, body }
group "pair" { { "k", uleb }, { "n", u8 }, { "v", array(i16be), count = "n" } }
group "point" { { "x", u8 }, { "y", u8 } }
record "Numbers" { type = 1, doc = "x", { "n", u8, show = "number" }, { "a", array(uleb), count = "n" },
  { "b", array(u8), count = "n", show = "hex" }, { "c", array(u8), count = 1 } }
record "Pairs" { type = 2, doc = "x", { "n", u64 }, { "pairs", array "pair", count = "n" } }
record "Two" { type = 3, doc = "x", { "a", array "point", count = 1 }, { "b", array "point", count = 1 } }
record "Masked" { type = 4, doc = "x", { "a", array(u8), count = popcount "mask" } }
record "OwnMask" { type = 5, doc = "x", { "m", u8 }, { "a", array(u8), count = popcount "m" } }
--> OwnMask m=129 a=[1,2] | 05 81 0102
--> Numbers n=2 a=[1,300] b=[0xa,0xb] c=[7] | 01 02 01ac02 0a0b 07
--= Numbers n=99 a=[ 1 ] b=[2,] c=[3] | 01 01 01 02 03
--> Pairs\n\tk=1 v=[-1]\n\tk=2 | 02 0200000000000000 0101ffff 0200
--> Two\n\ta: x=1 y=2\n\tb: x=3 y=4 | 03 0102 0304
--! 02 ffffffffffffffff 0100 | the input is truncated
--? Numbers a=[1] c=[1] | field b: its length must be 1
--? Numbers a=[1 2] | expected a comma or ]
--? Numbers a=1 | expected a list
--? Two a=1 | each item of this list takes an indented line
--? Two\n\tc: x=1 | it has no list called c
--@ 0 5
--> Masked a=[1,2] | 04 0102
--? Masked a=[1] | its length must be 2
