/* Pairing, nesting and flows, on small traces in Chrome JSON. */
#include "tests/model/models.h"

static const tml_model_event *named(const tml_model *model, const char *name) {
  size_t i = 0;
  while (i < model->event_count && strcmp(string_in(model, model->events[i].name), name) != 0)
    i++;
  ck_assert_msg(i < model->event_count, "no event is named %s", name);
  return &model->events[i];
}

static const char *parent_of(const tml_model *model, const tml_model_event *event) {
  return event->parent == TML_NO_LINK ? "none"
                                      : string_in(model, model->events[event->parent].name);
}

/* Each chain as "id: parent > parent", in the order of their starts. Frees the model. */
static const char *chains_of(tml_model *model) {
  tml_sink out = {0};
  for (uint32_t i = 0; i < model->event_count; i++) {
    if (model->events[i].kind != TML_EVENT_FLOW || model->events[i].as.flow.previous != TML_NO_LINK)
      continue;
    tml_put_format(&out, "%" PRIx64 ":", model->events[i].id);
    for (uint32_t step = i; step != TML_NO_LINK; step = model->events[step].as.flow.next)
      tml_put_format(&out, "%s %s", step == i ? "" : " >", parent_of(model, &model->events[step]));
    tml_put_char(&out, '\n');
  }
  tml_model_free(model);
  return (const char *)keep_sink(&out).data;
}

TEST(an_end_closes_the_innermost_begin_whatever_its_name_and_the_files_order) {
  const char *path = json_file("[{'ph':'E','ts':9,'name':'inner','args':{'a':2,'c':3}},"
                               "{'ph':'B','ts':2,'name':'inner'},{'ph':'E','ts':5},"
                               "{'ph':'B','ts':1,'name':'outer','args':{'a':0,'b':1}}]");
  ck_assert_str_eq(describe(load(path, NULL)), "duration 0/0 :outer 1000+8000 a=2 b=1 c=3\n"
                                               "duration 0/0 :inner 2000+3000\n");
}

TEST(spans_that_touch_are_siblings_and_equal_starts_nest_by_length) {
  tml_model *model =
      load(json_file("[{'ph':'X','ts':0,'dur':5,'name':'short'},"
                     "{'ph':'X','ts':0,'dur':10,'name':'first'},"
                     "{'ph':'X','ts':10,'dur':10,'name':'second'},"
                     "{'ph':'B','ts':30,'name':'open'},{'ph':'B','ts':40,'name':'in'},"
                     "{'ph':'E','ts':40},{'ph':'E','ts':40},"
                     "{'ph':'B','ts':50,'name':'shut'},{'ph':'E','ts':60},"
                     "{'ph':'B','ts':60,'name':'after'},{'ph':'E','ts':60}]"),
           NULL);
  ck_assert_str_eq(parent_of(model, named(model, "short")), "first");
  ck_assert_str_eq(parent_of(model, named(model, "second")), "none");
  ck_assert_str_eq(parent_of(model, named(model, "in")), "open");
  ck_assert_str_eq(parent_of(model, named(model, "after")), "none");
  tml_model_free(model);
}

TEST(many_spans_that_all_overlap_get_a_lane_each) {
  tml_sink text = {0};
  for (int i = 0; i < 200; i++)
    tml_put_format(&text, "%c{'ph':'X','ts':%d,'dur':1000}", i ? ',' : '[', i);
  tml_model *model = load(json_file((const char *)keep_sink(&text).data), NULL);
  for (uint32_t i = 0; i < 200; i++)
    ck_assert(model->events[i].as.duration.lane == i && model->events[i].duration == 1000000);
  tml_model_free(model);
}

static const char dangling[] =
    "[{'ph':'i','ts':1},{'ph':'E','ts':2,'name':'late'},"
    "{'ph':'B','ts':3,'name':'early'},{'ph':'X','ts':4,'name':'endless'},"
    "{'ph':'b','ts':5,'id':1},{'ph':'e','ts':6,'id':2},{'ph':'i','ts':9}]";

TEST(what_dangles_is_dropped_and_counted) {
  tml_losses losses = {0};
  ck_assert_str_eq(describe(load(json_file(dangling), &losses)),
                   "instant 0/0 : 1000\ninstant 0/0 : 9000\n");
  ASSERT_LOSS(&losses, "ends with no begin, dropped", 1);
  ASSERT_LOSS(&losses, "begins with no end, dropped", 2);
  ASSERT_LOSS(&losses, "async begins with no end, dropped", 1);
  ASSERT_LOSS(&losses, "async ends with no begin, dropped", 1);
}

TEST(keep_open_clips_and_marks_what_dangles) {
  outcome run = shell_ok("tracemill convert %s --keep-open -o $T/out.json", json_file(dangling));
  ck_assert_str_eq(run.errors, "");
  ck_assert_str_eq(describe_part(load(scratch("out.json"), NULL), 3, 0, 9000),
                   "duration 0/0 :late 1000+1000 incomplete=\"start\"\n"
                   "async 0/0 : 1000+5000 #2 incomplete=\"start\"\n"
                   "duration 0/0 :early 3000+6000 incomplete=\"end\"\n"
                   "duration 0/0 :endless 4000+5000 incomplete=\"end\"\n"
                   "async 0/0 : 5000+4000 #1 incomplete=\"end\"\n");
}

TEST(async_spans_nest_by_key_and_live_on_the_thread_of_their_begin) {
  const char *path = json_file(
      "[{'ph':'b','ts':1,'pid':1,'tid':1,'id':16},{'ph':'b','ts':2,'pid':1,'id':'0x10'},"
      "{'ph':'e','ts':3,'pid':2,'id':16},{'ph':'e','ts':4,'pid':1,'tid':9,'id':'16'},"
      "{'ph':'e','ts':5,'pid':1,'id2':{'local':'0o20'}},{'ph':'n','ts':5,'pid':1,'id':16},"
      "{'ph':'b','ts':6,'pid':1,'id2':{'global':3}},"
      "{'ph':'e','ts':7,'pid':2,'id2':{'global':'0b11'}}]");
  ck_assert_str_eq(describe(load(path, NULL)), "async 1/1 : 1000+4000 #16\n"
                                               "async 1/1 : 2000+2000 #16\n"
                                               "instant 1/1 : 5000 #16 scope 3\n"
                                               "async 1/1 : 6000+1000 #3\n");
}

#define SPANS                                                                                      \
  "[{'ph':'X','ts':0,'dur':10,'tid':1,'name':'a'},{'ph':'X','ts':2,'dur':2,'tid':1,'name':'b'},"   \
  "{'ph':'X','ts':0,'dur':10,'tid':2,'name':'c'},{'ph':'X','ts':20,'dur':5,'tid':2,'name':'d'},"

TEST(flow_steps_bind_to_the_enclosing_or_the_next_duration) {
  const char *path =
      json_file(SPANS "{'ph':'s','ts':3,'tid':1,'id':7},{'ph':'t','ts':5,'tid':1,'id':7},"
                      "{'ph':'f','ts':6,'tid':2,'id':7},{'ph':'s','ts':7,'tid':1,'id':8},"
                      "{'ph':'f','ts':8,'tid':2,'id':8,'bp':'e'},"
                      "{'ph':'s','ts':9,'tid':1,'id':9},{'ph':'f','ts':30,'tid':2,'id':9}]");
  ck_assert_str_eq(chains_of(load(path, NULL)), "7: b > a > d\n8: a > c\n9: a > none\n");
}

TEST(malformed_flow_steps_are_dropped_and_counted) {
  tml_losses losses = {0};
  const char *path =
      json_file(SPANS "{'ph':'s','ts':1,'tid':1,'id':7},{'ph':'s','ts':2,'tid':2,'id':7},"
                      "{'ph':'t','ts':3,'tid':2,'id':7,'name':'other'},"
                      "{'ph':'t','ts':15,'tid':2,'id':7},{'ph':'t','ts':1}]");
  ck_assert_str_eq(chains_of(load(path, &losses)), "7: a\n");
  ASSERT_LOSS(&losses, "starts of a flow that is already open, dropped", 1);
  ASSERT_LOSS(&losses, "flow steps with no start, dropped", 1);
  ASSERT_LOSS(&losses, "flow steps outside any duration, dropped", 1);
  ASSERT_LOSS(&losses, "flow steps with no id, dropped", 1);
}

TEST(steps_at_one_time_link_in_any_order_and_a_reused_id_is_replaced) {
  const char *path =
      json_file(SPANS "{'ph':'f','ts':1,'tid':2,'id':7,'bp':'e'},{'ph':'s','ts':1,'tid':1,'id':7},"
                      "{'ph':'s','ts':3,'tid':1,'id':7},{'ph':'s','ts':5,'tid':1,'id':7},"
                      "{'ph':'f','ts':5,'tid':2,'id':7,'bp':'e'}]");
  ck_assert_str_eq(chains_of(load(path, NULL)),
                   "7: a > c\n1000000000000: b > c\n1000000000001: a\n");
}

TEST(a_span_with_a_bind_id_is_itself_a_step) {
  const char *path =
      json_file("[{'ph':'X','ts':0,'dur':9,'name':'out','bind_id':'0x5','flow_out':true},"
                "{'ph':'X','ts':0,'dur':1,'name':'child'},"
                "{'ph':'B','ts':10,'name':'both','bind_id':5,'flow_in':true,'flow_out':true},{'ph':"
                "'E','ts':11},"
                "{'ph':'X','ts':20,'dur':1,'pid':2,'name':'in','bind_id':5,'flow_in':true,'flow_"
                "out':false}]");
  ck_assert_str_eq(chains_of(load(path, NULL)), "5: out > both > in\n");
}

TEST(each_further_end_of_a_flow_is_one_more_arrow) {
  const char *path = json_file(
      "[{'ph':'X','name':'launch','ts':0,'dur':5},{'ph':'s','id':9,'ts':1},"
      "{'ph':'X','name':'a','tid':7,'ts':10,'dur':5},{'ph':'f','bp':'e','id':9,'tid':7,'ts':10},"
      "{'ph':'X','name':'b','tid':7,'ts':20,'dur':5},{'ph':'f','id':9,'tid':7,'ts':18},"
      "{'ph':'s','id':9,'ts':25},"
      "{'ph':'X','name':'c','tid':7,'ts':30,'dur':5},{'ph':'f','bp':'e','id':9,'tid':7,'ts':30}]");
  ck_assert_str_eq(chains_of(load(path, NULL)), "9: launch > a\n1000000000000: launch > b\n");
}

TEST(an_async_end_looks_in_other_processes_only_if_its_own_has_no_begin) {
  const char *path = json_file(
      "[{'ph':'b','id':1,'pid':1,'ts':1},{'ph':'b','id':1,'pid':2,'ts':2},"
      "{'ph':'e','id':1,'pid':1,'ts':4},{'ph':'e','id':1,'pid':3,'ts':8},"
      "{'ph':'b','id2':{'local':2},'pid':1,'ts':1},{'ph':'e','id2':{'local':2},'pid':2,'ts':2}]");
  ck_assert_str_eq(describe(load(path, NULL)),
                   "async 1/1 : 1000+3000 #1\nasync 2/2 : 2000+6000 #1\n");
}

TEST(spans_that_start_together_are_paired_in_the_order_of_the_file) {
  const char *path = json_file(
      "[{'ph':'b','id':1,'ts':0,'args':{'n':1}},{'ph':'i','ts':9},{'ph':'e','id':1,'ts':5},"
      "{'ph':'b','id':1,'ts':0,'args':{'n':2}},{'ph':'e','id':1,'ts':8},"
      "{'ph':'B','name':'inner','ts':0},{'ph':'E','ts':5},"
      "{'ph':'B','name':'outer','ts':0},{'ph':'E','ts':8}]");
  ck_assert_str_eq(describe(load(path, NULL)),
                   "duration 0/0 :outer 0+8000\nduration 0/0 :inner 0+5000\n"
                   "async 0/0 : 0+8000 #1 n=2\nasync 0/0 : 0+5000 #1 n=1\ninstant 0/0 : 9000\n");
}

TEST(legacy_async_events_are_spans_with_steps) {
  const char *path = json_file("[{'ph':'S','name':'get','id':1,'ts':0},"
                               "{'ph':'T','name':'get','id':1,'ts':9,'args':{'step':'dns'}},"
                               "{'ph':'F','name':'get','id':1,'ts':30}]");
  ck_assert_str_eq(describe(load(path, NULL)),
                   "async 0/0 :get 0+30000 #1\ninstant 0/0 :get 9000 #1 scope 3 step=\"dns\"\n");
}

TEST(a_local_flow_stays_in_its_process) {
  const char *path = json_file(SPANS "{'ph':'X','ts':0,'dur':9,'pid':5,'name':'far'},"
                                     "{'ph':'s','ts':1,'tid':1,'id2':{'local':1}},"
                                     "{'ph':'t','ts':2,'pid':5,'id2':{'local':1}},"
                                     "{'ph':'t','ts':3,'tid':2,'id2':{'local':1}}]");
  ck_assert_str_eq(chains_of(load(path, NULL)), "1: a > c\n");
}

TEST(processes_and_threads_are_sorted_and_a_name_alone_makes_none) {
  tml_model *model = load(
      json_file("[{'ph':'i','ts':1,'pid':9,'tid':2},{'ph':'i','ts':1,'pid':3,'tid':8},"
                "{'ph':'i','ts':1,'pid':9,'tid':1},"
                "{'ph':'M','name':'process_name','pid':9,'args':{'name':'old'}},"
                "{'ph':'M','name':'process_name','pid':9,'args':{'name':'new'}},"
                "{'ph':'M','name':'thread_sort_index','pid':9,'tid':2,'args':{'sort_index':-4}},"
                "{'ph':'M','name':'thread_name','pid':7,'tid':7,'args':{'name':'unused'}}]"),
      NULL);
  ck_assert(model->process_count == 2 && model->thread_count == 3);
  const tml_model_process *last = &model->processes[1];
  ck_assert(last->pid == 9 && last->threads.first == 1 && last->threads.count == 2);
  ck_assert_str_eq(string_in(model, last->title.name), "new");
  ck_assert(model->threads[2].tid == 2 && model->threads[2].title.place == -4);
  tml_model_free(model);
}
