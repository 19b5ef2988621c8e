/* Internal: writes some of the records that a walk reads. A packet or a batch waits for those of
 * its records that are kept, and is then measured anew. */
#ifndef TML_ENGINE_REWRITE_COPY_H
#define TML_ENGINE_REWRITE_COPY_H

#include "runtime/text/spans.h"
#include "toolkit/engine/read/walk.h"

/* A record whose list is being walked, and the items that it has so far. */
typedef struct tml_open_packet {
  tml_any record;
  const tml_field *field;
  tml_bytes wire; /* Its own bytes, for as long as nothing in it has changed. */
  tml_sink items; /* An array of structs. */
} tml_open_packet;

/* Set the first two members, and zero the rest. A failure sticks, and later records are discarded.
 */
typedef struct tml_copy {
  const tml_walk *walk;
  const void *params; /* NULL, or the header's fields in place of the file's own. */
  tml_status status;  /* The walk's error goes with it. */
  /* The rest is private. */
  unsigned depth;
  tml_open_packet packets[TML_MAX_DEPTH];
  tml_arena nested_items;
  tml_span_writer spans;
  uint64_t batch_offset;
} tml_copy;

/* Call it first. */
void tml_copy_header(tml_copy *copy);

/* Call one of these three for each record. A packet that is skipped has all its records skipped.
 * What an edited record borrows must last until the next record that lies in no list. */
void tml_copy_keep(tml_copy *copy);
void tml_copy_edited(tml_copy *copy, const void *record);
void tml_copy_skip(tml_copy *copy);

/* Adds a record of the current one's type, before it. */
void tml_copy_insert(tml_copy *copy, const void *record);

/* Writes what is waiting and frees the copy. Returns its failure, or else `status`. */
TML_MUST_USE tml_status tml_copy_finish(tml_copy *copy, tml_status status);

#endif
