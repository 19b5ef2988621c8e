/* Internal: the reader, for code that cares how records are stored. */
#ifndef TML_PERF_FILE_READER_STATE_H
#define TML_PERF_FILE_READER_STATE_H

#include "runtime/sink.h"
#include "toolkit/io/losses.h"
#include "toolkit/perf/file/container.h"
#include "toolkit/perf/file/inflate.h"

/* Where a record's bytes were found. */
typedef enum tml_perf_origin {
  TML_PERF_STORED,
  TML_PERF_EXPANDED,
  TML_PERF_JOINED
} tml_perf_origin;

struct tml_perf_reader {
  tml_perf_container container;
  tml_perf_origin origin; /* Of the last record, or of the last failure. */
  uint64_t offset;        /* Of the last stored record. */
  tml_perf_inflater inflater;
  tml_sink pieces; /* Of a split record. */
  bool is_joined;  /* The pieces are complete, and their record is next. */
  bool has_simpleperf_records;
  bool is_part; /* Its description is another reader's. */
  /* A big-endian file's last record, little-endian. A stored one has its own, as it may be a
   * wrapper whose payload is still in use. */
  tml_sink swapped_stored, swapped_inner;
};

#define TML_PERF_FOLDER_LOSS                                                                       \
  "files of a folder that were read without the others, which hold the samples; name the folder"

/* Reads a file of bare records that belong to `whole`, which it borrows, as it does `input`. */
TML_MUST_USE tml_status tml_perf_reader_open_part(const tml_perf_reader *whole, tml_input *input,
                                                  tml_perf_reader **reader, tml_error *error);

/* What is done to each item of a big-endian file once it is decoded. */
TML_MUST_USE tml_status tml_perf_reader_swap(tml_perf_reader *reader, tml_perf_item *item,
                                             tml_error *error);

/* Whether a record only carries the bytes of others. */
static inline bool tml_perf_is_wrapper(const tml_perf_record *record) {
  return record->which == TML_PERF_COMPRESSED || record->which == TML_PERF_COMPRESSED2 ||
         record->which == TML_PERF_SPLIT || record->which == TML_PERF_SPLIT_END;
}

/* Whether a record is of a type that simpleperf added. */
bool tml_perf_is_simpleperf_record(const tml_perf_record *record);

/* Like tml_perf_reader_next, but also gives each wrapper, before the records that it completes. */
TML_MUST_USE tml_status tml_perf_reader_step(tml_perf_reader *reader, tml_perf_item *item,
                                             tml_error *error);

/* Places an error at a record, and returns its status. */
tml_status tml_perf_error_at(const tml_perf_item *item, tml_error *error);

/* What `tml_perf_check` asks of each record that the reader gives. */
TML_MUST_USE tml_status tml_perf_check_item(const tml_perf_reader *reader,
                                            const tml_perf_item *item, tml_losses *oddities,
                                            tml_error *error);

#endif
