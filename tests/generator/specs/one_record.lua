format "t" { language = 1, file = "record" }
frame "record" { region { body, len = rest } }
record "All" { doc = "x", { "a", array(u16), count = rest } }
--> All a=[1,2] | 0100 0200
