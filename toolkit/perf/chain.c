/* A call chain is addresses, with markers among them that say whose the next ones are. */
#include "toolkit/perf/session.h"

static unsigned mode_after(uint64_t marker) {
  switch (marker) {
  case TML_PERF_CONTEXT_KERNEL:
    return TML_PERF_CPU_MODE_KERNEL;
  case TML_PERF_CONTEXT_USER:
    return TML_PERF_CPU_MODE_USER;
  case TML_PERF_CONTEXT_HYPERVISOR:
    return TML_PERF_CPU_MODE_HYPERVISOR;
  case TML_PERF_CONTEXT_GUEST_KERNEL:
    return TML_PERF_CPU_MODE_GUEST_KERNEL;
  case TML_PERF_CONTEXT_GUEST_USER:
    return TML_PERF_CPU_MODE_GUEST_USER;
  default:
    return TML_PERF_CPU_MODE_UNKNOWN;
  }
}

tml_perf_chain tml_perf_chain_of(const tml_perf_entry *entry) {
  const tml_perf_record *record = &entry->item.record;
  if (record->which != TML_PERF_SAMPLE)
    return (tml_perf_chain){0};
  return (tml_perf_chain){.sample = &record->sample,
                          .mode = record->misc & TML_PERF_CPU_MODE_MASK,
                          .starts_with_ip = entry->chain_lacks_ip};
}

bool tml_perf_chain_next(tml_perf_chain *chain, tml_perf_address *address) {
  if (chain->starts_with_ip) {
    chain->starts_with_ip = false;
    *address = (tml_perf_address){chain->sample->ip, chain->mode};
    return true;
  }
  while (chain->sample && chain->next < chain->sample->ips.count) {
    uint64_t value = tml_perf_u64_at(&chain->sample->ips, chain->next++);
    if (value < TML_PERF_CONTEXT_MAX) {
      *address = (tml_perf_address){value, chain->mode};
      return true;
    }
    chain->mode = mode_after(value);
    chain->next += value == TML_PERF_CONTEXT_USER_DEFERRED; /* A cookie follows, not an address. */
  }
  return false;
}
