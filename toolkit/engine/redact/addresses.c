#include "toolkit/engine/redact/addresses.h"

#include "runtime/bits.h"

#include <stdlib.h>

/* Addresses that fit in SHORT_BITS get pseudonyms that do, which keeps varints short. The slots lie
 * above those, in both halves of memory. */
enum { SHORT_BITS = 48, SLOT_BITS = 32, MARKER_COUNT = 4095 };
#define PROGRAM_SLOTS (UINT64_C(1) << SHORT_BITS)
#define KERNEL_SLOTS UINT64_C(0xff00000000000000)

typedef enum address_class { MARKER, SHORT, LONG, KERNEL } address_class;

static address_class class_of(uint64_t address) {
  if (address + MARKER_COUNT <= MARKER_COUNT)
    return MARKER;
  if (address >> 63)
    return KERNEL;
  return address >> SHORT_BITS ? LONG : SHORT;
}

static tml_status add_edge(tml_addresses *addresses, uint64_t address, int64_t depth,
                           tml_error *error) {
  uint64_t number = tml_map_get(&addresses->edge_numbers, address);
  if (!number) {
    number = addresses->edge_count + 1;
    if (number > TML_REDACT_MAX_EDGES)
      return tml_fail(error, TML_INVALID, 0,
                      "the mappings have more than the limit of %d different starts and ends",
                      TML_REDACT_MAX_EDGES);
    if (!TML_RESERVE(addresses->edges, addresses->edge_capacity, number) ||
        tml_map_put(&addresses->edge_numbers, address, number) != TML_OK)
      return tml_fail_no_memory(error);
    addresses->edges[addresses->edge_count++] = (tml_address_edge){address, 0};
  }
  addresses->edges[number - 1].depth += depth;
  return TML_OK;
}

tml_status tml_addresses_declare(tml_addresses *addresses, uint64_t start, uint64_t size,
                                 tml_error *error) {
  tml_status status = add_edge(addresses, start, 1, error);
  return status == TML_OK ? add_edge(addresses, tml_capped_sum(start, size), -1, error) : status;
}

static int compare_edges(const void *left, const void *right) {
  const tml_address_edge *a = left, *b = right;
  return (a->address > b->address) - (a->address < b->address);
}

void tml_addresses_settle(tml_addresses *addresses) {
  tml_map_free(&addresses->edge_numbers);
  if (addresses->edge_count)
    qsort(addresses->edges, addresses->edge_count, sizeof *addresses->edges, compare_edges);
  for (size_t i = 1; i < addresses->edge_count; i++)
    addresses->edges[i].depth += addresses->edges[i - 1].depth;
}

/* The number of the piece that holds an address: how many edges are not above it. */
static size_t piece_of(const tml_addresses *addresses, uint64_t address) {
  size_t low = 0, high = addresses->edge_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (addresses->edges[middle].address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static uint64_t slot_of(uint64_t address, size_t piece) {
  return (address >> 63 ? KERNEL_SLOTS : PROGRAM_SLOTS) + ((uint64_t)piece << SLOT_BITS);
}

void tml_addresses_move(tml_addresses *addresses, uint64_t *start, uint64_t *size) {
  uint64_t end = tml_capped_sum(*start, *size),
           new_start = slot_of(*start, piece_of(addresses, *start));
  tml_pseudonyms_note(addresses->pseudonyms, new_start, *start);
  *size = slot_of(end, piece_of(addresses, end)) - new_start;
  *start = new_start;
}

static uint64_t shuffle(const tml_addresses *addresses, uint64_t address) {
  size_t piece = piece_of(addresses, address);
  if (piece && addresses->edges[piece - 1].depth) {
    uint64_t start = addresses->edges[piece - 1].address, offset = address - start;
    uint64_t tweak = start + (offset >> SLOT_BITS << SLOT_BITS);
    return slot_of(address, piece) + tml_pseudonyms_permute(addresses->pseudonyms,
                                                            TML_HOLDS_ADDRESS, SLOT_BITS, tweak,
                                                            offset);
  }
  /* Following a permutation until it comes back to a class is a permutation of that class. */
  address_class class = class_of(address);
  do
    address = tml_pseudonyms_permute(addresses->pseudonyms, TML_HOLDS_ADDRESS,
                                     class == SHORT ? SHORT_BITS : 64, 0, address);
  while (class_of(address) != class);
  return address;
}

uint64_t tml_addresses_hide(tml_addresses *addresses, uint64_t address) {
  if (class_of(address) == MARKER)
    return address;
  size_t index = (address * TML_GOLDEN_RATIO >> 32) % TML_COUNT(addresses->recent);
  if (addresses->recent[index].real != address) {
    addresses->recent[index].real = address;
    addresses->recent[index].pseudonym = shuffle(addresses, address);
    tml_pseudonyms_note(addresses->pseudonyms, addresses->recent[index].pseudonym, address);
  }
  return addresses->recent[index].pseudonym;
}

void tml_addresses_free(tml_addresses *addresses) {
  free(addresses->edges);
  tml_map_free(&addresses->edge_numbers);
}
