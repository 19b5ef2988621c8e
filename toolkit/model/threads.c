/* The threads and processes of a draft: found by their ids, named, and at last put in order. */
#include "toolkit/model/draft.h"

#include <stdlib.h>

bool tml_draft_find_thread(tml_draft *draft, const tml_event *event, unsigned notes,
                           uint32_t *index) {
  bool lacks_pid = notes & TML_DRAFT_NO_PID;
  uint64_t pid = lacks_pid ? event->tid : event->pid;
  uint32_t count = draft->thread_keys.count;
  tml_draft_thread *found = count ? &draft->threads[draft->last_thread] : NULL;
  if (!found || found->thread.tid != event->tid || found->thread.pid != pid ||
      found->lacks_pid != lacks_pid) {
    uint64_t key[] = {pid, event->tid, lacks_pid};
    uint32_t id;
    if (!TML_RESERVE(draft->threads, draft->thread_capacity, (size_t)count + 1) ||
        tml_strings_intern(&draft->thread_keys, tml_bytes_of(key, sizeof key), &id) != TML_OK)
      return false;
    draft->last_thread = id - 1;
    found = &draft->threads[id - 1];
    if (id > count)
      *found = (tml_draft_thread){{.pid = pid, .tid = event->tid}, .lacks_pid = lacks_pid};
  }
  found->is_listed |= !(notes & TML_DRAFT_ASIDE);
  *index = draft->last_thread;
  return true;
}

static tml_model_title *find_title(tml_draft *draft, const tml_event *event, unsigned notes) {
  uint32_t thread;
  if (event->kind == TML_EVENT_THREAD_NAME)
    return tml_draft_find_thread(draft, event, notes, &thread)
               ? &draft->threads[thread].thread.title
               : NULL;
  tml_model *model = &draft->model;
  size_t number = (size_t)tml_map_get(&draft->process_of_pid, event->pid);
  if (!number) {
    number = model->process_count + 1;
    if (!TML_RESERVE(model->processes, draft->process_capacity, number) ||
        tml_map_put(&draft->process_of_pid, event->pid, number) != TML_OK)
      return NULL;
    model->processes[model->process_count++] = (tml_model_process){.pid = event->pid};
  }
  return &model->processes[number - 1].title;
}

bool tml_draft_name(tml_draft *draft, const tml_event *event, unsigned notes) {
  tml_model_title *title = find_title(draft, event, notes);
  if (!title)
    return false;
  if (event->flags & TML_HAS_ID) {
    title->has_place = true;
    title->place = (int64_t)event->id;
  }
  tml_strings *strings = &draft->model.symbols.strings;
  size_t size = tml_strings_get(strings, title->name).size;
  if (!event->name.size || (notes & TML_DRAFT_DEFAULT && size) ||
      (notes & TML_DRAFT_LONGEST && size >= event->name.size))
    return true;
  return tml_strings_intern(strings, event->name, &title->name) == TML_OK;
}

/* Points each thread that lacks a pid at one that has it, and each other thread at itself. Gives
 * scheduling records the pids that they lack, too. */
static bool find_owners(tml_draft *draft, uint32_t *owners) {
  tml_map by_tid = {0};
  bool ok = true;
  for (uint32_t i = 0; ok && i < draft->thread_keys.count; i++)
    if (!draft->threads[i].lacks_pid)
      ok = tml_map_put(&by_tid, draft->threads[i].thread.tid, (uint64_t)i + 1) == TML_OK;
  for (uint32_t i = 0; ok && i < draft->thread_keys.count; i++) {
    tml_draft_thread *stray = &draft->threads[i];
    uint64_t number = stray->lacks_pid ? tml_map_get(&by_tid, stray->thread.tid) : 0;
    owners[i] = number ? (uint32_t)number - 1 : i;
    if (!number)
      continue;
    tml_draft_thread *owner = &draft->threads[owners[i]];
    owner->is_listed |= stray->is_listed;
    stray->is_listed = false;
    if (!owner->thread.title.name)
      owner->thread.title.name = stray->thread.title.name;
  }
  for (size_t i = 0; ok && i < draft->model.scheduling_count; i++) {
    tml_model_scheduling *record = &draft->model.scheduling[i];
    uint64_t number = record->pid || !record->tid ? 0 : tml_map_get(&by_tid, record->tid);
    if (number)
      record->pid = draft->threads[number - 1].thread.pid;
  }
  tml_map_free(&by_tid);
  return ok;
}

/* Fills the model's threads, and notes where each of the draft's went. */
static bool sort_threads(tml_draft *draft, tml_ranked *order, uint32_t *places) {
  tml_model *model = &draft->model;
  size_t count = 0;
  for (uint32_t i = 0; i < draft->thread_keys.count; i++)
    if (draft->threads[i].is_listed)
      order[count++] = (tml_ranked){tml_rank_of(draft->threads[i].thread.tid), .index = i};
  if (!tml_sort_ranked(order, count))
    return false;
  for (size_t i = 0; i < count; i++)
    order[i].rank = tml_rank_of(draft->threads[order[i].index].thread.pid);
  model->threads = calloc(count + 1, sizeof *model->threads);
  if (!model->threads || !tml_sort_ranked(order, count))
    return false;
  for (uint32_t i = 0; i < count; i++) {
    model->threads[i] = draft->threads[order[i].index].thread;
    places[order[i].index] = i;
  }
  model->thread_count = count;
  return true;
}

/* A process is in the model if one of its threads is. */
static bool list_processes(tml_draft *draft) {
  tml_model *model = &draft->model;
  tml_model_process *processes = calloc(model->thread_count + 1, sizeof *processes);
  if (!processes)
    return false;
  size_t count = 0;
  for (uint32_t i = 0; i < model->thread_count; i++) {
    uint64_t pid = model->threads[i].pid;
    if (!count || processes[count - 1].pid != pid) {
      uint64_t number = tml_map_get(&draft->process_of_pid, pid);
      processes[count] = number ? model->processes[number - 1] : (tml_model_process){.pid = pid};
      processes[count++].threads.first = i;
    }
    processes[count - 1].threads.count++;
  }
  free(model->processes);
  model->processes = processes;
  model->process_count = count;
  return true;
}

bool tml_draft_list_threads(tml_draft *draft) {
  size_t count = (size_t)draft->thread_keys.count + 1;
  uint32_t *owners = calloc(count, sizeof *owners), *places = calloc(count, sizeof *places);
  tml_ranked *order = calloc(count, sizeof *order);
  bool ok = owners && places && order && find_owners(draft, owners) &&
            sort_threads(draft, order, places) && list_processes(draft);
  for (size_t i = 0; ok && i < draft->live_count; i++)
    draft->by_time[i].thread = places[owners[draft->by_time[i].thread]];
  free(owners);
  free(places);
  free(order);
  return ok;
}
