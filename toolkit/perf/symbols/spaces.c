/* A space is a treap whose nodes are shared until one of their references changes them. A fork
 * costs nothing, and a mapping costs the logarithm of their number, in whatever order they come. */
#include "toolkit/perf/symbols/spaces.h"

struct tml_space {
  tml_area mapping;
  tml_space *lower, *higher;
  union {
    size_t references;
    tml_space *next_unused;
  };
  uint32_t priority; /* No lower than that of any node below it. */
};

tml_space *tml_space_copy(tml_space *space) {
  if (space)
    space->references++;
  return space;
}

/* An unused node holds on to its children until it is used again, so nothing here recurses. */
void tml_space_clear(tml_spaces *spaces, tml_space **space) {
  tml_space *node = *space;
  *space = NULL;
  if (node && --node->references == 0) {
    node->next_unused = spaces->unused;
    spaces->unused = node;
  }
}

static tml_space *new_node(tml_spaces *spaces, const tml_area *mapping) {
  tml_space *node = spaces->unused;
  if (node) {
    spaces->unused = node->next_unused;
    tml_space_clear(spaces, &node->lower);
    tml_space_clear(spaces, &node->higher);
  } else if (!(node = tml_arena_alloc(&spaces->arena, 1, sizeof *node))) {
    spaces->has_failed = true;
    return NULL;
  }
  spaces->random = spaces->random * UINT64_C(6364136223846793005) + 1;
  *node = (tml_space){*mapping, .references = 1, .priority = (uint32_t)(spaces->random >> 32)};
  return node;
}

/* Copy on write: trades a reference to a node for a node that nobody else refers to. */
static tml_space *own(tml_spaces *spaces, tml_space *node) {
  if (!node || node->references == 1)
    return node;
  tml_space *copy = new_node(spaces, &node->mapping);
  if (copy) {
    copy->lower = tml_space_copy(node->lower);
    copy->higher = tml_space_copy(node->higher);
    copy->priority = node->priority;
    tml_space_clear(spaces, &node);
  }
  return copy;
}

/* Separates the mappings that start below `address` from the rest. */
static void split(tml_spaces *spaces, tml_space *node, uint64_t address, tml_space **below,
                  tml_space **rest) {
  while ((node = own(spaces, node))) {
    if (node->mapping.start < address) {
      *below = node;
      below = &node->higher;
      node = node->higher;
    } else {
      *rest = node;
      rest = &node->lower;
      node = node->lower;
    }
  }
  *below = *rest = NULL;
}

/* All of `low` lies below all of `high`. */
static tml_space *join(tml_spaces *spaces, tml_space *low, tml_space *high) {
  tml_space *root = NULL, **link = &root;
  while (low && high) {
    bool is_low_on_top = low->priority > high->priority;
    tml_space *top = *link = own(spaces, is_low_on_top ? low : high);
    if (!top)
      return root;
    link = is_low_on_top ? &top->higher : &top->lower;
    *(is_low_on_top ? &low : &high) = *link;
  }
  *link = low ? low : high;
  return root;
}

const tml_area *tml_space_find(const tml_space *space, uint64_t address) {
  while (space && (address < space->mapping.start || address >= space->mapping.end))
    space = address < space->mapping.start ? space->lower : space->higher;
  return space ? &space->mapping : NULL;
}

bool tml_space_map(tml_spaces *spaces, tml_space **space, tml_area mapping) {
  if (mapping.start >= mapping.end)
    return true;
  /* What is left of the mappings that the new one starts in and ends in goes on either side. */
  const tml_area *first = tml_space_find(*space, mapping.start);
  const tml_area *last = tml_space_find(*space, mapping.end - 1);
  tml_area pieces[] = {first ? *first : mapping, mapping, last ? *last : mapping};
  pieces[0].end = mapping.start;
  pieces[2].offset += mapping.end - pieces[2].start;
  pieces[2].start = mapping.end;

  tml_space *below, *covered, *above;
  split(spaces, *space, pieces[0].start, &below, &covered);
  split(spaces, covered, mapping.end, &covered, &above);
  tml_space_clear(spaces, &covered);
  for (size_t i = 0; i < TML_COUNT(pieces); i++)
    if (pieces[i].start < pieces[i].end)
      below = join(spaces, below, new_node(spaces, &pieces[i]));
  *space = join(spaces, below, above);
  return !spaces->has_failed;
}

void tml_spaces_free(tml_spaces *spaces) {
  tml_arena_free(&spaces->arena);
  *spaces = (tml_spaces){0};
}
