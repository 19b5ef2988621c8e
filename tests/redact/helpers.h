/* What the tests of redaction share. */
#ifndef TESTS_REDACT_HELPERS_H
#define TESTS_REDACT_HELPERS_H

#include "tests/support/support.h"

#include <stdlib.h>

#define GO_FIXTURES "tests/fixtures/go/"
#define KEEP_ALL "--keep user,symbol,path,address,command,host,clock,memory,payload,unknown"

#define ASSERT_LACKS(bytes, part) ck_assert_msg(!has_text(bytes, part), "\"%s\" is left", part)

static inline bool has_text(tml_bytes bytes, const char *part) {
  for (; bytes.size; bytes.data++, bytes.size--)
    if (tml_starts_with(bytes, tml_text(part)))
      return true;
  return false;
}

/* Assembles a dump as $T/in, and redacts that as $T/out with the map $T/map. Gives the new dump. */
static inline outcome redact_dump(const char *dump, const char *flags) {
  write_scratch("text", tml_text(dump));
  return shell_ok("tracemill assemble $T/text -o $T/in && "
                  "tracemill redact $T/in -o $T/out --map $T/map %s >$T/report && "
                  "tracemill dump $T/out",
                  flags);
}

/* The pseudonym, in $T/map, that starts with `prefix` and stands for `meaning`. */
static inline const char *pseudonym_of(const char *prefix, const char *meaning) {
  const char *map = (const char *)read_file(scratch("map")).data;
  const char *ending = text_of(" %s\n", meaning);
  for (const char *end = map; (end = strstr(end + 1, ending));) {
    const char *start = end;
    while (start[-1] != '\n')
      start--;
    if (strncmp(start, prefix, strlen(prefix)) == 0)
      return text_of("%.*s", (int)(end - start), start);
  }
  ck_abort_msg("the map has no %s for %s: %.1500s", prefix, meaning, map);
  return "";
}

/* The number after the first `name`, which follows the first `record`. */
static inline uint64_t number_in(const char *dump, const char *record, const char *name) {
  const char *at = strstr(dump, record);
  at = at ? strstr(at, name) : NULL;
  ck_assert_msg(at, "no %s with %s in: %.1500s", record, name, dump);
  return at ? strtoull(at + strlen(name), NULL, 0) : 0;
}

#endif
