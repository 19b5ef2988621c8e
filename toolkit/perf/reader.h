/* Reads perf.data, of Linux perf or simpleperf, in the file form or the pipe form.
 *
 * Records come in the order in which they are stored, which is not that of time. Compressed records
 * are expanded and split ones joined, so the records that wrap them are never seen. */
#ifndef TML_PERF_READER_H
#define TML_PERF_READER_H

#include "generated/perf/perf.h"
#include "toolkit/io/input.h"

TML_BEGIN_PUBLIC

#define TML_PERF_MAX_EVENTS 65536
#define TML_PERF_MAX_IDS (1 << 24)
#define TML_PERF_FEATURE_COUNT 256 /* A feature's id is below this. */

/* The most bytes of attrs, ids and feature sections, all of which are kept in memory. */
#define TML_PERF_MAX_DESCRIPTION ((uint64_t)1 << 30)

/* Compressed records may expand to this many times their size, plus TML_EXPANSION_ALLOWANCE. */
#define TML_PERF_MAX_EXPANSION 10000

/* Something that was counted or sampled. */
typedef struct tml_perf_event {
  size_t index; /* Among the recording's events. */
  tml_perf_event_attr attr;
  tml_perf_u64_list ids;  /* Those stored with the attr. EVENT_ID records can add more. */
  tml_perf_params params; /* To decode and encode its records with. */
} tml_perf_event;

/* A record, and where it came from. */
typedef struct tml_perf_item {
  tml_perf_record record;
  /* The event that the record's id names. The first event if it has no id, or an unknown one.
   * NULL only before a pipe's first ATTR, and so never for a SAMPLE. */
  const tml_perf_event *event;
  const tml_perf_params *params; /* What it was decoded with. Lives as long as the reader. */
  bool has_unknown_id;
  uint64_t offset; /* In the file: of the record, or of the wrapper that completed it. */
  tml_bytes wire;  /* Its own bytes, which decode to `record` again with `params`. */
} tml_perf_item;

typedef struct tml_perf_reader tml_perf_reader;

/* Reads the header and, in the file form, the events and the feature sections. The reader borrows
 * `input`, which must be at its start. The file form makes it seekable; the pipe form streams.
 * To read twice, make the input seekable first, then seek to 0 and open another reader.
 * Close `*reader` whatever the status is. */
TML_MUST_USE tml_status tml_perf_reader_open(tml_input *input, tml_perf_reader **reader,
                                             tml_error *error);

/* The same for a recording in memory, which the reader borrows. */
TML_MUST_USE tml_status tml_perf_reader_open_bytes(tml_bytes bytes, tml_perf_reader **reader,
                                                   tml_error *error);
void tml_perf_reader_close(tml_perf_reader *reader);

/* Gives the next record, which borrows from the reader until the next call, or TML_END. A file that
 * was cut short, or whose recorder was killed, gives every whole record and then TML_TRUNCATED. */
TML_MUST_USE tml_status tml_perf_reader_next(tml_perf_reader *reader, tml_perf_item *item,
                                             tml_error *error);

/* What follows describes the recording, and lives until the reader is closed. In the pipe form it
 * grows as ATTR and FEATURE records are read, which `tml_perf_reader_next` gives like any other. */

bool tml_perf_reader_is_pipe(const tml_perf_reader *reader);

/* Whether simpleperf made the recording, as its features and the records so far tell. */
bool tml_perf_reader_is_simpleperf(const tml_perf_reader *reader);

size_t tml_perf_reader_event_count(const tml_perf_reader *reader);

/* NULL if `index` is not below the count. */
const tml_perf_event *tml_perf_reader_event(const tml_perf_reader *reader, size_t index);

/* The event that has this id, or NULL. */
const tml_perf_event *tml_perf_reader_find_event(const tml_perf_reader *reader, uint64_t id);

/* Decodes the section of a TML_PERF_FEATURE_ID_*. False if the recording has none. One that is
 * unknown, or lacks its usual layout, is a TML_PERF_UNKNOWN_FEATURE_SECTION: test `which`. */
bool tml_perf_reader_feature(const tml_perf_reader *reader, uint64_t id,
                             tml_perf_feature_section *section);

/* The event names of old recordings in the file form. */
tml_perf_event_name_list tml_perf_reader_event_names(const tml_perf_reader *reader);

/* The params for the records of an event with this attr. */
tml_perf_params tml_perf_params_of(const tml_perf_event_attr *attr);

/* Decodes any feature section, such as the data of a FEATURE record, as the reader does. The
 * section borrows `bytes`. */
void tml_perf_feature_of(uint64_t id, tml_bytes bytes, tml_perf_feature_section *section);

/* When a record happened, or 0 if it does not say. */
static inline uint64_t tml_perf_time_of(const tml_perf_record *record) {
  uint64_t time = record->which == TML_PERF_SAMPLE ? record->sample.time : record->sample_id.time;
  return time == UINT64_MAX ? 0 : time;
}

TML_END_PUBLIC
#endif
