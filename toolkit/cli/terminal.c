/* Notes and progress. */
#include "toolkit/cli/terminal.h"

#include "toolkit/base/escape.h"
#include "toolkit/cli/job.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DELAY_MS = 1000, REDRAW_MS = 200 };

static int64_t next_draw_ms;
static bool is_drawn;

static int64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool starts_drawing(void) {
  if (now_ms() < next_draw_ms)
    return false;
  next_draw_ms = now_ms() + REDRAW_MS;
  fputs("\r\033[K", stderr);
  return is_drawn = true;
}

static void draw_progress(void *context, uint64_t done, uint64_t total) {
  (void)context;
  if (!starts_drawing())
    return;
  fprintf(stderr, "read %" PRIu64 " MB", done / 1000000);
  if (total)
    fprintf(stderr, " of %" PRIu64, total / 1000000);
}

void cli_watch_progress(tml_input *input) {
  next_draw_ms = now_ms() + FIRST_DELAY_MS;
  if (isatty(STDERR_FILENO))
    tml_input_watch(input, draw_progress, NULL);
}

static void draw_waiting(void *context, const char *activity) {
  static int64_t start_ms;
  (void)context;
  start_ms = start_ms ? start_ms : now_ms();
  if (now_ms() - start_ms >= FIRST_DELAY_MS && isatty(STDERR_FILENO) && starts_drawing())
    fprintf(stderr, "%s: %" PRId64 " s", activity, (now_ms() - start_ms) / 1000);
}

static void show_note(void *context, const char *text) {
  (void)context;
  cli_note("%s", text);
}

const tml_listener cli_listener = {.note = show_note, .waiting = draw_waiting};

void cli_hide_progress(void) {
  if (is_drawn)
    fputs("\r\033[K", stderr);
  is_drawn = false;
}

/* The sink's buffer is on the stack and never fills, so a note works when memory has run out. */
void cli_note(const char *format, ...) {
  char text[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);

  uint8_t escaped[4 * sizeof text + 256];
  tml_sink line = {.data = escaped, .capacity = sizeof escaped};
  tml_put_printable(&line, tml_text(text));
  cli_hide_progress();
  fprintf(stderr, "tracemill: %.*s\n", (int)line.size, (const char *)escaped);
}
