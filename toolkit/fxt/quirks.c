/* Habits of Fuchsia's kernel, and names for what a timeline has no place for. */
#include "toolkit/fxt/quirks.h"

#include "generated/fxt/fxt.h"

/* The older layout has no word for idle: that is the kernel's thread of the lowest priority. */
static int32_t legacy_priority(const tml_walk *walk, uint8_t thread, uint64_t pid,
                               int32_t priority) {
  const tml_entry *entry = tml_state_entry(
      &walk->state, (unsigned)tml_find_table(&tml_fxt_meaning, TML_TEXT("threads")), thread);
  if (entry)
    pid = ((const tml_fxt_record *)entry->record)->thread.pid;
  return pid || priority ? priority : TML_PRIORITY_IDLE;
}

static void amend(const tml_walk *walk, tml_event *event, unsigned *notes) {
  const tml_fxt_record *record = walk->record;
  tml_scheduling *scheduling = &event->scheduling;
  /* The kernel cuts names short, so the longest that an object has is the best. */
  if (record->which == TML_FXT_KERNEL_OBJECT)
    *notes |= TML_NOTE_LONGEST_NAME;
  if (record->which == TML_FXT_LEGACY_CONTEXT_SWITCH) {
    const tml_fxt_legacy_context_switch *old = &record->legacy_context_switch;
    scheduling->priority =
        legacy_priority(walk, old->incoming_thread, old->incoming_pid, scheduling->priority);
    scheduling->outgoing_priority = legacy_priority(walk, old->outgoing_thread, old->outgoing_pid,
                                                    scheduling->outgoing_priority);
  }
  if (event->kind == TML_EVENT_SWITCH)
    tml_losses_add(walk->losses, "unknown thread states, taken as blocked",
                   (record->which == TML_FXT_CONTEXT_SWITCH
                        ? record->context_switch.outgoing_state
                        : record->legacy_context_switch.outgoing_state) > TML_FXT_STATE_DEAD);
}

static const char *name_loss(const tml_walk *walk) {
  switch (((const tml_fxt_record *)walk->record)->which) {
  case TML_FXT_EVENT:
    return "events of a phase that the model lacks, dropped";
  case TML_FXT_MODULE:
  case TML_FXT_MAPPING:
    return "modules and mappings of the profiler, dropped";
  case TML_FXT_BLOB:
  case TML_FXT_LARGE_BLOB:
  case TML_FXT_LARGE_ATTACHMENT:
    return "blobs, dropped";
  case TML_FXT_KERNEL_OBJECT:
  case TML_FXT_USERSPACE_OBJECT:
    return "objects other than processes and threads, dropped";
  case TML_FXT_PROVIDER_EVENT:
    return "notices that a provider's buffer was full";
  default:
    return NULL;
  }
}

/* The top bit marks a koid that no kernel gave. */
static void amend_placeholder(void *placeholder) {
  tml_fxt_record *record = placeholder;
  if (record->which == TML_FXT_THREAD)
    record->thread.tid = UINT64_C(1) << 63 | record->thread.index;
}

const tml_engine_quirks tml_fxt_quirks = {
    .amend = amend,
    .name_loss = name_loss,
    .unresolved_loss = "records that use an undefined string or thread, dropped",
    .wants = tml_fxt_cut_wants,
    .amend_placeholder = amend_placeholder,
    .survey = tml_fxt_declare_mapping,
    .scrub = tml_fxt_scrub,
};
