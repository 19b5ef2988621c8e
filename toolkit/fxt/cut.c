/* Cuts FXT. Once the plan has the window and the spans that cross its bounds, a last pass copies
 * records byte for byte, each after the definitions that it needs and the copy still lacks. Clipped
 * spans come from a provider of their own, so that no time is turned back into ticks. */
#include "toolkit/model/cut.h"
#include "toolkit/fxt/fxt.h"
#include "toolkit/fxt/reader.h"
#include "toolkit/fxt/writer.h"

typedef struct cutter {
  tml_input *input;
  tml_fxt_reader reader;
  tml_cut_plan plan;
  tml_fxt_writer writer; /* For the clipped spans. */
  tml_fxt_tables copied; /* The tables as a reader of the copy has them. */
  bool has_provider_0;
  uint64_t last_rate; /* That the copy stated. */
  tml_error *error;
} cutter;

static uint8_t phase_of(const tml_event *event, unsigned notes) {
  if (event->kind == TML_EVENT_ASYNC)
    return notes & TML_NOTE_BEGIN ? TML_FXT_PHASE_ASYNC_BEGIN : TML_FXT_PHASE_ASYNC_END;
  return notes & TML_NOTE_BEGIN ? TML_FXT_PHASE_BEGIN
         : notes & TML_NOTE_END ? TML_FXT_PHASE_END
                                : TML_FXT_PHASE_COMPLETE;
}

static tml_status write_clipped(cutter *self, bool wants_ends) {
  const tml_cut_plan *plan = &self->plan;
  size_t first = wants_ends ? plan->opening_count : 0,
         end = wants_ends ? plan->count : plan->opening_count;
  tml_status status = first < end ? tml_fxt_writer_select(&self->writer, self->error) : TML_OK;
  for (size_t i = first; status == TML_OK && i < end; i++) {
    tml_event event = plan->moved[i].event;
    tml_cut_clip(self->plan.window, &event);
    status = tml_fxt_write_event(&self->writer, &event, phase_of(&event, plan->moved[i].notes),
                                 self->error);
  }
  return status;
}

static tml_status restate(cutter *self, tml_fxt_record record) {
  tml_status status = tml_fxt_put(self->writer.out, &record, self->error);
  return status == TML_OK ? tml_fxt_tables_apply(&self->copied, &record, 0, self->error) : status;
}

static tml_status restate_provider(cutter *self) {
  const tml_fxt_tables *tables = &self->reader.tables, *copied = &self->copied;
  const tml_fxt_provider *provider = &tables->providers[tables->current];
  tml_fxt_provider_info info = {provider->id, tml_strings_get(&tables->values, provider->name)};
  uint64_t number = tml_map_get(&copied->provider_of_id, provider->id);
  tml_status status = TML_OK;
  /* The tables have a provider 0 from the start, whether or not the copy has announced it. */
  if (!number || (!provider->id && !self->has_provider_0))
    status = restate(self, (tml_fxt_record){TML_FXT_PROVIDER_INFO, .provider_info = info});
  else if (copied->current != number - 1)
    status =
        restate(self, (tml_fxt_record){TML_FXT_PROVIDER_SECTION, .provider_section = {info.id}});
  self->has_provider_0 |= !provider->id;

  /* Some readers keep one rate for all providers. */
  uint64_t rate = provider->ticks_per_second;
  if (status == TML_OK &&
      (rate != self->last_rate || rate != copied->providers[copied->current].ticks_per_second))
    status = restate(self, (tml_fxt_record){TML_FXT_INITIALIZATION, .initialization = {rate}});
  self->last_rate = rate;
  return status;
}

static tml_bytes value_in(const tml_fxt_tables *tables, tml_fxt_ref ref) {
  return tml_strings_get(&tables->values, tml_fxt_look_up(tables, ref) - 1);
}

static tml_status copy_record(cutter *self) {
  const tml_fxt_tables *tables = &self->reader.tables;
  tml_fxt_refs refs;
  tml_fxt_list_refs(&self->reader.record, &refs);
  for (size_t i = 0; i < refs.count; i++) {
    if (!tml_fxt_look_up(tables, refs.refs[i])) {
      tml_losses_add(self->writer.losses, TML_FXT_UNDEFINED_LOSS, 1);
      return TML_OK;
    }
  }
  tml_status status = restate_provider(self);
  for (const tml_fxt_ref *ref = refs.refs; status == TML_OK && ref < refs.refs + refs.count; ref++)
    if (!tml_fxt_look_up(&self->copied, *ref) ||
        !tml_bytes_equal(value_in(&self->copied, *ref), value_in(tables, *ref)))
      status = restate(self, tml_fxt_definition(*ref, value_in(tables, *ref)));
  tml_put(self->writer.out, self->reader.wire);
  return status == TML_OK ? tml_sink_check(self->writer.out, self->error) : status;
}

/* Names and all else that has no time are kept, as are the mappings that samples may need. */
static bool is_wanted(const cutter *self) {
  uint32_t which = self->reader.record.which;
  if (which == TML_FXT_PADDING || which == TML_FXT_MAGIC || which == TML_FXT_PROVIDER_INFO ||
      which == TML_FXT_PROVIDER_SECTION || which == TML_FXT_INITIALIZATION ||
      which == TML_FXT_STRING || which == TML_FXT_THREAD)
    return false;
  tml_fxt_reading meaning;
  tml_fxt_interpret(&self->reader, &meaning);
  if (!meaning.has_time || meaning.is_untimely)
    return !meaning.is_untimely;
  return which == TML_FXT_MODULE || which == TML_FXT_MAPPING
             ? meaning.event.start <= self->plan.window.end
             : tml_cut_holds(self->plan.window, meaning.event.start, meaning.event.duration);
}

static tml_status write_window(cutter *self) {
  tml_status status =
      tml_fxt_put(self->writer.out, &(tml_fxt_record){.which = TML_FXT_MAGIC}, self->error);
  if (status == TML_OK)
    status = write_clipped(self, false);
  while (status == TML_OK && (status = tml_fxt_next(&self->reader, self->error)) == TML_OK)
    status = is_wanted(self) ? copy_record(self) : TML_OK;
  if (status != TML_END && status != TML_TRUNCATED)
    return status;
  tml_status closed = write_clipped(self, true);
  return closed != TML_OK || status == TML_END ? closed : status;
}

static void rewind_input(cutter *self) {
  tml_fxt_tables_free(&self->reader.tables);
  tml_input_seek(self->input, 0);
  self->reader = (tml_fxt_reader){.source = tml_input_source(self->input)};
}

static tml_status make_plan(cutter *self, int64_t from, int64_t until) {
  tml_collector collector = tml_collector_of(NULL, false);
  rewind_input(self);
  tml_status status = tml_fxt_read_events(&self->reader, &collector, NULL, self->error);
  if (tml_cut_can_plan(&collector, status))
    status =
        tml_cut_plan_of(&collector, from, until, self->writer.losses, &self->plan, self->error);
  tml_collector_free(&collector);
  return status;
}

tml_status tml_fxt_cut(tml_input *input, int64_t from, int64_t until, tml_sink *out,
                       tml_losses *losses, tml_error *error) {
  cutter self = {
      .input = input, .writer = {.out = out, .losses = losses, .provider = 1}, .error = error};
  uint64_t size;
  tml_status status = tml_input_make_seekable(input, &size, error);
  if (status == TML_OK)
    status = make_plan(&self, from, until);
  while (tml_map_get(&self.reader.tables.provider_of_id, self.writer.provider))
    self.writer.provider++;
  if (status == TML_OK) {
    rewind_input(&self);
    status = write_window(&self);
  }
  tml_fxt_tables_free(&self.reader.tables);
  tml_fxt_tables_free(&self.copied);
  tml_fxt_writer_free(&self.writer);
  tml_cut_plan_free(&self.plan);
  return status;
}
