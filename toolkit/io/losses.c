/* Counts by reason, in the order of their first appearance. */
#include "toolkit/io/losses.h"

static size_t index_of(const tml_losses *losses, const char *reason) {
  size_t i = 0;
  while (i < losses->count && losses->entries[i].reason != reason &&
         strcmp(losses->entries[i].reason, reason) != 0)
    i++;
  return i;
}

void tml_losses_add(tml_losses *losses, const char *reason, uint64_t count) {
  if (!losses || !count)
    return;
  size_t i = index_of(losses, reason);
  if (i == TML_COUNT(losses->entries))
    losses->entries[--i].reason = "other losses";
  else if (i == losses->count)
    losses->entries[losses->count++] = (tml_loss){reason, 0};
  losses->entries[i].count += count;
}

uint64_t tml_losses_count(const tml_losses *losses, const char *reason) {
  size_t i = index_of(losses, reason);
  return i < losses->count ? losses->entries[i].count : 0;
}
