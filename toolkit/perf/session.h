/* The records of a perf recording in the order of time, each with its thread, its event's name, and
 * the functions that its addresses lay in at that moment.
 *
 *   tml_perf_entry entry;
 *   while ((status = tml_perf_session_next(session, &entry, &error)) == TML_OK) {
 *     tml_perf_chain chain = tml_perf_chain_of(&entry);
 *     for (tml_perf_address at; tml_perf_chain_next(&chain, &at);)
 *       status = tml_perf_session_locate(session, at, &frame, &error);
 *   }
 *
 * Memory follows two rounds of records, plus the threads, mappings and symbols. A recording without
 * rounds, as simpleperf's are, is held whole. */
#ifndef TML_PERF_SESSION_H
#define TML_PERF_SESSION_H

#include "toolkit/perf/frame.h"
#include "toolkit/perf/reader.h"

TML_BEGIN_PUBLIC

/* An id that the recording does not give. */
#define TML_PERF_NO_ID UINT32_MAX

/* Names are empty when they are not known, and live until the session is closed. */
typedef struct tml_perf_thread {
  uint32_t pid, tid;
  tml_bytes name, process_name;
} tml_perf_thread;

typedef struct tml_perf_entry {
  /* A sample's `record` has its whole call chain, even where its `wire` has the user part as a
   * branch stack, as a copy of the stack, or not yet. */
  tml_perf_item item;
  uint64_t time;          /* 0 if the record has none. */
  uint32_t cpu;           /* Or TML_PERF_NO_ID. */
  tml_perf_thread thread; /* Of a sample, a switch, a COMM or a FORK, once that has taken effect. */
  /* The rest is for samples. */
  tml_bytes event_name; /* Lives until the session is closed. */
  uint64_t period;      /* How many events the sample stands for. */
  uint64_t epoch;       /* Not 0. In samples of one epoch, an address has one meaning. */
  bool chain_lacks_ip;  /* The sample's own address goes before those of its call chain. */
} tml_perf_entry;

typedef struct tml_perf_session tml_perf_session;

/* Borrows a reader that has given no record yet. Close `*session` whatever the status is. */
TML_MUST_USE tml_status tml_perf_session_open(tml_perf_reader *reader,
                                              const tml_perf_session_options *options,
                                              tml_perf_session **session, tml_error *error);
void tml_perf_session_close(tml_perf_session *session);

/* Gives the next record, which borrows from the session until the next call, or TML_END. One that
 * has no time comes as soon as it is read. TML_TRUNCATED comes after every whole record. */
TML_MUST_USE tml_status tml_perf_session_next(tml_perf_session *session, tml_perf_entry *entry,
                                              tml_error *error);

/* Looks up an address of the last sample. A binary's symbols are read when it is first hit. The
 * function's name is as the binary has it, and so may be mangled. */
TML_MUST_USE tml_status tml_perf_session_locate(tml_perf_session *session, tml_perf_address address,
                                                tml_perf_frame *frame, tml_error *error);

/* What is known of any thread so far. */
tml_perf_thread tml_perf_session_thread(const tml_perf_session *session, uint32_t tid);

/* The name of any event, which lives until the session is closed. */
TML_MUST_USE tml_status tml_perf_session_event_name(tml_perf_session *session,
                                                    const tml_perf_event *event, tml_bytes *name,
                                                    tml_error *error);

/* Walks the addresses of a sample, innermost first. Its members are private. */
typedef struct tml_perf_chain {
  tml_perf_u64_list ips;
  size_t next;
  uint64_t ip;
  unsigned mode;
  bool starts_with_ip;
} tml_perf_chain;

/* Borrows from the entry. A sample with no call chain has its own address, other records none. */
static inline tml_perf_chain tml_perf_chain_of(const tml_perf_entry *entry) {
  const tml_perf_record *record = &entry->item.record;
  tml_perf_chain chain = {{0, NULL, {NULL, 0}}, 0, 0, 0, entry->chain_lacks_ip};
  if (record->which == TML_PERF_SAMPLE) {
    chain.ips = record->sample.ips;
    chain.ip = record->sample.ip;
    chain.mode = record->misc & TML_PERF_CPU_MODE_MASK;
  }
  return chain;
}

/* The mode of the addresses that follow a TML_PERF_CONTEXT_* in a call chain. */
static inline unsigned tml_perf_mode_after(uint64_t context) {
  return context == TML_PERF_CONTEXT_USER           ? TML_PERF_CPU_MODE_USER
         : context == TML_PERF_CONTEXT_KERNEL       ? TML_PERF_CPU_MODE_KERNEL
         : context == TML_PERF_CONTEXT_HYPERVISOR   ? TML_PERF_CPU_MODE_HYPERVISOR
         : context == TML_PERF_CONTEXT_GUEST_KERNEL ? TML_PERF_CPU_MODE_GUEST_KERNEL
         : context == TML_PERF_CONTEXT_GUEST_USER   ? TML_PERF_CPU_MODE_GUEST_USER
                                                    : TML_PERF_CPU_MODE_UNKNOWN;
}

/* False when no address is left. */
static inline bool tml_perf_chain_next(tml_perf_chain *chain, tml_perf_address *address) {
  address->value = chain->ip;
  while (!chain->starts_with_ip) {
    if (chain->next >= chain->ips.count)
      return false;
    address->value = tml_perf_u64_at(&chain->ips, chain->next++);
    if (TML_LIKELY(address->value < TML_PERF_CONTEXT_MAX))
      break;
    chain->mode = tml_perf_mode_after(address->value);
    chain->next += address->value == TML_PERF_CONTEXT_USER_DEFERRED; /* A cookie follows. */
  }
  chain->starts_with_ip = false;
  address->mode = chain->mode;
  return true;
}

TML_END_PUBLIC
#endif
