/* JSON as real producers get it wrong. */
#include "tests/model/models.h"

#define FIRST "{'ph':'i','ts':1}"
#define LAST "{'ph':'i','ts':3}"
#define WITH(fields) ",\n{'ph':'i','ts':2," fields "},\n"

/* What stands between two sound events, and what it gives after its thread and time. */
static const struct {
  const char *text, *name, *args;
} oddities[] = {
    {WITH("'name':'app\\models\\new.py'"), "app\\models\\new.py", ""},
    {WITH("'name':'C:\\users\\','cat':''"), "C:\\users\\", ""},
    {WITH("'name':'C:\\temp\\','cat':''"), "C:\\temp\\", ""},
    {WITH("'name':'say 'hi', 'bye' now','cat':''"), "say \"hi\", \"bye\" now", ""},
    {WITH("'name':17"), "17", ""},
    {WITH("'name':work"), "work", ""},
    {WITH("'name':'a' 'cat':''"), "a", ""},
    {WITH("'name':'a',,'cat':''"), "a", ""},
    {WITH("'name':'a','pid':[],'s':'x'"), "a", ""},
    {WITH("'args':{'a':inf,'b':-nan(ind),'c':-1.#INF,'d':1}"), "", " a=inff b=nanf c=-inff d=1"},
    {WITH("'args':{'a':None,'b':0x1f,'c':1,5,'d':,'e':information}"), "",
     " a=\"None\" b=\"0x1f\" c=\"1,5\" d=null e=\"information\""},
    {WITH("'args':{,'a':[1,inf,],'b':[2],}"), "", " a=\"[1,inf,]\" b=\"[2]\""},
    {WITH("'args':[]"), "", ""},
    {WITH("'args':[1,2]"), "", " args=\"[1,2]\""},
    {WITH("'args':'text'"), "", " args=\"text\""},
    {",\n{'ph':'i','ts':+2},\n", "", ""},
    {",\n{'ph':'i','ts':.2e1},\n", "", ""},
    {",\n[[{'ph':'i','ts':2}],[]],\n", "", ""},
    {"", NULL, NULL},
    {",,\n", NULL, NULL},
    {",null,7,\n", NULL, NULL},
    {",\n// a comment\n", NULL, NULL},
    {",\n{'ph':'i','ts':1,5},\n", NULL, NULL},
    {",\n{'ph':'i','ts':1e99},\n", NULL, NULL},
    {",\n{'ph':'i','ts':2,'name':'cut sh\n", NULL, NULL},
    {",\n{'ph':'i','ts':2,'ar", NULL, NULL},
    {",\n{ph:'i',args:{'list':[{'a':1},{'b':2}]}},\n", NULL, NULL},
};

static void assert_read_as(const char *path, size_t index) {
  tml_losses losses = {0};
  const char *middle = oddities[index].name ? text_of("instant 0/0 :%s 2000%s\n",
                                                      oddities[index].name, oddities[index].args)
                                            : "";
  ck_assert_str_eq(describe(load(path, &losses)),
                   text_of("instant 0/0 : 1000\n%sinstant 0/0 : 3000\n", middle));
  ck_assert_uint_gt(losses.count, 0);
}

LOOP_TEST(an_oddity_costs_itself_at_most_and_check_reports_it, TML_COUNT(oddities)) {
  const char *path = json_file(text_of("{'traceEvents':[" FIRST "%s" LAST "]}", oddities[_i].text));
  assert_read_as(path, (size_t)_i);
  ck_assert_int_eq(shell("tracemill check %s", path).code, 1);
  shell_ok("tracemill cut %s --from 0s -o $T/cut.json", path);
  ck_assert_str_eq(describe(load(scratch("cut.json"), NULL)), describe(load(path, NULL)));
}

/* The reader's first buffer takes 64 KiB. */
LOOP_TEST(an_oddity_may_straddle_the_end_of_the_buffer, TML_COUNT(oddities)) {
  for (size_t inside = 0; inside <= strlen(oddities[_i].text); inside += 3) {
    int padding = (64 << 10) - (int)(sizeof FIRST + inside);
    assert_read_as(json_file(text_of("[%*s" FIRST "%s" LAST "]", padding, "", oddities[_i].text)),
                   (size_t)_i);
  }
}

LOOP_TEST(events_may_lack_their_array_or_start_it_twice, 4) {
  static const char *const texts[] = {FIRST "\n" LAST "\n", FIRST ",\n" LAST ",\n",
                                      "[" FIRST ",\n[" LAST ",\n", "[" FIRST ",\n[" LAST "]"};
  const char *path = json_file(texts[_i]);
  assert_read_as(path, TML_COUNT(oddities) - 1);
  ck_assert_int_eq(shell("tracemill check %s", path).code, 1);
  shell_ok("tracemill cut %s --from 0s -o $T/cut.json && tracemill check $T/cut.json", path);
}

TEST(text_after_the_trace_is_dropped_unless_it_may_hold_events) {
  static const char padded[] = "[{\"ph\":\"i\",\"ts\":1},\0\0\0{\"ph\":\"i\",\"ts\":3}]];\0\0";
  const char *path = write_scratch("padded.json", tml_bytes_of(padded, sizeof padded));
  ck_assert_str_eq(describe(load(path, NULL)), "instant 0/0 : 1000\ninstant 0/0 : 3000\n");
  outcome run = shell("tracemill summary %s", json_file("[" FIRST "]," LAST));
  ck_assert_int_eq(run.code, 1);
  ASSERT_CONTAINS(run.errors, "concatenated");
}

TEST(a_file_of_nothing_but_faults_is_refused_with_the_first) {
  outcome run =
      shell("tracemill summary %s", json_file("[{'ph':'i','ts':1,5},{'ph':'i','ts':2,5}]"));
  ck_assert_int_eq(run.code, 1);
  ASSERT_CONTAINS(run.errors, ":1:19: event 1: expected a key");
}

TEST(a_wild_time_and_a_circle_of_frames_cost_only_themselves) {
  tml_losses losses = {0};
  const char *path = json_file("{'traceEvents':[{'ph':'i','ts':9e15,'sf':1},{'ph':'i','ts':-9e15}],"
                               "'stackFrames':{'1':{'name':'a','parent':1}}}");
  ck_assert_str_eq(describe(load(path, &losses)), "instant 0/0 : 9000000000000000000 <a\n");
  ck_assert_uint_eq(losses.count, 2);
}

TEST(a_stack_may_stand_in_its_event) {
  const char *path = json_file("[{'ph':'i','ts':1,'stack':['outer','mid','leaf']}]");
  ck_assert_str_eq(describe(load(path, NULL)), "instant 0/0 : 1000 <leaf <mid <outer\n");
}
