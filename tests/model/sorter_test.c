/* Sorting through a temporary file, and collecting events that way. */
#include "tests/model/models.h"
#include "toolkit/model/collector.h"

enum { RECORDS = 20000 };

/* A record is its number, and then as many bytes as that implies. A few pass the read buffer. */
static size_t padding_of(uint32_t number) {
  return number % 1000 == 0 ? 100000 : number % 50;
}

LOOP_TEST(a_sorter_is_stable_and_can_be_read_again_however_much_it_spills, 3) {
  static const size_t memories[] = {0, 300000, 2000};
  static const uint8_t padding[100000];
  tml_sorter sorter = {.memory = memories[_i]};
  uint64_t seed = 1;
  tml_error error;
  bool ok = true;
  for (uint32_t number = 0; number < RECORDS; number++) {
    tml_put(&sorter.sink, tml_bytes_of(&number, sizeof number));
    tml_put(&sorter.sink, tml_bytes_of(padding, padding_of(number)));
    ok &= tml_sorter_add(&sorter, (int64_t)(next_random(&seed) % 500) - 250, &error) == TML_OK;
  }
  for (int pass = 0; pass < 2; pass++) {
    int64_t last = INT64_MIN;
    uint32_t count = 0, number;
    for (ok &= tml_sorter_rewind(&sorter, &error) == TML_OK; ok && sorter.current; count++) {
      memcpy(&number, sorter.current->bytes.data, sizeof number);
      int64_t place = sorter.current->rank * RECORDS + number;
      ok = place > last && sorter.current->bytes.size == sizeof number + padding_of(number) &&
           tml_sorter_advance(&sorter, &error) == TML_OK;
      last = place;
    }
    ck_assert(ok);
    ck_assert_uint_eq(count, RECORDS);
  }
  tml_sorter_free(&sorter);
}

static tml_model *collect_random(uint64_t seed, size_t memory) {
  static const tml_event_kind kinds[] = {TML_EVENT_DURATION, TML_EVENT_DURATION, TML_EVENT_ASYNC,
                                         TML_EVENT_FLOW,     TML_EVENT_SAMPLE,   TML_EVENT_SWITCH};
  static const unsigned halves[] = {0, TML_NOTE_BEGIN, TML_NOTE_END};
  tml_collector collector = tml_collector_of(NULL, seed % 2);
  collector.edges.memory = collector.steps.memory = collector.events.memory = memory;
  tml_error error;
  tml_status status = TML_OK;
  for (uint64_t i = 0; status == TML_OK && i < 600; i++) {
    uint64_t bits = next_random(&seed);
    tml_arg arg = {bits & 1 ? TML_TEXT("a") : TML_TEXT("b"), TML_ARG_UINT, {.number = i}};
    tml_event event = {kinds[i % 6],
                       .start = (int64_t)(next_random(&seed) % 200),
                       .pid = bits >> 1 & 1,
                       .id = bits >> 2 & 3,
                       .args = &arg,
                       .arg_count = 1,
                       .phase = (tml_flow_phase)((bits >> 8) % 3)};
    unsigned half = event.kind <= TML_EVENT_ASYNC ? halves[event.phase] : 0;
    event.duration = event.kind <= TML_EVENT_ASYNC && !half ? (int64_t)(bits >> 16 & 31) : 0;
    status = tml_collector_add(&collector, &event, half | TML_NOTE_ANY_PROCESS | TML_NOTE_FANS_OUT,
                               &error);
  }
  tml_importer *importer;
  tml_model *model;
  ASSERT_OK(tml_collector_finish(&collector, TML_TRACE_JSON, status, &importer, &error), &error);
  ASSERT_OK(tml_model_load(importer, NULL, &model, &error), &error);
  tml_importer_close(importer);
  return model;
}

LOOP_TEST(a_collector_that_spills_gives_the_same_model, 10) {
  const char *in_memory = describe(collect_random((uint64_t)_i, 0));
  ASSERT_CONTAINS(in_memory, "flow ");
  ASSERT_BYTES(tml_text(describe(collect_random((uint64_t)_i, 500))), tml_text(in_memory));
}
