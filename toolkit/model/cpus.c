/* Orders a model's scheduling records, and links those of each CPU. */
#include "toolkit/model/draft.h"

#include <stdlib.h>

static bool is_by_time(const tml_model *model) {
  for (size_t i = 1; i < model->scheduling_count; i++)
    if (model->scheduling[i].start < model->scheduling[i - 1].start)
      return false;
  return true;
}

static bool sort_records(tml_model *model) {
  size_t count = model->scheduling_count;
  tml_ranked *order = calloc(count + 1, sizeof *order);
  for (uint32_t i = 0; order && i < count; i++)
    order[i] = (tml_ranked){model->scheduling[i].start, .index = i};
  tml_model_scheduling *sorted =
      order && tml_sort_ranked(order, count) ? calloc(count + 1, sizeof *sorted) : NULL;
  if (sorted) {
    for (size_t i = 0; i < count; i++)
      sorted[i] = model->scheduling[order[i].index];
    free(model->scheduling);
    model->scheduling = sorted;
  }
  free(order);
  return sorted != NULL;
}

static int compare_cpus(const void *a, const void *b) {
  uint32_t left = ((const tml_model_cpu *)a)->cpu, right = ((const tml_model_cpu *)b)->cpu;
  return (left > right) - (left < right);
}

/* Walks backwards, so that each list comes out in order. `numbers` holds an index plus 1. */
static bool link_records(tml_model *model, tml_map *numbers) {
  size_t capacity = model->cpu_count;
  for (size_t i = 0; i < model->cpu_count; i++) {
    model->cpus[i].first = TML_NO_LINK;
    if (tml_map_put(numbers, model->cpus[i].cpu, i + 1) != TML_OK)
      return false;
  }
  for (uint32_t i = (uint32_t)model->scheduling_count; i-- > 0;) {
    tml_model_scheduling *record = &model->scheduling[i];
    size_t number = (size_t)tml_map_get(numbers, record->cpu);
    if (!number) {
      number = model->cpu_count + 1;
      if (!TML_RESERVE(model->cpus, capacity, number) ||
          tml_map_put(numbers, record->cpu, number) != TML_OK)
        return false;
      model->cpus[model->cpu_count++] = (tml_model_cpu){record->cpu, TML_NO_LINK};
    }
    record->next = model->cpus[number - 1].first;
    model->cpus[number - 1].first = i;
  }
  return true;
}

bool tml_model_order_scheduling(tml_model *model) {
  tml_map numbers = {0};
  bool ok = (is_by_time(model) || sort_records(model)) && link_records(model, &numbers);
  tml_map_free(&numbers);
  if (ok && model->cpu_count)
    qsort(model->cpus, model->cpu_count, sizeof *model->cpus, compare_cpus);
  return ok;
}
