format "t" { language = 1 }
frame "record" {
  region { { "type", u8, tag = true }, { "whole", u16 }, { "used", u16 }, body, len = "whole",
    used = "used", unit = bit },
}
group "in_bytes" { { "whole", u8 }, { "used", u8 },
  region { { "text", bytes, len = rest }, len = "whole", used = "used" } }
group "item" { { "a", u4 }, { "b", u8 } }
record "Items" { type = 1, doc = "x", { "items", array "item", count = rest } }
record "Bytes" { type = 2, doc = "x", { "in", "in_bytes" } }
--> Items\n\ta=1 b=2 | 01 3800 3400 2100
--> Items tail="ab"\n\ta=1 b=2\n\ta=3 b=4 | 01 5000 4000 213004 6162
--> Bytes in.text="a" in.tail="bc" | 02 5000 5000 03 01 616263
--! 01 2800 3000 | field used: 48 is more than the whole length
--! 01 2900 2800 00 | field whole: 41 bits are not a whole number of bytes
--! 01 3800 3200 2100 | field used: the contents take 52 bits, which is more
