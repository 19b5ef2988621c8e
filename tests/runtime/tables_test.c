/* Interning, the map and the arena. */
#include "runtime/tables.h"
#include "tests/support/support.h"

TEST(equal_strings_get_one_id_and_ids_count_up_from_one) {
  tml_strings table = {0};
  uint32_t id;
  for (int pass = 0; pass < 2; pass++) {
    for (uint32_t i = 1; i <= 5000; i++) {
      const char *text = text_of("string %u", i);
      if (tml_strings_intern(&table, tml_text(text), &id) != TML_OK || id != i ||
          strcmp((const char *)tml_strings_get(&table, i).data, text) != 0)
        ck_abort_msg("%s got id %u", text, id);
    }
  }
  ck_assert_uint_eq(table.count, 5000);
  ck_assert_uint_eq(tml_strings_find(&table, TML_TEXT("string 77")), 77);
  ck_assert_uint_eq(tml_strings_find(&table, TML_TEXT("string 0")), 0);
  ck_assert_uint_eq(tml_strings_get(&table, 5001).size, 0);
  tml_strings_free(&table);
}

TEST(the_empty_string_is_zero_and_a_nul_is_part_of_a_string) {
  tml_strings table = {0};
  uint32_t empty, plain, with_nul;
  ck_assert_int_eq(tml_strings_intern(&table, tml_bytes_of(NULL, 0), &empty), TML_OK);
  ck_assert_int_eq(tml_strings_intern(&table, TML_TEXT("a"), &plain), TML_OK);
  ck_assert_int_eq(tml_strings_intern(&table, TML_TEXT("a\0"), &with_nul), TML_OK);
  ck_assert(empty == 0 && plain == 1 && with_nul == 2);
  tml_strings_clear(&table);
  ck_assert_int_eq(tml_strings_intern(&table, TML_TEXT("a\0"), &with_nul), TML_OK);
  ck_assert_uint_eq(with_nul, 1);
  tml_strings_free(&table);
}

TEST(frames_that_differ_in_any_member_make_different_stacks) {
  static const tml_frame frames[] = {
      {1, 2, 3, 4}, {9, 2, 3, 4}, {1, 9, 3, 4}, {1, 2, 9, 4}, {1, 2, 3, 9}};
  tml_stacks table = {0};
  uint32_t id;
  for (uint32_t i = 0; i < 2 * TML_COUNT(frames); i++) {
    const tml_frame *frame = &frames[i % TML_COUNT(frames)];
    ck_assert_int_eq(tml_stacks_intern(&table, (tml_stack){frame, 1}, &id), TML_OK);
    ck_assert_uint_eq(id, i % TML_COUNT(frames) + 1);
    ck_assert_mem_eq(tml_stacks_get(&table, id).frames, frame, sizeof *frame);
  }
  ck_assert_int_eq(tml_stacks_intern(&table, (tml_stack){NULL, 0}, &id), TML_OK);
  ck_assert_uint_eq(id, 0);
  tml_stacks_clear(&table);
  ck_assert_uint_eq(tml_stacks_get(&table, 1).count, 0);
  tml_stacks_free(&table);
}

TEST(a_table_in_a_fixed_buffer_runs_out_and_keeps_what_it_has) {
  uint8_t buffer[700];
  tml_strings table = {.arena = tml_arena_of(buffer + 1, sizeof buffer - 1)};
  uint32_t id, count = 0;
  while (tml_strings_intern(&table, tml_text(text_of("s%u", count)), &id) == TML_OK)
    ck_assert_uint_eq(id, ++count);
  ck_assert_uint_gt(count, 4);
  ck_assert_int_eq(tml_strings_intern(&table, TML_TEXT("s3"), &id), TML_OK);
  ck_assert_uint_eq(id, 4);
  tml_strings_free(&table);
}

TEST(the_map_agrees_with_an_array_through_random_puts_and_removals) {
  uint64_t model[300] = {0}, seed = 1;
  tml_map map = {0};
  for (int step = 0; step < 50000; step++) {
    uint64_t index = next_random(&seed) % TML_COUNT(model),
             probe = next_random(&seed) % TML_COUNT(model);
    model[index] = next_random(&seed) % 2 ? next_random(&seed) | 1 : 0;
    if (!model[index])
      tml_map_remove(&map, index << 40);
    else if (tml_map_put(&map, index << 40, model[index]) != TML_OK)
      ck_abort();
    if (tml_map_get(&map, probe << 40) != model[probe])
      ck_abort_msg("step %d", step);
  }
  size_t count = 0;
  for (size_t i = 0; i < TML_COUNT(model); i++)
    count += model[i] != 0;
  ck_assert_uint_eq(map.count, count);
  tml_map_free(&map);
}

TEST(a_size_that_would_overflow_is_refused) {
  tml_arena arena = {0};
  uint64_t *items = NULL;
  size_t capacity = 0;
  ck_assert_ptr_null(tml_arena_alloc(&arena, SIZE_MAX / 2, 4));
  ck_assert(!TML_RESERVE(items, capacity, SIZE_MAX / 4));
  ck_assert_ptr_null(items);
}
