/* Formats by their first bytes. */
#include "toolkit/io/detect.h"

#include "generated/fxt/fxt.h"
#include "generated/go2/go2.h"
#include "generated/perf/perf.h"

enum { LOOK_AHEAD = 4096 };

/* A header that is cut short counts, so that its reader can say so. */
static bool is_go(tml_bytes start, tml_trace_kind *kind) {
  tml_reader in = tml_reader_of(start);
  uint32_t version = 0;
  tml_status status = tml_header_decode(&tml_go2_format, &in, &version);
  *kind = version < tml_go2_format.versions[0] ? TML_TRACE_GO1 : TML_TRACE_GO2;
  return status != TML_INVALID;
}

static bool is_perf(tml_bytes start) {
  tml_reader in = tml_reader_of(start);
  uint64_t magic = tml_read_u64(&in, NULL);
  return magic == TML_PERF_MAGIC_V2 || magic == TML_PERF_MAGIC_V1 ||
         magic == TML_PERF_MAGIC_V2_SWAPPED || magic == TML_PERF_MAGIC_V1_SWAPPED;
}

/* Older writers leave the magic out. Another record that describes the trace is then enough, and
 * so is a run of any records that are exactly as the format has them. */
static bool is_fxt(tml_bytes start) {
  enum { CONVINCING_RUN = 4 };
  tml_reader in = tml_reader_of(start);
  for (int i = 0; i < CONVINCING_RUN; i++) {
    tml_fxt_record record;
    if (tml_fxt_record_decode(&in, &(tml_fxt_params){0}, &record) != TML_OK || record.tail.size ||
        record.verbatim.size || record.which == TML_FXT_UNKNOWN_RECORD ||
        record.which == TML_FXT_PADDING)
      return false;
    if (record.which == TML_FXT_MAGIC || record.which == TML_FXT_PROVIDER_INFO ||
        record.which == TML_FXT_PROVIDER_SECTION || record.which == TML_FXT_INITIALIZATION)
      return true;
  }
  return true;
}

static tml_bytes skip_space(tml_bytes text) {
  size_t i = tml_starts_with(text, TML_TEXT("\xef\xbb\xbf")) ? 3 : 0;
  while (i < text.size && text.data[i] && strchr(" \t\r\n", text.data[i]))
    i++;
  return tml_bytes_of(text.data + i, text.size - i);
}

static bool is_text(tml_bytes start) {
  for (size_t i = 0; i < start.size && i < 64; i++)
    if (start.data[i] < ' ' && start.data[i] != '\t' && start.data[i] != '\r' &&
        start.data[i] != '\n')
      return false;
  return true;
}

/* Both are protobuf messages. A Perfetto trace is field 1 again and again, each a packet. A profile
 * has other fields, and its field 1 is a short pair of string ids. */
static const char *name_protobuf(tml_bytes start) {
  tml_reader in = tml_reader_of(start);
  unsigned fields = 0, packets = 0;
  for (; fields < 16 && tml_left(&in); fields++) {
    uint64_t key = tml_read_uleb(&in, NULL), value = tml_read_uleb(&in, NULL);
    if (key < 8 || key >= 16 * 8 || ((key & 7) != 0 && (key & 7) != 2))
      return NULL;
    packets += key == 0x0a;
    if ((key & 7) == 2)
      tml_read_bytes(&in, NULL, value);
  }
  if (!tml_reader_ok(&in) && start.size < LOOK_AHEAD)
    return NULL;
  if (packets == fields)
    return "this is a Perfetto trace, which tracemill writes but does not read";
  return fields >= 3 ? "this is a pprof profile, which holds totals and is no trace" : NULL;
}

static const char *name_stranger(tml_bytes start) {
  tml_bytes text = skip_space(start);
  if (tml_starts_with(start, TML_TEXT("\xff\xfe")) || tml_starts_with(start, TML_TEXT("\xfe\xff")))
    return "this is UTF-16 text; save it as UTF-8";
  if (tml_starts_with(start, TML_TEXT("\x00\x16\x54\x78\x46\x04\x00\x10")))
    return "this is a big-endian FXT trace, which is not supported";
  if (tml_starts_with(start, tml_go2_format.header.prefix))
    return "this is a Go trace from before Go 1.10, which is not supported, or its header is "
           "damaged";
  if (tml_starts_with(text, TML_TEXT("Trace ")) || tml_starts_with(text, TML_TEXT("-- ")))
    return "this is a trace as text; `tracemill assemble` turns it into one";
  const char *protobuf = is_text(start) ? NULL : name_protobuf(start);
  return protobuf ? protobuf : "this is no Go trace, perf.data, FXT or Chrome JSON file";
}

tml_status tml_detect(tml_source *source, tml_trace_kind *kind, tml_error *error) {
  tml_status status = tml_source_need(source, LOOK_AHEAD, error);
  tml_bytes start = tml_source_window(source), text = skip_space(start);
  if (status == TML_END)
    return tml_fail(error, TML_INVALID, 0, "the file is empty");
  if (status != TML_OK && (status != TML_TRUNCATED || !start.size))
    return status;

  if (is_go(start, kind))
    return TML_OK;
  if (is_perf(start))
    *kind = TML_TRACE_PERF;
  else if (is_fxt(start))
    *kind = TML_TRACE_FXT;
  else if (text.size && (text.data[0] == '[' || text.data[0] == '{') &&
           (text.data == start.data || is_text(start)))
    *kind = TML_TRACE_JSON;
  else
    return tml_fail(error, TML_INVALID, 0, "%s", name_stranger(start));
  return TML_OK;
}
