/* A plain file header: magic bytes around a version. */
#include "runtime/reflect.h"

bool tml_has_version(const tml_format *format, uint32_t version) {
  for (size_t i = 0; i < format->version_count; i++)
    if (format->versions[i] == version)
      return true;
  return format->version_count == 0 && version == 0;
}

/* Byte by byte, so that a short file of another kind is wrong rather than truncated. */
static void read_magic(tml_reader *in, tml_bytes magic) {
  for (size_t i = 0; i < magic.size; i++)
    if (tml_read_u8(in, "header") != magic.data[i])
      tml_reader_reject(in, "header", "the magic bytes are wrong", 0);
}

static uint64_t read_version(tml_reader *in, const tml_header *header) {
  uint64_t version = 0;
  for (unsigned i = 0; i < header->version_size; i++) {
    uint64_t byte = tml_read_u8(in, "version");
    if (header->version_digits == TML_LITTLE_ENDIAN)
      version |= byte << 8 * i;
    else if (header->version_digits == TML_BIG_ENDIAN)
      version = version << 8 | byte;
    else if (byte >= '0' && byte <= '9')
      version = version * 10 + (byte - '0');
    else
      tml_reader_reject(in, "version", "it is not a number of # digits", header->version_size);
  }
  return version;
}

tml_status tml_header_decode(const tml_format *format, tml_reader *in, uint32_t *version) {
  read_magic(in, format->header.prefix);
  *version = (uint32_t)read_version(in, &format->header);
  read_magic(in, format->header.suffix);
  return in->fault.status;
}

static void write_decimal(tml_writer *out, uint32_t version, unsigned digits) {
  uint64_t power = 1;
  while (digits--)
    power *= 10;
  tml_writer_limit(out, "version", version, power - 1);
  while ((power /= 10) != 0)
    tml_write_le(out, "version", '0' + version / power % 10, 1);
}

tml_status tml_header_encode(const tml_format *format, tml_writer *out, uint32_t version) {
  const tml_header *header = &format->header;
  size_t start = out->size;
  out->fault.status = TML_OK;
  tml_write_bytes(out, "header", header->prefix);
  if (header->version_digits == TML_DECIMAL)
    write_decimal(out, version, header->version_size);
  else if (header->version_digits == TML_BIG_ENDIAN)
    tml_write_be(out, "version", version, header->version_size);
  else if (header->version_size)
    tml_write_le(out, "version", version, header->version_size);
  tml_write_bytes(out, "header", header->suffix);
  if (!tml_writer_ok(out))
    out->size = start;
  return out->fault.status;
}

tml_status tml_header_write(const tml_format *format, tml_writer *out, uint32_t version,
                            const void *params) {
  const tml_type *fields = tml_header_type(format);
  size_t start = out->size;
  if (tml_header_encode(format, out, version) == TML_OK && fields &&
      fields->encode(out, params, params) != TML_OK)
    out->size = start;
  return out->fault.status;
}
