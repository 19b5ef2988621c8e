/* Internal: what an event, a sample or a system event of Chrome JSON says. */
#ifndef TML_JSON_ENTRIES_H
#define TML_JSON_ENTRIES_H

#include "toolkit/json/fields.h"
#include "toolkit/model/collector.h"

typedef struct tml_json_entry {
  const char *loss;                    /* Why it gives no event, or NULL. */
  tml_event event;                     /* Its stacks are numbers of frames. */
  unsigned notes;                      /* For a collector. */
  tml_bytes process_name, thread_name; /* Empty unless the entry implies one. */
  bool is_v8_profile;                  /* It gives no event of its own. See v8.h. */
  bool flows_in, flows_out;
  uint64_t bind_id;
} tml_json_entry;

/* Reads the entry that the parser is at, which is not a stack frame. */
TML_MUST_USE tml_status tml_json_read_entry(tml_json_parser *parser, tml_json_entry *entry);

#endif
