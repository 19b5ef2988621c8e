/* kallsyms and perf-PID.map. */
#include "toolkit/perf/symbols/lists.h"

#include "toolkit/io/input.h"
#include "toolkit/perf/scan.h"

/* Takes the first word off a trimmed line, which stays trimmed. */
static tml_bytes take_word(tml_bytes *line) {
  tml_bytes word = tml_bytes_of(line->data, 0);
  while (word.size < line->size && line->data[word.size] > ' ')
    word.size++;
  tml_scan_skip(line, word.size);
  *line = tml_scan_trim(*line);
  return word;
}

static bool parse_hex(tml_bytes word, uint64_t *value) {
  tml_scan_prefix(&word, TML_TEXT("0x"));
  return tml_scan_number(word, 16, value);
}

static bool add_line(tml_symtab *table, tml_bytes line, uint32_t number, tml_symbol_list list,
                     tml_losses *losses) {
  uint64_t start, size = 0;
  tml_bytes first = take_word(&line), second = take_word(&line);
  tml_bytes name = list == TML_KALLSYMS ? tml_scan_until(&line, '\t') : line;
  if (name.size && parse_hex(first, &start) &&
      (list == TML_KALLSYMS ? second.size == 1 : parse_hex(second, &size)))
    return !start || tml_symtab_add(table, name, start, size, number);
  tml_losses_add(losses, "lines of a list of symbols that hold no symbol", first.size > 0);
  return true;
}

/* The last line needs no newline. */
static tml_status take_line(tml_source *source, tml_bytes *line, tml_error *error) {
  for (size_t searched = 0;;) {
    *line = tml_source_window(source);
    const uint8_t *newline =
        searched < line->size ? memchr(line->data + searched, '\n', line->size - searched) : NULL;
    if (newline) {
      line->size = (size_t)(newline - line->data);
      source->at = newline + 1;
      return TML_OK;
    }
    searched = line->size;
    tml_status status = tml_source_need(source, searched + 1, error);
    if (status == TML_TRUNCATED && searched) {
      *line = tml_source_window(source);
      source->at = source->end;
      return TML_OK;
    }
    if (status != TML_OK)
      return status;
  }
}

tml_status tml_symtab_read_list(tml_symtab *table, tml_source *source, tml_symbol_list list,
                                tml_losses *losses, tml_error *error) {
  tml_bytes line;
  tml_status status;
  for (uint32_t number = 0; (status = take_line(source, &line, error)) == TML_OK; number++) {
    if (number == 0)
      tml_scan_prefix(&line, TML_TEXT("\xef\xbb\xbf"));
    if (!add_line(table, tml_scan_trim(line), number, list, losses))
      return tml_fail_no_memory(error);
  }
  return status == TML_END ? TML_OK : status;
}

tml_status tml_symtab_read_file(tml_symtab *table, const char *path, tml_symbol_list list,
                                tml_losses *losses, tml_error *error) {
  tml_input *input;
  tml_status status = tml_input_open(path, &input, error);
  if (status == TML_OK)
    status = tml_symtab_read_list(table, tml_input_source(input), list, losses, error);
  tml_input_close(input);
  return status;
}
