/* perf names an event by its id or its place. simpleperf, and old versions of perf, name a kind of
 * event: a type and a config. In a pipe a name can come before its event, so names are matched on
 * demand.
 */
#include "toolkit/perf/samples/names.h"

#include "runtime/sink.h"
#include "toolkit/perf/scan.h"

#include <inttypes.h>

static const tml_perf_params no_params = {0};

static const char *const hardware_names[] = {
    [TML_PERF_HARDWARE_EVENT_CYCLES] = "cycles",
    [TML_PERF_HARDWARE_EVENT_INSTRUCTIONS] = "instructions",
    [TML_PERF_HARDWARE_EVENT_CACHE_REFERENCES] = "cache-references",
    [TML_PERF_HARDWARE_EVENT_CACHE_MISSES] = "cache-misses",
    [TML_PERF_HARDWARE_EVENT_BRANCHES] = "branches",
    [TML_PERF_HARDWARE_EVENT_BRANCH_MISSES] = "branch-misses",
    [TML_PERF_HARDWARE_EVENT_BUS_CYCLES] = "bus-cycles",
    [TML_PERF_HARDWARE_EVENT_STALLED_CYCLES_FRONTEND] = "stalled-cycles-frontend",
    [TML_PERF_HARDWARE_EVENT_STALLED_CYCLES_BACKEND] = "stalled-cycles-backend",
    [TML_PERF_HARDWARE_EVENT_REF_CYCLES] = "ref-cycles",
};

static const char *const software_names[] = {
    [TML_PERF_SOFTWARE_EVENT_CPU_CLOCK] = "cpu-clock",
    [TML_PERF_SOFTWARE_EVENT_TASK_CLOCK] = "task-clock",
    [TML_PERF_SOFTWARE_EVENT_PAGE_FAULTS] = "page-faults",
    [TML_PERF_SOFTWARE_EVENT_CONTEXT_SWITCHES] = "context-switches",
    [TML_PERF_SOFTWARE_EVENT_CPU_MIGRATIONS] = "cpu-migrations",
    [TML_PERF_SOFTWARE_EVENT_MINOR_FAULTS] = "minor-faults",
    [TML_PERF_SOFTWARE_EVENT_MAJOR_FAULTS] = "major-faults",
    [TML_PERF_SOFTWARE_EVENT_ALIGNMENT_FAULTS] = "alignment-faults",
    [TML_PERF_SOFTWARE_EVENT_EMULATION_FAULTS] = "emulation-faults",
    [TML_PERF_SOFTWARE_EVENT_DUMMY] = "dummy",
    [TML_PERF_SOFTWARE_EVENT_BPF_OUTPUT] = "bpf-output",
    [TML_PERF_SOFTWARE_EVENT_CGROUP_SWITCHES] = "cgroup-switches",
};

/* A type is small, and configs that differ in their top bits alone never occur in one recording. */
static uint64_t kind_of(uint64_t type, uint64_t config) {
  return config ^ type * TML_GOLDEN_RATIO;
}

static bool add_name(tml_perf_names *names, tml_map *map, uint64_t key, tml_bytes name) {
  uint32_t text;
  if (map != &names->chosen)
    tml_map_free(&names->chosen);
  return tml_strings_intern(&names->texts, name, &text) == TML_OK &&
         (!text || tml_map_put(map, key, text) == TML_OK);
}

/* The old tables have no types, and only the configs of tracepoints are sure to be distinct. */
static bool add_old_name(tml_perf_names *names, uint64_t config, tml_bytes name) {
  return add_name(names, &names->by_kind, kind_of(TML_PERF_EVENT_SOURCE_TRACEPOINT, config), name);
}

static bool read_descriptions(tml_perf_names *names, tml_perf_event_desc_list events) {
  tml_perf_event_desc event;
  bool has_room = true;
  for (uint64_t i = 0; has_room && tml_perf_event_desc_next(&events, &no_params, &event); i++)
    has_room = event.ids.count
                   ? add_name(names, &names->by_id, tml_perf_u64_at(&event.ids, 0), event.text)
                   : add_name(names, &names->by_index, i, event.text);
  return has_room;
}

/* Each line is NAME,TYPE,CONFIG. */
static bool read_event_types(tml_perf_names *names, tml_bytes lines) {
  while (lines.size) {
    tml_bytes line = tml_scan_until(&lines, '\n');
    uint64_t type, config;
    if (tml_scan_number(tml_scan_last(&line, ','), 10, &config) &&
        tml_scan_number(tml_scan_last(&line, ','), 10, &type) &&
        !add_name(names, &names->by_kind, kind_of(type, config), line))
      return false;
  }
  return true;
}

static bool read_meta_info(tml_perf_names *names, tml_perf_meta_entry_list entries) {
  for (tml_perf_meta_entry entry; tml_perf_meta_entry_next(&entries, &no_params, &entry);)
    if (tml_bytes_equal(entry.key, TML_TEXT("event_type_info")))
      return read_event_types(names, entry.value);
  return true;
}

static bool read_tracing_data(tml_perf_names *names, tml_bytes data) {
  tml_map_free(&names->chosen);
  return tml_tracepoints_read(&names->tracepoints, data);
}

bool tml_perf_names_read_feature(tml_perf_names *names, const tml_perf_feature_section *section) {
  switch (section->which) {
  case TML_PERF_FEATURE_EVENT_DESC:
    return read_descriptions(names, section->feature_event_desc.events);
  case TML_PERF_FEATURE_META_INFO:
    return read_meta_info(names, section->feature_meta_info.entries);
  case TML_PERF_FEATURE_TRACING_DATA:
    return read_tracing_data(names, section->feature_tracing_data.data);
  default:
    return true;
  }
}

bool tml_perf_names_read_record(tml_perf_names *names, const tml_perf_record *record) {
  switch (record->which) {
  case TML_PERF_EVENT_UPDATE: {
    tml_perf_event_update update = record->event_update;
    return update.kind != TML_PERF_UPDATE_NAME ||
           add_name(names, &names->by_id, update.id, tml_scan_until(&update.data, '\0'));
  }
  case TML_PERF_EVENT_TYPE:
    return add_old_name(names, record->event_type.id, record->event_type.name);
  case TML_PERF_TRACING_DATA:
    return read_tracing_data(names, record->tracing_data.data);
  case TML_PERF_INLINE_TRACING_DATA:
    return read_tracing_data(names, record->inline_tracing_data.data);
  case TML_PERF_SIMPLEPERF_TRACING_DATA:
    return read_tracing_data(names, record->simpleperf_tracing_data.data);
  default:
    return true;
  }
}

bool tml_perf_names_read_list(tml_perf_names *names, tml_perf_event_name_list list) {
  for (tml_perf_event_name entry; tml_perf_event_name_next(&list, &no_params, &entry);)
    if (!add_old_name(names, entry.config, entry.name))
      return false;
  return true;
}

const tml_tracepoint *tml_perf_names_tracepoint(const tml_perf_names *names,
                                                const tml_perf_event *event) {
  return event->attr.type == TML_PERF_EVENT_SOURCE_TRACEPOINT
             ? tml_tracepoints_find(&names->tracepoints, event->attr.config)
             : NULL;
}

static void put_made_up_name(tml_sink *out, const tml_perf_event_attr *attr) {
  if (attr->type == TML_PERF_EVENT_SOURCE_HARDWARE && attr->config < TML_COUNT(hardware_names))
    tml_put_text(out, hardware_names[attr->config]);
  else if (attr->type == TML_PERF_EVENT_SOURCE_SOFTWARE && attr->config < TML_COUNT(software_names))
    tml_put_text(out, software_names[attr->config]);
  else if (attr->type == TML_PERF_EVENT_SOURCE_RAW)
    tml_put_format(out, "r%" PRIx64, attr->config);
  else
    tml_put_format(out, "type%" PRIu32 "/config=0x%" PRIx64 "/", attr->type, attr->config);
  if (attr->flags & TML_PERF_ATTR_FLAG_EXCLUDE_KERNEL)
    tml_put_text(out, ":u");
  else if (attr->flags & TML_PERF_ATTR_FLAG_EXCLUDE_USER)
    tml_put_text(out, ":k");
}

static bool is_among(tml_bytes word, const char *const *names, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (tml_bytes_equal(word, tml_text(names[i])))
      return true;
  return false;
}

/* Such as L1-dcache-load-misses. */
static bool names_cache_event(tml_bytes word) {
  static const char *const parts[] = {"L1",    "dcache", "icache", "LLC",      "dTLB",
                                      "iTLB",  "branch", "node",   "load",     "loads",
                                      "store", "stores", "misses", "prefetch", "prefetches"};
  while (word.size)
    if (!is_among(tml_scan_until(&word, '-'), parts, TML_COUNT(parts)))
      return false;
  return true;
}

static bool is_number(tml_bytes word) {
  uint64_t number;
  return tml_scan_prefix(&word, TML_TEXT("0x")) || tml_scan_prefix(&word, TML_TEXT("r"))
             ? tml_scan_number(word, 16, &number)
             : tml_scan_number(word, 10, &number);
}

static bool is_stock_word(tml_bytes word) {
  static const char *const others[] = {"cpu-cycles",  "branch-instructions",
                                       "faults",      "cs",
                                       "migrations",  "offcpu-time",
                                       "mem-loads",   "mem-stores",
                                       "cpu",         "cpu_core",
                                       "cpu_atom",    "intel_pt",
                                       "cs_etm",      "event",
                                       "umask",       "config",
                                       "ldlat",       "period",
                                       "freq",        "call-graph",
                                       "fp",          "dwarf",
                                       "lbr",         "no",
                                       "stack-size",  "max-stack",
                                       "{anon_group}"};
  return is_among(word, hardware_names, TML_COUNT(hardware_names)) ||
         is_among(word, software_names, TML_COUNT(software_names)) ||
         is_among(word, others, TML_COUNT(others)) || names_cache_event(word);
}

static bool are_modifiers(tml_bytes text) {
  for (size_t i = 0; i < text.size; i++)
    if (!text.data[i] || !strchr(":ukhIGHpPSDWebR", text.data[i]))
      return false;
  return true;
}

static bool is_stock_event(tml_bytes text) {
  tml_bytes word = tml_scan_until(&text, ':');
  return (is_stock_word(word) || (tml_starts_with(word, TML_TEXT("r")) && is_number(word))) &&
         are_modifiers(text);
}

/* A name is EVENT:MODIFIERS or SOURCE/TERM=VALUE,.../MODIFIERS. */
bool tml_perf_is_stock_name(tml_bytes name) {
  tml_bytes source = tml_scan_until(&name, '/'), terms = tml_scan_until(&name, '/');
  bool is_stock = is_stock_event(source) && are_modifiers(name);
  while (is_stock && terms.size) {
    tml_bytes value = tml_scan_until(&terms, ','), key = tml_scan_until(&value, '=');
    is_stock = is_stock_event(key) && (is_stock_word(value) || is_number(value));
  }
  return is_stock;
}

static uint64_t recorded_name(const tml_perf_names *names, const tml_perf_event *event) {
  uint64_t text = 0;
  for (size_t i = 0; !text && i < event->ids.count; i++)
    text = tml_map_get(&names->by_id, tml_perf_u64_at(&event->ids, i));
  text = text ? text : tml_map_get(&names->by_index, event->index);
  return text ? text : tml_map_get(&names->by_kind, kind_of(event->attr.type, event->attr.config));
}

static bool choose(tml_perf_names *names, const tml_perf_event *event) {
  uint64_t text = recorded_name(names, event);
  if (text)
    return tml_map_put(&names->chosen, event->index, text) == TML_OK;
  const tml_tracepoint *tracepoint = tml_perf_names_tracepoint(names, event);
  tml_sink name = {0};
  if (tracepoint) {
    tml_put(&name, tracepoint->system);
    tml_put_char(&name, ':');
    tml_put(&name, tracepoint->name);
  } else {
    put_made_up_name(&name, &event->attr);
  }
  bool has_room =
      !name.failure && add_name(names, &names->chosen, event->index, tml_sink_bytes(&name));
  tml_sink_free(&name);
  return has_room;
}

bool tml_perf_names_get(tml_perf_names *names, const tml_perf_event *event, tml_bytes *name) {
  uint64_t text = tml_map_get(&names->chosen, event->index);
  if (!text && !choose(names, event))
    return false;
  *name = tml_strings_get(&names->texts, text ? text : tml_map_get(&names->chosen, event->index));
  return true;
}

void tml_perf_names_free(tml_perf_names *names) {
  tml_strings_free(&names->texts);
  tml_map_free(&names->by_id);
  tml_map_free(&names->by_index);
  tml_map_free(&names->by_kind);
  tml_map_free(&names->chosen);
  tml_tracepoints_free(&names->tracepoints);
}
