/* The arrangement of a file. */
#include "toolkit/perf/file/layout.h"

#include <stdlib.h>

tml_status tml_perf_layout_add(tml_perf_layout *layout, tml_perf_part part, tml_error *error) {
  if (!TML_RESERVE(layout->parts, layout->part_capacity, layout->part_count + 1))
    return tml_fail_no_memory(error);
  layout->parts[layout->part_count++] = part;
  return TML_OK;
}

tml_status tml_perf_layout_state_size(tml_perf_layout *layout, tml_perf_stated_size stated,
                                      tml_error *error) {
  if (!TML_RESERVE(layout->stated_sizes, layout->stated_size_capacity,
                   layout->stated_size_count + 1))
    return tml_fail_no_memory(error);
  layout->stated_sizes[layout->stated_size_count++] = stated;
  return TML_OK;
}

void tml_perf_layout_free(tml_perf_layout *layout) {
  free(layout->parts);
  free(layout->stated_sizes);
}

uint32_t tml_perf_restate_attr_size(uint8_t *attr, size_t length, uint32_t size,
                                    bool is_big_endian) {
  const tml_perf_params params = {.version = is_big_endian};
  tml_reader in = tml_reader_of(tml_bytes_of(attr, length));
  tml_writer out = tml_writer_of(attr, length);
  tml_perf_attr_start start;
  if (tml_perf_attr_start_decode(&in, &params, &start) != TML_OK)
    return size;
  uint32_t stated = start.size;
  start.size = size;
  return tml_perf_attr_start_encode(&out, &params, &start) == TML_OK ? stated : size;
}
