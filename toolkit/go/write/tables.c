/* The strings and stacks of events, as ids. */
#include "toolkit/go/write/tables.h"

#include <inttypes.h>

static tml_status check_text(tml_string string, tml_error *error) {
  if (TML_LIKELY(string.text.size <= TML_GO_WRITER_MAX_STRING))
    return TML_OK;
  return tml_fail(error, TML_INVALID, 0, "a string of %zu bytes is above Go's limit of %d",
                  string.text.size, TML_GO_WRITER_MAX_STRING);
}

static tml_status check_calls(const tml_calls *calls, tml_error *error) {
  if (calls->count > TML_GO_WRITER_MAX_FRAMES)
    return tml_fail(error, TML_INVALID, 0,
                    "a stack of %" PRIu32 " frames is above Go's limit of %d", calls->count,
                    TML_GO_WRITER_MAX_FRAMES);
  for (size_t i = 0; i < calls->count; i++)
    if (check_text(calls->frames[i].function, error) != TML_OK ||
        check_text(calls->frames[i].file, error) != TML_OK)
      return TML_INVALID;
  return TML_OK;
}

tml_status tml_go_check_reference(const tml_reference *reference, tml_error *error) {
  return reference->stack ? check_calls(reference->stack, error)
                          : check_text(*reference->string, error);
}

tml_status tml_go_look_up_string(tml_go_interned *tables, const tml_string *string, uint32_t *id,
                                 tml_error *error) {
  *id = 0;
  if (!string->text.size)
    return TML_OK;
  if (check_text(*string, error) != TML_OK)
    return TML_INVALID;
  if (tml_strings_intern(&tables->strings, string->text, id) != TML_OK)
    return tml_fail_no_memory(error);
  tables->string_aliases[string->id % TML_GO_ALIASES] = (tml_go_alias){string->id, *id};
  return TML_OK;
}

static bool is_interned_as(const tml_go_interned *tables, const tml_calls *calls, uint32_t id) {
  tml_stack stack = tml_stacks_get(&tables->stacks, id);
  if (stack.count != calls->count)
    return false;
  for (size_t i = 0; i < stack.count; i++) {
    const tml_frame *frame = &stack.frames[i];
    const tml_call *call = &calls->frames[i];
    if (frame->pc != call->pc || frame->line != call->line ||
        !tml_bytes_equal(tml_strings_get(&tables->strings, frame->function), call->function.text) ||
        !tml_bytes_equal(tml_strings_get(&tables->strings, frame->file), call->file.text))
      return false;
  }
  return true;
}

static bool add_calls(tml_go_interned *tables, const tml_calls *calls, uint32_t *id) {
  tml_frame frames[TML_GO_WRITER_MAX_FRAMES];
  for (size_t i = 0; i < calls->count; i++) {
    const tml_call *call = &calls->frames[i];
    frames[i] = (tml_frame){.pc = call->pc, .line = call->line};
    if (tml_strings_intern(&tables->strings, call->function.text, &frames[i].function) != TML_OK ||
        tml_strings_intern(&tables->strings, call->file.text, &frames[i].file) != TML_OK)
      return false;
  }
  return tml_stacks_intern(&tables->stacks, (tml_stack){frames, calls->count}, id) == TML_OK;
}

tml_status tml_go_look_up_calls(tml_go_interned *tables, const tml_calls *calls, uint32_t *id,
                                tml_error *error) {
  tml_go_alias *alias = &tables->stack_aliases[calls->id % TML_GO_ALIASES];
  *id = calls->count ? alias->ours : 0;
  if (!calls->count || is_interned_as(tables, calls, *id))
    return TML_OK;
  if (check_calls(calls, error) != TML_OK)
    return TML_INVALID;
  if (!add_calls(tables, calls, id))
    return tml_fail_no_memory(error);
  *alias = (tml_go_alias){calls->id, *id};
  return TML_OK;
}

tml_calls tml_go_recall_calls(const tml_go_interned *tables, uint32_t id,
                              tml_call frames[TML_GO_WRITER_MAX_FRAMES]) {
  tml_stack stack = tml_stacks_get(&tables->stacks, id);
  for (size_t i = 0; i < stack.count; i++) {
    const tml_frame *frame = &stack.frames[i];
    frames[i] =
        (tml_call){frame->pc, tml_string_of(tml_strings_get(&tables->strings, frame->function)),
                   tml_string_of(tml_strings_get(&tables->strings, frame->file)), frame->line};
  }
  return (tml_calls){frames, (uint32_t)stack.count, 0};
}

tml_status tml_go_intern_references(tml_go_interned *tables, tml_go_lowered *lowered,
                                    tml_error *error) {
  for (size_t i = 0; i < lowered->reference_count; i++) {
    const tml_reference *reference = &lowered->references[i];
    uint32_t id;
    tml_status status = reference->stack
                            ? tml_go_intern_calls(tables, reference->stack, &id, error)
                            : tml_go_intern_string(tables, reference->string, &id, error);
    if (status != TML_OK)
      return status;
    tml_set(lowered, reference->slot, id);
  }
  return TML_OK;
}

void tml_go_interned_forget_aliases(tml_go_interned *tables) {
  memset(tables->string_aliases, 0, sizeof tables->string_aliases);
  memset(tables->stack_aliases, 0, sizeof tables->stack_aliases);
}

void tml_go_interned_clear(tml_go_interned *tables) {
  tml_go_interned_forget_aliases(tables);
  tml_strings_clear(&tables->strings);
  tml_stacks_clear(&tables->stacks);
}

void tml_go_interned_free(tml_go_interned *tables) {
  tml_strings_free(&tables->strings);
  tml_stacks_free(&tables->stacks);
}
