# `make mutants` plants bugs in generated C, and fails unless the generated tests catch 95% of them.
# It tries a seeded sample of MUTANTS for each of MUTANT_SPECS. CI does not run it.

.PHONY: mutants

MUTANTS ?= 1000
MUTANT_SEED ?= 1
MUTANT_SPECS ?= $(SPECS)

mutants:
	@nice tests/mutants/run $(BUILD)/mutants $(MUTANTS) $(MUTANT_SEED) $(MUTANT_SPECS)
