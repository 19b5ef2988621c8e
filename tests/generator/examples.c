/* Runs the examples in the comments of one spec of specs/, against the codec generated from it.
 * Their bytes were worked out from the spec language's definition, not taken from the generator.
 *
 *   --> TEXT | HEX     each gives the other
 *   --= TEXT | HEX     the text gives the bytes
 *   --! HEX | WORDS    the bytes are refused with these words
 *   --? TEXT | WORDS   the text is refused with these words
 *   --@ VERSION N...   the params from here on; all but the version are u64 */
#include "runtime/text.h"

#include <ctype.h>
#include <stdlib.h>

extern const tml_type tml_t_record_type;

static tml_any params;

static void set_params(char *words) {
  params = (tml_any){.which = (uint32_t)strtoul(words, &words, 10)};
  for (uint16_t offset = 8; *words; offset += 8)
    tml_set(&params, (tml_slot){offset, 8}, strtoull(words, &words, 10));
}

static void put_hex_bytes(tml_sink *bytes, const char *hex) {
  for (; *hex; hex++) {
    if (isxdigit((unsigned char)*hex)) {
      tml_put_char(bytes, (char)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16));
      hex++;
    }
  }
}

/* In an example, \n\t outside quotes stands for a line break and an indent. */
static void put_statement(tml_sink *text, const char *line) {
  for (const char *joint; (joint = strstr(line, "\\n\\t")) != NULL; line = joint + 4)
    tml_put_format(text, "%.*s\n\t", (int)(joint - line), line);
  tml_put_format(text, "%s\n", line);
}

static tml_status assemble(tml_bytes text, tml_sink *bytes, tml_error *error) {
  tml_source source = tml_source_of_bytes(text);
  tml_parser parser = tml_parser_of(&source);
  tml_any record;
  tml_status status = tml_parser_next(&parser, error);
  if (status == TML_OK)
    status = tml_parser_read(&parser, &tml_t_record_type, &params, &record, error);
  if (status == TML_OK)
    tml_follow_order(&tml_t_record_type, &params, &record);
  if (status == TML_OK)
    status = tml_put_record(bytes, &tml_t_record_type, &params, &record, error);
  tml_parser_free(&parser);
  return status;
}

static tml_status dump(tml_bytes bytes, tml_sink *text, tml_error *error) {
  tml_source source = tml_source_of_bytes(bytes);
  tml_any record;
  tml_bytes wire;
  tml_status status;
  while ((status = tml_source_decode(&source, &tml_t_record_type, &params, &record, &wire,
                                     error)) == TML_OK) {
    tml_follow_order(&tml_t_record_type, &params, &record);
    tml_print(text, &tml_t_record_type, &params, &record);
  }
  return status == TML_END ? TML_OK : status;
}

static bool holds(char kind, const char *left, const char *right, char *said, size_t size) {
  tml_sink text = {0}, bytes = {0}, made = {0}, printed = {0};
  tml_error error = {0};
  put_statement(&text, left);
  put_hex_bytes(&bytes, kind == '!' ? left : kind == '?' ? "" : right);
  tml_status status = kind == '!' ? TML_OK : assemble(tml_sink_bytes(&text), &made, &error);
  if (status == TML_OK && (kind == '!' || kind == '>'))
    status = dump(tml_sink_bytes(&bytes), &printed, &error);

  if (status != TML_OK)
    tml_error_describe(&error, "", said, size);
  else
    snprintf(said, size, "%zu bytes and %.*s", made.size, (int)printed.size,
             printed.size ? (const char *)printed.data : "");
  bool ok =
      kind == '!' || kind == '?'
          ? status != TML_OK && strstr(said, right)
          : status == TML_OK && tml_bytes_equal(tml_sink_bytes(&made), tml_sink_bytes(&bytes)) &&
                (kind == '=' || tml_bytes_equal(tml_sink_bytes(&printed), tml_sink_bytes(&text)));
  tml_sink *sinks[] = {&text, &bytes, &made, &printed};
  for (size_t i = 0; i < TML_COUNT(sinks); i++)
    tml_sink_free(sinks[i]);
  return ok;
}

int main(int argc, char **argv) {
  FILE *spec = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (!spec)
    return 2;
  int examples = 0, failures = 0;
  char line[512], said[1024];
  for (int number = 1; fgets(line, sizeof line, spec); number++) {
    line[strcspn(line, "\n")] = 0;
    char *bar = strstr(line, " | ");
    if (strncmp(line, "--@ ", 4) == 0) {
      set_params(line + 4);
    } else if (bar && strncmp(line, "--", 2) == 0) {
      *bar = 0;
      examples++;
      if (!holds(line[2], line + 4, bar + 3, said, sizeof said)) {
        printf("%s:%d: got %s\n", argv[1], number, said);
        failures++;
      }
    }
  }
  fclose(spec);
  return failures || !examples;
}
