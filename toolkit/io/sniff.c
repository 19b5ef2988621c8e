/* Text, and files that are no traces, by their first bytes. */
#include "toolkit/io/sniff.h"

#include "runtime/reader.h"

tml_bytes tml_sniff_skip_space(tml_bytes text) {
  size_t i = tml_starts_with(text, TML_TEXT("\xef\xbb\xbf")) ? 3 : 0;
  while (i < text.size && text.data[i] && strchr(" \t\r\n", text.data[i]))
    i++;
  return tml_bytes_of(text.data + i, text.size - i);
}

bool tml_sniff_is_text(tml_bytes start) {
  for (size_t i = 0; i < start.size && i < 64; i++)
    if (start.data[i] < ' ' && start.data[i] != '\t' && start.data[i] != '\r' &&
        start.data[i] != '\n')
      return false;
  return true;
}

/* A profile is a protobuf message whose fields have small numbers, and not all the number 1. */
static const char *name_profile(tml_bytes start) {
  tml_reader in = tml_reader_of(start);
  unsigned fields = 0, firsts = 0;
  for (; fields < 16 && tml_left(&in); fields++) {
    uint64_t key = tml_read_uleb(&in, NULL), value = tml_read_uleb(&in, NULL);
    if (key < 8 || key >= 16 * 8 || ((key & 7) != 0 && (key & 7) != 2))
      return NULL;
    firsts += key == 0x0a;
    if ((key & 7) == 2)
      tml_read_bytes(&in, NULL, value);
  }
  if (!tml_reader_ok(&in) && start.size < TML_SNIFF_SIZE)
    return NULL;
  return fields >= 3 && firsts < fields
             ? "this is a pprof profile, which holds totals and is no trace"
             : NULL;
}

const char *tml_sniff_stranger(tml_bytes start) {
  tml_bytes text = tml_sniff_skip_space(start);
  if (tml_starts_with(start, TML_TEXT("\xff\xfe")) || tml_starts_with(start, TML_TEXT("\xfe\xff")))
    return "this is UTF-16 text; save it as UTF-8";
  if (tml_starts_with(text, TML_TEXT("Trace ")) || tml_starts_with(text, TML_TEXT("-- ")))
    return "this is a trace as text; `tracemill assemble` turns it into one";
  return tml_sniff_is_text(start) ? NULL : name_profile(start);
}
