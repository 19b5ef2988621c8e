/* A packet's header stays in the buffer after a flush, and the next packet is made from it.
 * Stores are ordered so that a ring is a valid trace after each of them. */
#include "runtime/tracer/packets.h"

#include "runtime/packet.h"

static const char TOO_SMALL[] = "a packet needs more than # bytes";

static uint8_t *place_of(const tml_tracer_annex *annex, uint8_t *packet, tml_packet_count count) {
  return packet + annex->counts_at + (size_t)4 * count;
}

static uint32_t count_of(const tml_tracer_annex *annex, uint8_t *packet, tml_packet_count count) {
  return (uint32_t)tml_load_le(place_of(annex, packet, count), 4);
}

static void set_count(const tml_tracer_annex *annex, uint8_t *packet, tml_packet_count count,
                      uint64_t value) {
  tml_store_le(place_of(annex, packet, count), value, 4);
}

static size_t packet_capacity(const tml_tracer_annex *annex) {
  size_t size = annex->slot_size ? annex->slot_size - TML_SLOT_PACKET_AT : annex->memory_size;
  return size < TML_MAX_PACKET ? size : TML_MAX_PACKET;
}

static uint8_t *next_in_ring(const tml_tracer_annex *annex, const uint8_t *packet) {
  size_t at = (size_t)(packet - annex->memory) + annex->slot_size;
  return annex->memory + (at < annex->memory_size ? at : (size_t)TML_SLOT_PACKET_AT);
}

void tml_tracer_start_packet(tml_tracer *tracer, const uint64_t *running, size_t count) {
  const tml_tracer_annex *annex = tml_annex_of(tracer);
  uint8_t *last = tracer->out.data, *packet = last;
  bool follows_another = tracer->out.size == 0;
  if (follows_another && annex->slot_size) {
    packet = next_in_ring(annex, last);
    packet[0] = 0; /* The slot now counts as empty. */
    TML_SIGNAL_FENCE();
    memcpy(packet + 1, last + 1, annex->records_at - 1);
  }
  set_count(annex, packet, TML_PACKET_SIZE, 0);
  set_count(annex, packet, TML_PACKET_SEQUENCE,
            count_of(annex, packet, TML_PACKET_SEQUENCE) + follows_another);
  set_count(annex, packet, TML_PACKET_DROPPED, tracer->dropped);
  for (size_t i = 0; i < count; i++)
    tml_store_le(place_of(annex, packet, TML_PACKET_COUNTS) + 8 * i, running[i], 8);
  TML_SIGNAL_FENCE();
  packet[0] = last[0];
  tracer->out.data = packet;
  tracer->out.size = annex->records_at;
  tracer->out.capacity = packet_capacity(annex);
}

/* Drops that no packet has told of yet get a packet without records. */
static void end_packet(tml_tracer *tracer, bool even_if_empty) {
  const tml_tracer_annex *annex = tml_annex_of(tracer);
  tml_writer *out = &tracer->out;
  if (!out->size && tracer->is_open &&
      count_of(annex, out->data, TML_PACKET_DROPPED) != (uint32_t)tracer->dropped)
    tml_tracer_start_packet(tracer, NULL, 0);
  if (out->size > annex->records_at || (out->size && even_if_empty)) {
    set_count(annex, out->data, TML_PACKET_DROPPED, tracer->dropped);
    tml_tracer_publish(tracer);
    if (!tml_tracer_hand_over(tracer) || !(tracer->flush || annex->slot_size))
      return;
    out->size = 0;
    tml_tracer_clear_tables(tracer);
  }
  out->capacity = 0;
}

bool tml_tracer_start_over(tml_tracer *tracer) {
  if (TML_LIKELY(tracer->pending != TML_FULL) || tracer->retried & 1 << TML_FULL)
    return tml_tracer_start_afresh(tracer);
  tracer->retried |= 1 << TML_FULL;
  tracer->pending = TML_OK;
  if (tracer->fault.status == TML_OK)
    memset(&tracer->fault, 0, sizeof tracer->fault);
  end_packet(tracer, false);
  return tml_tracer_ok(tracer);
}

tml_status tml_tracer_start_packets(tml_tracer *tracer, const tml_tracer_setup *setup,
                                    size_t running_count) {
  tml_tracer_annex *annex = tml_annex_of(tracer);
  annex->counts_at = tracer->out.size;
  annex->records_at = annex->counts_at + (size_t)4 * TML_PACKET_COUNTS + 8 * running_count;
  annex->memory = tracer->out.data;
  annex->memory_size = setup->buffer_size;
  annex->end_packet = end_packet;
  if (setup->buffer_size <= annex->records_at)
    return tml_tracer_refuse(tracer, TML_FULL, TOO_SMALL, annex->records_at);
  memset(annex->memory + annex->counts_at, 0, annex->records_at - annex->counts_at);
  set_count(annex, annex->memory, TML_PACKET_STREAM, setup->stream);
  tracer->out.size = annex->records_at;
  tracer->out.capacity = 0;
  tracer->has_packets = true;
  return TML_OK;
}

/* Marks each slot as empty, and moves the header into the first. */
tml_status tml_tracer_start_ring(tml_tracer *tracer, const tml_tracer_options *options) {
  tml_tracer_annex *annex = tml_annex_of(tracer);
  size_t slot_size = options ? options->slot_size : 0;
  if (!slot_size)
    return TML_OK;
  if (slot_size > annex->memory_size / 2 || slot_size > TML_MAX_PACKET)
    return tml_tracer_refuse(tracer, TML_INVALID,
                             "a ring has two slots or more, each of up to # bytes", TML_MAX_PACKET);
  if (slot_size <= TML_SLOT_PACKET_AT + annex->records_at)
    return tml_tracer_refuse(tracer, TML_FULL, TOO_SMALL, TML_SLOT_PACKET_AT + annex->records_at);
  uint8_t *slot = annex->memory, *end = slot + annex->memory_size;
  tracer->out.data = (uint8_t *)memmove(slot + TML_SLOT_PACKET_AT, slot, annex->records_at);
  for (; (size_t)(end - slot) >= slot_size; slot += slot_size) {
    memcpy(slot, TML_SLOT_MARK, TML_SLOT_SIZE_AT);
    tml_store_le(slot + TML_SLOT_SIZE_AT, slot_size, 4);
    if (slot != annex->memory)
      slot[TML_SLOT_PACKET_AT] = 0;
  }
  memset(slot, 0, (size_t)(end - slot));
  annex->memory_size = (size_t)(slot - annex->memory);
  annex->slot_size = slot_size;
  return TML_OK;
}

static bool take_packets(tml_tracer *tracer, tml_flush_hook *take, void *context) {
  const tml_tracer_annex *annex = tml_annex_of(tracer);
  uint8_t *newest = tracer->out.data, *packet = newest;
  do {
    packet = next_in_ring(annex, packet);
    size_t size = annex->records_at + (packet[0] ? count_of(annex, packet, TML_PACKET_SIZE) : 0);
    if (packet[0] && !take(context, tml_bytes_of(packet, size)))
      return false;
  } while (packet != newest);
  return true;
}

/* The tracer counts as busy meanwhile, so that no signal handler overwrites what is being taken. */
bool tml_ring_snapshot(tml_tracer *tracer, tml_flush_hook *take, void *context) {
  if (!tracer->has_packets || !tml_annex_of(tracer)->slot_size)
    return false;
  const tml_tracer_hooks *hooks = &tracer->hooks;
  uintptr_t entered = hooks->enter ? hooks->enter(hooks->context) : 0;
  volatile bool *is_busy = &tracer->is_busy[tracer->is_careful];
  bool was_busy = *is_busy;
  *is_busy = true;
  TML_SIGNAL_FENCE();
  if (!was_busy)
    set_count(tml_annex_of(tracer), tracer->out.data, TML_PACKET_DROPPED, tracer->dropped);
  bool is_taken = take_packets(tracer, take, context);
  TML_SIGNAL_FENCE();
  *is_busy = was_busy;
  if (hooks->leave)
    hooks->leave(hooks->context, entered);
  return is_taken;
}
