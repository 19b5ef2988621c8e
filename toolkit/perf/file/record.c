/* Edits change the struct and leave sizes and positions to the encoder, so none can miscount. */
#include "toolkit/perf/record.h"

#include "runtime/sink.h"

static tml_perf_sample_id trailer(uint32_t pid, uint32_t tid, uint64_t id, uint64_t time) {
  return (tml_perf_sample_id){.pid = pid, .tid = tid, .time = time, .id = id, .identifier = id};
}

tml_perf_record tml_perf_make_mmap(tml_perf_mmap mapping, bool in_kernel, uint64_t id,
                                   uint64_t time) {
  return (tml_perf_record){.which = TML_PERF_MMAP,
                           .misc = in_kernel ? TML_PERF_CPU_MODE_KERNEL : TML_PERF_CPU_MODE_USER,
                           .sample_id = trailer(mapping.pid, mapping.tid, id, time),
                           .mmap = mapping};
}

tml_perf_record tml_perf_make_comm(tml_perf_comm comm, uint64_t id, uint64_t time) {
  return (tml_perf_record){
      .which = TML_PERF_COMM, .sample_id = trailer(comm.pid, comm.tid, id, time), .comm = comm};
}

tml_perf_record tml_perf_make_sample(tml_perf_sample sample) {
  sample.identifier = sample.id;
  return (tml_perf_record){
      .which = TML_PERF_SAMPLE, .misc = TML_PERF_CPU_MODE_USER, .sample = sample};
}

bool tml_perf_record_equal(const tml_perf_params *params, const tml_perf_record *a,
                           const tml_perf_record *b) {
  return tml_equal(&tml_perf_record_type, params, a, b);
}

tml_status tml_perf_record_size(const tml_perf_params *params, const tml_perf_record *record,
                                size_t *size, tml_error *error) {
  tml_sink encoded = {0};
  tml_status status = tml_put_record(&encoded, &tml_perf_record_type, params, record, error);
  *size = encoded.size;
  tml_sink_free(&encoded);
  return status;
}

/* Replaces a record with its edited copy, if that can be encoded. */
static tml_status commit(const tml_perf_params *params, tml_perf_record *record,
                         const tml_perf_record *edited, tml_error *error) {
  size_t size;
  tml_status status = tml_perf_record_size(params, edited, &size, error);
  if (status == TML_OK)
    *record = *edited;
  return status;
}

static tml_status expect(const tml_perf_record *record, tml_perf_record_which which,
                         tml_error *error) {
  return record->which == which
             ? TML_OK
             : tml_fail(error, TML_INVALID, 0, "this edit applies only to a %s record",
                        tml_perf_record_type.layouts[which].name);
}

static bool has_chain(const tml_perf_params *params) {
  return (params->sample_type & TML_PERF_SAMPLE_TYPE_CALLCHAIN) != 0;
}

static tml_status expect_chain(const tml_perf_params *params, const tml_perf_record *record,
                               tml_error *error) {
  if (!has_chain(params))
    return tml_fail(error, TML_INVALID, 0, "the event's samples have no call chain");
  return expect(record, TML_PERF_SAMPLE, error);
}

static bool is_marker(uint64_t entry) {
  return entry >= TML_PERF_CONTEXT_MAX;
}

/* How many entries stand before the first user marker. */
static size_t count_kernel_entries(const tml_perf_u64_list *chain) {
  size_t count = 0;
  while (count < chain->count && tml_perf_u64_at(chain, count) != TML_PERF_CONTEXT_USER)
    count++;
  return count;
}

/* Makes a chain editable: a copy of its first `kept` entries, in room for `count`. */
static uint64_t *copy_chain(tml_perf_u64_list *chain, size_t kept, size_t count, tml_arena *arena) {
  uint64_t *entries = tml_arena_alloc(arena, count + 1, sizeof *entries);
  if (!entries)
    return NULL;
  for (size_t i = 0; i < kept; i++)
    entries[i] = tml_perf_u64_at(chain, i);
  *chain = (tml_perf_u64_list){.count = count, .items = entries};
  return entries;
}

/* Makes a sample's whole chain editable. `*entries` stays NULL if its event has no chains. */
static tml_status open_chain(const tml_perf_params *params, tml_perf_record *sample,
                             tml_arena *arena, uint64_t **entries, tml_error *error) {
  tml_status status = expect(sample, TML_PERF_SAMPLE, error);
  if (status != TML_OK || !has_chain(params))
    return status;
  tml_perf_u64_list *chain = &sample->sample.ips;
  *entries = copy_chain(chain, chain->count, chain->count, arena);
  return *entries ? TML_OK : tml_fail_no_memory(error);
}

tml_status tml_perf_exclude_kernel_chain(const tml_perf_params *params, tml_perf_record *sample,
                                         tml_arena *arena, bool *has_user_part, tml_error *error) {
  const tml_perf_u64_list *chain = &sample->sample.ips;
  uint64_t *entries = NULL;
  tml_status status = open_chain(params, sample, arena, &entries, error);
  *has_user_part = true;
  if (!entries)
    return status;

  size_t i = 0;
  for (size_t count = count_kernel_entries(chain); i < count; i++)
    entries[i] = TML_PERF_CONTEXT_USER;
  while (i < chain->count && is_marker(entries[i]))
    i++;
  *has_user_part = i < chain->count;
  if (*has_user_part) {
    sample->sample.ip = entries[i];
    sample->misc = (uint16_t)((sample->misc & ~TML_PERF_CPU_MODE_MASK) | TML_PERF_CPU_MODE_USER);
  }
  return TML_OK;
}

/* Makes `edited` the record, with `ips` for a user part after the chain's first `kept` entries. */
static tml_status commit_user_part(const tml_perf_params *params, tml_perf_record *sample,
                                   tml_perf_record edited, size_t kept, tml_perf_u64_list ips,
                                   tml_arena *arena, tml_error *error) {
  uint64_t *entries = copy_chain(&edited.sample.ips, kept, kept + 1 + ips.count, arena);
  if (!entries)
    return tml_fail_no_memory(error);
  entries[kept] = TML_PERF_CONTEXT_USER;
  for (size_t i = 0; i < ips.count; i++)
    entries[kept + 1 + i] = tml_perf_u64_at(&ips, i);
  return commit(params, sample, &edited, error);
}

tml_status tml_perf_replace_stack_with_chain(const tml_perf_params *params, tml_perf_record *sample,
                                             tml_perf_u64_list ips, tml_arena *arena,
                                             tml_error *error) {
  if (expect_chain(params, sample, error) != TML_OK)
    return TML_INVALID;
  tml_perf_record edited = *sample;
  edited.sample.user_abi = edited.sample.stack_used = 0;
  edited.sample.user_regs = (tml_perf_u64_list){0};
  edited.sample.stack = (tml_bytes){0};
  return commit_user_part(params, sample, edited, edited.sample.ips.count, ips, arena, error);
}

tml_status tml_perf_update_user_chain(const tml_perf_params *params, tml_perf_record *sample,
                                      tml_perf_u64_list ips, tml_arena *arena, tml_error *error) {
  if (expect_chain(params, sample, error) != TML_OK)
    return TML_INVALID;
  size_t kept = count_kernel_entries(&sample->sample.ips);
  if (kept + 1 + ips.count <= sample->sample.ips.count)
    return TML_OK;
  return commit_user_part(params, sample, *sample, kept, ips, arena, error);
}

tml_status tml_perf_adjust_chain(const tml_perf_params *params, tml_perf_record *sample,
                                 tml_bytes architecture, tml_arena *arena, tml_error *error) {
  const tml_perf_u64_list *chain = &sample->sample.ips;
  uint64_t *entries = NULL;
  tml_status status = open_chain(params, sample, arena, &entries, error);
  if (!entries)
    return status;

  /* The shortest ARM instruction has 2 bytes, and an odd address there means Thumb code. */
  bool is_arm = tml_starts_with(architecture, TML_TEXT("arm")) ||
                tml_starts_with(architecture, TML_TEXT("aarch64"));
  bool in_kernel = sample->misc == TML_PERF_CPU_MODE_KERNEL;
  uint64_t context = in_kernel ? TML_PERF_CONTEXT_KERNEL : TML_PERF_CONTEXT_USER;
  bool is_first = true;
  for (size_t i = 0; i < chain->count; i++) {
    if (is_marker(entries[i]))
      context = entries[i];
    else if (is_first)
      is_first = false;
    else if (context != TML_PERF_CONTEXT_USER_DEFERRED) /* What follows that is a cookie. */
      entries[i] = entries[i] < 2 ? context : entries[i] - (is_arm ? 2 : 1);
  }
  return TML_OK;
}

tml_status tml_perf_set_command_name(const tml_perf_params *params, tml_perf_record *comm,
                                     tml_bytes name, tml_error *error) {
  if (expect(comm, TML_PERF_COMM, error) != TML_OK)
    return TML_INVALID;
  tml_perf_record edited = *comm;
  edited.comm.name = name;
  return commit(params, comm, &edited, error);
}
