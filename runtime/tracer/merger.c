/* Packets are sorted by the time of their first record, and each is opened when that time comes.
 * The open ones form a heap, by the time of their next record. */
#include "runtime/tracer/merger.h"

#if __STDC_HOSTED__
#include "runtime/packet.h"

#include <stdlib.h>

typedef struct held_packet {
  size_t at, size; /* Among the bytes that are held. */
  uint64_t offset; /* In the input. */
  uint64_t time;   /* Of its next record. */
  uint32_t stream, sequence, dropped;
  tml_source *source; /* While it is open: one block, with the reader and the record after it. */
} held_packet;

typedef struct tml_merger_state {
  const tml_format *format;
  const tml_packet_reading *reading;
  uint32_t assumed_version;
  tml_sink bytes;
  held_packet *packets;
  size_t count, capacity;
  size_t opened, heap_size; /* The heap takes the places of packets that were opened. */
  bool is_first_given;      /* The caller has the record of the heap's first packet. */
  tml_error failure;        /* The first. */
} tml_merger_state;

static void keep_failure(tml_merger_state *state, tml_status status, const tml_error *error) {
  if (status != TML_OK && status != TML_END && state->failure.status == TML_OK)
    state->failure = *error;
}

static tml_resolver *reader_of(const held_packet *packet) {
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a closed packet has left the heap. */
  return (tml_resolver *)(void *)(packet->source + 1);
}

static void *record_of(const tml_merger_state *state, const held_packet *packet) {
  return (uint8_t *)reader_of(packet) + state->reading->reader_size;
}

static void close_packet(held_packet *packet) {
  if (packet->source)
    tml_resolver_close(reader_of(packet));
  free(packet->source);
  packet->source = NULL;
}

/* False, with the packet closed, if it has no more. */
static bool read_record(tml_merger_state *state, held_packet *packet) {
  tml_error error;
  tml_status status = state->reading->next(reader_of(packet), record_of(state, packet), &error);
  keep_failure(state, status, &error);
  if (status != TML_OK)
    close_packet(packet);
  else if (state->reading->time.size)
    packet->time = tml_get(record_of(state, packet), state->reading->time);
  return status == TML_OK;
}

/* Reads its first record too. */
static bool open_packet(tml_merger_state *state, held_packet *packet) {
  tml_error error;
  packet->source = (tml_source *)calloc(1, sizeof(tml_source) + state->reading->reader_size +
                                               state->reading->resolved_size);
  if (!packet->source) {
    keep_failure(state, tml_fail_no_memory(&error), &error);
    return false;
  }
  *packet->source = tml_source_of_bytes(tml_bytes_of(state->bytes.data + packet->at, packet->size));
  packet->source->end_offset += packet->offset;
  /* A failure sticks, and is met again at once. */
  tml_resolver_open(reader_of(packet), state->format, packet->source, state->assumed_version,
                    &error);
  return read_record(state, packet);
}

static bool add_packet(tml_merger_state *state, const tml_file *file, const void *record) {
  if (!TML_RESERVE(state->packets, state->capacity, state->count + 1))
    return false;
  const tml_field *fields = tml_layout_of(file->format->file, record)->fields;
  held_packet *packet = &state->packets[state->count++];
  memset(packet, 0, sizeof *packet);
  packet->at = state->bytes.size;
  packet->offset = tml_source_offset(file->source) - file->wire.size;
  packet->stream = (uint32_t)tml_get(record, fields[TML_PACKET_STREAM].slot);
  packet->sequence = (uint32_t)tml_get(record, fields[TML_PACKET_SEQUENCE].slot);
  packet->dropped = (uint32_t)tml_get(record, fields[TML_PACKET_DROPPED].slot);
  return true;
}

/* The first record starts a packet. Stops at damage, but a packet
 * that is only cut short keeps its whole records. */
static bool hold_packets(tml_merger_state *state, tml_file *file) {
  tml_any record;
  tml_error error;
  tml_status status;
  while ((status = tml_file_next(file, &record, &error)) == TML_OK) {
    if ((!state->count || tml_is_packet(file->format, &record)) &&
        !add_packet(state, file, &record))
      return false;
    tml_put(&state->bytes, file->wire);
    state->packets[state->count - 1].size += file->wire.size;
  }
  keep_failure(state, status, &error);
  if (status == TML_INVALID && state->count && tml_source_offset(file->source) < file->span_end)
    state->count--;
  return !state->bytes.failure;
}

static int compare_packets(const void *one, const void *other) {
  const held_packet *a = (const held_packet *)one, *b = (const held_packet *)other;
  if (a->time != b->time)
    return a->time < b->time ? -1 : 1;
  if (a->stream != b->stream)
    return a->stream < b->stream ? -1 : 1;
  if (a->sequence != b->sequence)
    return a->sequence < b->sequence ? -1 : 1;
  return (a->at > b->at) - (a->at < b->at);
}

static void sort_packets(tml_merger_state *state) {
  if (state->count)
    qsort(state->packets, state->count, sizeof *state->packets, compare_packets);
}

/* No packet has a time yet, so they sort by stream and sequence. */
static void count_losses(tml_merger *merger) {
  tml_merger_state *state = merger->state;
  sort_packets(state);
  for (size_t i = 0; i < state->count; i++) {
    const held_packet *packet = &state->packets[i];
    if (i + 1 == state->count || packet[1].stream != packet->stream)
      merger->dropped += packet->dropped;
    else if (packet[1].sequence > packet->sequence)
      merger->missing_packets += packet[1].sequence - packet->sequence - 1;
  }
}

tml_status tml_merger_open(tml_merger *merger, const tml_format *format,
                           const tml_packet_reading *reading, tml_source *source,
                           uint32_t assumed_version, tml_error *error) {
  memset(merger, 0, sizeof *merger);
  tml_file file;
  tml_status status = tml_file_open(&file, format, source, assumed_version, error);
  if (status != TML_OK)
    return status;
  tml_merger_state *state = merger->state = (tml_merger_state *)calloc(1, sizeof *state);
  if (!state)
    return tml_fail_no_memory(error);
  state->format = format;
  state->reading = reading;
  state->assumed_version = assumed_version;
  if (!hold_packets(state, &file)) {
    tml_merger_close(merger);
    return tml_fail_no_memory(error);
  }
  count_losses(merger);
  for (size_t i = 0; i < state->count; i++)
    if (open_packet(state, &state->packets[i]))
      close_packet(&state->packets[i]);
  sort_packets(state);
  return TML_OK;
}

/* Puts `packet` into the heap, which has a hole at `at`: its first place, or its last. */
static void settle(tml_merger_state *state, size_t at, held_packet packet) {
  held_packet *heap = state->packets;
  for (; at && compare_packets(&packet, &heap[(at - 1) / 2]) < 0; at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  for (size_t child; (child = 2 * at + 1) < state->heap_size; at = child) {
    child += child + 1 < state->heap_size && compare_packets(&heap[child + 1], &heap[child]) < 0;
    if (compare_packets(&packet, &heap[child]) < 0)
      break;
    heap[at] = heap[child];
  }
  heap[at] = packet;
}

tml_status tml_merger_next(tml_merger *merger, void *resolved, tml_error *error) {
  tml_merger_state *state = merger->state;
  if (!state)
    return TML_END;
  held_packet *heap = state->packets;
  if (state->is_first_given && read_record(state, heap))
    settle(state, 0, heap[0]);
  else if (state->is_first_given && --state->heap_size)
    settle(state, 0, heap[state->heap_size]);
  while (state->opened < state->count &&
         (!state->heap_size || compare_packets(&state->packets[state->opened], heap) < 0)) {
    held_packet packet = state->packets[state->opened++];
    if (open_packet(state, &packet))
      settle(state, state->heap_size++, packet);
  }
  state->is_first_given = state->heap_size != 0;
  if (state->is_first_given) {
    memcpy(resolved, record_of(state, heap), state->reading->resolved_size);
    return TML_OK;
  }
  if (state->failure.status == TML_OK)
    return TML_END;
  *error = state->failure;
  return error->status;
}

void tml_merger_close(tml_merger *merger) {
  tml_merger_state *state = merger->state;
  if (!state)
    return;
  for (size_t i = 0; i < state->heap_size; i++)
    close_packet(&state->packets[i]);
  tml_sink_free(&state->bytes);
  free(state->packets);
  free(state);
  merger->state = NULL;
}
#endif
