/* Internal: takes apart the bits of text that recordings and symbol lists hold. */
#ifndef TML_PERF_SCAN_H
#define TML_PERF_SCAN_H

#include "runtime/base.h"

static inline void tml_scan_skip(tml_bytes *text, size_t size) {
  if (size)
    *text = tml_bytes_of(text->data + size, text->size - size);
}

/* Skips `prefix`, if the text starts with it. */
static inline bool tml_scan_prefix(tml_bytes *text, tml_bytes prefix) {
  bool has_prefix = tml_starts_with(*text, prefix);
  tml_scan_skip(text, has_prefix ? prefix.size : 0);
  return has_prefix;
}

/* Takes what comes before the first `separator`, or all. The separator is skipped. */
static inline tml_bytes tml_scan_until(tml_bytes *text, char separator) {
  const uint8_t *end = text->size ? memchr(text->data, separator, text->size) : NULL;
  tml_bytes taken = tml_bytes_of(text->data, end ? (size_t)(end - text->data) : text->size);
  tml_scan_skip(text, taken.size + (end != NULL));
  return taken;
}

/* Takes what comes after the last `separator`, or all. The separator is dropped. */
static inline tml_bytes tml_scan_last(tml_bytes *text, char separator) {
  tml_bytes taken = *text;
  while (text->size && text->data[text->size - 1] != (uint8_t)separator)
    text->size--;
  tml_scan_skip(&taken, text->size);
  text->size -= text->size > 0;
  return taken;
}

/* Without the spaces and control bytes at either end. */
static inline tml_bytes tml_scan_trim(tml_bytes text) {
  while (text.size && text.data[0] <= ' ')
    tml_scan_skip(&text, 1);
  while (text.size && text.data[text.size - 1] <= ' ')
    text.size--;
  return text;
}

/* False unless all of the text is one number that fits. The base is at most 16. */
static inline bool tml_scan_number(tml_bytes text, unsigned base, uint64_t *value) {
  uint64_t number = 0;
  bool is_bad = text.size == 0;
  for (size_t i = 0; i < text.size; i++) {
    unsigned decimal = (uint8_t)(text.data[i] - '0'),
             letter = (uint8_t)((text.data[i] | 0x20) - 'a');
    unsigned digit = decimal < 10 ? decimal : letter + 10;
    is_bad |= digit >= base;
    is_bad |= __builtin_mul_overflow(number, base, &number);
    is_bad |= __builtin_add_overflow(number, digit, &number);
  }
  *value = number;
  return !is_bad;
}

#endif
