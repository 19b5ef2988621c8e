/* kallsyms and perf-PID.map. */
#include "toolkit/perf/symbols/lists.h"

static bool is_blank(uint8_t byte) {
  return byte <= ' ';
}

static void drop(tml_bytes *text, size_t size) {
  *text = tml_bytes_of(text->data + size, text->size - size);
}

static void trim(tml_bytes *text) {
  while (text->size && is_blank(text->data[0]))
    drop(text, 1);
  while (text->size && is_blank(text->data[text->size - 1]))
    text->size--;
}

/* Takes the first word off a trimmed line, which stays trimmed. */
static tml_bytes take_word(tml_bytes *line) {
  tml_bytes word = tml_bytes_of(line->data, 0);
  while (word.size < line->size && !is_blank(line->data[word.size]))
    word.size++;
  drop(line, word.size);
  trim(line);
  return word;
}

static bool parse_hex(tml_bytes word, uint64_t *value) {
  if (tml_starts_with(word, TML_TEXT("0x")))
    drop(&word, 2);
  uint64_t number = 0;
  for (size_t i = 0; i < word.size; i++) {
    unsigned digit = word.data[i] - (unsigned)'0', letter = (word.data[i] | 0x20U) - 'a';
    if (digit > 9 && letter > 5)
      return false;
    number = number << 4 | (digit <= 9 ? digit : letter + 10);
  }
  *value = number;
  return word.size > 0 && word.size <= 16;
}

static bool parse_line(tml_bytes line, tml_symbol_list list, tml_symbol *symbol) {
  if (!parse_hex(take_word(&line), &symbol->start))
    return false;
  tml_bytes second = take_word(&line);
  symbol->name = list == TML_KALLSYMS ? take_word(&line) : line;
  return symbol->name.size &&
         (list == TML_KALLSYMS ? second.size == 1 : parse_hex(second, &symbol->size));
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
                                uint64_t *unread, tml_error *error) {
  tml_bytes line;
  tml_status status;
  for (uint64_t number = 0; (status = take_line(source, &line, error)) == TML_OK; number++) {
    if (number == 0 && tml_starts_with(line, TML_TEXT("\xef\xbb\xbf")))
      drop(&line, 3);
    trim(&line);
    tml_symbol symbol = {.rank = number};
    if (!parse_line(line, list, &symbol))
      *unread += line.size > 0;
    else if (symbol.start && !tml_symtab_add(table, symbol))
      return tml_fail_no_memory(error);
  }
  return status == TML_END ? TML_OK : status;
}
