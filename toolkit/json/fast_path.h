/* Internal: scans the plain members of an entry, which are nearly all of any trace, eight bytes at
 * a time. It leaves all else to the scanner, and so never meets a fault. */
#ifndef TML_JSON_FAST_PATH_H
#define TML_JSON_FAST_PATH_H

#include "toolkit/json/scan.h"

/* How many bytes must be readable from the NUL that ends the text. */
#define TML_JSON_PADDING 16

/* A short key: its letters, its closing quote and its colon. With a `size` of 0 it is none. */
typedef struct tml_json_key {
  uint64_t word, mask;
  uint32_t size;
  tml_json_field field;
} tml_json_key;

/* A producer writes keys in one order, so the next is most likely what it was the last time. */
typedef struct tml_json_keys {
  tml_json_key first, after[TML_JSON_UNKNOWN_FIELD + 1];
} tml_json_keys;

/* Adds members to `fields`. Stops at the start of one that is not plain, or at the bracket that
 * closes the object. */
const uint8_t *tml_json_take_plain_members(const uint8_t *at, tml_json_keys *keys,
                                           tml_json_fields *fields);

#endif
