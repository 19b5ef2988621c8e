/* Exporting and cutting Chrome JSON. */
#include "tests/model/models.h"

static const char everything[] =
    "{'traceEvents':["
    "{'ph':'M','name':'process_name','pid':1,'args':{'name':'app'}},"
    "{'ph':'M','name':'process_sort_index','pid':1,'args':{'sort_index':-1}},"
    "{'ph':'X','ts':1,'dur':10.001,'pid':1,'tid':2,'cat':'c','name':'a','sf':2,'esf':1},"
    "{'ph':'X','ts':5,'dur':10,'pid':1,'tid':2,'name':'overlaps'},"
    "{'ph':'s','ts':2,'pid':1,'tid':2,'id':'word'},{'ph':'f','ts':3,'pid':1,'tid':2,'id':'word'},"
    "{'ph':'b','ts':-1.5,'id2':{'global':4},'sf':1},{'ph':'e','ts':3,'pid':1,'id2':{'global':4}},"
    "{'ph':'n','ts':2,'id':4},{'ph':'C','ts':2,'id':3,'args':{'x':2.0,'y':1e300,'z':0.1}},"
    "{'ph':'i','ts':3,'s':'p','args':{'a':[1,{'b':'c'}],'n':null,'t':false,'u':"
    "18446744073709551615}}],"
    "'samples':[{'ts':4,'tid':2,'cpu':3,'name':'cycles','weight':9,'sf':2}],"
    "'stackFrames':{'1':{'name':'main'},'2':{'name':'work','parent':1}},"
    "'systemTraceEvents':{'events':[{'ph':'w','ts':1,'cpu':1,'tid':2,'prio':5,'args':{'a':1}},"
    "{'ph':'k','ts':2,'cpu':1,'in':{'tid':2},'out':{'tid':3,'state':515,'prio':1}}]}}";

TEST(an_export_reads_back_the_same) {
  const char *path = json_file(everything);
  ck_assert_str_eq(
      shell_ok("tracemill convert %s -o $T/out.json", path).errors,
      "tracemill: events before time 0, which Perfetto drops from JSON (use --to perfetto): 1\n"
      "tracemill: 2 context switches and wakings, for which Perfetto refuses JSON (use --to "
      "perfetto)\n"
      "tracemill: samples, which Perfetto does not show in JSON (use --to perfetto): 1\n");
  ck_assert_str_eq(describe(load(scratch("out.json"), NULL)), describe(load(path, NULL)));
  shell_ok("tracemill convert $T/out.json --to json -o - | cmp - $T/out.json");
}

static const char *export_one(tml_event event, tml_frame frame) {
  tml_sink out = {0};
  tml_consumer *exporter;
  tml_error error;
  ASSERT_OK(tml_json_exporter_open(&out, &(tml_export_options){0}, &exporter, &error), &error);
  if (frame.pc)
    ck_assert(tml_stacks_intern(&exporter->symbols->stacks, (tml_stack){&frame, 1}, &event.stack) ==
              TML_OK);
  ASSERT_OK(tml_emit(exporter, &event, &error), &error);
  ASSERT_OK(exporter->finish(exporter, &(tml_timeline){0}, &error), &error);
  tml_consumer_close(exporter);
  return (const char *)keep_sink(&out).data;
}

TEST(any_bytes_and_any_number_give_valid_json) {
  tml_arg args[] = {{TML_TEXT("\"\n"), TML_ARG_DOUBLE, {.real = strtod("nan", NULL)}},
                    {TML_TEXT("p"), TML_ARG_POINTER, {.number = UINT64_MAX}},
                    {TML_TEXT("b"), TML_ARG_BLOB, {.text = TML_TEXT("\0\xfe")}}};
  tml_event event = {.kind = TML_EVENT_DURATION,
                     .start = 1700000000123456789,
                     .duration = 50,
                     .name = TML_TEXT("\x1b\xff\\"),
                     .args = args,
                     .arg_count = TML_COUNT(args)};
  ck_assert_str_eq(
      export_one(event, (tml_frame){.pc = 0x40, .line = 7}),
      "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
      "{\"ph\":\"X\",\"pid\":0,\"tid\":0,\"name\":\"\\u001b\\ufffd\\\\\",\"cat\":\"\","
      "\"ts\":1700000000123456.789,\"dur\":0.050,\"sf\":1,\"args\":{\"\\\"\\u000a\":\"NaN\","
      "\"p\":\"0xffffffffffffffff\",\"b\":\"00fe\"}}\n"
      "],\"stackFrames\":{\n\"1\":{\"name\":\"0x40:7\",\"category\":\"\"}\n}}\n");
}

TEST(a_cut_restates_open_spans_and_keeps_what_the_model_lacks) {
  const char *path = json_file(
      "{'stackFrames':{'1':{'name':'root'},'2':{'parent':1},'3':{'name':'unused'}},'traceEvents':["
      "{'ph':'E','ts':90},{'ph':'B','ts':2,'name':'inner','sf':2},{'ph':'B','ts':1,'name':'outer'},"
      "{'ph':'E','ts':12,'tts':3},{'dur':20,'ph':'X','ts':'5','tid':7},{'ph':'i','ts':3,'sf':3},"
      "{'ph':'O','ts':15},{'ph':'O','ts':50},{'ph':'M','ts':0,'name':'num_cpus'}],'other':[1]}");
  outcome run = shell_ok("tracemill cut %s --from 9us --until 19us -o - | tr '\"' \"'\"", path);
  ck_assert_str_eq(run.text, "{\n"
                             "'traceEvents':[\n"
                             "{'ph':'B','ts':10,'name':'outer'},\n"
                             "{'ph':'B','ts':10,'name':'inner','sf':2},\n"
                             "{'ph':'E','ts':12,'tts':3},\n"
                             "{'dur':10,'ph':'X','ts':10,'tid':7},\n"
                             "{'ph':'O','ts':15},\n"
                             "{'ph':'M','ts':0,'name':'num_cpus'},\n"
                             "{'ph':'E','ts':20}\n],\n'other':[1],\n"
                             "'stackFrames':{\n'1':{'name':'root'},\n'2':{'parent':1}\n}\n}\n");
  ASSERT_CONTAINS(run.errors, "3 spans clipped to the window");
}

/* Nested begins and ends on two threads, among other events, shuffled. */
static const char *random_trace(uint64_t seed) {
  enum { COUNT = 120 };
  const char *events[COUNT + 1];
  int depth[2] = {0};
  for (int i = 0; i < COUNT; i++) {
    int tid = i % 2, dice = (int)(next_random(&seed) % 6);
    bool must_close = depth[tid] >= (COUNT - i) / 2;
    const char *choices =
        depth[tid] ? (must_close ? "EEEEEE" : "BBEEXi") : (must_close ? "iiiiii" : "BBBBXi");
    char phase = choices[dice];
    depth[tid] += (phase == 'B') - (phase == 'E');
    events[i] = text_of("{'ph':'%c','ts':%d,'dur':%d,'tid':%d,'name':'n%d','args':{'%c':%d}}",
                        phase, i, (int)(next_random(&seed) % 30), tid, i, phase, i);
    size_t other = next_random(&seed) % ((size_t)i + 1);
    const char *held = events[other];
    events[other] = events[i];
    events[i] = held;
  }
  tml_sink text = {0};
  tml_put_text(&text, "[{'ph':'b','ts':0,'id':1},{'ph':'e','ts':200,'id':1}");
  for (int i = 0; i < COUNT; i++)
    tml_put_format(&text, ",%s", events[i]);
  return json_file((const char *)keep_sink(&text).data);
}

LOOP_TEST(any_window_cuts_to_a_valid_file_with_the_same_events, 30) {
  assert_random_cut(random_trace((uint64_t)_i), (uint64_t)_i);
}

LOOP_TEST(samples_and_system_events_are_cut_too, 10) {
  assert_random_cut(json_file(everything), (uint64_t)_i);
}

TEST(an_empty_window_gives_the_length) {
  outcome run = shell("tracemill cut %s --from 1s -o $T/out", json_file(everything));
  ck_assert_int_eq(run.code, 1);
  ASSERT_CONTAINS(run.errors, "the trace is 0.000016500s long");
}

TEST(a_truncated_pipe_cuts_to_a_whole_file) {
  const char *path = json_file("{'traceEvents':[{'ph':'i','ts':1},{'ph':'i','ts':2},{'ph'");
  ck_assert_int_eq(shell("gzip <%s | tracemill cut - --from 1us -o $T/out", path).code, 3);
  ck_assert_str_eq(describe(load(scratch("out"), NULL)), "instant 0/0 : 2000\n");
}

TEST(times_that_a_viewer_rounds_are_written_exactly_with_a_warning) {
  outcome run = shell_ok("tracemill convert %s --to json -o -",
                         json_file("[{'ph':'X','ts':1798288118621377.438,'dur':1},"
                                   "{'ph':'X','ts':1798288118621380,'dur':1}]"));
  ASSERT_CONTAINS(run.text, "\"ts\":1798288118621377.438,");
  ASSERT_CONTAINS(run.errors, "may not nest there (use --to perfetto): 1\n");
}
