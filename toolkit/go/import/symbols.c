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

void tml_go_spell_name(go_importer *self, const go_name *name) {
  tml_sink *text = &self->text;
  text->size = 0;
  tml_put_text(text, name->head ? name->head : "G");
  if (!name->head)
    tml_put_unsigned(text, name->goroutine);
  if (name->function) {
    tml_put_char(text, ' ');
    tml_put(text, tml_strings_get(&self->consumer->symbols->strings, name->function));
  }
  if (name->word) {
    tml_put(text, TML_TEXT(" ("));
    tml_put(text, tml_strings_get(&self->words, name->word));
    tml_put_char(text, ')');
  }
  tml_go_import_check(self, !text->failure);
}

static inline tml_bytes name_of(go_importer *self, const char *head, uint64_t goroutine,
                                uint32_t function, uint32_t word) {
  uint64_t hash = ((uintptr_t)head + goroutine + ((uint64_t)word << 32)) * TML_GOLDEN_RATIO;
  go_name *name = &self->recent_names[hash >> (64 - GO_RECENT_NAME_BITS)];
  if (TML_LIKELY(name->size && name->head == head && name->goroutine == goroutine &&
                 name->function == function && name->word == word))
    return tml_bytes_of(name->text, name->size);
  *name = (go_name){head, goroutine, function, .word = word};
  tml_go_spell_name(self, name);
  tml_bytes text = tml_sink_bytes(&self->text);
  if (text.data && text.size <= sizeof name->text)
    memcpy(name->text, text.data, name->size = text.size);
  return text;
}

tml_bytes tml_go_import_phrase(go_importer *self, const char *head, uint32_t word) {
  return name_of(self, head, 0, 0, word);
}

tml_bytes tml_go_import_name(go_importer *self, const go_goroutine *goroutine) {
  return name_of(self, NULL, goroutine->id, goroutine->function, goroutine->label);
}
