/* For each frame, from the innermost:
 *
 * 1. Find the rule for its pc. libdw works it out from .eh_frame or .debug_frame, once for each
 *    address. Code that has neither is taken to keep a frame pointer.
 * 2. Compute the canonical frame address, which is the caller's stack pointer, and from it the
 *    registers that the frame saved. One of them is the return address.
 * 3. Stop where there is no return address, or where the copy of the stack ends. */
#include "toolkit/perf/unwind/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

typedef struct saved_register {
  tml_expression expression; /* Gives the place where it is saved, or else its value. */
  uint8_t number;
  bool is_value;
} saved_register;

/* A register that is not listed keeps its value. */
typedef struct rule {
  tml_expression cfa; /* Empty if the address has no rule. */
  uint64_t return_register;
  bool is_outermost;
  bool is_signal_frame; /* Its caller was interrupted, and so is not at a return address. */
  size_t saved_count;
  saved_register saved[];
} rule;

static bool keep(tml_arena *arena, const Dwarf_Op *operations, size_t count, tml_expression *kept) {
  Dwarf_Op *copy = tml_arena_alloc(arena, count, sizeof *copy);
  if (copy)
    *kept = (tml_expression){memcpy(copy, operations, count * sizeof *copy), count};
  return copy;
}

/* NULL without memory. */
static const rule *make_rule(tml_arena *arena, Dwarf_Frame *frame, unsigned register_count) {
  static const rule none;
  rule made = {0};
  saved_register saved[TML_MAX_REGISTERS];
  Dwarf_Op room[3], *operations;
  size_t count;
  if (dwarf_frame_cfa(frame, &operations, &count) != 0 || !count)
    return &none;
  if (!keep(arena, operations, count, &made.cfa))
    return NULL;
  made.return_register = (uint64_t)dwarf_frame_info(frame, NULL, NULL, &made.is_signal_frame);
  for (unsigned number = 0; number < register_count; number++) {
    if (dwarf_frame_register(frame, (int)number, room, &operations, &count) != 0)
      continue;
    /* No operations mean "unchanged" if their pointer is NULL, and else "undefined". */
    made.is_outermost |= !count && operations && number == made.return_register;
    if (!count)
      continue;
    unsigned last = operations[count - 1].atom;
    saved_register *next = &saved[made.saved_count++];
    *next = (saved_register){.number = (uint8_t)number,
                             .is_value = last == DW_OP_stack_value || last == DW_OP_regx};
    if (!keep(arena, operations, count, &next->expression))
      return NULL;
  }
  rule *kept = tml_arena_alloc(arena, 1, sizeof made + made.saved_count * sizeof *saved);
  if (kept) {
    *kept = made;
    memcpy(kept->saved, saved, made.saved_count * sizeof *saved);
  }
  return kept;
}

static const rule *rule_at(tml_binaries *binaries, tml_binary *binary, uint64_t offset,
                           unsigned register_count) {
  const rule *found = (const rule *)(uintptr_t)tml_map_get(&binary->unwind_rules, offset);
  if (found)
    return found;
  Dwarf_Frame *frame = tml_dwarf_call_frame(&binary->dwarf, offset);
  found = make_rule(&binaries->arena, frame, register_count);
  free(frame);
  return found && tml_map_put(&binary->unwind_rules, offset, (uintptr_t)found) == TML_OK ? found
                                                                                         : NULL;
}

static void set(tml_registers *registers, unsigned number, uint64_t value, bool is_known) {
  registers->values[number] = value;
  registers->known = (registers->known & ~(UINT64_C(1) << number)) | (uint64_t)is_known << number;
}

/* Each step gives the machine the registers of the caller. False if there is none to be found. */
static bool step_by_rule(tml_machine *machine, const rule *how) {
  uint64_t cfa, values[TML_MAX_REGISTERS], pc;
  bool is_known[TML_MAX_REGISTERS];
  if (how->is_outermost || !tml_machine_evaluate(machine, how->cfa, 0, &cfa))
    return false;
  for (size_t i = 0; i < how->saved_count; i++) {
    const saved_register *saved = &how->saved[i];
    values[i] = 0;
    is_known[i] = tml_machine_evaluate(machine, saved->expression, cfa, &values[i]) &&
                  (saved->is_value || tml_machine_load(machine, values[i], &values[i]));
    /* An epilogue has restored what now lies below the stack pointer, and its rule may not say so.
     */
    if (!is_known[i] && !saved->is_value && values[i] < machine->stack_address &&
        saved->number != how->return_register)
      is_known[i] = tml_machine_register(machine, saved->number, &values[i]);
  }
  set(&machine->registers, machine->architecture->sp, cfa, true);
  for (size_t i = 0; i < how->saved_count; i++)
    set(&machine->registers, how->saved[i].number, values[i], is_known[i]);
  if (!tml_machine_register(machine, how->return_register, &pc))
    return false;
  set(&machine->registers, machine->architecture->pc, pc, true);
  return true;
}

/* The frame pointer points at the caller's frame pointer, and the return address follows that. */
static bool step_by_frame_pointer(tml_machine *machine) {
  const tml_architecture *architecture = machine->architecture;
  uint64_t frame, outer, pc, word = architecture->word_size;
  if (!tml_machine_register(machine, architecture->fp, &frame) ||
      !tml_machine_load(machine, frame, &outer) || !tml_machine_load(machine, frame + word, &pc))
    return false;
  set(&machine->registers, architecture->fp, outer, true);
  set(&machine->registers, architecture->sp, frame + 2 * word, true);
  set(&machine->registers, architecture->pc, pc, true);
  return true;
}

bool tml_unwind(tml_binaries *binaries, tml_area_finder *find, const void *context,
                tml_machine *machine, uint64_t *addresses, size_t *count) {
  const tml_architecture *architecture = machine->architecture;
  const uint64_t *registers = machine->registers.values;
  uint64_t address = registers[architecture->pc];
  const tml_area *area = find(context, address);
  *count = 0;
  do {
    addresses[(*count)++] = address;
    if (!area)
      break;
    tml_binary *binary = area->binary;
    if (!tml_binaries_load(binaries, area))
      return false;
    if (!binary->program && !binary->is_jit_map) {
      tml_losses_add(binaries->options.losses,
                     "samples whose stack is not unwound past a binary that is missing", 1);
      return true;
    }
    const rule *how = binary->program
                          ? rule_at(binaries, binary, address - area->start + area->offset,
                                    architecture->register_count)
                          : &(const rule){0};
    if (!how)
      return false;

    uint64_t sp = registers[architecture->sp], pc = registers[architecture->pc];
    if (!(how->cfa.count ? step_by_rule(machine, how) : step_by_frame_pointer(machine)) ||
        (registers[architecture->sp] < sp && !how->is_signal_frame) ||
        (registers[architecture->sp] == sp && registers[architecture->pc] == pc))
      break;
    address = (registers[architecture->pc] & UINT64_MAX >> (64 - architecture->address_bits)) -
              !how->is_signal_frame;
    area = find(context, address);
  } while (area && *count < TML_MAX_UNWIND_DEPTH);
  tml_losses_add(binaries->options.losses,
                 "samples whose stack is deeper than its copy; see perf's --call-graph dwarf,SIZE",
                 machine->has_left_stack);
  return true;
}
