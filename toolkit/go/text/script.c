/* A script of Go events. The runtime's parser cuts it into statements: an event's line, or the
 * heading of one of its stacks with the frames indented below it. */
#include "toolkit/go/script.h"

#include "runtime/text.h"
#include "toolkit/go/text/script_line.h"

typedef struct script_reader {
  tml_parser parser;
  tml_arena arena;    /* Of the event. */
  tml_go_event event; /* It is written once all its stacks are read. */
  uint64_t line;      /* Of the event, or 0 if there is none. */
  tml_error *error;
} script_reader;

/* The lines below a statement's first. */
typedef struct frame_lines {
  tml_bytes rest;
  uint64_t number; /* Of the last one taken. */
} frame_lines;

static tml_status refuse_line(script_reader *script, uint64_t line, const char *message) {
  tml_fail(script->error, TML_INVALID, 0, "%s", message);
  script->error->line = line;
  script->error->column = 1;
  return TML_INVALID;
}

/* Takes the next line that is not blank, without its indent. It is empty if there is none. */
static tml_bytes take_frame_line(frame_lines *lines) {
  tml_bytes line = {0};
  while (lines->rest.size && !line.size) {
    const uint8_t *start = lines->rest.data, *feed = memchr(start, '\n', lines->rest.size);
    lines->rest = tml_bytes_of(feed + 1, lines->rest.size - (size_t)(feed + 1 - start));
    lines->number++;
    start += strspn((const char *)start, " \t");
    line = tml_bytes_of(start, (size_t)(feed - start));
  }
  return line;
}

/* Reads "TEXT", `separator` and a number. The text may hold the separator too. */
static bool split_frame_line(tml_bytes line, tml_bytes separator, unsigned base, tml_string *text,
                             uint64_t *number) {
  for (size_t at = line.size; at-- > 0;) {
    if (!tml_starts_with(tml_bytes_of(line.data + at, line.size - at), separator))
      continue;
    *text = tml_string_of(tml_bytes_of(line.data, at));
    at += separator.size;
    return tml_go_parse_digits(tml_bytes_of(line.data + at, line.size - at), base, number);
  }
  return false;
}

static tml_status read_frame(script_reader *script, tml_bytes line, frame_lines *lines,
                             tml_call *frame) {
  if (!split_frame_line(line, TML_TEXT("@ 0x"), 16, &frame->function, &frame->pc))
    return refuse_line(script, lines->number, "expected FUNCTION @ 0xPC");
  tml_bytes *function = &frame->function.text;
  function->size -= function->size && function->data[function->size - 1] == ' ';
  if (!split_frame_line(take_frame_line(lines), TML_TEXT(":"), 10, &frame->file, &frame->line))
    return refuse_line(script, lines->number, "expected FILE:LINE on the line after a function");
  return tml_arena_copy(&script->arena, function) &&
                 tml_arena_copy(&script->arena, &frame->file.text)
             ? TML_OK
             : tml_fail_no_memory(script->error);
}

static tml_status read_stack(script_reader *script, tml_calls *stack) {
  const tml_parser *parser = &script->parser;
  if (stack->frames)
    return refuse_line(script, parser->line, "the event has this stack already");
  tml_call *frames = tml_arena_alloc(&script->arena, TML_GO_WRITER_MAX_FRAMES, sizeof *frames);
  if (!frames)
    return tml_fail_no_memory(script->error);
  stack->frames = frames;

  frame_lines lines = {tml_sink_bytes(&parser->statement), parser->line - 1};
  (void)take_frame_line(&lines);
  for (tml_bytes line; (line = take_frame_line(&lines)).size;) {
    if (stack->count == TML_GO_WRITER_MAX_FRAMES)
      return refuse_line(script, lines.number, "the stack has more frames than Go's limit of 128");
    tml_status status = read_frame(script, line, &lines, &frames[stack->count++]);
    if (status != TML_OK)
      return status;
  }
  return TML_OK;
}

static tml_status read_event_line(script_reader *script) {
  const tml_parser *parser = &script->parser;
  script->line = parser->line;
  tml_arena_clear(&script->arena);
  tml_status status =
      tml_go_parse_event(parser->statement.data, &script->arena, &script->event, script->error);
  if (status == TML_INVALID)
    script->error->line = parser->line;
  if (status != TML_OK || !parser->has_more_lines)
    return status;
  frame_lines lines = {tml_sink_bytes(&parser->statement), parser->line - 1};
  (void)take_frame_line(&lines);
  (void)take_frame_line(&lines);
  return refuse_line(script, lines.number,
                     "only frames are indented, below a line Stack= or TransitionStack=");
}

/* Where the record has one stack for both, the script need give only one. */
static void share_stack(tml_go_event *event) {
  if (event->kind != TML_GO_GOROUTINE_TRANSITION ||
      !event->stack.count == !event->goroutine_transition.stack.count)
    return;
  tml_go_event shared = *event;
  shared.stack = shared.goroutine_transition.stack =
      event->stack.count ? event->stack : event->goroutine_transition.stack;
  uint32_t version = tml_go_newest_version();
  tml_error ignored;
  if (tml_go_event_check(&shared, version, &ignored) == TML_OK &&
      tml_go_event_check(event, version, &ignored) != TML_OK)
    *event = shared;
}

static tml_status write_scripted_event(script_reader *script, tml_go_writer *writer) {
  share_stack(&script->event);
  tml_status status =
      script->line ? tml_go_writer_add(writer, &script->event, script->error) : TML_OK;
  if (status == TML_INVALID) {
    script->error->line = script->line;
    script->error->column = 1;
  }
  return status;
}

static tml_status read_statement(script_reader *script, tml_go_writer *writer) {
  tml_bytes first = script->parser.first_line;
  tml_go_event *event = &script->event;
  if (tml_bytes_equal(first, TML_TEXT("Stack=")))
    return script->line ? read_stack(script, &event->stack)
                        : refuse_line(script, script->parser.line, "a stack follows its event");
  if (tml_bytes_equal(first, TML_TEXT("TransitionStack=")))
    return event->kind == TML_GO_GOROUTINE_TRANSITION
               ? read_stack(script, &event->goroutine_transition.stack)
               : refuse_line(script, script->parser.line,
                             "this stack follows a goroutine's StateTransition");
  tml_status status = write_scripted_event(script, writer);
  return status == TML_OK ? read_event_line(script) : status;
}

tml_status tml_go_script_write(tml_source *text, tml_go_writer *writer, tml_error *error) {
  script_reader script = {.parser = tml_parser_of(text), .error = error};
  tml_status status;
  do
    status = tml_parser_next(&script.parser, error);
  while (status == TML_OK && (status = read_statement(&script, writer)) == TML_OK);
  if (status == TML_END)
    status = script.line ? write_scripted_event(&script, writer)
                         : refuse_line(&script, 1, "the script holds no event");
  tml_parser_free(&script.parser);
  tml_arena_free(&script.arena);
  return status;
}
