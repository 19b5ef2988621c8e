# The programs that the documentation shows. The tests that run them have them built first.

EXAMPLES := $(patsubst docs/%.c,$(BUILD)/%,$(wildcard docs/examples/*.c))

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/docs/%.o $(BUILD)/libtracemill.a
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@

test-go_writer: $(EXAMPLES)
test-go_reader: $(EXAMPLES)
