#include "tests/packets/rig.h"

bool take_packet(void *any_rig, tml_bytes packet) {
  rig *r = any_rig;
  if (r->refuses || r->count == TML_COUNT(r->ends))
    return false;
  tml_put(&r->taken, packet);
  r->ends[r->count++] = r->taken.size;
  return true;
}

tml_server_tracer *open_rig(rig *r, size_t buffer_size, uint32_t stream,
                            tml_tracer_options options) {
  memset(r, 0, sizeof *r);
  memset(r->buffer, 0xaa, sizeof r->buffer);
  tml_tracer_setup setup = {.buffer = r->buffer + 1,
                            .buffer_size = buffer_size,
                            .flush = options.slot_size ? NULL : take_packet,
                            .context = r,
                            .table_memory = r->tables,
                            .table_memory_size = sizeof r->tables,
                            .stream = stream};
  ck_assert_int_eq(tml_server_tracer_open_with(&r->tracer, &setup, &options), TML_OK);
  return &r->tracer;
}

tml_bytes close_rig(rig *r, tml_status first_failure) {
  ck_assert_int_eq(tml_server_tracer_close(&r->tracer), first_failure);
  return keep_sink(&r->taken);
}

static tml_bytes route_of(uint32_t id) {
  static const char *const routes[] = {"/", "/cart", "/search/by/name", "/pay", "/help"};
  return tml_text(routes[id / 3 % TML_COUNT(routes)]);
}

tml_status emit_request(tml_server_tracer *tracer, uint32_t id) {
  return tml_server_emit_request(tracer, UINT64_C(10) * id, route_of(id), id);
}

requests read_requests(tml_bytes trace) {
  tml_source source = tml_source_of_bytes(trace);
  tml_server_reader reader;
  tml_server_resolved got;
  tml_error error;
  ASSERT_OK(tml_server_reader_open(&reader, &source, 0, &error), &error);
  requests found = {.dropped = reader.base.dropped, .missing_packets = reader.base.missing_packets};
  while ((found.status = tml_server_reader_next(&reader, &got, &error)) == TML_OK) {
    if (got.which != TML_SERVER_REQUEST)
      continue;
    uint32_t id = got.request.id;
    if (got.time != UINT64_C(10) * id || !tml_bytes_equal(got.request.route, route_of(id)) ||
        (found.count && id <= found.last))
      ck_abort_msg("request %u is wrong, or out of order", id);
    found.first = found.count++ ? found.first : id;
    found.last = id;
  }
  tml_server_reader_close(&reader);
  return found;
}
