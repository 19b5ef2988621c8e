/* Internal: pseudonyms for the addresses of one trace.
 *
 * An address inside a mapping gets a pseudonym inside that mapping's new place, so that tools still
 * know which file a sample hit. The starts and ends of all mappings cut memory into pieces. Each
 * piece moves to a slot of one fixed size, in the same order, and is shuffled within it. */
#ifndef TML_ENGINE_REDACT_ADDRESSES_H
#define TML_ENGINE_REDACT_ADDRESSES_H

#include "toolkit/engine/redact/pseudonyms.h"

/* How many different starts and ends the mappings of a trace may have. */
#define TML_REDACT_MAX_EDGES (1 << 23)

typedef struct tml_address_edge {
  uint64_t address;
  int64_t depth; /* The mappings that start here less those that end. Once settled: all that cover
                    it. */
} tml_address_edge;

/* Zero it, and set `pseudonyms`. */
typedef struct tml_addresses {
  tml_pseudonyms *pseudonyms;
  tml_address_edge *edges;
  size_t edge_count, edge_capacity;
  tml_map edge_numbers; /* Until they are settled: from an address to its index, plus one. */
  struct {
    uint64_t real, pseudonym;
  } recent[2048];
} tml_addresses;

/* Declare every mapping and then settle them, before asking for any pseudonym. */
TML_MUST_USE tml_status tml_addresses_declare(tml_addresses *addresses, uint64_t start,
                                              uint64_t size, tml_error *error);
void tml_addresses_settle(tml_addresses *addresses);

/* Gives a declared mapping its new place. */
void tml_addresses_move(tml_addresses *addresses, uint64_t *start, uint64_t *size);

/* 0 and the numbers from -4095 to -1, which are markers, stay as they are. So does the top bit,
 * which tells the kernel's addresses from a program's. */
uint64_t tml_addresses_hide(tml_addresses *addresses, uint64_t address);

void tml_addresses_free(tml_addresses *addresses);

#endif
