/* An importer has traits if its `close` is ours, which no program outside the library can name. */
#include "toolkit/model/traits.h"

void tml_close_by_traits(tml_importer *importer) {
  ((tml_own_importer *)importer)->traits->close(importer);
}

const tml_importer_traits *tml_traits_of(const tml_importer *importer) {
  static const tml_importer_traits none = {0};
  return importer->close == tml_close_by_traits ? ((const tml_own_importer *)importer)->traits
                                                : &none;
}
