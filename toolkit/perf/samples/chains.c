/* A chain is the kernel's addresses, a marker, and the user's. */
#include "toolkit/perf/samples/chains.h"

#include "runtime/memory.h"

static size_t count_kernel_entries(const tml_perf_u64_list *ips) {
  size_t count = 0;
  while (count < ips->count && tml_perf_u64_at(ips, count) != TML_PERF_CONTEXT_USER &&
         tml_perf_u64_at(ips, count) != TML_PERF_CONTEXT_USER_DEFERRED)
    count++;
  return count;
}

bool tml_perf_has_user_part(const tml_perf_sample *sample) {
  size_t at = count_kernel_entries(&sample->ips);
  while (at < sample->ips.count && tml_perf_u64_at(&sample->ips, at) == TML_PERF_CONTEXT_USER)
    at++;
  return at < sample->ips.count;
}

/* Returns the room for `count` user addresses, or NULL. */
static uint64_t *make_room(tml_perf_chain_buffer *buffer, tml_perf_sample *sample, size_t count) {
  size_t kept = count_kernel_entries(&sample->ips);
  if (!TML_RESERVE(buffer->ips, buffer->capacity, kept + 1 + count))
    return NULL;
  for (size_t i = 0; i < kept; i++)
    buffer->ips[i] = tml_perf_u64_at(&sample->ips, i);
  buffer->ips[kept] = TML_PERF_CONTEXT_USER;
  sample->ips = (tml_perf_u64_list){.count = kept + 1 + count, .items = buffer->ips};
  return buffer->ips + kept + 1;
}

bool tml_perf_set_user_part(tml_perf_chain_buffer *buffer, tml_perf_sample *sample,
                            tml_perf_u64_list user) {
  uint64_t *room = make_room(buffer, sample, user.count);
  for (size_t i = 0; room && i < user.count; i++)
    room[i] = tml_perf_u64_at(&user, i);
  return room;
}

/* The latest call comes first. Its target is the innermost frame, and each source is a caller. */
bool tml_perf_use_lbr_calls(tml_perf_chain_buffer *buffer, tml_perf_item *item) {
  tml_perf_branch_list calls = item->record.sample.branches;
  uint64_t *room = make_room(buffer, &item->record.sample, calls.count + 1);
  tml_perf_branch call;
  for (size_t i = 0; room && tml_perf_branch_next(&calls, item->params, &call); i++) {
    if (i == 0)
      room[0] = call.to;
    room[i + 1] = call.from;
  }
  return room;
}

void tml_perf_use_off_cpu_data(tml_perf_item *item) {
  tml_perf_sample *sample = &item->record.sample;
  tml_reader in = tml_reader_of(sample->raw);
  tml_perf_off_cpu_sample wait;
  if (tml_perf_off_cpu_sample_decode(&in, item->params, &wait) != TML_OK)
    return;
  sample->pid = wait.pid;
  sample->tid = wait.tid;
  sample->period = wait.period;
  sample->ips = wait.ips;
  sample->ip = wait.ips.count > 1 ? tml_perf_u64_at(&wait.ips, 1) : 0; /* After the marker. */
  sample->raw = TML_TEXT("");
  tml_perf_set_user_mode(&item->record);
}
