/* Seeded properties of nesting, slicing and replay, each against a plain quadratic definition. */
#include "tests/model/models.h"
#include "toolkit/base/sort.h"

enum { SEEDS = 40, SPANS = 60, CHAINS = 12, END = 50 };

static int64_t end_of(const tml_model_event *event) {
  return event->start + event->duration;
}

static void take(tml_consumer *builder, tml_event event) {
  tml_error error;
  ASSERT_OK(tml_emit(builder, &event, &error), &error);
}

static tml_event random_event(uint64_t *seed, tml_event_kind kind) {
  tml_event event = {.kind = kind, .pid = 1 + next_random(seed) % 2, .name = TML_TEXT("event")};
  event.tid = next_random(seed) % 2;
  event.start = (int64_t)(next_random(seed) % END);
  if (kind <= TML_EVENT_ASYNC)
    event.duration = (int64_t)(next_random(seed) % 20);
  return event;
}

/* Times are few, so that many spans touch, coincide or overlap. Each event has its own argument. */
static tml_model *random_model(uint64_t seed) {
  static const tml_event_kind kinds[] = {TML_EVENT_DURATION, TML_EVENT_DURATION, TML_EVENT_DURATION,
                                         TML_EVENT_ASYNC,    TML_EVENT_INSTANT,  TML_EVENT_SWITCH};
  tml_model *model;
  tml_consumer *builder;
  tml_error error;
  ASSERT_OK(tml_model_builder_open(NULL, &model, &builder, &error), &error);
  tml_arg serial = {TML_TEXT("serial"), TML_ARG_UINT, {0}};
  for (int i = 0; i < SPANS + 3 * CHAINS; i++, serial.as.number++) {
    tml_event event = random_event(&seed, i < SPANS ? kinds[i % 6] : TML_EVENT_FLOW);
    event.args = &serial;
    event.arg_count = 1;
    event.cpu = (uint32_t)(next_random(&seed) % 3);
    if (event.kind == TML_EVENT_FLOW) {
      event.id = (uint64_t)(i / 3);
      event.phase = (tml_flow_phase)(i % 3);
      event.start = event.start / 3 + i % 3 * (END / 3);
    }
    take(builder, event);
  }
  ASSERT_OK(builder->finish(builder, &(tml_timeline){.end = 2 * END}, &error), &error);
  tml_consumer_close(builder);
  return model;
}

static bool encloses(const tml_model_event *outer, const tml_model_event *inner) {
  return outer->kind == TML_EVENT_DURATION && outer->thread == inner->thread &&
         outer->start <= inner->start && end_of(inner) <= end_of(outer) &&
         inner->start < end_of(outer);
}

static uint32_t count_list(const tml_model *model, uint32_t parent, uint32_t first, int kind) {
  uint32_t count = 0;
  for (uint32_t i = first; i != TML_NO_LINK; i = model->events[i].next_sibling, count++) {
    ck_assert(i < model->event_count && model->events[i].next_sibling > i);
    ck_assert(model->events[i].parent == parent && model->events[i].kind == kind);
  }
  return count;
}

/* Every link is inside the model, and has its counterpart. */
static void assert_sound(const tml_model *model) {
  uint32_t with_parent = 0, listed = 0, records = 0;
  for (uint32_t i = 0; i < model->event_count; i++) {
    const tml_model_event *event = &model->events[i];
    tml_run run = model->threads[event->thread].events;
    ck_assert(i - run.first < run.count && (i == run.first || event[-1].start <= event->start));
    with_parent += event->parent != TML_NO_LINK;
    if (event->kind == TML_EVENT_DURATION)
      listed += count_list(model, i, event->as.duration.first_child, TML_EVENT_DURATION) +
                count_list(model, i, event->as.duration.first_flow, TML_EVENT_FLOW);
    if (event->kind == TML_EVENT_FLOW && event->as.flow.next != TML_NO_LINK)
      ck_assert(model->events[event->as.flow.next].as.flow.previous == i);
    if (event->kind == TML_EVENT_FLOW && event->as.flow.previous != TML_NO_LINK)
      ck_assert(model->events[event->as.flow.previous].as.flow.next == i);
  }
  for (const tml_model_cpu *cpu = model->cpus; cpu < model->cpus + model->cpu_count; cpu++)
    for (uint32_t i = cpu->first; i != TML_NO_LINK; i = model->scheduling[i].next, records++)
      ck_assert(model->scheduling[i].cpu == cpu->cpu &&
                (cpu == model->cpus || cpu[-1].cpu < cpu->cpu));
  ck_assert_uint_eq(listed, with_parent);
  ck_assert_uint_eq(records, model->scheduling_count);
}

LOOP_TEST(a_parent_is_the_last_duration_to_start_that_contains_its_child, SEEDS) {
  tml_model *model = random_model((uint64_t)_i);
  assert_sound(model);
  for (uint32_t i = 0; i < model->event_count; i++) {
    uint32_t wanted = TML_NO_LINK;
    for (uint32_t j = 0; j < i; j++)
      wanted = encloses(&model->events[j], &model->events[i]) ? j : wanted;
    if (model->events[i].kind == TML_EVENT_DURATION)
      ck_assert_uint_eq(model->events[i].parent, wanted);
  }
  tml_model_free(model);
}

LOOP_TEST(durations_of_one_lane_never_overlap_in_part, SEEDS) {
  tml_model *model = random_model((uint64_t)_i);
  const tml_model_event *end = model->events + model->event_count;
  size_t overlaps = 0, in_one_lane = 0;
  for (const tml_model_event *a = model->events; a < end; a++) {
    for (const tml_model_event *b = a + 1; b < end && b->thread == a->thread; b++) {
      bool overlap = a->kind == TML_EVENT_DURATION && b->kind == TML_EVENT_DURATION &&
                     b->start < end_of(a) && end_of(a) < end_of(b);
      overlaps += overlap;
      in_one_lane += overlap && a->as.duration.lane == b->as.duration.lane;
    }
  }
  ck_assert(overlaps > 0 && in_one_lane == 0);
  tml_model_free(model);
}

static uint64_t serial_at(const tml_model *model, uint32_t link) {
  return link == TML_NO_LINK ? UINT64_MAX : model->args[model->events[link].args.first].as.number;
}

/* Where a link of the whole model must lead in the slice. */
static uint64_t serial_within(const tml_model *model, uint32_t link, int64_t start, int64_t end) {
  bool is_kept = link != TML_NO_LINK && model->events[link].start >= start &&
                 end_of(&model->events[link]) <= end;
  return serial_at(model, is_kept ? link : TML_NO_LINK);
}

LOOP_TEST(a_slice_has_the_events_inside_and_links_only_to_itself, SEEDS) {
  uint64_t seed = (uint64_t)_i;
  tml_model *model = random_model(seed), *slice;
  int64_t start = _i % 8 == 0 ? TML_EARLIEST : (int64_t)(next_random(&seed) % (END / 2));
  int64_t end = _i % 8 == 1 ? TML_LATEST : (int64_t)(END / 2 + next_random(&seed) % END);
  tml_error error;
  ASSERT_OK(tml_model_slice(model, start, end, &slice, &error), &error);
  assert_sound(slice);
  ck_assert(slice->thread_count == model->thread_count && slice->cpu_count == model->cpu_count &&
            slice->process_count == model->process_count);
  const tml_model_event *copy = slice->events;
  for (uint32_t i = 0; i < model->event_count; i++) {
    const tml_model_event *event = &model->events[i];
    if (serial_within(model, i, start, end) == UINT64_MAX)
      continue;
    ck_assert(serial_at(slice, copy->parent) == serial_within(model, event->parent, start, end));
    if (event->kind == TML_EVENT_FLOW)
      ck_assert(serial_at(slice, copy->as.flow.next) ==
                serial_within(model, event->as.flow.next, start, end));
    copy++;
  }
  /* The model is freed before the slice is described. */
  const char *wanted = describe_part(model, TML_WANT_TIMELINE, start, end);
  ASSERT_BYTES(tml_text(describe(slice)), tml_text(wanted));
}

LOOP_TEST(a_replay_through_a_window_gives_what_a_slice_has, SEEDS) {
  tml_model *model = random_model((uint64_t)_i), *slice, *rebuilt;
  tml_importer *replay;
  tml_consumer *builder;
  tml_error error;
  ASSERT_OK(tml_model_slice(model, _i / 2, END, &slice, &error), &error);
  ASSERT_OK(tml_model_replay_open(model, &replay, &error), &error);
  ASSERT_OK(tml_model_builder_open(NULL, &rebuilt, &builder, &error), &error);
  builder->wants &= ~TML_WANT(TML_EVENT_FLOW);
  ASSERT_OK(tml_stream_run(replay, builder, _i / 2, END, &error), &error);
  ck_assert(rebuilt->timeline.start == _i / 2 && rebuilt->timeline.end == END);
  ASSERT_SAME_LINES(describe(rebuilt), describe_part(slice, builder->wants, 0, END));
  tml_consumer_close(builder);
  tml_importer_close(replay);
  tml_model_free(model);
}

LOOP_TEST(a_model_built_from_a_replay_is_the_same, SEEDS) {
  tml_model *model = random_model((uint64_t)_i), *rebuilt;
  tml_importer *replay;
  tml_error error;
  ASSERT_OK(tml_model_replay_open(model, &replay, &error), &error);
  ASSERT_OK(tml_model_load(replay, NULL, &rebuilt, &error), &error);
  tml_importer_close(replay);
  assert_sound(rebuilt);
  ASSERT_SAME_LINES(describe(rebuilt), describe(model));
}

LOOP_TEST(the_sort_is_stable, SEEDS) {
  uint64_t seed = (uint64_t)_i, sum = 0;
  tml_ranked items[SEEDS * 7];
  size_t count = (size_t)_i * 7;
  for (uint32_t i = 0; i < count; i++)
    items[i] = (tml_ranked){(int64_t)(next_random(&seed) % 20) - 10, .index = i};
  ck_assert(tml_sort_ranked(items, count));
  for (size_t i = 1; i < count; i++) {
    ck_assert(items[i - 1].rank < items[i].rank ||
              (items[i - 1].rank == items[i].rank && items[i - 1].index < items[i].index));
    sum += items[i].index;
  }
  ck_assert(!count || sum + items[0].index == count * (count - 1) / 2);
}
