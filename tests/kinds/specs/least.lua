-- No version, context, fact, table, choice or detail.
format "t" { language = 1 }
frame "record" { { "type", u8, tag = true }, body }
record "Tick" { type = 1, doc = "x" }

events "ev" { quick = true }
kind "Tick" {}
map "Tick" { stateless = true, Tick {} }
