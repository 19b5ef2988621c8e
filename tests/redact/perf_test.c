/* Redacting perf.data. */
#include "tests/redact/helpers.h"

/* Samples have IP, TID, TIME, CALLCHAIN, RAW, REGS_USER and STACK_USER. */
#define ATTR(type, flags, clock)                                                                   \
  "attr.type=" type " attr.config=7 attr.period=1 attr.sample_type=0x3427 attr.read_format=0x0 "   \
  "attr.flags=" flags " attr.wakeup=0 attr.bp_type=0 attr.config1=0x0 attr.extensions=3 "          \
  "attr.config2=0x0 attr.branch_sample_type=0x0 attr.sample_regs_user=0x3 "                        \
  "attr.sample_stack_user=8 attr.clockid=" clock
#define PLAIN ATTR("SOFTWARE", "0x40000", "0")
#define PROBE ATTR("TRACEPOINT", "0x40000", "0")
#define DATED ATTR("SOFTWARE", "0x2040000", "0")

#define AT(time) " sample_id.pid=1 sample_id.tid=1 sample_id.time=" time "\n"

/* The sample comes before its mapping, as it may when they are on different CPUs. */
#define RECORDS                                                                                    \
  "COMM misc=0x0 pid=1 tid=1 name=\"secret-server\"" AT(                                           \
      "0") "SAMPLE misc=0x2 ip=0x401234 pid=1 tid=1 time=1700000000000000500 "                     \
           "ips=[0xffffffffffffff80,0xffffffff81000010,0xfffffffffffffe00,0x401234] "              \
           "raw=\"secret raw12\" user_abi=2 user_regs=[0x1111,0x2222] stack=\"secret s\" "         \
           "stack_used=8\n"                                                                        \
           "MMAP misc=0x2 pid=1 tid=1 addr=0x400000 len=0x2000 pgoff=0x1000 "                      \
           "path=\"/secret/server\"" AT(                                                           \
               "1700000000000000000") "UnknownRecord type=200 misc=0x0 tail=\"secret u\"\n"        \
                                      "KERNEL_SYMBOL kallsyms=\"ffffffff81000000 T "               \
                                      "secret_module\"\n"

#define FEATURES(attr)                                                                             \
  "FEATURE_TRACING_DATA data=\"secret formats\"\n"                                                 \
  "FEATURE_BUILD_ID\n\ttype=0 misc=0x2 pid=1 build_id=\"secret build id 7890\" build_id_size=20 "  \
  "path=\"/secret/server\"\n"                                                                      \
  "FEATURE_HOSTNAME text=\"secret.example.com\"\n"                                                 \
  "FEATURE_ARCH text=\"x86_64\"\n"                                                                 \
  "FEATURE_COMMAND_LINE\n\ttext=\"--password=secret\"\n"                                           \
  "FEATURE_EVENT_DESC attr_size=96\n\t" attr " text=\"its:name\" ids=[1]\n"                        \
  "FEATURE_CLOCK_DATA layout=1 clockid=1 wall_ns=1700000000000000009 clock_ns=5\n"                 \
  "FEATURE_META_INFO\n\tkey=\"clockid\" value=\"monotonic\"\n"                                     \
  "\tkey=\"simpleperf_version\" value=\"1.build.eng.secret\"\n"                                    \
  "\tkey=\"event_type_info\" value=\"its:name,1,7\"\n"

#define FILE_FORM(attr)                                                                            \
  "Trace perf\nHEADER form=FILE magic=PERFILE2\nATTR misc=0x0 " attr " ids=[1]\nDATA\n" RECORDS    \
  "END\n" FEATURES(attr)

static const char pipe_form[] =
    "Trace perf\nHEADER form=PIPE magic=PERFILE2\nATTR misc=0x0 " PROBE " ids=[1]\n"
    "FEATURE_HOSTNAME text=\"secret\"\n"
    "FEATURE misc=0x0 id=99 data=\"secret f\"\n"
    "EVENT_UPDATE misc=0x0 kind=NAME id=1 data=\"probe:secret\\x00\\x00\\x00\\x00\"\n"
    "TRACING_DATA misc=0x0 data=\"secret t\"\n" RECORDS;

static const char *const recordings[] = {FILE_FORM(PLAIN), FILE_FORM(PROBE), FILE_FORM(DATED),
                                         pipe_form};

LOOP_TEST(no_planted_secret_is_left_in_a_recording, TML_COUNT(recordings)) {
  outcome dump = redact_dump(recordings[_i], "");
  ASSERT_LACKS(read_file(scratch("out")), "secret");
  ASSERT_LACKS(dump.out, "=0x401234 ");
  ASSERT_LACKS(dump.out, "0xffffffff81000010");
  ASSERT_LACKS(dump.out, "1700000000000000009");
  ASSERT_CONTAINS(dump.text, "user_regs=[0x0,0x0]");
  ASSERT_CONTAINS(dump.errors, "of unknown kinds were removed");
  shell_ok("tracemill check $T/out");
}

LOOP_TEST(keeping_everything_changes_no_perf_record, TML_COUNT(recordings)) {
  outcome dump = redact_dump(recordings[_i], KEEP_ALL);
  ASSERT_BYTES(dump.out, shell_ok("tracemill dump $T/in").out);
}

TEST(a_sample_stays_inside_its_mapping_and_keeps_its_markers) {
  const char *dump = redact_dump(FILE_FORM(PLAIN), "").text;
  uint64_t start = number_in(dump, "MMAP", " addr="), ip = number_in(dump, "SAMPLE", " ip=");
  ck_assert_uint_lt(ip - start, number_in(dump, "MMAP", " len="));
  ck_assert_uint_ne(ip - start, 0x1234);
  ASSERT_CONTAINS(dump, text_of("ips=[0xffffffffffffff80,%s,0xfffffffffffffe00,%s]",
                                pseudonym_of("0x", "0xffffffff81000010"),
                                pseudonym_of("0x", "0x401234")));
}

TEST(a_file_has_one_pseudonym_in_records_and_features) {
  const char *dump = redact_dump(FILE_FORM(PLAIN), "").text;
  const char *path = pseudonym_of("/p_", "\"/secret/server\"");
  ASSERT_CONTAINS(dump, text_of("pgoff=0x0 path=\"%s\"", path));
  ASSERT_CONTAINS(dump, text_of("build_id_size=20 path=\"%s\"", path));
}

TEST(the_recorders_own_words_stay) {
  const char *dump = redact_dump(FILE_FORM(PLAIN), "").text;
  ASSERT_CONTAINS(dump, "text=\"x86_64\"");
  ASSERT_CONTAINS(dump, "value=\"monotonic\"");
  ASSERT_CONTAINS(dump, "value=\"its:name,1,7\"");
  ASSERT_CONTAINS(dump, "time=1700000000000000500");
}

TEST(a_tracepoint_loses_its_name_and_needs_no_format) {
  outcome dump = redact_dump(FILE_FORM(PROBE), "");
  ASSERT_LACKS(dump.out, "its:name");
  ASSERT_LACKS(dump.out, "TRACEPOINT");
  ASSERT_CONTAINS(redact_dump(FILE_FORM(PROBE), "--keep symbol").text, "text=\"its:name\"");
}

TEST(times_of_the_wall_clock_keep_only_their_distances) {
  outcome dump = redact_dump(FILE_FORM(DATED), "");
  ASSERT_LACKS(dump.out, "17000000000");
  ck_assert_uint_eq(number_in(dump.text, "COMM", "time="), 0);
  ck_assert_uint_eq(number_in(dump.text, "MMAP", "time="), 1000000000);
  ck_assert_uint_eq(number_in(dump.text, "SAMPLE", "time="), 1000000500);
}

TEST(a_date_goes_even_if_no_sample_has_one) {
  outcome dump =
      redact_dump("Trace perf\nHEADER form=PIPE magic=PERFILE2\nATTR misc=0 " ATTR(
                      "SOFTWARE", "0x2000000",
                      "0") "\n"
                           "STAT_ROUND misc=0 kind=0 time=5\n"
                           "STAT_ROUND misc=0 kind=1 time=0xffffffff00000000\n"
                           "FORK misc=0 pid=1 ppid=1 tid=2 ptid=1 time=1700000000000000007\n"
                           "EXIT misc=0 pid=1 ppid=1 tid=2 ptid=1 time=1700000000000000009\n",
                  "");
  ck_assert_uint_eq(number_in(dump.text, "FORK", "time="), 1000000000);
  ck_assert_uint_eq(number_in(dump.text, "EXIT", "time="), 1000000002);
  ck_assert_uint_eq(number_in(dump.text, "kind=0", "time="), 5);
  ck_assert_uint_eq(number_in(dump.text, "kind=1", "time="), UINT64_C(0xffffffff00000000));
}

static const struct {
  const char *name;
  bool stays;
} event_names[] = {
    {"cpu-clock:pppH", true},
    {"cpu_core/cycles:ppp/", true},
    {"L1-dcache-load-misses", true},
    {"cpu/event=0x3c,period=1000/u", true},
    {"r1c2:k", true},
    {"{anon_group}", true},
    {"checkout", false},
    {"cycles:checkout", false},
    {"cpu/name=checkout/", false},
    {"4711", false},
};

LOOP_TEST(a_name_that_the_user_gave_an_event_or_a_group_goes, TML_COUNT(event_names)) {
  const char *name = event_names[_i].name;
  const char *text =
      text_of("Trace perf\nHEADER form=PIPE magic=PERFILE2\nATTR misc=0 " PLAIN " ids=[1]\n"
              "FEATURE_EVENT_DESC attr_size=96\n\t" PLAIN " text=\"%s\" ids=[1]\n"
              "FEATURE_GROUP_DESC\n\ttext=\"%s\" leader=0 members=1\n"
              "EVENT_UPDATE misc=0 kind=NAME id=1 data=\"%s\\x00\"\n",
              name, name, name);
  outcome dump = redact_dump(text, "");
  if (event_names[_i].stays)
    ASSERT_BYTES(dump.out, shell_ok("tracemill dump $T/in").out);
  else
    ASSERT_LACKS(dump.out, name);
  ASSERT_CONTAINS(redact_dump(text, "--keep user").text, text_of("text=\"%s\" ids", name));
}

TEST(reserved_fields_are_cleared) {
  outcome dump = redact_dump("Trace perf\nHEADER form=PIPE magic=PERFILE2\n"
                             "AUXTRACE_INFO misc=0x0 kind=1 reserved=77 words=[5]\n",
                             KEEP_ALL);
  ASSERT_CONTAINS(dump.text, "kind=1 words=[5]");
}

TEST(a_cut_recording_keeps_its_whole_records) {
  redact_dump(pipe_form, "");
  ck_assert_int_eq(shell("head -c -3 $T/in | tracemill redact - -o $T/out").code, 3);
  ASSERT_CONTAINS(shell_ok("tracemill dump $T/out").text, "\nMMAP ");
}

static const char *const fixtures[] = {"plain",
                                       "chains",
                                       "pipe",
                                       "compressed",
                                       "two-events",
                                       "stack-dump",
                                       "big-endian-compressed",
                                       "big-endian-pipe"};

LOOP_TEST(a_real_recording_keeps_its_samples_and_none_of_its_paths, TML_COUNT(fixtures)) {
  const char *path = text_of("tests/fixtures/perf/%s.data", fixtures[_i]);
  shell_ok("tracemill redact %s -o $T/out && tracemill check $T/out", path);
  ASSERT_BYTES(shell_ok("tracemill events -G -F tid,time,event $T/out").out,
               shell_ok("tracemill events -G -F tid,time,event %s", path).out);
  shell_ok("tracemill dump %s | sed -n 's/.* path=\"\\(.*\\)\".*/\\1/p' >$T/paths && "
           "test -s $T/paths && ! grep -aqFf $T/paths $T/out",
           path);
}
