/* The strings and stacks of events, as ids. */
#include "toolkit/go/write_tables.h"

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

tml_status tml_go_intern_calls(tml_go_interned *tables, const tml_calls *calls, uint32_t *id) {
  uint32_t *guess = &tables->guesses[calls->id % TML_COUNT(tables->guesses)];
  *id = calls->count ? *guess : 0;
  if (!calls->count || is_interned_as(tables, calls, *id))
    return TML_OK;

  tml_frame frames[TML_GO_WRITER_MAX_FRAMES];
  for (size_t i = 0; i < calls->count; i++) {
    const tml_call *call = &calls->frames[i];
    frames[i] = (tml_frame){.pc = call->pc, .line = call->line};
    if (tml_strings_intern(&tables->strings, call->function.text, &frames[i].function) != TML_OK ||
        tml_strings_intern(&tables->strings, call->file.text, &frames[i].file) != TML_OK)
      return TML_NO_MEMORY;
  }
  tml_status status = tml_stacks_intern(&tables->stacks, (tml_stack){frames, calls->count}, id);
  *guess = *id;
  return status;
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

tml_status tml_go_intern_references(tml_go_interned *tables, tml_go_lowered *lowered) {
  for (size_t i = 0; i < lowered->reference_count; i++) {
    const tml_reference *reference = &lowered->references[i];
    uint32_t id;
    tml_status status = reference->stack
                            ? tml_go_intern_calls(tables, reference->stack, &id)
                            : tml_strings_intern(&tables->strings, reference->string->text, &id);
    if (status != TML_OK)
      return status;
    tml_set(lowered, reference->slot, id);
  }
  return TML_OK;
}

void tml_go_interned_clear(tml_go_interned *tables) {
  tml_strings_clear(&tables->strings);
  tml_stacks_clear(&tables->stacks);
}

void tml_go_interned_free(tml_go_interned *tables) {
  tml_strings_free(&tables->strings);
  tml_stacks_free(&tables->stacks);
}
