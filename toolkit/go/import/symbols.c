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

/* Where the cache keeps an id. NULL for 0, which is no id, and after a failure. */
static uint32_t *slot_of(go_importer *self, go_id_cache *cache, size_t id) {
  if (!id || !tml_go_import_check(self, TML_RESERVE(cache->ids, cache->capacity, id + 1)))
    return NULL;
  while (cache->count <= id)
    cache->ids[cache->count++] = 0;
  return &cache->ids[id];
}

static uint32_t intern_cached(go_importer *self, go_id_cache *cache, tml_strings *table,
                              tml_string string) {
  uint32_t *slot = slot_of(self, cache, string.id);
  if (slot && !*slot)
    *slot = intern(self, table, string.text);
  return slot ? *slot : intern(self, table, string.text);
}

uint32_t tml_go_import_word(go_importer *self, tml_string word) {
  return intern_cached(self, &self->word_ids, &self->words, word);
}

static uint32_t intern_symbol(go_importer *self, tml_string symbol) {
  return intern_cached(self, &self->symbol_ids, &self->consumer->symbols->strings, symbol);
}

static uint32_t intern_stack(go_importer *self, tml_calls stack) {
  if (!tml_go_import_check(self, TML_RESERVE(self->frames, self->frame_capacity, stack.count)))
    return 0;
  for (uint32_t i = 0; i < stack.count; i++) {
    const tml_call *call = &stack.frames[i];
    self->frames[i] = (tml_frame){call->pc, intern_symbol(self, call->function),
                                  intern_symbol(self, call->file), call->line};
  }
  uint32_t id = 0;
  tml_go_import_check(self,
                      tml_stacks_intern(&self->consumer->symbols->stacks,
                                        (tml_stack){self->frames, stack.count}, &id) == TML_OK);
  return id;
}

uint32_t tml_go_import_new_stack(go_importer *self, tml_calls stack) {
  uint32_t *slot = slot_of(self, &self->stack_ids, stack.id), id = intern_stack(self, stack);
  if (slot)
    *slot = id;
  return id;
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
