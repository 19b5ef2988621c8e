/* Applying edits to every record of a recording.
 *
 * A kernel sample moves to its user code, which a deferred call chain names only in a later record.
 * So from the first such sample on, records are put in the order of time, which joins the two. */
#include "toolkit/perf/surgery.h"

#include "toolkit/perf/file/reader_state.h"
#include "toolkit/perf/record.h"
#include "toolkit/perf/rewrite/rewrite.h"
#include "toolkit/perf/samples/counters.h"
#include "toolkit/perf/samples/order.h"
#include "toolkit/perf/unwind/machine.h"

typedef struct editor {
  tml_perf_reader *reader;
  const tml_perf_edits *edits;
  tml_losses *losses;
  tml_arena arena;
  tml_bytes architecture;
  tml_perf_span span;
  tml_perf_counters counters;
  tml_perf_order order; /* In use once it has a reader. */
  unsigned rounds_written;
  bool has_dropped;
} editor;

static tml_status refuse_simpleperf(const editor *e, tml_error *error) {
  if (!e->edits->adjust_chains || !tml_perf_reader_is_simpleperf(e->reader))
    return TML_OK;
  return tml_fail(error, TML_INVALID, 0,
                  "simpleperf made this recording, so its call chains are already adjusted");
}

/* Empty until the recording has named it. */
static tml_bytes architecture_of(editor *e) {
  tml_perf_feature_section section;
  if (!e->architecture.size &&
      tml_perf_reader_feature(e->reader, TML_PERF_FEATURE_ID_ARCH, &section) &&
      section.which == TML_PERF_FEATURE_ARCH)
    e->architecture = section.feature_arch.text;
  return e->architecture;
}

static tml_status adjust(editor *e, tml_perf_item *item, tml_error *error) {
  if (!architecture_of(e).size && item->record.sample.ips.count)
    return tml_fail(error, TML_INVALID, 0,
                    "the recording does not name its architecture, so the distance by which to "
                    "adjust its call chains is not known");
  return tml_perf_adjust_chain(item->params, &item->record, e->architecture, &e->arena, error);
}

/* With --call-graph dwarf, only the registers say where user code was left. False without them. */
static bool move_to_user_registers(editor *e, tml_perf_item *item) {
  tml_perf_record *record = &item->record;
  tml_machine machine;
  if (!tml_machine_of(&machine, architecture_of(e), item->params, &record->sample))
    return false;
  record->sample.ip = machine.registers.values[machine.architecture->pc];
  record->sample.ips = (tml_perf_u64_list){0};
  tml_perf_set_user_mode(record);
  return true;
}

static tml_status exclude_kernel(editor *e, tml_perf_item *item, bool *keep, tml_error *error) {
  tml_perf_record *record = &item->record;
  const tml_perf_u64_list *chain = &record->sample.ips;
  unsigned mode = record->misc & TML_PERF_CPU_MODE_MASK;
  bool in_kernel = mode == TML_PERF_CPU_MODE_KERNEL || mode == TML_PERF_CPU_MODE_GUEST_KERNEL;
  if (in_kernel) {
    *keep = !tml_perf_has_user_part(&record->sample) && move_to_user_registers(e, item);
    return chain->count
               ? tml_perf_exclude_kernel_chain(item->params, record, &e->arena, keep, error)
               : TML_OK;
  }
  if (!chain->count || tml_perf_u64_at(chain, 0) != TML_PERF_CONTEXT_KERNEL)
    return TML_OK;

  /* A precise sample of user code can have its chain taken a little later, in the kernel. */
  uint64_t ip = record->sample.ip;
  bool has_user_part;
  tml_status status =
      tml_perf_exclude_kernel_chain(item->params, record, &e->arena, &has_user_part, error);
  record->sample.ip = ip;
  return status;
}

/* In simpleperf's order, so that the address where user code was left is adjusted too. */
static tml_status edit_sample(editor *e, tml_perf_item *item, bool *keep, tml_error *error) {
  tml_arena_clear(&e->arena);
  tml_status status = e->edits->adjust_chains ? adjust(e, item, error) : TML_OK;
  if (status == TML_OK && e->edits->exclude_kernel)
    status = exclude_kernel(e, item, keep, error);
  if (status == TML_OK && !tml_perf_counters_rebase(&e->counters, item, *keep))
    return tml_fail_no_memory(error);
  if (*keep)
    tml_perf_span_add(&e->span, &item->record);
  else
    tml_losses_add(e->losses, "samples of the kernel have no user part, and were dropped", 1);
  e->has_dropped |= !*keep;
  return status;
}

static tml_status rename_thread(const editor *e, tml_perf_item *item, tml_error *error) {
  for (size_t i = 0; i < e->edits->rename_count; i++) {
    tml_perf_rename *rename = &e->edits->renames[i];
    if (tml_bytes_equal(item->record.comm.name, rename->from)) {
      rename->count++;
      return tml_perf_set_command_name(item->params, &item->record, rename->to, error);
    }
  }
  return TML_OK;
}

static tml_status edit_item(editor *e, tml_perf_writer *writer, tml_perf_item *item,
                            tml_error *error) {
  bool keep = true;
  tml_status status = item->record.which == TML_PERF_SAMPLE ? edit_sample(e, item, &keep, error)
                      : item->record.which == TML_PERF_COMM ? rename_thread(e, item, error)
                                                            : refuse_simpleperf(e, error);
  if (status != TML_OK)
    return tml_perf_error_at(item, error);
  return keep ? tml_perf_rewrite_item(writer, item, error) : TML_OK;
}

static tml_status next_item(editor *e, tml_perf_writer *writer, tml_perf_item *item,
                            tml_error *error) {
  tml_status status;
  if (!e->order.reader) {
    uint64_t cookie;
    status = tml_perf_reader_next(e->reader, item, error);
    if (status != TML_OK || !e->edits->exclude_kernel ||
        !tml_perf_is_deferred(&item->record, &cookie))
      return status;
    e->order.reader = e->reader;
    if (!tml_perf_order_add(&e->order, item))
      return tml_fail_no_memory(error);
  }
  do
    status = tml_perf_order_next(&e->order, item, error);
  while (status == TML_OK && item->record.which == TML_PERF_CALLCHAIN_DEFERRED);
  if (status != TML_OK || e->rounds_written == e->order.round)
    return status;
  e->rounds_written = e->order.round;
  return tml_perf_writer_put(writer, &(tml_perf_record){.which = TML_PERF_FINISHED_ROUND}, error);
}

tml_status tml_perf_edit(tml_perf_reader *reader, const tml_perf_edits *edits, tml_sink *out,
                         tml_losses *losses, tml_error *error) {
  editor e = {.reader = reader, .edits = edits, .losses = losses};
  tml_perf_writer *writer = NULL;
  tml_perf_item item;
  tml_status status = refuse_simpleperf(&e, error);
  if (status == TML_OK)
    status = tml_perf_rewrite_start(reader, out, &writer, losses, error);
  while (status == TML_OK && (status = next_item(&e, writer, &item, error)) == TML_OK)
    status = edit_item(&e, writer, &item, error);
  if (e.has_dropped && (status == TML_END || status == TML_TRUNCATED) &&
      tml_perf_rewrite_span(writer, e.span, error) != TML_OK)
    status = error->status;
  tml_arena_free(&e.arena);
  tml_perf_counters_free(&e.counters);
  tml_perf_order_free(&e.order);
  return tml_perf_rewrite_end(writer, status, error);
}
