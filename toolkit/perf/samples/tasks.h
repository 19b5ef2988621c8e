/* Internal: the threads of a recording, their names, and what their processes have mapped. */
#ifndef TML_PERF_SAMPLES_TASKS_H
#define TML_PERF_SAMPLES_TASKS_H

#include "runtime/tables.h"
#include "toolkit/perf/session.h"
#include "toolkit/perf/symbols/spaces.h"

/* A thread, and the process of the same id if there is one. */
typedef struct tml_task {
  struct tml_task *process;
  uint32_t id;
  uint32_t name; /* In the table of names. */
  bool is_alive;
  /* The rest is of the process. */
  uint32_t living_threads;
  bool has_exited;
  uint64_t epoch; /* Changes whenever an address may change its meaning. */
  tml_space *space;
  tml_space *before_exec; /* The kernel's stacks lead back here until the new program runs. */
} tml_task;

/* The kernel can sample a process just after its exit, so the last ones to exit keep their
 * mappings. */
#define TML_TASKS_KEPT_AFTER_EXIT 256

/* Zeroed, it is empty. */
typedef struct tml_tasks {
  tml_map by_id; /* To a task in the arena. */
  tml_arena arena;
  tml_strings names;
  tml_spaces spaces;
  tml_space *kernel;
  uint64_t epoch, kernel_epoch;
  tml_task *exited[TML_TASKS_KEPT_AFTER_EXIT];
  size_t exits;
} tml_tasks;

/* Each of these returns false without memory. */
TML_MUST_USE bool tml_tasks_name(tml_tasks *tasks, const tml_perf_comm *comm, bool is_exec);
TML_MUST_USE bool tml_tasks_fork(tml_tasks *tasks, const tml_perf_fork *fork, bool inherits_space);
TML_MUST_USE bool tml_tasks_map(tml_tasks *tasks, uint32_t pid, tml_area mapping);
TML_MUST_USE bool tml_tasks_map_kernel(tml_tasks *tasks, tml_area mapping);

void tml_tasks_exit(tml_tasks *tasks, uint32_t tid);

/* Notes that a thread ran, and returns it. It stays where it is. NULL without memory. */
const tml_task *tml_tasks_run(tml_tasks *tasks, uint32_t pid, uint32_t tid, bool in_user_mode);

tml_perf_thread tml_tasks_describe_task(const tml_tasks *tasks, const tml_task *thread);
tml_perf_thread tml_tasks_describe(const tml_tasks *tasks, uint32_t tid);

/* The mapping that holds an address of a process, or NULL. */
const tml_area *tml_tasks_find(const tml_tasks *tasks, const tml_task *process,
                               tml_perf_address address);

void tml_tasks_free(tml_tasks *tasks);

#endif
