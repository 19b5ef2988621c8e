-- The arguments of events and objects.
frame "arg" {
  doc = "A named value.",
  region {
    word(u64) {
      { "type", 0, 4, tag = true },
      { "words", 4, 12 },
      use "string_ref" { name = "name", offset = 16 },
    },
    use "inline" { name = "name" },
    body,
    len = "words",
    unit = 8,
  },
  unknown = "keep",
}

record "NullArg" { frame = "arg", type = 0, doc = "A name alone." }
record "Int32Arg" { frame = "arg", type = 1, doc = "A signed 32-bit integer.",
  head = { { "value", 32, 32, signed = true } } }
record "Uint32Arg" { frame = "arg", type = 2, doc = "An unsigned 32-bit integer.",
  head = { { "value", 32, 32 } } }
record "Int64Arg" { frame = "arg", type = 3, doc = "A signed 64-bit integer.", { "value", i64 } }
record "Uint64Arg" { frame = "arg", type = 4, doc = "An unsigned 64-bit integer.",
  { "value", u64 } }
record "DoubleArg" { frame = "arg", type = 5, doc = "A floating-point number.", { "value", f64 } }
record "StringArg" { frame = "arg", type = 6, doc = "A string.",
  head = { use "string_ref" { name = "value", offset = 32 } }, use "inline" { name = "value" } }
record "PointerArg" { frame = "arg", type = 7, doc = "An address in the traced process.",
  { "value", u64, holds = "address" } }
record "KoidArg" { frame = "arg", type = 8, doc = "The id of a kernel object.", { "value", u64 } }
record "BoolArg" { frame = "arg", type = 9, doc = "True or false.", head = { { "value", 32, 1 } } }
record "BlobArg" { frame = "arg", type = 10, doc = "Raw bytes.",
  head = { { "size", 32, 32 } },
  { "value", bytes, len = "size", align = 8, holds = "payload" } }
