/* redact, for any spec. What a table's entry holds is said by the fields that use its id, which
 * come later. So a first pass learns how each definition is used, and a second copies the records.
 */
#include "runtime/packet.h"
#include "toolkit/engine/engine.h"
#include "toolkit/engine/read/quirks.h"
#include "toolkit/engine/redact/scrubber.h"
#include "toolkit/engine/rewrite/copy.h"

#include <stdlib.h>

typedef uint16_t holds_set; /* Of TML_DATA bits. */

typedef struct redaction {
  tml_scrubber scrubber;
  holds_set *uses; /* By the number of a definition, from 1. */
  size_t use_capacity;
  uint64_t definitions;
} redaction;

typedef struct use_search {
  redaction *self;
  const tml_state *state;
  tml_holds holds; /* For ids that declare nothing. */
  uint64_t path;   /* The tables whose entries led here. */
} use_search;

static tml_status next_record(redaction *self, tml_walk *walk) {
  walk->state.stamp = self->definitions + 1;
  tml_status status = tml_walk_next(walk);
  if (status != TML_OK || !walk->meaning->defines)
    return status;
  size_t known = self->use_capacity;
  if (!TML_RESERVE(self->uses, self->use_capacity, (size_t)walk->state.stamp + 1))
    return tml_fail_no_memory(walk->error);
  memset(self->uses + known, 0, (self->use_capacity - known) * sizeof *self->uses);
  self->definitions++;
  return TML_OK;
}

static bool note_use(void *context, const tml_operand *use, uint64_t id, tml_entry *entry) {
  (void)id;
  const use_search *search = context;
  use_search inner = {search->self, search->state,
                      use->field->holds ? use->field->holds : search->holds,
                      search->path | TML_MEMBER(use->table)};
  if (!entry || !entry->meaning)
    return true;
  search->self->uses[entry->stamp] |= (holds_set)TML_DATA(inner.holds);
  return inner.path == search->path ||
         tml_state_visit_ids(search->state, entry->meaning, entry->record, note_use, &inner);
}

static tml_status survey_file(tml_walk *walk, void *context) {
  redaction *self = context;
  const tml_engine_quirks *quirks = tml_quirks_of(walk->trace);
  tml_status status = TML_OK;
  self->scrubber.error = walk->error;
  while (status == TML_OK && (status = next_record(self, walk)) == TML_OK) {
    if (!walk->meaning->only_defines)
      tml_state_visit_ids(&walk->state, walk->meaning, walk->record, note_use,
                          &(use_search){self, &walk->state, TML_HOLDS_UNDECLARED, 0});
    status = quirks->survey ? quirks->survey(walk, &self->scrubber) : TML_OK;
  }
  return status;
}

/* An entry is as private as the most private of its uses. One that nothing uses is undeclared. */
static tml_holds holds_of_entry(const redaction *self, const tml_walk *walk) {
  uint32_t uses = self->uses[walk->state.stamp];
  uint32_t hidden = uses & ~self->scrubber.redactor->redaction.keep;
  tml_losses_add(walk->losses, "labels hidden, as private fields use the same table entry",
                 hidden && uses & TML_DATA(TML_HOLDS_LABEL));
  uint32_t chosen = hidden ? hidden : uses;
  if (chosen != TML_DATA(TML_HOLDS_UNDECLARED))
    chosen &= ~TML_DATA(TML_HOLDS_UNDECLARED);
  return chosen ? (tml_holds)__builtin_ctz(chosen) : TML_HOLDS_UNDECLARED;
}

/* A packet's own list is emptied, since the walk brings its records one by one. */
static tml_status scrub_record(redaction *self, const tml_walk *walk) {
  const tml_record_meaning *meaning = walk->meaning;
  const tml_engine_quirks *quirks = tml_quirks_of(walk->trace);
  if (quirks->scrub)
    return quirks->scrub(walk, &self->scrubber);
  tml_inheritance from = {0};
  if (!walk->depth)
    tml_arena_clear(&self->scrubber.arena);
  else
    from.of_list = walk->levels[walk->depth - 1].inner->field->holds;
  if (meaning->inner)
    tml_set_list(walk->record, meaning->inner->field->slot, (tml_list){0});
  if (meaning->defines) {
    from.of_entry = holds_of_entry(self, walk);
    from.value = meaning->value ? meaning->value->field : NULL;
  }
  return tml_scrub_more(&self->scrubber, walk->type, &walk->file.params, walk->record, from);
}

/* The params are read back from the header's bytes, so that they borrow nothing. */
static tml_status scrub_header(redaction *self, const tml_walk *walk, tml_any *params) {
  const tml_format *format = walk->file.format;
  const tml_type *type = tml_header_type(format);
  tml_any fields = walk->file.params;
  if (tml_scrub(&self->scrubber, type, &walk->file.params, &fields) != TML_OK)
    return walk->error->status;
  uint8_t room[2 * sizeof(tml_any)];
  tml_writer out = tml_writer_of(room, sizeof room);
  if (tml_header_write(format, &out, walk->file.version, &fields) != TML_OK) {
    tml_fail_with(walk->error, &out.fault, 0);
    return walk->error->status = TML_INVALID;
  }
  tml_reader in = tml_reader_of(tml_bytes_of(room, out.size));
  uint32_t version;
  return tml_header_read(format, &in, fields.which, &version, params, walk->error);
}

/* The bits of an unknown record's head that its frame does not name are its one optional number
 * in hexadecimal. */
static void clear_spare_bits(const tml_walk *walk) {
  const tml_layout *layout = tml_layout_of(walk->type, walk->record);
  for (size_t i = 0; i < layout->field_count; i++)
    if (layout->fields[i].optional && layout->fields[i].show == TML_SHOW_HEX)
      tml_set(walk->record, layout->fields[i].slot, 0);
}

static tml_status redact_record(redaction *self, const tml_walk *walk, tml_copy *copy,
                                tml_any *params) {
  if (!walk->meaning->name && walk->meaning->effect_count) {
    /* It must stay, since the times of later records count from what its frame holds. */
    if (tml_scrubber_hides(&self->scrubber, TML_HOLDS_UNDECLARED, 0))
      clear_spare_bits(walk);
  } else if (tml_scrubber_drops(&self->scrubber, walk->type, walk->record)) {
    tml_copy_skip(copy);
    return TML_OK;
  }
  /* Each of a tracer's packets has the header anew. */
  bool has_header = copy->params && !walk->depth && tml_is_packet(walk->file.format, walk->record);
  tml_status status = has_header ? scrub_header(self, walk, params) : TML_OK;
  if (status == TML_OK && (status = scrub_record(self, walk)) == TML_OK)
    tml_copy_edited(copy, walk->record);
  return status;
}

static tml_status redact_file(tml_walk *walk, void *context) {
  redaction *self = context;
  tml_any params;
  tml_copy copy = {.walk = walk, .params = tml_header_type(walk->file.format) ? &params : NULL};
  self->scrubber.error = walk->error;
  tml_status status = copy.params ? scrub_header(self, walk, &params) : TML_OK;
  if (status == TML_OK)
    tml_copy_header(&copy);
  while (status == TML_OK && copy.status == TML_OK && (status = next_record(self, walk)) == TML_OK)
    status = redact_record(self, walk, &copy, &params);
  return tml_copy_finish(&copy, status);
}

tml_status tml_engine_redact(tml_engine_trace *trace, tml_redactor *redactor, tml_error *error) {
  redaction self = {.scrubber = {.redactor = redactor,
                                 .losses = trace->losses,
                                 .addresses = {.pseudonyms = &redactor->pseudonyms},
                                 .keeps_sizes = true}};
  tml_status status = tml_walk_files(trace, TML_EARLY_PASS, survey_file, &self, error);
  tml_addresses_settle(&self.scrubber.addresses);
  self.definitions = 0;
  if (tml_is_readable(status))
    status = tml_walk_files(trace, TML_LAST_PASS, redact_file, &self, error);
  tml_addresses_free(&self.scrubber.addresses);
  tml_arena_free(&self.scrubber.arena);
  free(self.uses);
  return status;
}
