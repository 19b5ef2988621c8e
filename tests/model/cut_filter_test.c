/* A cut's plan must move the begins and ends that pairing all of them would move. */
#include "tests/support/support.h"
#include "toolkit/model/cut.h"

enum { MOST_EDGES = 3000 };

/* Each edge has its number in `stack`. */
typedef struct trace {
  tml_event edges[MOST_EDGES];
  unsigned notes[MOST_EDGES];
  uint32_t count;
  tml_builder builder;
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
    if (tml_builder_add(&self->builder, &self->edges[i], self->notes[i], &error) != TML_OK)
      ck_abort_msg("%s", error.message);
  return TML_OK;
}

/* The numbers of the edges that move, in the order of time. Frees the builder. */
static tml_bytes take_moved(tml_builder *builder, tml_cut window) {
  tml_sink text = {0};
  for (size_t i = 0; i < builder->live_count; i++) {
    uint32_t index = builder->by_time[i].index;
    if (tml_cut_moves(window, builder, index))
      tml_put_format(&text, "%u ", (unsigned)builder->model.events[index].stack);
  }
  tml_builder_free(builder);
  return keep_sink(&text);
}

/* Returns how many events the plan held. */
static size_t expect_same_moves(trace *self, int64_t from, int64_t until) {
  tml_cut window;
  tml_error error;
  ASSERT_OK(tml_cut_plan(&(tml_cut_request){from, until, read_edges, self, NULL}, &self->builder,
                         &window, &error),
            &error);
  size_t held = self->builder.model.event_count;
  tml_bytes moved = take_moved(&self->builder, window);

  self->builder = tml_builder_of(NULL, true);
  read_edges(self);
  ck_assert(tml_builder_pair(&self->builder));
  ck_assert_int_eq(window.start, self->builder.model.timeline.start + from);
  ASSERT_BYTES(moved, take_moved(&self->builder, window));
  return held;
}

static void add_random_edge(trace *self, int64_t time, uint64_t *seed) {
  uint64_t bits = next_random(seed);
  add_edge(self,
           (tml_event){bits & 1 ? TML_EVENT_ASYNC : TML_EVENT_DURATION,
                       .flags = bits & 2 ? TML_GLOBAL_ID : 0, .start = time, .pid = bits >> 2 & 1,
                       .tid = bits >> 3 & 1, .id = bits >> 4 & 1,
                       .name = bits & 32 ? TML_TEXT("a") : TML_TEXT("b")},
           (bits & 64 ? TML_NOTE_BEGIN : TML_NOTE_END) | (bits & 128 ? TML_NOTE_NO_PID : 0));
}

TEST(the_same_edges_move_whatever_their_order) {
  static trace random;
  uint64_t seed = 1;
  for (uint64_t round = 0; round < 120; round++) {
    random.count = 0;
    for (int64_t i = 0; i < 400; i++) {
      bool is_out_of_order = next_random(&seed) % 400 < round % 4 * (round % 4);
      add_random_edge(&random, is_out_of_order ? (int64_t)(next_random(&seed) % 230) - 30 : i / 2,
                      &seed);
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
             i % 2 ? TML_NOTE_END : TML_NOTE_BEGIN);
  ck_assert_uint_eq(expect_same_moves(&ordered, 1005, 2025), 4);
}
