/* V8's CPU profiles. */
#include "tests/model/models.h"

#define NODE(id, name, link) "{'id':" #id "," link ",'callFrame':{'functionName':'" name "'}}"
#define CHUNK(ts, profile, deltas)                                                                 \
  "{'ph':'P','name':'ProfileChunk','id':'0x1','pid':4,'tid':9,'ts':" #ts                           \
  ",'args':{'data':{'cpuProfile':{" profile "},'timeDeltas':[" deltas "]}}}"
#define FIRST_NODES "'nodes':[" NODE(1, "(root)", "'a':0") "," NODE(2, "draw", "'parent':1") "]"
#define TREE                                                                                       \
  "'nodes':[" NODE(1, "(root)", "'children':[2]") "," NODE(2, "draw", "'children':[3]") "," NODE(  \
      3, "", "'a':0") "],'startTime':100,'endTime':200,'samples':[2,3,3],'timeDeltas':[10,20,40]"

/* The chunks are out of order, before the event that starts the profile, and on another thread. */
static const char chunks[] =
    "[" CHUNK(300, "'nodes':[" NODE(3, "", "'parent':2") "],'samples':[3,3]",
              "20,40") "," CHUNK(200, FIRST_NODES ",'samples':[2]",
                                 "10") ","
                                       "{'ph':'P','name':'Profile','id':'0x1','pid':4,'tid':5,'ts':"
                                       "101,'args':{'data':{'startTime':100}}}]";

static const struct {
  const char *text, *thread;
} forms[] = {
    {chunks, "4/5"},
    {"{" TREE "}", "1/1"},
    {"[{'ph':'I','name':'CpuProfile','pid':2,'tid':3,'ts':200,'args':{'data':{'cpuProfile':{" TREE
     "}}}}]",
     "2/3"},
};

LOOP_TEST(each_form_of_profile_gives_its_samples, TML_COUNT(forms)) {
  tml_losses losses = {0};
  const char *thread = forms[_i].thread;
  ck_assert_str_eq(describe(load(json_file(forms[_i].text), &losses)),
                   text_of("sample %s nanoseconds:cpu 110000 #20000 <draw\n"
                           "sample %s nanoseconds:cpu 130000 #40000 <(anonymous) <draw\n"
                           "sample %s nanoseconds:cpu 170000 #40000 <(anonymous) <draw\n",
                           thread, thread, thread));
  ck_assert_uint_eq(losses.count, 0);
}

TEST(a_cut_keeps_the_samples_of_its_window_with_their_nodes_and_times) {
  shell_ok("tracemill cut %s --from 15us --until 25us -o $T/cut.json", json_file(chunks));
  ck_assert_str_eq(describe(load(scratch("cut.json"), NULL)),
                   "sample 4/5 nanoseconds:cpu 130000 #5000 <(anonymous) <draw\n");
}

LOOP_TEST(stacks_are_those_that_node_counts, 2) {
  const char *path = _i ? "tests/fixtures/json/node.json" : "tests/fixtures/json/node.cpuprofile";
  outcome run =
      shell_ok("tracemill convert %s --to folded -o - | sed 's/^JavaScriptMainThread;//'", path);
  ASSERT_CONTAINS(run.text, ";render;");
  ASSERT_SAME_LINES(run.text, (const char *)read_file(text_of("%s.folded", path)).data);
}
