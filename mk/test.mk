# `make test` runs everything, and the C programs once more under ASan and UBSan.
# `make test-NAME` runs one part: the C files of tests/NAME/, or the script tests/NAME/test.sh.

.PHONY: test test-programs test-scripts test-sanitized

CHECK_CFLAGS = $(shell pkg-config --cflags check)
CHECK_LIBS = $(shell pkg-config --libs check)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

SUITES := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard tests/*/*_test.c)))))
GENERATED_SUITES := $(sort $(basename $(notdir $(wildcard generated/*/*_test.c))))
SCRIPTS := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard tests/*/test.sh)))))
TEST_ENVIRONMENT = PATH="$(abspath $(BUILD)):$$PATH" BUILD="$(abspath $(BUILD))"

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

$(SUITES:%=test-%): $(if $(CLI_SOURCES),$(BUILD)/tracemill)
$(SUITES:%=test-%) $(GENERATED_SUITES:%=test-%): test-%: $(BUILD)/tests/%
	@$(TEST_ENVIRONMENT) $(BUILD)/tests/$*

$(SCRIPTS:%=test-%): test-%: all
	@$(TEST_ENVIRONMENT) bash tests/$*/test.sh

test-programs: $(SUITES:%=test-%) $(GENERATED_SUITES:%=test-%)
test-scripts: $(SCRIPTS:%=test-%)

test-sanitized:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' test-programs

test: check-generated test-programs test-scripts test-sanitized
