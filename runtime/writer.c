/* The writer's slow paths, which are kept out of line. */
#include "runtime/writer.h"

void tml_writer_reject(tml_writer *out, const char *field, const char *cause, uint64_t value) {
  if (tml_writer_ok(out))
    out->fault = (tml_fault){TML_INVALID, NULL, field, cause, value};
}

void tml_writer_overflow(tml_writer *out, const char *field) {
  if (tml_writer_ok(out))
    out->fault = (tml_fault){TML_FULL, NULL, field, "the output buffer is full", 0};
}

void tml_patch_uleb(tml_writer *out, const char *field, size_t position, uint64_t value,
                    unsigned width) {
  if (width < TML_MAX_ULEB)
    tml_writer_limit(out, field, value, tml_mask(7 * width));
  if (!tml_writer_ok(out))
    return;
  for (unsigned i = 0; i < width; i++, value >>= 7)
    out->data[position + i] = (uint8_t)((value & 0x7f) | (i + 1 < width ? 0x80 : 0));
}

void tml_insert_uleb(tml_writer *out, const char *field, size_t position, uint64_t value,
                     unsigned width) {
  uint8_t shortest[TML_MAX_ULEB];
  size_t moved = out->size - position;
  if (width == 0)
    width = (unsigned)(tml_store_uleb(shortest, value) - shortest);
  if (!tml_writer_claim(out, field, width))
    return;
  memmove(out->data + position + width, out->data + position, moved);
  tml_patch_uleb(out, field, position, value, width);
}

void tml_write_zeros(tml_writer *out, const char *field, size_t size) {
  if (size && tml_writer_claim(out, field, size))
    memset(out->data + out->size - size, 0, size);
}

void tml_write_slot(tml_writer *out, const char *field, tml_bytes text, size_t size) {
  for (size_t i = 0; i < text.size && tml_writer_ok(out); i++)
    if (text.data[i] == 0)
      tml_writer_reject(out, field, "byte # is a NUL, which would end the string", i);
  if (text.size > size) {
    tml_writer_reject(out, field, "it is longer than # bytes", size);
    return;
  }
  tml_write_bytes(out, field, text);
  tml_write_zeros(out, field, size - text.size);
}
