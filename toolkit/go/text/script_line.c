/* One line of a script, as an event: its context, its kind, and then fields in any order. */
#include "toolkit/go/text/script_line.h"

#include "runtime/text/lexer.h"
#include "runtime/text/quote.h"

#include <stdio.h>

/* The first failure sticks: every later token is the line's end. */
typedef struct line_scanner {
  const uint8_t *line;
  tml_token token; /* The next. */
  tml_arena *arena;
  tml_status status;
  tml_error *error;
} line_scanner;

static void fail_at_token(line_scanner *in, const char *complaint, const char *subject) {
  if (in->status != TML_OK)
    return;
  in->status = tml_fail(in->error, TML_INVALID, 0, "%s%s", complaint, subject);
  in->error->column = (uint64_t)(in->token.text.data - in->line) + 1;
  in->token.kind = TML_TOKEN_LINE_END;
}

static void fail_for_memory(line_scanner *in) {
  in->status = tml_fail_no_memory(in->error);
  in->token.kind = TML_TOKEN_LINE_END;
}

static void skip_token(line_scanner *in) {
  if (in->status == TML_OK)
    in->token = tml_lex(in->token.text.data + in->token.text.size);
}

static bool accept_token(line_scanner *in, const char *text) {
  bool found = in->status == TML_OK && tml_bytes_equal(in->token.text, tml_text(text));
  if (found)
    skip_token(in);
  return found;
}

static void expect_token(line_scanner *in, const char *text) {
  if (!accept_token(in, text))
    fail_at_token(in, "expected ", text);
}

/* Values */

static uint64_t scan_number(line_scanner *in, uint64_t max) {
  uint64_t value = 0;
  if (in->token.kind != TML_TOKEN_DECIMAL)
    fail_at_token(in, "expected ", "a number");
  else if (!tml_go_parse_digits(in->token.text, 10, &value) || value > max)
    fail_at_token(in, "the number is ", "out of range");
  skip_token(in);
  return value;
}

/* Ids print as signed numbers, and none as -1. */
static tml_id scan_id(line_scanner *in) {
  if (in->token.kind != TML_TOKEN_DECIMAL || in->token.text.data[0] != '-')
    return tml_id_of(scan_number(in, UINT64_MAX));
  in->token.text = tml_bytes_of(in->token.text.data + 1, in->token.text.size - 1);
  return tml_id_of(0 - scan_number(in, UINT64_C(1) << 63));
}

/* With a NUL after it. */
static tml_bytes scan_string(line_scanner *in) {
  if (in->token.kind != TML_TOKEN_STRING) {
    fail_at_token(in, "expected ", "a string in double quotes, with Go's escapes");
    return TML_TEXT("");
  }
  tml_bytes body = tml_bytes_of(in->token.text.data + 1, in->token.text.size - 2);
  uint8_t *text = tml_arena_alloc(in->arena, body.size + 1, 1);
  size_t size = text ? tml_unquote(text, body) : SIZE_MAX;
  if (size == SIZE_MAX) {
    if (!text)
      fail_for_memory(in);
    fail_at_token(in, "an escape names ", "no character");
    return TML_TEXT("");
  }
  text[size] = 0;
  skip_token(in);
  return tml_bytes_of(text, size);
}

static tml_id scan_id_in_brackets(line_scanner *in) {
  expect_token(in, "(");
  tml_id id = scan_id(in);
  expect_token(in, ")");
  return id;
}

/* Value{Uint64(7)}, or plain 7. */
static tml_value scan_value(line_scanner *in) {
  if (!accept_token(in, "Value"))
    return (tml_value)TML_NUMBER_VALUE(scan_number(in, UINT64_MAX));
  expect_token(in, "{");
  expect_token(in, "Uint64");
  expect_token(in, "(");
  tml_value value = TML_NUMBER_VALUE(scan_number(in, UINT64_MAX));
  expect_token(in, ")");
  expect_token(in, "}");
  return value;
}

/* ["name"=VALUE ...] or [name=VALUE, ...] */
static void scan_attributes(line_scanner *in, tml_attribute *attributes) {
  expect_token(in, "[");
  for (size_t i = 0; in->status == TML_OK && !accept_token(in, "]"); i++) {
    tml_bytes name = tml_bytes_of(in->token.text.data, in->token.text.size - 1);
    if (i == TML_MAX_ATTRIBUTES || in->token.kind == TML_TOKEN_LINE_END) {
      expect_token(in, "]");
      return;
    }
    if (in->token.kind != TML_TOKEN_KEY) {
      name = scan_string(in);
      expect_token(in, "=");
    } else if (tml_arena_copy(in->arena, &name)) {
      skip_token(in);
    } else {
      fail_for_memory(in);
    }
    attributes[i] = (tml_attribute){(const char *)name.data, scan_value(in)};
    (void)accept_token(in, ",");
  }
}

/* Choices */

typedef enum script_choice {
  CHOICE_OF_KIND,
  CHOICE_OF_GOROUTINE_STATE,
  CHOICE_OF_PROC_STATE,
  CHOICE_OF_METRIC,
  CHOICE_OF_RANGE,
  CHOICE_OF_EXPERIMENTAL
} script_choice;

static const char *label_of_choice(script_choice choice, unsigned value) {
  switch (choice) {
  case CHOICE_OF_KIND:
    return tml_go_kind_label((tml_go_kind)value);
  case CHOICE_OF_GOROUTINE_STATE:
    return tml_go_goroutine_state_label((tml_go_goroutine_state)value);
  case CHOICE_OF_PROC_STATE:
    return tml_go_proc_state_label((tml_go_proc_state)value);
  case CHOICE_OF_METRIC:
    return tml_go_metric_name_label((tml_go_metric_name)value);
  case CHOICE_OF_RANGE:
    return tml_go_range_name_label((tml_go_range_name)value);
  default:
    return tml_go_experimental_name_label((tml_go_experimental_name)value);
  }
}

static void append_to_message(tml_error *error, const char *separator, const char *word) {
  size_t size = strlen(error->message);
  snprintf(error->message + size, sizeof error->message - size, "%s%s", separator, word);
}

/* The value whose label is `text`. Otherwise it fails at `token`, with a list of the labels. */
static unsigned choose_by_label(line_scanner *in, script_choice choice, tml_token token,
                                tml_bytes text) {
  const char *label;
  for (unsigned value = 1; (label = label_of_choice(choice, value)) != NULL; value++)
    if (tml_bytes_equal(text, tml_text(label)))
      return value;
  if (in->status != TML_OK)
    return 0;
  in->token = token;
  fail_at_token(in, "expected one of ", label_of_choice(choice, 1));
  for (unsigned value = 2; (label = label_of_choice(choice, value)) != NULL; value++)
    if (strcmp(label, label_of_choice(choice, value - 1)) != 0)
      append_to_message(in->error, ", ", label);
  return 0;
}

static unsigned scan_choice(line_scanner *in, script_choice choice) {
  tml_token token = in->token;
  if (token.kind == TML_TOKEN_STRING)
    return choose_by_label(in, choice, token, scan_string(in));
  skip_token(in);
  return choose_by_label(in, choice, token, token.text);
}

/* Fields */

static void scan_transition(line_scanner *in, tml_go_event *event) {
  bool is_proc = event->kind == TML_GO_PROC_TRANSITION;
  script_choice choice = is_proc ? CHOICE_OF_PROC_STATE : CHOICE_OF_GOROUTINE_STATE;
  tml_id id = scan_id(in);
  unsigned from = scan_choice(in, choice);
  if (!accept_token(in, "-") || !accept_token(in, ">"))
    fail_at_token(in, "expected ", "->");
  unsigned to = scan_choice(in, choice);
  if (is_proc) {
    event->proc_transition = (tml_go_proc_transition){id, from, to};
  } else {
    event->goroutine_transition.goroutine = id;
    event->goroutine_transition.from = from;
    event->goroutine_transition.to = to;
  }
}

/* Why the world stopped is in brackets after the name. */
static void scan_range_name(line_scanner *in, tml_go_range *range) {
  tml_token token = in->token;
  tml_bytes name = scan_string(in);
  tml_bytes stop = tml_text(tml_go_range_name_label(TML_GO_RANGE_STOP_THE_WORLD));
  if (tml_starts_with(name, stop) && name.size >= stop.size + 3 &&
      memcmp(name.data + stop.size, " (", 2) == 0 && name.data[name.size - 1] == ')') {
    range->reason.text = tml_bytes_of(name.data + stop.size + 2, name.size - stop.size - 3);
    name = stop;
  }
  range->name = choose_by_label(in, CHOICE_OF_RANGE, token, name);
}

static void scan_scope(line_scanner *in, tml_go_range *range) {
  if (accept_token(in, "Goroutine"))
    range->goroutine = scan_id_in_brackets(in);
  else if (accept_token(in, "Proc"))
    range->proc = scan_id_in_brackets(in);
  else if (!accept_token(in, "None"))
    fail_at_token(in, "expected ", "None, Goroutine(ID) or Proc(ID)");
}

static void scan_wall_time(line_scanner *in, tml_go_sync *sync) {
  in->token.text.size = strcspn((const char *)in->token.text.data, " \t\r\n");
  if (!tml_go_parse_wall_time(in->token.text, &sync->wall_seconds, &sync->wall_nanoseconds))
    fail_at_token(in, "expected a time such as ", "2025-01-31T23:59:59.5Z");
  skip_token(in);
}

typedef enum script_form {
  FORM_ID,
  FORM_TIME,
  FORM_NUMBER,
  FORM_PARENT,
  FORM_STRING,
  FORM_VALUE,
  FORM_ATTRIBUTES,
  FORM_GOROUTINE,
  FORM_METRIC_NAME,
  FORM_RANGE_NAME,
  FORM_EXPERIMENTAL_NAME,
  FORM_SCOPE,
  FORM_TRANSITION,
  FORM_NO_REASON,
  FORM_WALL_TIME
} script_form;

#define ONLY(kind) (1U << TML_GO_##kind)
#define RANGES (ONLY(RANGE_BEGIN) | ONLY(RANGE_ACTIVE) | ONLY(RANGE_END))
#define TASKS (ONLY(TASK_BEGIN) | ONLY(TASK_END))
#define REGIONS (ONLY(REGION_BEGIN) | ONLY(REGION_END))
#define MEMBER(name) offsetof(tml_go_event, name)

static const struct script_field {
  unsigned kinds;
  const char *key;
  script_form form;
  size_t offset;
  bool is_needed;
} script_fields[] = {
    {~0U, "M=", FORM_ID, MEMBER(thread), false},
    {~0U, "P=", FORM_ID, MEMBER(proc), false},
    {~0U, "G=", FORM_ID, MEMBER(goroutine), false},
    {~0U, "Time=", FORM_TIME, MEMBER(time), true},
    {ONLY(SYNC), "N=", FORM_NUMBER, MEMBER(sync.n), false},
    {ONLY(SYNC), "Trace=", FORM_TIME, MEMBER(sync.trace_time), false},
    {ONLY(SYNC), "Mono=", FORM_NUMBER, MEMBER(sync.mono), false},
    {ONLY(SYNC), "Wall=", FORM_WALL_TIME, MEMBER(sync), false},
    {ONLY(METRIC), "Name=", FORM_METRIC_NAME, MEMBER(metric.name), true},
    {ONLY(METRIC), "Value=", FORM_VALUE, MEMBER(metric.value), true},
    {ONLY(LABEL), "Label=", FORM_STRING, MEMBER(label.label), true},
    {ONLY(LABEL), "Resource=", FORM_GOROUTINE, MEMBER(label.goroutine), true},
    {RANGES, "Name=", FORM_RANGE_NAME, MEMBER(range), true},
    {RANGES, "Scope=", FORM_SCOPE, MEMBER(range), false},
    {ONLY(RANGE_END), "Attributes=", FORM_ATTRIBUTES, MEMBER(range.attributes), false},
    {TASKS, "ID=", FORM_NUMBER, MEMBER(task.id), true},
    {TASKS, "Parent=", FORM_PARENT, MEMBER(task.parent), false},
    {TASKS, "Type=", FORM_STRING, MEMBER(task.type), false},
    {REGIONS, "Task=", FORM_NUMBER, MEMBER(region.task), false},
    {REGIONS, "Type=", FORM_STRING, MEMBER(region.type), true},
    {ONLY(LOG), "Task=", FORM_NUMBER, MEMBER(log.task), false},
    {ONLY(LOG), "Category=", FORM_STRING, MEMBER(log.category), false},
    {ONLY(LOG), "Message=", FORM_STRING, MEMBER(log.message), false},
    {ONLY(GOROUTINE_TRANSITION), "GoID=", FORM_TRANSITION, 0, true},
    {ONLY(GOROUTINE_TRANSITION), "Reason=", FORM_STRING, MEMBER(goroutine_transition.reason),
     false},
    {ONLY(PROC_TRANSITION), "ProcID=", FORM_TRANSITION, 0, true},
    {ONLY(PROC_TRANSITION), "Reason=", FORM_NO_REASON, 0, false},
    {ONLY(EXPERIMENTAL), "Name=", FORM_EXPERIMENTAL_NAME, MEMBER(experimental), true},
    {ONLY(EXPERIMENTAL), "Args=", FORM_ATTRIBUTES, MEMBER(experimental.arguments), true},
};

_Static_assert(TML_COUNT(script_fields) <= 64, "a set of fields is the bits of a word");

static void scan_field(line_scanner *in, script_form form, void *member) {
  switch (form) {
  case FORM_ID:
    *(tml_id *)member = scan_id(in);
    break;
  case FORM_TIME:
    *(int64_t *)member = (int64_t)scan_number(in, INT64_MAX);
    break;
  case FORM_NUMBER:
    *(uint64_t *)member = scan_number(in, UINT64_MAX);
    break;
  case FORM_PARENT: {
    tml_id parent = scan_id(in);
    *(uint64_t *)member = tml_id_is_none(parent) ? 0 : tml_id_number(parent);
    break;
  }
  case FORM_STRING:
    *(tml_string *)member = tml_string_of(scan_string(in));
    break;
  case FORM_VALUE:
    *(tml_value *)member = scan_value(in);
    break;
  case FORM_ATTRIBUTES:
    scan_attributes(in, member);
    break;
  case FORM_GOROUTINE:
    expect_token(in, "Goroutine");
    *(tml_id *)member = scan_id_in_brackets(in);
    break;
  case FORM_METRIC_NAME:
    *(tml_go_metric_name *)member = scan_choice(in, CHOICE_OF_METRIC);
    break;
  case FORM_RANGE_NAME:
    scan_range_name(in, member);
    break;
  case FORM_EXPERIMENTAL_NAME:
    ((tml_go_experimental *)member)->name = scan_choice(in, CHOICE_OF_EXPERIMENTAL);
    ((tml_go_experimental *)member)->experiment = TML_GO2_EXPERIMENT_ALLOC_FREE;
    break;
  case FORM_SCOPE:
    scan_scope(in, member);
    break;
  case FORM_TRANSITION:
    scan_transition(in, member);
    break;
  case FORM_NO_REASON:
    if (!accept_token(in, "\"\""))
      fail_at_token(in, "a proc's change has ", "no reason");
    break;
  case FORM_WALL_TIME:
    scan_wall_time(in, member);
    break;
  }
}

static bool has_field(const tml_go_event *event, const struct script_field *field) {
  return field->kinds >> event->kind & 1;
}

static void refuse_field(line_scanner *in, const tml_go_event *event, uint64_t given) {
  fail_at_token(in, "expected the end of the line", "");
  const char *separator = ", or one of ";
  for (size_t i = 0; i < TML_COUNT(script_fields); i++) {
    if (has_field(event, &script_fields[i]) && !(given >> i & 1)) {
      append_to_message(in->error, separator, script_fields[i].key);
      separator = " ";
    }
  }
}

/* Reads fields for as long as they are ones that the event has, and lacks. Returns all it has. */
static uint64_t scan_fields(line_scanner *in, tml_go_event *event, uint64_t given) {
  for (size_t i = 0; i < TML_COUNT(script_fields) && in->token.kind == TML_TOKEN_KEY; i++) {
    const struct script_field *field = &script_fields[i];
    if (has_field(event, field) && !(given >> i & 1) && accept_token(in, field->key)) {
      scan_field(in, field->form, (uint8_t *)event + field->offset);
      given |= UINT64_C(1) << i;
      i = SIZE_MAX;
    }
  }
  return given;
}

static bool is_field_given(uint64_t given, const char *key) {
  for (size_t i = 0; given; i++, given >>= 1)
    if (given & 1 && strcmp(script_fields[i].key, key) == 0)
      return true;
  return false;
}

/* The two kinds of transition have one label, and differ in a key. */
static bool names_a_proc(tml_token token) {
  while (token.kind != TML_TOKEN_LINE_END && !tml_bytes_equal(token.text, TML_TEXT("ProcID=")))
    token = tml_lex(token.text.data + token.text.size);
  return token.kind != TML_TOKEN_LINE_END;
}

tml_status tml_go_parse_event(const uint8_t *line, tml_arena *arena, tml_go_event *event,
                              tml_error *error) {
  line_scanner in = {line, tml_lex(line), arena, TML_OK, error};
  memset(event, 0, sizeof *event);
  uint64_t given = scan_fields(&in, event, 0);
  event->kind = scan_choice(&in, CHOICE_OF_KIND);
  if (event->kind == TML_GO_GOROUTINE_TRANSITION && names_a_proc(in.token))
    event->kind = TML_GO_PROC_TRANSITION;
  given = scan_fields(&in, event, given);
  if (in.token.kind != TML_TOKEN_LINE_END)
    refuse_field(&in, event, given);
  for (size_t i = 0; i < TML_COUNT(script_fields); i++)
    if (script_fields[i].is_needed && has_field(event, &script_fields[i]) && !(given >> i & 1))
      fail_at_token(&in, "the event lacks ", script_fields[i].key);

  if (event->kind == TML_GO_SYNC) {
    bool has_trace_time = is_field_given(given, "Trace=");
    event->sync.has_clocks =
        has_trace_time || is_field_given(given, "Mono=") || is_field_given(given, "Wall=");
    if (event->sync.has_clocks && !has_trace_time)
      event->sync.trace_time = event->time;
  }
  return in.status;
}
