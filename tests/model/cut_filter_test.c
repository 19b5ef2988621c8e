/* A cut's plan must move the begins and ends that pairing all of them would move. */
#include "tests/support/support.h"
#include "toolkit/model/cut.h"

enum { MOST_EDGES = 3000 };

/* Each edge has its number in `stack`. */
typedef struct trace {
  tml_event edges[MOST_EDGES];
  unsigned notes[MOST_EDGES];
  uint32_t count;
  tml_draft draft;
} trace;

static void add_edge(trace *self, tml_event edge, unsigned notes) {
  edge.stack = self->count;
  self->edges[self->count] = edge;
  self->notes[self->count++] = notes;
}

static tml_status read_edges(void *context) {
  trace *self = context;
  tml_error error;
  for (uint32_t i = 0; i < self->count; i++)
    if (tml_draft_add(&self->draft, &self->edges[i], self->notes[i], &error) != TML_OK)
      ck_abort_msg("%s", error.message);
  return TML_OK;
}

/* The numbers of the edges that move, in the order of time. Frees the draft. */
static tml_bytes take_moved(tml_draft *draft, tml_cut window) {
  tml_sink text = {0};
  for (size_t i = 0; i < draft->live_count; i++) {
    uint32_t index = draft->by_time[i].index;
    if (tml_cut_moves(window, draft, index))
      tml_put_format(&text, "%u ", (unsigned)draft->model.events[index].stack);
  }
  tml_draft_free(draft);
  return keep_sink(&text);
}

/* Returns how many events the plan held. */
static size_t expect_same_moves(trace *self, int64_t from, int64_t until) {
  tml_cut window;
  tml_error error;
  ASSERT_OK(tml_cut_plan(&(tml_cut_request){from, until, read_edges, self, NULL}, &self->draft,
                         &window, &error),
            &error);
  size_t held = self->draft.model.event_count;
  tml_bytes moved = take_moved(&self->draft, window);

  self->draft.keep_open = true;
  read_edges(self);
  ck_assert(tml_draft_pair(&self->draft));
  ck_assert_int_eq(window.start, self->draft.model.timeline.start + from);
  ASSERT_BYTES(moved, take_moved(&self->draft, window));
  return held;
}

static void add_random_edge(trace *self, int64_t time, uint64_t *seed) {
  uint64_t bits = next_random(seed);
  add_edge(self,
           (tml_event){bits & 1 ? TML_EVENT_ASYNC : TML_EVENT_DURATION,
                       .flags = bits & 2 ? TML_GLOBAL_ID : 0, .start = time, .pid = bits >> 2 & 1,
                       .tid = bits >> 3 & 1, .id = bits >> 4 & 1,
                       .name = bits & 32 ? TML_TEXT("a") : TML_TEXT("b")},
           (bits & 64 ? TML_DRAFT_BEGIN : TML_DRAFT_END) | (bits & 128 ? TML_DRAFT_NO_PID : 0));
}

TEST(the_same_edges_move_whatever_their_order) {
  static trace random;
  uint64_t seed = 1;
  for (uint64_t round = 0; round < 120; round++) {
    random.count = 0;
    for (int64_t i = 0; i < 400; i++) {
      bool is_astray = next_random(&seed) % 400 < round % 4 * (round % 4);
      add_random_edge(&random, is_astray ? (int64_t)(next_random(&seed) % 230) - 30 : i / 2, &seed);
    }
    int64_t from = (int64_t)(next_random(&seed) % 150);
    expect_same_moves(&random, from, from + 40);
  }
}

TEST(only_the_spans_that_cross_are_held_of_an_ordered_trace) {
  static trace ordered;
  for (int64_t i = 0; i < MOST_EDGES; i++)
    add_edge(&ordered,
             (tml_event){i / 2 % 2 ? TML_EVENT_ASYNC : TML_EVENT_DURATION, .start = 10 * i,
                         .id = (uint64_t)i / 2},
             i % 2 ? TML_DRAFT_END : TML_DRAFT_BEGIN);
  ck_assert_uint_eq(expect_same_moves(&ordered, 1005, 2025), 4);
}
