/* The generated decoders: what decodes must encode to the same bytes, directly and through text.
 * An input starts with the params, and with a byte that chooses the version, the type and the
 * byte order. */
#include "tests/fuzz/targets.h"

#include "generated/fxt/fxt.h"
#include "generated/go1/go1.h"
#include "generated/go2/go2.h"
#include "generated/jobs/jobs.h"
#include "generated/pcapng/pcapng.h"
#include "generated/perf/perf.h"
#include "generated/perfetto/perfetto.h"
#include "generated/server/server_tracer.h"
#include "runtime/packet.h"
#include "runtime/testing/laws.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
  const char *target;
  const tml_format *format;
  const tml_type *types[4];
} codecs[] = {
    {"decode-go1", &tml_go1_format, {&tml_go1_record_type}},
    {"decode-go2", &tml_go2_format, {&tml_go2_record_type}},
    {"decode-jobs", &tml_jobs_format, {&tml_jobs_record_type}},
    {"decode-fxt", &tml_fxt_format, {&tml_fxt_record_type, &tml_fxt_arg_type}},
    {"decode-pcapng", &tml_pcapng_format, {&tml_pcapng_block_type}},
    {"decode-perfetto", &tml_perfetto_format, {&tml_perfetto_trace_type, &tml_perfetto_event_type}},
    {"decode-perf",
     &tml_perf_format,
     {&tml_perf_record_type, &tml_perf_feature_section_type, &tml_perf_event_attr_type,
      &tml_perf_header_type}},
};

void fuzz_require(bool holds, const char *property) {
  if (!holds) {
    fprintf(stderr, "broken: %s\n", property);
    abort();
  }
}

static void read_perf_params(tml_reader *in, tml_any *any) {
  tml_perf_params params = {.sample_type = tml_read_u32(in, NULL)};
  params.read_format = tml_read_u8(in, NULL);
  params.sample_regs_user = params.sample_regs_intr = tml_read_u8(in, NULL);
  params.feature = tml_read_u8(in, NULL);
  uint64_t bits = tml_read_u8(in, NULL);
  params.branch_sample_type = bits << 16;
  params.sample_id_all = bits & 0x40;
  params.pipe = bits & 0x80;
  memcpy(any, &params, sizeof params);
}

static void run_codec(const tml_format *format, const tml_type *const *types, tml_bytes input) {
  tml_reader in = tml_reader_of(input);
  tml_any params = {0};
  if (format == &tml_perf_format)
    read_perf_params(&in, &params);
  uint8_t choice = tml_read_u8(&in, NULL);
  size_t count = 1;
  while (count < TML_COUNT(codecs[0].types) && types[count])
    count++;
  const tml_type *type = types[choice / 4U % count];
  params.which = format->version_count ? format->versions[choice % format->version_count] : 0;
  if (format->order.size)
    tml_set(&params, format->order, choice >> 7);
  tml_require_laws(type, &params, tml_bytes_of(in.at, tml_left(&in)));
}

/* How many records are no packet and no entry, if the file is whole. Otherwise SIZE_MAX. */
static size_t count_events(tml_bytes input, bool skips_damage) {
  tml_source source = tml_source_of_bytes(input);
  tml_file file = {.format = &tml_server_format, .source = &source};
  tml_packet_search search = {0};
  tml_server_record record;
  tml_error error;
  size_t count = 0;
  tml_status status = TML_OK;
  while (status == TML_OK) {
    if (skips_damage && tml_is_between_packets(&file))
      status = tml_packet_skip_damage(&file, 0, &search, &error);
    if (status == TML_OK && (status = tml_file_next(&file, &record, &error)) == TML_OK)
      count += record.which != TML_SERVER_STRING && !tml_is_packet(file.format, &record);
  }
  fuzz_require(!skips_damage || status != TML_INVALID, "no damage is left between packets");
  return status == TML_END ? count : SIZE_MAX;
}

/* The reader that merges a tracer's packets must lose nothing, and neither must the search. */
static void run_packets(tml_bytes input) {
  tml_source source = tml_source_of_bytes(input);
  tml_server_reader reader;
  tml_server_resolved record;
  tml_error error;
  size_t count = 0, saved = count_events(input, true);
  tml_status status = tml_server_reader_open(&reader, &source, 0, &error);
  while (status == TML_OK && (status = tml_server_reader_next(&reader, &record, &error)) == TML_OK)
    count++;
  tml_server_reader_close(&reader);
  fuzz_require(status != TML_END || (count == count_events(input, false) && count == saved),
               "a whole trace has the same records, however it is read");
}

bool fuzz_codec(const char *target, tml_bytes input) {
  if (strcmp(target, "packets") == 0) {
    run_packets(input);
    return true;
  }
  for (size_t i = 0; i < TML_COUNT(codecs); i++) {
    if (strcmp(target, codecs[i].target) == 0) {
      run_codec(codecs[i].format, codecs[i].types, input);
      return true;
    }
  }
  return false;
}
