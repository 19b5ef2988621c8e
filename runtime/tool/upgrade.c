/* `upgrade`: a trace in another version of its format.
 *
 * One struct serves a record in all versions, so each record takes these steps:
 * 1. It is decoded as the input's version. What that lacks reads as its default.
 * 2. Its lists are unpacked, since their bytes are the input's, and its changes to running values
 *    are worked out again.
 * 3. It is encoded as the target version. If that is refused, the record is lost.
 * 4. Those bytes are decoded. A field that comes back different is lost. */
#include "runtime/packet.h"
#include "runtime/text/plural.h"
#include "runtime/text/spans.h"
#include "runtime/tool/commands.h"
#include "runtime/tool/running.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum loss_kind { LOST_RECORD, LOST_VALUE } loss_kind;

typedef struct loss {
  loss_kind kind;
  const char *record, *field; /* For a lost record, the field is the cause, or NULL. */
  uint64_t count;
} loss;

typedef struct upgrader {
  const tml_tool_job *job;
  tml_file file;
  tml_any params; /* The target's. */
  tml_running_copy running;
  tml_span_writer writer;
  uint64_t records; /* Written. */
  loss *losses;
  size_t loss_count, loss_capacity;
  /* Of the record at hand. */
  uint64_t offset;
  bool is_pivotal; /* Later records would be misread without it. */
  tml_arena arena;
  tml_sink wire;
} upgrader;

static tml_status refuse(const upgrader *u, const char *record, const char *field,
                         const char *cause, const char *advice) {
  tml_fail(u->job->error, TML_INVALID, u->offset, "version %" PRIu32 " %s%s", u->params.which,
           cause, advice);
  u->job->error->record = record;
  u->job->error->field = field;
  return TML_INVALID;
}

static bool same_name(const char *a, const char *b) {
  return a == b || (a && b && strcmp(a, b) == 0);
}

static tml_status lose(upgrader *u, loss_kind kind, const char *record, const char *field,
                       const char *cause) {
  if (!u->job->allows_loss)
    return refuse(u, record, field, cause,
                  kind == LOST_RECORD ? "; --allow-loss drops the record"
                                      : "; --allow-loss drops the value");
  loss *known = u->losses;
  for (size_t i = 0; i < u->loss_count; i++) {
    if (known[i].kind == kind && known[i].record == record && same_name(known[i].field, field)) {
      known[i].count++;
      return TML_OK;
    }
  }
  if (!TML_RESERVE(u->losses, u->loss_capacity, u->loss_count + 1))
    return tml_fail_no_memory(u->job->error);
  u->losses[u->loss_count++] = (loss){kind, record, field, 1};
  return TML_OK;
}

static tml_status lose_value(upgrader *u, const tml_layout *layout, const tml_field *field) {
  return lose(u, LOST_VALUE, layout->name, field->name, "does not keep its value");
}

static tml_status lose_record(upgrader *u, const char *record, const char *field,
                              const char *cause) {
  return u->is_pivotal ? refuse(u, record, field, cause, ", and later records depend on it")
                       : lose(u, LOST_RECORD, record, field, cause);
}

/* Step 2. Each of these returns TML_END for a record that is dropped. */

static tml_status prepare(upgrader *u, const tml_type *type, const tml_record_meaning *meanings,
                          void *record);

static tml_status unpack_list(upgrader *u, const tml_field *field,
                              const tml_record_meaning *meanings, void *record) {
  tml_list list = tml_get_list(record, field->slot);
  size_t count = 0, size = field->item->size;
  uint8_t *items = tml_arena_alloc(&u->arena, list.count, size);
  if (!items)
    return tml_fail_no_memory(u->job->error);
  while (list.count && field->item->next(&list, &u->file.params, items + count * size)) {
    tml_status status = prepare(u, field->item, meanings, items + count * size);
    if (status != TML_OK && status != TML_END)
      return status;
    count += status == TML_OK;
  }
  tml_set_list(record, field->slot, (tml_list){.count = count, .items = items});
  return TML_OK;
}

/* A running value may fall behind for a record or two, but the scope may not. */
static tml_status carry_running(upgrader *u, const tml_layout *layout,
                                const tml_record_meaning *meaning, void *record) {
  tml_running_write(&u->running, meaning, &u->params, record);
  tml_status status = TML_OK;
  for (size_t i = 0; i < meaning->effect_count && status == TML_OK; i++) {
    const tml_effect *effect = &meaning->effects[i];
    bool is_written = tml_holds_for(effect->field->when, &u->params, record);
    if (tml_running_agrees(&u->running, effect->running) ||
        !(is_written || tml_holds_for(effect->field->when, &u->file.params, record)))
      continue;
    status = is_written || effect->running == u->running.meaning->scope
                 ? refuse(u, layout->name, effect->field->name, "cannot hold its value",
                          ", and later records depend on it")
                 : lose_value(u, layout, effect->field);
  }
  return status;
}

/* `meanings` is NULL for a list's items, unless they are records of the trace. */
static tml_status prepare(upgrader *u, const tml_type *type, const tml_record_meaning *meanings,
                          void *record) {
  const tml_layout *layout = tml_layout_of(type, record);
  const tml_record_meaning *meaning = meanings ? &meanings[tml_which(type, record)] : NULL;
  if (meaning && !tml_running_read(&u->running, meaning, &u->file.params, record, &u->is_pivotal))
    return tml_fail_no_memory(u->job->error);
  bool exists = tml_holds_for(layout->when, &u->params, record);
  tml_status status = !exists   ? lose_record(u, layout->name, NULL, "has no such record")
                      : meaning ? carry_running(u, layout, meaning, record)
                                : TML_OK;
  for (size_t i = 0; i < layout->field_count && status == TML_OK; i++) {
    const tml_field *field = &layout->fields[i];
    bool is_inner = meaning && meaning->inner && meaning->inner->field == field;
    if (field->kind == TML_FIELD_LIST && tml_get_list(record, field->slot).count)
      status = unpack_list(u, field, is_inner ? meaning->inner->items : NULL, record);
  }
  if (layout->span.size)
    tml_set(record, layout->span, 0);
  return status == TML_OK && !exists ? TML_END : status;
}

/* Step 4. */

static tml_status compare(upgrader *u, const tml_type *type, const void *given, const void *kept);

static tml_status compare_lists(upgrader *u, const tml_layout *layout, const tml_field *field,
                                tml_list given, tml_list kept) {
  if (given.count != kept.count)
    return lose_value(u, layout, field);
  tml_status status = TML_OK;
  for (size_t i = 0; i < given.count && status == TML_OK; i++) {
    const uint8_t *item = (const uint8_t *)given.items + i * field->item->size;
    tml_any again;
    if (!field->item->next(&kept, &u->params, &again) ||
        tml_which(field->item, item) != tml_which(field->item, &again) ||
        (field->item->shape == TML_SHAPE_SCALAR && memcmp(item, &again, field->item->size) != 0))
      return lose_value(u, layout, field);
    if (field->item->shape != TML_SHAPE_SCALAR)
      status = compare(u, field->item, item, &again);
  }
  return status;
}

static bool is_kept(const tml_field *field, const void *given, const void *kept) {
  if (field->kind == TML_FIELD_BYTES || field->kind == TML_FIELD_TAIL)
    return tml_bytes_equal(tml_get_bytes(given, field->slot), tml_get_bytes(kept, field->slot));
  return field->kind > TML_FIELD_FLOAT || tml_get(given, field->slot) == tml_get(kept, field->slot);
}

static tml_status compare(upgrader *u, const tml_type *type, const void *given, const void *kept) {
  const tml_layout *layout = tml_layout_of(type, given);
  tml_status status = TML_OK;
  for (size_t i = 0; i < layout->field_count && status == TML_OK; i++) {
    const tml_field *field = &layout->fields[i];
    if (field->kind == TML_FIELD_LIST && tml_get_list(given, field->slot).count)
      status = compare_lists(u, layout, field, tml_get_list(given, field->slot),
                             tml_get_list(kept, field->slot));
    else if (!is_kept(field, given, kept) && field->means != TML_MEANS_RESERVED &&
             tml_holds_for(field->when, &u->file.params, given))
      status = lose_value(u, layout, field);
  }
  return status;
}

/* Step 3. After TML_INVALID, the error says what the target has against the record. */
static tml_status encode(upgrader *u, const tml_type *type, const void *record, tml_any *kept) {
  tml_error *error = u->job->error;
  u->wire.size = 0;
  tml_status status = tml_put_record(&u->wire, type, &u->params, record, error);
  if (status != TML_OK)
    return status;
  /* No decoder takes a packet's start. It holds only running values, which step 2 has judged. */
  if (type == u->file.format->file && tml_is_packet(u->file.format, record)) {
    memcpy(kept, record, type->size);
    return TML_OK;
  }
  tml_reader in = tml_reader_of(tml_sink_bytes(&u->wire));
  if (type->decode(&in, &u->params, kept) == TML_OK && !tml_left(&in) &&
      tml_which(type, kept) == tml_which(type, record))
    return TML_OK;
  return tml_fail(error, TML_INVALID, 0, "its bytes would mean something else");
}

/* Ids of a table's entry may follow, so one that is too long loses its value and stays. */
static tml_status empty_entry(upgrader *u, const tml_field *value, tml_any *record, tml_any *kept) {
  const tml_type *type = u->file.format->file;
  memset(record->bytes + value->slot.offset, 0, value->slot.size);
  tml_status status = encode(u, type, record, kept);
  return status == TML_OK ? lose_value(u, tml_layout_of(type, record), value) : status;
}

/* A change that is too great would only grow if the next record had to carry it. */
static bool is_a_change(const tml_record_meaning *meaning, const char *field) {
  for (size_t i = 0; i < meaning->effect_count; i++)
    if (meaning->effects[i].change == TML_ADDS && same_name(meaning->effects[i].field->name, field))
      return true;
  return false;
}

/* Leaves the record's bytes in `u->wire`, or returns TML_END. */
static tml_status convert(upgrader *u, const tml_type *type, const tml_record_meaning *meanings,
                          tml_any *record) {
  const tml_record_meaning *meaning = &meanings[tml_which(type, record)];
  tml_status status = prepare(u, type, meanings, record);
  if (status != TML_OK)
    return status;
  tml_any kept;
  status = encode(u, type, record, &kept);
  const tml_field *value = meaning->value ? meaning->value->field : NULL;
  if (status == TML_INVALID && u->job->allows_loss && value && value->kind >= TML_FIELD_BYTES)
    status = empty_entry(u, value, record, &kept);
  if (status != TML_INVALID)
    return status == TML_OK ? compare(u, type, record, &kept) : status;

  const tml_error *error = u->job->error;
  char cause[sizeof error->message];
  snprintf(cause, sizeof cause, "cannot hold it: %.200s", error->message);
  u->is_pivotal |= is_a_change(meaning, error->field);
  status = lose_record(u, tml_layout_of(type, record)->name, error->field, cause);
  return status == TML_OK ? TML_END : status;
}

static tml_status upgrade_record(upgrader *u, tml_any *record) {
  const tml_type *type = u->file.format->file;
  const tml_layout *layout = tml_layout_of(type, record);
  size_t running_count = u->running.meaning->running_count;
  uint64_t written[TML_MAX_RUNNING];
  for (size_t i = 0; i < running_count; i++)
    written[i] = u->running.values[i + 1].written;
  u->is_pivotal = layout->span.size != 0;
  tml_arena_clear(&u->arena);

  tml_status status = convert(u, type, u->running.meaning->records, record);
  if (status == TML_END) {
    for (size_t i = 0; i < running_count; i++)
      u->running.values[i + 1].written = written[i];
    return TML_OK;
  }
  tml_sink *sink = NULL;
  if (status == TML_OK && layout->outer)
    status = tml_span_close(&u->writer, u->job->error);
  if (status == TML_OK)
    status = tml_span_sink(&u->writer, layout, &sink, u->job->error);
  if (status != TML_OK)
    return status;
  tml_put(sink, tml_sink_bytes(&u->wire));
  u->records++;
  return sink->failure ? tml_sink_check(sink, u->job->error) : TML_OK;
}

/* Records may test the header's fields, so the target's params are read back from its bytes. */
static tml_status upgrade_header(upgrader *u) {
  const tml_format *format = u->file.format;
  const tml_type *type = tml_header_type(format);
  uint32_t version = u->params.which;
  tml_any fields = u->file.params;
  fields.which = version;
  u->params = fields;
  u->is_pivotal = true;
  tml_status status = type ? convert(u, type, u->running.meaning->header_meaning, &fields) : TML_OK;
  u->wire.size = 0;
  if (status == TML_OK)
    status = tml_put_header(&u->wire, format, version, u->job->error);
  if (status == TML_OK && type)
    status = tml_put_record(&u->wire, type, &fields, &fields, u->job->error);
  tml_reader in = tml_reader_of(tml_sink_bytes(&u->wire));
  if (status == TML_OK)
    status = tml_header_read(format, &in, version, &version, &u->params, u->job->error);
  if (status == TML_OK && !format->has_packets)
    tml_put(u->job->out, tml_sink_bytes(&u->wire));
  return status;
}

/* An input that is cut short still has its last span closed. */
static tml_status upgrade_records(upgrader *u) {
  tml_any record;
  tml_status status;
  while ((status = tml_file_next(&u->file, &record, u->job->error)) == TML_OK) {
    u->offset = tml_source_offset(u->file.source) - u->file.wire.size;
    /* Each packet has a header of its own, which is written as part of its first record. */
    if (tml_is_packet(u->file.format, &record))
      status = upgrade_header(u);
    if (status != TML_OK || (status = upgrade_record(u, &record)) != TML_OK)
      return status;
  }
  if (status != TML_END && status != TML_TRUNCATED)
    return status;
  if (tml_span_close(&u->writer, u->job->error) != TML_OK ||
      tml_sink_check(u->job->out, u->job->error) != TML_OK)
    return u->job->error->status;
  return status == TML_END ? TML_OK : status;
}

static void report_as_json(const upgrader *u, tml_sink *out) {
  tml_put_format(out,
                 "{\"format\":\"%s\",\"from\":%" PRIu32 ",\"to\":%" PRIu32 ",\"records\":%" PRIu64
                 ",\"lost\":[",
                 u->file.format->name, u->file.params.which, u->params.which, u->records);
  for (size_t i = 0; i < u->loss_count; i++) {
    const loss *lost = &u->losses[i];
    tml_put_format(out, "%s{\"what\":\"%s\",\"record\":\"%s\",\"field\":", i ? "," : "",
                   lost->kind == LOST_RECORD ? "record" : "value", lost->record);
    tml_put_format(out, lost->field ? "\"%s\"" : "%s", lost->field ? lost->field : "null");
    tml_put_format(out, ",\"count\":%" PRIu64 "}", lost->count);
  }
  tml_put_text(out, "]}\n");
}

static void report_as_text(const upgrader *u, tml_sink *out) {
  tml_put_format(out, "version %" PRIu32 " to %" PRIu32 ": " TML_COUNTED " written\n",
                 u->file.params.which, u->params.which, TML_COUNT_OF(u->records, "record"));
  for (size_t i = 0; i < u->loss_count; i++) {
    const loss *lost = &u->losses[i];
    tml_put_format(out, "%s: %" PRIu64, lost->record, lost->count);
    if (lost->kind == LOST_VALUE)
      tml_put_format(out, " lost the value of %s\n", lost->field);
    else if (lost->field)
      tml_put_format(out, " dropped, since %s does not fit\n", lost->field);
    else
      tml_put_text(out, " dropped\n");
  }
}

static tml_status choose_target(const tml_format *format, uint32_t asked, uint32_t *version,
                                tml_error *error) {
  if (!format->version_count)
    return tml_fail(error, TML_INVALID, 0, "the format %s has no versions", format->name);
  *version = asked ? asked : format->versions[format->version_count - 1];
  if (tml_has_version(format, *version))
    return TML_OK;
  return tml_fail(
      error, TML_INVALID, 0,
      "the format %s has no version %" PRIu32 "; its oldest is %" PRIu32 " and its newest %" PRIu32,
      format->name, asked, format->versions[0], format->versions[format->version_count - 1]);
}

tml_status tml_tool_upgrade(const tml_tool_job *job) {
  upgrader u = {
      .job = job,
      .writer = {.format = job->format, .params = &u.params, .split = job->split, .out = job->out}};
  tml_status status = choose_target(job->format, job->target_version, &u.params.which, job->error);
  if (status != TML_OK)
    return status;
  if (!job->meaning)
    return tml_fail(job->error, TML_INVALID, 0, "generate this tool again to give it `upgrade`");
  if (job->format->keeps_its_version)
    return tml_fail(job->error, TML_INVALID, 0,
                    "the versions of %s differ in more than its spec says, so rewriting each "
                    "record would not make a valid trace",
                    job->format->name);
  tml_running_start(&u.running, job->meaning);
  status = tml_file_open(&u.file, job->format, job->source, job->assumed_version, job->error);
  if (status == TML_OK && !job->format->has_packets)
    status = upgrade_header(&u);
  if (status == TML_OK) {
    status = upgrade_records(&u);
    if (status == TML_OK || status == TML_TRUNCATED)
      (job->json ? report_as_json : report_as_text)(&u, job->report);
  }
  tml_running_free(&u.running);
  tml_span_writer_free(&u.writer);
  tml_arena_free(&u.arena);
  tml_sink_free(&u.wire);
  free(u.losses);
  return status;
}
