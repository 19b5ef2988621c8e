/* Links the end of each task and region to its begin. */
#include "toolkit/go/read/links.h"

#include "runtime/sink.h"
#include "toolkit/go/read/state.h"

#include <inttypes.h>

/* A begin outlives its generation's strings, so it has a copy of its type. Ended ones are used
 * again with their room, and a steady program causes no allocation. */
typedef struct link_node {
  tml_go_begin begin;
  uint8_t *room;
  size_t capacity;
} link_node;

enum { LINK_LEAST_ROOM = 32, LINK_LONGEST_SHOWN = 100 };

/* All begins are the links' own. They are const only to callers. */
static link_node *node_of(const tml_go_begin *begin) {
  return (link_node *)begin;
}

static link_node *find_link(const tml_map *map, uint64_t key) {
  return tml_go_state_item(tml_map_get(map, key));
}

static void recycle_ended(tml_go_links *links) {
  while (links->ended) {
    tml_go_begin *begin = &node_of(links->ended)->begin;
    links->ended = begin->outer;
    begin->outer = links->spare;
    links->spare = begin;
  }
}

/* A spare node with room for `size` bytes, which stays spare for now. */
static inline link_node *prepare_link(tml_go_links *links, size_t size) {
  link_node *node = node_of(links->spare);
  if (!node) {
    node = tml_arena_alloc(&links->arena, 1, sizeof *node);
    if (!node)
      return NULL;
    *node = (link_node){0};
    links->spare = &node->begin;
  }
  if (size > node->capacity) {
    size_t capacity = size + node->capacity + LINK_LEAST_ROOM;
    uint8_t *room = tml_arena_alloc(&links->arena, capacity, 1);
    if (!room)
      return NULL;
    node->room = room;
    node->capacity = capacity;
  }
  return node;
}

/* Makes the event the begin that `map` has for `key`, with no task or parent. NULL if out of
 * memory.
 */
static inline tml_go_begin *open_link(tml_go_links *links, tml_map *map, uint64_t key,
                                      const tml_go_event *event, uint64_t index, tml_bytes type) {
  link_node *node = prepare_link(links, type.size);
  if (!node || tml_map_put(map, key, (uintptr_t)node) != TML_OK)
    return NULL;
  links->spare = (tml_go_begin *)node->begin.outer;
  node->begin = (tml_go_begin){.index = index,
                               .time = event->time,
                               .goroutine = event->goroutine,
                               .type = {node->room, type.size}};
  if (type.size)
    memcpy(node->room, type.data, type.size);
  return &node->begin;
}

static tml_status begin_task(tml_go_links *links, const tml_go_event *event, uint64_t index,
                             tml_error *error) {
  const tml_go_task *task = &event->task;
  if (find_link(&links->tasks, task->id))
    return tml_fail(error, TML_INVALID, 0, "task %" PRIu64 " has begun already", task->id);
  tml_go_begin *begin = open_link(links, &links->tasks, task->id, event, index, task->type.text);
  if (!begin)
    return tml_fail_no_memory(error);
  begin->task = task->id;
  begin->parent = task->parent;
  return TML_OK;
}

static void end_task(tml_go_links *links, tml_go_task *task) {
  const link_node *node = find_link(&links->tasks, task->id);
  task->parent = node ? node->begin.parent : 0;
  task->type = tml_string_of(node ? node->begin.type : TML_TEXT(""));
  if (node) {
    tml_map_remove(&links->tasks, task->id);
    links->ended = &node->begin;
  }
}

static tml_status begin_region(tml_go_links *links, const tml_go_event *event, uint64_t index,
                               tml_error *error) {
  uint64_t key = tml_id_number(event->goroutine);
  const link_node *outer = find_link(&links->regions, key);
  tml_go_begin *begin =
      open_link(links, &links->regions, key, event, index, event->region.type.text);
  if (!begin)
    return tml_fail_no_memory(error);
  begin->task = event->region.task;
  begin->outer = outer ? &outer->begin : NULL;
  return TML_OK;
}

static void put_region(tml_sink *text, tml_bytes type, uint64_t task) {
  bool is_long = type.size > LINK_LONGEST_SHOWN;
  tml_put_quoted(text, tml_bytes_of(type.data, is_long ? LINK_LONGEST_SHOWN : type.size));
  tml_put_format(text, "%s of task %" PRIu64, is_long ? "..." : "", task);
}

static TML_COLD tml_status refuse_misnested(const tml_go_event *event, const tml_go_begin *open,
                                            tml_error *error) {
  tml_sink text = {0};
  tml_put_format(&text, "goroutine %" PRIu64 " ends the region ", tml_id_number(event->goroutine));
  put_region(&text, event->region.type.text, event->region.task);
  tml_put_text(&text, ", but its innermost open region is ");
  put_region(&text, open->type, open->task);
  tml_status status = text.failure ? tml_fail_no_memory(error)
                                   : tml_fail(error, TML_INVALID, 0, "%.*s", (int)text.size,
                                              (const char *)text.data);
  tml_sink_free(&text);
  return status;
}

static tml_status end_region(tml_go_links *links, const tml_go_event *event, tml_error *error) {
  uint64_t key = tml_id_number(event->goroutine);
  link_node *node = find_link(&links->regions, key);
  if (!node)
    return TML_OK;
  tml_go_begin *begin = &node->begin;
  if (begin->task != event->region.task || !tml_bytes_equal(begin->type, event->region.type.text))
    return links->lenient ? TML_OK : refuse_misnested(event, begin, error);
  if (!begin->outer)
    tml_map_remove(&links->regions, key);
  else if (tml_map_put(&links->regions, key, (uintptr_t)begin->outer) != TML_OK)
    return tml_fail_no_memory(error);
  begin->outer = NULL;
  links->ended = begin;
  return TML_OK;
}

static void end_goroutine(tml_go_links *links, tml_id goroutine) {
  const link_node *node = find_link(&links->regions, tml_id_number(goroutine));
  if (node) {
    tml_map_remove(&links->regions, tml_id_number(goroutine));
    links->ended = &node->begin;
  }
}

tml_status tml_go_links_follow(tml_go_links *links, tml_go_event *event, uint64_t index,
                               tml_error *error) {
  recycle_ended(links);
  switch (event->kind) {
  case TML_GO_TASK_BEGIN:
    return begin_task(links, event, index, error);
  case TML_GO_TASK_END:
    end_task(links, &event->task);
    return TML_OK;
  case TML_GO_REGION_BEGIN:
    return begin_region(links, event, index, error);
  case TML_GO_REGION_END:
    return end_region(links, event, error);
  default:
    if (tml_go_links_concern(event))
      end_goroutine(links, event->goroutine_transition.goroutine);
    return TML_OK;
  }
}

void tml_go_links_free(tml_go_links *links) {
  tml_map_free(&links->tasks);
  tml_map_free(&links->regions);
  tml_arena_free(&links->arena);
  *links = (tml_go_links){0};
}
