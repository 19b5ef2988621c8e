/* Field numbers are those of pprof's profile.proto. */
#include "tests/export/message.h"
#include "toolkit/export/profile/pprof_builder.h"

static tml_bytes finish_profile(export *run) {
  return shell_ok("gzip -dc %s", write_scratch("profile.gz", finish_export(run))).out;
}

static void put_string(tml_sink *text, tml_bytes profile, tml_bytes message, unsigned number) {
  tml_put(text, field_at(profile, 6, field_of(message, number).value).bytes);
}

static tml_bytes find_by_id(tml_bytes profile, unsigned number, uint64_t id) {
  for (proto_field found; next_field(&profile, &found);)
    if (found.number == number && field_of(found.bytes, 1).value == id)
      return found.bytes;
  ck_abort_msg("nothing has the id %d", (int)id);
}

static void put_location(tml_sink *text, tml_bytes profile, uint64_t id) {
  tml_bytes location = find_by_id(profile, 4, id), line = field_of(location, 4).bytes;
  tml_bytes function = find_by_id(profile, 5, field_of(line, 1).value);
  find_by_id(profile, 3, field_of(location, 2).value);
  put_string(text, profile, function, 2);
  tml_put_format(text, "@%x(", (unsigned)field_of(location, 3).value);
  put_string(text, profile, function, 4);
  tml_put_format(text, ":%d) ", (int)field_of(line, 2).value);
}

static void put_sample(tml_sink *text, tml_bytes profile, tml_bytes sample) {
  for (tml_bytes ids = field_of(sample, 1).bytes; ids.size;)
    put_location(text, profile, next_varint(&ids));
  for (tml_bytes values = field_of(sample, 2).bytes; values.size; tml_put_char(text, ' '))
    tml_put_unsigned(text, next_varint(&values));
  for (size_t i = 0; i < count_fields(sample, 3); i++) {
    put_string(text, profile, field_at(sample, 3, i).bytes, 1);
    tml_put_char(text, '=');
    put_string(text, profile, field_at(sample, 3, i).bytes, 2);
    tml_put_char(text, ' ');
  }
}

/* The columns, and then the samples, each followed by a bar. */
static tml_bytes describe(tml_bytes profile) {
  tml_sink text = {0};
  tml_bytes rest = profile;
  for (proto_field found; next_field(&rest, &found);) {
    if (found.number == 1) {
      put_string(&text, profile, found.bytes, 1);
      tml_put_char(&text, '/');
      put_string(&text, profile, found.bytes, 2);
    } else if (found.number == 2) {
      put_sample(&text, profile, found.bytes);
    }
    tml_put_text(&text, found.number <= 2 ? "|" : "");
  }
  return keep_sink(&text);
}

static tml_event sample_of(const char *name, uint32_t stack, uint64_t weight) {
  return (tml_event){TML_EVENT_SAMPLE, .name = tml_text(name), .stack = stack, .weight = weight};
}

TEST(samples_of_one_stack_are_summed_and_list_the_leaf_first) {
  export run;
  start_export(&run, tml_pprof_exporter_open, TML_PROFILE_CPU);
  feed(&run, sample_of("cycles", stack_of(&run, "read main"), 10));
  feed(&run, sample_of("cycles", stack_of(&run, "write main"), 20));
  feed(&run, sample_of("cycles", stack_of(&run, "read main"), 5));
  tml_bytes profile = finish_profile(&run);
  ASSERT_BYTES(describe(profile), TML_TEXT("samples/count|cycles/count|"
                                           "read@100(f.c:1) main@101(f.c:2) 2 15 |"
                                           "write@100(f.c:1) main@101(f.c:2) 1 20 |"));
  ck_assert_uint_eq(field_of(profile, 6).bytes.size, 0);
  ck_assert_uint_eq(count_fields(profile, 4), 3);
  ck_assert_uint_eq(field_of(profile, 9).value, 9000);
  ck_assert_uint_eq(field_of(profile, 10).value, 4000);
}

TEST(each_kind_of_sample_has_its_own_column) {
  export run;
  start_export(&run, tml_pprof_exporter_open, TML_PROFILE_CPU);
  feed(&run, sample_of("cycles", 0, 10));
  feed(&run, sample_of("faults", 0, UINT64_MAX));
  tml_bytes profile = finish_profile(&run);
  ASSERT_BYTES(
      describe(profile),
      TML_TEXT("samples/count|cycles/count|faults/count|1 10 0 |1 0 9223372036854775807 |"));
  ASSERT_BYTES(field_at(profile, 6, field_of(profile, 14).value).bytes, TML_TEXT("cycles"));
}

TEST(labels_keep_samples_apart) {
  export run;
  start_export(&run, tml_pprof_exporter_open, TML_PROFILE_CPU);
  tml_arg labels[] = {ARG("goroutine", UINT, number, 7), TEXT_ARG("region", "r"),
                      ARG("nice", INT, integer, -5), ARG("load", DOUBLE, real, 0.5)};
  feed(&run, (tml_event){TML_EVENT_SAMPLE, ARGS(labels), .weight = 2});
  feed(&run, (tml_event){TML_EVENT_SAMPLE, .weight = 3});
  ASSERT_BYTES(describe(finish_profile(&run)),
               TML_TEXT("samples/count|events/count|1 2 goroutine=7 region=r nice=-5 |1 3 |"));
  ck_assert_uint_eq(tml_losses_count(&run.losses, "labels of a type that pprof does not have"), 1);
}

TEST(an_empty_delay_profile_has_the_columns_of_gos_and_says_that_it_is_empty) {
  export run;
  start_export(&run, tml_pprof_exporter_open, TML_PROFILE_NET);
  ASSERT_BYTES(describe(finish_profile(&run)), TML_TEXT("contentions/count|delay/nanoseconds|"));
  ASSERT_CONTAINS(run.losses.entries[0].reason, "empty profile");
}

TEST(too_many_kinds_of_sample_are_refused) {
  export run;
  start_export(&run, tml_pprof_exporter_open, TML_PROFILE_CPU);
  for (int i = 0; i < TML_PPROF_MAX_MEASURES; i++)
    feed(&run, sample_of(text_of("event %d", i), 0, 1));
  tml_event last = sample_of("one more", 0, 1);
  ck_assert_int_eq(tml_emit(run.exporter, &last, &run.error), TML_INVALID);
  ASSERT_CONTAINS(run.error.message, "at most 256 kinds");
  tml_consumer_close(run.exporter);
}

TEST(no_two_columns_have_one_name) {
  export run;
  start_export(&run, tml_pprof_exporter_open, TML_PROFILE_CPU);
  feed(&run, sample_of("samples", 0, 1));
  feed(&run,
       (tml_event){TML_EVENT_SAMPLE, .name = TML_TEXT("samples"), .category = TML_TEXT("bytes")});
  ASSERT_CONTAINS((const char *)describe(finish_profile(&run)).data,
                  "samples/count|samples_2/count|samples_3/bytes|");
}

TEST(a_native_frame_lies_in_a_mapping_with_those_inlined_there) {
  export run;
  start_export(&run, tml_pprof_exporter_open, TML_PROFILE_CPU);
  feed(&run, sample_of("cycles", mapped_stack(&run), 1));
  tml_bytes profile = finish_profile(&run), location = field_of(profile, 4).bytes;
  ASSERT_CONTAINS((const char *)describe(profile).data, "|inlined@401040(f.h:7) 1 1 |");
  ck_assert_uint_eq(count_fields(location, 4), 2);
  tml_bytes mapping = find_by_id(profile, 3, field_of(location, 2).value);
  ck_assert_uint_eq(field_of(mapping, 2).value, 0x401000);
  ck_assert_uint_eq(field_of(mapping, 3).value, 0x402000);
  ck_assert_uint_eq(field_of(mapping, 4).value, 0x2000);
  ASSERT_BYTES(field_at(profile, 6, field_of(mapping, 5).value).bytes, TML_TEXT("/bin/app"));
  ASSERT_BYTES(field_at(profile, 6, field_of(mapping, 6).value).bytes, TML_TEXT("01fe"));
}

TEST(spans_go_to_pprof_by_self_time_with_the_labels_of_their_thread) {
  tml_bytes profile =
      shell_ok("tracemill convert %s --tid 3 --to pprof -o - | gzip -d", write_spans()).out;
  ASSERT_BYTES(describe(profile),
               TML_TEXT("spans/count|self/nanoseconds|write@0(:0) 1 7000 pid=1 tid=3 comm=disk |"));
}
