/* Writes small recordings, one record to a call, for the tool to read. */
#ifndef TESTS_PERF_SAMPLES_RECORDING_H
#define TESTS_PERF_SAMPLES_RECORDING_H

#include "tests/support/support.h"
#include "toolkit/perf/writer.h"

#define USER TML_PERF_CPU_MODE_USER
#define KERNEL TML_PERF_CPU_MODE_KERNEL
#define PLAIN_SAMPLE                                                                               \
  (TML_PERF_SAMPLE_TYPE_IP | TML_PERF_SAMPLE_TYPE_TID | TML_PERF_SAMPLE_TYPE_TIME)

/* Any of the generated lists, from its items. */
#define LIST(type, ...)                                                                            \
  {                                                                                                \
    TML_COUNT(((type[]){__VA_ARGS__})), (type[]){__VA_ARGS__}, {                                   \
      0                                                                                            \
    }                                                                                              \
  }

/* The cpu-clock event, sampled every 1000 ns, with PLAIN_SAMPLE and these bits. */
tml_perf_event_attr clock_event(uint64_t more_sample_type);

void start_empty(tml_perf_form form);
void add_event(tml_perf_event_attr attr, uint64_t id);

/* Starts a file whose one event is clock_event. */
void start(uint64_t more_sample_type);

void put(tml_perf_record record);
void put_feature(uint64_t id, tml_perf_feature_section section);
void put_round(void);
void put_sample(uint64_t time, uint32_t pid, uint32_t tid, uint16_t mode, uint64_t ip);
void put_comm(uint64_t time, uint32_t pid, uint32_t tid, const char *name, uint16_t misc);
void put_fork(uint64_t time, uint32_t parent, uint32_t pid, uint32_t tid);
void put_exit(uint64_t time, uint32_t pid, uint32_t tid);

/* With a pid of -1, the mapping is the kernel's. */
void put_mmap(uint64_t time, int pid, uint64_t start, uint64_t size, uint64_t offset,
              const char *path);

/* Writes the recording to $T/perf.data, and returns that path. */
const char *finish(void);

/* Finishes if need be, and runs `events` with these options. Runs of spaces become one, and lines
 * lose those at their ends. */
outcome events(const char *options);

#endif
