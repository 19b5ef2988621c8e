/* Stands in for Check in a mutation run, where the first failure must end the process at once. */
#ifndef TESTS_MUTANTS_CHECK_H
#define TESTS_MUTANTS_CHECK_H

#include <string.h>

typedef struct unused Suite, TCase, SRunner;

_Noreturn void test_failed(const char *file, int line, ...);
void add_tests(void (*test)(int), int first, int end);

/* Returns `number`. It lets the macros below use their arguments, as Check's own do. */
static inline int ignoring(int number, ...) {
  return number;
}

#define START_TEST(name) static void name(int _i __attribute__((unused)))
#define END_TEST

#define ck_abort_msg(...) test_failed(__FILE__, __LINE__, __VA_ARGS__)
#define ck_assert_msg(holds, ...) ((holds) ? (void)0 : ck_abort_msg(__VA_ARGS__))
#define ck_assert(holds) ck_assert_msg(holds, "")
#define ck_assert_int_eq(a, b) ck_assert((long long)(a) == (long long)(b))
#define ck_assert_int_ne(a, b) ck_assert((long long)(a) != (long long)(b))
#define ck_assert_uint_eq(a, b) ck_assert_int_eq(a, b)
#define ck_assert_uint_ne(a, b) ck_assert_int_ne(a, b)
#define ck_assert_ptr_nonnull(pointer) ck_assert((pointer) != NULL)
#define ck_assert_str_eq(a, b) ck_assert(strcmp(a, b) == 0)
#define ck_assert_mem_eq(a, b, size) ck_assert(memcmp(a, b, size) == 0)

#define suite_create(name) (ignoring(0, name), NULL)
#define tcase_create(name) suite_create(name)
#define srunner_create(suite) suite_create(suite)
#define tcase_add_loop_test(tests, test, first, end) add_tests(test, ignoring(first, tests), end)
#define tcase_add_test(tests, test) tcase_add_loop_test(tests, test, 0, 1)
#define tcase_add_checked_fixture(tests, before, after) ignoring(0, tests, before, after)
#define tcase_set_timeout(tests, seconds) ignoring(0, tests)
#define suite_add_tcase(suite, tests) ignoring(0, suite, tests)
#define srunner_set_fork_status(runner, status) ignoring(0, runner)
#define srunner_run_all(runner, verbosity) ignoring(0, runner)
#define srunner_ntests_failed(runner) ignoring(0, runner)
#define srunner_free(runner) ignoring(0, runner)

#endif
