#include "tests/support/support.h"
#include "toolkit/base/keyed.h"
#include "toolkit/base/named.h"

typedef struct item {
  uint64_t key, visits;
} item;

TEST(a_keyed_table_agrees_with_an_array) {
  uint64_t seed = 5, visits[64] = {0};
  tml_keyed table = TML_KEYED(item);
  for (int i = 0; i < 3000; i++) {
    uint64_t key = next_random(&seed) % TML_COUNT(visits);
    ck_assert((tml_keyed_find(&table, key << 40) != NULL) == (visits[key] != 0));
    item *found = tml_keyed_obtain(&table, key << 40);
    ck_assert_uint_eq(found->visits++, visits[key]++);
    if (next_random(&seed) % 3 == 0) {
      tml_keyed_remove(&table, found);
      visits[key] = 0;
    }
  }
  tml_keyed_free(&table);
}

TEST(a_named_table_agrees_with_an_array) {
  uint64_t seed = 5, visits[64] = {0};
  static const char letters[TML_COUNT(visits)] = {0};
  tml_named table = TML_NAMED(uint64_t);
  for (int i = 0; i < 3000; i++) {
    size_t size = next_random(&seed) % TML_COUNT(visits);
    uint32_t id;
    uint64_t *found = tml_named_obtain(&table, tml_bytes_of(letters, size), &id);
    ck_assert_ptr_eq(found, tml_named_at(&table, id));
    ck_assert_uint_eq((*found)++, visits[size]++);
  }
  ck_assert_uint_eq(tml_named_end(&table), TML_COUNT(visits));
  tml_named_free(&table);
}
