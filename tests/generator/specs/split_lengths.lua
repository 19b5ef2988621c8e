format "t" { language = 1 }
frame "record" {
  region {
    word(u8) { { "type", 0, 2, tag = true }, { "low", 2, 2 }, { "high", 4, 4, when = is("type", 3) } },
    body, len = { "low", "high" },
  },
  unknown = "keep",
}
record "Short" { type = 1, doc = "x", { "a", bytes, len = rest } }
record "Long" { type = 3, doc = "x", { "a", bytes, len = rest } }
--> Short a="ab" | 0d 6162
--> Long a="abcd" | 17 61626364
--> UnknownRecord type=2 spare=0xf0 | f6
--? Short a="abc" | field low: it is above the limit of 3
--? UnknownRecord type=2 spare=1 | it has bits that belong to other fields
