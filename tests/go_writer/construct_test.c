/* Constructed events. The cases and verdicts are those of Go's tests of MakeEvent and MakeStack.
 * Go lets an event's details overwrite its context, where we refuse a mismatch; so a case that
 * leaves the context to its details is tried both without it and with it. */
#include "tests/support/support.h"
#include "toolkit/go/writer.h"

static const tml_call first_frames[] = {{1, TML_STRING("foo"), TML_STRING("foo.go"), 10},
                                        {2, TML_STRING("bar"), TML_STRING("bar.go"), 20}};
static const tml_call second_frames[] = {{3, TML_STRING("baz"), TML_STRING("baz.go"), 30}};
#define FIRST TML_CALLS(first_frames)
#define SECOND TML_CALLS(second_frames)

/* Lowers the event, gives its strings and stacks ids, and lifts the record again. */
static void assert_reads_back(const tml_go_event *event) {
  tml_go_lowered lowered;
  tml_fault fault;
  ck_assert_int_eq(tml_go_lower(event, &(tml_go2_params){26}, &lowered, &fault), TML_OK);
  tml_string strings[TML_COUNT(lowered.references) + 1] = {0};
  tml_calls stacks[TML_COUNT(strings)] = {0};
  for (uint32_t id = 1; id <= lowered.reference_count; id++) {
    const tml_reference *reference = &lowered.references[id - 1];
    if (reference->stack)
      stacks[id] = (tml_calls){reference->stack->frames, reference->stack->count, id};
    else
      strings[id] = (tml_string){reference->string->text, id};
    tml_set(&lowered, reference->slot, id);
  }
  tml_entries entries = {strings, stacks, TML_COUNT(strings), TML_COUNT(stacks)};
  tml_go_event read = {.time = event->time,
                       .thread = event->thread,
                       .proc = event->proc,
                       .goroutine = event->goroutine};
  ck_assert_int_eq(tml_go_lift(&lowered.record, &lowered.facts, &entries, &read, &fault), TML_OK);
  ck_assert(tml_go_event_equal(event, &read));
}

static void assert_verdict(tml_go_event event, bool is_valid) {
  tml_error error = {0};
  event.time = 42;
  tml_status status = tml_go_event_check(&event, 26, &error);
  ck_assert_msg(status == (is_valid ? TML_OK : TML_INVALID), "status %d: %s: %s", status,
                error.field ? error.field : "", error.message);
  if (is_valid && event.kind != TML_GO_SYNC)
    assert_reads_back(&event);
}

static const struct {
  tml_go_metric metric;
  tml_calls stack;
  bool is_valid;
} metrics[] = {
    {{TML_GO_METRIC_GOMAXPROCS, TML_NUMBER_VALUE(1)}, {0}, true},
    {{TML_GO_METRIC_GOMAXPROCS, TML_NUMBER_VALUE(1)}, FIRST, true},
    {{TML_GO_METRIC_HEAP_OBJECTS, TML_NUMBER_VALUE(2)}, {0}, true},
    {{TML_GO_METRIC_HEAP_GOAL, TML_NUMBER_VALUE(3)}, {0}, true},
    {{(tml_go_metric_name)99, TML_NUMBER_VALUE(4)}, {0}, false},
    {{TML_GO_METRIC_HEAP_GOAL, TML_TEXT_VALUE("five")}, {0}, false},
    {{TML_GO_METRIC_HEAP_GOAL, TML_NUMBER_VALUE(6)}, FIRST, false}, /* Go drops the stack. */
};

LOOP_TEST(a_metric_has_a_known_name_and_a_number, TML_COUNT(metrics)) {
  assert_verdict((tml_go_event){.kind = TML_GO_METRIC,
                                .stack = metrics[_i].stack,
                                .metric = metrics[_i].metric},
                 metrics[_i].is_valid);
}

TEST(a_label_is_of_the_running_goroutine) {
  tml_go_event event = {.kind = TML_GO_LABEL, .label = {TML_ID(23), TML_STRING("test")}};
  assert_verdict(event, false);
  event.goroutine = tml_id_of(24);
  assert_verdict(event, false);
  event.goroutine = tml_id_of(23);
  assert_verdict(event, true);
}

static const struct {
  tml_go_range range;
  bool can_be_active;
} ranges[] = {
    {{.name = TML_GO_RANGE_MARK_PHASE}, true},
    {{.name = TML_GO_RANGE_SWEEP, .proc = TML_ID(1)}, true},
    {{.name = TML_GO_RANGE_MARK_ASSIST, .goroutine = TML_ID(2)}, true},
    {{.name = TML_GO_RANGE_STOP_THE_WORLD,
      .reason = TML_STRING("for a good reason"),
      .goroutine = TML_ID(3)},
     false},
};

LOOP_TEST(a_range_begins_is_active_and_ends_in_its_scope, TML_COUNT(ranges)) {
  tml_go_event event = {.kind = TML_GO_RANGE_ACTIVE, .range = ranges[_i].range};
  assert_verdict(event, ranges[_i].can_be_active);
  event.kind = TML_GO_RANGE_BEGIN;
  assert_verdict(event, event.range.name == TML_GO_RANGE_MARK_PHASE);
  event.proc = event.range.proc;
  event.goroutine = event.range.goroutine;
  assert_verdict(event, true);
  event.kind = TML_GO_METRIC;
  assert_verdict(event, false);

  event.kind = TML_GO_RANGE_END;
  if (event.range.name == TML_GO_RANGE_SWEEP) {
    tml_error error;
    ASSERT_OK(tml_go_event_check(&event, 26, &error), &error);
    event.range.attributes[0] = (tml_attribute){"bytes swept", TML_NUMBER_VALUE(8192)};
    event.range.attributes[1] = (tml_attribute){"bytes reclaimed", TML_NUMBER_VALUE(4096)};
  }
  assert_verdict(event, true);

  event.kind = TML_GO_RANGE_BEGIN;
  event.range = ranges[_i].range;
  event.range.name = (tml_go_range_name)99;
  assert_verdict(event, false);
}

enum { OTHER = 999 };
#define G(state) TML_GO_GOROUTINE_##state

static const struct {
  uint64_t running;
  tml_calls stack;
  tml_go_goroutine_transition change;
  bool is_valid;
} goroutine_changes[] = {
    {OTHER, FIRST, {TML_ID(1), G(NOT_EXIST), G(RUNNABLE), .stack = SECOND}, true},
    {OTHER, FIRST, {TML_ID(2), G(NOT_EXIST), G(WAITING), .stack = SECOND}, true},
    {OTHER, {0}, {TML_ID(3), G(NOT_EXIST), .to = G(SYSCALL)}, true},
    {OTHER, {0}, {TML_ID(4), G(RUNNABLE), .to = G(RUNNING)}, true},
    {5, {0}, {TML_ID(5), G(RUNNING), .to = G(NOT_EXIST)}, true},
    {6, {0}, {TML_ID(6), G(SYSCALL), .to = G(NOT_EXIST)}, true},
    {7, FIRST, {TML_ID(7), G(RUNNING), G(RUNNABLE), TML_STRING("preempted"), FIRST}, true},
    {8, FIRST, {TML_ID(8), G(RUNNING), G(WAITING), TML_STRING("blocked"), FIRST}, true},
    {9, FIRST, {TML_ID(OTHER), G(WAITING), .to = G(RUNNABLE)}, true},
    {10, FIRST, {TML_ID(10), G(RUNNING), G(SYSCALL), .stack = FIRST}, true},
    {11, {0}, {TML_ID(11), G(SYSCALL), .to = G(RUNNING)}, true},
    {12, {0}, {TML_ID(12), G(SYSCALL), .to = G(RUNNABLE)}, true},
    {OTHER, {0}, {TML_ID(13), G(UNDETERMINED), .to = G(WAITING)}, true},
    {OTHER, {0}, {TML_ID(14), G(UNDETERMINED), .to = G(RUNNING)}, true},
    {OTHER, FIRST, {TML_ID(15), G(UNDETERMINED), G(WAITING), .stack = FIRST}, true},
    {OTHER, FIRST, {TML_ID(16), G(UNDETERMINED), G(RUNNABLE), .stack = FIRST}, true},
    {OTHER, {0}, {TML_ID(17), G(RUNNABLE), .to = G(RUNNABLE)}, true},
    {OTHER, {0}, {TML_ID(18), G(RUNNABLE), .to = G(RUNNING)}, true},
    {OTHER, FIRST, {TML_ID(18), G(NOT_EXIST), .to = G(NOT_EXIST)}, false},
    {OTHER, FIRST, {TML_ID(19), G(RUNNING), .to = G(UNDETERMINED)}, false},
    /* Go accepts these, and changes them. */
    {OTHER, {0}, {TML_ID(20), G(RUNNABLE), .to = G(WAITING)}, false},
    {OTHER, {0}, {TML_ID(21), G(RUNNING), .to = G(WAITING)}, false},
    {OTHER, FIRST, {TML_ID(22), G(RUNNABLE), .to = G(RUNNING)}, false},
    {23, FIRST, {TML_ID(23), G(RUNNING), G(WAITING), .stack = SECOND}, false},
};

LOOP_TEST(a_goroutine_changes_only_as_a_record_can_say, TML_COUNT(goroutine_changes)) {
  assert_verdict((tml_go_event){.kind = TML_GO_GOROUTINE_TRANSITION,
                                .goroutine = TML_ID(goroutine_changes[_i].running),
                                .stack = goroutine_changes[_i].stack,
                                .goroutine_transition = goroutine_changes[_i].change},
                 goroutine_changes[_i].is_valid);
}

static const struct {
  uint64_t held;
  tml_go_proc_transition change;
  bool is_valid;
} proc_changes[] = {
    {99, {TML_ID(1), TML_GO_PROC_IDLE, TML_GO_PROC_RUNNING}, true},
    {2, {TML_ID(2), TML_GO_PROC_RUNNING, TML_GO_PROC_IDLE}, true},
    {99, {TML_ID(3), TML_GO_PROC_RUNNING, TML_GO_PROC_IDLE}, true},
    {99, {TML_ID(4), TML_GO_PROC_IDLE, TML_GO_PROC_IDLE}, true},
    {99, {TML_ID(5), TML_GO_PROC_UNDETERMINED, TML_GO_PROC_RUNNING}, true},
    /* Go changes these, or panics. */
    {6, {TML_ID(6), TML_GO_PROC_RUNNING, TML_GO_PROC_RUNNING}, true},
    {99, {TML_ID(7), TML_GO_PROC_RUNNING, TML_GO_PROC_NOT_EXIST}, false},
    {99, {TML_ID(8), TML_GO_PROC_IDLE, (tml_go_proc_state)77}, false},
};

LOOP_TEST(a_proc_changes_only_as_a_record_can_say, TML_COUNT(proc_changes)) {
  assert_verdict((tml_go_event){.kind = TML_GO_PROC_TRANSITION,
                                .proc = TML_ID(proc_changes[_i].held),
                                .proc_transition = proc_changes[_i].change},
                 proc_changes[_i].is_valid);
}

static const tml_go_batch known_batch = {TML_GO2_EXPERIMENT_ALLOC_FREE, TML_ID(1),
                                         .data = {(const uint8_t *)"\1\2\3", 3}};
static const tml_go_batch unknown_batch = {77, TML_ID(1), .data = {(const uint8_t *)"\1\2\3", 3}};

static const struct {
  tml_go_event event;
  bool is_valid;
} others[] = {
    {{.sync = {.n = 1}}, false},
    {{TML_GO_SYNC, .sync = {.n = 1}}, true},
    {{TML_GO_SYNC, .sync = {.n = 1,
                            .has_clocks = true,
                            .trace_time = 1,
                            .mono = 2,
                            .wall_seconds = 59,
                            .wall_nanoseconds = 123456789}},
     true},
    {{TML_GO_SYNC, .sync = {.n = 1, .batches = {1, &known_batch}}}, true},
    {{TML_GO_SYNC, .sync = {.n = 1, .batches = {1, &unknown_batch}}}, false},
    {{TML_GO_SYNC, .thread = TML_ID(1)}, false},

    {{TML_GO_TASK_BEGIN, .task = {UINT64_MAX, 1, TML_STRING("type-0")}}, false},
    {{TML_GO_METRIC, .task = {1, 2, TML_STRING("type-1")}}, false},
    {{TML_GO_TASK_BEGIN, .task = {2, 3, TML_STRING("type-2")}}, true},
    {{TML_GO_TASK_END, .task = {3, 4, TML_STRING("type-3")}}, true},
    {{TML_GO_TASK_BEGIN, .task = {.id = 4, .type = TML_STRING("type-4")}}, true},

    {{TML_GO_METRIC, .region = {1, TML_STRING("type-1")}}, false},
    {{TML_GO_REGION_BEGIN, .region = {2, TML_STRING("type-2")}}, true},
    {{TML_GO_REGION_END, .region = {3, TML_STRING("type-3")}}, true},

    {{TML_GO_METRIC, .log = {1, TML_STRING("category-1"), TML_STRING("message-1")}}, false},
    {{TML_GO_LOG, .log = {2, TML_STRING("category-2"), TML_STRING("message-2")}}, true},

    {{TML_GO_METRIC, .stack = FIRST}, false},
    {{TML_GO_STACK_SAMPLE, .stack = FIRST}, true},
};

LOOP_TEST(syncs_annotations_and_samples_need_their_own_details, TML_COUNT(others)) {
  assert_verdict(others[_i].event, others[_i].is_valid);
}

TEST(a_stack_is_its_frames) {
  tml_calls stack = FIRST;
  ck_assert_uint_eq(stack.count, 2);
  ck_assert_uint_eq(stack.frames[1].pc, 2);
  ck_assert_uint_eq(stack.frames[1].line, 20);
  ASSERT_BYTES(stack.frames[1].function.text, TML_TEXT("bar"));
  ASSERT_BYTES(stack.frames[1].file.text, TML_TEXT("bar.go"));
}

TEST(what_go_could_not_read_is_refused_with_the_limit) {
  static const uint8_t letters[TML_GO_WRITER_MAX_BATCH + 1];
  static tml_call frames[TML_GO_WRITER_MAX_FRAMES + 1];
  tml_error error;
  tml_go_event log = {.kind = TML_GO_LOG, .log.message.text = {letters, 1024}};
  ASSERT_OK(tml_go_event_check(&log, 26, &error), &error);
  log.log.message.text.size++;
  ck_assert_int_eq(tml_go_event_check(&log, 26, &error), TML_INVALID);
  ASSERT_CONTAINS(error.message, "limit of 1024");

  tml_go_event sample = {.kind = TML_GO_STACK_SAMPLE, .stack = TML_CALLS(frames)};
  ck_assert_int_eq(tml_go_event_check(&sample, 26, &error), TML_INVALID);
  ASSERT_CONTAINS(error.message, "limit of 128");
  sample.stack.count--;
  ASSERT_OK(tml_go_event_check(&sample, 26, &error), &error);
  frames[5].file = log.log.message;
  ck_assert_int_eq(tml_go_event_check(&sample, 26, &error), TML_INVALID);

  tml_go_batch batch = {TML_GO2_EXPERIMENT_ALLOC_FREE, .data = {letters, sizeof letters}};
  tml_go_event sync = {.kind = TML_GO_SYNC, .sync.batches = {1, &batch}};
  ck_assert_int_eq(tml_go_event_check(&sync, 26, &error), TML_INVALID);
  ASSERT_CONTAINS(error.message, "limit of 65536");
  ck_assert_int_eq(tml_go_event_check(&(tml_go_event){TML_GO_SYNC, .time = -1}, 26, &error),
                   TML_INVALID);
}

TEST(an_older_version_refuses_what_it_cannot_hold) {
  const tml_go_event newer[] = {
      {TML_GO_SYNC, .sync.has_clocks = true},
      {TML_GO_SYNC, .sync.batches = {1, &known_batch}},
      {TML_GO_GOROUTINE_TRANSITION,
       .goroutine_transition = {TML_ID(2), G(NOT_EXIST), .to = G(WAITING)}},
  };
  tml_error error;
  for (size_t i = 0; i < TML_COUNT(newer); i++) {
    ASSERT_OK(tml_go_event_check(&newer[i], 25, &error), &error);
    ck_assert_int_eq(tml_go_event_check(&newer[i], 22, &error), TML_INVALID);
  }
  ck_assert_int_eq(tml_go_event_check(&newer[0], 21, &error), TML_INVALID);
  char range[32];
  snprintf(range, sizeof range, "1.22 to 1.%u", (unsigned)tml_go_newest_version());
  ASSERT_CONTAINS(error.message, range);
}
