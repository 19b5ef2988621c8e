format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
record "Float" { type = 1, doc = "x", { "a", f32 }, { "b", f64be } }
--> Float a=0.1 b=-1.5 | 01 cdcccc3d bff8000000000000
--> Float a=0x7fc00001 b=0x7ff0000000000000 | 01 0100c07f 7ff0000000000000
--> Float a=-0 b=1e+100 | 01 00000080 54b249ad2594c37d
--? Float a=1e39 b=0 | the number is too large
