/* The list of single spans, and the story of a Go task. */
#include "tests/support/support.h"

#define BEFORE "tests/fixtures/go/prices/before.trace"

static const char *write_json(void) {
  return write_scratch(
      "a.json",
      TML_TEXT("[{\"ph\":\"X\",\"name\":\"frame\",\"cat\":\"ui\",\"ts\":100,\"dur\":10,\"pid\":1,"
               "\"tid\":2,\"args\":{\"n\":\"=a,\\\"b\"}},"
               "{\"ph\":\"X\",\"name\":\"draw\",\"cat\":\"ui\",\"ts\":102,\"dur\":3,\"pid\":1,"
               "\"tid\":2},"
               "{\"ph\":\"b\",\"name\":\"load\",\"cat\":\"net\",\"ts\":101,\"id\":7,\"pid\":1},"
               "{\"ph\":\"e\",\"name\":\"load\",\"cat\":\"net\",\"ts\":106,\"id\":7,\"pid\":1}]"));
}

TEST(spans_come_slowest_first_with_their_start_self_time_and_arguments) {
  ck_assert_str_eq(shell_ok("tracemill spans %s", write_json()).text,
                   "         start    length      self  span\n"
                   "  0.000000000s    10.0us    7.00us  ui frame  {\"n\":\"=a,\\\"b\"}\n"
                   "  0.000001000s    5.00us    5.00us  net load\n"
                   "  0.000002000s    3.00us    3.00us  ui draw\n");
}

TEST(json_and_csv_have_the_same_members) {
  ck_assert_str_eq(shell_ok("tracemill spans --json --name draw %s", write_json()).text,
                   "{\"spans\":[{\"name\":\"draw\",\"category\":\"ui\",\"start_ns\":2000,"
                   "\"duration_ns\":3000,\"self_ns\":3000,\"pid\":1,\"tid\":2,\"id\":null,"
                   "\"args\":{},\"incomplete\":false}]}\n");
  ck_assert_str_eq(shell_ok("tracemill spans --csv --slowest 1 $T/a.json").text,
                   "name,category,start_ns,duration_ns,self_ns,pid,tid,id,args,incomplete\n"
                   "frame,ui,0,10000,7000,1,2,,\"{\"\"n\"\":\"\"=a,\\\"\"b\"\"}\",0\n");
  ASSERT_CONTAINS(shell_ok("tracemill spans --json --category net $T/a.json").text, "\"id\":7,");
}

TEST(the_slowest_few_are_the_start_of_the_whole_list) {
  ASSERT_BYTES(shell_ok("tracemill spans --csv --slowest 7 " BEFORE).out,
               shell_ok("tracemill spans --csv " BEFORE " | sed -n 1,8p").out);
}

TEST(from_takes_a_listed_start_and_not_a_nanosecond_more) {
  const char *list = "tracemill spans --name request --slowest 1 " BEFORE;
  ASSERT_CONTAINS(shell_ok("%s", list).text, "  0.031525184s    40.6ms ");
  ASSERT_CONTAINS(shell_ok("%s --from 0.031525184s", list).text, "  0.031525184s    40.6ms ");
  ck_assert(!strstr(shell_ok("%s --from 0.031525185s", list).text, "40.6ms"));
}

/* Task 55 waits for the goroutine that sleeps with the lock, and task 56 waits behind 55. */
TEST(a_story_names_the_goroutine_that_slept_while_it_held_the_lock) {
  const char *direct = shell_ok("tracemill spans --task 55 " BEFORE).text;
  ASSERT_CONTAINS(direct, "ended by goroutine 22\n");
  ASSERT_CONTAINS(direct, "meanwhile goroutine 22 (main.refresh) spent 39.5ms waiting (sleep)\n");
  const char *chained = shell_ok("tracemill spans --json --task 56 " BEFORE).text;
  ASSERT_CONTAINS(chained, "\"ended_by\":{\"goroutine\":24,");
  ASSERT_CONTAINS(chained, "\"root\":{\"state\":\"waiting (sleep)\",\"goroutine\":22,");
  ASSERT_CONTAINS(chained, "{\"function\":\"main.download\",\"file\":\"prices/main.go\",");
}

TEST(a_story_is_in_order_and_holds_nothing_of_other_tasks) {
  ck_assert_str_eq(shell_ok("tracemill spans --csv --task 56 " BEFORE " | cut -d, -f1").text,
                   "name\nrequest\n[item] tea\nprice\nwaiting (sync)\nrunnable\nreply\n"
                   "waiting (sleep)\nrunnable\n");
}

TEST(a_task_that_the_trace_lacks_is_an_error) {
  outcome result = shell("tracemill spans --task 999 " BEFORE);
  ck_assert_int_ne(result.code, 0);
  ck_assert_str_eq(result.text, "");
  ASSERT_CONTAINS(result.errors, "task 999");
}
