/* What a format's records mean, as data: what each does to running values and tables, when it
 * happened, and what it puts on a timeline. The generator writes one `tml_NAME_meaning` for each
 * format that has a `file`. It is static and constant, and a member that is left out means "none".
 *
 * Running values and tables are numbered from 1, in the order of the format's arrays. */
#ifndef TML_TIMELINE_MEANING_H
#define TML_TIMELINE_MEANING_H

#include "runtime/reflect.h"

TML_BEGIN_PUBLIC

/* This header serves generated code. */

#define TML_MAX_RUNNING 32
#define TML_MAX_TABLES 16

typedef struct tml_record_meaning tml_record_meaning;
struct tml_unpacked;

typedef enum tml_origin {
  TML_FROM_FIELD,   /* `field` of the record. */
  TML_FROM_HEADER,  /* `field` of the file's header, which lies in the params. */
  TML_FROM_RUNNING, /* Running value `number`, after the record's effects. */
  TML_FROM_NUMBER,  /* `number` itself, which is an int64_t. */
  TML_FROM_TEXT,    /* `text` itself. */
  TML_FROM_ARGUMENT /* Rows only: the argument named `text`, which then is an argument no more. */
} tml_origin;

/* What a number stands for, where its field does not say. */
typedef enum tml_number_use { TML_AS_NUMBER, TML_AS_BOOL, TML_AS_KOID } tml_number_use;

/* Where a value comes from. It is absent if `when` fails, if its field is absent, if no record has
 * set its running value, or if it is the id 0 and no entry has that id. */
typedef struct tml_operand {
  tml_origin from;
  uint8_t table; /* It is an id in this table, and stands for that entry's value. */
  uint8_t as;    /* A tml_number_use. */
  /* With TML_FROM_RUNNING it is optional: it gives the sign, the enum and the presence. */
  const tml_field *field;
  uint64_t number;
  const char *text;
  const struct tml_operand *of_entry;  /* With `table`: this of the entry's record instead. */
  const tml_record_meaning *items;     /* For a list of groups or frames: by the item's `which`. */
  const tml_condition *when;           /* Of the record and the params. */
  const struct tml_operand *otherwise; /* What stands in when this one is absent. */
} tml_operand;

typedef struct tml_member {
  const char *name;  /* Any text. */
  size_t plain_size; /* Its length, or 0 if JSON or a terminal needs some of it escaped. */
  tml_operand value;
} tml_member;

typedef enum tml_change {
  TML_SETS,
  TML_ADDS, /* `delta`. A signed field may subtract. */
  TML_WRAPS /* The field is the low bits, as many as its `max` has, and the value never falls. */
} tml_change;

/* What a field does to a running value, if the field is present. */
typedef struct tml_effect {
  const tml_field *field;
  uint8_t running;
  tml_change change;
} tml_effect;

typedef enum tml_row_kind {
  TML_ROW_BEGIN,
  TML_ROW_END,
  TML_ROW_SPAN,
  TML_ROW_ASYNC_BEGIN,
  TML_ROW_ASYNC_END,
  TML_ROW_INSTANT,
  TML_ROW_COUNTER, /* `value` is the series "value", and numbers among `args` are further ones. */
  TML_ROW_FLOW_BEGIN,
  TML_ROW_FLOW_STEP,
  TML_ROW_FLOW_END,
  TML_ROW_SAMPLE,
  TML_ROW_SWITCH,
  TML_ROW_WAKING,
  TML_ROW_THREAD_NAME,
  TML_ROW_PROCESS_NAME,
  /* These two are rows of a list's items. */
  TML_ROW_ARGUMENT, /* `name` and `value`. A list of such items in `args` gives one argument each.
                     */
  TML_ROW_FRAME     /* Of a stack: `address`, `name`, `file` and `line`. */
} tml_row_kind;

/* One event of a timeline. A number serves as a name, by its enum or in decimal. */
typedef struct tml_row {
  tml_row_kind kind;
  const tml_condition *where;
  bool is_final;                       /* If it applies, the record's later rows do not. */
  const tml_operand *name, *category;  /* The name is the record's unless it is given. */
  const tml_operand *thread, *process; /* The thread is the stream unless it is given. */
  const tml_operand *id, *value, *cpu, *weight;
  /* In ticks. A span has one or two of them; the record's time is its start, or else its end. */
  const tml_operand *start, *end, *duration;
  const tml_operand *stack; /* A list of addresses, or of items with a TML_ROW_FRAME. */
  const tml_operand *scope; /* 0 thread, 1 process, 2 global, 3 the async span `id`. */
  const tml_operand *priority, *outgoing, *outgoing_priority, *outgoing_state;
  const tml_operand *address, *file, *line;
  size_t arg_count;
  const tml_member *args;
} tml_row;

/* One record of a frame, or the one layout of a group. */
struct tml_record_meaning {
  const char *name;  /* As `events` shows it: any text. NULL for an unknown record. */
  size_t plain_size; /* As a member's. */
  /* In the order of the wire, except that one on the format's `scope` is first. */
  size_t effect_count;
  const tml_effect *effects;
  /* Each field that is an id in a table, and each list whose items have such a field. */
  size_t use_count;
  const tml_operand *uses;
  /* What `events` shows: the stored fields, less `inner` and those with an effect on the clock.
   * One that adds to a running value, or wraps, is TML_FROM_RUNNING. */
  size_t field_count;
  const tml_member *fields;
  size_t row_count;
  const tml_row *rows;
  uint8_t defines; /* The table that it adds an entry to, under `key`. */
  const tml_field *key;
  const tml_operand *value; /* Of the entry. Without one, an entry stands for its `fields`. */
  const tml_operand *inner; /* A list whose items are records of the trace: a packet's events. */
  /* Before its other effects, and after one on `scope`, it empties the tables and running values
   * that are `is_scoped`. In a format with no scope it empties all of them. */
  bool resets;
  bool continues;    /* It belongs to the record before it, and its `fields` are that one's args. */
  bool is_filler;    /* Padding, or a mark: it says nothing about the traced program. */
  bool only_defines; /* It is there to give a table an entry, though it may have a time. */
  bool has_extents;  /* A row has times besides the record's. */
  /* For a plain event, which has no extents and does nothing but change running values that have
   * no role: its one effect on the clock, which has no condition. */
  const tml_effect *tick;
};

typedef struct tml_running_meaning {
  const char *name;
  uint64_t initial;
  bool is_scoped;
  bool is_signed; /* A signed field changes it. */
  bool is_shown;  /* Among the `fields` of each timed record. */
} tml_running_meaning;

typedef struct tml_table_meaning {
  const char *name;
  bool is_scoped;
  bool is_external; /* No record defines it. An id that `--table` lacks stands for itself. */
  bool skips_zero;  /* An entry of the id 0 is ignored. */
} tml_table_meaning;

/* `rate` ticks take `per` nanoseconds, or else a second. A time is `seconds`, plus ticks and
 * `offset`. A record has a time of its own if it has an effect on `ticks`, and otherwise that of
 * the last one that did. */
typedef struct tml_clock {
  uint8_t ticks; /* A running value. 0 if the format has no clock. */
  const tml_operand *rate, *per, *seconds, *offset; /* None comes from a record's field. */
} tml_clock;

typedef struct tml_meaning {
  const tml_format *format;
  const tml_record_meaning *header_meaning; /* Of tml_header_type. Only its effects count. */
  const tml_record_meaning *records;        /* By the `which` of `format->file`. */
  size_t running_count, table_count;
  const tml_running_meaning *running;
  const tml_table_meaning *tables;
  tml_clock clock;
  /* Running values that have a role. */
  uint8_t scope;    /* Each of its values has its own copy of all that `is_scoped`. */
  uint8_t stream;   /* Which writer a packet comes from. */
  uint8_t sequence; /* Counts a stream's packets, so a gap is a loss. */
  uint8_t dropped; /* Records that a stream lost: in all if it is set, or more if it is added to. */
  bool has_rows;   /* Otherwise each record with a time of its own is an instant. */
  /* NULL, or a decoder of the file's records that keeps the items of an `inner` list. */
  tml_status (*unpack)(tml_reader *in, const void *params, void *record, struct tml_unpacked *room);
} tml_meaning;

TML_END_PUBLIC
#endif
