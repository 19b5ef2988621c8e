/* What is skipped for speed changes no result. Each seeded trace is read the short and the long
 * way.
 */
#include "tests/model/models.h"

enum { SEEDS = 12, EVENTS = 400 };

#define ONE_OF(seed, ...)                                                                          \
  ((const char *[]){__VA_ARGS__})[next_random(seed) % TML_COUNT(((const char *[]){__VA_ARGS__}))]

/* A tilde stands where white space may. */
static const char *random_member(uint64_t *seed) {
  const char *value =
      ONE_OF(seed, "0", "12345678", "123456789.25", "1e3", "-4", "true", "null", "''", "'1234567'",
             "'12345678'", "'a\\\\n\\'b'", "'\xc3\xa9\xff'", "[1,~2]", "{~}", "{'a':~{'b':~1}}");
  return text_of("'%s':~%s", ONE_OF(seed, "x", "seven77", "a longer key", "t\\u0073", "ts2"),
                 value);
}

static const char *random_trace(uint64_t seed, const char *space) {
  tml_sink out = {0};
  for (int i = 0; i < EVENTS; i++) {
    char phase = "XXXXBEbeiCsstff"[next_random(&seed) % 15];
    unsigned numbers[5];
    for (size_t k = 0; k < TML_COUNT(numbers); k++)
      numbers[k] = (unsigned)(next_random(&seed) % 60);
    const char *unknown = random_member(&seed), *argument = random_member(&seed);
    const char *event =
        text_of("%c{~'ph':~'%c',~'pid':~1,~'tid':~%u,~'ts':~%u.5,~%s,~'dur':~%u,~'id':~%u,~'name':~"
                "'n%u',~%s'args':~{~%s}}",
                i ? ',' : '[', phase, numbers[0] % 3, numbers[1], unknown, numbers[2] % 9,
                numbers[3] % 4, numbers[4] % 2, i % 2 ? "'bp':~'e',~" : "", argument);
    for (; *event; event++)
      tml_put(&out, *event == '~' ? tml_text(space) : tml_bytes_of(event, 1));
  }
  return json_file((const char *)keep_sink(&out).data);
}

/* The fast path takes no tab. */
LOOP_TEST(white_space_changes_nothing, SEEDS) {
  tml_losses tabbed = {0};
  const char *wanted = describe(load(random_trace((uint64_t)_i, "\t"), &tabbed));
  for (int spaced = 0; spaced < 2; spaced++) {
    tml_losses losses = {0};
    ASSERT_SAME_LINES(describe(load(random_trace((uint64_t)_i, spaced ? " " : ""), &losses)),
                      wanted);
    for (size_t i = 0; i < tabbed.count; i++)
      ASSERT_LOSS(&losses, tabbed.entries[i].reason, tabbed.entries[i].count);
  }
}

/* With a window, every event is stored and given by itself. */
LOOP_TEST(a_summary_of_totals_is_that_of_single_events, SEEDS) {
  const char *path = random_trace((uint64_t)_i, ""), *filter = _i % 2 ? "--tid 1" : "";
  const char *totals = shell_ok("tracemill summary %s %s --json", path, filter).text;
  ck_assert_ptr_null(strstr(totals, "\"flows\":0"));
  ck_assert_str_eq(totals,
                   shell_ok("tracemill summary %s %s --json --until 1s", path, filter).text);
}
