/* Optimised C++ and Rust programs, recorded with copies of their stacks. perf gave what is wanted.
 */
#include "tests/perf_samples/recording.h"
#include "toolkit/perf/symbols/table.h"

#define NATIVE "tests/fixtures/perf/native"
#define SHAPES NATIVE "/shapes.data"

static const char *const programs[] = {"shapes", "tills"};

LOOP_TEST(stacks_are_those_of_perf_script, TML_COUNT(programs)) {
  const char *stem = text_of(NATIVE "/%s", programs[_i]);
  outcome ours = shell_ok("tracemill events -F ip,sym --symfs " NATIVE " %s.data", stem);
  ASSERT_BYTES(ours.out, read_file(text_of("%s.script", stem)));
  ck_assert_str_eq(ours.errors, "");
}

LOOP_TEST(folded_stacks_are_those_of_perf_script, TML_COUNT(programs)) {
  const char *fold = "sed -E 's/^\\s+\\S+ //; s/ \\(inlined\\)$//' | awk -v RS= -F '\\n' '{"
                     "  stack = name; for (i = NF; i; i--) stack = stack \";\" $i; count[stack]++"
                     "} END { for (stack in count) print stack, count[stack] }'";
  const char *stem = text_of(NATIVE "/%s", programs[_i]);
  ASSERT_BYTES(
      shell_ok("tracemill convert --symfs " NATIVE " %s.data --to folded -o - | sort", stem).out,
      shell_ok("<%s.script %s name=%s | sort", stem, fold, programs[_i]).out);
}

TEST(shares_with_callees_are_those_of_perf_report) {
  outcome ours = shell_ok("tracemill summary --symfs " NATIVE " " SHAPES
                          " | awk '$4 ~ /%%/ { print $5, $4 }' | sort");
  outcome theirs =
      shell_ok("awk '{ printf \"%%s %%.1f%%%%\\n\", $4, $1 }' " NATIVE "/shapes.report | sort");
  ASSERT_CONTAINS(theirs.text, "geo::Ring::area");
  ck_assert_str_eq(ours.text, theirs.text);
}

static outcome folded(const char *options) {
  return shell_ok("tracemill convert " SHAPES " --to folded -o - %s", options);
}

TEST(names_can_stay_mangled) {
  ASSERT_CONTAINS(folded("--symfs " NATIVE " --no-demangle").text,
                  ";_Z7descendi;_ZN3geo7measureINS_4RingEEEvT_;_ZNK3geo4Ring4areaEv ");
}

TEST(an_inlined_call_has_its_own_line_and_its_callers) {
  const char *text = shell_ok("tracemill events -F ip,sym,srcline --symfs " NATIVE " " SHAPES
                              " | awk '{ $1 = $1 } 1'"
                              " | sed 's/^[0-9a-f]* //'")
                         .text;
  ASSERT_CONTAINS(text, "geo::Ring::area (inlined)\nshapes.cc:9\n"
                        "geo::measure<geo::Ring>\nshapes.cc:14\ndescend\nshapes.cc:21\n");
}

/* Each runs in a root that holds the program, with $cached as its folder in perf's cache. */
static const char *const hidings[] = {
    "objcopy --only-keep-debug mnt/shapes mnt/shapes.dbg && "
    "objcopy --strip-all --add-gnu-debuglink=mnt/shapes.dbg mnt/shapes",
    "mkdir mnt/.debug && objcopy --only-keep-debug mnt/shapes mnt/.debug/apart && "
    "objcopy --strip-all --add-gnu-debuglink=mnt/.debug/apart mnt/shapes",
    "objcopy --compress-debug-sections mnt/shapes",
    "mv mnt/shapes $cached/elf",
    "mv mnt/shapes $cached/elf && cp mnt/tills mnt/shapes",
    "objcopy --only-keep-debug mnt/shapes $cached/debug && strip mnt/shapes",
};

static void hide(const char *how) {
  shell_ok("cp -r " NATIVE " $T/root && cd $T/root && "
           "id=$(readelf -n mnt/shapes | sed -n 's/.*Build ID: //p') && "
           "cached=.debug/.build-id/${id:0:2}/${id:2} && mkdir -p $cached && %s",
           how);
}

LOOP_TEST(debug_links_and_perfs_cache_give_the_same_stacks, TML_COUNT(hidings)) {
  hide(hidings[_i]);
  ck_assert_str_eq(folded("--symfs $T/root").text, folded("--symfs " NATIVE).text);
}

TEST(the_cache_is_under_home_unless_perf_was_told_of_another) {
  hide("mv mnt/shapes $cached/elf");
  const char *wanted = folded("--symfs " NATIVE).text;
  const char *const settings[] = {"HOME=$T/root", "HOME=$T PERF_BUILDID_DIR=$T/root/.debug"};
  for (size_t i = 0; i < TML_COUNT(settings); i++)
    ck_assert_str_eq(shell_ok("%s tracemill convert " SHAPES " --to folded -o -", settings[i]).text,
                     wanted);
}

TEST(a_debug_link_to_another_build_is_not_followed) {
  hide("cp mnt/tills mnt/apart && objcopy --strip-all --add-gnu-debuglink=mnt/apart mnt/shapes");
  const char *text = folded("--symfs $T/root").text;
  ASSERT_CONTAINS(text, ";shapes+0x");
  ck_assert(!strstr(text, "geo::") && !strstr(text, "tills"));
}

TEST(a_stack_ends_at_a_binary_that_is_missing_and_says_so) {
  outcome result = folded("--symfs $T");
  ASSERT_CONTAINS(result.errors, "not unwound past a binary that is missing");
  ASSERT_CONTAINS(result.errors, "no symbols for /mnt/shapes (not found)");
}

TEST(a_stack_that_is_deeper_than_its_copy_keeps_its_inner_frames_and_is_counted) {
  outcome result = shell_ok("tracemill dump " SHAPES " | sed 's/stack_used=[0-9]*/stack_used=8/' | "
                            "tracemill assemble - -o - | "
                            "tracemill convert - --symfs " NATIVE " --to folded -o -");
  ASSERT_CONTAINS(result.text, "shapes;descend;geo::measure<geo::Ring>");
  ASSERT_CONTAINS(result.errors, "deeper than its copy");
}

/* The program is its recorded build to the last, since its build id lies before the damage. */
LOOP_TEST(a_damaged_binary_costs_at_most_its_names, TML_COUNT(programs)) {
  enum { SPARED = 400 };
  tml_bytes program = read_file(text_of(NATIVE "/mnt/%s", programs[_i]));
  uint64_t seed = 1 + (uint64_t)_i;
  shell_ok("mkdir $T/mnt");
  for (int round = 0; round < 25; round++) {
    tml_sink damaged = {0};
    tml_put(&damaged, program);
    ck_assert_ptr_nonnull(damaged.data);
    for (int i = 0; i < 8; i++)
      damaged.data[SPARED + next_random(&seed) % (program.size - SPARED)] =
          (uint8_t)next_random(&seed);
    write_scratch(text_of("mnt/%s", programs[_i]), keep_sink(&damaged));
    shell_ok("tracemill events -F ip,sym,srcline --symfs $T " NATIVE "/%s.data", programs[_i]);
  }
}

static const char *function_shown_for(const char *symbol) {
  shell_ok("mkdir -p $T/tmp");
  write_scratch("tmp/perf-5.map", tml_text(text_of("1000 10 %s\n", symbol)));
  start(0);
  put_mmap(0, 5, 0x1000, 0x1000, 0, "//anon");
  put_sample(1, 5, 5, USER, 0x1000);
  return events("-F ip,sym --symfs $T").text + strlen("1000 ");
}

/* As `c++filt --no-params --no-verbose` gives them. */
static const char *const names[][2] = {
    {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<int, std::allocator<int> >::push_back\n"},
    {"_ZdlPv@plt", "operator delete@plt\n"},
    {"_Znwm@@GLIBCXX_3.4", "operator new\n"},
    {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write\n"},
    {"_RNvNtCs1234_4shop4till4ring", "shop::till::ring\n"},
    {"_Zebra", "_Zebra\n"},
};

LOOP_TEST(names_of_either_language_are_demangled, TML_COUNT(names)) {
  ck_assert_str_eq(function_shown_for(names[_i][0]), names[_i][1]);
}

/* Each argument of the template names the one before it twice. */
TEST(a_name_that_expands_without_end_is_cut) {
  const char *name = "_Z1fI1AIiiE";
  for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
    name = text_of("%sS0_IS%c_S%c_E", name, *digit, *digit);
  const char *shown = function_shown_for(text_of("%sEvv", name));
  ASSERT_CONTAINS(shown, "f<A<int, int>, A<A<int, int>, A<int, int> >, ");
  ck_assert_uint_le(strcspn(shown, "\n"), TML_MAX_NAME);
}
