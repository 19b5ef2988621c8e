/* Follows each running value twice: as the trace has it, and as a reader of the copy would. */
#include "toolkit/engine/rewrite/needs.h"

#include "toolkit/engine/read/rows.h"

#include <stdlib.h>

/* A copy of a record that does nothing but set running values, and so may be written again. */
typedef struct restatement {
  const tml_record_meaning *meaning;
  uint64_t record[];
} restatement;

/* The records that made a running value what it is. Number 0 follows the last reset instead. */
typedef struct trail {
  uint64_t setter, latest; /* The last record to set it, and the last to change it in any way. */
  uint64_t value;
  uint64_t copied,
      stepped; /* What the copy has if the setter is kept; and if the stones are too. */
  bool is_set_by_event;
  restatement *restatement; /* Of the setter, or NULL. */
  uint64_t *stones;
  size_t stone_count, stone_capacity;
} trail;

typedef struct tml_trails {
  uint64_t scope;
  trail of[];
} tml_trails;

void tml_mark(tml_marks *marks, uint64_t place) {
  size_t old_size = marks->size;
  if (!place || tml_is_marked(marks, place))
    return;
  if (!TML_RESERVE(marks->bits, marks->size, (size_t)(place / 8) + 1)) {
    marks->has_failed = true;
    return;
  }
  memset(marks->bits + old_size, 0, marks->size - old_size);
  marks->bits[place / 8] |= (uint8_t)(1U << place % 8);
  marks->count++;
}

static const tml_meaning *meaning_of(const tml_needs *needs) {
  return needs->walk->origin->meaning;
}

static trail *trail_of(const tml_needs *needs, size_t running) {
  bool is_scoped = !running || needs->walk->state.scoped & TML_MEMBER(running);
  return &(is_scoped ? needs->scoped : needs->shared)->of[running];
}

static void restart(trail *path, uint64_t setter, uint64_t value) {
  free(path->restatement);
  *path = (trail){setter,
                  setter,
                  value,
                  value,
                  value,
                  .stones = path->stones,
                  .stone_capacity = path->stone_capacity};
}

static void enter_scope(tml_needs *needs) {
  const tml_meaning *meaning = meaning_of(needs);
  size_t known = needs->scopes.count;
  tml_trails *trails =
      tml_keyed_obtain(&needs->scopes, needs->walk->state.running.values[meaning->scope]);
  needs->marks->has_failed |= !trails;
  needs->scoped = trails ? trails : needs->shared;
  for (size_t i = 1; needs->scopes.count > known && i <= meaning->running_count; i++)
    restart(&needs->scoped->of[i], 0, meaning->running[i - 1].initial);
}

void tml_needs_start(tml_needs *needs) {
  size_t count = meaning_of(needs)->running_count;
  needs->scopes.item_size = sizeof(tml_trails) + (count + 1) * sizeof(trail);
  needs->scoped = needs->shared = calloc(1, needs->scopes.item_size);
  needs->marks->has_failed |= !needs->shared;
  if (needs->shared && meaning_of(needs)->scope)
    enter_scope(needs);
  for (size_t i = 1; needs->shared && i <= count; i++)
    restart(trail_of(needs, i), 0, needs->walk->state.running.values[i]);
}

static void follow_reset(tml_needs *needs) {
  const tml_meaning *meaning = meaning_of(needs);
  const tml_state *state = &needs->walk->state;
  restart(trail_of(needs, 0), state->stamp, 0);
  for (size_t i = 1; i <= meaning->running_count; i++)
    if (!meaning->scope || state->scoped & TML_MEMBER(i))
      restart(trail_of(needs, i), state->stamp, meaning->running[i - 1].initial);
}

static bool can_be_restated(const tml_walk *walk) {
  const tml_record_meaning *meaning = walk->meaning;
  return tml_only_sets(meaning) && !walk->depth && !meaning->use_count && !meaning->defines &&
         !meaning->resets && !meaning->inner && !tml_walk_layout(walk)->outer;
}

static void follow_setting(tml_needs *needs, const tml_effect *effect) {
  const tml_walk *walk = needs->walk;
  trail *path = trail_of(needs, effect->running);
  restart(path, walk->state.stamp, tml_number_in(walk->record, effect->field));
  /* A record with an undefined id counts as an event, so that it is never kept for nothing. */
  path->is_set_by_event = walk->meaning->row_count || tml_walk_next_row(walk, NULL) ||
                          !tml_walk_resolves(walk, &(tml_missing){0});
  if (path->is_set_by_event || !can_be_restated(walk))
    return;
  path->restatement = tml_record_copy(sizeof(restatement), walk->type, walk->record);
  needs->marks->has_failed |= !path->restatement;
  if (path->restatement)
    path->restatement->meaning = walk->meaning;
}

static bool fits(const tml_field *field, uint64_t number) {
  bool is_negative = field->kind == TML_FIELD_SIGNED && (int64_t)number < 0;
  return (is_negative ? ~number : number) <= field->max;
}

/* Whether an effect can take a value from `before` to `after`. */
static bool reaches(const tml_effect *effect, uint64_t before, uint64_t after) {
  if (effect->change == TML_WRAPS)
    return after - before <= effect->field->max;
  /* Other readers may not let a sum wrap around. */
  return fits(effect->field, after - before) &&
         (after >= before || effect->field->kind == TML_FIELD_SIGNED);
}

static void settle(trail *path) {
  path->copied = path->stepped = path->value;
  path->stone_count = 0;
}

/* Writes a value's setter again, before the current record, with the values that hold now. */
static bool restate(tml_needs *needs, const trail *path) {
  const tml_walk *walk = needs->walk;
  if (!path->restatement || walk->depth || tml_walk_layout(walk)->outer ||
      tml_state_is_moved_by(&walk->state, walk->meaning))
    return false;
  const tml_record_meaning *meaning = path->restatement->meaning;
  void *record = path->restatement->record;
  for (size_t i = 0; i < meaning->effect_count; i++)
    if (!fits(meaning->effects[i].field, trail_of(needs, meaning->effects[i].running)->value))
      return false;
  for (const tml_effect *effect = meaning->effects;
       effect < meaning->effects + meaning->effect_count; effect++) {
    if (!tml_state_holds(&walk->state, effect->field->when, record))
      continue;
    settle(trail_of(needs, effect->running));
    tml_set(record, effect->field->slot, trail_of(needs, effect->running)->value);
  }
  if (needs->copy)
    tml_copy_insert(needs->copy, record);
  return true;
}

static void add_stone(tml_needs *needs, trail *path) {
  if (TML_RESERVE(path->stones, path->stone_capacity, path->stone_count + 1))
    path->stones[path->stone_count++] = path->latest;
  else
    needs->marks->has_failed = true;
  path->stepped = path->value;
}

static void keep_stones(tml_needs *needs, trail *path) {
  while (path->stone_count)
    tml_mark(needs->marks, path->stones[--path->stone_count]);
  path->copied = path->stepped;
}

static uint64_t value_after(const tml_needs *needs, const tml_effect *effect) {
  return tml_value_after(effect, trail_of(needs, effect->running)->value,
                         tml_number_in(needs->walk->record, effect->field));
}

static bool is_relative(const tml_needs *needs, const tml_effect *effect) {
  const tml_walk *walk = needs->walk;
  return effect->change != TML_SETS && effect->running != meaning_of(needs)->dropped &&
         tml_state_holds(&walk->state, effect->field->when, walk->record);
}

/* `edited` is NULL for a record that is skipped. Returns whether it had to change. */
static bool follow_change(tml_needs *needs, const tml_effect *effect, void *edited) {
  trail *path = trail_of(needs, effect->running);
  uint64_t after = value_after(needs, effect);
  if (path->stepped != path->value && !reaches(effect, path->stepped, after))
    add_stone(needs, path);
  if (edited && path->copied != path->value && !reaches(effect, path->copied, after))
    keep_stones(needs, path);
  bool must_change = edited && effect->change == TML_ADDS && path->copied != path->value;
  if (must_change)
    tml_set(edited, effect->field->slot, after - path->copied);
  path->latest = needs->walk->state.stamp;
  path->value = after;
  if (edited) {
    tml_mark(needs->marks, path->setter);
    settle(path);
  }
  return must_change;
}

/* Makes a value the same in the copy as it is in the trace. */
static void need_value(tml_needs *needs, trail *path) {
  tml_mark(needs->marks, path->setter);
  if (path->copied == path->value)
    return;
  keep_stones(needs, path);
  tml_mark(needs->marks, path->latest);
  settle(path);
}

static uint64_t running_in_row(const tml_row *row) {
  const tml_operand *const members[] = {row->name,
                                        row->category,
                                        row->thread,
                                        row->process,
                                        row->id,
                                        row->value,
                                        row->cpu,
                                        row->weight,
                                        row->start,
                                        row->end,
                                        row->duration,
                                        row->stack,
                                        row->scope,
                                        row->priority,
                                        row->outgoing,
                                        row->outgoing_priority,
                                        row->outgoing_state};
  uint64_t running = 0;
  for (size_t i = 0; i < TML_COUNT(members); i++)
    running |= tml_running_in(members[i]);
  for (size_t i = 0; i < row->arg_count; i++)
    running |= tml_running_in(&row->args[i].value);
  return running;
}

static void need_values(tml_needs *needs, bool is_wanted) {
  const tml_walk *walk = needs->walk;
  const tml_meaning *meaning = meaning_of(needs);
  uint64_t of_clock = walk->own_time | tml_clock_inputs(&meaning->clock);
  uint64_t relied_on = TML_MEMBER(0) | TML_MEMBER(meaning->scope) | (walk->is_timed ? of_clock : 0);
  for (const tml_row *row = NULL; (row = tml_walk_next_row(walk, row));)
    relied_on |=
        running_in_row(row) | TML_MEMBER(meaning->stream) | (tml_row_is_name(row) ? 0 : of_clock);
  /* In a list, a record with no time of its own is placed by the last that had one. */
  relied_on |= is_wanted && walk->depth ? of_clock : 0;
  for (size_t i = 0; i <= meaning->running_count; i++) {
    trail *path = trail_of(needs, i);
    if (relied_on & TML_MEMBER(i) ||
        (is_wanted && !path->is_set_by_event && path->latest == path->setter))
      need_value(needs, path);
  }
}

typedef struct entry_search {
  tml_needs *needs;
  uint64_t path; /* The tables whose entries led here. */
} entry_search;

/* An entry's own ids are resolved when it is used, and may have been defined after it. */
static bool need_entry(void *context, const tml_operand *use, uint64_t id, tml_entry *entry) {
  (void)id;
  const entry_search *search = context;
  entry_search inner = {search->needs, search->path | TML_MEMBER(use->table)};
  if (!entry || !entry->meaning)
    return true;
  tml_mark(inner.needs->marks, entry->stamp);
  return inner.path == search->path ||
         tml_state_visit_ids(&inner.needs->walk->state, entry->meaning, entry->record, need_entry,
                             &inner);
}

static uint64_t packet_of(const tml_needs *needs) {
  const tml_walk *walk = needs->walk;
  if (walk->depth)
    return needs->packets[walk->depth - 1];
  return tml_walk_layout(walk)->outer ? 0 : needs->batch;
}

bool tml_needs_has_packet(const tml_needs *needs) {
  return tml_is_marked(needs->marks, packet_of(needs));
}

/* Returns whether `edited`, if it is not NULL, had to change. */
static bool follow_effects(tml_needs *needs, void *edited) {
  const tml_walk *walk = needs->walk;
  const tml_effect *effects = walk->meaning->effects;
  size_t count = walk->meaning->effect_count;
  if (count && effects->running == meaning_of(needs)->scope)
    enter_scope(needs);
  if (walk->meaning->resets)
    follow_reset(needs);
  for (size_t i = 0; edited && i < count; i++) {
    const trail *path = trail_of(needs, effects[i].running);
    if (is_relative(needs, &effects[i]) && path->copied != path->value &&
        !reaches(&effects[i], path->copied, value_after(needs, &effects[i])))
      restate(needs, path);
  }
  bool has_changed = false;
  for (size_t i = 0; i < count; i++)
    if (is_relative(needs, &effects[i]))
      has_changed |= follow_change(needs, &effects[i], edited);
    else if (effects[i].change == TML_SETS &&
             tml_state_holds(&walk->state, effects[i].field->when, walk->record))
      follow_setting(needs, &effects[i]);
  return has_changed;
}

void tml_needs_follow(tml_needs *needs, bool is_wanted) {
  const tml_walk *walk = needs->walk;
  bool is_kept = tml_is_marked(needs->marks, walk->state.stamp);
  tml_any edited;
  if (is_kept)
    memcpy(&edited, walk->record, walk->type->size);
  bool has_changed = follow_effects(needs, is_kept ? &edited : NULL);
  if (is_kept) {
    tml_mark(needs->marks, packet_of(needs));
    need_values(needs, is_wanted);
  }
  /* By the time of the copy, every entry that is needed has been marked. */
  if (is_kept && !needs->copy)
    tml_state_visit_ids(&walk->state, walk->meaning, walk->record, need_entry,
                        &(entry_search){needs, 0});
  if (walk->meaning->inner)
    needs->packets[walk->depth] = walk->state.stamp;
  if (walk->file.format->has_spans && tml_walk_layout(walk)->outer)
    needs->batch = walk->state.stamp;
  if (!needs->copy)
    return;
  if (has_changed)
    tml_copy_edited(needs->copy, &edited);
  else if (is_kept)
    tml_copy_keep(needs->copy);
  else
    tml_copy_skip(needs->copy);
}

static void free_trails(const tml_needs *needs, tml_trails *trails) {
  for (size_t i = 0; trails && i <= meaning_of(needs)->running_count; i++) {
    free(trails->of[i].stones);
    free(trails->of[i].restatement);
  }
}

void tml_needs_free(tml_needs *needs) {
  for (size_t i = 0; i < needs->scopes.count; i++)
    free_trails(needs, tml_keyed_at(&needs->scopes, i));
  free_trails(needs, needs->shared);
  free(needs->shared);
  tml_keyed_free(&needs->scopes);
}
