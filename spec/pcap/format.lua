-- The capture files of libpcap, in the byte order of the machine that wrote them. See the IETF's
-- draft-ietf-opsawg-pcap.
format "pcap" { language = 1, doc = "Packet captures in libpcap's format.",
  byte_order = "either", file = "record",
  header = { sets_order = true,
    word(u32) { { "magic", 16, 16, is = 0xA1B2 }, { "variant", 0, 16, enum = "variant" } },
    { "major", u16, is = 2 }, { "minor", u16 },
    { "zone", i32, optional = true, doc = "Once the offset from UTC, and now 0." },
    { "accuracy", u32, optional = true, doc = "Always 0." },
    { "snap_length", u32, doc = "The most bytes that were kept of a packet." },
    word(u32) {
      { "link_type", 0, 16, enum = "link" },
      { "link_reserved", 16, 10, optional = true },
      { "has_fcs_length", 26, 1, optional = true },
      { "reserved", 27, 1, optional = true },
      { "fcs_length", 28, 4, optional = true, doc = "The 16-bit words of checksum that end each packet." } } } }

enum "variant" { doc = "The low half of the magic number. Modified is Alexey Kuznetzov's libpcap.",
  Microseconds = 0xC3D4, Nanoseconds = 0x3C4D, Modified = 0xCD34 }

enum "link" { doc = "The common link types.",
  Null = 0, Ethernet = 1, Ppp = 9, Raw = 101, Ieee80211 = 105, Loop = 108, LinuxSll = 113,
  Ieee80211Radiotap = 127, UsbLinuxMmapped = 220, Ipv4 = 228, Ipv6 = 229, LinuxSll2 = 276 }

frame "record" { body }

record "Packet" { doc = "A packet, or its first bytes.",
  { "seconds", u32, sets = "seconds", hidden = true, doc = "Since 1970, UTC." },
  { "fraction", u32, sets = "fraction", max = 999999999, doc = "In the variant's unit." },
  { "captured_length", u32, max = 0x8000000 },
  { "length", u32, doc = "Of the whole packet." },
  when(is("variant", "Modified")) {
    { "interface", u32 }, { "protocol", u16 }, { "packet_type", u8 }, { "padding", u8, means = "reserved" } },
  { "data", bytes, len = "captured_length", holds = "payload" } }

clock "fraction" { seconds = running "seconds",
  rate = first { when(is("variant", "Nanoseconds")) { 1000000000 },
                 when(is("variant", "Microseconds", "Modified")) { 1000000 } } }

timeline "Packet" { Instant { args = { wire "length", wire "captured_length" } } }
