/* Comparing the parts of events. */
#include "runtime/event.h"

bool tml_calls_equal(tml_calls a, tml_calls b) {
  if (a.count != b.count)
    return false;
  for (uint32_t i = 0; i < a.count && a.frames != b.frames; i++) {
    const tml_call *one = &a.frames[i], *other = &b.frames[i];
    if (one->pc != other->pc || one->line != other->line ||
        !tml_bytes_equal(one->function.text, other->function.text) ||
        !tml_bytes_equal(one->file.text, other->file.text))
      return false;
  }
  return true;
}

bool tml_value_equal(tml_value a, tml_value b) {
  if (a.type != b.type)
    return false;
  if (a.type == TML_VALUE_TEXT)
    return tml_bytes_equal(a.text, b.text);
  return a.type != TML_VALUE_NUMBER || a.number == b.number;
}

static bool is_same_name(const char *a, const char *b) {
  return a == b || (a && b && tml_bytes_equal(tml_text(a), tml_text(b)));
}

bool tml_attributes_equal(const tml_attribute *a, const tml_attribute *b) {
  for (size_t i = 0; i < TML_MAX_ATTRIBUTES && (a[i].name || b[i].name); i++)
    if (!is_same_name(a[i].name, b[i].name) || !tml_value_equal(a[i].value, b[i].value))
      return false;
  return true;
}

bool tml_attributes_named(const tml_attribute *attributes, const char *const *names) {
  for (size_t i = 0; i < TML_MAX_ATTRIBUTES && (attributes[i].name || names[i]); i++)
    if (!is_same_name(attributes[i].name, names[i]))
      return false;
  return true;
}

bool tml_refuse(tml_fault *fault, const char *record, const char *field, const char *cause,
                uint64_t value) {
  *fault = (tml_fault){TML_INVALID, record, field, cause, value};
  return false;
}
