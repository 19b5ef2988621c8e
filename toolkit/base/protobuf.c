/* A nested message is given one byte for its length, and moves up if it proves to need more. */
#include "toolkit/base/protobuf.h"

#include "runtime/text/quote.h"

void tml_proto_fixed64(tml_sink *sink, unsigned field, uint64_t value) {
  uint8_t bytes[sizeof value];
  tml_store_le(bytes, value, sizeof bytes);
  tml_proto_element(sink, field << 3 | TML_PROTO_FIXED64);
  tml_put(sink, tml_bytes_of(bytes, sizeof bytes));
}

void tml_proto_close_long(tml_sink *sink, size_t start) {
  if (sink->failure || !tml_sink_room(sink, TML_MAX_ULEB))
    return;
  uint8_t length[TML_MAX_ULEB];
  size_t size = sink->size - start, width = (size_t)(tml_store_uleb(length, size) - length);
  memmove(sink->data + start + width - 1, sink->data + start, size);
  memcpy(sink->data + start - 1, length, width);
  sink->size += width - 1;
}

/* How many bytes at the start of `text` are UTF-8. */
static size_t valid_prefix(tml_bytes text) {
  size_t at = 0;
  for (size_t size = 1; at < text.size && size; at += size) {
    uint32_t character;
    size = text.data[at] < 0x80
               ? 1
               : tml_utf8_decode(tml_bytes_of(text.data + at, text.size - at), &character);
  }
  return at;
}

void tml_proto_string(tml_sink *sink, unsigned field, tml_bytes text) {
  size_t start = tml_proto_open(sink, field);
  for (;;) {
    size_t size = valid_prefix(text);
    tml_put(sink, tml_bytes_of(text.data, size));
    if (size == text.size)
      break;
    tml_put(sink, TML_TEXT("\xef\xbf\xbd"));
    text = tml_bytes_of(text.data + size + 1, text.size - size - 1);
  }
  tml_proto_close(sink, start);
}
