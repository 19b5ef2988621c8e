/* What every generated reader is built on: a file, and the table entries that it has defined so
 * far. Memory follows the entries that are in force: one that is defined again replaces the old. */
#ifndef TML_RESOLVER_H
#define TML_RESOLVER_H

#include "runtime/file.h"
#include "runtime/tracer.h"

#if __STDC_HOSTED__
TML_BEGIN_PUBLIC

typedef struct tml_resolver_entry {
  tml_bytes value; /* With a NUL after it. For a list: its items, still encoded. */
  size_t count;    /* Of a list's items. */
  void *items;     /* Room for them once resolved. It starts the block that holds `value` too. */
} tml_resolver_entry;

typedef struct tml_resolver {
  tml_file file; /* `file.version` is the trace's. */
  /* The rest is private. */
  tml_map places[TML_TRACER_MAX_TABLES]; /* From an id to its entry's index, plus 1. */
  tml_resolver_entry *entries;
  size_t entry_count, entry_capacity;
  tml_error failure; /* The first one, which sticks. */
} tml_resolver;

/* The rest of this header serves generated code. */

tml_status tml_resolver_open(tml_resolver *resolver, const tml_format *format, tml_source *source,
                             uint32_t assumed_version, tml_error *error);
void tml_resolver_close(tml_resolver *resolver);

/* Decodes the next record. False at the end, and after any failure. */
bool tml_resolver_next(tml_resolver *resolver, void *record);

/* TML_OK, or why the reader has stopped. */
tml_status tml_resolver_check(const tml_resolver *resolver, tml_error *error);

/* Copies an entry. A list may have up to `max_count` items, which resolve to `item_size` bytes. */
void tml_resolver_define(tml_resolver *resolver, size_t table, uint64_t id, tml_list value,
                         size_t max_count, size_t item_size);

/* An empty entry for an undefined id, which is a failure unless the id is 0. */
tml_resolver_entry tml_resolver_find(tml_resolver *resolver, size_t table, uint64_t id,
                                     const char *field);

TML_END_PUBLIC
#endif
#endif
