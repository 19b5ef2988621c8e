/* Threads and processes draw their ids from one pool, so one table holds both. A task stays after
 * its exit, because the kernel can still sample it then. Its mappings are freed later. */
#include "toolkit/perf/samples/tasks.h"

static tml_task *find_task(const tml_tasks *tasks, uint32_t id) {
  return (tml_task *)(uintptr_t)tml_map_get(&tasks->by_id, id);
}

static tml_task *obtain_task(tml_tasks *tasks, uint32_t id) {
  tml_task *task = find_task(tasks, id);
  if (task)
    return task;
  task = tml_arena_alloc(&tasks->arena, 1, sizeof *task);
  if (!task || tml_map_put(&tasks->by_id, id, (uintptr_t)task) != TML_OK)
    return NULL;
  *task = (tml_task){.process = task, .id = id, .epoch = ++tasks->epoch};
  return task;
}

/* Takes over the caller's reference to `space`. */
static void replace_space(tml_tasks *tasks, tml_task *process, tml_space *space) {
  tml_space_clear(&tasks->spaces, &process->space);
  tml_space_clear(&tasks->spaces, &process->before_exec);
  process->space = space;
  process->epoch = ++tasks->epoch;
}

static void leave_process(tml_task *thread) {
  if (thread->is_alive)
    thread->process->living_threads--;
  thread->is_alive = false;
}

static tml_task *obtain_living_thread(tml_tasks *tasks, uint32_t pid, uint32_t tid) {
  tml_task *process = obtain_task(tasks, pid), *thread = obtain_task(tasks, tid);
  if (!process || !thread)
    return NULL;
  leave_process(thread);
  thread->process = process;
  thread->is_alive = true;
  thread->has_exited = false;
  process->living_threads++;
  return thread;
}

bool tml_tasks_name(tml_tasks *tasks, const tml_perf_comm *comm, bool is_exec) {
  tml_task *thread = obtain_living_thread(tasks, comm->pid, comm->tid);
  if (thread && is_exec) {
    tml_task *process = thread->process;
    tml_space *old = tml_space_copy(process->space);
    replace_space(tasks, process, NULL);
    process->before_exec = old;
  }
  return thread && tml_strings_intern(&tasks->names, comm->name, &thread->name) == TML_OK;
}

bool tml_tasks_fork(tml_tasks *tasks, const tml_perf_fork *fork, bool inherits_space) {
  const tml_task *parent = find_task(tasks, fork->ptid),
                 *parent_process = find_task(tasks, fork->ppid);
  tml_task *child = obtain_living_thread(tasks, fork->pid, fork->tid);
  if (!child)
    return false;
  child->name = parent ? parent->name : 0;
  if (fork->pid == fork->tid && fork->pid != fork->ppid)
    replace_space(tasks, child,
                  parent_process && inherits_space ? tml_space_copy(parent_process->space) : NULL);
  return true;
}

static bool has_ended(const tml_task *process) {
  return process->has_exited && !process->living_threads;
}

void tml_tasks_exit(tml_tasks *tasks, uint32_t tid) {
  tml_task *thread = find_task(tasks, tid);
  if (!thread)
    return;
  tml_task *process = thread->process;
  leave_process(thread);
  thread->has_exited = true;
  if (!has_ended(process))
    return;
  tml_task **oldest = &tasks->exited[tasks->exits++ % TML_TASKS_KEPT_AFTER_EXIT];
  if (*oldest && has_ended(*oldest))
    replace_space(tasks, *oldest, NULL);
  *oldest = process;
}

bool tml_tasks_map(tml_tasks *tasks, uint32_t pid, tml_area mapping) {
  tml_task *process = obtain_task(tasks, pid);
  if (process)
    process->epoch = ++tasks->epoch;
  return process && tml_space_map(&tasks->spaces, &process->space, mapping);
}

bool tml_tasks_map_kernel(tml_tasks *tasks, tml_area mapping) {
  tasks->kernel_epoch = ++tasks->epoch;
  return tml_space_map(&tasks->spaces, &tasks->kernel, mapping);
}

const tml_task *tml_tasks_run(tml_tasks *tasks, uint32_t pid, uint32_t tid, bool in_user_mode) {
  const tml_task *thread = find_task(tasks, tid);
  if (!thread || thread->process->id != pid)
    thread = obtain_living_thread(tasks, pid, tid);
  if (!thread)
    return NULL;
  tml_task *process = thread->process;
  if (in_user_mode && process->before_exec)
    replace_space(tasks, process, tml_space_copy(process->space));
  if (process->epoch < tasks->kernel_epoch)
    process->epoch = ++tasks->epoch;
  return thread;
}

static tml_bytes name_of(const tml_tasks *tasks, const tml_task *task) {
  return task->name || task->id ? tml_strings_get(&tasks->names, task->name) : TML_TEXT("swapper");
}

tml_perf_thread tml_tasks_describe_task(const tml_tasks *tasks, const tml_task *thread) {
  return (tml_perf_thread){thread->process->id, thread->id, name_of(tasks, thread),
                           name_of(tasks, thread->process)};
}

tml_perf_thread tml_tasks_describe(const tml_tasks *tasks, uint32_t tid) {
  const tml_task *thread = find_task(tasks, tid);
  tml_task unknown = {.process = &unknown, .id = tid};
  return tml_tasks_describe_task(tasks, thread ? thread : &unknown);
}

const tml_area *tml_tasks_find(const tml_tasks *tasks, const tml_task *process,
                               tml_perf_address address) {
  if (address.mode == TML_PERF_CPU_MODE_KERNEL)
    return tml_space_find(tasks->kernel, address.value);
  if (address.mode != TML_PERF_CPU_MODE_USER || !process)
    return NULL;
  const tml_area *mapping = tml_space_find(process->space, address.value);
  return mapping ? mapping : tml_space_find(process->before_exec, address.value);
}

void tml_tasks_free(tml_tasks *tasks) {
  tml_map_free(&tasks->by_id);
  tml_arena_free(&tasks->arena);
  tml_strings_free(&tasks->names);
  tml_spaces_free(&tasks->spaces);
}
