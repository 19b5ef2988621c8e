/* Links the scheduling records of each CPU. */
#include "toolkit/base/keyed.h"
#include "toolkit/model/arrays.h"

#include <stdlib.h>

static int compare_cpus(const void *a, const void *b) {
  uint32_t left = ((const tml_model_cpu *)a)->cpu, right = ((const tml_model_cpu *)b)->cpu;
  return (left > right) - (left < right);
}

typedef struct cpu_list {
  uint64_t cpu;
  uint32_t first; /* An index plus 1. */
} cpu_list;

/* Walks backwards, so that each list comes out in order. */
static bool link_records(tml_model *model, tml_keyed *lists) {
  for (size_t i = 0; i < model->cpu_count; i++)
    if (!tml_keyed_obtain(lists, model->cpus[i].cpu))
      return false;
  for (uint32_t i = (uint32_t)model->scheduling_count; i-- > 0;) {
    cpu_list *list = tml_keyed_obtain(lists, model->scheduling[i].cpu);
    if (!list)
      return false;
    model->scheduling[i].next = list->first - 1;
    list->first = i + 1;
  }
  return true;
}

bool tml_model_link_cpus(tml_model *model) {
  tml_keyed lists = TML_KEYED(cpu_list);
  size_t capacity = model->cpu_count;
  bool ok = link_records(model, &lists) && TML_RESERVE(model->cpus, capacity, lists.count);
  if (ok && lists.count) {
    model->cpu_count = lists.count;
    for (size_t i = 0; i < lists.count; i++) {
      const cpu_list *list = tml_keyed_at(&lists, i);
      model->cpus[i] = (tml_model_cpu){(uint32_t)list->cpu, list->first - 1};
    }
    qsort(model->cpus, model->cpu_count, sizeof *model->cpus, compare_cpus);
  }
  tml_keyed_free(&lists);
  return ok;
}
