/* Flows that fan out, and the limits that bound the memory of linking. */
#include "tests/model/models.h"
#include "toolkit/model/collector/flows.h"

static void put_step(tml_sink *out, char phase, int id, int time) {
  tml_put_format(out, ",{'ph':'%c','id':%d,'ts':%d,'bp':'e'}", phase, id, time);
}

/* Flow 0 ends a second time, after `others` have ended. */
static size_t count_late_ends(int others, tml_losses *losses) {
  tml_sink out = {0};
  tml_put_text(&out, "[{'ph':'X','ts':0,'dur':1e6}");
  for (int id = 0; id <= others; id++) {
    put_step(&out, 's', id, 2 * id);
    put_step(&out, 'f', id, 2 * id + 1);
  }
  put_step(&out, 'f', 0, 999999);
  tml_model *model = load(json_file((const char *)keep_sink(&out).data), losses);
  const tml_model_event *last = &model->events[model->event_count - 1];
  size_t count = last->start == 999999000 && model->events[last->as.flow.previous].start == 0;
  tml_model_free(model);
  return count;
}

TEST(a_further_end_gets_an_arrow_from_the_start_up_to_the_limit) {
  tml_losses losses = {0};
  ck_assert_uint_eq(count_late_ends(0, &losses), 1);
  ck_assert_uint_eq(count_late_ends(TML_MAX_ENDED_FLOWS - 1, &losses), 1);
  ck_assert_uint_eq(losses.count, 0);
  ck_assert_uint_eq(count_late_ends(TML_MAX_ENDED_FLOWS, &losses), 0);
  ASSERT_LOSS(&losses, "flow steps with no start, dropped", 1);
}

TEST(flows_past_the_limit_get_ids_that_no_other_has) {
  enum { FLOWS = TML_MAX_KEPT_FLOW_IDS + 3 };
  tml_model *model;
  tml_consumer *builder;
  tml_error error;
  ASSERT_OK(tml_model_builder_open(NULL, &model, &builder, &error), &error);
  tml_status status = TML_OK;
  /* The first has the id that the linker would make up first. */
  for (int i = 0; status == TML_OK && i < FLOWS; i++) {
    tml_event start = {TML_EVENT_FLOW, TML_UNBOUND, i, .id = i ? (uint64_t)i : UINT64_C(1) << 48};
    status = tml_emit(builder, &start, &error);
  }
  ASSERT_OK(status, &error);
  ASSERT_OK(builder->finish(builder, &(tml_timeline){.end = FLOWS}, &error), &error);
  tml_consumer_close(builder);
  tml_map ids = {0};
  for (size_t i = 0; status == TML_OK && i < model->event_count; i++)
    status = tml_map_put(&ids, model->events[i].id, 1);
  ck_assert_uint_eq(ids.count, FLOWS);
  ck_assert_uint_eq(model->events[TML_MAX_KEPT_FLOW_IDS - 1].id, TML_MAX_KEPT_FLOW_IDS - 1);
  tml_map_free(&ids);
  tml_model_free(model);
}
