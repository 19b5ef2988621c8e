/* Reads the batches of a generation that hold no events: clocks, strings, stacks and samples. */
#include "toolkit/go/read/generation.h"

#include <inttypes.h>
#include <stdlib.h>

#define NANOSECONDS_PER_SECOND 1e9

/* With ticks below 2^32, a product with this is exact in a double, so integers give the same. */
#define MAX_WHOLE_TICK 1048576.0

/* The record at hand. */
typedef struct table_scan {
  tml_go_generation *generation;
  const tml_go_chunk *chunk;
  uint64_t offset;
  tml_go2_record record;
  tml_status if_absent;
  tml_error *error;
} table_scan;

/* Names the record in an error that `status` reports. */
static tml_status blame_entry(const table_scan *scan, tml_status status) {
  if (status != TML_OK && status != TML_NO_MEMORY && !scan->error->record)
    scan->error->record = tml_layout_of(&tml_go2_record_type, &scan->record)->name;
  return status;
}

static tml_status refuse_entry(const table_scan *scan, const char *cause, uint64_t value) {
  return tml_fail_with(scan->error, &(tml_fault){TML_INVALID, NULL, NULL, cause, value},
                       scan->offset);
}

/* Gives `take` each record of these batches but the `marker` that starts each. */
static tml_status scan_chain(table_scan *scan, tml_go_chain chain, tml_go2_record_which marker,
                             tml_status (*take)(table_scan *scan)) {
  for (const tml_go_chunk *chunk = chain.first; chunk; chunk = chunk->next) {
    tml_reader in = tml_reader_of(chunk->records);
    scan->chunk = chunk;
    while (tml_left(&in)) {
      scan->offset = chunk->offset + chunk->records.size - tml_left(&in);
      if (tml_go2_record_decode(&in, &scan->generation->params, &scan->record) != TML_OK)
        return tml_go_chunk_fail(&in.fault, scan->offset, scan->error);
      bool is_marker = scan->offset == chunk->offset && scan->record.which == marker;
      tml_status status = is_marker ? TML_OK : take(scan);
      if (status != TML_OK)
        return blame_entry(scan, status);
    }
  }
  return TML_OK;
}

static tml_status take_frequency(table_scan *scan) {
  tml_go_generation *generation = scan->generation;
  uint64_t frequency = scan->record.frequency.freq;
  if (scan->record.which != TML_GO2_FREQUENCY)
    return TML_OK;
  if (generation->sync.frequency || !frequency)
    return refuse_entry(scan, frequency ? "the generation has one already" : "it is 0", 0);
  double tick = 1.0 / ((double)frequency / NANOSECONDS_PER_SECOND);
  bool is_whole = tick <= MAX_WHOLE_TICK && (double)(uint64_t)tick == tick;
  generation->sync.frequency = frequency;
  generation->tick = tick;
  generation->whole_tick = is_whole ? (uint64_t)tick : 0;
  return TML_OK;
}

static tml_status take_clocks(table_scan *scan) {
  const tml_go2_clock_snapshot *clocks = &scan->record.clock_snapshot;
  tml_go_sync *sync = &scan->generation->sync;
  if (scan->record.which == TML_GO2_FREQUENCY)
    return TML_OK;
  if (scan->record.which != TML_GO2_CLOCK_SNAPSHOT)
    return refuse_entry(scan, "it cannot stand among a generation's clocks", 0);
  if (sync->has_clocks)
    return refuse_entry(scan, "the generation has one already", 0);
  if (!tml_go_add_ticks(scan->generation, &sync->trace_time, scan->chunk->ticks + scan->record.dt))
    return tml_go_fail_late(scan->offset, scan->error);
  sync->has_clocks = true;
  sync->mono = clocks->mono;
  sync->wall_seconds = (int64_t)clocks->sec;
  sync->wall_nanoseconds = clocks->nsec;
  return TML_OK;
}

static tml_status read_clocks(table_scan *scan) {
  const tml_go_generation *generation = scan->generation;
  const tml_condition *when = tml_go2_record_type.layouts[TML_GO2_CLOCK_SNAPSHOT].when;
  tml_status status = scan_chain(scan, generation->sync_chunks, TML_GO2_SYNC, take_frequency);
  if (status == TML_OK)
    status = scan_chain(scan, generation->sync_chunks, TML_GO2_SYNC, take_clocks);
  bool lacks_clocks =
      !generation->sync.has_clocks && tml_holds_for(when, &generation->params, NULL);
  if (status == TML_OK && (!generation->sync.frequency || lacks_clocks))
    return tml_fail(scan->error, scan->if_absent, generation->offset,
                    "the generation that starts here has no %s record",
                    generation->sync.frequency ? "ClockSnapshot" : "Frequency");
  return status;
}

/* The index of an id; or, if it cannot have an entry, one past the end. */
static size_t index_of_id(const tml_go_numbering *ids, uint64_t id) {
  size_t index = id < ids->direct ? (size_t)id : (size_t)tml_map_get(&ids->others, id);
  return index || !id ? index : ids->count;
}

/* Gives an id an index, and extends `*entries` to it with zeroed ones. */
static bool place_id(tml_go_numbering *ids, void *entries, size_t size, uint64_t id,
                     size_t *index) {
  *index = id < ids->direct ? (size_t)id : (size_t)tml_map_get(&ids->others, id);
  if (id && !*index) {
    *index = ids->direct + ids->others.count;
    if (*index > UINT32_MAX || tml_map_put(&ids->others, id, *index) != TML_OK)
      return false;
  }
  if (*index >= ids->capacity && !tml_grow(entries, &ids->capacity, *index + 1, size))
    return false;
  if (*index >= ids->count) {
    uint8_t *items;
    memcpy(&items, entries, sizeof items);
    memset(items + ids->count * size, 0, (*index + 1 - ids->count) * size);
    ids->count = *index + 1;
  }
  return true;
}

/* An entry takes three bytes or more, so this bounds the memory that stray ids can claim. */
static bool start_numbering(tml_go_numbering *ids, tml_go_chain chain, void *entries, size_t size) {
  enum { LEAST_DIRECT = 256 };
  size_t direct = LEAST_DIRECT + chain.size / 3, index;
  ids->direct = direct < INT32_MAX ? direct : INT32_MAX;
  return place_id(ids, entries, size, 0, &index);
}

static tml_status take_string(table_scan *scan) {
  tml_go_generation *generation = scan->generation;
  const tml_go2_string *string = &scan->record.string;
  size_t index;
  if (scan->record.which != TML_GO2_STRING)
    return refuse_entry(scan, "it cannot stand in the table of strings", 0);
  if (string->data.size > TML_GO_MAX_STRING)
    return refuse_entry(scan, "it passes the limit of # bytes", TML_GO_MAX_STRING);
  if (!place_id(&generation->string_ids, &generation->strings, sizeof(tml_string), string->id,
                &index))
    return tml_fail_no_memory(scan->error);
  if (generation->strings[index].id == index)
    return refuse_entry(scan, "string # is in the table already", string->id);
  generation->strings[index] = (tml_string){string->data, (uint32_t)index};
  return TML_OK;
}

static bool find_string(const tml_go_generation *generation, uint64_t id, size_t *index) {
  *index = index_of_id(&generation->string_ids, id);
  return *index < generation->string_ids.count && generation->strings[*index].id == *index;
}

static bool find_stack(const tml_go_generation *generation, uint64_t id, size_t *index) {
  *index = index_of_id(&generation->stack_ids, id);
  return *index < generation->stack_ids.count && generation->stacks[*index].id == *index;
}

static tml_status resolve_frames(const table_scan *scan, tml_call *calls) {
  const tml_go_generation *generation = scan->generation;
  tml_go2_frame_list frames = scan->record.stack.frames;
  tml_go2_frame frame;
  while (tml_go2_frame_next(&frames, &generation->params, &frame)) {
    size_t function, file;
    bool has_function = find_string(generation, frame.func, &function);
    if (!has_function || !find_string(generation, frame.file, &file))
      return tml_fail(scan->error, scan->if_absent, scan->offset,
                      "a frame's string %" PRIu64 " is not in the table",
                      has_function ? frame.file : frame.func);
    *calls++ =
        (tml_call){frame.pc, generation->strings[function], generation->strings[file], frame.line};
  }
  return TML_OK;
}

static tml_status take_stack(table_scan *scan) {
  tml_go_generation *generation = scan->generation;
  const tml_go2_stack *stack = &scan->record.stack;
  size_t index;
  if (scan->record.which != TML_GO2_STACK)
    return refuse_entry(scan, "it cannot stand in the table of stacks", 0);
  if (stack->frames.count > TML_GO_MAX_FRAMES)
    return refuse_entry(scan, "it passes the limit of # frames", TML_GO_MAX_FRAMES);
  tml_call *calls = tml_arena_alloc(&generation->arena, stack->frames.count, sizeof *calls);
  if (!calls ||
      !place_id(&generation->stack_ids, &generation->stacks, sizeof(tml_calls), stack->id, &index))
    return tml_fail_no_memory(scan->error);
  if (generation->stacks[index].id == index)
    return refuse_entry(scan, "stack # is in the table already", stack->id);
  generation->stacks[index] = (tml_calls){calls, (uint32_t)stack->frames.count, (uint32_t)index};
  return resolve_frames(scan, calls);
}

static tml_status read_tables(table_scan *scan) {
  tml_go_generation *generation = scan->generation;
  tml_go_numbering *strings = &generation->string_ids, *stacks = &generation->stack_ids;
  if (!start_numbering(strings, generation->string_chunks, &generation->strings,
                       sizeof(tml_string)) ||
      !start_numbering(stacks, generation->stack_chunks, &generation->stacks, sizeof(tml_calls)))
    return tml_fail_no_memory(scan->error);
  generation->strings[0].text = TML_TEXT("");
  tml_status status = scan_chain(scan, generation->string_chunks, TML_GO2_STRINGS, take_string);
  if (status == TML_OK)
    status = scan_chain(scan, generation->stack_chunks, TML_GO2_STACKS, take_stack);
  generation->entries =
      (tml_entries){generation->strings, generation->stacks, strings->count, stacks->count};
  generation->is_renumbered = strings->others.count || stacks->others.count;
  return status;
}

tml_status tml_go_generation_renumber(const tml_go_generation *generation, tml_go2_record *record,
                                      uint64_t offset, tml_status if_absent, tml_error *error) {
  const tml_layout *layout = tml_layout_of(&tml_go2_record_type, record);
  const char *strings = tml_go2_record_type.layouts[TML_GO2_STRING].defines;
  for (const tml_field *field = layout->fields; field < layout->fields + layout->field_count;
       field++) {
    if (!field->table)
      continue;
    bool is_string = strcmp(field->table, strings) == 0;
    uint64_t id = tml_get(record, field->slot);
    size_t index;
    if (!(is_string ? find_string : find_stack)(generation, id, &index)) {
      const char *cause =
          is_string ? "string # is not in the table" : "stack # is not in the table";
      return tml_fail_with(error, &(tml_fault){if_absent, layout->name, field->name, cause, id},
                           offset);
    }
    tml_set(record, field->slot, index);
  }
  return TML_OK;
}

static tml_status take_sample(table_scan *scan) {
  tml_go_generation *generation = scan->generation;
  if (scan->record.which != TML_GO2_CPU_SAMPLE)
    return refuse_entry(scan, "it cannot stand among CPU samples", 0);
  tml_status status = tml_go_generation_renumber(generation, &scan->record, scan->offset,
                                                 scan->if_absent, scan->error);
  if (status != TML_OK)
    return status;
  tml_go_sample sample = {0, scan->offset, scan->record.cpu_sample};
  if (!tml_go_add_ticks(generation, &sample.time, sample.record.time))
    return tml_go_fail_late(scan->offset, scan->error);
  if (!TML_RESERVE(generation->samples, generation->sample_capacity, generation->sample_count + 1))
    return tml_fail_no_memory(scan->error);
  generation->samples[generation->sample_count++] = sample;
  return TML_OK;
}

static int compare_go_samples(const void *one, const void *other) {
  const tml_go_sample *a = one, *b = other;
  if (a->time != b->time)
    return a->time < b->time ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

tml_status tml_go_generation_index(tml_go_generation *generation, tml_status if_absent,
                                   tml_error *error) {
  table_scan scan = {.generation = generation, .if_absent = if_absent, .error = error};
  tml_status status = read_clocks(&scan);
  if (status == TML_OK)
    status = read_tables(&scan);
  if (status == TML_OK)
    status = scan_chain(&scan, generation->sample_chunks, TML_GO2_CPU_SAMPLES, take_sample);
  if (status == TML_OK && generation->sample_count)
    qsort(generation->samples, generation->sample_count, sizeof(tml_go_sample), compare_go_samples);
  return status;
}
