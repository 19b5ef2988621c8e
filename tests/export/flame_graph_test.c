#include "tests/export/message.h"

static export run;

static void feed_sample(const char *event, const char *functions, uint64_t weight) {
  feed(&run, (tml_event){TML_EVENT_SAMPLE, .name = tml_text(event),
                         .stack = stack_of(&run, functions), .weight = weight});
}

static const char *finish(void) {
  return (const char *)finish_export(&run).data;
}

TEST(a_frame_is_as_wide_as_its_share_and_stands_on_its_caller) {
  start_export(&run, tml_svg_exporter_open, TML_PROFILE_CPU);
  feed_sample("cycles", "write main", 30);
  feed_sample("cycles", "read main", 10);
  const char *svg = finish();
  ASSERT_CONTAINS(
      svg,
      "x=\"0.000000%\" width=\"25.000000%\" y=\"0\" height=\"16\"><title>read (10 events, 25.00%)");
  ASSERT_CONTAINS(svg, "x=\"25.000000%\" width=\"75.000000%\" y=\"0\" height=\"16\"><title>write "
                       "(30 events, 75.00%)");
  ASSERT_CONTAINS(svg, "width=\"100.000000%\" y=\"17\" height=\"16\"><title>main (40");
  ASSERT_CONTAINS(svg, "y=\"34\" height=\"16\"><title>all (40");
}

TEST(events_of_different_units_get_equal_widths) {
  start_export(&run, tml_svg_exporter_open, TML_PROFILE_CPU);
  feed_sample("cycles", "main", 1000000);
  feed_sample("faults", "main", 1);
  ASSERT_CONTAINS(finish(), "x=\"50.000000%\" width=\"50.000000%\" y=\"17\" "
                            "height=\"16\"><title>faults (1 event, 100.00%)");
}

TEST(a_name_stays_text_that_xml_allows) {
  start_export(&run, tml_svg_exporter_open, TML_PROFILE_CPU);
  feed_sample("cycles", "<script>&]]>;\x01\xff\xef\xbf\xbe", 1);
  ASSERT_CONTAINS(finish(), ">&lt;script&gt;&amp;]]&gt;;\\x01\\xff\\xef\\xbf\\xbe</text>");
}

TEST(a_frame_too_narrow_to_see_is_left_out_and_counted) {
  start_export(&run, tml_svg_exporter_open, TML_PROFILE_CPU);
  feed_sample("cycles", "main", 1000000);
  feed_sample("cycles", "rare main", 1);
  ck_assert(!strstr(finish(), "rare"));
  ck_assert_uint_eq(
      tml_losses_count(&run.losses, "frames too narrow to draw, left in their callers"), 1);
}

TEST(spans_make_a_graph_of_time_by_the_outputs_extension) {
  const char *svg =
      shell_ok("tracemill convert %s -o $T/out.svg && cat $T/out.svg", write_spans()).text;
  ASSERT_CONTAINS(svg, ">Time in spans<");
  ASSERT_CONTAINS(svg, "<title>lex (30.00 us, 27.78%)");
}
