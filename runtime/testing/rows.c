/* The tests of rows and effects. Each runs in every version that has its record. */
#include "runtime/testing/rows.h"

#include "runtime/testing/expect.h"
#include "runtime/timeline/state.h"

#include <stddef.h>

/* What every running value is before a test's record. Its low bits are set, so that `wraps` must.
 */
#define RUNNING_BEFORE UINT64_C(0x1234ffffffff)

static const tml_meaning *tested_meaning;
static const tml_stated_record *stated_records;
static size_t stated_count;
static tml_arena row_arena;

static const struct {
  const char *name;
  size_t offset;
} row_members[] = {
#define ROW_MEMBER(name)                                                                           \
  { #name, offsetof(tml_row, name) }
    ROW_MEMBER(name),
    ROW_MEMBER(category),
    ROW_MEMBER(thread),
    ROW_MEMBER(process),
    ROW_MEMBER(id),
    ROW_MEMBER(value),
    ROW_MEMBER(cpu),
    ROW_MEMBER(weight),
    ROW_MEMBER(start),
    ROW_MEMBER(end),
    ROW_MEMBER(duration),
    ROW_MEMBER(stack),
    ROW_MEMBER(scope),
    ROW_MEMBER(priority),
    ROW_MEMBER(outgoing),
    ROW_MEMBER(address),
    ROW_MEMBER(outgoing_priority),
    ROW_MEMBER(outgoing_state),
    ROW_MEMBER(file),
    ROW_MEMBER(line),
#undef ROW_MEMBER
};

static const tml_operand *operand_of_member(const tml_row *row, size_t index) {
  return *(const tml_operand *const *)((const uint8_t *)row + row_members[index].offset);
}

/* The types whose meanings are found so far, starting from the file's. */
typedef struct meaning_search {
  size_t count;
  const tml_type **types;
  const tml_record_meaning **meanings;
} meaning_search;

enum { MOST_ITEM_TYPES = 4096 };

static void note_items(meaning_search *search, const tml_operand *operand) {
  for (; operand; operand = operand->otherwise) {
    size_t known = 0;
    while (known < search->count && search->meanings[known] != operand->items)
      known++;
    if (operand->items && known == search->count && known < MOST_ITEM_TYPES) {
      search->types[known] = operand->field->item;
      search->meanings[search->count++] = operand->items;
    }
  }
}

static void note_all_items(meaning_search *search, const tml_record_meaning *meaning) {
  note_items(search, meaning->inner);
  note_items(search, meaning->value);
  for (size_t i = 0; i < meaning->field_count; i++)
    note_items(search, &meaning->fields[i].value);
  for (size_t i = 0; i < meaning->row_count; i++) {
    note_items(search, meaning->rows[i].stack);
    for (size_t j = 0; j < meaning->rows[i].arg_count; j++)
      note_items(search, &meaning->rows[i].args[j].value);
  }
}

/* NULL for an item of an array that nothing shows. */
static const tml_record_meaning *meaning_of_sample(const tml_sample *sample) {
  static const tml_type *types[MOST_ITEM_TYPES];
  static const tml_record_meaning *meanings[MOST_ITEM_TYPES];
  meaning_search search = {1, types, meanings};
  types[0] = tested_meaning->format->file;
  meanings[0] = tested_meaning->records;
  for (size_t i = 0; i < search.count; i++) {
    if (types[i] == sample->type)
      return &meanings[i][tml_which(sample->type, sample->record)];
    for (size_t which = 0; which < types[i]->layout_count; which++)
      note_all_items(&search, &meanings[i][which]);
  }
  return NULL;
}

static const tml_field *field_called(const tml_layout *layout, const char *name) {
  for (size_t i = 0; i < layout->field_count; i++)
    if (strcmp(layout->fields[i].name, name) == 0)
      return &layout->fields[i];
  return NULL;
}

static size_t running_called(const char *name) {
  for (size_t i = 0; i < tested_meaning->running_count; i++)
    if (strcmp(tested_meaning->running[i].name, name) == 0)
      return i + 1;
  ck_abort_msg("no running value is called %s", name);
  return 0;
}

static bool is_present_in(const tml_field *field, const void *params, const void *record) {
  return field->has_default || tml_holds_for(field->when, params, record);
}

static void start_state(tml_state *state, const tml_trial *trial) {
  ck_assert(tml_state_open(state, tested_meaning, &trial->params));
  for (size_t i = 1; i <= tested_meaning->running_count; i++) {
    /* The scope stays, since its tables are those that the test fills. */
    state->running.values[i] =
        i == tested_meaning->scope ? state->running.values[i] : RUNNING_BEFORE + i;
    state->running.known |= TML_MEMBER(i);
  }
}

static bool is_value_of(tml_datum value, const tml_field *field, const void *record) {
  if (field->kind == TML_FIELD_BYTES)
    return value.kind == TML_DATUM_BYTES &&
           tml_bytes_equal(value.as.bytes, tml_get_bytes(record, field->slot));
  if (field->kind == TML_FIELD_LIST)
    return value.kind == TML_DATUM_LIST &&
           value.as.list.count == tml_get_list(record, field->slot).count;
  uint64_t bits = tml_get(record, field->slot);
  if (field->kind == TML_FIELD_FLOAT)
    return value.kind == TML_DATUM_FLOAT &&
           bits == (field->slot.size == sizeof(float) ? tml_f32_bits((float)value.as.real)
                                                      : tml_f64_bits(value.as.real));
  return value.kind == (field->kind == TML_FIELD_SIGNED ? TML_DATUM_SIGNED : TML_DATUM_UNSIGNED) &&
         (value.as.number & tml_mask(8U * field->slot.size)) == bits;
}

/* Defines an id by the sample of its table's record. False if the version has no such record, or
 * that record cannot hold the id. */
static bool define_by_sample(tml_state *state, tml_trial *entry, const char *table, uint64_t id) {
  for (const tml_stated_record *stated = stated_records; stated < stated_records + stated_count;
       stated++) {
    const char *defines = tml_layout_of(stated->sample->type, stated->sample->record)->defines;
    const tml_record_meaning *meaning = meaning_of_sample(stated->sample);
    uint32_t version = ((const tml_any *)state->params)->which;
    if (!defines || strcmp(defines, table) != 0 || !meaning || !id || id > meaning->key->max ||
        !tml_trial_start(entry, stated->sample, version, &row_arena))
      continue;
    tml_trial_set(entry, meaning->key, id);
    /* The entry keeps a pointer to this. */
    tml_record_meaning *only_defines = tml_arena_alloc(&row_arena, 1, sizeof *only_defines);
    ck_assert_ptr_nonnull(only_defines);
    *only_defines = *meaning;
    only_defines->effect_count = 0;
    only_defines->resets = false;
    ck_assert(tml_state_apply(state, only_defines, entry->type, &entry->record));
    return true;
  }
  return false;
}

/* Whether an operand gives the entry of `id`, as it is stated to. */
static bool follows_entry(tml_state *state, const tml_operand *operand, const void *record,
                          const tml_stated_source *stated, uint64_t id) {
  tml_trial entry;
  if (!operand->table ||
      strcmp(tested_meaning->tables[operand->table - 1].name, stated->table) != 0)
    return false;
  if (!define_by_sample(state, &entry, stated->table, id))
    return true;
  tml_datum value = tml_state_value(state, operand, record);
  if (!stated->of_entry)
    return value.kind == TML_DATUM_ENTRY;
  /* An id within the entry is followed in turn, and a length has no field to compare with. */
  const tml_field *field = field_called(entry.layout, stated->of_entry);
  return !field || field->table || !is_present_in(field, state->params, &entry.record) ||
         is_value_of(value, field, &entry.record);
}

static bool follows_source(tml_state *state, const tml_trial *trial, const tml_operand *operand,
                           const tml_stated_source *stated) {
  const void *record = &trial->record;
  tml_datum value = tml_state_value(state, operand, record);
  bool is_integer = value.kind == TML_DATUM_UNSIGNED || value.kind == TML_DATUM_SIGNED;
  if (stated->from == TML_FROM_NUMBER)
    return is_integer && value.as.number == stated->number;
  if (stated->from == TML_FROM_TEXT)
    return value.kind == TML_DATUM_BYTES && tml_bytes_equal(value.as.bytes, tml_text(stated->text));
  if (stated->from == TML_FROM_ARGUMENT)
    return operand->from == TML_FROM_ARGUMENT && strcmp(operand->text, stated->text) == 0;
  if (stated->from == TML_FROM_RUNNING) {
    uint64_t *number = &state->running.values[running_called(stated->text)];
    *number = stated->table ? 1 : *number;
    return stated->table ? follows_entry(state, operand, record, stated, *number)
                         : is_integer && value.as.number == *number;
  }
  bool of_header = stated->from == TML_FROM_HEADER;
  const void *holder = of_header ? &trial->params : record;
  const tml_layout *layout =
      of_header ? tml_header_type(tested_meaning->format)->layouts : trial->layout;
  const tml_field *field = field_called(layout, stated->text);
  /* A length that no dump shows is in no layout. */
  field = field ? field : operand->field;
  if (!field || strcmp(field->name, stated->text) != 0)
    return false;
  if (stated->table && field->kind != TML_FIELD_LIST)
    return follows_entry(state, operand, record, stated, tml_get(holder, field->slot));
  return is_value_of(value, field, holder);
}

/* Tries one source by itself: where it is present, and where a condition makes it absent. */
static void expect_source(const tml_trial *start, tml_operand operand,
                          const tml_stated_source *stated) {
  tml_trial trial = *start, lacking = *start;
  const tml_field *field = operand.from == TML_FROM_FIELD ? operand.field : NULL;
  const tml_condition *presence = field && !field->has_default ? field->when : NULL;
  tml_state state;
  operand.otherwise = NULL;
  if (operand.from == TML_FROM_HEADER && operand.field->kind < TML_FIELD_FLOAT)
    tml_set(&trial.params, operand.field->slot, 1);
  if (tml_trial_arrange(&trial, presence, true) && tml_trial_arrange(&trial, operand.when, true) &&
      (operand.from == TML_FROM_HEADER
           ? is_present_in(operand.field, &trial.params, &trial.params)
           : !operand.field || is_present_in(operand.field, &trial.params, &trial.record))) {
    start_state(&state, &trial);
    bool follows = follows_source(&state, &trial, &operand, stated);
    tml_state_close(&state);
    TML_EXPECT(follows, &trial, "%s does not come from %s", stated->member,
               stated->text ? stated->text : "its number");
  }
  if (tml_trial_arrange(&lacking, operand.when ? operand.when : presence, false)) {
    start_state(&state, &lacking);
    bool is_absent = tml_state_evaluate(&state, &operand, &lacking.record).kind == TML_DATUM_ABSENT;
    tml_state_close(&state);
    TML_EXPECT(is_absent, &lacking, "%s has a source whose condition fails", stated->member);
  }
}

/* Returns the statements after those of this member. */
static const tml_stated_source *expect_sources(const tml_trial *trial, const char *member,
                                               const tml_operand *operand,
                                               const tml_stated_source *stated) {
  for (; operand; operand = operand->otherwise, stated++) {
    TML_EXPECT(stated->member && strcmp(stated->member, member) == 0, trial,
               "%s has a source that the spec does not give it", member);
    expect_source(trial, *operand, stated);
  }
  return stated;
}

static void expect_members(const tml_trial *trial, const tml_row *row,
                           const tml_stated_source *stated) {
  for (size_t i = 0; i < TML_COUNT(row_members); i++) {
    const tml_stated_source *own = stated;
    while (own->member && (own->is_argument || strcmp(own->member, row_members[i].name) != 0))
      own++;
    TML_EXPECT(!own->member || operand_of_member(row, i), trial, "it lacks %s", own->member);
    expect_sources(trial, row_members[i].name, operand_of_member(row, i), own);
  }
  while (stated->member && !stated->is_argument)
    stated++;
  for (size_t i = 0; i < row->arg_count; i++)
    stated = expect_sources(trial, row->args[i].name, &row->args[i].value, stated);
  TML_EXPECT(!stated->member, trial, "it lacks the argument %s", stated->member);
}

/* Whether the row is among the record's, or would be but for an earlier one that is final. */
static bool row_applies(const tml_trial *trial, const tml_record_meaning *meaning,
                        const tml_row *row, bool *is_shadowed) {
  tml_state state;
  start_state(&state, trial);
  const tml_row *last = NULL, *next;
  while ((next = tml_state_next_row(&state, meaning, &trial->record, last)) != NULL && next < row)
    last = next;
  tml_state_close(&state);
  *is_shadowed = last && last->is_final;
  return next == row;
}

static bool start_in_version(tml_trial *trial, const tml_stated_record *stated, size_t index) {
  const tml_format *format = tested_meaning->format;
  return tml_trial_start(trial, stated->sample, format->version_count ? format->versions[index] : 0,
                         &row_arena);
}

static size_t versions_to_try(void) {
  return tested_meaning->format->version_count ? tested_meaning->format->version_count : 1;
}

/* Check's loop index counts the rows of all records. */
START_TEST(row_applies_where_it_should_and_follows_its_sources) {
  const tml_stated_record *stated = stated_records;
  size_t index = (size_t)_i;
  for (; index >= stated->row_count; stated++)
    index -= stated->row_count;
  const tml_record_meaning *meaning = meaning_of_sample(stated->sample);
  for (size_t version = 0; meaning && version < versions_to_try(); version++) {
    tml_trial trial;
    bool is_shadowed;
    if (!start_in_version(&trial, stated, version))
      continue;
    TML_EXPECT(meaning->row_count == stated->row_count &&
                   meaning->rows[index].kind == stated->rows[index].kind,
               &trial, "row %d makes another event", (int)index + 1);
    const tml_row *row = &meaning->rows[index];
    for (const tml_condition *test = row->where; test; test = test->outer) {
      tml_trial failing = trial;
      TML_EXPECT(!tml_trial_arrange(&failing, test, false) ||
                     !row_applies(&failing, meaning, row, &is_shadowed),
                 &failing, "row %d applies though its `where` fails", (int)index + 1);
    }
    if (!tml_trial_arrange(&trial, row->where, true))
      continue;
    TML_EXPECT(row_applies(&trial, meaning, row, &is_shadowed) || is_shadowed, &trial,
               "row %d does not apply though its `where` holds", (int)index + 1);
    expect_members(&trial, row, stated->rows[index].sources);
  }
}
END_TEST

static uint64_t after_stated_effect(tml_change change, const tml_field *field, const void *record,
                                    uint64_t before) {
  uint64_t number = tml_number_in(record, field), wrapped = (before & ~field->max) | number;
  if (change == TML_WRAPS)
    return wrapped < before ? wrapped + field->max + 1 : wrapped;
  return change == TML_ADDS ? before + number : number;
}

static void expect_effects(const tml_trial *trial, const tml_stated_record *stated,
                           tml_record_meaning meaning) {
  tml_state state;
  start_state(&state, trial);
  tml_running wanted = state.running;
  uint64_t affected = 0;
  for (const tml_stated_effect *effect = stated->effects;
       effect < stated->effects + stated->effect_count; effect++) {
    const tml_field *field = field_called(trial->layout, effect->field);
    size_t number = running_called(effect->running);
    if (tml_holds_for(field->when, &trial->params, &trial->record)) {
      wanted.values[number] =
          after_stated_effect(effect->change, field, &trial->record, wanted.values[number]);
      affected |= TML_MEMBER(number);
    }
  }
  meaning.resets = false;
  ck_assert(tml_state_apply(&state, &meaning, trial->type, &trial->record));
  tml_running found = state.running;
  /* Another scope has other values of its own. */
  uint64_t unknown = affected & TML_MEMBER(tested_meaning->scope) ? state.scoped : 0;
  tml_state_close(&state);
  for (size_t i = 1; i <= tested_meaning->running_count; i++)
    TML_EXPECT(found.values[i] == wanted.values[i] || unknown & TML_MEMBER(i), trial,
               "it leaves %s at %" PRIu64 ", not %" PRIu64, tested_meaning->running[i - 1].name,
               found.values[i], wanted.values[i]);
}

START_TEST(fields_change_their_running_values_and_no_others) {
  const tml_stated_record *stated = &stated_records[_i];
  const tml_record_meaning *meaning = meaning_of_sample(stated->sample);
  for (size_t version = 0; meaning && version < versions_to_try(); version++) {
    tml_trial trial;
    for (size_t i = 0; i < 2 * stated->effect_count && start_in_version(&trial, stated, version);
         i++) {
      const tml_field *field = field_called(trial.layout, stated->effects[i / 2].field);
      if (tml_trial_arrange(&trial, field->when, i % 2 == 0))
        expect_effects(&trial, stated, *meaning);
    }
  }
}
END_TEST

static void free_row_arena(void) {
  tml_arena_free(&row_arena);
}

void tml_add_row_tests(Suite *suite, const tml_meaning *meaning, const tml_stated_record *records,
                       size_t count) {
  tested_meaning = meaning;
  stated_records = records;
  stated_count = count;
  TCase *tests = tcase_create("timeline");
  tcase_add_checked_fixture(tests, NULL, free_row_arena);
  int rows = 0;
  for (int i = 0; i < (int)count; i++) {
    rows += (int)records[i].row_count;
    if (records[i].effect_count)
      tcase_add_loop_test(tests, fields_change_their_running_values_and_no_others, i, i + 1);
  }
  tcase_add_loop_test(tests, row_applies_where_it_should_and_follows_its_sources, 0, rows);
  suite_add_tcase(suite, tests);
}
