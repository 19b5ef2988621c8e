/* A round trip survives a swapped field or a wrong byte order. A dump that someone has read does
 * not. */
#include "runtime/testing/stored_traces.h"

#include "runtime/file.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#define DUMP_ENDING ".dump"

static struct {
  const tml_format *format;
  tml_arena arena;
  const char **paths;
  size_t count, capacity;
} stored;

static const char *joined(const char *a, const char *b, const char *c) {
  size_t size = strlen(a) + strlen(b) + strlen(c) + 1;
  char *text = tml_arena_alloc(&stored.arena, size, 1);
  if (!text)
    abort();
  snprintf(text, size, "%s%s%s", a, b, c);
  return text;
}

static tml_status require_same_bytes(tml_file *file, tml_error *error) {
  tml_sink again = {0};
  tml_any record;
  tml_status status;
  while ((status = tml_file_next(file, &record, error)) == TML_OK) {
    again.size = 0;
    status = tml_put_record(&again, file->format->file, &file->params, &record, error);
    if (status == TML_OK && !tml_bytes_equal(tml_sink_bytes(&again), file->wire))
      status = tml_fail(error, TML_INVALID, tml_source_offset(file->source) - file->wire.size,
                        "the record encodes to other bytes");
    if (status != TML_OK)
      break;
  }
  tml_sink_free(&again);
  return status == TML_END ? TML_OK : status;
}

/* Round-trips the trace, or with a `dump` prints it there. */
static void read_trace(const char *path, FILE *dump) {
  FILE *input = fopen(path, "rb");
  ck_assert_msg(input, "%s: cannot open: %s", path, strerror(errno));
  tml_source source = tml_source_of_file(input);
  tml_sink text = tml_sink_of_file(dump);
  tml_file file;
  tml_error error;
  tml_status status = tml_file_open(&file, stored.format, &source, 0, &error);
  if (status == TML_OK)
    status = dump ? tml_file_dump(&file, &text, &error) : require_same_bytes(&file, &error);
  if (status == TML_OK && dump)
    status = tml_sink_flush(&text, &error);
  tml_sink_free(&text);
  tml_source_free(&source);
  fclose(input);
  char message[1024];
  if (status != TML_OK) {
    tml_error_describe(&error, path, message, sizeof message);
    ck_abort_msg("%s", message);
  }
}

/* An empty statement at the end of the text. */
static tml_bytes next_statement(tml_parser *parser, const char *name) {
  tml_error error;
  tml_status status = tml_parser_next(parser, &error);
  if (status != TML_OK && status != TML_END)
    ck_abort_msg("%s: %s", name, error.message);
  return status == TML_OK ? tml_sink_bytes(&parser->statement) : tml_bytes_of("", 0);
}

/* Takes a line off a statement, without the space around it. Skips empty ones, which are comments.
 */
static tml_bytes take_line(tml_bytes *text) {
  size_t start = 0;
  while (start < text->size && text->data[start] <= ' ')
    start++;
  size_t end = start;
  while (end < text->size && text->data[end] != '\n')
    end++;
  tml_bytes line = tml_bytes_of(text->data + start, end - start);
  *text = tml_bytes_of(text->data + end, text->size - end);
  while (line.size && line.data[line.size - 1] <= ' ')
    line.size--;
  return line;
}

static int shown_size(tml_bytes line) {
  return line.size < 300 ? (int)line.size : 300;
}

/* The parser reads both, so the stored one may have comments, and another system's line ends. */
static void expect_same_text(FILE *got, FILE *wanted, const char *name) {
  tml_source sources[] = {tml_source_of_file(got), tml_source_of_file(wanted)};
  tml_parser parsers[] = {tml_parser_of(&sources[0]), tml_parser_of(&sources[1])};
  char message[1024] = "";
  for (bool has_more = true; has_more && !*message;) {
    tml_bytes a = next_statement(&parsers[0], name), b = next_statement(&parsers[1], name);
    has_more = a.size || b.size;
    while ((a.size || b.size) && !*message) {
      tml_bytes now = take_line(&a), before = take_line(&b);
      if (!tml_bytes_equal(now, before))
        snprintf(message, sizeof message,
                 "%.300s:%" PRIu64
                 ": the trace now reads differently\n  stored: %.*s\n  now:    %.*s",
                 name, parsers[1].line, shown_size(before), (const char *)before.data,
                 shown_size(now), (const char *)now.data);
    }
  }
  for (size_t i = 0; i < 2; i++) {
    tml_parser_free(&parsers[i]);
    tml_source_free(&sources[i]);
  }
  ck_assert_msg(!*message, "%s", message);
}

START_TEST(round_trips_and_gives_its_stored_dump) {
  const char *path = stored.paths[_i], *name = joined(path, DUMP_ENDING, "");
  read_trace(path, NULL);
  FILE *wanted = fopen(name, "rb");
  ck_assert_msg(wanted, "%s: cannot open: %s; --record writes it", name, strerror(errno));
  FILE *got = tmpfile();
  ck_assert_msg(got, "cannot make a temporary file: %s", strerror(errno));
  read_trace(path, got);
  rewind(got);
  expect_same_text(got, wanted, name);
  fclose(got);
  fclose(wanted);
}
END_TEST

START_TEST(round_trips_and_has_its_dump_recorded) {
  const char *path = stored.paths[_i], *name = joined(path, DUMP_ENDING, "");
  read_trace(path, NULL);
  FILE *dump = fopen(name, "wb");
  ck_assert_msg(dump, "%s: cannot create: %s", name, strerror(errno));
  read_trace(path, dump);
  ck_assert_msg(fclose(dump) == 0, "%s: cannot write: %s", name, strerror(errno));
}
END_TEST

static bool is_trace(const char *path, const char *name) {
  struct stat facts;
  const char *ending = strrchr(name, '.');
  return name[0] != '.' && !(ending && strcmp(ending, DUMP_ENDING) == 0) &&
         !(stat(path, &facts) == 0 && S_ISDIR(facts.st_mode));
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool refuse_folder(const char *folder, const char *cause) {
  fprintf(stderr, "%s: %s\n", folder, cause);
  return false;
}

bool tml_add_stored_trace_tests(Suite *suite, const tml_format *format, const char *folder,
                                bool records) {
  if (!format->file)
    return refuse_folder(folder, "the spec has no `file`, so it does not say what a trace is");
  DIR *entries = opendir(folder);
  if (!entries)
    return refuse_folder(folder, strerror(errno));
  size_t first = stored.count;
  for (const struct dirent *entry; (entry = readdir(entries)) != NULL;) {
    const char *path = joined(folder, "/", entry->d_name);
    if (!TML_RESERVE(stored.paths, stored.capacity, stored.count + 1))
      abort();
    if (is_trace(path, entry->d_name))
      stored.paths[stored.count++] = path;
  }
  closedir(entries);
  if (stored.count == first)
    return refuse_folder(folder, "the folder holds no trace");
  qsort((void *)(stored.paths + first), stored.count - first, sizeof *stored.paths, compare_paths);
  stored.format = format;
  TCase *tests = tcase_create("stored traces");
  tcase_set_timeout(tests, 0);
  tcase_add_loop_test(tests,
                      records ? round_trips_and_has_its_dump_recorded
                              : round_trips_and_gives_its_stored_dump,
                      (int)first, (int)stored.count);
  suite_add_tcase(suite, tests);
  return true;
}

void tml_forget_stored_traces(void) {
  free((void *)stored.paths);
  tml_arena_free(&stored.arena);
  memset(&stored, 0, sizeof stored);
}
