/* Reading Chrome JSON. */
#include "tests/model/models.h"
#include "toolkit/json/json.h"
#include "toolkit/json/values.h"

#define ONE "{'ph':'i','ts':1}"

static const char *const forms[] = {
    "[" ONE "]",
    "[" ONE,
    "[" ONE ",\n",
    "[" ONE ",]",
    "[{}," ONE ",{ }]",
    "\xef\xbb\xbf\r\n[ {\r\n'ph' : 'i' ,\t'ts' : '1' , 'name' : null } ]\r\n\r\n",
    "{'traceEvents':[" ONE "]}",
    "{'a':[1,{'traceEvents':2}],'b':-1.5e3,'traceEvents':[" ONE ",],'samples':null,}",
};

LOOP_TEST(every_form_of_file_reads_the_same, TML_COUNT(forms)) {
  ck_assert_str_eq(describe(load(json_file(forms[_i]), NULL)), "instant 0/0 : 1000\n");
}

static const struct {
  const char *text;
  int64_t nanoseconds;
} times[] = {
    {"1.001", 1001},
    {"1124609194129.6716", 1124609194129672},
    {"1700000000123456.789", 1700000000123456789},
    {"9223372036854775.807", INT64_MAX},
    {"0.0005", 1},
    {"0.00049999", 0},
    {"-2.5", -2500},
    {"1.5e3", 1500000},
    {"12345E-4", 1235},
    {"1e+2", 100000},
    {"5e-99999999999999999999", 0},
    {"0e99999999999999999999", 0},
    {"0.000000000000000000000012e24", 12000},
};

LOOP_TEST(times_are_exact, TML_COUNT(times)) {
  int64_t time, again;
  ck_assert(tml_json_scaled(tml_text(times[_i].text), 3, &time));
  ck_assert_int_eq(time, times[_i].nanoseconds);
  tml_sink text = {0};
  tml_json_put_time(&text, time);
  ck_assert(tml_json_scaled(keep_sink(&text), 3, &again) && again == time);
}

TEST(what_is_no_time_is_refused) {
  static const char *const texts[] = {
      "", "-", "1x", "1.2.3", "1e", "1e+", ".", "1e30", "9223372036854775.808", "12345678:"};
  int64_t time;
  for (size_t i = 0; i < TML_COUNT(texts); i++)
    ck_assert_msg(!tml_json_scaled(tml_text(texts[i]), 3, &time), "%s", texts[i]);
}

TEST(arguments_keep_their_types) {
  const char *path = json_file(
      "[{'ph':'i','ts':0,'s':'g','name':'\\u00e9\\ud83d\\ude00\\ud800\\/"
      "','args':{'n':null,'t':true,"
      "'i':-9223372036854775808,'u':18446744073709551615,'big':18446744073709551616,'d':0.5,"
      "'inf':-Infinity,'s':'a\\n\\u0000','k\\'':[1, {'x' : '\xff'}, NaN] }},"
      "{'ph':'C','ts':1,'id':'0x2','args':{'a':'12','b':'1.5','c':'1 '}},"
      "{'ph':'R','ts':2,'args':'__stripped__'}]");
  ck_assert_str_eq(describe(load(path, NULL)),
                   "instant 0/0 :é😀\xef\xbf\xbd/ 0 scope 2 n=null t=1 i=-9223372036854775808 "
                   "u=18446744073709551615 big=1.84467e+19f d=0.5f inf=-inff s=\"a\\n\\x00\" "
                   "k\"=\"[1,{\\\"x\\\":\\\"\\\\ufffd\\\"},\\\"NaN\\\"]\"\n"
                   "counter 0/0 : 1000 #2 a=12 b=1.5f c=\"1 \"\n"
                   "instant 0/0 : 2000\n");
}

TEST(a_pid_or_tid_that_is_text_becomes_a_name) {
  tml_model *model = load(json_file("[{'ph':'B','ts':1,'pid':'GPU','tid':'stream 7'},"
                                    "{'ph':'E','ts':2,'pid':'GPU','tid':'stream 7'},"
                                    "{'ph':'i','ts':3,'pid':'12','tid':-1.0}]"),
                          NULL);
  ck_assert(model->event_count == 2 && model->threads[0].pid == 12);
  ck_assert_int_eq((int64_t)model->threads[0].tid, -1);
  ck_assert_str_eq(string_in(model, model->processes[1].title.name), "GPU");
  ck_assert_str_eq(string_in(model, model->threads[1].title.name), "stream 7");
  tml_model_free(model);
}

TEST(samples_find_their_stacks_and_processes) {
  tml_losses losses = {0};
  tml_model *model = load(
      json_file("{'samples':[{'ts':'2','tid':'5','cpu':'-1','name':'cycles','weight':'70','sf':2},"
                "{'ts':3,'tid':6,'cpu':1,'comm':'perf','sf':'x'}],"
                "'stackFrames':{'2':{'name':'leaf','parent':1},'1':{'name':'root'},"
                "'x':{'name':'orphan','parent':'gone'}},"
                "'traceEvents':[{'ph':'P','ts':1,'pid':4,'tid':5,'sf':'1'}]}"),
      &losses);
  ck_assert(model->events[1].as.sample.cpu == TML_NO_CPU && model->events[2].as.sample.cpu == 1);
  ck_assert_str_eq(string_in(model, model->threads[1].title.name), "perf");
  ck_assert_str_eq(describe(model), "sample 4/5 count: 1000 #1 <root\n"
                                    "sample 4/5 count:cycles 2000 #70 <leaf <root\n"
                                    "sample 6/6 count: 3000 #1 <orphan\n");
  ASSERT_LOSS(&losses, "stacks that end at a frame which the file lacks", 1);
}

TEST(system_events_give_names_switches_and_wakings) {
  tml_model *model =
      load(json_file("{'traceEvents':[],'systemTraceEvents':{'type':'fuchsia','events':["
                     "{'ph':'p','pid':1,'name':'app'},{'ph':'t','pid':1,'tid':2,'name':'main'},"
                     "{'ph':'k','ts':5,'cpu':3,'out':{'tid':2,'state':771,'prio':4},"
                     "'in':{'tid':9,'prio':-2147483648}},"
                     "{'ph':'w','ts':4,'cpu':0,'tid':2,'args':{'waker':9}}]}}"),
           NULL);
  ck_assert_str_eq(string_in(model, model->processes[0].title.name), "app");
  ck_assert_str_eq(string_in(model, model->threads[0].title.name), "main");
  ck_assert(model->cpu_count == 2 && model->cpus[1].cpu == 3);
  ck_assert(tml_is_idle(&model->scheduling[model->cpus[1].first].details));
  ck_assert_str_eq(describe(model),
                   "waking cpu 0 4000 1/2 at 2147483647 waker=9\n"
                   "switch cpu 3 5000 0/9 at -2147483648 from 2 at 4 state 0x303\n");
}

TEST(what_the_model_cannot_hold_is_counted) {
  tml_losses losses = {0};
  const char *path = json_file(
      "{'traceEvents':[{'ph':'O','ts':[]},{'name':'x'},{'ph':'i'},{'ph':'X','ts':1,'dur':-1},"
      "{'ph':'b','ts':1},{'ph':'M','name':'num_cpus'},"
      "{'ph':'M','name':'thread_name'},{'ph':'i','ts':1,'tts':2}],"
      "'systemTraceEvents':'# tracer: nop','metadata':{'a':1},'displayTimeUnit':'ns'}");
  ck_assert_str_eq(describe(load(path, &losses)), "instant 0/0 : 1000\n");
  ASSERT_LOSS(&losses, "events of a phase that the model lacks, dropped", 2);
  ck_assert_uint_eq(losses.count, 9);
}

static const struct {
  const char *text;
  int code;
  const char *complaint;
} faults[] = {
    {"[" ONE ",\n {'ph':'i', 'ts' : true}]", 1, ":2:20: event 2: \"ts\" must be a number"},
    {"[{'ph':7}]", 1, ":1:8: event 1: \"ph\" must be a string, not 7"},
    {"[{'ph':'i','ts':1,'pid':[]}]", 1, "\"pid\" must be a number or a string"},
    {"[{'ph':'i','ts':1,'args':[]}]", 1, "\"args\" must be an object"},
    {"[{'ph':'i','ts':1,'s':'x'}]", 1, "\"s\" must be"},
    {"[{'ph':'b','ts':1,'id2':5}]", 1, "\"id2\" must be an object"},
    {"[{'ph':'B','ts':1,'bind_id':1,'flow_in':1}]", 1, "\"flow_in\" must be true or false"},
    {"[{'ph':'X','ts':9e15,'dur':9e15}]", 1, "\"dur\" must be short enough"},
    {"[{'ph':'i','ts':9e15},{'ph':'i','ts':-9e15}]", 1, "event 2: this time is more than 292"},
    {"{'samples':[{'ts':1,'cpu':-2}]}", 1, "sample 1: \"cpu\" must be a number from -1"},
    {"{'systemTraceEvents':{'events':[{'ph':'k','out':{'state':6}}]}}", 1, "thread states"},
    {"{'stackFrames':{'1':{'name':1}}}", 1, "stack frame 1: \"name\" must be a string"},
    {"{'traceEvents':{}}", 1, "traceEvents must be an array"},
    {"{'name':'package'}", 1, "it has no traceEvents"},
    {ONE "\n" ONE, 1, "events need a [ before them"},
    {"[1,2]", 1, "event 1: expected an object"},
    {"[" ONE ONE "]", 1, "event 2: expected a comma or ]"},
    {"[{'a':[1 2]}]", 1, "expected a comma or ]"},
    {"[{'a' 1}]", 1, "expected a colon"},
    {"[{a:1}]", 1, "expected a key"},
    {"[{'a':'\\q'}]", 1, ":1:8: event 1: a string holds an escape"},
    {"[" ONE "][" ONE "]", 1, "concatenated"},
    {"[" ONE "] 1", 1, "more text follows"},
    {"[" ONE ",{'ph':'i','ts':1.", 3, "event 2: the input is truncated"},
    {"{'traceEvents':[" ONE, 3, "truncated"},
};

LOOP_TEST(a_fault_is_named_with_its_place, TML_COUNT(faults)) {
  outcome run = shell("tracemill check %s", json_file(faults[_i].text));
  ck_assert_int_eq(run.code, faults[_i].code);
  ASSERT_CONTAINS(run.errors, faults[_i].complaint);
}

TEST(depth_and_the_size_of_stacks_have_limits) {
  tml_sink deep = {0}, wide = {0};
  for (int i = 0; i < 100000; i++)
    tml_put_text(&deep, i ? "[" : "[{'args':");
  ASSERT_CONTAINS(
      shell("tracemill check %s", json_file((const char *)keep_sink(&deep).data)).errors,
      "deeper than the limit of 500");
  for (int i = 1; i < 4000; i++)
    tml_put_format(&wide, "%s'%d':{'parent':%d}", i > 1 ? "," : "{'stackFrames':{", i, i - 1);
  for (int i = 1; i < 4000; i++)
    tml_put_format(&wide, "%s{'ts':1,'sf':%d}", i > 1 ? "," : "},'samples':[", i);
  ASSERT_CONTAINS(
      shell("tracemill check %s", json_file((const char *)keep_sink(&wide).data)).errors,
      "the stacks pass the limit");
}

static tml_status check_bytes(tml_bytes bytes, uint64_t *count, tml_error *error) {
  tml_source source = tml_source_of_bytes(bytes);
  *count = 0;
  return tml_json_check(&source, count, NULL, error);
}

static const char every_token[] =
    "{\"n\":-12.5e+3,\"traceEvents\":[{\"ph\" : "
    "\"i\",\"ts\":1.25,\"args\":{\"\\u00e9\\n\":[true,false,"
    "null,-Infinity,NaN]}} , {\"ph\":\"i\",\"ts\":2}],\"stackFrames\":{\"1\":{}},\"z\":false}";

TEST(a_cut_at_any_byte_is_a_truncation) {
  uint64_t count, before = 0;
  tml_error error;
  for (size_t size = 1; size < sizeof every_token - 1; size++, before = count) {
    ck_assert_msg(check_bytes(tml_bytes_of(every_token, size), &count, &error) == TML_TRUNCATED,
                  "at %zu: %s", size, error.message);
    ck_assert_uint_ge(count, before);
  }
  ck_assert_uint_eq(before, 2);
}

/* The reader's first buffer takes 64 KiB. */
TEST(any_token_may_straddle_the_end_of_the_buffer) {
  enum { FIRST = 64 << 10 };
  static char text[FIRST + sizeof every_token + 1];
  for (size_t inside = 0; inside < sizeof every_token; inside++) {
    memset(text, '\n', FIRST);
    memcpy(text + FIRST - inside, every_token, sizeof every_token);
    uint64_t count;
    tml_error error;
    ASSERT_OK(check_bytes(tml_text(text), &count, &error), &error);
    ck_assert_uint_eq(count, 2);
  }
  memcpy(text + FIRST, "[\n  ?]", sizeof "[\n  ?]");
  memset(text, '\n', FIRST);
  uint64_t count;
  tml_error error;
  ck_assert(check_bytes(tml_text(text), &count, &error) == TML_INVALID);
  ck_assert(error.line == FIRST + 2 && error.column == 3 && error.offset == FIRST + 4);
}

TEST(damage_gives_a_verdict) {
  uint64_t seed = 1, count, refused = 0;
  for (int i = 0; i < 3000; i++) {
    char text[sizeof every_token];
    memcpy(text, every_token, sizeof text);
    text[next_random(&seed) % sizeof text] = "\0\"\\{}[],:-e\xff"[next_random(&seed) % 12];
    tml_error error;
    tml_status status = check_bytes(tml_bytes_of(text, sizeof text - 1), &count, &error);
    ck_assert(status == TML_OK ||
              ((status == TML_INVALID || status == TML_TRUNCATED) && error.line));
    refused += status != TML_OK;
  }
  ck_assert_uint_gt(refused, 1000);
}
