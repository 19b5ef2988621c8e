/* Internal: the registers and the copy of the stack that a sample holds, and DWARF's expressions
 * over them. Registers have DWARF's numbers. */
#ifndef TML_PERF_UNWIND_MACHINE_H
#define TML_PERF_UNWIND_MACHINE_H

#include "generated/perf/perf.h"

#include <elfutils/libdw.h>

#define TML_MAX_REGISTERS 33

typedef struct tml_architecture {
  const char *name; /* As uname gives it. */
  uint8_t word_size, register_count;
  uint8_t pc, sp, fp;
  uint8_t address_bits;                    /* A return address may be signed in those above. */
  uint8_t perf_numbers[TML_MAX_REGISTERS]; /* Of each register: its bit in sample_regs_user. */
} tml_architecture;

typedef struct tml_registers {
  uint64_t values[TML_MAX_REGISTERS];
  uint64_t known; /* A bit for each. */
} tml_registers;

typedef struct tml_machine {
  const tml_architecture *architecture;
  tml_registers registers;
  tml_bytes stack;
  uint64_t stack_address;
  bool has_left_stack; /* A read went past the end of the copy. */
} tml_machine;

/* `architecture` is the recording's. False if it is not supported, or
 * the sample lacks the pc or the stack pointer. */
bool tml_machine_of(tml_machine *machine, tml_bytes architecture, const tml_perf_params *params,
                    const tml_perf_sample *sample);

/* These are false if the value is not known. */
bool tml_machine_register(const tml_machine *machine, uint64_t number, uint64_t *value);
bool tml_machine_load(tml_machine *machine, uint64_t address, uint64_t *value);

typedef struct tml_expression {
  const Dwarf_Op *operations;
  size_t count;
} tml_expression;

/* `cfa` is the canonical frame address. */
bool tml_machine_evaluate(tml_machine *machine, tml_expression expression, uint64_t cfa,
                          uint64_t *value);

#endif
