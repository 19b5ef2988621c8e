/* Internal: a sample that is being varied, with the params to encode it under. */
#ifndef TML_TESTING_TRIAL_H
#define TML_TESTING_TRIAL_H

#include "runtime/memory.h"
#include "runtime/reflect.h"

/* The longest string or list that a trial makes. */
#define TML_TRIAL_MAX_LENGTH 70000

/* How deep in lists of lists a trial varies an item. */
#define TML_TRIAL_MAX_DEPTH 3

/* What a field holds in one version, where that is less than its reflection says for them all. */
typedef struct tml_form {
  const char *layout, *field; /* A NULL layout ends a list of these. */
  uint32_t version;
  tml_field_kind kind;
  uint64_t max; /* 0 for a float that is rounded. */
  bool exact;
} tml_form;

/* The word that a record starts with, or a number of the magic that tells its byte order. */
typedef struct tml_head_word {
  size_t offset, size; /* A size of 0 is a varint. */
  bool is_big;         /* Otherwise it is in the format's order. */
  uint64_t constant;   /* The bits that the spec gives a value. */
  uint64_t unused;     /* The bits that no field takes. */
} tml_head_word;

typedef struct tml_sample {
  const tml_type *type;
  const void *record; /* With a different value in every field, present or not. */
  bool is_open_ended; /* It takes all the bytes that it is given, so it cannot tell that it is cut.
                       */
  const void *defaults; /* A record with what absent fields read as, if not all are zero. */
  const tml_form *forms;
  const tml_slot *shared; /* The members that its frame has for all records, up to an empty one. */
  size_t tail_unit;       /* 0, or it keeps a tail whose size is a multiple of this. */
  const char *region_lengths; /* The names of those in it at any depth, with spaces between. */
  size_t head_word_count;
  const tml_head_word *head_words;
  size_t limit_count;
  const tml_named_value *limits; /* Of those lengths that the spec gives a `max`. */
} tml_sample;

/* A copy of a trial is a trial of its own: lists are replaced, never changed in place. */
typedef struct tml_trial {
  const tml_sample *sample;
  const tml_type *type;
  const tml_layout *layout;
  tml_any params, record;
  /* What is varied is the record itself, or the first item of the last of these lists. */
  const tml_field *lists[TML_TRIAL_MAX_DEPTH];
  size_t depth;
  const tml_layout *varied;
  tml_arena *arena;
  void (*witness)(const struct tml_trial *trial); /* If set, it is shown all that is encoded. */
} tml_trial;

/* False if this version has no such record. The other params are chosen to allow it. */
bool tml_trial_start(tml_trial *trial, const tml_sample *sample, uint32_t version,
                     tml_arena *arena);

/* From now on varies the first item of this list. False if that cannot be, or is a record. */
bool tml_trial_enter(tml_trial *trial, const tml_field *list);

void tml_trial_set(tml_trial *trial, const tml_field *number, uint64_t value);

/* Whether a fault that names `name` means this field, which may be of a nested group. */
bool tml_field_is_called(const tml_field *field, const char *name);

/* Changes params and fields until a condition's outer ones hold, and it does or does not.
 * False if the version or the record rules that out. */
bool tml_trial_arrange(tml_trial *trial, const tml_condition *when, bool holds);

typedef enum tml_approach { TML_AT, TML_JUST_BELOW, TML_JUST_ABOVE, TML_OPPOSITE } tml_approach;

/* Makes a condition's outer ones hold, and sets what it tests by a value that it names. For a test
 * of bits, the ways are: those bits, none of them, the lowest alone, and all that are lower. */
bool tml_trial_approach(tml_trial *trial, const tml_condition *when, uint64_t named,
                        tml_approach way);

/* Gives bytes or a list another length. False if there is nothing to make it of. */
bool tml_trial_resize(tml_trial *trial, const tml_field *field, uint64_t length);

/* Sets the lengths that the params or other fields decide, and encodes. */
tml_status tml_trial_encode(tml_trial *trial, tml_bytes *wire, tml_fault *fault);

#endif
