#include "tests/support/support.h"
#include "toolkit/base/keyed.h"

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
