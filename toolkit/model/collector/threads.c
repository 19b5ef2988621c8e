/* The threads and processes of a collector: found by their ids, named, and at last put in order. */
#include "toolkit/model/collector.h"

#include <stdlib.h>

bool tml_collector_obtain_thread(tml_collector *collector, uint64_t pid, uint64_t tid,
                                 bool lacks_pid, uint32_t *id) {
  uint64_t key[] = {pid, tid, lacks_pid};
  uint32_t new_id;
  tml_collected_thread *found =
      tml_named_obtain(&collector->threads, tml_bytes_of(key, sizeof key), &new_id);
  if (!found)
    return false;
  found->thread.pid = pid;
  found->thread.tid = tid;
  found->lacks_pid = lacks_pid;
  *id = new_id;
  return true;
}

static tml_model_title *find_title(tml_collector *collector, const tml_event *event,
                                   unsigned notes) {
  uint32_t id;
  if (event->kind == TML_EVENT_THREAD_NAME)
    return tml_collector_find_thread(collector, event, notes, &id)
               ? &tml_collector_thread(collector, id)->thread.title
               : NULL;
  tml_model_process *process = tml_keyed_obtain(&collector->processes, event->pid);
  return process ? &process->title : NULL;
}

bool tml_collector_name(tml_collector *collector, const tml_event *event, unsigned notes) {
  tml_model_title *title = find_title(collector, event, notes);
  if (!title)
    return false;
  if (event->flags & TML_HAS_ID) {
    title->has_place = true;
    title->place = (int64_t)event->id;
  }
  tml_strings *strings = &collector->model.symbols.strings;
  size_t size = tml_strings_get(strings, title->name).size;
  if (!event->name.size || (notes & TML_NOTE_DEFAULT_NAME && size) ||
      (notes & TML_NOTE_LONGEST_NAME && size >= event->name.size))
    return true;
  return tml_strings_intern(strings, event->name, &title->name) == TML_OK;
}

/* The thread with a pid that stands for one without, or NULL. */
static tml_collected_thread *owner_of(const tml_collector *collector,
                                      const tml_collected_thread *thread) {
  uint64_t id = thread->lacks_pid ? tml_map_get(&collector->thread_of_tid, thread->thread.tid) : 0;
  return id ? tml_collector_thread(collector, (uint32_t)id) : NULL;
}

static bool merge_into_owners(tml_collector *collector) {
  tml_collected_thread *threads = (tml_collected_thread *)collector->threads.items;
  uint32_t end = tml_named_end(&collector->threads);
  for (uint32_t i = 1; i < end; i++)
    if (!threads[i].lacks_pid &&
        tml_map_put(&collector->thread_of_tid, threads[i].thread.tid, i) != TML_OK)
      return false;
  for (uint32_t i = 1; i < end; i++) {
    tml_collected_thread *owner = owner_of(collector, &threads[i]);
    if (!owner)
      continue;
    owner->is_listed |= threads[i].is_listed;
    threads[i].is_listed = false;
    if (!owner->thread.title.name)
      owner->thread.title.name = threads[i].thread.title.name;
  }
  return true;
}

/* Fills the model's threads, and gives each of the collector's its place there. */
static bool sort_threads(tml_collector *collector, tml_ranked *order) {
  tml_collected_thread *threads = (tml_collected_thread *)collector->threads.items;
  uint32_t end = tml_named_end(&collector->threads);
  tml_model *model = &collector->model;
  size_t count = 0;
  for (uint32_t i = 1; i < end; i++)
    if (threads[i].is_listed)
      order[count++] = (tml_ranked){tml_rank_of(threads[i].thread.tid), .index = i};
  if (!tml_sort_ranked(order, count))
    return false;
  for (size_t i = 0; i < count; i++)
    order[i].rank = tml_rank_of(threads[order[i].index].thread.pid);
  model->threads = calloc(count + 1, sizeof *model->threads);
  if (!model->threads || !tml_sort_ranked(order, count))
    return false;
  for (uint32_t i = 0; i < count; i++) {
    model->threads[i] = threads[order[i].index].thread;
    threads[order[i].index].place = i;
  }
  model->thread_count = count;
  for (uint32_t i = 1; i < end; i++) {
    const tml_collected_thread *owner = owner_of(collector, &threads[i]);
    if (owner)
      threads[i].place = owner->place;
  }
  return true;
}

/* A process is in the model if one of its threads is. */
static bool list_processes(tml_collector *collector) {
  tml_model *model = &collector->model;
  tml_model_process *processes = calloc(model->thread_count + 1, sizeof *processes);
  if (!processes)
    return false;
  size_t count = 0;
  for (uint32_t i = 0; i < model->thread_count; i++) {
    uint64_t pid = model->threads[i].pid;
    if (!count || processes[count - 1].pid != pid) {
      const tml_model_process *named = tml_keyed_find(&collector->processes, pid);
      processes[count] = named ? *named : (tml_model_process){.pid = pid};
      processes[count++].threads.first = i;
    }
    processes[count - 1].threads.count++;
  }
  model->processes = processes;
  model->process_count = count;
  return true;
}

bool tml_collector_list_threads(tml_collector *collector) {
  tml_ranked *order = calloc((size_t)collector->threads.keys.count + 1, sizeof *order);
  bool ok = order && merge_into_owners(collector) && sort_threads(collector, order) &&
            list_processes(collector);
  free(order);
  return ok;
}
