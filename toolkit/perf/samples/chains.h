/* Internal: call chains whose user part is not in the chain itself. It may be in a later record, in
 * the branch stack, or in a copy of the stack. */
#ifndef TML_PERF_SAMPLES_CHAINS_H
#define TML_PERF_SAMPLES_CHAINS_H

#include "toolkit/perf/reader.h"

/* Holds the chain of one sample at a time. Zeroed, it is empty. Free `ips`. */
typedef struct tml_perf_chain_buffer {
  uint64_t *ips;
  size_t capacity;
} tml_perf_chain_buffer;

/* Moves a sample's chain into the buffer, with `user` for all that follows the kernel's part.
 * False without memory. */
TML_MUST_USE bool tml_perf_set_user_part(tml_perf_chain_buffer *buffer, tml_perf_sample *sample,
                                         tml_perf_u64_list user);

static inline void tml_perf_set_user_mode(tml_perf_record *record) {
  record->misc = (uint16_t)((record->misc & ~TML_PERF_CPU_MODE_MASK) | TML_PERF_CPU_MODE_USER);
}

/* Whether a chain has an address of user code. */
bool tml_perf_has_user_part(const tml_perf_sample *sample);

/* Whether a record is a sample whose user part is in the CALLCHAIN_DEFERRED of `*cookie`. */
static inline bool tml_perf_is_deferred(const tml_perf_record *record, uint64_t *cookie) {
  const tml_perf_u64_list *ips = &record->sample.ips;
  if (record->which != TML_PERF_SAMPLE || ips->count < 2 ||
      tml_perf_u64_at(ips, ips->count - 2) != TML_PERF_CONTEXT_USER_DEFERRED)
    return false;
  *cookie = tml_perf_u64_at(ips, ips->count - 1);
  return true;
}

/* Whether a sample's branch stack holds the calls that have not returned (--call-graph lbr). */
static inline bool tml_perf_has_lbr_calls(const tml_perf_item *item) {
  return item->params->branch_sample_type & TML_PERF_BRANCH_SAMPLE_TYPE_CALL_STACK &&
         item->record.sample.branches.count;
}

/* Makes those calls the user part. False without memory. */
TML_MUST_USE bool tml_perf_use_lbr_calls(tml_perf_chain_buffer *buffer, tml_perf_item *item);

/* Whether an event is that of `perf record --off-cpu`, whose periods are times spent waiting. */
static inline bool tml_perf_is_off_cpu(const tml_perf_event_attr *attr, tml_bytes name) {
  return attr->type == TML_PERF_EVENT_SOURCE_SOFTWARE &&
         attr->config == TML_PERF_SOFTWARE_EVENT_BPF_OUTPUT &&
         tml_bytes_equal(name, TML_TEXT("offcpu-time"));
}

/* Newer versions of perf keep the thread, the length and the chain of a wait in such a sample's raw
 * data. This moves them to their usual fields, if they are there. */
void tml_perf_use_off_cpu_data(tml_perf_item *item);

#endif
