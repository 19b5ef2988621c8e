/* The reader's slow paths, which are kept out of line. */
#include "runtime/reader.h"

static void stop_reading(tml_reader *in, tml_fault fault) {
  if (tml_reader_ok(in))
    in->fault = fault;
  in->end = in->at;
}

void tml_reader_reject(tml_reader *in, const char *field, const char *cause, uint64_t value) {
  stop_reading(in, (tml_fault){TML_INVALID, NULL, field, cause, value});
}

void tml_reader_starve(tml_reader *in, const char *field, uint64_t wanted) {
  if (in->depth)
    tml_reader_reject(in, field, "it runs past the end of its record", 0);
  else
    stop_reading(in, (tml_fault){TML_TRUNCATED, NULL, field, "the input is truncated", wanted});
}

uint64_t tml_read_padded_uleb(tml_reader *in, const char *field, unsigned width) {
  const uint8_t *at = in->at;
  size_t left = tml_left(in);
  uint64_t value = 0;
  for (unsigned size = 1; size <= left; size++) {
    uint8_t byte = *at++;
    if (TML_UNLIKELY(size == TML_MAX_ULEB && byte > 1)) {
      tml_reader_reject(in, field, "the varint does not fit in 64 bits", 0);
      return 0;
    }
    value |= (uint64_t)(byte & 0x7f) << 7 * (size - 1);
    if (byte < 0x80) {
      if (TML_UNLIKELY(width ? size != width : byte == 0 && size > 1))
        in->odd = true;
      in->at = at;
      return value;
    }
  }
  tml_reader_starve(in, field, left + 1);
  return 0;
}

uint64_t tml_read_either_uleb(tml_reader *in, const char *field, unsigned width, uint8_t *padded) {
  size_t size = 1;
  while (size <= width && size < tml_left(in) && in->at[size - 1] >= 0x80)
    size++;
  *padded = size == width;
  return tml_read_padded_uleb(in, field, *padded ? width : 0);
}

/* Padding that is not zero is an odd spelling. */
static void note_dirt(tml_reader *in, const uint8_t *padding, size_t size) {
  uint8_t dirt = 0;
  for (size_t i = 0; i < size; i++)
    dirt |= padding[i];
  in->odd |= dirt != 0;
}

static tml_bytes before_nul(const uint8_t *data, size_t limit) {
  size_t size = 0;
  while (size < limit && data[size])
    size++;
  return tml_bytes_of(data, size);
}

void tml_read_padding(tml_reader *in, const char *field, size_t size, size_t align) {
  tml_bytes padding = tml_read_bytes(in, field, tml_padding(size, align));
  note_dirt(in, padding.data, padding.size);
}

tml_bytes tml_read_string(tml_reader *in, const char *field, size_t align) {
  tml_bytes text = before_nul(in->at, tml_left(in));
  if (TML_UNLIKELY(align != 1 || text.size == tml_left(in)))
    return tml_read_slot(in, field, tml_padded_size(text, align), align);
  in->at += text.size + 1;
  return text;
}

tml_bytes tml_read_slot(tml_reader *in, const char *field, uint64_t size, size_t align) {
  tml_bytes slot = tml_read_bytes(in, field, size);
  tml_bytes text = before_nul(slot.data, slot.size);
  note_dirt(in, slot.data + text.size, slot.size - text.size);
  in->odd |= align && slot.size != tml_padded_size(text, align);
  return text;
}
