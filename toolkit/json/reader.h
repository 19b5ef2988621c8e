/* Internal: a Chrome JSON file as a run of items, in memory that follows the largest of them. */
#ifndef TML_JSON_READER_H
#define TML_JSON_READER_H

#include "runtime/source.h"
#include "toolkit/io/losses.h"
#include "toolkit/json/fast_path.h"

/* The arrays and objects that the reader goes into. */
typedef enum tml_json_place {
  TML_JSON_OUTSIDE,
  TML_JSON_IN_ROOT,
  TML_JSON_IN_EVENTS,
  TML_JSON_IN_SAMPLES,
  TML_JSON_IN_FRAMES,
  TML_JSON_IN_SYSTEM,
  TML_JSON_IN_SYSTEM_EVENTS
} tml_json_place;

typedef enum tml_json_item_kind {
  TML_JSON_OPENING, /* The bracket that opens `place`. */
  TML_JSON_CLOSING, /* The bracket that closes it, even where the file leaves that out. */
  TML_JSON_ENTRY,   /* An event, a sample or a frame, in `fields`. */
  TML_JSON_MEMBER   /* Any other member of an object. */
} tml_json_item_kind;

/* It borrows from the reader until the next call. */
typedef struct tml_json_item {
  tml_json_item_kind kind;
  tml_json_place place;
  tml_json_token key; /* Its text is empty in an array. */
  tml_json_token value;
  tml_json_fields fields, parts[2];
} tml_json_item;

/* Set the first three members, and zero the rest. A reader that is not strict gets past the faults
 * that scan.h lists, and past any entry that it cannot read. It counts both. */
typedef struct tml_json_reader {
  tml_source *source;
  bool is_strict;
  tml_losses *losses;
  tml_error first_fault; /* What a strict reader would have failed with. TML_OK until then. */
  tml_json_item item;
  uint64_t number; /* Of the last entry, counted from 1 in its place. */
  /* The rest is private. */
  uint8_t *buffer; /* With TML_JSON_PADDING NULs at `size`. */
  size_t at, size, capacity;
  uint64_t offset, lines, line_offset; /* Of the buffer's start. */
  tml_error stop;                      /* Why the source has no more. TML_OK until then. */
  tml_json_keys keys;
  tml_json_place places[4];
  size_t depth, inner_arrays;
  bool needs_comma, has_events, is_closed;
  bool is_lost; /* It is looking for the next entry, after one that it could not read. */
} tml_json_reader;

/* Reads the next item, or returns TML_END. */
TML_MUST_USE tml_status tml_json_next(tml_json_reader *reader, tml_error *error);

/* Gives an error the position of a byte of the item, and the entry's number. Returns its status. */
tml_status tml_json_blame(const tml_json_reader *reader, const uint8_t *at, tml_error *error);

/* The bracket that closes a place. */
char tml_json_closer(tml_json_place place);

void tml_json_reader_free(tml_json_reader *reader);

#endif
