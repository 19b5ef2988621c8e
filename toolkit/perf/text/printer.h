/* Internal: what the two layouts of `events` share. */
#ifndef TML_PERF_TEXT_PRINTER_H
#define TML_PERF_TEXT_PRINTER_H

#include "toolkit/perf/samples/session_private.h"

typedef enum tml_perf_field {
  TML_PERF_SHOW_COMM = 1 << 0,
  TML_PERF_SHOW_PID = 1 << 1,
  TML_PERF_SHOW_TID = 1 << 2,
  TML_PERF_SHOW_CPU = 1 << 3,
  TML_PERF_SHOW_TIME = 1 << 4,
  TML_PERF_SHOW_PERIOD = 1 << 5,
  TML_PERF_SHOW_EVENT = 1 << 6,
  TML_PERF_SHOW_TRACE = 1 << 7,
  TML_PERF_SHOW_ADDR = 1 << 8,
  TML_PERF_SHOW_IP = 1 << 9,
  TML_PERF_SHOW_SYM = 1 << 10,
  TML_PERF_SHOW_SYMOFF = 1 << 11,
  TML_PERF_SHOW_DSO = 1 << 12,
  TML_PERF_SHOW_SRCLINE = 1 << 13
} tml_perf_field;

typedef struct tml_perf_printer {
  const tml_perf_reader *reader;
  tml_perf_session *session;
  tml_sink *out;
  unsigned fields; /* A set of tml_perf_field. */
  bool shows_chain;
  bool is_first_frame; /* For JSON. The rest serves the text. */
  tml_sink unnamed;
  size_t events_measured, event_width;
} tml_perf_printer;

static inline bool tml_perf_shows(const tml_perf_printer *printer, unsigned any_of_these) {
  return printer->fields & any_of_these;
}

/* Writes function `index` of a place, which is where `address` lies. */
typedef void tml_perf_frame_printer(tml_perf_printer *printer, const tml_place *place, size_t index,
                                    tml_perf_address address);

/* Calls `put` for each frame that is shown of a sample, innermost first. */
TML_MUST_USE tml_status tml_perf_put_frames(tml_perf_printer *printer, const tml_perf_entry *entry,
                                            tml_perf_frame_printer *put, tml_error *error);

/* Each writes the session's last sample. */
TML_MUST_USE tml_status tml_perf_put_text_sample(tml_perf_printer *printer,
                                                 const tml_perf_entry *entry, tml_error *error);
TML_MUST_USE tml_status tml_perf_put_json_sample(tml_perf_printer *printer,
                                                 const tml_perf_entry *entry, tml_error *error);

#endif
