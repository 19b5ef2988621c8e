/* Tables that come from a text file. */
#include "toolkit/engine/read/trace.h"

#include "runtime/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static bool add_entry(tml_supplied_table *table, uint64_t id, const char *text, size_t size) {
  tml_entry *entry = malloc(sizeof *entry + size);
  if (entry)
    *entry =
        (tml_entry){.text = tml_bytes_of(memcpy(entry + 1, text, size), size), .is_resolved = true};
  return tml_id_table_put(&table->entries, id, entry);
}

/* The line has a line feed at `end`, which stops the number. */
static tml_status read_line(tml_supplied_table *table, const char *line, const char *end,
                            tml_error *error) {
  line += strspn(line, " \t");
  if (line == end)
    return TML_OK;
  char *rest;
  errno = 0;
  uint64_t id = strtoull(line, &rest, line[0] == '0' && line[1] == 'x' ? 16 : 10);
  if (!isdigit((unsigned char)line[0]) || (rest != end && *rest != '\t'))
    return tml_fail(error, TML_INVALID, 0, "expected an id, a tab and text");
  if (errno)
    return tml_fail(error, TML_INVALID, 0, "the id does not fit in 64 bits");
  if (tml_id_table_find(&table->entries, id))
    return tml_fail(error, TML_INVALID, 0, "an earlier line has the id %.*s", (int)(rest - line),
                    line);
  rest += rest != end;
  return add_entry(table, id, rest, (size_t)(end - rest)) ? TML_OK : tml_fail_no_memory(error);
}

/* Ids that are aligned to the right make one statement of several lines. */
static tml_status read_statement(tml_supplied_table *table, tml_parser *parser, tml_error *error) {
  const char *line = (const char *)parser->statement.data, *last = line + parser->statement.size;
  for (; line < last; parser->line++) {
    const char *end = memchr(line, '\n', (size_t)(last - line));
    if (read_line(table, line, end, error) != TML_OK)
      return tml_parser_blame(parser, error);
    line = end + 1;
  }
  return TML_OK;
}

tml_status tml_supplied_table_read(tml_supplied_table *table, tml_source *source,
                                   tml_error *error) {
  tml_parser parser = tml_parser_of(source);
  tml_status status = TML_OK;
  while (status == TML_OK && (status = tml_parser_next(&parser, error)) == TML_OK)
    status = read_statement(table, &parser, error);
  tml_parser_free(&parser);
  return status == TML_END ? TML_OK : status;
}

void tml_supplied_table_free(tml_supplied_table *table) {
  tml_id_table_free(&table->entries);
}

size_t tml_find_table(const tml_meaning *meaning, tml_bytes name) {
  size_t number = meaning->table_count;
  while (number && !tml_bytes_equal(name, tml_text(meaning->tables[number - 1].name)))
    number--;
  return number;
}
