/* Reads FXT into a model. */
#include "toolkit/fxt/fxt.h"
#include "toolkit/fxt/reader.h"

static tml_status refuse(const tml_fxt_reader *reader, const char *cause, uint64_t value,
                         tml_error *error) {
  tml_fault fault = {TML_INVALID, tml_layout_of(&tml_fxt_record_type, &reader->record)->name, NULL,
                     cause, value};
  return tml_fail_with(error, &fault, reader->offset);
}

static tml_status check_record(const tml_fxt_reader *reader, const tml_fxt_reading *meaning,
                               tml_error *error) {
  /* An event was resolved in full, or it would not be one. */
  if (meaning->is_event)
    return TML_OK;
  tml_fxt_refs refs;
  tml_fxt_list_refs(&reader->record, &refs);
  for (const tml_fxt_ref *ref = refs.refs; ref < refs.refs + refs.count; ref++)
    if (!tml_fxt_look_up(&reader->tables, *ref))
      return refuse(reader,
                    *ref < TML_FXT_THREAD_REF ? "its provider has not defined string #"
                                              : "its provider has not defined thread #",
                    *ref % TML_FXT_THREAD_REF, error);
  return meaning->is_untimely ? refuse(reader, "its time is past 292 years", 0, error) : TML_OK;
}

static bool add_stack(tml_symbols *symbols, const tml_fxt_u64_list *addresses, uint32_t *id) {
  tml_frame frames[UINT8_MAX];
  size_t count = 0;
  for (; count < addresses->count && count < TML_COUNT(frames); count++)
    frames[count] = (tml_frame){.pc = tml_fxt_u64_at(addresses, count)};
  return tml_stacks_intern(&symbols->stacks, (tml_stack){frames, count}, id) == TML_OK;
}

tml_status tml_fxt_read_events(tml_fxt_reader *reader, tml_collector *collector, uint64_t *checked,
                               tml_error *error) {
  tml_status status;
  while ((status = tml_fxt_next(reader, error)) == TML_OK) {
    tml_fxt_reading meaning;
    tml_fxt_interpret(reader, &meaning);
    if (checked && check_record(reader, &meaning, error) != TML_OK)
      return error->status;
    if (checked)
      *checked += meaning.has_time;
    if (meaning.loss)
      tml_losses_add(collector->losses, meaning.loss, 1);
    if (!meaning.is_event)
      continue;
    if (meaning.event.kind == TML_EVENT_SAMPLE &&
        !add_stack(&collector->model.symbols, &reader->record.backtrace.frames,
                   &meaning.event.stack))
      return tml_fail_no_memory(error);
    if (tml_collector_add(collector, &meaning.event, meaning.notes, error) != TML_OK) {
      error->offset = reader->offset;
      return error->status;
    }
  }
  return status == TML_END ? TML_OK : status;
}

static tml_status open_importer(tml_source *source, const tml_import_options *options,
                                uint64_t *checked, tml_importer **importer, tml_error *error) {
  tml_fxt_reader reader = {.source = source};
  tml_collector collector = tml_collector_of(options->losses, options->keep_open);
  tml_status status = tml_fxt_read_events(&reader, &collector, checked, error);
  tml_fxt_tables_free(&reader.tables);
  status = tml_collector_finish(&collector, TML_TRACE_FXT, status, importer, error);
  tml_collector_free(&collector);
  return status;
}

tml_status tml_fxt_importer_open(tml_input *input, const tml_import_options *options,
                                 tml_importer **importer, tml_error *error) {
  return open_importer(tml_input_source(input), options, NULL, importer, error);
}

tml_status tml_fxt_check(tml_source *source, uint64_t *count, tml_losses *losses,
                         tml_error *error) {
  tml_importer *importer;
  tml_status status =
      open_importer(source, &(tml_import_options){.losses = losses}, count, &importer, error);
  return tml_collector_check(importer, status, error);
}
