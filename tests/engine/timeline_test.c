/* The timeline that rows make, and what cut, redact and repair must keep of it. */
#include "tests/engine/samples.h"
#include "tests/engine/traces.h"
#include "tests/model/models.h"
#include "toolkit/engine/module/module.h"

/* Each is worked out from its dump, in nanoseconds. After a sample's # is its weight. */
static const struct {
  const char *name, *timeline;
} samples[] = {
    {"rtos", "counter 1/1 :heap 100000 value=30000\n"
             "duration 1/1 irq:Uart 30000000+3000000\n"
             "counter 1/1 :heap 52768000 value=60000\n"
             "duration 1/2 irq:Timer 136122000+150000\n"
             "duration 1/2 irq:9 136172000+50000\n"
             "counter 1/1 :heap 136322000 value=59900\n"
             "switch cpu 0 50000 1/1 at 2147483647 from 0 at 2147483647 state 0x1\n"
             "switch cpu 0 136072000 1/2 at 2147483647 from 1 at 2147483647 state 0x3\n"},
    {"sampler", "sample 1/8 count:cpu 10000000 #1 <secret_main\n"
                "sample 1/8 count:cpu 20000000 #1 <0x401000 <0x401064\n"
                "sample 1/7 count:cpu 30000000 #2 <secret_work <secret_main\n"
                "sample 1/7 count:cpu 40000000 #3 <secret_rest <secret_main\n"
                "sample 1/7 count:cpu 50000000 #1 <secret_exit\n"
                "sample 1/7 count:cpu 60000000 #1\n"},
    {"rpc", "async 10/1 :call 100000+200000 #1 to.address=167772161 to.port=80\n"
            "async 10/1 :call 105000+95000 #2 to.address=167772162 to.port=80\n"
            "counter 10/1 :load 110000 cpu=0.1f queue=2\n"
            "duration 20/1 :/cart 110000+80000 items=-3 user=\"secret \\\"x\\\"\"\n"
            "instant 20/1 :secret\tfailure 200000 scope 1 level=\"Error\"\n"
            "duration 20/1 :/pay 205000+85000\n"},
    {"cores", "duration 1/0 :secret_zero 1110000+4000000\n"
              "duration 1/1 :secret_one 1160000+4095000\n"
              "duration 1/0 :secret_zero 9110000+4000000\n"
              "duration 1/1 :secret_one 9350000+1000\n"
              "duration 1/0 :secret_zero 17110000+5000\n"},
    {"meter", "instant 1/1 :Reading 100900000000 volts=3.3f \"\xc2\xb0"
              "C\"=-4 grid=\"[[1,2],[3,4]]\"\n"
              "instant 1/1 :Reading 101100000000 volts=3f \"\xc2\xb0"
              "C\"=0 grid=\"[]\"\n"
              "instant 1/1 :Reading 101100000000 volts=2.5f \"\xc2\xb0"
              "C\"=21 grid=\"[]\"\n"
              "instant 1/1 :Reading 103000000000 volts=1e+100f \"\xc2\xb0"
              "C\"=22 grid=\"[]\"\n"},
    {"batches", "duration 1/1 :1 1000000000+12207031 note=\"secret one\" note_2=\"secret two\"\n"
                "flow 1/1 :job 1006103515 #5\n"
                "duration 1/2 :2 1007385253+7934571\n"
                "flow 1/2 :job 1007690429 #5\n"
                "duration 1/1 :2 1018310546+19317627\n"
                "duration 1/1 :3 1045410156+7781982\n"},
    {"packets", "duration 1/1 :query 1050+50 sql=\"secret a\"\n"
                "duration 1/2 :query 1130+20 sql=\"secret c\"\n"
                "duration 1/1 :query 1150+50 sql=\"secret a\"\n"
                "duration 1/1 :query 3050+50 sql=\"secret b\"\n"},
};

#define EACH_SAMPLE TML_COUNT(samples)

static tml_module module;

/* Loads a sample's format as `module`, and returns its trace. */
static tml_bytes open_sample(int which) {
  tml_error error;
  const char *name = samples[which].name;
  ASSERT_OK(tml_module_load(&module, text_of("%s/specs/%s.so", getenv("BUILD"), name), &error),
            &error);
  return with_sample(name, "cat in").out;
}

static tml_model *import(tml_bytes bytes) {
  one_file in;
  tml_importer *importer;
  tml_model *model;
  tml_error error;
  open_bytes(&in, &module.descriptor, bytes, NULL);
  ASSERT_OK(tml_engine_import(&in.trace, TML_TRACE_SPEC, false, &importer, &error), &error);
  ASSERT_OK(tml_model_load(importer, NULL, &model, &error), &error);
  tml_importer_close(importer);
  tml_input_close(in.file.input);
  return model;
}

/* Empty if the window is refused. */
static tml_bytes cut(tml_bytes bytes, tml_engine_window window) {
  one_file in;
  tml_sink out = {0};
  tml_error error;
  uint64_t events = 0;
  open_bytes(&in, &module.descriptor, bytes, &out);
  if (tml_engine_cut(&in.trace, window, &error) == TML_OK)
    ASSERT_OK(check_bytes(&module.descriptor, tml_sink_bytes(&out), &events, &error), &error);
  else
    ASSERT_CONTAINS(error.message, "the window holds no event");
  tml_input_close(in.file.input);
  return keep_sink(&out);
}

LOOP_TEST(rows_make_the_timeline, EACH_SAMPLE) {
  ASSERT_SAME_LINES(describe(import(open_sample(_i))), samples[_i].timeline);
}

/* The spans and moments that meet a window. A flow may have lost its other end. */
static const char *within(tml_bytes bytes, int64_t start, int64_t end) {
  tml_model *model = import(bytes);
  clip_spans(model, start, end);
  return describe_part(model, TML_WANT_TIMELINE & ~TML_WANT(TML_EVENT_FLOW), start, end);
}

/* The bounds are each time at which something starts or ends, and the nanosecond after it. */
LOOP_TEST(every_window_keeps_its_events, EACH_SAMPLE) {
  tml_bytes whole = open_sample(_i);
  tml_model *model = import(whole);
  int64_t bounds[40], first = model->timeline.start;
  size_t count = 0;
  for (const tml_model_event *event = model->events; event < model->events + model->event_count;
       event++) {
    bounds[count++] = event->start;
    bounds[count++] = event->start + event->duration;
    if (event->start + event->duration < model->timeline.end)
      bounds[count++] = event->start + event->duration + 1;
  }
  tml_model_free(model);
  for (size_t i = 0; i < count * count; i++) {
    int64_t start = bounds[i / count], end = bounds[i % count];
    if (start > end)
      continue;
    tml_bytes part = cut(whole, (tml_engine_window){start - first, end - first});
    ASSERT_SAME_LINES(part.size ? within(part, start, end) : "", within(whole, start, end));
  }
}

LOOP_TEST(redaction_leaves_no_secret_and_every_time, EACH_SAMPLE) {
  ASSERT_PRINTS(samples[_i].name,
                "ours redact in -o out >/dev/null && ! grep -a secret out && "
                "times() { ours events $1 | cut -d' ' -f1; }; diff <(times in) <(times out)",
                "");
}

LOOP_TEST(a_sound_trace_is_repaired_to_itself, EACH_SAMPLE) {
  ASSERT_PRINTS(samples[_i].name, "ours repair in -o - | cmp - in", "");
}

LOOP_TEST(truncation_anywhere_keeps_all_that_came_before, EACH_SAMPLE) {
  tml_bytes whole = open_sample(_i);
  for (tml_bytes part = {whole.data, 1}; part.size < whole.size; part.size++) {
    tml_engine_salvage salvage;
    tml_error error;
    uint64_t events = 0;
    tml_status status = check_bytes(&module.descriptor, part, &events, &error);
    ck_assert_msg(status == TML_OK || status == TML_TRUNCATED, "%zu: %s", part.size, error.message);
    ck_assert_uint_ge(repair_and_check(&module.descriptor, part, &salvage), events);
  }
}

/* Damage to the header may make the file another format's, which is no matter for a repair. */
LOOP_TEST(any_damaged_byte_gives_a_valid_repair_or_a_refusal, EACH_SAMPLE) {
  tml_bytes whole = open_sample(_i);
  uint64_t saved = 0;
  for (size_t at = 20; at < whole.size; at++) {
    tml_engine_salvage salvage;
    tml_sink damaged = {0};
    tml_put(&damaged, whole);
    damaged.data[at] ^= 0xa5;
    saved += repair_and_check(&module.descriptor, keep_sink(&damaged), &salvage);
  }
  ck_assert_uint_gt(saved, whole.size);
}
