-- Perfetto's traces: the protobuf message Trace, of protos/perfetto/trace/. Each message is a frame
-- here, and each of its fields a record. The messages of track events are named, with those of
-- samples and scheduling. Any other field is kept as it is, by its number and its wire type.
format "perfetto" { language = 1, doc = "Perfetto's protobuf traces.", file = "trace" }

enum "wire_type" { Varint = 0, Fixed64 = 1, Len = 2, StartGroup = 3, EndGroup = 4, Fixed32 = 5 }

-- What every field starts with.
group "field" {
  word(uleb) { { "wire", 0, 3, tag = true, enum = "wire_type", max = 5 },
               { "number", 3, 29, tag = true, exported = true } },
  body }

-- Perfetto's writer leaves four bytes for the length of a message that it has yet to write.
group "size" { { "size", uleb, width = 4, or_shortest = true } }

group "any" {
  { "varint", uleb, when = is("wire", "Varint") },
  { "fixed64", u64, when = is("wire", "Fixed64") },
  { "fixed32", u32, when = is("wire", "Fixed32") },
  when(is("wire", "Len")) { use "size", { "bytes", bytes, len = "size" } } }

-- The types of fields. A negative int32 or int64 is its 64 bits, as in protobuf.
group "varint" { { "value", uleb } }
group "fixed64" { { "value", u64 } }
group "double" { { "value", f64 } }
group "string" { use "size", { "value", bytes, len = "size" } }
group "message" { takes = { "of" }, use "size", region { { "fields", array "{of}", count = rest }, len = "size" } }

-- Trace has this one field, so a file with any other is no trace.
frame "trace" { use "field" }
record "TracePacket" { frame = "trace", number = 1, wire = "Len", use "message" { of = "packet" },
  doc = "packet." }
