/* The end of a task or a region knows its begin. */
#include "tests/go_reader/traces.h"

#include <inttypes.h>

#define BEGIN(name) "UserRegionBegin dt=10 task=7 name_string=" #name " stack=0\n"
#define END(name) "UserRegionEnd dt=10 task=7 name_string=" #name " stack=0\n"

/* A line for each event that ends something: its index, then each begin's index, type and age. */
static const char *links_of(const char *records) {
  tml_source source = tml_source_of_bytes(assemble(text_of("Trace Go1.23\n%s", records)));
  tml_go_reader *reader;
  const tml_go_event *event;
  tml_error error;
  tml_sink out = {0};
  tml_status status = tml_go_reader_open(&reader, &source, 0, &error);
  for (int i = 0; status == TML_OK && !(status = tml_go_reader_next(reader, &event, &error)); i++) {
    for (const tml_go_begin *begin = tml_go_reader_ended(reader); begin; begin = begin->outer)
      tml_put_format(&out,
                     "%d ends %" PRIu64 " %.*s of %" PRIu64 "/%" PRIu64 " after %" PRId64 "\n", i,
                     begin->index, (int)begin->type.size, (const char *)begin->type.data,
                     begin->task, begin->parent, event->time - begin->time);
  }
  ck_assert_msg(status == TML_END, "%s", error.message);
  tml_go_reader_close(reader);
  return (const char *)keep_sink(&out).data;
}

TEST(regions_nest) {
  ck_assert_str_eq(links_of(RUNNING(1) BEGIN(1) BEGIN(2) END(2) END(1) TABLES(1, "out", "in")),
                   "5 ends 4 in of 7/0 after 10\n6 ends 3 out of 7/0 after 30\n");
}

TEST(an_end_needs_no_begin) {
  ck_assert_str_eq(
      links_of(RUNNING(1) END(1) "UserTaskEnd dt=1 task=3 stack=0\n" TABLES(1, "a", "b")), "");
}

TEST(a_goroutines_end_closes_its_regions) {
  ck_assert_str_eq(
      links_of(RUNNING(1) BEGIN(1) BEGIN(
          2) "GoDestroy dt=1\n"
             "GoCreate dt=1 new_g=1 new_stack=0 stack=0\nGoStart dt=1 g=1 g_seq=1\n" END(1)
                   TABLES(1, "out", "in")),
      "5 ends 4 in of 7/0 after 1\n5 ends 3 out of 7/0 after 11\n");
}

TEST(each_goroutine_has_its_own_regions) {
  ck_assert_str_eq(links_of(RUNNING(1) BEGIN(1) END(1)
                                BATCH(1, 2) "ProcStatus dt=3 p=1 pstatus=1\n"
                                            "GoStatus dt=1 g=2 m=2 gstatus=2\n" BEGIN(2) END(2)
                                                TABLES(1, "a", "b")),
                   "7 ends 5 a of 7/0 after 10\n8 ends 6 b of 7/0 after 10\n");
}

TEST(links_outlive_their_generations_strings) {
  ck_assert_str_eq(
      links_of(RUNNING(1) "UserTaskBegin dt=10 task=7 parent_task=6 name_string=1 stack=0\n" BEGIN(
          2) TABLES(1, "task", "region") RUNNING(2)
                   END(1) "UserTaskEnd dt=10 task=7 stack=0\n" TABLES(2, "region", "other")),
      "8 ends 4 region of 7/0 after 990\n9 ends 3 task of 7/6 after 1010\n");
}

TEST(the_example_times_regions) {
  tml_bytes trace = assemble("Trace Go1.23\n" RUNNING(1) BEGIN(1) BEGIN(2)
                                 END(2) "GoDestroy dt=5\n" TABLES(1, "serve", "decode"));
  const char *said = shell_ok("$BUILD/examples/go_regions <%s", write_scratch("trace", trace)).text;
  ck_assert_str_eq(said,
                   "\"decode\" on goroutine 1 took 10 ns\n\"serve\" on goroutine 1 took 25 ns\n");
  ASSERT_CONTAINS((const char *)read_file("docs/reference/go-reading.md").data, said);
}
