format "t" { language = 1 }
frame "record" { depth = 2,
  word(uleb) { { "wire_type", 0, 3, tag = true, max = 5 }, { "number", 3, 29, tag = true } }, body,
  unknown = {
    when(is("wire_type", 0)) { { "varint", uleb } },
    when(is("wire_type", 2)) { { "size", uleb }, { "data", bytes, len = "size" } },
  },
}
record "Count" { number = 16, wire_type = 0, doc = "x", { "n", uleb } }
record "Child" { number = 2, wire_type = 2, doc = "x", { "size", uleb },
  region { { "fields", array "record", count = rest }, len = "size" } }
--> Count n=1 | 8001 01
--> Child\n\tCount n=1\n\tChild | 12 05 800101 1200
--> UnknownRecord wire_type=0 number=3 varint=300 | 18 ac02
--> UnknownRecord wire_type=2 number=16 data="ab" | 8201 02 6162
--! 1e | field wire_type: it is above the limit of 5
--! 12 06 12 04 12 02 1200 | it nests deeper than the limit of 2
--! 12 05 12 03 1800 80 | offset 6: record UnknownRecord
