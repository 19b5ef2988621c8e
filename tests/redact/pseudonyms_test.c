/* The keyed hash, and the pseudonyms that come of it. */
#include "tests/redact/helpers.h"
#include "toolkit/engine/redact/addresses.h"

static const tml_siphash_key papers_key = {UINT64_C(0x0706050403020100),
                                           UINT64_C(0x0f0e0d0c0b0a0908)};

TEST(siphash_gives_the_published_values) {
  const uint8_t message[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  ck_assert_uint_eq(tml_siphash(papers_key, tml_bytes_of(message, 0)), 0x726fdb47dd0e0e31);
  ck_assert_uint_eq(tml_siphash(papers_key, tml_bytes_of(message, 15)), 0xa129ca6149be45e5);
  ck_assert_uint_eq(tml_siphash_pair(papers_key, papers_key.low, papers_key.high),
                    tml_siphash(papers_key, tml_bytes_of(message, 16)));
}

TEST(a_permutation_is_one_to_one) {
  tml_pseudonyms pseudonyms = {0};
  tml_pseudonyms_set_secret(&pseudonyms, papers_key);
  bool taken[1 << 12] = {0};
  size_t distinct = 0, unmoved = 0;
  for (uint64_t value = 0; value < TML_COUNT(taken); value++) {
    uint64_t result = tml_pseudonyms_permute(&pseudonyms, TML_HOLDS_ADDRESS, 12, 7, value);
    distinct += result < TML_COUNT(taken) && !taken[result];
    taken[result % TML_COUNT(taken)] = true;
    unmoved += result == value;
  }
  ck_assert_uint_eq(distinct, TML_COUNT(taken));
  ck_assert_uint_lt(unmoved, 10);
}

TEST(markers_and_the_top_bit_stay) {
  tml_pseudonyms pseudonyms = {0};
  tml_pseudonyms_set_secret(&pseudonyms, papers_key);
  tml_addresses addresses = {.pseudonyms = &pseudonyms};
  const uint64_t markers[] = {0, UINT64_MAX, (uint64_t)-128, (uint64_t)-4095};
  for (size_t i = 0; i < TML_COUNT(markers); i++)
    ck_assert_uint_eq(tml_addresses_hide(&addresses, markers[i]), markers[i]);
  for (uint64_t seed = 1, i = 0; i < 300; i++) {
    uint64_t address = next_random(&seed) >> i % 3 * 12;
    uint64_t pseudonym = tml_addresses_hide(&addresses, address);
    ck_assert(pseudonym != address && pseudonym >> 63 == address >> 63);
  }
}

LOOP_TEST(an_address_is_in_the_same_mappings_as_before, 5) {
  enum { COUNT = 20, SPACE = 1000 };
  tml_pseudonyms pseudonyms = {0};
  tml_pseudonyms_set_secret(&pseudonyms, papers_key);
  tml_addresses addresses = {.pseudonyms = &pseudonyms};
  struct {
    uint64_t start, size;
  } old[COUNT], new[COUNT];
  uint64_t seed = (uint64_t)_i + 1, base = _i % 2 ? 0x400000 : UINT64_C(0xffffffff81000000);
  tml_error error;
  for (size_t i = 0; i < COUNT; i++) {
    old[i].start = base + next_random(&seed) % SPACE;
    old[i].size = next_random(&seed) % 100;
    ASSERT_OK(tml_addresses_declare(&addresses, old[i].start, old[i].size, &error), &error);
  }
  tml_addresses_settle(&addresses);
  memcpy(new, old, sizeof new);
  for (size_t i = 0; i < COUNT; i++)
    tml_addresses_move(&addresses, &new[i].start, &new[i].size);
  size_t wrong = 0;
  for (uint64_t address = base; address < base + SPACE; address++) {
    uint64_t pseudonym = tml_addresses_hide(&addresses, address);
    for (size_t i = 0; i < COUNT; i++)
      wrong += (address - old[i].start < old[i].size) != (pseudonym - new[i].start < new[i].size);
  }
  ck_assert_uint_eq(wrong, 0);
  tml_addresses_free(&addresses);
}
