-- Keywords of C and C++, the generator's own variable names, and text that would end a comment.
format "t" { language = 1, doc = "*/ #error injected /* ??/", label = 'a"\\??/%s' }
enum "int" { doc = "*/ bad", NULL = 1, errno = 2 }
frame "record" { doc = "ends in a backslash \\", { "switch", u8, tag = true }, body }
record "If" { switch = 1, doc = "*/ int injected; /*/ ${x} %1 tml_t { ( \"",
  { "class", u8, enum = "int", doc = "??/" }, { "in", u8 }, { "r", u8 }, { "start", u8 }, { "unix", u8 },
  { "out", bytes, len = "in" }, { "params", bytes, len = "r" }, { "length", bytes, len = "start" } }
--> If class=errno unix=1 out="a" | 01 02 010000 01 61
