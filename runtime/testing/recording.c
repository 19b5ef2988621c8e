/* Runs emit calls into the reader. */
#include "runtime/testing/recording.h"

#include "runtime/file.h"

#include <inttypes.h>
#include <stdlib.h>

/* Bytes after the buffer, which show an overrun where there is no sanitizer. */
enum { GUARD_SIZE = 32, GUARD_BYTE = 0x5a, STREAM = 7 };

#define EXPECT_OF_TRACE(condition, recording, what, ...)                                           \
  do {                                                                                             \
    if (!(condition))                                                                              \
      ck_abort_msg("version %" PRIu32 ", a buffer of %zu bytes: " what,                            \
                   (recording)->emitter.params.which, (recording)->buffer_size, __VA_ARGS__);      \
  } while (0)

static const char *record_name(const tml_emission *emission) {
  return tml_layout_of(emission->call->sample->type, &emission->record)->name;
}

static void expect_next_written(tml_recording *recording, const void *resolved) {
  const tml_slot stream = recording->emitter.tested->stream;
  EXPECT_OF_TRACE(recording->read_count < recording->written_count, recording,
                  "the reader gives more than the %zu records", recording->written_count);
  const tml_emission *emission = &recording->written[recording->read_count++];
  const char *difference = stream.size && tml_get(resolved, stream) != STREAM
                               ? "another stream"
                               : tml_emission_difference(&recording->emitter, emission, resolved);
  EXPECT_OF_TRACE(!difference, recording, "for call %zu, of %s, the reader gives %s",
                  recording->read_count, record_name(emission), difference);
}

static tml_status read_records(tml_recording *recording, tml_bytes trace, size_t *count,
                               bool compares) {
  const tml_tested_tracer *tested = recording->emitter.tested;
  void *reader = tml_emitter_alloc(&recording->emitter, tested->reader_size);
  void *resolved = tml_emitter_alloc(&recording->emitter, tested->resolved_size);
  tml_source source = tml_source_of_bytes(trace);
  tml_error error = {0};
  tml_status status =
      tested->open_reader(memset(reader, 0xa5, tested->reader_size), &source, &error);
  bool is_open = status == TML_OK;
  for (*count = 0; status == TML_OK; *count += status == TML_OK) {
    status = tested->next(reader, memset(resolved, 0xa5, tested->resolved_size), &error);
    if (status == TML_OK && compares)
      expect_next_written(recording, resolved);
  }
  EXPECT_OF_TRACE(status == TML_END || (!compares && error.message[0]), recording,
                  "the reader fails: %s", error.message);
  if (is_open) {
    EXPECT_OF_TRACE(tested->next(reader, resolved, &error) == status, recording,
                    "the reader goes on after status %d", (int)status);
    tested->close_reader(reader);
    EXPECT_OF_TRACE(tested->next(reader, resolved, &error) == TML_END, recording, "%s",
                    "the reader goes on once it is closed");
  }
  tml_source_free(&source);
  return status;
}

tml_status tml_recording_read(tml_recording *recording, tml_bytes trace, size_t *count) {
  return read_records(recording, trace, count, false);
}

/* Each packet is read by itself, since it must stand alone. */
static void keep_bytes(tml_recording *recording, tml_bytes bytes) {
  size_t count;
  tml_put(&recording->trace, bytes);
  if (recording->emitter.tested->format->has_packets)
    read_records(recording, bytes, &count, true);
}

static bool take_flushed(void *context, tml_bytes bytes) {
  tml_recording *recording = context;
  for (int through_macro = 0; recording->interrupts && through_macro < 2; through_macro++)
    ck_assert_int_eq(tml_recording_emit(recording, recording->interrupts, through_macro),
                     TML_INVALID);
  recording->interrupts = NULL;
  if (recording->flushes++ % 2 == 0 && recording->hook == TML_HOOK_FAILS_AT_TIMES)
    return false;
  keep_bytes(recording, bytes);
  return true;
}

static uint64_t tell_time(void *context) {
  return ((const tml_recording *)context)->now;
}

bool tml_recording_open(tml_recording *recording) {
  static uint8_t roomy[(1 << 20) + GUARD_SIZE];
  tml_emitter *emitter = &recording->emitter;
  const tml_tested_tracer *tested = emitter->tested;
  const tml_format *format = tested->format;
  size_t size = recording->buffer_size;
  recording->buffer = size ? tml_emitter_alloc(emitter, size + GUARD_SIZE) : roomy;
  recording->buffer_size = size = size ? size : sizeof roomy - GUARD_SIZE;
  tml_writer header = tml_writer_of(roomy, sizeof roomy);
  bool is_valid =
      tml_header_write(format, &header, emitter->params.which, &emitter->params) == TML_OK;
  memset(recording->buffer + size, GUARD_BYTE, GUARD_SIZE);

  bool is_newest =
      format->version_count && emitter->params.which == format->versions[format->version_count - 1];
  tml_tracer_setup setup = {
      .buffer = recording->buffer,
      .buffer_size = size,
      .flush = recording->hook == TML_HOOK_IS_MISSING ? NULL : take_flushed,
      .context = recording,
      .table_memory_size = recording->table_memory_size,
      .version = is_newest && size % 2 ? 0 : emitter->params.which,
      .stream = STREAM,
  };
  if (setup.table_memory_size)
    setup.table_memory = tml_emitter_alloc(emitter, setup.table_memory_size);
  tml_tracer_options options = {.hooks = {.clock = tell_time, .context = recording},
                                .slot_size = recording->slot_size};
  bool has_options = tested->hooked_clock.size || options.slot_size || size % 4 == 3;
  recording->tracer = tml_emitter_alloc(emitter, tested->tracer_size);
  tml_status status = tested->open(memset(recording->tracer, 0xa5, tested->tracer_size), &setup,
                                   has_options ? &options : NULL, &emitter->params);
  bool may_lack_room = size < header.size + (format->has_packets ? tested->resolved_size + 32 : 0);
  EXPECT_OF_TRACE(status == (is_valid ? TML_OK : TML_INVALID) ||
                      (status == TML_FULL && may_lack_room),
                  recording, "opening gives status %d", (int)status);
  return status == TML_OK;
}

/* Every other call is given a counter that wraps as a mere reading, where that tells the total. */
static const void *as_passed(tml_recording *recording, const tml_emission *emission) {
  tml_emitter *emitter = &recording->emitter;
  void *passed = tml_emitter_alloc(emitter, emitter->tested->resolved_size);
  memcpy(passed, emission->resolved, emitter->tested->resolved_size);
  for (size_t i = 0; i < emission->call->arguments.count && recording->calls % 3; i++) {
    const tml_argument *argument = &emission->call->arguments.list[i];
    uint64_t total = argument->mask ? tml_get(passed, argument->total) : 0;
    if (argument->mask && total - tml_get(emitter->totals, argument->total) <= argument->mask)
      tml_set(passed, argument->total, total & argument->mask);
  }
  return passed;
}

tml_status tml_recording_emit(tml_recording *recording, const tml_emission *emission,
                              bool through_macro) {
  const tml_tested_tracer *tested = recording->emitter.tested;
  const void *passed = as_passed(recording, emission);
  recording->calls++;
  recording->now = tested->hooked_clock.size ? tml_get(passed, tested->hooked_clock) : 0;
  tml_status status = emission->call->emit(recording->tracer, passed, through_macro);
  for (size_t i = 0; i < GUARD_SIZE; i++)
    EXPECT_OF_TRACE(recording->buffer[recording->buffer_size + i] == GUARD_BYTE, recording,
                    "%s is written past the buffer's end", record_name(emission));
  if (status != TML_OK) {
    recording->first_failure = recording->failures++ ? recording->first_failure : status;
    return status;
  }
  if (!TML_RESERVE(recording->written, recording->written_capacity, recording->written_count + 1))
    abort();
  recording->written[recording->written_count++] = *emission;
  recording->emitter.totals = emission->resolved;
  return status;
}

/* The reader would not tell of a wrong header, an odd spelling or bytes to spare. */
static void expect_as_the_codec_writes(const tml_recording *recording) {
  const tml_emitter *emitter = &recording->emitter;
  const tml_type *type = emitter->tested->format->file;
  const tml_type *header = tml_header_type(emitter->tested->format);
  tml_source source = tml_source_of_bytes(tml_sink_bytes(&recording->trace));
  tml_file file;
  tml_any record;
  tml_error error;
  ck_assert_int_eq(tml_file_open(&file, emitter->tested->format, &source, 0, &error), TML_OK);
  EXPECT_OF_TRACE(file.version == emitter->params.which &&
                      (!header || tml_equal(header, &file.params, &file.params, &emitter->params)),
                  recording, "the header is another, of version %" PRIu32, file.version);
  while (tml_file_next(&file, &record, &error) == TML_OK)
    EXPECT_OF_TRACE(!tml_get_bytes(&record, type->verbatim).size &&
                        !tml_get_bytes(&record, type->tail).size,
                    recording, "%s is oddly spelt", tml_layout_of(type, &record)->name);
  tml_source_free(&source);
}

void tml_recording_read_back(tml_recording *recording) {
  const tml_tested_tracer *tested = recording->emitter.tested;
  recording->flushes |= 1; /* The hook takes this one. */
  tml_status status = tested->close(recording->tracer);
  EXPECT_OF_TRACE(status == recording->first_failure &&
                      recording->tracer->dropped == recording->failures,
                  recording, "after %" PRIu64 " failures, closing gives status %d",
                  recording->failures, (int)status);
  if (recording->slot_size)
    keep_bytes(recording, tml_bytes_of(recording->buffer, recording->buffer_size));
  else if (recording->hook == TML_HOOK_IS_MISSING)
    keep_bytes(recording, tml_written(&recording->tracer->out));
  size_t count;
  read_records(recording, tml_sink_bytes(&recording->trace), &count, !tested->format->has_packets);
  EXPECT_OF_TRACE(count == recording->written_count && count == recording->read_count, recording,
                  "the reader gives %zu of %zu records", count, recording->written_count);
  expect_as_the_codec_writes(recording);
}

void tml_recording_free(tml_recording *recording) {
  free(recording->written);
  tml_sink_free(&recording->trace);
  tml_arena_free(&recording->emitter.arena);
}
