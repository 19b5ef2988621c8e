format "t" { language = 1 }
frame "record" {
  { "type", uleb, tag = true }, { "size", uleb, width = 5, or_shortest = true },
  region { body, len = "size" }, unknown = "keep",
}
group "inner" { { "size", uleb }, region { { "text", bytes, len = rest }, len = "size" } }
record "Outer" { type = 300, doc = "x", { "inner", "inner" }, word(u8) { { "a", 0, 8 } } }
--> Outer inner.text="ab" a=1 | ac02 04 026162 01
--> Outer size_padded=1 a=1 | ac02 8280808000 00 01
--> Outer a=1 verbatim="\xac\x02\x82\x00\x00\x01" | ac02 8200 00 01
