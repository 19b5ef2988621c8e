/* What decodes must encode to the same bytes: directly, through text, and in a run. */
#include "runtime/testing/laws.h"

#include "runtime/text.h"

#include <stdlib.h>

void *tml_exact_block(size_t size) {
  void *block = malloc(size ? size : 1);
  if (!block)
    abort();
  return block;
}

static bool encodes_as(const tml_type *type, const void *params, const void *record,
                       tml_bytes wire) {
  tml_writer out = tml_writer_of(tml_exact_block(wire.size), wire.size);
  bool is_same =
      type->encode(&out, params, record) == TML_OK && tml_bytes_equal(tml_written(&out), wire);
  free(out.data);
  return is_same;
}

static bool text_encodes_as(const tml_type *type, const void *params, const void *record,
                            tml_bytes wire) {
  tml_sink text = {0};
  tml_print(&text, type, params, record);
  tml_source source = tml_source_of_bytes(tml_sink_bytes(&text));
  tml_parser parser = tml_parser_of(&source);
  tml_any parsed;
  tml_error error;
  bool is_same = tml_parser_next(&parser, &error) == TML_OK &&
                 tml_parser_read(&parser, type, params, &parsed, &error) == TML_OK &&
                 encodes_as(type, params, &parsed, wire);
  tml_parser_free(&parser);
  tml_sink_free(&text);
  return is_same;
}

bool tml_comes_in_runs(const tml_type *type, const void *record) {
  const tml_layout *layout = tml_layout_of(type, record);
  return !layout->outer && !layout->sets_order && !type->takes_all;
}

/* `after` has decoded `record`, the first of `run`, or has failed to. */
static bool is_same_in_a_run(const tml_type *type, const void *params, const void *record,
                             const tml_reader *after, tml_bytes run) {
  tml_reader in = tml_reader_of(run);
  const uint8_t *start = in.at;
  tml_any again;
  memset(&again, 0xa5, type->size);
  size_t size = 0, count = type->decode_many(&in, params, &again, &size, 1);
  bool is_usual = tml_reader_ok(after) && !after->odd && tml_comes_in_runs(type, record);
  if (count != is_usual || !tml_reader_ok(&in) || in.at != start + size ||
      tml_left(&in) != run.size - size)
    return false;
  return !count || (in.at == after->at && !tml_get_bytes(&again, type->verbatim).size &&
                    tml_equal(type, params, &again, record));
}

/* An odd spelling may hold a value that the usual one cannot: a varint that overran its padding.
 * Text refuses that value, as the encoder does. */
static const char *broken_law_of_odd_spelling(const tml_type *type, const void *params,
                                              tml_any *record, tml_bytes wire) {
  bool has_text = text_encodes_as(type, params, record, wire);
  tml_set_bytes(record, type->verbatim, tml_bytes_of(NULL, 0));
  if (encodes_as(type, params, record, wire))
    return "only an odd spelling is kept verbatim";
  tml_sink usual = {0};
  tml_error error;
  bool has_usual_spelling = tml_put_record(&usual, type, params, record, &error) == TML_OK;
  tml_sink_free(&usual);
  return has_text || !has_usual_spelling ? NULL : "its text gives the same bytes";
}

/* A fault in an item of a list names that item, if it is a record. */
static bool may_name(const tml_layout *layout, const char *name) {
  for (size_t i = 0; i < layout->field_count; i++)
    if (layout->fields[i].item && name)
      return true;
  return name == layout->name;
}

const char *tml_broken_law(const tml_type *type, const tml_any *given, tml_bytes bytes,
                           size_t *size) {
  tml_any record, own_params = *given, *params = &own_params;
  memset(&record, 0xa5, type->size);
  tml_reader in = tml_reader_of(bytes);
  const uint8_t *start = in.at;
  in.odd = true; /* As an earlier record may leave it. */
  tml_status status = type->decode(&in, params, &record);
  *size = 0;
  if (tml_which(type, &record) >= type->layout_count)
    return "a decoder always says which record it took the bytes for";
  if (type->decode_many && !is_same_in_a_run(type, params, &record, &in, bytes))
    return "a run gives exactly the usual records, and the same ones";
  if (status != TML_OK)
    return status == in.fault.status && in.fault.cause &&
                   may_name(tml_layout_of(type, &record), in.fault.record)
               ? NULL
               : "a refusal names its record and its cause";

  tml_bytes wire = tml_bytes_since(&in, start);
  *size = wire.size;
  tml_follow_order(type, params, &record);
  if (!tml_layout_of(type, &record)->name ||
      !tml_holds_for(tml_layout_of(type, &record)->when, params, &record))
    return "a record that the version lacks is refused";
  if (!encodes_as(type, params, &record, wire))
    return "what decodes also encodes, to the same bytes";
  if (in.odd)
    return broken_law_of_odd_spelling(type, params, &record, wire);
  return text_encodes_as(type, params, &record, wire) ? NULL : "its text gives the same bytes";
}

void tml_require_laws(const tml_type *type, const tml_any *params, tml_bytes run) {
  for (size_t size = 1; size && run.size; run = tml_bytes_of(run.data + size, run.size - size)) {
    const char *law = tml_broken_law(type, params, run, &size);
    if (law) {
      fprintf(stderr, "broken: %s\n", law);
      abort();
    }
  }
}
