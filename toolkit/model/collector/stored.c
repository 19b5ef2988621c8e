/* Numbers are LEB128, and a text is its size, its bytes and a NUL. Only this process ever reads
 * them, so unpacking checks no bounds. */
#include "toolkit/model/stored.h"

#include "runtime/bits.h"

enum { MOST_NUMBERS = 24, NUMBERS_PER_ARG = 4 };

static inline uint8_t *put_number(uint8_t *to, uint64_t number) {
  *to = (uint8_t)number;
  return TML_LIKELY(number < 0x80) ? to + 1 : tml_store_uleb(to, number);
}

static inline uint8_t *put_text(uint8_t *to, tml_bytes text) {
  to = put_number(to, text.size);
  if (text.size)
    memcpy(to, text.data, text.size);
  to[text.size] = 0;
  return to + text.size + 1;
}

static inline uint64_t get_number(const uint8_t **at) {
  uint64_t number = *(*at)++;
  if (TML_LIKELY(number < 0x80))
    return number;
  number &= 0x7f;
  for (unsigned shift = 7; (*at)[-1] & 0x80; shift += 7)
    number |= (uint64_t)(*(*at)++ & 0x7f) << shift;
  return number;
}

static inline tml_bytes get_text(const uint8_t **at) {
  size_t size = (size_t)get_number(at);
  *at += size + 1;
  return tml_bytes_of(*at - size - 1, size);
}

static bool is_text(tml_arg_type type) {
  return type >= TML_ARG_STRING;
}

static uint8_t *put_details(uint8_t *to, const tml_stored *stored) {
  const tml_event *event = &stored->event;
  const tml_scheduling *scheduling = &event->scheduling;
  if (event->kind <= TML_EVENT_ASYNC) {
    to = put_number(put_number(to, (uint64_t)event->duration), event->end_stack);
    return put_number(to, stored->end_ordinal);
  }
  if (event->kind == TML_EVENT_FLOW) {
    to = put_number(put_number(to, stored->parent), stored->previous);
    return put_number(put_number(to, tml_zigzag(stored->parent_rank)), (uint64_t)event->delay);
  }
  if (event->kind == TML_EVENT_SAMPLE)
    return put_number(put_number(to, event->weight), event->cpu);
  if (!tml_is_scheduling(event->kind))
    return to;
  to = put_number(put_number(put_number(to, event->pid), event->tid), event->cpu);
  to = put_number(put_number(to, scheduling->outgoing_tid), scheduling->outgoing_state);
  to = put_number(to, tml_zigzag(scheduling->priority));
  return put_number(to, tml_zigzag(scheduling->outgoing_priority));
}

static void get_details(const uint8_t **at, tml_stored *stored) {
  tml_event *event = &stored->event;
  if (event->kind <= TML_EVENT_ASYNC) {
    event->duration = (int64_t)get_number(at);
    event->end_stack = (uint32_t)get_number(at);
    stored->end_ordinal = get_number(at);
  } else if (event->kind == TML_EVENT_FLOW) {
    stored->parent = get_number(at);
    stored->previous = get_number(at);
    stored->parent_rank = tml_unzigzag(get_number(at));
    event->delay = (int64_t)get_number(at);
  } else if (event->kind == TML_EVENT_SAMPLE) {
    event->weight = get_number(at);
    event->cpu = (uint32_t)get_number(at);
  } else if (tml_is_scheduling(event->kind)) {
    event->pid = get_number(at);
    event->tid = get_number(at);
    event->cpu = (uint32_t)get_number(at);
    event->scheduling.outgoing_tid = get_number(at);
    event->scheduling.outgoing_state = (tml_thread_state)get_number(at);
    event->scheduling.priority = (int32_t)tml_unzigzag(get_number(at));
    event->scheduling.outgoing_priority = (int32_t)tml_unzigzag(get_number(at));
  }
}

static void pack_arg(tml_sink *out, const tml_arg *arg) {
  size_t texts = arg->name.size + (is_text(arg->type) ? arg->as.text.size : 0);
  uint8_t *to = tml_sink_room(out, texts + (size_t)NUMBERS_PER_ARG * TML_MAX_ULEB);
  if (!to)
    return;
  to = put_number(put_text(to, arg->name), arg->type);
  to = is_text(arg->type) ? put_text(to, arg->as.text) : put_number(to, arg->as.number);
  out->size = (size_t)(to - out->data);
}

void tml_stored_pack_args(tml_sink *out, const tml_stored *stored) {
  const tml_event *event = &stored->event;
  if (!event->args)
    tml_put(out, stored->packed_args);
  for (size_t i = 0; event->args && i < event->arg_count; i++)
    pack_arg(out, &event->args[i]);
}

void tml_stored_pack(tml_sink *out, const tml_stored *stored, int64_t rank) {
  const tml_event *event = &stored->event;
  uint8_t *to = tml_sink_room(out, event->category.size + event->name.size +
                                       (size_t)MOST_NUMBERS * TML_MAX_ULEB);
  if (!to)
    return;
  *to++ = (uint8_t)(event->kind | event->scope << 4 | event->phase << 6);
  to = put_number(put_number(to, event->flags), stored->notes);
  to = put_number(put_number(to, stored->thread), stored->ordinal);
  to = put_number(put_number(to, tml_zigzag(event->start - rank)), event->id);
  to = put_text(put_text(put_number(to, event->stack), event->category), event->name);
  to = put_number(put_details(to, stored), event->arg_count);
  out->size = (size_t)(to - out->data);
  if (event->arg_count)
    tml_stored_pack_args(out, stored);
}

void tml_stored_unpack(const tml_sorted *record, tml_stored *stored) {
  static const tml_stored empty;
  const uint8_t *at = record->bytes.data;
  tml_event *event = &stored->event;
  unsigned first = *at++;
  *stored = empty;
  event->kind = (tml_event_kind)(first & 15);
  event->scope = (tml_scope)(first >> 4 & 3);
  event->phase = (tml_flow_phase)(first >> 6);
  event->flags = (unsigned)get_number(&at);
  stored->notes = (unsigned)get_number(&at);
  stored->thread = (uint32_t)get_number(&at);
  stored->ordinal = get_number(&at);
  event->start = record->rank + tml_unzigzag(get_number(&at));
  event->id = get_number(&at);
  event->stack = (uint32_t)get_number(&at);
  event->category = get_text(&at);
  event->name = get_text(&at);
  get_details(&at, stored);
  event->arg_count = (size_t)get_number(&at);
  stored->packed_args = tml_bytes_of(at, (size_t)(record->bytes.data + record->bytes.size - at));
}

bool tml_stored_unpack_args(tml_stored *stored, tml_arg_room *room, size_t kept) {
  size_t count = stored->event.arg_count;
  if (!count)
    return true;
  if (!TML_RESERVE(room->args, room->capacity, kept + count))
    return false;
  const uint8_t *at = stored->packed_args.data;
  for (tml_arg *arg = room->args + kept; arg < room->args + kept + count; arg++) {
    arg->name = get_text(&at);
    arg->type = (tml_arg_type)get_number(&at);
    if (is_text(arg->type))
      arg->as.text = get_text(&at);
    else
      arg->as.number = get_number(&at);
  }
  stored->event.args = room->args + kept;
  return true;
}
