/* The importer has accepted the metadata, so redacting it takes its tokens, and not its grammar. */
#include "toolkit/ctf/metadata.h"

#include "toolkit/engine/redact/scrubber.h"

/* Where a packet's header has its two sizes in bits, and how long it is. */
enum { CONTENT_SIZE_AT = 24, PACKET_SIZE_AT = 28, HEADER_SIZE = 37 };

bool tml_ctf_is_packed(tml_bytes start) {
  return tml_starts_with(start, TML_TEXT("\x57\x1d\xd1\x75")) ||
         tml_starts_with(start, TML_TEXT("\x75\xd1\x1d\x57"));
}

static size_t size_at(tml_bytes packet, size_t at) {
  uint32_t bits = (uint32_t)tml_load_le(packet.data + at, 4);
  size_t size = (packet.data[0] == 0x57 ? bits : __builtin_bswap32(bits)) / 8;
  return size < HEADER_SIZE ? HEADER_SIZE : size > packet.size ? packet.size : size;
}

static void unpack(tml_bytes rest, tml_sink *text) {
  while (rest.size >= HEADER_SIZE) {
    size_t size = size_at(rest, PACKET_SIZE_AT);
    tml_put(text,
            tml_bytes_of(rest.data + HEADER_SIZE, size_at(rest, CONTENT_SIZE_AT) - HEADER_SIZE));
    rest = tml_bytes_of(rest.data + size, rest.size - size);
  }
}

static bool is_in_word(uint8_t byte) {
  return byte == '_' || (byte >= '0' && byte <= '9') ||
         ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

static bool is_comment(tml_bytes text) {
  return tml_starts_with(text, TML_TEXT("/*")) || tml_starts_with(text, TML_TEXT("//"));
}

/* Takes a comment, a string, a word, or else one byte. */
static tml_bytes take_token(tml_bytes *rest) {
  const uint8_t *text = rest->data;
  size_t size = 1;
  if (is_comment(*rest)) {
    tml_bytes end = text[1] == '*' ? TML_TEXT("*/") : TML_TEXT("\n");
    for (size = 2; size < rest->size; size++)
      if (tml_starts_with(tml_bytes_of(text + size, rest->size - size), end))
        break;
    size += text[1] == '*' ? end.size : 0;
  } else if (text[0] == '"' || text[0] == '\'') {
    while (size < rest->size && text[size] != text[0])
      size += text[size] == '\\' ? 2 : 1;
    size++;
  } else {
    while (is_in_word(text[0]) && size < rest->size && is_in_word(text[size]))
      size++;
  }
  size = size < rest->size ? size : rest->size;
  *rest = tml_bytes_of(text + size, rest->size - size);
  return tml_bytes_of(text, size);
}

/* The first row that matches an entry of an outermost block says what its value holds. Readers need
 * the tracer's name and version, to allow for its faults. */
static const struct {
  const char *block, *key_start;
  tml_holds holds;
} entries[] = {
    {"env", "tracer_", TML_HOLDS_LABEL},
    {"env", "domain", TML_HOLDS_LABEL},
    {"env", "procname", TML_HOLDS_COMMAND},
    {"env", "trace_name", TML_HOLDS_USER},
    {"env", "trace_creation_datetime", TML_HOLDS_CLOCK},
    {"env", "barectf_gen_date", TML_HOLDS_CLOCK},
    {"env", "", TML_HOLDS_HOST},
    {"clock", "offset", TML_HOLDS_CLOCK},
    {"clock", "uuid", TML_HOLDS_HOST}, /* LTTng's is the machine's boot id. */
    {"event", "model", TML_HOLDS_PATH},
    {"callsite", "func", TML_HOLDS_SYMBOL},
    {"callsite", "file", TML_HOLDS_PATH},
};

static tml_holds holds_of(tml_bytes block, tml_bytes key) {
  for (size_t i = 0; i < TML_COUNT(entries); i++)
    if (tml_bytes_equal(block, tml_text(entries[i].block)) &&
        tml_starts_with(key, tml_text(entries[i].key_start)))
      return entries[i].holds;
  return TML_HOLDS_LABEL;
}

/* A number of `env` may be an array's length, and stays as the numbers of events do. */
static void put_value(tml_scrubber *scrubber, tml_bytes block, tml_bytes key, tml_bytes value) {
  bool is_number = value.data[0] >= '0' && value.data[0] <= '9';
  tml_holds holds = holds_of(block, key);
  if (holds == TML_HOLDS_LABEL || (is_number && holds != TML_HOLDS_CLOCK) ||
      !tml_scrubber_hides(scrubber, holds, 0))
    tml_put(scrubber->out, value);
  else if (is_number)
    tml_put_char(scrubber->out, '0');
  else if (tml_bytes_equal(key, TML_TEXT("uuid")))
    tml_put_text(scrubber->out, "\"00000000-0000-0000-0000-000000000000\"");
  else if (holds == TML_HOLDS_CLOCK)
    tml_put_text(scrubber->out, "\"\"");
  else
    tml_put_quoted(scrubber->out,
                   tml_scrubber_text(scrubber, holds,
                                     is_in_word(value.data[0]) || value.size < 2
                                         ? value
                                         : tml_bytes_of(value.data + 1, value.size - 2)));
}

static void redact_text(tml_scrubber *scrubber, tml_bytes rest) {
  tml_bytes block = {0}, key = {0};
  size_t depth = 0;
  bool is_value = false;
  tml_put_text(scrubber->out, "/* CTF 1.8 */\n");
  while (rest.size) {
    tml_bytes token = take_token(&rest);
    uint8_t first = token.data[0];
    bool is_operand = is_in_word(first) || first == '"' || first == '\'';
    if (is_comment(token) || !first || first > '~')
      tml_put_char(scrubber->out, ' ');
    else if (is_operand && is_value && depth == 1)
      put_value(scrubber, block, key, token);
    else
      tml_put(scrubber->out, token);

    if (is_operand && depth == 0)
      block = token;
    else if (is_operand && !key.size)
      key = token;
    if (first == '{' || first == ';')
      key.size = 0;
    depth += first == '{' ? 1 : 0;
    depth -= first == '}' && depth ? 1 : 0;
    is_value = first == '=' || (is_value && first != ';');
  }
}

static tml_status redact(tml_bytes bytes, tml_redactor *redactor, tml_sink *out, tml_error *error) {
  tml_sink text = {0};
  if (tml_ctf_is_packed(bytes))
    unpack(bytes, &text);
  else
    tml_put(&text, bytes);
  tml_scrubber scrubber = {.redactor = redactor, .out = out, .error = error};
  redact_text(&scrubber, tml_sink_bytes(&text));
  tml_status status = tml_sink_check(&text, error);
  if (status == TML_OK)
    status = tml_scrubber_check(&scrubber);
  tml_arena_free(&scrubber.arena);
  tml_sink_free(&text);
  return status;
}

tml_status tml_ctf_copy_metadata(const char *path, tml_redactor *redactor, tml_sink *out,
                                 tml_error *error) {
  tml_input *input;
  tml_status status = tml_input_open(path, &input, error);
  if (status == TML_OK)
    status = tml_source_need(tml_input_source(input), TML_MAX_RECORD, error);
  if (status == TML_OK)
    status = tml_fail(error, TML_INVALID, 0, "it is too large for metadata");
  if (status == TML_END || status == TML_TRUNCATED) {
    tml_bytes bytes = tml_source_window(tml_input_source(input));
    if (!redactor)
      tml_put(out, bytes);
    status = redactor ? redact(bytes, redactor, out, error) : TML_OK;
  }
  tml_input_close(input);
  return status;
}
