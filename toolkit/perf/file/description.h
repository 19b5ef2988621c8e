/* Internal: a recording's events and features, as both the reader and the writer keep them. */
#ifndef TML_PERF_FILE_DESCRIPTION_H
#define TML_PERF_FILE_DESCRIPTION_H

#include "runtime/tables.h"
#include "toolkit/perf/reader.h"

/* Zeroed, it is an empty one in the file form. */
typedef struct tml_perf_description {
  bool is_pipe;
  bool is_big_endian;      /* The file is. What is kept here is little-endian all the same. */
  tml_perf_event **events; /* They never move. */
  size_t event_count, event_capacity;
  tml_map ids;                                /* To an event's index, plus 1. */
  tml_bytes features[TML_PERF_FEATURE_COUNT]; /* Encoded. `data` is NULL for one that is absent. */
  tml_bytes event_names;                      /* Encoded. */

  /* If events differ in their params, a record is first decoded with these, as far as its id. */
  bool is_mixed;
  tml_perf_params id_params;
  bool has_branch_counters; /* Some event asks for them. */

  tml_arena arena;
  uint64_t size; /* Of all that the arena holds. */
} tml_perf_description;

void tml_perf_description_free(tml_perf_description *description);

/* Points `bytes` at a copy that lives as long as the description. Its `data` is never NULL. */
TML_MUST_USE tml_status tml_perf_description_keep(tml_perf_description *description,
                                                  tml_bytes *bytes, tml_error *error);

TML_MUST_USE tml_status tml_perf_description_add_event(tml_perf_description *description,
                                                       const tml_perf_event_attr *attr,
                                                       tml_perf_u64_list ids, tml_error *error);

/* So that others can be added in their place. */
void tml_perf_description_forget_events(tml_perf_description *description);

/* Takes in what an ATTR, FEATURE or EVENT_ID record says. Other records say nothing. */
TML_MUST_USE tml_status tml_perf_description_learn(tml_perf_description *description,
                                                   const tml_perf_record *record, tml_error *error);

/* The id of a record's event, or 0. */
uint64_t tml_perf_description_id(const tml_perf_description *description,
                                 const tml_perf_record *record);

/* The params that encode a record. A sample that has no event is an error. */
TML_MUST_USE tml_status tml_perf_description_params(const tml_perf_description *description,
                                                    const tml_perf_record *record,
                                                    const tml_perf_params **params,
                                                    tml_error *error);

/* Decodes a record into a tml_perf_item, with a tml_perf_description for params. The lists
 * of a big-endian one cannot be read yet: see tml_perf_reader_swap. */
extern const tml_type tml_perf_item_type;

#endif
