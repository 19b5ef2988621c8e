# The engine is tested and fuzzed on the small formats of tests/engine/specs, each as a module.

ENGINE_MODULES := $(patsubst tests/engine/specs/%.lua,$(BUILD)/specs/%.so,$(wildcard tests/engine/specs/*.lua))

$(ENGINE_MODULES): $(BUILD)/specs/%.so: tests/engine/specs/%.lua \
  $(shell find gen -name '*.lua') $(wildcard runtime/*.[ch] runtime/*/*.h)
	@mkdir -p $(@D)
	@$(SAY) MODULE $@
	@CC='$(CC) $(CFLAGS)' gen/tracemill-gen $< --module -o $@

test-engine test-faults test-fuzz $(BUILD)/libfuzzer: | $(ENGINE_MODULES)
