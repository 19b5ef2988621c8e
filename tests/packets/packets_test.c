/* Packets, against bytes worked out from their reference page, and in any order. */
#include "tests/packets/rig.h"

#include <errno.h>

static const tml_tracer_options plain;

static tml_bytes packet_of(const rig *r, tml_bytes all, size_t i) {
  size_t start = i ? r->ends[i - 1] : 0;
  return tml_bytes_of(all.data + start, r->ends[i] - start);
}

TEST(each_packet_has_its_header_its_time_and_its_entries) {
  rig r;
  tml_server_tracer *tracer = open_rig(&r, 1000, 0x0102, plain);
  tml_server_emit_request(tracer, 300, TML_TEXT("/a"), 7);
  tml_server_emit_request(tracer, 301, TML_TEXT("/a"), 8);
  ck_assert_int_eq(tml_server_tracer_flush(tracer), TML_OK);
  ck_assert_int_eq(tml_server_tracer_flush(tracer), TML_OK);
  tml_server_emit_request(tracer, 512, TML_TEXT("/a"), 9);
  ASSERT_BYTES(close_rig(&r, TML_OK),
               TML_TEXT("SRVR\1\23\0\0\0\2\1\0\0\0\0\0\0\0\0\0\0\54\1\0\0\0\0\0\0"
                        "\1\1\2/a\2\0\1\7\0\0\0\2\1\1\10\0\0\0"
                        "SRVR\1\14\0\0\0\2\1\0\0\1\0\0\0\0\0\0\0\0\2\0\0\0\0\0\0"
                        "\1\1\2/a\2\0\1\11\0\0\0"));
}

LOOP_TEST(shuffled_packets_of_three_streams_read_in_the_order_of_time, 4) {
  static rig rigs[3];
  tml_bytes packets[3 * TML_COUNT(rigs->ends)];
  size_t count = 0;
  uint64_t seed = (uint64_t)_i + 1;
  for (uint32_t i = 0; i < 3; i++)
    open_rig(&rigs[i], 60 + next_random(&seed) % 200, i, plain);
  for (uint32_t id = 0; id < 1500; id++)
    emit_request(&rigs[next_random(&seed) % 3].tracer, id);
  for (rig *r = rigs; r < rigs + 3; r++) {
    tml_bytes all = close_rig(r, TML_OK);
    for (size_t i = 0; i < r->count; i++)
      packets[count++] = packet_of(r, all, i);
  }
  tml_sink trace = {0};
  for (; count; count--) {
    tml_bytes *chosen = &packets[next_random(&seed) % count];
    tml_put(&trace, tml_bytes_of("\0\0\0", next_random(&seed) % 4));
    tml_put(&trace, *chosen);
    *chosen = packets[count - 1];
  }
  requests found = read_requests(keep_sink(&trace));
  ck_assert_int_eq(found.status, TML_END);
  ck_assert_uint_eq(found.count, 1500);
  ck_assert_uint_eq(found.dropped + found.missing_packets, 0);
}

TEST(any_packet_reads_alone_and_gaps_are_counted) {
  rig r;
  tml_server_tracer *tracer = open_rig(&r, 100, 1, plain);
  for (uint32_t id = 0; id < 200; id++)
    emit_request(tracer, id);
  tml_bytes all = close_rig(&r, TML_OK);
  uint32_t count = 0;
  for (size_t i = 0; i < r.count; i++)
    count += read_requests(packet_of(&r, all, i)).count;
  ck_assert_uint_eq(count, 200);
  tml_sink trace = {0};
  tml_put(&trace, packet_of(&r, all, 7));
  tml_put(&trace, packet_of(&r, all, 2));
  ck_assert_uint_eq(read_requests(keep_sink(&trace)).missing_packets, 4);
}

TEST(the_trace_says_how_many_records_were_dropped) {
  static const uint8_t long_text[200];
  rig r;
  tml_server_tracer *tracer = open_rig(&r, 100, 1, plain);
  uint64_t seed = 1;
  for (uint32_t id = 0; id < 500; id++) {
    r.refuses = next_random(&seed) % 2;
    emit_request(tracer, id);
  }
  r.refuses = false;
  ck_assert_int_eq(tml_server_emit_log(tracer, 9000, tml_bytes_of(long_text, 200)), TML_FULL);
  requests found = read_requests(close_rig(&r, TML_IO));
  ck_assert_uint_gt(found.dropped, 1);
  ck_assert_uint_eq(found.dropped, tracer->base.dropped);
  ck_assert_uint_eq(found.count + found.dropped, 501);
}

TEST(a_trace_cut_anywhere_gives_its_whole_records) {
  rig r;
  tml_server_tracer *tracer = open_rig(&r, 100, 1, plain);
  for (uint32_t id = 0; id < 20; id++)
    emit_request(tracer, id);
  tml_bytes all = close_rig(&r, TML_OK);
  uint32_t before = 0;
  for (size_t size = r.ends[0], packet = 0; size <= all.size; size++) {
    requests found = read_requests(tml_bytes_of(all.data, size));
    bool is_whole = size == r.ends[packet];
    packet += is_whole;
    ck_assert_int_eq(found.status, is_whole ? TML_END : TML_TRUNCATED);
    ck_assert(!before || found.count - before <= 1);
    before = found.count;
  }
  ck_assert_uint_eq(before, 20);
}

TEST(a_setup_that_cannot_work_is_refused) {
  static uint8_t buffer[256], tables[64];
  const struct {
    size_t buffer_size;
    tml_tracer_options options;
    tml_status status;
  } cases[] = {{29, {.slot_size = 0}, TML_FULL},
               {256, {.slot_size = 37}, TML_FULL},
               {256, {.slot_size = 129}, TML_INVALID},
               {256, {.table_sizes = {65}}, TML_NO_MEMORY}};
  for (size_t i = 0; i < TML_COUNT(cases); i++) {
    tml_server_tracer tracer;
    tml_tracer_setup setup = {.buffer = buffer,
                              .buffer_size = cases[i].buffer_size,
                              .table_memory = tables,
                              .table_memory_size = sizeof tables};
    ck_assert_int_eq(tml_server_tracer_open_with(&tracer, &setup, &cases[i].options),
                     cases[i].status);
    ck_assert_ptr_nonnull(tracer.base.fault.cause);
    ck_assert_int_eq(emit_request(&tracer, 1), TML_INVALID);
    ck_assert_int_eq(tml_server_tracer_close(&tracer), cases[i].status);
  }
}

TEST(a_topic_that_is_off_evaluates_nothing_and_drops_nothing) {
  rig r;
  tml_server_tracer *tracer = open_rig(&r, 1000, 1, plain);
  uint32_t calls = 0;
  tml_server_tracer_set_topics(tracer, TML_SERVER_TOPIC_LOG);
  ck_assert_int_eq(tml_server_emit_allocate(tracer, 1, ++calls, 2, 3), TML_OK);
  ck_assert_uint_eq(calls, 0);
  tml_server_tracer_set_topics(tracer, TML_SERVER_TOPIC_MEMORY);
  tml_server_emit_log(tracer, 2, TML_TEXT("off"));
  tml_server_emit_allocate(tracer, 3, ++calls, 2, 3);
  tml_server_emit_reply(tracer, 4, 5);
  ASSERT_BYTES(close_rig(&r, TML_OK),
               TML_TEXT("SRVR\1\26\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"
                        "\4\0\1\0\0\0\2\0\0\0\3\0\0\0\0\0\0\0\3\1\5\0"));
}

TEST(a_shared_file_numbers_streams_and_reports_a_full_disk) {
  ck_assert_ptr_null(tml_shared_file_open(scratch("no/folder")));
  ck_assert_int_eq(errno, ENOENT);
  tml_shared_file *file = tml_shared_file_open("/dev/full");
  tml_tracer_setup setups[] = {{.stream = 0}, {.stream = 9}, {.stream = 0}};
  for (size_t i = 0; i < TML_COUNT(setups); i++)
    tml_shared_file_join(file, &setups[i]);
  ck_assert(setups[0].stream == 1 && setups[1].stream == 9 && setups[2].stream == 2);
  ck_assert(!setups->flush(setups->context, TML_TEXT("packet")));
  ck_assert(!tml_shared_file_close(file));
  ck_assert_int_eq(errno, ENOSPC);
}
