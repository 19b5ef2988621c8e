/* Importing, checking and exporting FXT. The fixture's script says what it holds. */
#include "tests/model/models.h"

#define SERVER "tests/fixtures/fxt/server.fxt"

#define AT(ticks) " thread=0 pid=0 tid=0 ticks=" #ticks

static const char *assembled(const char *records) {
  write_scratch("dump", tml_text(text_of("Trace fxt\nMagic\n%s", records)));
  shell_ok("tracemill assemble $T/dump -o $T/in.fxt");
  return scratch("in.fxt");
}

TEST(each_provider_has_its_own_tables_and_tick_rate) {
  const char *text = describe(load(SERVER, NULL));
  ASSERT_CONTAINS(text, "duration 100/101 http:serve 1010000+80000 request=0 status=200\n");
  ASSERT_CONTAINS(text, "duration 200/201 sql:query 1135000+40001\n");
  ASSERT_CONTAINS(text, "duration 100/101 http:parse 1920000+10000\n");
  ASSERT_CONTAINS(text, "duration 100/101 http:parse again 2020000+10000\n");
  ASSERT_CONTAINS(text, "async 100/101 http:request 1111000+89000 #1\n");
  ASSERT_CONTAINS(text, "instant 100/101 http:request 1140000 #1 scope 3\n");
  ASSERT_CONTAINS(text, "counter 100/101 http:served 1100000 #7 total=1\n");
  ASSERT_CONTAINS(text, "flow 200/201 http:ask 1136000 #1\n");
  ASSERT_CONTAINS(text, "sample 200/201 count:samples 1150000 #1 <0x500101 <0x500800\n");
}

TEST(arguments_logs_and_both_scheduling_layouts_are_read) {
  tml_losses losses = {0};
  const char *text = describe(load(SERVER, &losses));
  ASSERT_CONTAINS(text, "every argument 1002000 scope 1 nothing=null int32=-7 uint32=4000000000 "
                        "int64=-1099511627776 uint64=18446744073709551615 double=0.1f "
                        "inline=\"alice@example.com\" indexed=\"serve\" pointer=140724908873336 "
                        "koid=200 bool=1 blob=\"\\x00\\x01\\xff\"\n");
  ASSERT_CONTAINS(text,
                  "instant 200/201 :log 3005000 scope 2 message=\"runtime.secret hunter2\"\n");
  ASSERT_CONTAINS(text, "waking cpu 1 1031000 200/201 at 3\n"
                        "switch cpu 1 1032000 200/201 at 3 from 0 at -2147483648 state 0x1\n"
                        "switch cpu 1 1076000 0/0 at -2147483648 from 201 at 3 state 0x3\n");
  ASSERT_LOSS(&losses, "blobs, dropped", 3);
  ASSERT_LOSS(&losses, "notices that a provider's buffer was full", 1);
  ck_assert_uint_eq(losses.count, 4);
}

TEST(the_longest_name_wins_and_a_thread_may_lack_its_process) {
  tml_model *model = load(SERVER, NULL);
  ck_assert_str_eq(string_in(model, model->processes[0].title.name), "frontend.cm");
  ck_assert_str_eq(string_in(model, model->threads[1].title.name), "waiter");
  tml_model_free(model);
  model = load(assembled("KernelObject object=Thread name_inline=1 koid=2 name=\"main\"\n"
                         "Log thread=0 ticks=1 pid=1 tid=2\n"),
               NULL);
  ck_assert(model->thread_count == 1 && model->threads[0].pid == 1);
  ck_assert_str_eq(string_in(model, model->threads[0].title.name), "main");
  tml_model_free(model);
}

TEST(ticks_convert_without_overflow) {
  const char *path = assembled("Initialization ticks_per_second=3000000000\n"
                               "Event phase=Complete category_ref=0 name_ref=0 "
                               "thread=0 pid=0 tid=0 ticks=18000000000000000002 "
                               "end_ticks=18000000000000000003\n");
  ck_assert_str_eq(describe(load(path, NULL)), "duration 0/0 : 6000000000000000000+1\n");
}

static const struct {
  const char *records, *complaint;
} faults[] = {
    {"Event phase=Instant category_ref=5 name_ref=0" AT(1) "\n",
     "offset 8: record Event, field category_ref: no earlier record of its provider defines the id "
     "5"},
    {"String index=5\nProviderSection id=3\nBlob kind=Data name_ref=5\n",
     "the id 5 in the table of strings"},
    {"ProviderInfo id=1\nThread index=2 pid=1 tid=1\n"
     "ProviderInfo id=1\nLog thread=2 ticks=1\n",
     "the id 2 in the table of threads"},
    {"Wakeup cpu=0 ticks=1 tid=1\n\tNullArg name_ref=9\n", "the id 9 in the table of strings"},
    {"Log" AT(9223372036854775808) "\n", "its time is past 292 years"},
};

LOOP_TEST(what_fails_check_is_a_loss_to_an_import_and_is_repaired, TML_COUNT(faults)) {
  const char *path = assembled(
      text_of("%sEvent phase=Instant category_ref=0 name_ref=0" AT(7) "\n", faults[_i].records));
  outcome run = shell("tracemill check %s", path);
  ck_assert_int_eq(run.code, 1);
  ASSERT_CONTAINS(run.errors, faults[_i].complaint);
  tml_losses losses = {0};
  ck_assert_str_eq(describe(load(path, &losses)), "instant 0/0 : 7\n");
  ck_assert_uint_eq(losses.count, 1);
  shell_ok("tracemill repair %s -o $T/mended && tracemill check $T/mended", path);
  shell_ok("tracemill cut %s -o $T/window && tracemill check $T/window", path);
}

TEST(a_tick_rate_of_zero_is_invalid) {
  ASSERT_CONTAINS(
      shell("tracemill check %s", assembled("Initialization ticks_per_second=0\n")).errors,
      "field ticks_per_second");
}

TEST(odd_records_are_counted) {
  tml_losses losses = {0};
  const char *path =
      assembled("Event phase=13 category_ref=0 name_ref=0 "
                "thread=0 pid=0 tid=0 ticks=1\n"
                "Event phase=Complete category_ref=0 name_ref=0 "
                "thread=0 pid=0 tid=0 ticks=5 end_ticks=4\n"
                "KernelObject object=9 name_ref=0 koid=1\n"
                "ContextSwitch cpu=0 outgoing_state=9 ticks=1 outgoing_tid=1 incoming_tid=2\n");
  ASSERT_CONTAINS(describe(load(path, &losses)), "state 0x3\n");
  ck_assert_uint_eq(losses.count, 4);
}

TEST(an_export_reads_back_the_same) {
  shell_ok("tracemill convert " SERVER " -o $T/out.fxt");
  ck_assert_str_eq(shell_ok("tracemill check $T/out.fxt").errors, "");
  ASSERT_SAME_LINES(describe(load(scratch("out.fxt"), NULL)), describe(load(SERVER, NULL)));
}

TEST(full_tables_start_again) {
  tml_sink text = {0};
  for (int i = 0; i < 17000; i++)
    tml_put_format(&text, "%c{'ph':'i','ts':%d,'tid':%d,'cat':'c','name':'n%d','args':{'a%d':1}}",
                   i ? ',' : '[', i, i % 300, i, i);
  const char *path = json_file((const char *)keep_sink(&text).data);
  shell_ok("tracemill convert %s -o $T/out.fxt", path);
  ASSERT_BYTES(tml_text(describe(load(scratch("out.fxt"), NULL))),
               tml_text(describe(load(path, NULL))));
}

TEST(what_fxt_cannot_carry_is_counted) {
  tml_sink text = {0};
  tml_put_text(&text, "{'stackFrames':{'1':{'name':'f'}},'traceEvents':[{'ph':'i','ts':-1},"
                      "{'ph':'P','ts':1,'sf':1},{'ph':'s','ts':1,'id':1},{'ph':'f','ts':2,'id':1},"
                      "{'ph':'X','ts':3,'dur':1},{'ph':'X','ts':1,'dur':1,'sf':1,'args':{'long':'");
  for (int i = 0; i < 40000; i++)
    tml_put_char(&text, 'x');
  for (int i = 0; i < 16; i++)
    tml_put_format(&text, "','%d':'%02048d", i, i);
  tml_put_text(&text, "'}}],'systemTraceEvents':{'events':[{'ph':'w','ts':1,'cpu':70000},"
                      "{'ph':'k','ts':1,'out':{'state':259}}]}}");
  outcome run = shell_ok("tracemill convert %s -o $T/out.fxt && tracemill check $T/out.fxt",
                         json_file((const char *)keep_sink(&text).data));
  static const char *const losses[] = {"1000 nanoseconds added",
                                       "time and addresses: 1",
                                       "start of their duration: 1",
                                       "stacks of events, which FXT cannot carry: 1",
                                       "cut short: 1",
                                       "2 arguments past",
                                       "cannot number, dropped: 1",
                                       "blocked, which FXT cannot carry: 1"};
  for (size_t i = 0; i < TML_COUNT(losses); i++)
    ASSERT_CONTAINS(run.errors, losses[i]);
  ASSERT_CONTAINS(describe_part(load(scratch("out.fxt"), NULL), TML_WANT(TML_EVENT_FLOW), 0, 9000),
                  "flow 0/0 : 4000 #1\n");
}
