-- pcapng: sections of blocks. Each section has its own byte order. See the IETF's
-- draft-ietf-opsawg-pcapng.
format "pcapng" { language = 1, doc = "Packet captures in the pcapng format.",
  byte_order = "either", file = "block" }

frame "block" { unknown = "keep",
  region { len = "total_length",
    { "type", u32, tag = true }, { "total_length", u32 },
    body,
    { "total_length_again", u32, repeats = "total_length", from_end = true } } }

-- Most blocks end in options: see options.lua.
group "options" { takes = { "of" }, { "options", array "{of}", count = rest } }

group "timestamp" { doc = "In the units of the interface's if_tsresol, since 1970.",
  { "timestamp_high", u32 }, { "timestamp_low", u32 } }

group "packet" {
  use "timestamp", { "captured_length", u32 }, { "length", u32, doc = "Of the whole packet." },
  { "data", bytes, len = "captured_length", align = 4, holds = "payload" },
  use "options" { of = "packet_option" } }

record "SectionHeader" { type = 0x0A0D0D0A, sets_order = true,
  doc = "Starts a section, and gives its byte order.",
  { "byte_order_magic", u32, is = 0x1A2B3C4D },
  { "major", u16 }, { "minor", u16 },
  { "section_length", i64, doc = "The bytes of the section's other blocks, or -1. An edit does not change it." },
  use "options" { of = "section_option" } }

record "InterfaceDescription" { type = 1, doc = "Describes the section's next interface. They count from 0.",
  { "link_type", u16 }, { "reserved", u16, means = "reserved" }, { "snap_length", u32 },
  use "options" { of = "interface_option" } }

record "ObsoletePacket" { type = 2, doc = "A packet, as the first drafts had it.",
  { "interface", u16 }, { "drops", u16 }, use "packet" }

record "SimplePacket" { type = 3, doc = "A packet of interface 0, with no time.",
  { "length", u32, doc = "Of the whole packet." },
  { "data", bytes, len = rest, holds = "payload",
    doc = "With its padding: the block does not say where that starts." } }

record "NameResolution" { type = 4, doc = "The names of addresses, and then options.",
  { "entries", array "name_entry", count = rest } }

record "InterfaceStatistics" { type = 5, doc = "An interface's counters.",
  { "interface", u32 }, use "timestamp", use "options" { of = "statistics_option" } }

record "EnhancedPacket" { type = 6, doc = "A packet.", { "interface", u32 }, use "packet" }

record "JournalExport" { type = 9, doc = "An entry of systemd's journal.",
  { "entry", bytes, len = rest, holds = "user" } }

record "DecryptionSecrets" { type = 10, doc = "Keys that decrypt the packets.",
  { "secrets_type", u32, show = "hex" }, { "secrets_length", u32 },
  { "secrets", bytes, len = "secrets_length", align = 4, holds = "payload" },
  use "options" { of = "common_option" } }

group "custom" { { "enterprise", u32, doc = "The vendor's number at IANA." },
  { "data", bytes, len = rest, holds = "payload", doc = "Its padding and options too." } }

record "Custom" { type = 0x00000BAD, doc = "A vendor's block.", use "custom" }
record "CustomUncopied" { type = 0x40000BAD, doc = "A vendor's block that editors should drop.", use "custom" }
