#include "toolkit/go/redact/tables.h"

#include "toolkit/go/redact/stdlib.h"

#include <stdlib.h>

static tml_bytes text_of(const tml_go_redaction *go, uint64_t id) {
  return tml_strings_get(&go->texts, tml_map_get(&go->text_ids, id) - 1);
}

/* A string keeps its id unless that is taken, so that few records change their size. */
static uint64_t choose_id(tml_go_redaction *go, uint64_t old_id) {
  uint64_t id = old_id;
  while (!id || tml_map_get(&go->taken_ids, id))
    id = ++go->highest_id;
  if (id > go->highest_id && id <= UINT32_MAX)
    go->highest_id = id;
  return id;
}

static unsigned role_of(tml_scrubber *scrubber, tml_holds holds, uint32_t keep) {
  if (keep & TML_DATA_STDLIB && tml_scrubber_would_hide(scrubber, holds))
    return holds == TML_HOLDS_PATH ? TML_GO_STDLIB_FILE : TML_HOLDS_LABEL;
  return tml_scrubber_hides(scrubber, holds, 0) ? holds : TML_HOLDS_LABEL;
}

static uint64_t rename_string(tml_scrubber *scrubber, uint64_t id, tml_holds holds, uint32_t keep) {
  tml_go_redaction *go = scrubber->context;
  unsigned role = role_of(scrubber, holds, keep);
  uint64_t new_id = tml_map_get(&go->new_ids[role], id);
  if (new_id)
    return new_id;
  new_id = choose_id(go, id);
  if (TML_RESERVE(go->uses, go->use_capacity, go->use_count + 1) &&
      tml_map_put(&go->new_ids[role], id, new_id) == TML_OK &&
      tml_map_put(&go->taken_ids, new_id, true) == TML_OK)
    go->uses[go->use_count++] = (tml_go_string_use){id, new_id, role};
  else
    scrubber->has_failed = true;
  return new_id;
}

/* The only lists in a Go trace are of frames. */
static uint32_t spare_stdlib(tml_scrubber *scrubber, const tml_type *type, void *frame) {
  (void)type;
  const tml_go_redaction *go = scrubber->context;
  if (!tml_go_is_stdlib_function(text_of(go, tml_get(frame, go->function_slot))) ||
      !tml_go_stdlib_file(text_of(go, tml_get(frame, go->file_slot))).size)
    return 0;
  scrubber->redactor->remaining |= TML_DATA_STDLIB;
  return TML_DATA_STDLIB;
}

tml_status tml_go_redaction_open(tml_go_redaction *go, const tml_format *format,
                                 size_t string_record) {
  tml_scrubber *scrubber = go->scrubber;
  const tml_redaction *redaction = &scrubber->redactor->redaction;
  scrubber->context = go;
  scrubber->rename = rename_string;
  scrubber->renamed_table = format->file->layouts[string_record].defines;
  scrubber->see_item = redaction->keep & TML_DATA_STDLIB ? spare_stdlib : NULL;
  for (size_t i = 0; i < format->file->layout_count && i < TML_COUNT(go->is_plain); i++)
    go->is_plain[i] = !tml_scrubber_concerns(scrubber, &format->file->layouts[i]);
  tml_status status = tml_file_open(&go->file, format, tml_input_source(scrubber->input),
                                    redaction->assumed_version, scrubber->error);
  return status == TML_OK ? tml_put_header(scrubber->out, format, go->file.version, scrubber->error)
                          : status;
}

void tml_go_redaction_clear(tml_go_redaction *go) {
  tml_strings_free(&go->texts);
  tml_map_free(&go->text_ids);
  tml_sink_free(&go->stacks);
  for (size_t role = 0; role < TML_COUNT(go->new_ids); role++)
    tml_map_free(&go->new_ids[role]);
  tml_map_free(&go->taken_ids);
  free(go->uses);
  go->uses = NULL;
  go->use_count = go->use_capacity = go->uses_given = go->stack_bytes_given = 0;
  go->highest_id = 0;
  go->lacks_strings = false;
}

tml_status tml_go_redaction_put(tml_go_redaction *go, void *record, tml_sink *out) {
  const tml_type *type = go->file.format->file;
  uint32_t which = tml_which(type, record);
  if (which < TML_COUNT(go->is_plain) && go->is_plain[which] &&
      !tml_get_bytes(record, type->tail).size && !tml_get_bytes(record, type->verbatim).size) {
    tml_put(out, go->file.wire);
    return out->failure ? tml_sink_check(out, go->scrubber->error) : TML_OK;
  }
  tml_status status = tml_scrub(go->scrubber, type, &go->file.params, record);
  return status == TML_OK ? tml_put_record(out, type, &go->file.params, record, go->scrubber->error)
                          : status;
}

tml_status tml_go_redaction_hold_string(tml_go_redaction *go, uint64_t id, tml_bytes text) {
  uint32_t text_id;
  if (tml_strings_intern(&go->texts, text, &text_id) != TML_OK ||
      tml_map_put(&go->text_ids, id, (uint64_t)text_id + 1) != TML_OK)
    return tml_fail_no_memory(go->scrubber->error);
  return TML_OK;
}

tml_status tml_go_redaction_hold_stack(tml_go_redaction *go) {
  tml_put(&go->stacks, go->file.wire);
  return tml_sink_check(&go->stacks, go->scrubber->error);
}

tml_status tml_go_redaction_next_stack(tml_go_redaction *go, void *record) {
  const tml_type *type = go->file.format->file;
  if (go->stack_bytes_given == go->stacks.size)
    return TML_END;
  tml_reader in = tml_reader_of(tml_sink_bytes(&go->stacks));
  in.at += go->stack_bytes_given;
  if (type->decode(&in, &go->file.params, record) != TML_OK)
    return tml_fail_with(go->scrubber->error, &in.fault, 0);
  go->stack_bytes_given = (size_t)(in.at - go->stacks.data);
  return tml_scrub(go->scrubber, type, &go->file.params, record);
}

tml_status tml_go_redaction_next_string(tml_go_redaction *go, uint64_t *id, tml_bytes *text) {
  while (go->uses_given < go->use_count) {
    const tml_go_string_use *use = &go->uses[go->uses_given++];
    if (!tml_map_get(&go->text_ids, use->old_id)) {
      go->lacks_strings = true;
      continue;
    }
    *id = use->new_id;
    *text = text_of(go, use->old_id);
    tml_arena_clear(&go->scrubber->arena);
    if (use->role == TML_GO_STDLIB_FILE)
      *text = tml_go_stdlib_file(*text);
    else if (use->role != TML_HOLDS_LABEL)
      *text = tml_scrubber_text(go->scrubber, (tml_holds)use->role, *text);
    return tml_scrubber_check(go->scrubber);
  }
  return TML_END;
}

tml_status tml_go_redaction_cut_short(const tml_go_redaction *go) {
  return tml_fail(go->scrubber->error, TML_TRUNCATED, tml_source_offset(go->file.source),
                  "the input is truncated: it lacks records that end every trace");
}
