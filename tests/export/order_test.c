/* Perfetto keeps the order of the file where times tie, and binds a step to a slice that is open.
 */
#include "tests/export/message.h"

static tml_bytes export_flow(tml_exporter_opener *open) {
  export run;
  start_export(&run, open, TML_PROFILE_CPU);
  feed(&run,
       (tml_event){TML_EVENT_FLOW, TML_BINDS_NEXT, .start = 5000, .tid = 1, .phase = TML_FLOW_END});
  feed(&run, (tml_event){TML_EVENT_DURATION, .start = 5000, .duration = 9, .tid = 1});
  feed(&run, (tml_event){TML_EVENT_FLOW, .start = 5000, .tid = 2, .phase = TML_FLOW_START});
  feed(&run, (tml_event){TML_EVENT_DURATION, .start = 5000, .duration = 9, .tid = 2});
  return finish_export(&run);
}

TEST(in_json_a_step_follows_its_duration_and_the_start_of_its_flow) {
  const char *path = write_scratch("out.json", export_flow(tml_json_exporter_open));
  ck_assert_str_eq(shell_ok("grep -o 'p.\\?\":\".\"' %s | cut -d'\"' -f3 | xargs", path).text,
                   "X X s f e\n");
}

TEST(in_fxt_a_step_follows_its_duration_and_the_start_of_its_flow) {
  const char *path = write_scratch("out.fxt", export_flow(tml_fxt_exporter_open));
  ck_assert_str_eq(
      shell_ok("tracemill dump %s | grep -oE 'Complete|Flow[A-Za-z]+' | xargs", path).text,
      "Complete Complete FlowBegin FlowEnd\n");
}
