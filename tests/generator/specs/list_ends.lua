format "t" { language = 1 }
frame "record" { region { { "type", u8, tag = true }, { "size", u8 }, body, len = "size" } }
group "option" { ends_list = is("code", 0), { "code", u8 }, { "value", u8 } }
group "piece" { ends_list = lacks("bits", 128), { "bits", u8 } }
record "Options" { type = 1, doc = "x", { "options", array "option", count = rest } }
record "Pieces" { type = 2, doc = "x", { "pieces", array "piece", count = rest } }
--> Options\n\tcode=1 value=2 | 01 04 0102
--> Options tail="abc"\n\tcode=1 value=2\n\tcode=0 value=0 | 01 09 0102 0000 616263
--> Pieces tail="a"\n\tbits=129\n\tbits=2 | 02 05 81 02 61
--? Options\n\tcode=0 value=0\n\tcode=1 value=2 | an item follows the one that ends the list
--! 01 05 0102 01 | field value: it runs past the end of its record
