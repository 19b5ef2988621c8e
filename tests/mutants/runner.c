/* Runs a format's generated tests on its mutants. usage: runner LIST SAMPLE SEED
 *
 * The tests run once, with no mutant. When a test first reaches the switch of a mutant that is
 * still at large, the process forks, and the child finishes that test with the mutant. So a mutant
 * runs only the tests that can see it. One that runs out of time is caught: it has made a loop
 * endless. */
#include "tests/mutants/check.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_MUTANTS = 1 << 16, MAX_TESTS = 1 << 14, SECONDS_FOR_A_MUTANT = 4 };

static enum { LEFT_OUT, NOT_REACHED, CAUGHT, SURVIVED } fates[MAX_MUTANTS];
static char *descriptions[MAX_MUTANTS];
static unsigned long last_tried_in[MAX_MUTANTS], test_number;
static long running = -1;

static struct {
  void (*run)(int);
  int first, end;
} tests[MAX_TESTS];
static size_t test_count;

/* The run script writes this: it calls the `main` of each test file. */
void add_all_tests(void);
int is_mutant(unsigned n);

void add_tests(void (*test)(int), int first, int end) {
  if (test_count == MAX_TESTS)
    test_failed(__FILE__, __LINE__);
  tests[test_count].run = test;
  tests[test_count].first = first;
  tests[test_count++].end = end;
}

void test_failed(const char *file, int line, ...) {
  if (running < 0)
    fprintf(stderr, "%s:%d: this fails with no mutant\n", file, line);
  _exit(EXIT_FAILURE);
}

int is_mutant(unsigned n) {
  if (running >= 0 || fates[n] == LEFT_OUT || fates[n] == CAUGHT || last_tried_in[n] == test_number)
    return running == n;
  last_tried_in[n] = test_number;
  int status = 0;
  pid_t child = fork();
  if (child == 0) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){SECONDS_FOR_A_MUTANT, SECONDS_FOR_A_MUTANT});
    setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    close(STDERR_FILENO);
    running = n;
    return true;
  }
  if (child < 0 || waitpid(child, &status, 0) < 0)
    test_failed(__FILE__, __LINE__);
  fates[n] = status == 0 ? SURVIVED : CAUGHT;
  return false;
}

/* A test that came near the limit by itself would count its survivors as caught. */
static void run_test(void (*test)(int), int index) {
  clock_t start = clock();
  test_number++;
  test(index);
  if (running >= 0)
    _exit(EXIT_SUCCESS);
  if (clock() - start > SECONDS_FOR_A_MUTANT * CLOCKS_PER_SEC / 2)
    test_failed(__FILE__, __LINE__);
}

static size_t read_descriptions(const char *path) {
  FILE *list = fopen(path, "r");
  size_t count = 0;
  for (size_t size = 0; list && count < MAX_MUTANTS; count++, size = 0)
    if (getline(&descriptions[count], &size, list) < 0)
      break;
  if (!list || count == MAX_MUTANTS || fclose(list) != 0)
    test_failed(__FILE__, __LINE__);
  return count;
}

/* Takes each mutant with the chance that leaves exactly `wanted` at the end. */
static void choose_sample(size_t count, size_t wanted, uint64_t state) {
  for (size_t i = 0; i < count; i++) {
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    fates[i] = (state >> 33) % (count - i) < wanted ? NOT_REACHED : LEFT_OUT;
    wanted -= fates[i] == NOT_REACHED;
  }
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  size_t count = read_descriptions(argv[1]), caught = 0, tried = 0;
  choose_sample(count, strtoul(argv[2], NULL, 10), strtoull(argv[3], NULL, 10));
  add_all_tests();
  for (size_t i = 0; i < test_count; i++)
    for (int index = tests[i].first; index < tests[i].end; index++)
      run_test(tests[i].run, index);

  for (size_t i = 0; i < count; i++) {
    tried += fates[i] != LEFT_OUT;
    caught += fates[i] == CAUGHT;
    if (fates[i] == SURVIVED || fates[i] == NOT_REACHED)
      printf("%s %s", fates[i] == SURVIVED ? "survived" : "not reached", descriptions[i]);
  }
  printf("%zu of %zu caught, of %zu mutants\n", caught, tried, count);
  return 0;
}
