/* The events of a window of time. */
#include "toolkit/go/text/listing.h"

#include "toolkit/model/times.h"

tml_status tml_go_listing_next(tml_go_listing *listing, const tml_go_event **event,
                               tml_error *error) {
  tml_timeline *read = &listing->read;
  tml_status status;
  while ((status = tml_go_reader_next(listing->reader, event, error)) == TML_OK) {
    read->end = (*event)->time;
    /* Before Go 1.22 a trace starts at 0, and its first Sync stands before that. */
    if (!listing->has_read)
      read->start = read->end > 0 ? read->end : 0;
    listing->has_read = true;
    if (read->end >= tml_bound_at(read->start, listing->from) && listing->until >= 0)
      return read->end <= tml_bound_at(read->start, listing->until) ? TML_OK : TML_END;
  }
  bool is_outside = listing->until < 0 || read->end < tml_bound_at(read->start, listing->from);
  return status == TML_END && is_outside ? tml_fail_empty_window(read, error) : status;
}
