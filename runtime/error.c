/* Errors in words. */
#include "runtime/base.h"

#if __STDC_HOSTED__
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

tml_status tml_fail(tml_error *error, tml_status status, uint64_t offset, const char *format, ...) {
  /* Built in a copy, because an argument may point into the old message. */
  tml_error fresh = {.status = status, .offset = offset};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
  va_end(arguments);
  *error = fresh;
  return status;
}

tml_status tml_fail_with(tml_error *error, const tml_fault *fault, uint64_t offset) {
  const char *hole = strchr(fault->cause, '#');
  if (hole)
    tml_fail(error, fault->status, offset, "%.*s%" PRIu64 "%s", (int)(hole - fault->cause),
             fault->cause, fault->value, hole + 1);
  else
    tml_fail(error, fault->status, offset, "%s", fault->cause);
  error->record = fault->record;
  error->field = fault->field;
  return fault->status;
}

tml_status tml_fail_no_memory(tml_error *error) {
  return tml_fail(error, TML_NO_MEMORY, 0, "out of memory");
}

void tml_error_describe(const tml_error *error, const char *file, char *text, size_t size) {
  char place[48] = "", subject[160] = "";
  if (error->line)
    snprintf(place, sizeof place, ":%" PRIu64 ":%" PRIu64, error->line, error->column);
  else if ((error->status == TML_INVALID || error->status == TML_TRUNCATED) &&
           (error->offset || error->record || error->field))
    snprintf(place, sizeof place, ": offset %" PRIu64, error->offset);

  if (error->record && error->field)
    snprintf(subject, sizeof subject, "record %s, field %s: ", error->record, error->field);
  else if (error->record)
    snprintf(subject, sizeof subject, "record %s: ", error->record);
  else if (error->field)
    snprintf(subject, sizeof subject, "field %s: ", error->field);
  snprintf(text, size, "%s%s: %s%s", file, place, subject, error->message);
}
#endif
