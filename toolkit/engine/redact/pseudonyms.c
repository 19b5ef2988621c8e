/* A map is a line with the secret, and then a line for each pseudonym:
 *
 *   tracemill-secret 000102030405060708090a0b0c0d0e0f
 *   f_4kq0d7mzt2b9c "main.handle"
 *   0x5be1c07a93d2 0x4a21f0
 */
#include "toolkit/engine/redact/pseudonyms.h"

#include <inttypes.h>

#define SECRET_WORD "tracemill-secret "

enum { FEISTEL_ROUNDS = 8, HEX_DIGITS_PER_WORD = 16 };

void tml_pseudonyms_set_secret(tml_pseudonyms *pseudonyms, tml_siphash_key secret) {
  pseudonyms->secret = secret;
  for (uint64_t i = 0; i < TML_COUNT(pseudonyms->keys); i++)
    pseudonyms->keys[i] =
        (tml_siphash_key){tml_siphash_pair(secret, i, 0), tml_siphash_pair(secret, i, 1)};
}

void tml_pseudonyms_free(tml_pseudonyms *pseudonyms) {
  tml_strings_free(&pseudonyms->entries);
  tml_sink_free(&pseudonyms->line);
}

static void add_entry(tml_pseudonyms *pseudonyms, tml_bytes line) {
  uint32_t id;
  if (tml_strings_intern(&pseudonyms->entries, line, &id) != TML_OK)
    pseudonyms->has_failed = true;
}

static void end_line(tml_pseudonyms *pseudonyms) {
  if (pseudonyms->line.failure)
    pseudonyms->has_failed = true;
  else
    add_entry(pseudonyms, tml_sink_bytes(&pseudonyms->line));
  pseudonyms->line.size = 0;
}

/* A path starts with a slash because perf takes any other name for a mapping of no file. The rest
 * fit the 15 characters of a thread's name on Linux. */
static const char *prefix_of(tml_holds holds) {
  switch (holds) {
  case TML_HOLDS_USER:
    return "t_";
  case TML_HOLDS_SYMBOL:
    return "f_";
  case TML_HOLDS_PATH:
    return "/p_";
  case TML_HOLDS_COMMAND:
    return "c_";
  case TML_HOLDS_HOST:
    return "h_";
  default:
    return "x_";
  }
}

tml_bytes tml_pseudonym_of_text(tml_pseudonyms *pseudonyms, tml_holds holds, tml_bytes text,
                                uint8_t room[TML_PSEUDONYM_SIZE]) {
  static const uint8_t digits[] = "0123456789abcdefghjkmnpqrstvwxyz";
  if (!text.size)
    return text;
  size_t size = 0;
  for (const char *prefix = prefix_of(holds); *prefix; prefix++)
    room[size++] = (uint8_t)*prefix;
  uint64_t hash = tml_siphash(pseudonyms->keys[holds], text);
  for (unsigned shift = 0; shift < 64; shift += 5)
    room[size++] = digits[hash >> shift & 31];
  if (pseudonyms->makes_map) {
    tml_put(&pseudonyms->line, tml_bytes_of(room, size));
    tml_put_char(&pseudonyms->line, ' ');
    tml_put_quoted(&pseudonyms->line, text);
    end_line(pseudonyms);
  }
  return tml_bytes_of(room, size);
}

static void put_hex_bytes(tml_sink *sink, tml_bytes bytes) {
  for (size_t i = 0; i < bytes.size; i++)
    tml_put_format(sink, "%02x", bytes.data[i]);
}

void tml_pseudonym_of_bytes(tml_pseudonyms *pseudonyms, tml_holds holds, tml_bytes bytes,
                            uint8_t *room) {
  uint64_t seed = tml_siphash(pseudonyms->keys[holds], bytes);
  for (size_t i = 0; i < bytes.size; i++)
    room[i] = (uint8_t)tml_siphash_pair(pseudonyms->keys[holds], seed, i);
  if (pseudonyms->makes_map) {
    put_hex_bytes(&pseudonyms->line, tml_bytes_of(room, bytes.size));
    tml_put_char(&pseudonyms->line, ' ');
    put_hex_bytes(&pseudonyms->line, bytes);
    end_line(pseudonyms);
  }
}

/* A Feistel network: each round can be undone, so the whole is one to one. */
uint64_t tml_pseudonyms_permute(const tml_pseudonyms *pseudonyms, tml_holds holds, unsigned bits,
                                uint64_t tweak, uint64_t value) {
  unsigned half = bits / 2;
  uint64_t mask = (UINT64_C(1) << half) - 1, left = value >> half & mask, right = value & mask;
  for (uint64_t round = 0; round < FEISTEL_ROUNDS; round++) {
    uint64_t input = (uint64_t)bits << 40 | round << 32 | right;
    uint64_t mixed = left ^ (tml_siphash_pair(pseudonyms->keys[holds], tweak, input) & mask);
    left = right;
    right = mixed;
  }
  return left << half | right;
}

void tml_pseudonyms_note(tml_pseudonyms *pseudonyms, uint64_t pseudonym, uint64_t real) {
  if (!pseudonyms->makes_map)
    return;
  tml_put_format(&pseudonyms->line, "0x%" PRIx64 " 0x%" PRIx64, pseudonym, real);
  end_line(pseudonyms);
}

void tml_pseudonyms_write_map(const tml_pseudonyms *pseudonyms, tml_sink *out) {
  tml_put_format(out, SECRET_WORD "%016" PRIx64 "%016" PRIx64 "\n", pseudonyms->secret.low,
                 pseudonyms->secret.high);
  for (uint64_t id = 1; id <= pseudonyms->entries.count; id++) {
    tml_put(out, tml_strings_get(&pseudonyms->entries, id));
    tml_put_char(out, '\n');
  }
}

static bool parse_word(const uint8_t *text, uint64_t *word) {
  static const char digits[] = "0123456789abcdef";
  *word = 0;
  for (size_t i = 0; i < HEX_DIGITS_PER_WORD; i++) {
    const char *digit = memchr(digits, text[i], sizeof digits - 1);
    if (!digit)
      return false;
    *word = *word << 4 | (uint64_t)(digit - digits);
  }
  return true;
}

static bool parse_secret(tml_bytes line, tml_siphash_key *secret) {
  tml_bytes word = TML_TEXT(SECRET_WORD);
  return line.size == word.size + 2 * (size_t)HEX_DIGITS_PER_WORD && tml_starts_with(line, word) &&
         parse_word(line.data + word.size, &secret->low) &&
         parse_word(line.data + word.size + HEX_DIGITS_PER_WORD, &secret->high);
}

/* Gives the next line that is not blank, without its ending, or TML_END. */
static tml_status next_line(tml_source *source, tml_bytes *line, tml_error *error) {
  for (size_t size = 0;;) {
    tml_status status = tml_source_need(source, size + 1, error);
    if (status != TML_OK && (status != TML_TRUNCATED || !size))
      return status;
    bool is_end = status != TML_OK || source->at[size] == '\n' || source->at[size] == '\r';
    if (!is_end) {
      size++;
    } else if (!size) {
      source->at++;
    } else {
      *line = tml_bytes_of(source->at, size);
      source->at += size;
      return TML_OK;
    }
  }
}

tml_status tml_pseudonyms_read_map(tml_pseudonyms *pseudonyms, tml_source *source,
                                   tml_error *error) {
  tml_bytes line = {0}, mark = TML_TEXT("\xef\xbb\xbf");
  if (tml_source_need(source, mark.size, error) == TML_OK &&
      tml_starts_with(tml_source_window(source), mark))
    source->at += mark.size;
  tml_status status = next_line(source, &line, error);
  if (status != TML_OK && status != TML_END)
    return status;
  tml_siphash_key secret;
  if (!parse_secret(line, &secret))
    return tml_fail(error, TML_INVALID, 0,
                    "this is no map of pseudonyms, which starts with \"" SECRET_WORD
                    "\" and 32 hex digits");
  tml_pseudonyms_set_secret(pseudonyms, secret);
  while (pseudonyms->makes_map && (status = next_line(source, &line, error)) == TML_OK)
    add_entry(pseudonyms, line);
  if (pseudonyms->has_failed)
    return tml_fail_no_memory(error);
  return status == TML_END ? TML_OK : status;
}
