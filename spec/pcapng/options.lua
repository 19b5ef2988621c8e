-- An option is a code, a length and a value, padded to 4 bytes that the length leaves out. Each
-- block has its own codes. Numbers have fields of their own; any other value is `value`.
group "option" { takes = { "codes", "numbers" },
  { "code", u16, enum = "{codes}" }, { "length", u16 },
  region { len = "length", use "{numbers}", { "value", bytes, len = rest } },
  align(4) }

group "no_numbers" {}

enum "common_code" { opt_endofopt = 0, opt_comment = 1 }
group "common_option" { ends_list = is("code", "opt_endofopt"),
  use "option" { codes = "common_code", numbers = "no_numbers" } }

enum "section_code" { opt_endofopt = 0, opt_comment = 1, shb_hardware = 2, shb_os = 3, shb_userappl = 4 }
group "section_option" { ends_list = is("code", "opt_endofopt"),
  use "option" { codes = "section_code", numbers = "no_numbers" } }

enum "interface_code" { opt_endofopt = 0, opt_comment = 1,
  if_name = 2, if_description = 3, if_IPv4addr = 4, if_IPv6addr = 5, if_MACaddr = 6, if_EUIaddr = 7,
  if_speed = 8, if_tsresol = 9, if_tzone = 10, if_filter = 11, if_os = 12, if_fcslen = 13,
  if_tsoffset = 14, if_hardware = 15, if_txspeed = 16, if_rxspeed = 17, if_iana_tzname = 18 }
group "interface_numbers" {
  { "bits_a_second", u64, when = is("code", "if_speed", "if_txspeed", "if_rxspeed") },
  { "resolution", u8, when = is("code", "if_tsresol"),
    doc = "A tick is 10 to the minus this seconds; with the top bit set, 2 to the minus the rest." },
  { "fcs_length", u8, when = is("code", "if_fcslen") },
  { "seconds", i64, when = is("code", "if_tsoffset") } }
group "interface_option" { ends_list = is("code", "opt_endofopt"),
  use "option" { codes = "interface_code", numbers = "interface_numbers" } }

enum "packet_code" { opt_endofopt = 0, opt_comment = 1,
  epb_flags = 2, epb_hash = 3, epb_dropcount = 4, epb_packetid = 5, epb_queue = 6, epb_verdict = 7,
  epb_processid_threadid = 8 }
group "packet_numbers" {
  { "flags", u32, show = "hex", when = is("code", "epb_flags") },
  { "count", u64, when = is("code", "epb_dropcount") },
  { "id", u64, when = is("code", "epb_packetid") },
  { "queue", u32, when = is("code", "epb_queue") },
  when(is("code", "epb_processid_threadid")) { { "process", u32 }, { "thread", u32 } } }
group "packet_option" { ends_list = is("code", "opt_endofopt"),
  use "option" { codes = "packet_code", numbers = "packet_numbers" } }

enum "statistics_code" { opt_endofopt = 0, opt_comment = 1,
  isb_starttime = 2, isb_endtime = 3, isb_ifrecv = 4, isb_ifdrop = 5, isb_filteraccept = 6,
  isb_osdrop = 7, isb_usrdeliv = 8 }
group "statistics_numbers" {
  when(is("code", "isb_starttime", "isb_endtime")) { use "timestamp" },
  { "count", u64,
    when = is("code", "isb_ifrecv", "isb_ifdrop", "isb_filteraccept", "isb_osdrop", "isb_usrdeliv") } }
group "statistics_option" { ends_list = is("code", "opt_endofopt"),
  use "option" { codes = "statistics_code", numbers = "statistics_numbers" } }

-- Name records have the layout of options, so one list holds both.
group "name_entry" {
  { "code", u16, doc = "1 for IPv4 and 2 for IPv6. After the first 0, the code of an option." },
  { "length", u16 }, { "value", bytes, len = "length", align = 4, holds = "payload" } }
