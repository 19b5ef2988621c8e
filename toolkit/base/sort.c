/* A merge sort that starts from the runs that are already there. */
#include "toolkit/base/sort.h"

#include <stdlib.h>

static size_t end_of_run(const tml_ranked *items, size_t start, size_t count) {
  size_t end = start < count ? start + 1 : count;
  while (end < count && items[end - 1].rank <= items[end].rank)
    end++;
  return end;
}

/* Merges two neighbouring runs in place. `spare` takes the part of the left one that must move. */
static void merge(tml_ranked *left, tml_ranked *right, const tml_ranked *end, tml_ranked *spare) {
  while (left < right && left->rank <= right->rank)
    left++;
  const tml_ranked *spare_end = spare + (right - left);
  memcpy(spare, left, (size_t)(right - left) * sizeof *spare);
  while (spare < spare_end)
    *left++ = right < end && right->rank < spare->rank ? *right++ : *spare++;
}

bool tml_sort_ranked(tml_ranked *items, size_t count) {
  if (end_of_run(items, 0, count) == count)
    return true;
  tml_ranked *spare = malloc(count * sizeof *spare);
  if (!spare)
    return false;
  /* The runs that wait are merged as a binary counter carries, so there are few of them. */
  size_t starts[66], depth = 0;
  for (size_t end = 0, runs = 1; end < count; runs++) {
    starts[depth++] = end;
    end = end_of_run(items, end, count);
    for (size_t carry = runs; depth > 1 && (end == count || carry % 2 == 0); carry /= 2) {
      depth--;
      merge(items + starts[depth - 1], items + starts[depth], items + end, spare);
    }
  }
  free(spare);
  return true;
}
