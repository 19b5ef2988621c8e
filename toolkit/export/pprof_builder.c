/* pprof's profile.proto. Fields may come in any order, so a location and a function are written
 * when a sample first needs them, and the string table last. */
#include "toolkit/export/pprof_builder.h"

#include "toolkit/base/protobuf.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING = 6,
  PROFILE_TIME = 9,
  PROFILE_DURATION = 10,
  PROFILE_PERIOD_TYPE = 11,
  PROFILE_DEFAULT_SAMPLE_TYPE = 14
};
enum { MEASURE_TYPE = 1, MEASURE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME = 3, FUNCTION_FILE = 4 };

/* Every location lies in this mapping, which tells pprof not to look for symbols of its own. */
enum { ONLY_MAPPING = 1 };
enum { GZIP_WINDOW = MAX_WBITS + 16, GZIP_MEMORY = 8, GZIP_CHUNK = 32 << 10 };

typedef struct key_tail {
  uint32_t stack, measure;
} key_tail;

/* Interns `bytes`. A failure sticks in `sink`, and gives 0. */
static uint32_t intern(tml_strings *table, tml_bytes bytes, tml_sink *sink) {
  uint32_t id = 0;
  if (tml_strings_intern(table, bytes, &id) != TML_OK)
    sink->failure = ENOMEM;
  return id;
}

static bool is_measure(const tml_pprof *profile, tml_pprof_measure measure, tml_bytes type,
                       tml_bytes unit) {
  return tml_bytes_equal(tml_strings_get(&profile->texts, measure.type), type) &&
         tml_bytes_equal(tml_strings_get(&profile->texts, measure.unit), unit);
}

bool tml_pprof_measure_of(tml_pprof *profile, tml_bytes type, tml_bytes unit, uint32_t *measure) {
  *measure = 0;
  while (*measure < profile->measure_count &&
         !is_measure(profile, profile->measures[*measure], type, unit))
    ++*measure;
  if (*measure == TML_PPROF_MAX_MEASURES)
    return false;
  if (*measure == profile->measure_count)
    profile->measures[profile->measure_count++] = (tml_pprof_measure){
        intern(&profile->texts, type, &profile->key), intern(&profile->texts, unit, &profile->key)};
  return true;
}

void tml_pprof_label(tml_pprof *profile, tml_bytes name, tml_bytes text) {
  tml_sink *key = &profile->key;
  size_t label = tml_proto_open(key, SAMPLE_LABEL);
  tml_proto_unsigned(key, LABEL_KEY, intern(&profile->texts, name, key));
  tml_proto_unsigned(key, LABEL_TEXT, intern(&profile->texts, text, key));
  tml_proto_close(key, label);
}

/* The id of the row for the labels so far and `tail`, or 0 if there is no memory. */
static uint32_t find_row(tml_pprof *profile, key_tail tail) {
  uint32_t id = 0;
  tml_put(&profile->key, tml_bytes_of(&tail, sizeof tail));
  tml_named_obtain(&profile->rows, tml_sink_bytes(&profile->key), &id);
  profile->key.size = 0;
  return id;
}

/* The same for a sample with no labels, as most have, without building its key each time. */
static uint32_t find_plain_row(tml_pprof *profile, key_tail tail) {
  uint64_t key = (uint64_t)tail.measure << 32 | tail.stack;
  uint32_t id = (uint32_t)tml_map_get(&profile->plain_rows, key);
  if (id)
    return id;
  id = find_row(profile, tail);
  return id && tml_map_put(&profile->plain_rows, key, id) == TML_OK ? id : 0;
}

tml_status tml_pprof_add(tml_pprof *profile, uint32_t measure, uint32_t stack, uint64_t weight,
                         tml_error *error) {
  key_tail tail = {stack, measure};
  uint32_t id = profile->key.size ? find_row(profile, tail) : find_plain_row(profile, tail);
  if (!id || profile->key.failure)
    return tml_fail_no_memory(error);
  tml_pprof_sums *row = tml_named_at(&profile->rows, id);
  row->count++;
  row->weight = weight > INT64_MAX - row->weight ? INT64_MAX : row->weight + weight;
  return TML_OK;
}

void tml_pprof_free(tml_pprof *profile) {
  tml_strings_free(&profile->texts);
  tml_named_free(&profile->rows);
  tml_sink_free(&profile->key);
  tml_map_free(&profile->plain_rows);
}

typedef struct encoder {
  tml_pprof *profile;
  const tml_symbols *symbols;
  tml_strings locations, functions; /* Keyed by frame, and by name and file. */
  tml_sink body, path;              /* The whole message; the locations of one sample. */
} encoder;

static void put_text(encoder *e, unsigned field, tml_bytes text) {
  tml_proto_unsigned(&e->body, field, intern(&e->profile->texts, text, &e->body));
}

static void put_measure(encoder *e, unsigned field, tml_pprof_measure measure) {
  size_t start = tml_proto_open(&e->body, field);
  tml_proto_unsigned(&e->body, MEASURE_TYPE, measure.type);
  tml_proto_unsigned(&e->body, MEASURE_UNIT, measure.unit);
  tml_proto_close(&e->body, start);
}

static uint32_t function_of(encoder *e, const tml_frame *frame) {
  uint32_t key[] = {frame->function, frame->file}, known = e->functions.count;
  uint32_t id = intern(&e->functions, tml_bytes_of(key, sizeof key), &e->body);
  if (id <= known)
    return id;
  size_t start = tml_proto_open(&e->body, PROFILE_FUNCTION);
  tml_proto_unsigned(&e->body, FUNCTION_ID, id);
  put_text(e, FUNCTION_NAME, tml_strings_get(&e->symbols->strings, frame->function));
  put_text(e, FUNCTION_SYSTEM_NAME, tml_strings_get(&e->symbols->strings, frame->function));
  put_text(e, FUNCTION_FILE, tml_strings_get(&e->symbols->strings, frame->file));
  tml_proto_close(&e->body, start);
  return id;
}

static uint32_t location_of(encoder *e, const tml_frame *frame) {
  uint32_t known = e->locations.count;
  uint32_t id = intern(&e->locations, tml_bytes_of(frame, sizeof *frame), &e->body);
  if (id <= known)
    return id;
  uint32_t function = frame->function || frame->file ? function_of(e, frame) : 0;
  size_t start = tml_proto_open(&e->body, PROFILE_LOCATION);
  tml_proto_unsigned(&e->body, LOCATION_ID, id);
  tml_proto_unsigned(&e->body, LOCATION_MAPPING, ONLY_MAPPING);
  tml_proto_unsigned(&e->body, LOCATION_ADDRESS, frame->pc);
  if (function) {
    size_t line = tml_proto_open(&e->body, LOCATION_LINE);
    tml_proto_unsigned(&e->body, LINE_FUNCTION, function);
    tml_proto_unsigned(&e->body, LINE_NUMBER, frame->line);
    tml_proto_close(&e->body, line);
  }
  tml_proto_close(&e->body, start);
  return id;
}

static void put_sample(encoder *e, tml_bytes key, tml_pprof_sums row) {
  key_tail tail;
  tml_bytes labels = tml_bytes_of(key.data, key.size - sizeof tail);
  memcpy(&tail, key.data + labels.size, sizeof tail);
  tml_stack stack = tml_stacks_get(&e->symbols->stacks, tail.stack);
  e->path.size = 0;
  for (size_t i = 0; i < stack.count; i++)
    tml_proto_element(&e->path, location_of(e, &stack.frames[i]));

  size_t start = tml_proto_open(&e->body, PROFILE_SAMPLE);
  tml_proto_bytes(&e->body, SAMPLE_LOCATIONS, tml_sink_bytes(&e->path));
  size_t values = tml_proto_open(&e->body, SAMPLE_VALUES);
  tml_proto_element(&e->body, row.count);
  for (uint32_t i = 0; i < e->profile->measure_count; i++)
    tml_proto_element(&e->body, i == tail.measure ? row.weight : 0);
  tml_proto_close(&e->body, values);
  tml_put(&e->body, labels);
  tml_proto_close(&e->body, start);
}

static tml_pprof_measure count_of(encoder *e, const char *type) {
  return (tml_pprof_measure){intern(&e->profile->texts, tml_text(type), &e->body),
                             intern(&e->profile->texts, TML_TEXT("count"), &e->body)};
}

static void put_measures(encoder *e, bool is_delay) {
  const tml_pprof *profile = e->profile;
  tml_pprof_measure count = count_of(e, is_delay ? "contentions" : "samples");
  put_measure(e, PROFILE_SAMPLE_TYPE, count);
  for (uint32_t i = 0; i < profile->measure_count; i++)
    put_measure(e, PROFILE_SAMPLE_TYPE, profile->measures[i]);
  tml_pprof_measure shown = profile->measure_count ? profile->measures[0] : count;
  put_measure(e, PROFILE_PERIOD_TYPE, is_delay ? count_of(e, "trace") : shown);
  tml_proto_unsigned(&e->body, PROFILE_DEFAULT_SAMPLE_TYPE, shown.type);
}

static void put_times(encoder *e, const tml_timeline *timeline) {
  uint64_t start = (uint64_t)timeline->start;
  if (timeline->knows_wall)
    tml_proto_unsigned(&e->body, PROFILE_TIME, start + (uint64_t)timeline->to_wall);
  tml_proto_unsigned(&e->body, PROFILE_DURATION, (uint64_t)timeline->end - start);
}

static void put_samples(encoder *e) {
  const tml_pprof *profile = e->profile;
  size_t mapping = tml_proto_open(&e->body, PROFILE_MAPPING);
  tml_proto_unsigned(&e->body, MAPPING_ID, ONLY_MAPPING);
  tml_proto_unsigned(&e->body, MAPPING_HAS_FUNCTIONS, true);
  tml_proto_close(&e->body, mapping);
  for (uint32_t i = 0; i < profile->rows.keys.count; i++)
    put_sample(e, tml_strings_get(&profile->rows.keys, i + 1),
               *(tml_pprof_sums *)tml_named_at(&profile->rows, i + 1));
}

static tml_status put_gzipped(tml_sink *out, tml_bytes bytes, tml_error *error) {
  z_stream stream = {.next_in = bytes.data};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    return tml_fail_no_memory(error);
  for (int result = Z_OK; result == Z_OK && (stream.next_out = tml_sink_room(out, GZIP_CHUNK));) {
    size_t left = bytes.size - (size_t)(stream.next_in - bytes.data);
    stream.avail_in = left < UINT_MAX ? (unsigned)left : UINT_MAX;
    stream.avail_out = GZIP_CHUNK;
    result = deflate(&stream, stream.avail_in == left ? Z_FINISH : Z_NO_FLUSH);
    out->size += GZIP_CHUNK - stream.avail_out;
  }
  deflateEnd(&stream);
  return tml_sink_check(out, error);
}

tml_status tml_pprof_write(tml_pprof *profile, bool is_delay, const tml_symbols *symbols,
                           const tml_timeline *timeline, tml_sink *out, tml_error *error) {
  encoder e = {.profile = profile, .symbols = symbols};
  put_measures(&e, is_delay);
  put_times(&e, timeline);
  put_samples(&e);
  for (uint64_t id = 0; id <= profile->texts.count; id++)
    tml_proto_string(&e.body, PROFILE_STRING, tml_strings_get(&profile->texts, id));
  tml_status status = e.body.failure || e.path.failure || profile->key.failure
                          ? tml_fail_no_memory(error)
                          : put_gzipped(out, tml_sink_bytes(&e.body), error);
  tml_strings_free(&e.locations);
  tml_strings_free(&e.functions);
  tml_sink_free(&e.body);
  tml_sink_free(&e.path);
  return status;
}
