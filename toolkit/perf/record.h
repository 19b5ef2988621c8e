/* Builds and edits perf records. The edits are those that simpleperf makes as it records.
 *
 * A record is the generated struct, and `params` are those of its event. A record that is built
 * borrows the strings and lists that it is given. An edit takes the room for a new list from
 * `arena`. An edit that fails changes nothing, and one fails if the record would grow past the
 * 65535 bytes that its size can say. */
#ifndef TML_PERF_RECORD_H
#define TML_PERF_RECORD_H

#include "generated/perf/perf.h"
#include "runtime/memory.h"

TML_BEGIN_PUBLIC

/* These fill in the trailer. `id` is one of the event's ids. */
tml_perf_record tml_perf_make_mmap(tml_perf_mmap mapping, bool in_kernel, uint64_t id,
                                   uint64_t time);
tml_perf_record tml_perf_make_comm(tml_perf_comm comm, uint64_t id, uint64_t time);

/* A sample of user code. Its identifier is its `id`. */
tml_perf_record tml_perf_make_sample(tml_perf_sample sample);

/* Whether two records say the same, `misc` included. Padding and absent fields do not count. */
bool tml_perf_record_equal(const tml_perf_params *params, const tml_perf_record *a,
                           const tml_perf_record *b);

/* The size of a record's encoding. Fails if it has none. */
TML_MUST_USE tml_status tml_perf_record_size(const tml_perf_params *params,
                                             const tml_perf_record *record, size_t *size,
                                             tml_error *error);

/* Overwrites all that stands before the chain's first user marker with that marker, and makes the
 * first address after it the sample's own, in user mode. If there is no such address, the chain is
 * overwritten all the same, and `*has_user_part` is false: such a sample is best dropped.
 * A sample of an event without call chains is left alone, and `*has_user_part` is true. */
TML_MUST_USE tml_status tml_perf_exclude_kernel_chain(const tml_perf_params *params,
                                                      tml_perf_record *sample, tml_arena *arena,
                                                      bool *has_user_part, tml_error *error);

/* Appends a user marker and `ips` to the chain, and empties the user registers and the stack. */
TML_MUST_USE tml_status tml_perf_replace_stack_with_chain(const tml_perf_params *params,
                                                          tml_perf_record *sample,
                                                          tml_perf_u64_list ips, tml_arena *arena,
                                                          tml_error *error);

/* Makes `ips` the chain's user part, but only if that makes the chain longer. */
TML_MUST_USE tml_status tml_perf_update_user_chain(const tml_perf_params *params,
                                                   tml_perf_record *sample, tml_perf_u64_list ips,
                                                   tml_arena *arena, tml_error *error);

/* The kernel records return addresses. This moves each but the chain's first address back into its
 * call, and turns one that is below 2 into the marker of its context. `architecture` is that of the
 * recording, as its ARCH feature has it: the step is 2 bytes on ARM, and 1 elsewhere. */
TML_MUST_USE tml_status tml_perf_adjust_chain(const tml_perf_params *params,
                                              tml_perf_record *sample, tml_bytes architecture,
                                              tml_arena *arena, tml_error *error);

/* Renames the thread of a COMM record, which borrows `name`. */
TML_MUST_USE tml_status tml_perf_set_command_name(const tml_perf_params *params,
                                                  tml_perf_record *comm, tml_bytes name,
                                                  tml_error *error);

TML_END_PUBLIC
#endif
