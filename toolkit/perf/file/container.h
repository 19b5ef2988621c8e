/* Internal: all of a stored recording but its records: the header and what that points at. */
#ifndef TML_PERF_FILE_CONTAINER_H
#define TML_PERF_FILE_CONTAINER_H

#include "toolkit/perf/file/description.h"
#include "toolkit/perf/file/layout.h"

typedef struct tml_perf_container {
  tml_input *input; /* NULL for a recording in `memory`. */
  tml_bytes memory;
  tml_source memory_source;
  tml_source *source;

  tml_perf_description description;
  tml_perf_layout layout; /* Its gaps have no bytes until they are loaded. */
  uint64_t size;          /* Of a file in the file form. */
  uint64_t data_end;      /* UINT64_MAX if the records run to the end of the input. */
  uint64_t full_size;     /* As far as its header and its feature table tell. */
  size_t lost_features;
  /* A fault that does not hinder the records, and so is told after them. TML_OK if none. */
  tml_error late_fault;
} tml_perf_container;

/* Reads from `input`, or else from `memory`, and leaves the source at the first record. */
TML_MUST_USE tml_status tml_perf_container_open(tml_perf_container *container, tml_error *error);
void tml_perf_container_close(tml_perf_container *container);

/* For the file form. */
void tml_perf_container_seek(tml_perf_container *container, uint64_t offset);

/* Gives the layout's gaps their bytes. It moves the source, so call it after the last record. */
TML_MUST_USE tml_status tml_perf_container_load_gaps(tml_perf_container *container,
                                                     tml_error *error);

/* Fails if the source is at the start of another recording. */
TML_MUST_USE tml_status tml_perf_refuse_concatenation(tml_source *source, tml_error *error);

#endif
