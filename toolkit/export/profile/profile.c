/* Follows the names of threads, and hands each sample on. Until the first one comes, spans are
 * noted too. If none does, each span becomes a sample, whose stack is the spans around it. */
#include "toolkit/export/profile/profile.h"

#include <stdlib.h>

#define SPAN_KINDS (TML_WANT(TML_EVENT_DURATION) | TML_WANT(TML_EVENT_ASYNC) | TML_WANT_WHOLE_SPANS)

/* The key of a span is the id of its name, and then this bit if it is async. */
enum { ASYNC_KEY = 1 };

typedef struct thread {
  uint32_t name;
  uint32_t sampled; /* Its id there under this name, or 0. */
} thread;

static thread *find_thread(tml_profiler *self, const tml_event *event) {
  uint64_t ids[] = {event->pid, event->tid};
  tml_bytes key = tml_bytes_of(ids, sizeof ids);
  return tml_bytes_equal(key, tml_strings_get(&self->threads.keys, self->last_thread))
             ? tml_named_at(&self->threads, self->last_thread)
             : tml_named_obtain(&self->threads, key, &self->last_thread);
}

static bool take_name(tml_profiler *self, const tml_event *event) {
  uint32_t name;
  if (tml_strings_intern(&self->names, event->name, &name) != TML_OK)
    return false;
  if (event->kind == TML_EVENT_PROCESS_NAME)
    return !name || tml_map_put(&self->of_process, event->pid, name) == TML_OK;
  thread *named = find_thread(self, event);
  if (named)
    *named = (thread){.name = name};
  return named;
}

static tml_status add_sample(tml_profiler *self, const tml_event *sample, tml_error *error) {
  thread *owner = find_thread(self, sample);
  if (!owner)
    return tml_fail_no_memory(error);
  if (!owner->sampled) {
    tml_sampled_thread key = {sample->pid, sample->tid, owner->name,
                              (uint32_t)tml_map_get(&self->of_process, sample->pid)};
    if (tml_strings_intern(&self->sampled, tml_bytes_of(&key, sizeof key), &owner->sampled) !=
        TML_OK)
      return tml_fail_no_memory(error);
  }
  self->has_samples = true;
  return self->hooks->add(self, sample, owner->sampled, error);
}

static bool note_span(tml_profiler *self, const tml_event *span) {
  uint32_t name;
  return self->has_samples || !tml_is_measured_span(span) ||
         (tml_strings_intern(&self->symbols.strings, span->name, &name) == TML_OK &&
          tml_nesting_add(&self->spans, span, name << 1 | (span->kind == TML_EVENT_ASYNC)));
}

static tml_status take(tml_consumer *consumer, const tml_event *event, tml_error *error) {
  tml_profiler *self = (tml_profiler *)consumer;
  if (event->kind != TML_EVENT_SAMPLE)
    return (event->kind <= TML_EVENT_ASYNC ? note_span : take_name)(self, event)
               ? TML_OK
               : tml_fail_no_memory(error);
  consumer->wants &= ~SPAN_KINDS;
  return add_sample(self, event, error);
}

typedef struct span_folder {
  tml_profiler *profiler;
  tml_map stacks; /* From a parent's stack and a key to the stack that they make. */
  tml_frame frames[TML_MAX_SPAN_DEPTH];
  tml_error *error;
} span_folder;

/* Async spans overlap the time of threads, so they have a root of their own. */
static bool make_stack(span_folder *self, uint32_t parent, uint32_t key, uint32_t *id) {
  tml_symbols *symbols = &self->profiler->symbols;
  tml_stack outer = tml_stacks_get(&symbols->stacks, parent);
  tml_frame root = {0};
  if (!parent && key & ASYNC_KEY) {
    outer = (tml_stack){&root, 1};
    if (tml_strings_intern(&symbols->strings, TML_TEXT("(async)"), &root.function) != TML_OK)
      return false;
  }
  self->frames[0] = (tml_frame){.function = key >> 1};
  for (size_t i = 0; i < outer.count; i++)
    self->frames[i + 1] = outer.frames[i];
  return tml_stacks_intern(&symbols->stacks, (tml_stack){self->frames, outer.count + 1}, id) ==
             TML_OK &&
         tml_map_put(&self->stacks, (uint64_t)parent << 32 | key, *id) == TML_OK;
}

/* A span's mark is its stack. */
static bool enter_span(void *context, tml_nested_span *span, const tml_nested_span *parent) {
  span_folder *self = context;
  uint32_t outer = parent ? (uint32_t)parent->mark : 0;
  uint32_t id = (uint32_t)tml_map_get(&self->stacks, (uint64_t)outer << 32 | span->key);
  if (tml_stacks_get(&self->profiler->symbols.stacks, outer).count == TML_MAX_SPAN_DEPTH) {
    tml_losses_add(self->profiler->options.common.losses,
                   "spans nested too deep, folded into their parents", 1);
    id = outer;
  }
  bool ok = id || make_stack(self, outer, span->key, &id);
  span->mark = id;
  return ok;
}

static bool leave_span(void *context, const tml_nested_span *span) {
  span_folder *self = context;
  tml_event sample = {TML_EVENT_SAMPLE,
                      .pid = span->pid,
                      .tid = span->key & ASYNC_KEY ? TML_NO_THREAD : span->tid,
                      .name = TML_TEXT("self"),
                      .category = TML_TEXT("nanoseconds"),
                      .stack = (uint32_t)span->mark,
                      .weight = span->self};
  return add_sample(self->profiler, &sample, self->error) == TML_OK;
}

static tml_status fold_spans(tml_profiler *profiler, tml_error *error) {
  tml_error failure;
  span_folder self = {profiler, .error = &failure};
  tml_fail_no_memory(&failure);
  profiler->is_of_spans = true;
  bool ok =
      tml_nesting_walk(&profiler->spans, (tml_nesting_visitor){enter_span, leave_span, &self});
  profiler->is_of_spans = profiler->has_samples;
  tml_map_free(&self.stacks);
  return ok ? TML_OK : (*error = failure).status;
}

static tml_status finish(tml_consumer *consumer, const tml_timeline *timeline, tml_error *error) {
  tml_profiler *self = (tml_profiler *)consumer;
  if (!self->has_samples && fold_spans(self, error) != TML_OK)
    return error->status;
  tml_losses_add(self->options.common.losses, "empty profile: there are no samples to put in it",
                 !self->has_samples);
  return self->hooks->write(self, timeline, error);
}

static void close_profiler(tml_consumer *consumer) {
  tml_profiler *self = (tml_profiler *)consumer;
  self->hooks->free(self);
  tml_symbols_free(&self->symbols);
  tml_strings_free(&self->names);
  tml_named_free(&self->threads);
  tml_map_free(&self->of_process);
  tml_strings_free(&self->sampled);
  tml_nesting_free(&self->spans);
  free(self);
}

tml_status tml_profiler_open(const tml_profiler_hooks *hooks, tml_sink *out,
                             const tml_profile_options *options, tml_consumer **exporter,
                             tml_error *error) {
  tml_profiler *self = calloc(1, hooks->size);
  *exporter = (tml_consumer *)self;
  if (!self)
    return tml_fail_no_memory(error);
  unsigned wants = hooks->wants | TML_WANT(TML_EVENT_SAMPLE) | TML_WANT(TML_EVENT_THREAD_NAME) |
                   TML_WANT(TML_EVENT_PROCESS_NAME) | (options->folds_spans ? SPAN_KINDS : 0);
  *self = (tml_profiler){{wants, &self->symbols, take, finish, close_profiler},
                         .options = *options,
                         .out = out,
                         .hooks = hooks,
                         .threads = TML_NAMED(thread)};
  return TML_OK;
}
