/* libdw parses the expressions of call frames, but evaluates them only inside its own unwinder,
 * which remembers nothing from one sample to the next. These are the operations that compilers,
 * linkers and the C library put there. */
#include "toolkit/perf/unwind/machine.h"

#include <dwarf.h>

static const tml_architecture architectures[] = {
    {.name = "x86_64",
     .word_size = 8,
     .register_count = 17,
     .pc = 16,
     .sp = 7,
     .fp = 6,
     .address_bits = 64,
     .perf_numbers = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8}},
    {.name = "i686",
     .word_size = 4,
     .register_count = 9,
     .pc = 8,
     .sp = 4,
     .fp = 5,
     .address_bits = 32,
     .perf_numbers = {0, 2, 3, 1, 7, 6, 4, 5, 8}},
    {.name = "aarch64",
     .word_size = 8,
     .register_count = 33,
     .pc = 32,
     .sp = 31,
     .fp = 29,
     .address_bits = 48,
     .perf_numbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                      17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32}},
};

/* A sample's `user_abi` is the size of its process's words, in units of 4 bytes. */
static const tml_architecture *find_architecture(tml_bytes name, uint64_t abi) {
  if (abi == 1 && tml_bytes_equal(name, TML_TEXT("x86_64")))
    name = TML_TEXT("i686");
  for (size_t i = 0; i < TML_COUNT(architectures); i++)
    if (tml_bytes_equal(name, tml_text(architectures[i].name)) &&
        abi == architectures[i].word_size / 4U)
      return &architectures[i];
  return NULL;
}

bool tml_machine_of(tml_machine *machine, tml_bytes architecture, const tml_perf_params *params,
                    const tml_perf_sample *sample) {
  const tml_architecture *found = find_architecture(architecture, sample->user_abi);
  if (!found)
    return false;
  *machine = (tml_machine){.architecture = found, .stack = sample->stack};
  if (sample->stack_used < sample->stack.size)
    machine->stack.size = (size_t)sample->stack_used;
  for (unsigned number = 0; number < found->register_count; number++) {
    uint64_t bit = UINT64_C(1) << found->perf_numbers[number];
    size_t place = (size_t)__builtin_popcountll(params->sample_regs_user & (bit - 1));
    if (params->sample_regs_user & bit && place < sample->user_regs.count) {
      machine->registers.values[number] = tml_perf_u64_at(&sample->user_regs, place);
      machine->registers.known |= UINT64_C(1) << number;
    }
  }
  return machine->registers.known >> found->pc & 1 &&
         tml_machine_register(machine, found->sp, &machine->stack_address);
}

bool tml_machine_register(const tml_machine *machine, uint64_t number, uint64_t *value) {
  bool is_known = number < TML_MAX_REGISTERS && machine->registers.known >> number & 1;
  *value = is_known ? machine->registers.values[number] : 0;
  return is_known;
}

bool tml_machine_load(tml_machine *machine, uint64_t address, uint64_t *value) {
  uint64_t offset = address - machine->stack_address;
  unsigned size = machine->architecture->word_size;
  if (offset >= machine->stack.size || machine->stack.size - offset < size) {
    machine->has_left_stack |= address >= machine->stack_address;
    return false;
  }
  *value = tml_load_le(machine->stack.data + offset, size);
  return true;
}

/* False if the operation is none that pushes a value, or the value is not known. */
static bool operand(const tml_machine *machine, const Dwarf_Op *operation, uint64_t cfa,
                    uint64_t *value) {
  unsigned atom = operation->atom;
  if (atom == DW_OP_call_frame_cfa) {
    *value = cfa;
  } else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
    *value = atom - DW_OP_lit0;
  } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
    *value = operation->number;
  } else {
    bool is_short = atom >= DW_OP_breg0 && atom <= DW_OP_breg31;
    if ((!is_short && atom != DW_OP_bregx && atom != DW_OP_regx) ||
        !tml_machine_register(machine, is_short ? atom - DW_OP_breg0 : operation->number, value))
      return false;
    *value += is_short ? operation->number : atom == DW_OP_bregx ? operation->number2 : 0;
  }
  return true;
}

static bool combine(unsigned atom, uint64_t *left, uint64_t right) {
  switch (atom) {
  case DW_OP_plus:
    *left += right;
    return true;
  case DW_OP_minus:
    *left -= right;
    return true;
  case DW_OP_mul:
    *left *= right;
    return true;
  case DW_OP_and:
    *left &= right;
    return true;
  case DW_OP_shl:
    *left = right < 64 ? *left << right : 0;
    return true;
  case DW_OP_ge:
    *left = (int64_t)*left >= (int64_t)right;
    return true;
  default:
    return atom == DW_OP_drop;
  }
}

bool tml_machine_evaluate(tml_machine *machine, tml_expression expression, uint64_t cfa,
                          uint64_t *value) {
  /* The value on top is kept apart from those below it. */
  uint64_t top = 0, below[16], pushed;
  size_t depth = 0;
  for (size_t i = 0; i < expression.count; i++) {
    const Dwarf_Op *operation = &expression.operations[i];
    if (operation->atom == DW_OP_plus_uconst) {
      top += operation->number;
    } else if (operation->atom == DW_OP_deref) {
      if (!tml_machine_load(machine, top, &top))
        return false;
    } else if (depth < TML_COUNT(below) && operand(machine, operation, cfa, &pushed)) {
      below[depth++] = top;
      top = pushed;
    } else if (depth && combine(operation->atom, &below[depth - 1], top)) {
      top = below[--depth];
    } else if (operation->atom != DW_OP_stack_value) {
      return false;
    }
  }
  *value = top;
  return depth > 0;
}
