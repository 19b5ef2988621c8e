#!/usr/bin/env lua5.4
-- Writes runtime/text/printable.c. The text form is pinned to Unicode 15.0, so the build never runs this.
--   scripts/make-printable.lua UnicodeData.txt | clang-format >runtime/text/printable.c

local edges, range_start = {}, nil
for line in io.lines((assert(arg[1], "usage: make-printable.lua UnicodeData.txt"))) do
  local hex, name, class = line:match("^(%x+);([^;]*);(%a)")
  local last = tonumber(hex, 16)
  if name:find("First>$") then
    range_start = last
  else
    local first = range_start or last
    range_start = nil
    if class:find("[LMNPS]") or last == 0x20 then
      if edges[#edges] == first then
        edges[#edges] = last + 1
      else
        table.move({ first, last + 1 }, 1, 2, #edges + 1, edges)
      end
    end
  end
end

for i, edge in ipairs(edges) do
  edges[i] = ("0x%05x,"):format(edge)
end
io.write(([[
/* Which characters are printable. scripts/make-printable.lua writes this file from the general
 * categories of the Unicode Character Database 15.0 (Unicode, Inc.). */
#include "runtime/text/quote.h"

/* Each printable run as its first character and the one after its last. */
static const uint32_t printable_edges[] = {%s};

bool tml_is_printable(uint32_t character) {
  size_t low = 0, high = TML_COUNT(printable_edges);
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (printable_edges[middle] <= character)
      low = middle + 1;
    else
      high = middle;
  }
  return low %% 2 == 1;
}
]]):format(table.concat(edges, " ")))
