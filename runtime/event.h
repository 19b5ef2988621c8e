/* What generated event types are made of. An omitted member is zero, and zero means "none".
 *
 * The upper-case macros are initialisers; the functions give the same in an expression. */
#ifndef TML_EVENT_H
#define TML_EVENT_H

#include "runtime/reflect.h"

TML_BEGIN_PUBLIC

/* A thread, a processor or the like. Number 0 is a real one, so "none" needs a type of its own. */
typedef struct tml_id {
  uint64_t plus_one;
} tml_id;

/* It names its type or its member, so that giving it to a plain number does not compile. */
#ifdef __cplusplus
#define TML_ID(number) (tml_id{(uint64_t)(number) + 1})
#else
#define TML_ID(number)                                                                             \
  { .plus_one = (uint64_t)(number) + 1 }
#endif

/* All ones, which is -1, gives "none". */
static inline tml_id tml_id_of(uint64_t number) {
  tml_id id = TML_ID(number);
  return id;
}

static inline uint64_t tml_id_number(tml_id id) {
  return id.plus_one - 1;
}

static inline bool tml_id_is_none(tml_id id) {
  return id.plus_one == 0;
}

static inline bool tml_id_equal(tml_id a, tml_id b) {
  return a.plus_one == b.plus_one;
}

/* Borrowed text. A reader sets `id` to its place in the current table, which is small enough to
 * index a cache with. It is 0 for text that is in no table, and is never compared. */
typedef struct tml_string {
  tml_bytes text;
  uint32_t id;
} tml_string;

#define TML_STRING(literal)                                                                        \
  { {(const uint8_t *)"" literal, sizeof(literal) - 1}, 0 }

static inline tml_string tml_string_of(tml_bytes text) {
  tml_string string = {text, 0};
  return string;
}

typedef struct tml_call {
  uint64_t pc;
  tml_string function, file;
  uint64_t line;
} tml_call;

/* A borrowed stack, innermost call first. `id` works as a string's does. */
typedef struct tml_calls {
  const tml_call *frames;
  uint32_t count, id;
} tml_calls;

/* The stack whose frames are an array. */
#define TML_CALLS(array)                                                                           \
  { (array), TML_COUNT(array), 0 }

typedef enum tml_value_type { TML_VALUE_NONE, TML_VALUE_NUMBER, TML_VALUE_TEXT } tml_value_type;

typedef struct tml_value {
  tml_value_type type;
  union {
    uint64_t number;
    tml_bytes text;
  };
} tml_value;

#define TML_NUMBER_VALUE(value)                                                                    \
  { .type = TML_VALUE_NUMBER, .number = (value) }
#define TML_TEXT_VALUE(literal)                                                                    \
  {                                                                                                \
    .type = TML_VALUE_TEXT, .text = {(const uint8_t *)"" literal, sizeof(literal) - 1 }            \
  }

/* An event has an array of these, which ends early at a NULL name. What follows that is not set. */
typedef struct tml_attribute {
  const char *name;
  tml_value value;
} tml_attribute;

#define TML_MAX_ATTRIBUTES 4

/* What a record's ids stand for, indexed by id. Entry 0 of each is the empty one, and must exist.
 * An entry whose `id` is not its index is missing. */
typedef struct tml_entries {
  const tml_string *strings;
  const tml_calls *stacks;
  size_t string_count, stack_count;
} tml_entries;

/* A member of a lowered event that wants a table's id. One of the two pointers is set, and points
 * into the event. Intern what it names, and store the id with tml_set(&lowered, slot, id). */
typedef struct tml_reference {
  tml_slot slot;
  const tml_string *string;
  const tml_calls *stack;
} tml_reference;

/* These compare contents, and ignore ids. */
bool tml_calls_equal(tml_calls a, tml_calls b);
bool tml_value_equal(tml_value a, tml_value b);
bool tml_attributes_equal(const tml_attribute *a, const tml_attribute *b);

/* The rest of this header serves generated code. */

/* Fills `fault`, and returns false. */
TML_COLD bool tml_refuse(tml_fault *fault, const char *record, const char *field, const char *cause,
                         uint64_t value);

static inline bool tml_entries_have_string(const tml_entries *entries, uint64_t id) {
  return id < entries->string_count && entries->strings[id].id == id;
}

static inline bool tml_entries_have_stack(const tml_entries *entries, uint64_t id) {
  return id < entries->stack_count && entries->stacks[id].id == id;
}

/* A missing entry sets `fault`, and gives the empty one. */
static inline tml_string tml_entries_string(const tml_entries *entries, uint64_t id,
                                            const char *field, tml_fault *fault) {
  if (TML_LIKELY(tml_entries_have_string(entries, id)))
    return entries->strings[id];
  tml_refuse(fault, NULL, field, "string # is not in the table", id);
  return entries->strings[0];
}

static inline tml_calls tml_entries_stack(const tml_entries *entries, uint64_t id,
                                          const char *field, tml_fault *fault) {
  if (TML_LIKELY(tml_entries_have_stack(entries, id)))
    return entries->stacks[id];
  tml_refuse(fault, NULL, field, "stack # is not in the table", id);
  return entries->stacks[0];
}

/* Whether the attributes have exactly these names, which NULL ends. */
bool tml_attributes_named(const tml_attribute *attributes, const char *const *names);

TML_END_PUBLIC
#endif
