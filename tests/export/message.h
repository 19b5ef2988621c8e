/* Reads protocol buffers, and feeds events to an exporter. Malformed bytes fail the test. */
#ifndef TESTS_EXPORT_MESSAGE_H
#define TESTS_EXPORT_MESSAGE_H

#include "tests/support/support.h"
#include "toolkit/model/formats.h"

typedef struct proto_field {
  unsigned number;
  uint64_t value; /* Of a varint or a fixed64. */
  tml_bytes bytes;
} proto_field;

uint64_t next_varint(tml_bytes *rest);

/* Consumes one field. False at the end. */
bool next_field(tml_bytes *rest, proto_field *found);

/* The field of that number that has `index` others before it. Zeroed if there is none. */
proto_field field_at(tml_bytes message, unsigned number, size_t index);
size_t count_fields(tml_bytes message, unsigned number);

static inline proto_field field_of(tml_bytes message, unsigned number) {
  return field_at(message, number, 0);
}

typedef struct export {
  tml_sink out;
  tml_losses losses;
  tml_consumer *exporter;
  tml_error error;
}
export;

void start_export(export *run, tml_exporter_opener *open, tml_profile profile);
void feed(export *run, tml_event event);

/* Interns a stack of the functions that `names` lists, innermost first and split by spaces.
 * Frame i has the address 0x100 + i, the file "f.c" and the line i + 1. */
uint32_t stack_of(export *run, const char *names);

/* "inlined", on line 7, within "outer", at 0x401040. That is byte 0x2040 of /bin/app. */
uint32_t mapped_stack(export *run);

/* Finishes and closes the exporter. The trace lasts from 1000 to 5000, and began at 1970 plus 9 µs.
 */
tml_bytes finish_export(export *run);

/* The path of a JSON trace. In process 1, thread 2 "main" has parse (100 µs), in that parse (50)
 * and in that lex (30). Its thread 3 "disk" has write (7). In process 4 "helper", thread 4 has idle
 * (1). */
const char *write_spans(void);

#define TEXT_ARG(name, value)                                                                      \
  {                                                                                                \
    TML_TEXT(name), TML_ARG_STRING, {                                                              \
      .text = TML_TEXT(value)                                                                      \
    }                                                                                              \
  }
#define ARG(name, type, member, value)                                                             \
  {                                                                                                \
    TML_TEXT(name), TML_ARG_##type, {                                                              \
      .member = (value)                                                                            \
    }                                                                                              \
  }
#define ARGS(array) .args = (array), .arg_count = TML_COUNT(array)

#endif
