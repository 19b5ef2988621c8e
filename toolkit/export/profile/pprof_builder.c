/* pprof's profile.proto. Fields may come in any order, so a location and a function are written
 * when a sample first needs them, and the mappings and the string table last. */
#include "toolkit/export/profile/pprof_builder.h"

#include "toolkit/base/escape.h"
#include "toolkit/base/keyed.h"
#include "toolkit/base/protobuf.h"
#include "toolkit/model/mappings.h"

#include <errno.h>
#include <inttypes.h>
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
enum {
  MAPPING_ID = 1,
  MAPPING_START,
  MAPPING_END,
  MAPPING_OFFSET,
  MAPPING_FILE,
  MAPPING_BUILD_ID,
  MAPPING_HAS_FUNCTIONS
};
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME = 3, FUNCTION_FILE = 4 };

enum { GZIP_WINDOW = MAX_WBITS + 16, GZIP_MEMORY = 8, GZIP_CHUNK = 32 << 10 };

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

static void put_label(tml_pprof *profile, tml_sink *out, tml_bytes name, tml_bytes text) {
  size_t label = tml_proto_open(out, SAMPLE_LABEL);
  tml_proto_unsigned(out, LABEL_KEY, intern(&profile->texts, name, out));
  tml_proto_unsigned(out, LABEL_TEXT, intern(&profile->texts, text, out));
  tml_proto_close(out, label);
}

void tml_pprof_label(tml_pprof *profile, tml_bytes name, tml_bytes text) {
  put_label(profile, &profile->key, name, text);
}

tml_status tml_pprof_add(tml_pprof *profile, tml_pprof_key key, uint64_t count, uint64_t weight,
                         tml_error *error) {
  tml_put(&profile->key, tml_bytes_of(&key, sizeof key));
  tml_pprof_sums *row = profile->key.failure
                            ? NULL
                            : tml_named_obtain(&profile->rows, tml_sink_bytes(&profile->key), NULL);
  profile->key.size = 0;
  if (!row)
    return tml_fail_no_memory(error);
  row->count += count;
  row->weight = weight > INT64_MAX - row->weight ? INT64_MAX : row->weight + weight;
  return TML_OK;
}

void tml_pprof_free(tml_pprof *profile) {
  tml_strings_free(&profile->texts);
  tml_named_free(&profile->rows);
  tml_sink_free(&profile->key);
}

/* Frames that name no mapping lie in an empty one, whose `source` is 0. */
typedef struct used_mapping {
  uint64_t source; /* Its id in the symbols. */
  uint32_t id;
  uint64_t locations;
  bool has_functions;
} used_mapping;

typedef struct encoder {
  tml_pprof *profile;
  const tml_profiler *profiler;
  const tml_symbols *symbols;
  tml_keyed mappings;
  tml_strings locations, functions; /* Keyed by frames, and by name and file. */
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

static uint32_t mapping_of(encoder *e, const tml_frame *frame) {
  used_mapping *mapping = tml_keyed_obtain(&e->mappings, tml_frame_mapping(frame));
  if (!mapping) {
    e->body.failure = ENOMEM;
    return 0;
  }
  mapping->id = mapping->id ? mapping->id : (uint32_t)e->mappings.count;
  mapping->locations++;
  mapping->has_functions |= frame->function || !mapping->source;
  return mapping->id;
}

/* A location is one address: a frame, after any that are inlined there. */
static uint32_t location_of(encoder *e, const tml_frame *frames, size_t count) {
  uint32_t known = e->locations.count;
  uint32_t id = intern(&e->locations, tml_bytes_of(frames, count * sizeof *frames), &e->body);
  if (id <= known)
    return id;
  for (const tml_frame *frame = frames; frame < frames + count; frame++)
    if (frame->function || frame->file)
      function_of(e, frame);
  size_t start = tml_proto_open(&e->body, PROFILE_LOCATION);
  tml_proto_unsigned(&e->body, LOCATION_ID, id);
  tml_proto_unsigned(&e->body, LOCATION_MAPPING, mapping_of(e, frames));
  tml_proto_unsigned(&e->body, LOCATION_ADDRESS, frames->pc);
  for (const tml_frame *frame = frames; frame < frames + count; frame++) {
    if (!frame->function && !frame->file)
      continue;
    size_t line = tml_proto_open(&e->body, LOCATION_LINE);
    tml_proto_unsigned(&e->body, LINE_FUNCTION, function_of(e, frame));
    tml_proto_unsigned(&e->body, LINE_NUMBER, tml_frame_line(frame));
    tml_proto_close(&e->body, line);
  }
  tml_proto_close(&e->body, start);
  return id;
}

static void put_id_label(encoder *e, const char *name, uint64_t id) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRId64, (int64_t)id);
  put_label(e->profile, &e->body, tml_text(name), tml_text(digits));
}

static void put_thread_labels(encoder *e, const tml_sampled_thread *thread) {
  uint32_t name = thread->name ? thread->name : thread->process_name;
  put_id_label(e, "pid", thread->pid);
  if (thread->tid != TML_NO_THREAD)
    put_id_label(e, "tid", thread->tid);
  if (name)
    put_label(e->profile, &e->body, TML_TEXT("comm"), tml_strings_get(&e->profiler->names, name));
}

static void put_sample(encoder *e, tml_bytes name, const tml_pprof_sums *row) {
  tml_pprof_key key;
  tml_bytes labels = tml_bytes_of(name.data, name.size - sizeof key);
  memcpy(&key, name.data + labels.size, sizeof key);
  tml_stack stack = tml_stacks_get(&e->symbols->stacks, key.stack);
  e->path.size = 0;
  for (size_t first = 0, end = 1; end <= stack.count; end++) {
    if (end < stack.count && tml_frame_is_inlined(&stack.frames[end - 1]))
      continue;
    tml_proto_element(&e->path, location_of(e, stack.frames + first, end - first));
    first = end;
  }

  size_t start = tml_proto_open(&e->body, PROFILE_SAMPLE);
  tml_proto_bytes(&e->body, SAMPLE_LOCATIONS, tml_sink_bytes(&e->path));
  size_t values = tml_proto_open(&e->body, SAMPLE_VALUES);
  tml_proto_element(&e->body, row->count);
  for (uint32_t i = 0; i < e->profile->measure_count; i++)
    tml_proto_element(&e->body, i == key.measure ? row->weight : 0);
  tml_proto_close(&e->body, values);
  tml_put(&e->body, labels);
  if (key.thread)
    put_thread_labels(e, tml_profiler_thread(e->profiler, key.thread));
  tml_proto_close(&e->body, start);
}

static tml_pprof_measure count_of(encoder *e, const char *type) {
  return (tml_pprof_measure){intern(&e->profile->texts, tml_text(type), &e->body),
                             intern(&e->profile->texts, TML_TEXT("count"), &e->body)};
}

static bool is_type_taken(const tml_pprof *profile, uint32_t index, uint32_t count_type) {
  bool is_taken = profile->measures[index].type == count_type;
  for (uint32_t i = 0; i < index; i++)
    is_taken |= profile->measures[i].type == profile->measures[index].type;
  return is_taken;
}

/* pprof refuses two columns of one name, so the later gets a number. */
static void rename_measure(encoder *e, uint32_t index, uint32_t count_type) {
  tml_pprof *profile = e->profile;
  tml_bytes name = tml_strings_get(&profile->texts, profile->measures[index].type);
  for (unsigned number = 2;
       !e->path.failure && !e->body.failure && is_type_taken(profile, index, count_type);
       number++) {
    e->path.size = 0;
    tml_put(&e->path, name);
    tml_put_format(&e->path, "_%u", number);
    profile->measures[index].type = intern(&profile->texts, tml_sink_bytes(&e->path), &e->body);
  }
}

static void put_measures(encoder *e) {
  const tml_pprof *profile = e->profile;
  bool is_delay = e->profiler->options.common.profile != TML_PROFILE_CPU;
  tml_pprof_measure count = count_of(e, is_delay                   ? "contentions"
                                        : e->profiler->is_of_spans ? "spans"
                                                                   : "samples");
  put_measure(e, PROFILE_SAMPLE_TYPE, count);
  for (uint32_t i = 0; i < profile->measure_count; i++) {
    rename_measure(e, i, count.type);
    put_measure(e, PROFILE_SAMPLE_TYPE, profile->measures[i]);
  }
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

/* Where a mapping has functions, pprof does not look for symbols of its own. */
static void put_mapping(encoder *e, const used_mapping *used) {
  tml_mapping mapping = tml_mapping_get(e->symbols, (uint32_t)used->source);
  e->path.size = 0;
  tml_put_hex_bytes(&e->path, tml_strings_get(&e->symbols->strings, mapping.build_id));
  size_t start = tml_proto_open(&e->body, PROFILE_MAPPING);
  tml_proto_unsigned(&e->body, MAPPING_ID, used->id);
  tml_proto_unsigned(&e->body, MAPPING_START, mapping.start);
  tml_proto_unsigned(&e->body, MAPPING_END, mapping.end);
  tml_proto_unsigned(&e->body, MAPPING_OFFSET, mapping.offset);
  put_text(e, MAPPING_FILE, tml_strings_get(&e->symbols->strings, mapping.path));
  put_text(e, MAPPING_BUILD_ID, tml_sink_bytes(&e->path));
  tml_proto_unsigned(&e->body, MAPPING_HAS_FUNCTIONS, used->has_functions);
  tml_proto_close(&e->body, start);
}

static bool is_program(const encoder *e, const used_mapping *used) {
  uint32_t id = tml_mapping_get(e->symbols, (uint32_t)used->source).path;
  const char *path = (const char *)tml_strings_get(&e->symbols->strings, id).data;
  return path[0] == '/' && path[1] != '/' && !strstr(path, ".so") && !strstr(path, ".ko");
}

/* pprof takes the first mapping for the program. */
static void put_mappings(encoder *e) {
  const used_mapping *all = (const used_mapping *)e->mappings.items, *program = NULL;
  for (size_t i = 0; i < e->mappings.count; i++)
    if (is_program(e, &all[i]) && (!program || all[i].locations > program->locations))
      program = &all[i];
  if (program)
    put_mapping(e, program);
  for (size_t i = 0; i < e->mappings.count; i++)
    if (&all[i] != program)
      put_mapping(e, &all[i]);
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

tml_status tml_pprof_write(tml_pprof *profile, const tml_profiler *profiler,
                           const tml_timeline *timeline, tml_error *error) {
  encoder e = {profile, profiler, &profiler->symbols, .mappings = TML_KEYED(used_mapping)};
  put_measures(&e);
  put_times(&e, timeline);
  for (uint32_t id = 1; id < tml_named_end(&profile->rows); id++)
    put_sample(&e, tml_strings_get(&profile->rows.keys, id), tml_named_at(&profile->rows, id));
  put_mappings(&e);
  for (uint64_t id = 0; id <= profile->texts.count; id++)
    tml_proto_string(&e.body, PROFILE_STRING, tml_strings_get(&profile->texts, id));
  tml_status status = e.body.failure || e.path.failure || profile->key.failure
                          ? tml_fail_no_memory(error)
                          : put_gzipped(profiler->out, tml_sink_bytes(&e.body), error);
  tml_keyed_free(&e.mappings);
  tml_strings_free(&e.locations);
  tml_strings_free(&e.functions);
  tml_sink_free(&e.body);
  tml_sink_free(&e.path);
  return status;
}
