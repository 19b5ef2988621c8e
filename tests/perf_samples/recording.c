/* Check runs each test in a process of its own, so one recording at a time is enough. */
#include "tests/perf_samples/recording.h"

static tml_sink bytes;
static tml_perf_writer *writer;
static tml_error error;

tml_perf_event_attr clock_event(uint64_t more_sample_type) {
  return (tml_perf_event_attr){.type = TML_PERF_EVENT_SOURCE_SOFTWARE,
                               .period = 1000,
                               .sample_type = PLAIN_SAMPLE | more_sample_type,
                               .flags = TML_PERF_ATTR_FLAG_SAMPLE_ID_ALL,
                               .extensions = 3};
}

void start_empty(tml_perf_form form) {
  bytes = (tml_sink){0};
  ASSERT_OK(tml_perf_writer_open(form, &bytes, &writer, &error), &error);
}

void add_event(tml_perf_event_attr attr, uint64_t id) {
  ASSERT_OK(tml_perf_writer_add_event(writer, &attr, (tml_perf_u64_list){1, &id, {0}}, &error),
            &error);
}

void start(uint64_t more_sample_type) {
  start_empty(TML_PERF_FILE_FORM);
  add_event(clock_event(more_sample_type), 1);
}

void put(tml_perf_record record) {
  ASSERT_OK(tml_perf_writer_put(writer, &record, &error), &error);
}

void put_feature(uint64_t id, tml_perf_feature_section section) {
  ASSERT_OK(tml_perf_writer_set_feature(writer, id, &section, &error), &error);
}

void put_round(void) {
  put((tml_perf_record){.which = TML_PERF_FINISHED_ROUND});
}

void put_sample(uint64_t time, uint32_t pid, uint32_t tid, uint16_t mode, uint64_t ip) {
  put((tml_perf_record){TML_PERF_SAMPLE, mode,
                        .sample = {.ip = ip, .pid = pid, .tid = tid, .time = time}});
}

void put_comm(uint64_t time, uint32_t pid, uint32_t tid, const char *name, uint16_t misc) {
  put((tml_perf_record){TML_PERF_COMM, misc, {.time = time}, .comm = {pid, tid, tml_text(name)}});
}

void put_fork(uint64_t time, uint32_t parent, uint32_t pid, uint32_t tid) {
  put((tml_perf_record){
      TML_PERF_FORK, 0, {.time = time}, .fork = {pid, parent, tid, parent, time}});
}

void put_exit(uint64_t time, uint32_t pid, uint32_t tid) {
  put((tml_perf_record){TML_PERF_EXIT, 0, {.time = time}, .exit = {.pid = pid, .tid = tid}});
}

void put_mmap(uint64_t time, int pid, uint64_t start, uint64_t size, uint64_t offset,
              const char *path) {
  put((tml_perf_record){
      TML_PERF_MMAP,
      pid < 0 ? KERNEL : USER,
      {.time = time},
      .mmap = {(uint32_t)pid, (uint32_t)pid, start, size, offset, tml_text(path)}});
}

const char *finish(void) {
  ASSERT_OK(tml_perf_writer_finish(writer, &error), &error);
  tml_perf_writer_close(writer);
  writer = NULL;
  return write_scratch("perf.data", keep_sink(&bytes));
}

outcome events(const char *options) {
  if (writer)
    finish();
  return shell(
      "tracemill events $T/perf.data %s >$T/out; code=$?; awk '{$1=$1};1' $T/out; exit $code",
      options);
}
