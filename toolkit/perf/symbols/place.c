/* As in perf, only a stack that was unwound shows inlined functions, and takes names from DWARF. */
#include "toolkit/perf/symbols/place.h"

#include "toolkit/perf/scan.h"

static bool read_dwarf(tml_place *place, tml_dwarf *dwarf, unsigned details) {
  bool is_past_call = details & TML_PLACE_IS_RETURN && place->frame.function_offset;
  const tml_source_frames *found =
      tml_dwarf_frames(dwarf, place->frame.binary_offset - is_past_call, details & TML_PLACE_LINES);
  if (!found || !found->count)
    return found;
  place->count = details & TML_PLACE_INLINED ? found->count : 1;
  memcpy(place->functions, found->items + found->count - place->count,
         place->count * sizeof *found->items);
  tml_bytes *outermost = &place->functions[place->count - 1].function;
  if (!outermost->size || !(details & TML_PLACE_INLINED))
    *outermost = place->frame.function;
  return true;
}

bool tml_place_complete(tml_place *place, tml_demangler *demangler, unsigned details) {
  tml_binary *binary = place->mapping ? place->mapping->binary : NULL;
  place->count = 1;
  place->functions[0] = (tml_source_frame){place->frame.function, TML_TEXT(""), 0};
  bool has_room = !(details & (TML_PLACE_INLINED | TML_PLACE_LINES)) || !binary ||
                  !binary->program || read_dwarf(place, &binary->dwarf, details);
  for (size_t i = 0; has_room && i < place->count; i++)
    has_room = tml_demangle(demangler, &place->functions[i].function);
  return has_room;
}

void tml_put_unnamed(tml_sink *out, const tml_perf_frame *frame) {
  tml_bytes path = frame->binary;
  if (!path.size) {
    tml_put_text(out, "[unknown]");
    return;
  }
  /* No file has a longer name, and each address of the binary repeats it. */
  tml_scan_skip(&path, path.size > NAME_MAX ? path.size - NAME_MAX : 0);
  tml_put(out, tml_scan_last(&path, '/'));
  tml_put_text(out, "+0x");
  tml_put_hex(out, frame->binary_offset);
}
