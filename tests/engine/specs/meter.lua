-- As little as a spec can say: no header, no tag and no rows. The time is seconds and a fraction.
format "meter" { language = 1, file = "record" }
frame "record" { body }
clock "millis" { rate = 1000, seconds = running "seconds" }
record "Reading" { doc = "One measurement.", { "seconds", u32, sets = "seconds" },
  { "millis", u16, sets = "millis" }, { "volts", f64 }, { "celsius", i8, shown_as = '"°C"' },
  { "rows", u8 }, { "grid", array "row", count = "rows" } }
group "row" { { "cells", array(u8), count = 2, shown_as = "[]" } }
