/* The generated decoders: what decodes must encode to the same bytes, directly and through text.
 * An input starts with the params, and with a byte that chooses the version and the type. */
#include "tests/fuzz/targets.h"

#include "generated/fxt/fxt.h"
#include "generated/go1/go1.h"
#include "generated/go2/go2.h"
#include "generated/jobs/jobs.h"
#include "generated/perf/perf.h"
#include "runtime/text.h"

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

static void require_encodes_as(const tml_type *type, const void *params, const void *record,
                               tml_bytes wire) {
  tml_writer out = tml_writer_of(malloc(wire.size + 1), wire.size);
  fuzz_require(type->encode(&out, params, record) == TML_OK, "what decodes also encodes");
  fuzz_require(tml_bytes_equal(tml_written(&out), wire), "it encodes to the same bytes");
  free(out.data);
}

static void require_text_encodes_as(const tml_type *type, const void *params, const void *record,
                                    tml_bytes wire) {
  tml_sink text = {0};
  tml_print(&text, type, params, record);
  tml_source source = tml_source_of_bytes(tml_sink_bytes(&text));
  tml_parser parser = tml_parser_of(&source);
  tml_any parsed;
  tml_error error;
  fuzz_require(tml_parser_next(&parser, &error) == TML_OK &&
                   tml_parser_read(&parser, type, params, &parsed, &error) == TML_OK,
               "what is printed also parses");
  require_encodes_as(type, params, &parsed, wire);
  tml_parser_free(&parser);
  tml_sink_free(&text);
}

/* `after` has decoded the first record of `run`, or has failed to. */
static void require_same_in_a_run(const tml_type *type, const void *params, const void *record,
                                  const tml_reader *after, tml_bytes run) {
  tml_reader in = tml_reader_of(run);
  tml_any again;
  size_t size, count = type->decode_many(&in, params, &again, &size, 1);
  bool is_usual = tml_reader_ok(after) && !after->odd && !tml_layout_of(type, record)->outer;
  fuzz_require(count == is_usual, "a run takes exactly the usual records");
  fuzz_require(!count || (in.at == after->at && tml_equal(type, params, &again, record)),
               "a run gives the same record");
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
  tml_any params = {0}, record;
  if (format == &tml_perf_format)
    read_perf_params(&in, &params);
  uint8_t choice = tml_read_u8(&in, NULL);
  size_t count = 1;
  while (count < TML_COUNT(codecs[0].types) && types[count])
    count++;
  const tml_type *type = types[choice / 4U % count];
  params.which = format->version_count ? format->versions[choice % format->version_count] : 0;

  for (const uint8_t *start = in.at, *end = in.end; start < end; start = in.at) {
    tml_status status = type->decode(&in, &params, &record);
    if (type->decode_many)
      require_same_in_a_run(type, &params, &record, &in,
                            tml_bytes_of(start, (size_t)(end - start)));
    if (status != TML_OK)
      return;
    require_encodes_as(type, &params, &record, tml_bytes_since(&in, start));
    require_text_encodes_as(type, &params, &record, tml_bytes_since(&in, start));
  }
}

bool fuzz_codec(const char *target, tml_bytes input) {
  for (size_t i = 0; i < TML_COUNT(codecs); i++) {
    if (strcmp(target, codecs[i].target) == 0) {
      run_codec(codecs[i].format, codecs[i].types, input);
      return true;
    }
  }
  return false;
}
