/* A sample meets the names and the mappings of its moment. */
#include "tests/perf_samples/recording.h"
#include "toolkit/perf/samples/tasks.h"

TEST(names_follow_comm_and_fork) {
  start(0);
  put_sample(1, 5, 5, USER, 1);
  put_comm(2, 5, 5, "parent", 0);
  put_fork(3, 5, 5, 6);
  put_sample(4, 5, 6, USER, 1);
  put_sample(6, 5, 6, USER, 1);
  put_comm(5, 5, 6, "worker", 0);
  put_sample(7, 5, 5, USER, 1);
  put_sample(8, 0, 0, KERNEL, 1);
  ck_assert_str_eq(events("-F comm,tid").text, ":5 5\nparent 6\nworker 6\nparent 5\nswapper 0\n");
}

TEST(a_child_process_gets_a_copy_of_the_mappings) {
  start(0);
  put_mmap(1, 5, 0x1000, 0x1000, 0, "/shared");
  put_fork(2, 5, 9, 9);
  put_mmap(3, 9, 0x1000, 0x800, 0, "/child");
  put_sample(4, 9, 9, USER, 0x1010);
  put_sample(5, 9, 9, USER, 0x1900);
  put_sample(6, 5, 5, USER, 0x1010);
  ck_assert_str_eq(events("-F ip,sym").text,
                   "1010 child+0x10\n1900 shared+0x900\n1010 shared+0x10\n");
}

TEST(exec_drops_the_mappings_once_the_new_program_runs) {
  start(TML_PERF_SAMPLE_TYPE_CALLCHAIN);
  put_mmap(1, 5, 0x1000, 0x1000, 0, "/old");
  put_comm(2, 5, 5, "new", TML_PERF_MISC_COMM_EXEC);
  put((tml_perf_record){
      TML_PERF_SAMPLE, KERNEL,
      .sample = {
          .pid = 5, .tid = 5, .time = 3, .ips = LIST(uint64_t, TML_PERF_CONTEXT_USER, 0x1010)}});
  put_sample(4, 5, 5, USER, 0x1010);
  ck_assert_str_eq(shell_ok("tracemill convert %s --to folded -o -", finish()).text,
                   "new;[unknown] 1\nnew;old+0x10 1\n");
}

static void put_other_exits(uint64_t time) {
  for (uint32_t pid = 100; pid < 100 + TML_TASKS_KEPT_AFTER_EXIT; pid++) {
    put_fork(time, 1, pid, pid);
    put_exit(time, pid, pid);
  }
}

TEST(mappings_last_a_while_after_the_last_thread_exits) {
  start(0);
  put_comm(1, 5, 5, "main", 0);
  put_mmap(2, 5, 0x1000, 0x1000, 0, "/program");
  put_fork(3, 5, 5, 6);
  put_exit(4, 5, 5);
  put_other_exits(4);
  put_sample(5, 5, 6, USER, 0x1000);
  put_exit(6, 5, 6);
  put_sample(7, 5, 6, USER, 0x1000);
  put_other_exits(8);
  put_sample(9, 5, 6, USER, 0x1000);
  ck_assert_str_eq(events("-F comm,ip,dso").text,
                   "main 1000 (/program)\nmain 1000 (/program)\nmain 1000 ([unknown])\n");
}

TEST(an_exit_with_no_time_does_not_overtake_samples) {
  start(0);
  put_mmap(0, 5, 0x1000, 0x1000, 0, "/program");
  put_sample(5, 5, 5, USER, 0x1000);
  put_exit(0, 5, 5);
  ck_assert_str_eq(events("-F ip,dso").text, "1000 (/program)\n");
}

TEST(a_mapping_may_reach_the_end_of_memory) {
  start(0);
  put_mmap(0, 5, UINT64_MAX - 0xff, 0x1000, 0, "/top");
  put_sample(5, 5, 5, USER, UINT64_MAX - 0xf);
  ck_assert_str_eq(events("-F ip,sym").text, "fffffffffffffff0 top+0xf0\n");
}

/* The judge is an array that holds the file offset at each address, or 0. */
LOOP_TEST(spaces_agree_with_flat_arrays, 8) {
  enum { SPACES = 4, SIZE = 64 };
  uint64_t seed = (uint64_t)_i, flat[SPACES][SIZE] = {{0}};
  tml_spaces pool = {0};
  tml_space *spaces[SPACES] = {0};
  for (uint64_t step = 1; step < 400; step++) {
    size_t which = next_random(&seed) % SPACES, other = (which + 1) % SPACES;
    uint64_t from = next_random(&seed) % (SIZE - 12), to = from + next_random(&seed) % 12;
    if (step % 7 == 0) {
      tml_space_clear(&pool, &spaces[which]);
      spaces[which] = tml_space_copy(spaces[other]);
      memcpy(flat[which], flat[other], sizeof flat[which]);
    }
    ck_assert(tml_space_map(&pool, &spaces[which],
                            (tml_area){.start = from, .end = to, .offset = step * SIZE}));
    for (uint64_t address = from; address < to; address++)
      flat[which][address] = step * SIZE + address - from;
    bool agrees = true;
    for (uint64_t i = 0; i < SPACES * SIZE; i++) {
      const tml_area *found = tml_space_find(spaces[i / SIZE], i % SIZE);
      agrees &= (found ? found->offset + i % SIZE - found->start : 0) == flat[i / SIZE][i % SIZE];
    }
    ck_assert(agrees);
  }
  tml_spaces_free(&pool);
}
