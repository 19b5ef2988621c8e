/* The main function and the helpers of the hand-written test programs. */
#include "tests/support/support.h"

#include "runtime/memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>

static TCase *tests;
static tml_arena kept;
static char *folder;

static void clean_up(void) {
  if (folder)
    ck_assert_int_eq(system(text_of("rm -rf '%s'", folder)), 0);
  folder = NULL;
  tml_arena_free(&kept);
}

void register_test(const TTest *test, int count) {
  if (!tests)
    tests = tcase_create("all");
  tcase_add_loop_test(tests, test, 0, count);
}

void assert_bytes(tml_bytes got, tml_bytes wanted, const char *file, int line) {
  size_t same = 0;
  while (same < got.size && same < wanted.size && got.data[same] == wanted.data[same])
    same++;
  if (same == got.size && same == wanted.size)
    return;
  size_t from = same > 40 ? same - 40 : 0;
  tml_sink shown = {0};
  tml_put_quoted(&shown,
                 tml_bytes_of(got.data + from, got.size - from < 120 ? got.size - from : 120));
  tml_put_text(&shown, "\nwanted ");
  tml_put_quoted(&shown, tml_bytes_of(wanted.data + from,
                                      wanted.size - from < 120 ? wanted.size - from : 120));
  ck_abort_msg("%s:%d: byte %zu differs:\n   got %s", file, line, same,
               (const char *)keep_sink(&shown).data);
}

tml_bytes keep_sink(tml_sink *sink) {
  tml_bytes bytes = tml_sink_bytes(sink);
  if (sink->failure || !tml_arena_copy(&kept, &bytes))
    ck_abort_msg("out of memory");
  tml_sink_free(sink);
  return bytes;
}

tml_bytes read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  ck_assert_msg(file, "cannot open %s", path);
  tml_sink all = {0};
  for (uint8_t *room; !feof(file) && !ferror(file) && (room = tml_sink_room(&all, 65536)) != NULL;)
    all.size += fread(room, 1, 65536, file);
  ck_assert(!ferror(file));
  fclose(file);
  return keep_sink(&all);
}

static char *format_text(const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *text = tml_arena_alloc(&kept, size, 1);
  vsnprintf(text, size, format, arguments);
  return text;
}

const char *text_of(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = format_text(format, arguments);
  va_end(arguments);
  return text;
}

const char *scratch(const char *name) {
  if (!folder) {
    folder = mkdtemp(
        (char *)text_of("%s/tracemill-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp"));
    ck_assert_ptr_nonnull(folder);
    setenv("T", folder, 1);
  }
  return text_of("%s/%s", folder, name);
}

const char *write_scratch(const char *name, tml_bytes bytes) {
  FILE *file = fopen(scratch(name), "wb");
  ck_assert_ptr_nonnull(file);
  ck_assert(!bytes.size || fwrite(bytes.data, 1, bytes.size, file) == bytes.size);
  ck_assert_int_eq(fclose(file), 0);
  return scratch(name);
}

static outcome run_command(const char *command) {
  setenv("TEST_COMMAND", command, 1);
  int status = system(text_of("exec bash -o pipefail -c \"$TEST_COMMAND\" >'%s' 2>'%s' </dev/null",
                              scratch(".out"), scratch(".err")));
  outcome result = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                    read_file(scratch(".out")), NULL,
                    (const char *)read_file(scratch(".err")).data};
  result.text = (const char *)result.out.data;
  ck_assert_msg(!strstr(result.errors, "Sanitizer") && !strstr(result.errors, "runtime error:"),
                "%s: %.2000s", command, result.errors);
  return result;
}

outcome shell(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *command = format_text(format, arguments);
  va_end(arguments);
  return run_command(command);
}

outcome shell_ok(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *command = format_text(format, arguments);
  va_end(arguments);
  outcome result = run_command(command);
  ck_assert_msg(result.code == 0, "%.1000s: exit code %d: %.2000s", command, result.code,
                result.errors);
  return result;
}

uint64_t next_random(uint64_t *state) {
  uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
  value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
  value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
  return value ^ value >> 32;
}

int main(int argc, char **argv) {
  Suite *suite = suite_create(argc > 0 ? argv[0] : "tests");
  tcase_add_checked_fixture(tests, NULL, clean_up);
  tcase_set_timeout(tests, 300); /* Catches a hang. It measures nothing. */
  suite_add_tcase(suite, tests);
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed != 0;
}
