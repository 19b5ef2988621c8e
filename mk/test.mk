# `make test` runs everything, and the C programs once more under ASan and UBSan.
# Its last line is the total.
# `make test-NAME` runs one part: the C files of tests/NAME/, or the script tests/NAME/test.sh.

.PHONY: test test-programs test-scripts test-sanitized test-all sanitized-runtime sanitized-tool

CHECK_CFLAGS = $(shell pkg-config --cflags check)
CHECK_LIBS = $(shell pkg-config --libs check)
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all

SUITES := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard tests/*/*_test.c)))))
GENERATED_SUITES := $(sort $(basename $(notdir $(wildcard generated/*/*_test.c))))
SCRIPTS := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard tests/*/test.sh)))))
RESULTS = $(BUILD)/results
RUN_SUITE = PATH="$(abspath $(BUILD)):$$PATH" XDG_CACHE_HOME="$(abspath $(BUILD))/cache" BUILD="$(abspath $(BUILD))" tests/support/run-suite $(RESULTS)
SANITIZED = --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' RESULTS=$(RESULTS) VARIANT=-sanitized

.SECONDEXPANSION:

$(SUITES:%=$(BUILD)/tests/%): $(BUILD)/tests/%: \
  $$(call objects,$$(wildcard tests/$$*/*.c) tests/support/support.c $(EXAMPLE_SOURCES)) \
  $$(TEST_OBJECTS_$$*) $(BUILD)/libtracemill.a
	@mkdir -p $(@D)
	@$(SAY) LD $@
	@$(LINK) $^ $(LIBS) $(CHECK_LIBS) $(TEST_LIBS_$*) -o $@

$(GENERATED_SUITES:%=$(BUILD)/tests/%): $(BUILD)/tests/%: \
  $$(call objects,$$(wildcard generated/*/$$*.c runtime/testing/*.c) $(EXAMPLE_SOURCES) $(CORE_SOURCES))
	@mkdir -p $(@D)
	@$(SAY) LD $@
	@$(LINK) $^ $(CHECK_LIBS) -o $@

$(BUILD)/obj/tests/%.o $(BUILD)/obj/runtime/testing/%.o: CPPFLAGS += $(CHECK_CFLAGS)

# A test's own code takes longer to optimise than to run.
$(BUILD)/obj/tests/%_test.o $(BUILD)/obj/generated/%_test.o: LAST_FLAGS := -O0

$(BUILD)/libtesting.a: $(call objects,$(wildcard runtime/testing/*.c) $(filter runtime/% %/text_lexer.c,$(CORE_SOURCES)))
	@rm -f $@
	@$(AR) qcs $@ $^

# The script tests link the code that they generate with this.
sanitized-runtime:
	@$(MAKE) $(SANITIZED) -s $(BUILD)/sanitized/libtesting.a

sanitized-tool: sanitized-runtime
	@$(MAKE) $(SANITIZED) -s $(BUILD)/sanitized/tracemill

$(SUITES:%=test-%): $(if $(CLI_SOURCES),$(BUILD)/tracemill)
$(SUITES:%=test-%) $(GENERATED_SUITES:%=test-%): test-%: $(BUILD)/tests/%
	@$(RUN_SUITE) $*$(VARIANT) $(BUILD)/tests/$*

test-generator test-generated_tests: sanitized-runtime
test-random_formats: sanitized-tool
$(SCRIPTS:%=test-%): test-%: all
	@$(RUN_SUITE) $* bash tests/$*/test.sh

test-programs: $(SUITES:%=test-%) $(GENERATED_SUITES:%=test-%)
test-scripts: $(SCRIPTS:%=test-%)

test-sanitized: sanitized-tool
	@$(MAKE) $(SANITIZED) test-programs

# The scripts take longest, so they start first.
test-all: test-scripts check-generated test-sanitized test-programs

# A step that fails outside any suite, such as a build, counts as one failure.
test: | $(filter setup,$(MAKECMDGOALS))
	@rm -rf $(RESULTS) && mkdir -p $(RESULTS)
	@$(MAKE) --no-print-directory -sk $(if $(filter -j%,$(MAKEFLAGS)),,-j$(CORES)) test-all; status=$$?; \
	  find $(RESULTS) -type f -exec cat {} + | awk -v status=$$status '{ passed += $$1; failed += $$3 } \
	    END { if (status && !failed) failed = 1; print passed + 0 " passed, " failed + 0 " failed"; exit failed > 0 }'
