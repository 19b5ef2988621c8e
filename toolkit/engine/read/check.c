/* check. */
#include "toolkit/engine/read/rows.h"

#include <inttypes.h>

static TML_COLD tml_status refuse_id(const tml_walk *walk, tml_missing missing) {
  const tml_meaning *meaning = walk->state.meaning;
  const tml_table_meaning *table = &meaning->tables[missing.use->table - 1];
  tml_error *error = walk->error;
  tml_fail(error, TML_INVALID, tml_walk_offset(walk),
           "no earlier record%s%s defines the id %" PRIu64 " in the table of %s",
           table->is_scoped ? " of its " : "",
           table->is_scoped ? meaning->running[meaning->scope - 1].name : "", missing.id,
           table->name);
  error->record = tml_walk_layout(walk)->name;
  error->field = missing.use->field->name;
  return TML_INVALID;
}

static tml_status check_file(tml_walk *walk, void *context) {
  uint64_t count = 0;
  tml_status status;
  while ((status = tml_walk_next(walk)) == TML_OK) {
    tml_missing missing;
    if (TML_UNLIKELY(!tml_walk_resolves(walk, &missing)) && !walk->meaning->only_defines) {
      status = refuse_id(walk, missing);
      break;
    }
    if (TML_UNLIKELY(!tml_walk_is_timely(walk))) {
      status = tml_walk_refuse_time(walk);
      break;
    }
    count += tml_walk_is_event(walk);
    count += walk->meaning->tick ? tml_walk_fast_forward(walk) : 0;
  }
  *(uint64_t *)context += count;
  return status;
}

tml_status tml_engine_check(tml_engine_trace *trace, uint64_t *count, tml_error *error) {
  return tml_walk_files(trace, TML_ONLY_PASS, check_file, count, error);
}
