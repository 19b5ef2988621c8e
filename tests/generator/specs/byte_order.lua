format "t" { language = 1, byte_order = "either", file = "record" }
frame "record" { region { { "type", u16, tag = true }, { "size", u16 }, body, len = "size" } }
record "Section" { type = 0x0a0a, sets_order = true, doc = "x", { "magic", u16, is = 0x1a2b },
  { "a", array(u16), count = rest } }
record "Numbers" { type = 1, doc = "x", { "a", u32 }, { "net", u16be },
  word(u16) { { "low", 0, 4 } }, { "b", u4 }, { "c", u12 } }
--> Section a=[1] | 0a0a 0800 2b1a 0100
--> Numbers a=1 net=2 low=3 b=4 c=5 | 0100 0e00 01000000 0002 0300 5400
--> Section big_endian=1 a=[1] | 0a0a 0008 1a2b 0001
--> Numbers a=1 net=2 low=3 b=4 c=5 | 0001 000e 00000001 0002 0003 4005
--> Section | 0a0a 0600 2b1a
--! 0a0a 0600 2b2b | its magic is wrong in both byte orders
