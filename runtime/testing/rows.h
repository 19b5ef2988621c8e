/* Internal: the Check tests of what a format's records mean. A test file says again, by name, what
 * the spec says; the tests hold the generated tables to it, through the code that follows them. */
#ifndef TML_TESTING_ROWS_H
#define TML_TESTING_ROWS_H

#include "runtime/testing/trial.h"
#include "runtime/timeline/meaning.h"

#include <check.h>

/* One source of a row's member or argument. Several in a row for one name are those of a `first`.
 */
typedef struct tml_stated_source {
  const char *member; /* NULL ends a list of these. */
  bool is_argument;
  tml_origin from;
  const char *text;     /* The name of a field or a running value, or the text itself. */
  uint64_t number;      /* For TML_FROM_NUMBER. */
  const char *table;    /* The value is an id in this table, and stands for its entry. */
  const char *of_entry; /* The field of that entry's record, if it has one to stand for. */
} tml_stated_source;

typedef struct tml_stated_row {
  tml_row_kind kind;
  const tml_stated_source *sources;
} tml_stated_row;

typedef struct tml_stated_effect {
  const char *field;
  tml_change change;
  const char *running;
} tml_stated_effect;

/* A record that has rows or effects, or defines an entry. */
typedef struct tml_stated_record {
  const tml_sample *sample;
  size_t row_count;
  const tml_stated_row *rows;
  size_t effect_count;
  const tml_stated_effect *effects;
} tml_stated_record;

/* Adds a test for each row, and for the effects of each record. A program tests one format. */
void tml_add_row_tests(Suite *suite, const tml_meaning *meaning, const tml_stated_record *records,
                       size_t count);

#endif
