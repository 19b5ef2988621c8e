/* Internal: the stand-ins for private names and numbers, all derived from one secret. */
#ifndef TML_ENGINE_REDACT_PSEUDONYMS_H
#define TML_ENGINE_REDACT_PSEUDONYMS_H

#include "runtime/sink.h"
#include "runtime/source.h"
#include "runtime/tables.h"
#include "toolkit/base/siphash.h"

enum { TML_PSEUDONYM_SIZE = 16, TML_PSEUDONYM_DOMAINS = 16 };

/* Once zeroed, it needs tml_pseudonyms_set_secret. A lack of memory sticks, in `has_failed`. */
typedef struct tml_pseudonyms {
  tml_siphash_key secret;
  tml_siphash_key
      keys[TML_PSEUDONYM_DOMAINS]; /* By tml_holds, so that kinds tell nothing of each other. */
  bool makes_map, has_failed;
  tml_strings entries; /* The lines of the map. */
  tml_sink line;
} tml_pseudonyms;

void tml_pseudonyms_set_secret(tml_pseudonyms *pseudonyms, tml_siphash_key secret);
void tml_pseudonyms_free(tml_pseudonyms *pseudonyms);

/* Writes the pseudonym of `text` in `room`, and returns it. The empty text stays empty. */
tml_bytes tml_pseudonym_of_text(tml_pseudonyms *pseudonyms, tml_holds holds, tml_bytes text,
                                uint8_t room[TML_PSEUDONYM_SIZE]);

/* Writes as many bytes as `bytes` has, for a field of a fixed size such as a build id. */
void tml_pseudonym_of_bytes(tml_pseudonyms *pseudonyms, tml_holds holds, tml_bytes bytes,
                            uint8_t *room);

/* Shuffles the numbers of `bits` bits, an even count: no two give one result. Each `tweak` gives
 * another shuffle. */
uint64_t tml_pseudonyms_permute(const tml_pseudonyms *pseudonyms, tml_holds holds, unsigned bits,
                                uint64_t tweak, uint64_t value);

/* Adds a number's pseudonym to the map. */
void tml_pseudonyms_note(tml_pseudonyms *pseudonyms, uint64_t pseudonym, uint64_t real);

TML_MUST_USE tml_status tml_pseudonyms_read_map(tml_pseudonyms *pseudonyms, tml_source *source,
                                                tml_error *error);
void tml_pseudonyms_write_map(const tml_pseudonyms *pseudonyms, tml_sink *out);

#endif
