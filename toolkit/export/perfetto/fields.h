/* Internal: the numbers that the exporter writes. Those of fields come from spec/perfetto. */
#ifndef TML_EXPORT_PERFETTO_FIELDS_H
#define TML_EXPORT_PERFETTO_FIELDS_H

#include "generated/perfetto/perfetto.h"

#define FIELD(record) TML_PERFETTO_##record##_NUMBER

/* A table of what is interned is known by the field that defines its entries. */
enum { INTERNED_TABLES = FIELD(INTERNED_ANNOTATION_TEXT) + 1 };

/* The sequences. Each event that was sampled has one, from the last on. */
enum { SEQUENCE_OF_TRACKS = 1, SEQUENCE_OF_COUNTERS, SEQUENCE_OF_SAMPLES };

/* The clock of a time that names none, and the first that a sequence may define. */
enum { CLOCK_OF_TRACE = 6, CLOCK_OF_SEQUENCE = 64 };

/* How many counters an event may set besides its own. */
enum { MAX_EXTRA_COUNTERS = 8 };

/* Perfetto refuses a trace that has a CPU with this number or a higher one. */
enum { MAX_CPUS = 1024 };

#endif
