/* The threads and processes of a builder: found by their ids, named, and at last put in order. */
#include "toolkit/model/builder.h"

#include <stdlib.h>

bool tml_builder_find_thread(tml_builder *builder, const tml_event *event, unsigned notes,
                             uint32_t *id) {
  tml_track track = tml_track_of(&(tml_event){.pid = event->pid, .tid = event->tid}, notes, 0, 0);
  tml_bytes key = tml_bytes_of(&track, sizeof track);
  if (!tml_bytes_equal(key, tml_strings_get(&builder->threads.keys, builder->last_thread))) {
    tml_builder_thread *found = tml_named_obtain(&builder->threads, key, &builder->last_thread);
    if (!found)
      return false;
    found->thread.pid = track.pid;
    found->thread.tid = track.id;
    found->lacks_pid = notes & TML_NOTE_NO_PID;
  }
  *id = builder->last_thread;
  tml_builder_thread_at(builder, *id)->is_listed |= !(notes & TML_NOTE_NAME_ONLY);
  return true;
}

static tml_model_title *find_title(tml_builder *builder, const tml_event *event, unsigned notes) {
  uint32_t id;
  if (event->kind == TML_EVENT_THREAD_NAME)
    return tml_builder_find_thread(builder, event, notes, &id)
               ? &tml_builder_thread_at(builder, id)->thread.title
               : NULL;
  tml_model_process *process = tml_keyed_obtain(&builder->processes, event->pid);
  return process ? &process->title : NULL;
}

bool tml_builder_name(tml_builder *builder, const tml_event *event, unsigned notes) {
  tml_model_title *title = find_title(builder, event, notes);
  if (!title)
    return false;
  if (event->flags & TML_HAS_ID) {
    title->has_place = true;
    title->place = (int64_t)event->id;
  }
  tml_strings *strings = &builder->model.symbols.strings;
  size_t size = tml_strings_get(strings, title->name).size;
  if (!event->name.size || (notes & TML_NOTE_DEFAULT_NAME && size) ||
      (notes & TML_NOTE_LONGEST_NAME && size >= event->name.size))
    return true;
  return tml_strings_intern(strings, event->name, &title->name) == TML_OK;
}

/* Points each thread that lacks a pid at one that has it, and each other thread at itself. Gives
 * scheduling records the pids that they lack, too. */
static bool find_owners(tml_builder *builder, uint32_t *owners) {
  tml_builder_thread *threads = (tml_builder_thread *)builder->threads.items;
  tml_map by_tid = {0};
  bool ok = true;
  for (uint32_t i = 1; ok && i < tml_named_end(&builder->threads); i++)
    if (!threads[i].lacks_pid)
      ok = tml_map_put(&by_tid, threads[i].thread.tid, i) == TML_OK;
  for (uint32_t i = 1; ok && i < tml_named_end(&builder->threads); i++) {
    tml_builder_thread *thread = &threads[i];
    uint64_t id = thread->lacks_pid ? tml_map_get(&by_tid, thread->thread.tid) : 0;
    owners[i] = id ? (uint32_t)id : i;
    if (!id)
      continue;
    tml_builder_thread *owner = &threads[owners[i]];
    owner->is_listed |= thread->is_listed;
    thread->is_listed = false;
    if (!owner->thread.title.name)
      owner->thread.title.name = thread->thread.title.name;
  }
  for (size_t i = 0; ok && i < builder->model.scheduling_count; i++) {
    tml_model_scheduling *record = &builder->model.scheduling[i];
    uint64_t id = record->pid || !record->tid ? 0 : tml_map_get(&by_tid, record->tid);
    if (id)
      record->pid = threads[id].thread.pid;
  }
  tml_map_free(&by_tid);
  return ok;
}

/* Fills the model's threads, and notes where each of the builder's went. */
static bool sort_threads(tml_builder *builder, tml_ranked *order, uint32_t *places) {
  const tml_builder_thread *threads = (tml_builder_thread *)builder->threads.items;
  tml_model *model = &builder->model;
  size_t count = 0;
  for (uint32_t i = 1; i < tml_named_end(&builder->threads); i++)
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
    places[order[i].index] = i;
  }
  model->thread_count = count;
  return true;
}

/* A process is in the model if one of its threads is. */
static bool list_processes(tml_builder *builder) {
  tml_model *model = &builder->model;
  tml_model_process *processes = calloc(model->thread_count + 1, sizeof *processes);
  if (!processes)
    return false;
  size_t count = 0;
  for (uint32_t i = 0; i < model->thread_count; i++) {
    uint64_t pid = model->threads[i].pid;
    if (!count || processes[count - 1].pid != pid) {
      const tml_model_process *named = tml_keyed_find(&builder->processes, pid);
      processes[count] = named ? *named : (tml_model_process){.pid = pid};
      processes[count++].threads.first = i;
    }
    processes[count - 1].threads.count++;
  }
  model->processes = processes;
  model->process_count = count;
  return true;
}

bool tml_builder_list_threads(tml_builder *builder) {
  size_t count = (size_t)builder->threads.keys.count + 1;
  uint32_t *owners = calloc(count, sizeof *owners), *places = calloc(count, sizeof *places);
  tml_ranked *order = calloc(count, sizeof *order);
  bool ok = owners && places && order && find_owners(builder, owners) &&
            sort_threads(builder, order, places) && list_processes(builder);
  for (size_t i = 0; ok && i < builder->live_count; i++)
    builder->by_time[i].thread = places[owners[builder->by_time[i].thread]];
  free(owners);
  free(places);
  free(order);
  return ok;
}
