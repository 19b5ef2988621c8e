/* Replays the records in the order of time, so that each sample sees the names and the mappings
 * as they were then. */
#include "toolkit/perf/file/byte_order.h"
#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/file/times.h"
#include "toolkit/perf/samples/counters.h"
#include "toolkit/perf/samples/names.h"
#include "toolkit/perf/samples/order.h"
#include "toolkit/perf/samples/session_private.h"
#include "toolkit/perf/samples/tasks.h"
#include "toolkit/perf/symbols/carried.h"
#include "toolkit/perf/unwind/unwind.h"

#include <stdlib.h>

struct tml_perf_session {
  tml_perf_order order;
  tml_perf_names names;
  tml_tasks tasks;
  tml_binaries binaries;
  tml_losses *losses;
  const tml_task *process; /* Of the last sample. */
  uint64_t sample_time;    /* The latest so far. */
  tml_perf_chain_buffer chain;
  bool has_unwound;
  tml_sink swapped_raw;
  tml_perf_counters counters;
  size_t next_rise;
  tml_bytes raw; /* Of the sample that is being split. It belongs to `leader`. */
  const tml_perf_event *leader;
  tml_job job; /* Zeroed, unless the session was opened for one. */
};

static bool read_feature(tml_perf_session *session, const tml_perf_feature_section *section) {
  tml_losses_add(session->losses, TML_PERF_FOLDER_LOSS,
                 section->which == TML_PERF_FEATURE_DIR_FORMAT);
  return tml_perf_names_read_feature(&session->names, section) &&
         tml_binaries_read_feature(&session->binaries, section);
}

tml_status tml_perf_session_open(tml_perf_reader *reader, const tml_perf_session_options *options,
                                 tml_perf_session **session, tml_error *error) {
  tml_perf_session *self = *session = calloc(1, sizeof *self);
  if (!self)
    return tml_fail_no_memory(error);
  self->order.reader = reader;
  if (options)
    self->binaries.options = *options;
  self->losses = self->binaries.options.losses;
  tml_status status = tml_binaries_start(&self->binaries, error);
  if (status != TML_OK)
    return status;

  bool has_room = tml_perf_names_read_list(&self->names, tml_perf_reader_event_names(reader));
  for (uint64_t id = 0; has_room && id < TML_PERF_FEATURE_COUNT; id++) {
    tml_perf_feature_section section;
    has_room = !tml_perf_reader_feature(reader, id, &section) || read_feature(self, &section);
  }
  return has_room ? TML_OK : tml_fail_no_memory(error);
}

tml_status tml_perf_session_open_job(tml_perf_reader *reader, const tml_job *job,
                                     tml_perf_session **session) {
  tml_perf_session_options options = {job->symfs, job->kallsyms, job->losses};
  tml_status status = tml_perf_session_open(reader, &options, session, job->error);
  if (*session) {
    (*session)->job = *job;
    (*session)->binaries.demangler.is_off = job->keeps_mangled_names;
  }
  return status;
}

static void name_missing_binaries(const tml_perf_session *session) {
  tml_sink list = {0};
  tml_binaries_put_problems(&session->binaries, &list);
  if (list.size)
    tml_job_note(&session->job, "no symbols for %.*s", (int)list.size, (const char *)list.data);
  tml_sink_free(&list);
}

void tml_perf_session_close(tml_perf_session *session) {
  if (!session)
    return;
  name_missing_binaries(session);
  free(session->chain.ips);
  tml_sink_free(&session->swapped_raw);
  tml_perf_counters_free(&session->counters);
  tml_perf_order_free(&session->order);
  tml_perf_names_free(&session->names);
  tml_tasks_free(&session->tasks);
  tml_binaries_free(&session->binaries);
  free(session);
}

static unsigned mode_of(const tml_perf_record *record) {
  return record->misc & TML_PERF_CPU_MODE_MASK;
}

static tml_area mapping_of(uint64_t start, uint64_t size, uint64_t offset, tml_binary *binary) {
  return (tml_area){start, tml_capped_sum(start, size), offset, start, binary, false};
}

static bool apply_mapping(tml_perf_session *session, const tml_perf_record *record) {
  tml_perf_mmap2 more = record->which == TML_PERF_MMAP2 ? record->mmap2 : (tml_perf_mmap2){0};
  tml_perf_mmap mmap =
      record->which == TML_PERF_MMAP2
          ? (tml_perf_mmap){more.pid, more.tid, more.addr, more.len, more.pgoff, more.path}
          : record->mmap;
  unsigned mode = mode_of(record);
  if (mode == TML_PERF_CPU_MODE_GUEST_KERNEL || mode == TML_PERF_CPU_MODE_GUEST_USER)
    return true;
  if (more.build_id_size < more.build_id.size)
    more.build_id.size = more.build_id_size;
  bool in_kernel = mode == TML_PERF_CPU_MODE_KERNEL;
  tml_binary *binary = tml_binaries_mapped(&session->binaries, &mmap, more.build_id, record->misc);
  tml_area mapping = mapping_of(mmap.addr, mmap.len, mmap.pgoff, binary);
  mapping.is_compiled_here = more.prot & TML_PERF_PROT_JIT_SYMFILE;
  return binary && (in_kernel ? tml_tasks_map_kernel(&session->tasks, mapping)
                              : tml_tasks_map(&session->tasks, mmap.pid, mapping));
}

/* Code that the kernel makes, such as a BPF program, is a binary with one symbol. */
static bool apply_ksymbol(tml_perf_session *session, const tml_perf_ksymbol *code) {
  tml_binary *binary = tml_binaries_named(&session->binaries, code->name);
  return binary &&
         (binary->carried.count ||
          tml_symtab_add(&binary->carried, code->name, 0, UINT32_MAX, 0)) &&
         tml_tasks_map_kernel(&session->tasks, mapping_of(code->addr, code->len, 0, binary));
}

static bool set_thread(tml_perf_session *session, tml_perf_entry *entry, uint32_t pid,
                       uint32_t tid) {
  if (!(entry->item.params->sample_type & TML_PERF_SAMPLE_TYPE_TID))
    pid = tid = TML_PERF_NO_ID;
  const tml_perf_record *record = &entry->item.record;
  bool in_user_mode = record->which == TML_PERF_SAMPLE && mode_of(record) == TML_PERF_CPU_MODE_USER;
  const tml_task *thread = tml_tasks_run(&session->tasks, pid, tid, in_user_mode);
  if (!thread)
    return false;
  session->process = thread->process;
  entry->thread = tml_tasks_describe_task(&session->tasks, thread);
  return true;
}

static void count_losses(tml_perf_session *session, const tml_perf_entry *entry) {
  uint64_t cookie;
  if (tml_perf_is_deferred(&entry->item.record, &cookie))
    tml_losses_add(session->losses, "samples whose deferred user call chain never came", 1);
  if (entry->item.has_unknown_id)
    tml_losses_add(session->losses, "samples of no known event, taken for the first one's", 1);
  if (tml_perf_is_wild(entry->time))
    return;
  if (entry->time >= session->sample_time)
    session->sample_time = entry->time;
  else if (entry->time)
    tml_losses_add(session->losses, "samples that came too late to be put in order", 1);
}

/* A precise event's address is a little before the first of its chain, which perf takes for the
 * same frame. simpleperf takes the two for different frames. */
static bool chain_lacks_ip(const tml_perf_session *session, const tml_perf_entry *entry) {
  tml_perf_chain chain = tml_perf_chain_of(entry);
  tml_perf_address first;
  if (!(entry->item.params->sample_type & TML_PERF_SAMPLE_TYPE_IP))
    return false;
  return !tml_perf_chain_next(&chain, &first) ||
         (first.value != entry->item.record.sample.ip &&
          tml_perf_reader_is_simpleperf(session->order.reader));
}

static const tml_area *find_user_area(const void *context, uint64_t address) {
  const tml_perf_session *session = context;
  return tml_tasks_find(&session->tasks, session->process,
                        (tml_perf_address){address, TML_PERF_CPU_MODE_USER});
}

static bool unwind(tml_perf_session *session, tml_perf_item *item) {
  tml_perf_sample *sample = &item->record.sample;
  tml_machine machine;
  if (!tml_machine_of(&machine, session->binaries.architecture, item->params, sample)) {
    tml_losses_add(session->losses, "samples whose dump of the user stack is not unwound",
                   sample->stack.size > 0);
    return true;
  }
  uint64_t addresses[TML_MAX_UNWIND_DEPTH];
  tml_perf_u64_list user = {.items = addresses};
  session->has_unwound = true;
  return tml_unwind(&session->binaries, find_user_area, session, &machine, addresses,
                    &user.count) &&
         tml_perf_set_user_part(&session->chain, sample, user);
}

/* Some recordings hold the callers of user code elsewhere than in the call chain. */
static bool complete_chain(tml_perf_session *session, tml_perf_item *item) {
  session->has_unwound = false;
  if (session->job.hides_call_graph ||
      !(item->params->sample_type & TML_PERF_SAMPLE_TYPE_CALLCHAIN))
    return true;
  if (tml_perf_has_lbr_calls(item))
    return tml_perf_use_lbr_calls(&session->chain, item);
  return !(item->params->sample_type & TML_PERF_SAMPLE_TYPE_STACK_USER) ||
         tml_perf_has_user_part(&item->record.sample) || unwind(session, item);
}

/* The reader leaves raw data in the order of its machine, since it cannot know the layout. */
static bool use_off_cpu_data(tml_perf_session *session, tml_perf_item *item) {
  tml_bytes *raw = &item->record.sample.raw;
  if (session->order.reader->container.description.is_big_endian) {
    session->swapped_raw.size = 0;
    tml_perf_put_swapped(&session->swapped_raw, &tml_perf_off_cpu_sample_type,
                         tml_perf_in_order(item->params, true), *raw);
    *raw = tml_sink_bytes(&session->swapped_raw);
  }
  tml_perf_use_off_cpu_data(item);
  return !session->swapped_raw.failure;
}

static bool apply_sample(tml_perf_session *session, tml_perf_entry *entry) {
  const tml_perf_sample *sample = &entry->item.record.sample;
  const tml_perf_event_attr *attr = &entry->item.event->attr;
  if (!tml_perf_names_get(&session->names, entry->item.event, &entry->event_name))
    return false;
  if (tml_perf_is_off_cpu(attr, entry->event_name) && !use_off_cpu_data(session, &entry->item))
    return false;
  if (!set_thread(session, entry, sample->pid, sample->tid) ||
      !complete_chain(session, &entry->item))
    return false;
  count_losses(session, entry);
  entry->epoch = session->process->epoch;
  entry->period = attr->sample_type & TML_PERF_SAMPLE_TYPE_PERIOD ? sample->period
                  : attr->flags & TML_PERF_ATTR_FLAG_FREQ         ? 1
                                                                  : attr->period;
  entry->chain_lacks_ip = chain_lacks_ip(session, entry);
  return true;
}

static bool apply_task(tml_perf_session *session, tml_perf_entry *entry) {
  const tml_perf_record *record = &entry->item.record;
  bool is_fork = record->which == TML_PERF_FORK;
  /* On a FORK, the flag says that perf made the record up for a process that already ran. */
  bool has_room = is_fork ? tml_tasks_fork(&session->tasks, &record->fork,
                                           !(record->misc & TML_PERF_MISC_FORK_EXEC))
                          : tml_tasks_name(&session->tasks, &record->comm,
                                           record->misc & TML_PERF_MISC_COMM_EXEC);
  entry->thread =
      tml_tasks_describe(&session->tasks, is_fork ? record->fork.tid : record->comm.tid);
  return has_room;
}

static bool apply_description(tml_perf_session *session, const tml_perf_record *record) {
  if (record->which != TML_PERF_FEATURE)
    return tml_perf_names_read_record(&session->names, record) &&
           tml_binaries_read_record(&session->binaries, record);
  tml_perf_feature_section section;
  tml_perf_feature_of(record->feature.id, record->feature.data, &section);
  return read_feature(session, &section);
}

static bool apply(tml_perf_session *session, tml_perf_entry *entry) {
  const tml_perf_record *record = &entry->item.record;
  switch (record->which) {
  case TML_PERF_SAMPLE:
    return apply_sample(session, entry);
  case TML_PERF_SWITCH:
  case TML_PERF_SWITCH_CPU_WIDE:
    return !entry->item.params->sample_id_all ||
           set_thread(session, entry, record->sample_id.pid, record->sample_id.tid);
  case TML_PERF_COMM:
  case TML_PERF_FORK:
    return apply_task(session, entry);
  case TML_PERF_MMAP:
  case TML_PERF_MMAP2:
    return apply_mapping(session, record);
  case TML_PERF_KSYMBOL:
    return apply_ksymbol(session, &record->ksymbol);
  case TML_PERF_EXIT:
    /* An exit with no time was not ordered, so samples of its thread may still follow. */
    if (entry->time)
      tml_tasks_exit(&session->tasks, record->exit.tid);
    return true;
  case TML_PERF_LOST:
    tml_losses_add(session->losses, "records lost while recording", record->lost.count);
    return true;
  case TML_PERF_LOST_SAMPLES:
    tml_losses_add(session->losses, "samples lost while recording", record->lost_samples.count);
    return true;
  case TML_PERF_AUXTRACE:
    tml_losses_add(session->losses, "pieces of hardware trace, which is not decoded", 1);
    return true;
  default:
    return apply_description(session, record);
  }
}

static uint32_t cpu_of(const tml_perf_item *item) {
  bool is_sample = item->record.which == TML_PERF_SAMPLE;
  if (!(item->params->sample_type & TML_PERF_SAMPLE_TYPE_CPU) ||
      (!is_sample && !item->record.sample_id.time))
    return TML_PERF_NO_ID;
  return is_sample ? item->record.sample.cpu : item->record.sample_id.cpu;
}

tml_status tml_perf_session_next(tml_perf_session *session, tml_perf_entry *entry,
                                 tml_error *error) {
  tml_status status = tml_perf_order_next(&session->order, &entry->item, error);
  if (status != TML_OK)
    return status;
  entry->time = tml_perf_time_of(&entry->item.record);
  entry->cpu = cpu_of(&entry->item);
  entry->thread = (tml_perf_thread){.pid = TML_PERF_NO_ID, .tid = TML_PERF_NO_ID};
  entry->event_name = TML_TEXT("");
  entry->period = entry->epoch = 0;
  entry->chain_lacks_ip = false;
  return apply(session, entry) ? TML_OK : tml_fail_no_memory(error);
}

tml_status tml_perf_session_next_split(tml_perf_session *session, tml_perf_entry *entry,
                                       tml_error *error) {
  tml_perf_counters *counters = &session->counters;
  tml_perf_item *item = &entry->item;
  while (session->next_rise == counters->rise_count) {
    tml_status status = tml_perf_session_next(session, entry, error);
    if (status != TML_OK || !tml_perf_reads_counters(item))
      return status;
    session->next_rise = 0;
    session->raw = item->record.sample.raw;
    session->leader = item->event;
    if (!tml_perf_counters_read(counters, session->order.reader, item))
      return tml_fail_no_memory(error);
  }
  tml_perf_rise rise = counters->rises[session->next_rise++];
  item->event = rise.event;
  item->record.sample.raw = rise.event == session->leader ? session->raw : TML_TEXT("");
  entry->period = rise.amount;
  return tml_perf_session_event_name(session, rise.event, &entry->event_name, error);
}

/* Unwinding gives addresses that lie inside their calls already. */
unsigned tml_perf_session_details(const tml_perf_session *session, bool wants_lines,
                                  unsigned *for_callers) {
  unsigned details =
      (wants_lines ? TML_PLACE_LINES : 0U) | (session->has_unwound ? TML_PLACE_INLINED : 0U);
  *for_callers = details == TML_PLACE_LINES ? details | TML_PLACE_IS_RETURN : details;
  return details;
}

tml_status tml_perf_session_find(tml_perf_session *session, tml_perf_address address,
                                 tml_place *place, tml_error *error) {
  uint32_t pid = session->process ? session->process->id : TML_PERF_NO_ID;
  place->mapping = tml_tasks_find(&session->tasks, session->process, address);
  return tml_binaries_locate(&session->binaries, pid, place->mapping, address, &place->frame,
                             error);
}

bool tml_perf_session_complete(tml_perf_session *session, tml_place *place, unsigned details) {
  return tml_place_complete(place, &session->binaries.demangler, details);
}

tml_status tml_perf_session_locate(tml_perf_session *session, tml_perf_address address,
                                   tml_perf_frame *frame, tml_error *error) {
  tml_place place;
  tml_status status = tml_perf_session_find(session, address, &place, error);
  *frame = place.frame;
  return status;
}

tml_perf_thread tml_perf_session_thread(const tml_perf_session *session, uint32_t tid) {
  return tml_tasks_describe(&session->tasks, tid);
}

tml_status tml_perf_session_event_name(tml_perf_session *session, const tml_perf_event *event,
                                       tml_bytes *name, tml_error *error) {
  return tml_perf_names_get(&session->names, event, name) ? TML_OK : tml_fail_no_memory(error);
}

const tml_tracepoint *tml_perf_session_tracepoint(const tml_perf_session *session,
                                                  const tml_perf_event *event) {
  return tml_perf_names_tracepoint(&session->names, event);
}

uint64_t tml_perf_session_upcoming_ip(const tml_perf_session *session) {
  return tml_perf_order_upcoming_ip(&session->order);
}
