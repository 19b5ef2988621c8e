/* A generation's stacks and strings die with it. What must last longer is interned here. */
#include "toolkit/go/import/importer.h"

static uint32_t intern(go_importer *self, tml_strings *table, tml_bytes text) {
  uint32_t id = 0;
  tml_go_import_check(self, !text.size || tml_strings_intern(table, text, &id) == TML_OK);
  return id;
}

uint32_t tml_go_import_symbol(go_importer *self, tml_bytes text) {
  return intern(self, &self->consumer->symbols->strings, text);
}

uint32_t tml_go_import_word(go_importer *self, tml_bytes text) {
  return intern(self, &self->words, text);
}

static uint32_t intern_stack(go_importer *self, tml_calls stack) {
  if (!tml_go_import_check(self, TML_RESERVE(self->frames, self->frame_capacity, stack.count)))
    return 0;
  for (uint32_t i = 0; i < stack.count; i++) {
    const tml_call *call = &stack.frames[i];
    self->frames[i] = (tml_frame){call->pc, tml_go_import_symbol(self, call->function.text),
                                  tml_go_import_symbol(self, call->file.text), call->line};
  }
  uint32_t id = 0;
  tml_go_import_check(self,
                      tml_stacks_intern(&self->consumer->symbols->stacks,
                                        (tml_stack){self->frames, stack.count}, &id) == TML_OK);
  return id;
}

static bool reach_stack_id(go_importer *self, size_t id) {
  if (!tml_go_import_check(self, TML_RESERVE(self->stack_ids, self->stack_id_capacity, id + 1)))
    return false;
  while (self->stack_id_count <= id)
    self->stack_ids[self->stack_id_count++] = 0;
  return true;
}

uint32_t tml_go_import_stack(go_importer *self, tml_calls stack) {
  if (!stack.count || (stack.id >= self->stack_id_count && !reach_stack_id(self, stack.id)))
    return 0;
  if (!stack.id || !self->stack_ids[stack.id])
    self->stack_ids[stack.id] = intern_stack(self, stack);
  return self->stack_ids[stack.id];
}

static tml_bytes end_with_word(go_importer *self, uint32_t word) {
  if (word) {
    tml_put(&self->text, TML_TEXT(" ("));
    tml_put(&self->text, tml_strings_get(&self->words, word));
    tml_put_char(&self->text, ')');
  }
  tml_go_import_check(self, !self->text.failure);
  return tml_sink_bytes(&self->text);
}

tml_bytes tml_go_import_phrase(go_importer *self, const char *head, uint32_t word) {
  self->text.size = 0;
  tml_put_text(&self->text, head);
  return end_with_word(self, word);
}

tml_bytes tml_go_import_name(go_importer *self, const go_goroutine *goroutine) {
  self->text.size = 0;
  tml_put_char(&self->text, 'G');
  tml_put_unsigned(&self->text, goroutine->id);
  if (goroutine->function) {
    tml_put_char(&self->text, ' ');
    tml_put(&self->text, tml_strings_get(&self->consumer->symbols->strings, goroutine->function));
  }
  return end_with_word(self, goroutine->label);
}
