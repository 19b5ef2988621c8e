/* Measuring spans as they are written. */
#include "runtime/text/spans.h"

#if __STDC_HOSTED__
#include "runtime/packet.h"

tml_status tml_span_sink(tml_span_writer *writer, const tml_layout *layout, tml_sink **sink,
                         tml_error *error) {
  *sink = layout->span.size ? &writer->opener : writer->opener.size ? &writer->body : writer->out;
  if (layout->outer || writer->opener.size || !writer->format->has_spans)
    return TML_OK;
  tml_fail(error, TML_INVALID, 0, "it is outside any %s",
           writer->format->has_packets ? "packet" : "batch");
  error->record = layout->name;
  return TML_INVALID;
}

static tml_status close_packet(tml_span_writer *writer, tml_error *error) {
  tml_sink *opener = &writer->opener, *body = &writer->body;
  if (opener->size + body->size > TML_MAX_PACKET)
    return tml_fail(error, TML_INVALID, 0, "the packet is larger than the limit of 256 MiB");
  tml_packet_set_size(writer->format, writer->params, opener->data, opener->size,
                      (uint32_t)body->size);
  tml_put(writer->out, tml_sink_bytes(opener));
  tml_put(writer->out, tml_sink_bytes(body));
  opener->size = body->size = 0;
  return TML_OK;
}

/* Writes the opener with the size of the body. If that has passed its limit, the span must split.
 */
tml_status tml_span_close(tml_span_writer *writer, tml_error *error) {
  if (tml_sink_check(&writer->opener, error) != TML_OK ||
      tml_sink_check(&writer->body, error) != TML_OK)
    return error->status;
  if (!writer->opener.size)
    return TML_OK;
  if (writer->format->has_packets)
    return close_packet(writer, error);
  const tml_type *type = writer->format->file;
  tml_any opener;
  tml_reader in = tml_reader_of(tml_sink_bytes(&writer->opener));
  if (type->decode(&in, writer->params, &opener) != TML_OK)
    return tml_fail_with(error, &in.fault, 0);
  const tml_layout *layout = tml_layout_of(type, &opener);
  tml_bytes body = tml_sink_bytes(&writer->body);
  tml_set(&opener, layout->span, body.size);
  tml_status status = tml_get(&opener, layout->span) == body.size
                          ? tml_put_record(writer->out, type, writer->params, &opener, error)
                          : TML_INVALID;
  if (status == TML_OK)
    tml_put(writer->out, body);
  else if (status == TML_INVALID && writer->split)
    status = writer->split(writer->out, writer->params, &opener, body, error);
  if (status == TML_INVALID) {
    tml_fail(error, status, 0, "its records take %zu bytes, which is more than one batch holds",
             body.size);
    error->record = layout->name;
  }
  writer->opener.size = writer->body.size = 0;
  return status;
}

void tml_span_writer_free(tml_span_writer *writer) {
  tml_sink_free(&writer->opener);
  tml_sink_free(&writer->body);
}
#endif
