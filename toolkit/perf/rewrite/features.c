/* A section has no checksum. But most are lists of counted strings, and damage there leaves them
 * unreadable, or with bytes left over. One that is bare numbers is judged by its neighbours. */
#include "toolkit/perf/rewrite/features.h"

#include "toolkit/perf/samples/tracepoints.h"

enum { MOST_CPUS = 1 << 16 };

static const tml_perf_params no_params;

static bool is_known_id(uint64_t id) {
  const tml_type *type = &tml_perf_feature_section_type;
  for (size_t i = 0; i < type->layout_count; i++)
    if (type->layouts[i].when && type->layouts[i].when->values[0] == id)
      return true;
  return false;
}

/* Noise soon has a byte that no text has. */
static bool is_text(tml_bytes text) {
  for (size_t i = 0; i < text.size; i++)
    if (text.data[i] < ' ' || text.data[i] > 0xf4)
      return false;
  return true;
}

/* Each node has its number, its count of blocks twice, and a bit for each block. */
static bool has_whole_nodes(const tml_perf_feature_mem_topology *memory) {
  const tml_perf_u64_list *words = &memory->words;
  uint64_t nodes = 0, at = 0;
  for (; at + 3 <= words->count; nodes++) {
    uint64_t blocks = tml_perf_u64_at(words, at + 2);
    if (blocks != tml_perf_u64_at(words, at + 1))
      return false;
    at += 3 + blocks / 64 + (blocks % 64 != 0);
  }
  return at == words->count && nodes == memory->node_count;
}

static bool has_whole_events(tml_perf_event_desc_list events) {
  for (tml_perf_event_desc event; tml_perf_event_desc_next(&events, &no_params, &event);)
    for (size_t i = 0; i < event.ids.count; i++)
      if (!tml_perf_u64_at(&event.ids, i))
        return false;
  return true;
}

static bool has_whole_build_ids(tml_perf_build_id_entry_list entries) {
  for (tml_perf_build_id_entry entry; tml_perf_build_id_entry_next(&entries, &no_params, &entry);)
    if ((entry.misc & TML_PERF_MISC_BUILD_ID_SIZE && entry.build_id_size > entry.build_id.size) ||
        !entry.path.size || !is_text(entry.path))
      return false;
  return true;
}

static bool has_groups_within(tml_perf_event_group_list groups, size_t event_count) {
  for (tml_perf_event_group group; tml_perf_event_group_next(&groups, &no_params, &group);)
    if (!group.members || (uint64_t)group.leader + group.members > event_count)
      return false;
  return true;
}

static bool makes_sense(const tml_perf_description *kept, const tml_perf_feature_section *section) {
  switch (section->which) {
  case TML_PERF_FEATURE_TRACING_DATA:
    return tml_tracing_data_is_whole(section->feature_tracing_data.data);
  case TML_PERF_FEATURE_BUILD_ID:
    return has_whole_build_ids(section->feature_build_id.entries);
  case TML_PERF_FEATURE_HOSTNAME:
    return is_text(section->feature_hostname.text);
  case TML_PERF_FEATURE_OS_RELEASE:
    return is_text(section->feature_os_release.text);
  case TML_PERF_FEATURE_ARCH:
    return is_text(section->feature_arch.text);
  case TML_PERF_FEATURE_CPU_NAME:
    return is_text(section->feature_cpu_name.text);
  case TML_PERF_FEATURE_CPU_ID:
    return is_text(section->feature_cpu_id.text);
  case TML_PERF_FEATURE_CPU_COUNT:
    return section->feature_cpu_count.present - 1 < MOST_CPUS &&
           section->feature_cpu_count.online - 1 < MOST_CPUS;
  case TML_PERF_FEATURE_CPU_TOPOLOGY:
    return kept->features[TML_PERF_FEATURE_ID_CPU_COUNT].data;
  case TML_PERF_FEATURE_MEM_TOPOLOGY:
    return has_whole_nodes(&section->feature_mem_topology);
  case TML_PERF_FEATURE_EVENT_DESC:
    return has_whole_events(section->feature_event_desc.events);
  case TML_PERF_FEATURE_GROUP_DESC:
    return has_groups_within(section->feature_group_desc.groups, kept->event_count);
  default:
    return true;
  }
}

/* A pipe pads a section to 8 bytes, and ends its features with an empty one. */
bool tml_perf_feature_is_sound(const tml_perf_description *kept, uint64_t id, tml_bytes bytes) {
  tml_perf_feature_section section;
  tml_perf_feature_of(id, bytes, &section);
  if (section.which == TML_PERF_UNKNOWN_FEATURE_SECTION)
    return !bytes.size || !is_known_id(id);
  bool may_have_tail = section.which == TML_PERF_FEATURE_CPU_DOMAINS;
  return (section.tail.size < sizeof(uint64_t) || may_have_tail) && makes_sense(kept, &section);
}

/* Whether damage at the start or the end of a section could pass for numbers of its own. */
static bool has_bare_numbers(const tml_perf_part *part) {
  static const uint8_t ids[] = {TML_PERF_FEATURE_ID_CPU_COUNT,    TML_PERF_FEATURE_ID_TOTAL_MEMORY,
                                TML_PERF_FEATURE_ID_CPU_TOPOLOGY, TML_PERF_FEATURE_ID_MEM_TOPOLOGY,
                                TML_PERF_FEATURE_ID_CLOCKID,      TML_PERF_FEATURE_ID_CLOCK_DATA,
                                TML_PERF_FEATURE_ID_ELF_MACHINE,  TML_PERF_FEATURE_ID_CACHE_LINE,
                                TML_PERF_FEATURE_ID_SAMPLE_TIME};
  return memchr(ids, (int)part->index, sizeof ids);
}

static void spread(const tml_perf_part *from, const tml_perf_part *to, bool *is_damaged) {
  if (from->kind == TML_PERF_PART_FEATURE && to->kind == TML_PERF_PART_FEATURE &&
      is_damaged[from->index] && has_bare_numbers(to))
    is_damaged[to->index] = true;
}

void tml_perf_find_damaged_features(const tml_perf_container *container,
                                    bool is_damaged[TML_PERF_FEATURE_COUNT]) {
  const tml_perf_description *description = &container->description;
  const tml_perf_part *parts = container->layout.parts;
  size_t count = container->layout.part_count;
  memset(is_damaged, 0, TML_PERF_FEATURE_COUNT * sizeof *is_damaged);
  for (size_t i = 0; i < count; i++)
    if (parts[i].kind == TML_PERF_PART_FEATURE)
      is_damaged[parts[i].index] =
          !parts[i].offset ||
          !tml_perf_feature_is_sound(description, parts[i].index, parts[i].bytes);
  for (size_t i = 1; i < count; i++) {
    spread(&parts[i - 1], &parts[i], is_damaged);
    spread(&parts[count - i], &parts[count - i - 1], is_damaged);
  }
  is_damaged[TML_PERF_FEATURE_ID_CPU_TOPOLOGY] |=
      is_damaged[TML_PERF_FEATURE_ID_CPU_COUNT] &&
      description->features[TML_PERF_FEATURE_ID_CPU_TOPOLOGY].data;
}
