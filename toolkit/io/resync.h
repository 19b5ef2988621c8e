/* Internal: finding a record again after damage, in a format that has no marks between records. */
#ifndef TML_IO_RESYNC_H
#define TML_IO_RESYNC_H

#include "runtime/reader.h"

/* So many sound records in a row are no accident. */
#define TML_RUN_LENGTH 3

typedef enum tml_evidence {
  TML_RECORD_UNSOUND,
  TML_RECORD_SOUND,
  TML_RECORD_FILLER, /* Padding, which proves nothing either way. */
  TML_RECORDS_END    /* The bytes end where that is to be expected, so a shorter run will do. */
} tml_evidence;

/* Reads one record from `in`. `seen` sound ones came before it. */
typedef tml_evidence tml_record_judge(const void *context, tml_reader *in, int seen);

/* Whether a run of sound records begins at the first of `bytes`. */
static inline bool tml_starts_run(tml_record_judge *judge, const void *context, tml_bytes bytes) {
  tml_reader in = tml_reader_of(bytes);
  for (int seen = 0; seen < TML_RUN_LENGTH;) {
    tml_evidence evidence = judge(context, &in, seen);
    seen += evidence == TML_RECORD_SOUND;
    if (evidence == TML_RECORDS_END)
      return true;
    if (evidence == TML_RECORD_UNSOUND || !seen)
      return false;
  }
  return true;
}

#endif
