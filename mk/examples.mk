# The programs that the documentation shows. The tests that run them have them built first.

EXAMPLES := $(patsubst docs/%.c,$(BUILD)/%,$(wildcard docs/examples/*.c))

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/docs/%.o $(BUILD)/libtracemill.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@

test-go_writer: $(EXAMPLES)
test-go_reader: $(EXAMPLES)

# The examples in folders include a vendored header, which the linters need too.
VENDORED_EXAMPLES := $(notdir $(patsubst %/,%,$(sort $(dir $(wildcard docs/examples/*/*.c)))))

$(BUILD)/examples/%/acme.h: $(wildcard docs/examples/*/*.lua spec/examples/*/*.lua runtime/*.h runtime/tracer/*.h gen/tracer/*.lua)
	@gen/tracemill-gen $(or $(wildcard docs/examples/$*/$*.lua),spec/examples/$*) -o $(@D) --prefix acme --amalgamate
	@touch $@

define lint_with_header
$(patsubst %,$(BUILD)/lint/%.passed,$(wildcard docs/examples/$(1)/*.c)): $(BUILD)/examples/$(1)/acme.h
$(BUILD)/lint/docs/examples/$(1)/%: PROJECT_FLAGS += -isystem $(BUILD)/examples/$(1)
endef
$(foreach name,$(VENDORED_EXAMPLES),$(eval $(call lint_with_header,$(name))))
