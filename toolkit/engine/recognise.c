/* A magic number is enough to tell a format. The less of a header a format has, the more of the
 * file must decode. */
#include "toolkit/engine/recognise.h"

#include "runtime/file.h"
#include "toolkit/io/sniff.h"

enum { RECORDS_TRIED = 16, SHORTEST_SECTION = 12 };

static bool has_sections(const tml_type *frame) {
  for (size_t i = 0; i < frame->layout_count; i++)
    if (frame->layouts[i].sets_order)
      return true;
  return false;
}

/* With no header at all, a record that is cut short proves little: any bytes may look like one. */
static bool records_fit(tml_file *file, tml_bytes start) {
  tml_any record;
  tml_error error;
  tml_status status = TML_OK;
  unsigned count = 0;
  while (count < RECORDS_TRIED && (status = tml_file_next(file, &record, &error)) == TML_OK)
    count++;
  return status != TML_INVALID &&
         (count || (start.size >= TML_SNIFF_SIZE && !tml_sniff_is_text(start)));
}

bool tml_spec_fits(const tml_format *spec, tml_bytes start) {
  tml_reader in = tml_reader_of(start);
  uint32_t version;
  if (tml_header_decode(spec, &in, &version) != TML_OK)
    return false;
  if (spec->header.prefix.size || !spec->file)
    return true;

  tml_source source = tml_source_of_bytes(start);
  tml_file file;
  tml_error error;
  if (tml_file_open(&file, spec, &source, 0, &error) != TML_OK)
    return false;
  const tml_type *header = tml_header_type(spec);
  if (header && header->layouts->sets_order)
    return true;
  if (!tml_source_offset(&source) && !has_sections(spec->file))
    return records_fit(&file, start);

  tml_any first = {0};
  tml_status status = tml_file_next(&file, &first, &error);
  if (has_sections(spec->file))
    return start.size >= SHORTEST_SECTION && tml_layout_of(spec->file, &first)->sets_order;
  return status != TML_INVALID;
}
