/* Internal: FXT's providers, each with its own strings, threads and tick rate. */
#ifndef TML_FXT_TABLES_H
#define TML_FXT_TABLES_H

#include "generated/fxt/fxt.h"
#include "runtime/sink.h"
#include "runtime/tables.h"

#define TML_FXT_NANOSECOND_RATE UINT64_C(1000000000)

/* What the four bits of an argument count allow. */
#define TML_FXT_MAX_ARGS 15

/* An index of either table. A thread's has this added. */
typedef uint32_t tml_fxt_ref;
#define TML_FXT_THREAD_REF (UINT32_C(1) << 16)

typedef struct tml_fxt_owner {
  uint64_t pid, tid;
} tml_fxt_owner;

typedef struct tml_fxt_provider {
  uint32_t id, name;
  uint64_t ticks_per_second;
  tml_map entries; /* From a ref to the id of its value, plus 1. */
} tml_fxt_provider;

/* Zeroed, they are those of a file's start. There is a current provider after the first record. */
typedef struct tml_fxt_tables {
  tml_strings values; /* Text, or the bytes of a tml_fxt_owner. Equal values have equal ids. */
  tml_fxt_provider *providers;
  size_t count, capacity, current;
  tml_map provider_of_id; /* An index plus 1. */
} tml_fxt_tables;

/* Takes in what a record defines or selects. Call it for every record, in the file's order. */
TML_MUST_USE tml_status tml_fxt_tables_apply(tml_fxt_tables *tables, const tml_fxt_record *record,
                                             uint64_t offset, tml_error *error);
void tml_fxt_tables_free(tml_fxt_tables *tables);

/* The id of the value that a ref has for the current provider, plus 1. 0 if it has none. */
static inline uint64_t tml_fxt_look_up(const tml_fxt_tables *tables, tml_fxt_ref ref) {
  return tml_map_get(&tables->providers[tables->current].entries, ref);
}

/* At the current provider's rate, rounded down. False if that does not fit. */
TML_MUST_USE bool tml_fxt_nanoseconds(const tml_fxt_tables *tables, uint64_t ticks, int64_t *time);

/* All the indexes that a record and its arguments use. */
typedef struct tml_fxt_refs {
  size_t count;
  tml_fxt_ref refs[4 + 2 * TML_FXT_MAX_ARGS];
} tml_fxt_refs;

void tml_fxt_list_refs(const tml_fxt_record *record, tml_fxt_refs *refs);

/* The record that gives a ref a value. It borrows the value. */
tml_fxt_record tml_fxt_definition(tml_fxt_ref ref, tml_bytes value);

TML_MUST_USE tml_status tml_fxt_put(tml_sink *out, const tml_fxt_record *record, tml_error *error);

#endif
