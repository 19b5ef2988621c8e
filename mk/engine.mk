# The engine is tested and fuzzed on the small formats of tests/engine/specs, each as a module.
# `upgrade` has its own, whose versions differ.

ENGINE_MODULES := $(patsubst tests/engine/specs/%.lua,$(BUILD)/specs/%.so,$(wildcard tests/engine/specs/*.lua))
UPGRADE_MODULES := $(patsubst tests/upgrade/specs/%.lua,$(BUILD)/upgrade/%.so,$(wildcard tests/upgrade/specs/*.lua))

$(ENGINE_MODULES): $(BUILD)/specs/%.so: tests/engine/specs/%.lua
$(UPGRADE_MODULES): $(BUILD)/upgrade/%.so: tests/upgrade/specs/%.lua
$(ENGINE_MODULES) $(UPGRADE_MODULES): $(shell find gen -name '*.lua') $(wildcard runtime/*.[ch] runtime/*/*.h)
	@mkdir -p $(@D)
	@$(SAY) MODULE $@
	@CC='$(CC) $(CFLAGS)' gen/tracemill-gen $(filter tests/%,$^) --module -o $@

test-engine test-faults test-fuzz $(BUILD)/libfuzzer: | $(ENGINE_MODULES)
test-faults test-fuzz $(BUILD)/libfuzzer: | $(UPGRADE_MODULES)
