/* kallsyms and perf-PID.map. */
#include "toolkit/perf/symbols/lists.h"

#include "runtime/bits.h"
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

/* Eight digits at once. A kernel lists some hundred thousand addresses, on every run. */
static bool parse_eight_digits(const uint8_t *text, uint64_t *value) {
  const uint64_t ones = UINT64_C(0x0101010101010101), tops = 0x80 * ones;
  uint64_t bytes = tml_swap(tml_load_le(text, 8), 8), lower = bytes | 0x20 * ones;
  uint64_t decimals = (bytes + (0x80 - '0') * ones) & ~(bytes + (0x7f - '9') * ones);
  uint64_t letters = (lower + (0x80 - 'a') * ones) & ~(lower + (0x7f - 'f') * ones) & tops;
  uint64_t digits = (bytes & 0xf * ones) + (letters >> 7) * 9;
  digits = (digits | digits >> 4) & UINT64_C(0x00ff00ff00ff00ff);
  digits = (digits | digits >> 8) & UINT64_C(0x0000ffff0000ffff);
  *value = (uint32_t)(digits | digits >> 16);
  return ((decimals | letters) & ~bytes & tops) == tops;
}

/* The same for a word that is a number in hex. */
static bool take_hex(tml_bytes *line, uint64_t *value) {
  enum { FULL_WIDTH = 16 };
  uint64_t high, low;
  if (line->size > FULL_WIDTH && line->data[FULL_WIDTH] == ' ' &&
      parse_eight_digits(line->data, &high) && parse_eight_digits(line->data + 8, &low)) {
    *value = high << 32 | low;
    tml_scan_skip(line, FULL_WIDTH);
    *line = tml_scan_trim(*line);
    return true;
  }
  tml_bytes word = take_word(line);
  tml_scan_prefix(&word, TML_TEXT("0x"));
  return tml_scan_number(word, 16, value);
}

static bool add_line(tml_symtab *table, tml_bytes line, uint32_t number, tml_symbol_list list,
                     tml_losses *losses) {
  uint64_t start, size = 0;
  bool is_blank = !line.size;
  bool has_place = take_hex(&line, &start) &&
                   (list == TML_KALLSYMS ? take_word(&line).size == 1 : take_hex(&line, &size));
  tml_bytes name = list == TML_KALLSYMS ? tml_scan_until(&line, '\t') : line;
  if (has_place && name.size)
    return !start || tml_symtab_add(table, name, start, size, number);
  tml_losses_add(losses, "lines of a list of symbols that hold no symbol", !is_blank);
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
