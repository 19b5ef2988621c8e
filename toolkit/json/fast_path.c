/* A plain member has a key with no escape, and no white space but blanks after its colon and one
 * after its comma. Its value is a sound scalar, or an object of such members. Each step gives NULL
 * for anything else. */
#include "toolkit/json/fast_path.h"

#include "runtime/bits.h"

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* In both of these, a byte that ends the run sets its top bit. A borrow or a carry can also set
 * those of later bytes, so only the first counts. */
static inline const uint8_t *skip_letters(const uint8_t *at) {
  for (;; at += 8) {
    uint64_t word = tml_load_le(at, 8), one = EACH_BYTE(1);
    uint64_t ends =
        (((word ^ EACH_BYTE('"')) - one) | ((word ^ EACH_BYTE('\\')) - one) | (word - one)) &
        ~word & EACH_BYTE(0x80);
    if (ends)
      return at + tml_trailing_zeros(ends) / 8;
  }
}

static inline const uint8_t *skip_digits(const uint8_t *at) {
  for (;; at += 8) {
    uint64_t word = tml_load_le(at, 8) ^ EACH_BYTE('0');
    uint64_t ends = (word | (word + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
    if (ends)
      return at + tml_trailing_zeros(ends) / 8;
  }
}

static inline bool is_digit(uint8_t letter) {
  return letter >= '0' && letter <= '9';
}

static inline bool starts_with_pair(const uint8_t *at, uint8_t first, uint8_t second) {
  return tml_load_le(at, 2) == (first | (uint64_t)second << 8);
}

static const uint8_t *skip_other_scalar(const uint8_t *at, tml_json_kind *kind) {
  tml_json_token token;
  const uint8_t *end = tml_json_lex(at, &token);
  *kind = token.kind;
  return token.text.data == at && token.kind < TML_JSON_NULL && token.kind != TML_JSON_UNESCAPED
             ? end
             : NULL;
}

/* Of a number with an exponent it skips only a part, which no separator follows. */
static inline const uint8_t *skip_scalar(const uint8_t *at, tml_json_kind *kind) {
  const uint8_t *end;
  if (is_digit(*at)) {
    end = skip_digits(at);
    *kind = *end == '.' && is_digit(end[1]) ? TML_JSON_REAL : TML_JSON_INTEGER;
    return *kind == TML_JSON_REAL ? skip_digits(end + 1) : end;
  }
  if (*at == '"' && *(end = skip_letters(at + 1)) == '"') {
    *kind = TML_JSON_PLAIN;
    return end + 1;
  }
  tml_json_kind other;
  end = skip_other_scalar(at, &other);
  *kind = other;
  return end;
}

static inline const uint8_t *skip_blank(const uint8_t *at) {
  while (TML_UNLIKELY(*at == ' '))
    at++;
  return at;
}

/* From the end of a value to the quote of the next key, or to the closing bracket. */
static inline const uint8_t *skip_comma(const uint8_t *at) {
  if (TML_LIKELY(starts_with_pair(at, ',', '"')))
    return at + 1;
  return *at == '}' ? at : starts_with_pair(at, ',', ' ') && at[2] == '"' ? at + 2 : NULL;
}

static inline const uint8_t *skip_object(const uint8_t *at) {
  for (at++; *at == '"';) {
    tml_json_kind kind;
    at = skip_letters(at + 1);
    if (!starts_with_pair(at, '"', ':') || !(at = skip_scalar(skip_blank(at + 2), &kind)) ||
        !(at = skip_comma(at)))
      return NULL;
  }
  return *at == '}' ? at + 1 : NULL;
}

/* Both skip a key from its opening quote to past its colon, and leave it in `guess`. */
static const uint8_t *learn_key(const uint8_t *at, tml_json_key *guess) {
  const uint8_t *quote = skip_letters(at + 1), *cursor = at;
  if (!starts_with_pair(quote, '"', ':'))
    return NULL;
  size_t size = (size_t)(quote + 1 - at);
  *guess = (tml_json_key){.field = tml_json_lex_key(&cursor)};
  if (size <= 8) {
    guess->size = (uint32_t)size;
    guess->mask = tml_mask(8 * guess->size);
    guess->word = tml_load_le(at + 1, 8) & guess->mask;
  }
  return quote + 2;
}

static inline const uint8_t *skip_key(const uint8_t *at, tml_json_key *guess) {
  return TML_LIKELY(guess->size && (tml_load_le(at + 1, 8) & guess->mask) == guess->word)
             ? at + 1 + guess->size
             : learn_key(at, guess);
}

const uint8_t *tml_json_take_plain_members(const uint8_t *at, tml_json_keys *keys,
                                           tml_json_fields *fields) {
  for (tml_json_key *key = &keys->first; *at == '"'; key = &keys->after[key->field]) {
    const uint8_t *start = skip_key(at, key), *end, *next;
    if (!start)
      break;
    start = skip_blank(start);
    tml_json_field field = key->field;
    tml_json_kind kind = TML_JSON_OBJECT;
    end = *start != '{'                  ? skip_scalar(start, &kind)
          : tml_json_part(fields, field) ? NULL
                                         : skip_object(start);
    if (!end || !(next = skip_comma(end)))
      break;
    if (field == TML_JSON_UNKNOWN_FIELD) {
      fields->unknown_count++;
    } else {
      fields->values[field] = (tml_json_token){kind, {start, (size_t)(end - start)}};
      fields->present |= UINT32_C(1) << field;
    }
    at = next;
  }
  return at;
}
