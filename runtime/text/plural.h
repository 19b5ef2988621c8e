/* Internal: counts in messages. */
#ifndef TML_TEXT_PLURAL_H
#define TML_TEXT_PLURAL_H

#include <inttypes.h>

/* printf(TML_COUNTED " saved", TML_COUNT_OF(n, "record")) gives "1 record saved". */
#define TML_COUNTED "%" PRIu64 " %s"
#define TML_COUNT_OF(count, noun) TML_COUNT_AS(count, noun, noun "s")

/* The same where more changes than an s: TML_COUNT_AS(n, "byte belongs", "bytes belong"). */
#define TML_COUNT_AS(count, one, many) (uint64_t)(count), (count) == 1 ? (one) : (many)

#endif
