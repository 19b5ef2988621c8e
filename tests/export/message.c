#include "tests/export/message.h"

#include "runtime/bits.h"
#include "toolkit/model/mappings.h"

/* Check's assertions write to a pipe even when they hold, which is too slow for every byte. */
static void require(bool holds) {
  if (!holds)
    ck_abort_msg("the protocol buffer is malformed");
}

static tml_bytes take_bytes(tml_bytes *rest, uint64_t size) {
  require(size <= rest->size);
  tml_bytes taken = tml_bytes_of(rest->data, size);
  *rest = tml_bytes_of(rest->data + size, rest->size - size);
  return taken;
}

uint64_t next_varint(tml_bytes *rest) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    require(shift < 64);
    uint8_t byte = take_bytes(rest, 1).data[0];
    value |= (uint64_t)(byte & 127) << shift;
    if (byte < 128)
      return value;
  }
}

bool next_field(tml_bytes *rest, proto_field *found) {
  if (!rest->size)
    return false;
  uint64_t tag = next_varint(rest);
  require(tag >> 3 && (tag & 7) <= 2);
  *found = (proto_field){.number = (unsigned)(tag >> 3)};
  found->value = (tag & 7) == 1 ? tml_load_le(take_bytes(rest, 8).data, 8) : next_varint(rest);
  if ((tag & 7) == 2)
    found->bytes = take_bytes(rest, found->value);
  return true;
}

proto_field field_at(tml_bytes message, unsigned number, size_t index) {
  for (proto_field found; next_field(&message, &found);)
    if (found.number == number && index-- == 0)
      return found;
  return (proto_field){0};
}

size_t count_fields(tml_bytes message, unsigned number) {
  size_t count = 0;
  for (proto_field found; next_field(&message, &found);)
    count += found.number == number;
  return count;
}

void start_export(export *run, tml_exporter_opener *open, tml_profile profile) {
  *run = (export){0};
  ASSERT_OK(
      open(&run->out, &(tml_export_options){&run->losses, profile}, &run->exporter, &run->error),
      &run->error);
}

void feed(export *run, tml_event event) {
  if (tml_emit(run->exporter, &event, &run->error) != TML_OK)
    ck_abort_msg("%s", run->error.message);
}

uint32_t stack_of(export *run, const char *names) {
  tml_symbols *symbols = run->exporter->symbols;
  tml_frame frames[8];
  uint32_t count = 0, id;
  for (size_t size; (size = strcspn(names, " ")); names += size + (names[size] == ' '), count++) {
    frames[count] = (tml_frame){.pc = 0x100 + count, .line = count + 1};
    ck_assert(
        !tml_strings_intern(&symbols->strings, tml_bytes_of(names, size), &frames[count].function));
    ck_assert(!tml_strings_intern(&symbols->strings, TML_TEXT("f.c"), &frames[count].file));
  }
  ck_assert(!tml_stacks_intern(&symbols->stacks, (tml_stack){frames, count}, &id));
  return id;
}

static uint32_t symbol_of(export *run, const char *text) {
  uint32_t id;
  ck_assert(!tml_strings_intern(&run->exporter->symbols->strings, tml_text(text), &id));
  return id;
}

uint32_t mapped_stack(export *run) {
  tml_symbols *symbols = run->exporter->symbols;
  tml_mapping binary = {0x401000, 0x402000, 0x2000, symbol_of(run, "/bin/app"),
                        symbol_of(run, "\x01\xfe")};
  uint32_t mapping, id;
  ck_assert(!tml_mapping_intern(symbols, binary, &mapping));
  tml_frame frames[] = {{0x401040, symbol_of(run, "inlined"), symbol_of(run, "f.h"),
                         tml_mapped_line(mapping, 7, true)},
                        {0x401040, symbol_of(run, "outer"), 0, tml_mapped_line(mapping, 0, false)}};
  ck_assert(!tml_stacks_intern(&symbols->stacks, (tml_stack){frames, 2}, &id));
  return id;
}

tml_bytes finish_export(export *run) {
  tml_timeline timeline = {1000, 5000, .knows_wall = true, .to_wall = 8000};
  ASSERT_OK(run->exporter->finish(run->exporter, &timeline, &run->error), &run->error);
  tml_consumer_close(run->exporter);
  return keep_sink(&run->out);
}

#define SPAN(pid, tid, name, ts, dur)                                                              \
  "{\"ph\":\"X\",\"pid\":" #pid ",\"tid\":" #tid ",\"name\":\"" #name "\",\"ts\":" #ts             \
  ",\"dur\":" #dur "},"
#define NAME(pid, tid, kind, name)                                                                 \
  "{\"ph\":\"M\",\"pid\":" #pid ",\"tid\":" #tid ",\"name\":\"" #kind                              \
  "_name\",\"args\":{\"name\":\"" #name "\"}},"

const char *write_spans(void) {
  static const char *const events[] = {SPAN(1, 2, lex, 20, 30),   SPAN(1, 2, parse, 0, 100),
                                       SPAN(1, 2, parse, 10, 50), SPAN(1, 3, write, 0, 7),
                                       SPAN(4, 4, idle, 0, 1),    NAME(1, 2, thread, main),
                                       NAME(1, 3, thread, disk),  NAME(4, 4, process, helper)};
  tml_sink text = {0};
  tml_put_char(&text, '[');
  for (size_t i = 0; i < TML_COUNT(events); i++)
    tml_put_text(&text, events[i]);
  return write_scratch("spans.json", keep_sink(&text));
}
