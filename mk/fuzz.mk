# `make fuzz` runs each target for FUZZ_SECONDS under ASan and UBSan; `make fuzz-go` runs one.
# A finding lands in $(BUILD)/fuzz/findings. Once mended, keep it in tests/fuzz/inputs/TARGET/.

FUZZ_TARGETS := decode-go1 decode-go2 decode-perf decode-fxt decode-jobs go perf fxt json text events engine
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang

.PHONY: fuzz fuzzer

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzer $(BUILD)/tracemill
	tests/fuzz/driver/run $(abspath $(BUILD)/fuzz/libfuzzer $(BUILD)/tracemill $(BUILD)/fuzz) $* $(FUZZ_SECONDS)

fuzzer:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' \
	  CFLAGS='-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all' $(BUILD)/fuzz/libfuzzer

COMMAND_OBJECTS := $(call objects,$(filter-out toolkit/cli/main.c,$(CLI_SOURCES)) tests/support/command.c)

$(BUILD)/libfuzzer: $(call objects,tests/fuzz/driver/libfuzzer.c tests/fuzz/codecs.c tests/fuzz/commands.c runtime/testing/laws.c $(EXAMPLE_SOURCES)) \
  $(COMMAND_OBJECTS) $(BUILD)/libtracemill.a
	$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

# These tests run commands in their own process.
TEST_OBJECTS_fuzz := $(COMMAND_OBJECTS) $(call objects,runtime/testing/laws.c)
TEST_OBJECTS_faults := $(COMMAND_OBJECTS)
TEST_OBJECTS_perf_file := $(COMMAND_OBJECTS)
TEST_LIBS_faults := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=write,--wrap=fwrite
