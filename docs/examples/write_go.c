/* Constructs a few events, and writes them to standard output as a Go 1.26 trace. */
#include "toolkit/go/writer.h"

#define ON_MAIN .thread = TML_ID(1), .proc = TML_ID(0), .goroutine = TML_ID(1)

static const tml_call in_main[] = {
    {.pc = 0x4010, .function = TML_STRING("main.main"), .file = TML_STRING("main.go"), .line = 12},
};
static const tml_call in_worker[] = {
    {.pc = 0x4080, .function = TML_STRING("main.work"), .file = TML_STRING("main.go"), .line = 20},
};

static const tml_go_event events[] = {
    {.kind = TML_GO_REGION_BEGIN,
     .time = 1000,
     ON_MAIN,
     .stack = TML_CALLS(in_main),
     .region = {.type = TML_STRING("start")}},
    {.kind = TML_GO_GOROUTINE_TRANSITION,
     .time = 2000,
     ON_MAIN,
     .stack = TML_CALLS(in_main),
     .goroutine_transition = {.goroutine = TML_ID(2),
                              .from = TML_GO_GOROUTINE_NOT_EXIST,
                              .to = TML_GO_GOROUTINE_RUNNABLE,
                              .stack = TML_CALLS(in_worker)}},
    {.kind = TML_GO_METRIC,
     .time = 3000,
     ON_MAIN,
     .metric = {.name = TML_GO_METRIC_HEAP_GOAL, .value = TML_NUMBER_VALUE(4 << 20)}},
    {.kind = TML_GO_REGION_END, .time = 4000, ON_MAIN, .region = {.type = TML_STRING("start")}},
};

int main(void) {
  tml_sink out = tml_sink_of_file(stdout);
  tml_error error;
  tml_go_writer *writer;
  tml_status status = tml_go_writer_open(&writer, &out, 26, &error);
  for (size_t i = 0; i < TML_COUNT(events) && status == TML_OK; i++)
    status = tml_go_writer_add(writer, &events[i], &error);
  if (status == TML_OK)
    status = tml_go_writer_finish(writer, &error);
  if (status != TML_OK)
    fprintf(stderr, "%s\n", error.message);
  tml_go_writer_close(writer);
  tml_sink_free(&out);
  return status != TML_OK;
}
