/* A record's layout depends on its event, and its event on an id inside the record. All events of a
 * recording keep that id in the same place, so the first event's params find it for any of them. */
#include "toolkit/perf/file/description.h"

#include "toolkit/perf/file/byte_order.h"

#include <inttypes.h>
#include <stdlib.h>

/* For records that belong to no event. The index is the param `pipe`. */
static const tml_perf_params plain_params[] = {{.pipe = false}, {.pipe = true}};

/* A sample has branch counters if any event of its group asks for them. A recording that is cut
 * short does not say which events are a group, but a sample's size says whether it has them. */
typedef struct stored_event {
  tml_perf_event event;
  tml_perf_params with_branch_counters;
} stored_event;

static const tml_perf_params *with_branch_counters(const tml_perf_event *event) {
  return &((const stored_event *)event)->with_branch_counters;
}

tml_perf_params tml_perf_params_of(const tml_perf_event_attr *attr) {
  return (tml_perf_params){
      .sample_type = attr->sample_type,
      .read_format = attr->read_format,
      .branch_sample_type = attr->extensions >= 2 ? attr->branch_sample_type : 0,
      .sample_regs_user = attr->extensions >= 3 ? attr->sample_regs_user : 0,
      .sample_regs_intr = attr->extensions >= 4 ? attr->sample_regs_intr : 0,
      .sample_id_all = (attr->flags & TML_PERF_ATTR_FLAG_SAMPLE_ID_ALL) != 0,
  };
}

void tml_perf_feature_of(uint64_t id, tml_bytes bytes, tml_perf_feature_section *section) {
  tml_reader in = tml_reader_of(bytes);
  if (tml_perf_feature_section_decode(&in, &(tml_perf_params){.feature = id}, section) != TML_OK)
    *section = (tml_perf_feature_section){.which = TML_PERF_UNKNOWN_FEATURE_SECTION, .tail = bytes};
}

void tml_perf_description_free(tml_perf_description *description) {
  free(description->events);
  tml_map_free(&description->ids);
  tml_arena_free(&description->arena);
}

static void *allocate(tml_perf_description *description, size_t size, tml_error *error) {
  if (size > TML_PERF_MAX_DESCRIPTION - description->size) {
    tml_fail(error, TML_INVALID, 0,
             "the events and the feature sections pass the limit of %" PRIu64 " bytes",
             TML_PERF_MAX_DESCRIPTION);
    return NULL;
  }
  description->size += size;
  void *memory = tml_arena_alloc(&description->arena, size + 1, 1);
  if (!memory)
    tml_fail_no_memory(error);
  return memory;
}

tml_status tml_perf_description_keep(tml_perf_description *description, tml_bytes *bytes,
                                     tml_error *error) {
  uint8_t *copy = allocate(description, bytes->size, error);
  if (!copy)
    return error->status;
  bytes->data = bytes->size ? memcpy(copy, bytes->data, bytes->size) : copy;
  return TML_OK;
}

static tml_status add_id(tml_perf_description *description, uint64_t id, size_t index,
                         tml_error *error) {
  if (description->ids.count >= TML_PERF_MAX_IDS)
    return tml_fail(error, TML_INVALID, 0, "the events have more than the limit of %d ids",
                    TML_PERF_MAX_IDS);
  return tml_map_put(&description->ids, id, index + 1) == TML_OK ? TML_OK
                                                                 : tml_fail_no_memory(error);
}

static bool params_equal(const tml_perf_params *a, const tml_perf_params *b) {
  return a->sample_type == b->sample_type && a->read_format == b->read_format &&
         a->branch_sample_type == b->branch_sample_type &&
         a->sample_regs_user == b->sample_regs_user && a->sample_regs_intr == b->sample_regs_intr &&
         a->sample_id_all == b->sample_id_all;
}

/* Keeps only the fields that stand between an id and the start of a sample or a trailer's end. */
static tml_perf_params id_params_of(const tml_perf_params *first) {
  uint64_t wanted =
      first->sample_type & TML_PERF_SAMPLE_TYPE_IDENTIFIER ? TML_PERF_SAMPLE_TYPE_IDENTIFIER
      : first->sample_type & TML_PERF_SAMPLE_TYPE_ID
          ? TML_PERF_SAMPLE_TYPE_IP | TML_PERF_SAMPLE_TYPE_TID | TML_PERF_SAMPLE_TYPE_TIME |
                TML_PERF_SAMPLE_TYPE_ADDR | TML_PERF_SAMPLE_TYPE_ID |
                TML_PERF_SAMPLE_TYPE_STREAM_ID | TML_PERF_SAMPLE_TYPE_CPU
          : 0;
  return (tml_perf_params){.sample_type = first->sample_type & wanted,
                           .sample_id_all = first->sample_id_all,
                           .pipe = first->pipe};
}

tml_status tml_perf_description_add_event(tml_perf_description *description,
                                          const tml_perf_event_attr *attr, tml_perf_u64_list ids,
                                          tml_error *error) {
  size_t index = description->event_count;
  if (index == TML_PERF_MAX_EVENTS || ids.count > TML_PERF_MAX_IDS)
    return tml_fail(error, TML_INVALID, 0, "the recording passes the limit of %d events or %d ids",
                    TML_PERF_MAX_EVENTS, TML_PERF_MAX_IDS);
  if (index == description->event_capacity &&
      !tml_grow(&description->events, &description->event_capacity, index + 1,
                sizeof(tml_perf_event *)))
    return tml_fail_no_memory(error);
  stored_event *stored = allocate(description, sizeof *stored, error);
  uint64_t *own_ids = stored ? allocate(description, ids.count * sizeof *own_ids, error) : NULL;
  if (!own_ids)
    return error->status;

  tml_perf_event *event = &stored->event;
  *event = (tml_perf_event){index, *attr, {ids.count, own_ids, {0}}, tml_perf_params_of(attr)};
  event->params.pipe = description->is_pipe;
  stored->with_branch_counters = event->params;
  stored->with_branch_counters.branch_sample_type |= TML_PERF_BRANCH_SAMPLE_TYPE_COUNTERS;
  description->has_branch_counters |= params_equal(&event->params, with_branch_counters(event));
  event->attr.verbatim = (tml_bytes){0};
  tml_status status = tml_perf_description_keep(description, &event->attr.tail, error);
  if (status != TML_OK)
    return status;
  description->events[description->event_count++] = event;
  description->id_params = id_params_of(&description->events[0]->params);
  description->is_mixed |= !params_equal(&event->params, &description->events[0]->params);

  for (size_t i = 0; i < ids.count && status == TML_OK; i++) {
    own_ids[i] = tml_perf_u64_at(&ids, i);
    status = add_id(description, own_ids[i], index, error);
  }
  return status;
}

void tml_perf_description_forget_events(tml_perf_description *description) {
  tml_map_free(&description->ids);
  description->event_count = 0;
  description->is_mixed = description->has_branch_counters = false;
}

static tml_status learn_ids(tml_perf_description *description, tml_perf_event_id_entry_list entries,
                            tml_error *error) {
  tml_perf_event_id_entry entry;
  for (tml_perf_event_id_entry_list all = entries;
       tml_perf_event_id_entry_next(&all, plain_params, &entry);)
    if (entry.attr >= description->event_count)
      return tml_fail(error, TML_INVALID, 0, "it names event %" PRIu64 ", but there are %zu",
                      entry.attr, description->event_count);
  tml_status status = TML_OK;
  while (status == TML_OK && tml_perf_event_id_entry_next(&entries, plain_params, &entry))
    status = add_id(description, entry.id, (size_t)entry.attr, error);
  return status;
}

static tml_status learn_feature(tml_perf_description *description, tml_perf_feature feature,
                                tml_error *error) {
  if (feature.id >= TML_PERF_FEATURE_COUNT)
    return TML_OK;
  tml_status status = tml_perf_description_keep(description, &feature.data, error);
  if (status == TML_OK)
    description->features[feature.id] = feature.data;
  return status;
}

tml_status tml_perf_description_learn(tml_perf_description *description,
                                      const tml_perf_record *record, tml_error *error) {
  tml_status status = TML_OK;
  if (record->which == TML_PERF_EVENT_ID)
    status = learn_ids(description, record->event_id.entries, error);
  else if (record->which == TML_PERF_ATTR && description->is_pipe)
    status =
        tml_perf_description_add_event(description, &record->attr.attr, record->attr.ids, error);
  else if (record->which == TML_PERF_FEATURE && description->is_pipe)
    status = learn_feature(description, record->feature, error);
  if (status != TML_OK)
    error->record = tml_layout_of(&tml_perf_record_type, record)->name;
  return status;
}

uint64_t tml_perf_description_id(const tml_perf_description *description,
                                 const tml_perf_record *record) {
  const tml_perf_params *params = &description->id_params;
  bool is_sample = record->which == TML_PERF_SAMPLE;
  if (!is_sample && !params->sample_id_all)
    return 0;
  if (params->sample_type & TML_PERF_SAMPLE_TYPE_IDENTIFIER)
    return is_sample ? record->sample.identifier : record->sample_id.identifier;
  if (params->sample_type & TML_PERF_SAMPLE_TYPE_ID)
    return is_sample ? record->sample.id : record->sample_id.id;
  return 0;
}

static const tml_perf_event *event_of(const tml_perf_description *description,
                                      const tml_perf_record *record, bool *has_unknown_id) {
  uint64_t id = description->event_count > 1 ? tml_perf_description_id(description, record) : 0;
  uint64_t number = id ? tml_map_get(&description->ids, id) : 1;
  *has_unknown_id = !number;
  return description->event_count ? description->events[number ? number - 1 : 0] : NULL;
}

static const char no_event[] = "no attr says what its fields are";

tml_status tml_perf_description_params(const tml_perf_description *description,
                                       const tml_perf_record *record,
                                       const tml_perf_params **params, tml_error *error) {
  bool has_unknown_id;
  const tml_perf_event *event = event_of(description, record, &has_unknown_id);
  *params = record->which == TML_PERF_TRACING_DATA ? &plain_params[true]
            : event                                ? &event->params
                                                   : &plain_params[description->is_pipe];
  if (event && record->which == TML_PERF_SAMPLE && record->sample.branch_counters.count &&
      description->has_branch_counters)
    *params = with_branch_counters(event);
  if (event || record->which != TML_PERF_SAMPLE)
    return TML_OK;
  return tml_fail_with(error, &(tml_fault){TML_INVALID, "SAMPLE", NULL, no_event, 0}, 0);
}

static inline tml_status decode_as(tml_reader *in, const tml_perf_description *description,
                                   const tml_perf_params *params, tml_perf_item *item) {
  item->params = params;
  if (TML_LIKELY(!description->is_big_endian))
    return tml_perf_record_decode(in, params, &item->record);
  tml_perf_params ordered = tml_perf_in_order(params, true);
  return tml_perf_record_decode(in, &ordered, &item->record);
}

static tml_status decode_again(tml_reader *in, tml_reader start,
                               const tml_perf_description *description,
                               const tml_perf_params *params, tml_perf_item *item) {
  *in = start;
  return decode_as(in, description, params, item);
}

static tml_status refuse_sample(tml_reader *in, const char *cause) {
  tml_reader_reject(in, NULL, cause, 0);
  in->fault.record = "SAMPLE";
  return TML_INVALID;
}

static tml_status decode_for_event(tml_reader *in, tml_reader start,
                                   const tml_perf_description *description, tml_perf_item *item) {
  if (description->has_branch_counters && item->record.which == TML_PERF_SAMPLE &&
      decode_again(in, start, description, with_branch_counters(item->event), item) == TML_OK &&
      item->record.sample.branch_counters.count && !item->record.tail.size)
    return TML_OK;
  return decode_again(in, start, description, &item->event->params, item);
}

static tml_status decode_item(tml_reader *in, const void *context, void *decoded) {
  const tml_perf_description *description = context;
  tml_perf_item *item = decoded;
  tml_perf_record *record = &item->record;
  const tml_reader start = *in;
  const tml_perf_params *params = description->is_mixed      ? &description->id_params
                                  : description->event_count ? &description->events[0]->params
                                                             : &plain_params[description->is_pipe];
  tml_status status = decode_as(in, description, params, item);
  /* A file that was made from a pipe can hold the pipe's kind of tracing data. */
  if (TML_UNLIKELY(status == TML_INVALID) && record->which == TML_PERF_INLINE_TRACING_DATA)
    status = decode_again(in, start, description, &plain_params[true], item);
  if (TML_UNLIKELY(status != TML_OK))
    return status;

  item->event = event_of(description, record, &item->has_unknown_id);
  if (TML_UNLIKELY(!item->event))
    return record->which == TML_PERF_SAMPLE ? refuse_sample(in, no_event) : TML_OK;
  if (item->params == &description->id_params)
    return decode_for_event(in, start, description, item);
  return TML_OK;
}

const tml_type tml_perf_item_type = {.name = "item", .decode = decode_item};
