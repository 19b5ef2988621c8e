/* The delays of goroutines, as samples: what Go's profiles of blocking and scheduling hold. */
#include "toolkit/go/import/importer.h"

/* A delay has all labels but the first, its goroutine, which would give a profile a row for each.
 */
enum { MAX_DELAY_LABELS = TML_MAX_ATTRIBUTION_LABELS - 1 };

typedef struct delay_total {
  uint64_t key; /* A stack, and then a set of labels. */
  uint64_t count, time;
} delay_total;

void tml_go_delays_init(go_importer *self) {
  self->delay_totals = TML_KEYED(delay_total);
}

static bool mentions(tml_bytes text, tml_bytes word) {
  for (size_t i = 0; i + word.size <= text.size; i++)
    if (memcmp(text.data + i, word.data, word.size) == 0)
      return true;
  return false;
}

static bool is_delay(tml_profile profile, const tml_go_goroutine_transition *change) {
  tml_bytes reason = change->reason.text;
  if (change->to != TML_GO_GOROUTINE_WAITING)
    return profile == TML_PROFILE_SCHED
               ? change->to == TML_GO_GOROUTINE_RUNNABLE
               : profile == TML_PROFILE_SYSCALL && change->to == TML_GO_GOROUTINE_SYSCALL;
  if (profile == TML_PROFILE_NET)
    return tml_bytes_equal(reason, TML_TEXT("network"));
  return profile == TML_PROFILE_SYNC &&
         (mentions(reason, TML_TEXT("chan")) || mentions(reason, TML_TEXT("sync")) ||
          mentions(reason, TML_TEXT("select")));
}

static tml_event sample_of(uint32_t stack, uint64_t time, const tml_arg *labels, size_t count) {
  return (tml_event){TML_EVENT_SAMPLE,          .category = TML_TEXT("nanoseconds"),
                     .name = TML_TEXT("delay"), .args = labels,
                     .arg_count = count,        .stack = stack,
                     .cpu = TML_NO_CPU,         .weight = time};
}

/* A set is the ids of its names and values in the consumer's strings, and a 0. */
static void look_up_labels(go_importer *self, go_goroutine *goroutine) {
  tml_arg labels[TML_MAX_ATTRIBUTION_LABELS];
  uint32_t ids[2 * MAX_DELAY_LABELS + 1], *next = ids;
  for (size_t i = 1, count = tml_go_labels_of(self, goroutine, labels); i < count; i++) {
    *next++ = tml_go_import_symbol(self, labels[i].name);
    *next++ = tml_go_import_symbol(self, labels[i].as.text);
  }
  *next++ = 0;
  tml_bytes set = tml_bytes_of(ids, (size_t)(next - ids) * sizeof *ids);
  tml_go_import_check(self,
                      tml_strings_intern(&self->label_sets, set, &goroutine->labels) == TML_OK);
  goroutine->labelled_task = tml_go_task_of(self, goroutine);
}

static void add_to_total(go_importer *self, go_goroutine *goroutine) {
  /* A goroutine's own annotations clear its labels, but any other may end its task. */
  if (!goroutine->labels ||
      (goroutine->labelled_task && !tml_keyed_find(&self->tasks, goroutine->labelled_task)))
    look_up_labels(self, goroutine);
  delay_total *total = tml_keyed_obtain(&self->delay_totals,
                                        (uint64_t)goroutine->labels << 32 | goroutine->delay.stack);
  if (!tml_go_import_check(self, total))
    return;
  total->count++;
  total->time = tml_capped_sum(total->time, (uint64_t)goroutine->delay.duration);
}

void tml_go_send_delay_totals(go_importer *self) {
  const tml_strings *strings = &self->consumer->symbols->strings;
  for (size_t i = 0; i < self->delay_totals.count && self->status == TML_OK; i++) {
    const delay_total *total = tml_keyed_at(&self->delay_totals, i);
    const uint32_t *ids = (const void *)tml_strings_get(&self->label_sets, total->key >> 32).data;
    tml_arg labels[MAX_DELAY_LABELS];
    size_t count = 0;
    for (; ids[0]; ids += 2)
      labels[count++] = (tml_arg){tml_strings_get(strings, ids[0]),
                                  TML_ARG_STRING,
                                  {.text = tml_strings_get(strings, ids[1])}};
    tml_event sample = sample_of((uint32_t)total->key, total->time, labels, count);
    sample.flags = TML_TALLY;
    sample.id = total->count;
    tml_go_send(self, go_place_of_goroutine(0, false), &sample);
  }
}

static void send_delay(go_importer *self, const go_goroutine *goroutine) {
  const go_delay *delay = &goroutine->delay;
  tml_arg labels[TML_MAX_ATTRIBUTION_LABELS];
  size_t count = tml_go_labels_of(self, goroutine, labels);
  tml_event sample = sample_of(delay->stack, (uint64_t)delay->duration, labels + 1, count - 1);
  sample.start = delay->start;
  tml_go_emit(self, go_place_of_goroutine(goroutine->id, false), &sample);
}

static inline void emit_delay(go_importer *self, go_goroutine *goroutine) {
  if (!goroutine->delay.duration || !go_shows(self, goroutine, goroutine->delay.start))
    return;
  if (self->sums_delays)
    add_to_total(self, goroutine);
  else
    send_delay(self, goroutine);
}

void tml_go_settle_delay(go_importer *self, go_goroutine *goroutine) {
  emit_delay(self, goroutine);
  if (goroutine->delay.is_open && go_shows(self, goroutine, goroutine->delay.start))
    tml_losses_add(self->options.losses, "delays that had not ended when the trace did", 1);
}

/* Go's profiles count from a goroutine's first run, or from the start if it never runs. To give the
 * same totals, a delay that ends before that run waits in the goroutine for one or the other. */
void tml_go_follow_delay(go_importer *self, go_goroutine *goroutine) {
  const tml_go_goroutine_transition *change = &self->event->goroutine_transition;
  go_delay *delay = &goroutine->delay;
  if (delay->is_open)
    *delay = (go_delay){delay->start, self->now - delay->start, .stack = delay->stack};
  if (goroutine->has_run) {
    emit_delay(self, goroutine);
    delay->duration = 0;
  } else if (change->to == TML_GO_GOROUTINE_RUNNING) {
    tml_losses_add(self->options.losses,
                   "delays before a goroutine's first run, which Go's profiles leave out too",
                   delay->duration && go_shows(self, goroutine, delay->start));
    goroutine->has_run = true;
    delay->duration = 0;
  }
  if (is_delay(self->options.profile, change)) {
    emit_delay(self, goroutine);
    *delay = (go_delay){self->now, .stack = tml_go_import_sampled_stack(self, self->event->stack),
                        .is_open = true};
  }
}
