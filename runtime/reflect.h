/* A format as data: the names, types and roles of all fields, for code that serves any format.
 * The generator writes these tables. They are static and constant. */
#ifndef TML_REFLECT_H
#define TML_REFLECT_H

#include "runtime/reader.h"
#include "runtime/writer.h"

TML_BEGIN_PUBLIC

/* Room for any generated struct: a record, a list's item or a format's params. */
typedef union tml_any {
  uint32_t which; /* A frame's struct starts with this, and params start with their version. */
  uint8_t bytes[2048];
  uint64_t aligned_number;
  const void *aligned_pointer;
} tml_any;

/* The shape of every generated list. A decoder leaves the items encoded in `wire`; a list that you
 * build points `items` at an array. The generated `_next` function reads either. */
typedef struct tml_list {
  size_t count;
  const void *items;
  tml_bytes wire;
} tml_list;

/* Where a member lies in its struct. */
typedef struct tml_slot {
  uint16_t offset, size;
} tml_slot;

#define TML_SLOT(type, member)                                                                     \
  { offsetof(type, member), sizeof(((type *)0)->member) }
#define TML_WHOLE(type)                                                                            \
  { 0, sizeof(type) }

typedef enum tml_test { TML_IS, TML_ISNT, TML_HAS, TML_LACKS, TML_ATLEAST, TML_BELOW } tml_test;

/* A test of one number. TML_IS and TML_ISNT take several values; the others take one. */
typedef struct tml_condition {
  tml_test test;
  bool of_params; /* Otherwise the slot is in the record. */
  tml_slot slot;
  size_t value_count;
  const uint64_t *values;
  const struct tml_condition *outer; /* Must hold as well. */
} tml_condition;

typedef struct tml_named_value {
  const char *name; /* NULL ends an enum. */
  uint64_t value;
} tml_named_value;

typedef enum tml_field_kind {
  TML_FIELD_UNSIGNED,
  TML_FIELD_SIGNED,
  TML_FIELD_FLOAT,
  TML_FIELD_LENGTH, /* Another field's length, which the text form shows and never needs. */
  TML_FIELD_BYTES,
  TML_FIELD_LIST,
  TML_FIELD_TAIL,    /* Bytes of a region that no field took. */
  TML_FIELD_VERBATIM /* The record's own bytes, when it was oddly spelt. */
} tml_field_kind;

/* What a field says about the traced program. Bytes and table ids that declare nothing are private.
 */
typedef enum tml_holds {
  TML_HOLDS_UNDECLARED,
  TML_HOLDS_LABEL, /* The tracer's own fixed words. */
  TML_HOLDS_USER,  /* Text that the program chose. */
  TML_HOLDS_SYMBOL,
  TML_HOLDS_PATH,
  TML_HOLDS_ADDRESS,
  TML_HOLDS_COMMAND,
  TML_HOLDS_HOST,
  TML_HOLDS_CLOCK,  /* Wall-clock time. */
  TML_HOLDS_MEMORY, /* Stack and register dumps. */
  TML_HOLDS_PAYLOAD
} tml_holds;

/* What a field is, where its type does not say. */
typedef enum tml_means {
  TML_MEANS_UNDECLARED,
  TML_MEANS_RESERVED, /* Nothing. A writer may leave it holding whatever its memory did. */
  TML_MEANS_TIME,     /* A reading of the trace's clock. */
  TML_MEANS_TEXT      /* Bytes whose text ends at the first NUL, if there is one. */
} tml_means;

typedef enum tml_show { TML_SHOW_PLAIN, TML_SHOW_HEX, TML_SHOW_NAME, TML_SHOW_LINE } tml_show;

typedef struct tml_field {
  const char *name; /* A nested group's fields are listed in line, as "group.field". */
  tml_field_kind kind;
  tml_slot slot;
  uint64_t max; /* The greatest value or length of any version. The least signed one is -max - 1. */
  bool optional;     /* The text form leaves this number out when it is 0. */
  bool exact;        /* The length is always `max`. */
  tml_slot popcount; /* If it has a size: the length is the number of bits set in this member. */
  bool popcount_of_params; /* Otherwise that member is the record's. */
  unsigned means : 4;      /* A tml_means. */
  bool has_records : 1;    /* Its items count as records of the trace. */
  bool has_default : 1;    /* When it is absent, it still has a value. */
  tml_show show;
  tml_holds holds;
  const char *table; /* The table that this number is an id in, or NULL. */
  const tml_named_value *names;
  const struct tml_type *item;
  const tml_condition *when;
} tml_field;

/* One record of a frame, or the one layout of a group. */
typedef struct tml_layout {
  const char *name; /* NULL for the unknown record of a frame that rejects those. */
  size_t field_count;
  const tml_field *fields;
  const tml_condition *when; /* The versions and params that have this record. */
  const char *defines;       /* The table that this record adds an entry to, or NULL. */
  bool outer;                /* It stands between spans, never inside one. */
  bool sets_order;           /* Its first field is the byte order: see tml_follow_order. */
  tml_slot span;             /* If it has a size: the bytes of following records that it covers. */
} tml_layout;

typedef enum tml_shape { TML_SHAPE_FRAME, TML_SHAPE_GROUP, TML_SHAPE_SCALAR } tml_shape;

typedef struct tml_type {
  const char *name;
  tml_shape shape;
  bool takes_all; /* It fills a file, and one record is all the rest of that. */
  size_t size;    /* Of the C struct. */
  size_t layout_count;
  const tml_layout *layouts; /* A frame's are indexed by `which`. */
  tml_slot tail, verbatim;   /* Each has size 0 if the struct has no such member. */
  /* These two are NULL for a type that is only ever part of another. */
  tml_status (*decode)(tml_reader *in, const void *params, void *record);
  tml_status (*encode)(tml_writer *out, const void *params, const void *record);
  /* For the frame that fills a file. See the generated `_decode_many`. */
  size_t (*decode_many)(tml_reader *in, const void *params, void *records, size_t *sizes,
                        size_t capacity);
  /* Takes the first item off a list. NULL for a type that is in no list. */
  bool (*next)(tml_list *list, const void *params, void *item);
} tml_type;

typedef enum tml_digits { TML_LITTLE_ENDIAN, TML_BIG_ENDIAN, TML_DECIMAL } tml_digits;

/* A file's first bytes: the prefix, a version of `version_size` bytes, the suffix. */
typedef struct tml_header {
  tml_bytes prefix;
  unsigned version_size;
  tml_digits version_digits;
  tml_bytes suffix;
} tml_header;

static inline size_t tml_header_size(const tml_header *header) {
  return header->prefix.size + header->version_size + header->suffix.size;
}

typedef struct tml_format {
  const char *name;
  const char *label; /* With a version after it, what people call that version. */
  size_t version_count;
  const uint32_t *versions; /* Rising. */
  tml_header header;
  const tml_type
      *file;        /* The frame that fills a file after its header. NULL if files are not so. */
  bool has_spans;   /* Its records come in batches, each after an outer record with a span. */
  bool is_extended; /* It is the first member of a tml_extended_format. */
  bool keeps_its_version; /* Its versions differ in more than its spec says, so no `upgrade`. */
  bool has_packets; /* The header stands before each batch, and not once: see runtime/packet.h. */
  tml_slot order;   /* If it has a size: the param that is 1 for big-endian data, and else 0. */
} tml_format;

/* What only some formats have. A tml_format keeps its size, for programs that hold one. */
typedef struct tml_extended_format {
  tml_format format;
  const tml_type *header;
} tml_extended_format;

/* The fields that follow the header's suffix, or NULL: a group whose struct is the params. */
static inline const tml_type *tml_header_type(const tml_format *format) {
  return format->is_extended ? ((const tml_extended_format *)format)->header : NULL;
}

/* A member's bits, with zeros above them. */
uint64_t tml_get(const void *record, tml_slot slot);
void tml_set(void *record, tml_slot slot, uint64_t value);

static inline tml_bytes tml_get_bytes(const void *record, tml_slot slot) {
  tml_bytes bytes = {NULL, 0};
  if (slot.size)
    memcpy(&bytes, (const uint8_t *)record + slot.offset, sizeof bytes);
  return bytes;
}

static inline void tml_set_bytes(void *record, tml_slot slot, tml_bytes bytes) {
  memcpy((uint8_t *)record + slot.offset, &bytes, slot.size);
}

static inline tml_list tml_get_list(const void *record, tml_slot slot) {
  tml_list list;
  memcpy(&list, (const uint8_t *)record + slot.offset, sizeof list);
  return list;
}

static inline void tml_set_list(void *record, tml_slot slot, tml_list list) {
  memcpy((uint8_t *)record + slot.offset, &list, sizeof list);
}

/* The index of a record's layout in its type. */
static inline uint32_t tml_which(const tml_type *type, const void *record) {
  uint32_t which = 0;
  if (type->shape == TML_SHAPE_FRAME)
    memcpy(&which, record, sizeof which);
  return which;
}

static inline const tml_layout *tml_layout_of(const tml_type *type, const void *record) {
  return &type->layouts[tml_which(type, record)];
}

/* A record may set the byte order of itself and all that follow. Call this before you use its lists
 * or go on to the next. A tml_file does. */
static inline void tml_follow_order(const tml_type *type, void *params, const void *record) {
  const tml_layout *layout = tml_layout_of(type, record);
  if (TML_UNLIKELY(layout->sets_order)) {
    /* A header's struct is the params. Where records set the order, it stands for the version. */
    tml_slot own = layout->fields->slot, version = {0, sizeof(uint32_t)};
    tml_set(params, type->shape == TML_SHAPE_GROUP ? own : version, tml_get(record, own));
  }
}

/* Whether a field or a record is present. No condition always holds. */
bool tml_holds_for(const tml_condition *when, const void *params, const void *record);

/* The name of an enum's value, or NULL. */
const char *tml_name_of(const tml_named_value *names, uint64_t value);

/* Whether two records hold the same values. Absent fields and spelling do not count. */
bool tml_equal(const tml_type *type, const void *params, const void *a, const void *b);

/* Whether the format has this version. A format without versions has only 0. */
bool tml_has_version(const tml_format *format, uint32_t version);

/* Reads any version, known or not. TML_INVALID if the bytes are not this format's header. */
tml_status tml_header_decode(const tml_format *format, tml_reader *in, uint32_t *version);
tml_status tml_header_encode(const tml_format *format, tml_writer *out, uint32_t version);

/* The same, and then the header's fields from `params`. It writes all or nothing. */
tml_status tml_header_write(const tml_format *format, tml_writer *out, uint32_t version,
                            const void *params);

/* The rest of this header serves generated code. */

/* The members that every field and every layout sets. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a slot is a list in braces. */
#define TML_FIELD(text, its_kind, its_slot, its_max)                                               \
  .name = (text), .kind = (its_kind), .slot = its_slot, .max = (its_max)
/* NOLINTEND(bugprone-macro-parentheses) */
#define TML_LAYOUT(text, rows) .name = (text), .field_count = TML_COUNT(rows), .fields = (rows)

/* Copies a record's odd spelling, unless the record was edited since it was decoded. */
bool tml_write_verbatim(tml_writer *out, const tml_type *type, const void *params,
                        const void *record);

/* Writes the file's header, and the rest of the record that starts a packet. */
void tml_packet_write(tml_writer *out, const tml_format *format, const void *params,
                      const void *record);

/* Names the record in a fault, unless one inside it is named already. Returns the fault's status.
 */
TML_COLD tml_status tml_blame(tml_fault *fault, const tml_type *type, const void *record);

/* The same for an invalid item of a list. The reader is left at the start of the one it names. */
TML_COLD void tml_blame_item(tml_reader *in, const tml_type *type, const void *item,
                             const uint8_t *start);

TML_END_PUBLIC
#endif
