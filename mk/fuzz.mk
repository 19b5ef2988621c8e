# `make fuzz` runs each target for FUZZ_SECONDS under ASan and UBSan; `make fuzz-go` runs one.
# A finding lands in $(BUILD)/fuzz/findings. Once mended, keep it in tests/fuzz/inputs/TARGET/.

FUZZ_TARGETS := decode-go1 decode-go2 decode-perf decode-fxt decode-jobs decode-pcapng decode-perfetto \
  go perf perf-companions fxt json shipped text events engine upgrade ctf packets
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang

.PHONY: fuzz fuzzer fuzz-ctf-metadata

fuzz: $(FUZZ_TARGETS:%=fuzz-%) fuzz-ctf-metadata

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzer $(BUILD)/tracemill
	tests/fuzz/driver/run $(abspath $(BUILD)/fuzz/libfuzzer $(BUILD)/tracemill $(BUILD)/fuzz) $* $(FUZZ_SECONDS)

# The importer is Lua, so its fuzzer is too.
fuzz-ctf-metadata:
	lua5.4 tests/ctf/mangle.lua $$$$ $(FUZZ_SECONDS)s tests/ctf/metadata/*.tsdl $$(find tests/fixtures/ctf -name metadata)

fuzzer:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' \
	  CFLAGS='-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all' $(BUILD)/fuzz/libfuzzer

COMMAND_OBJECTS := $(call objects,$(filter-out toolkit/cli/main.c,$(CLI_SOURCES)) tests/support/command.c)

$(BUILD)/libfuzzer: $(call objects,tests/fuzz/driver/libfuzzer.c tests/fuzz/codecs.c tests/fuzz/commands.c tests/fuzz/perf.c tests/fuzz/folders.c runtime/testing/laws.c $(EXAMPLE_SOURCES)) \
  $(COMMAND_OBJECTS) $(BUILD)/libtracemill.a
	$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

# These tests run commands in their own process.
TEST_OBJECTS_fuzz := $(COMMAND_OBJECTS) $(call objects,runtime/testing/laws.c)
TEST_OBJECTS_faults := $(COMMAND_OBJECTS)
TEST_OBJECTS_perf_file := $(COMMAND_OBJECTS)
TEST_LIBS_faults := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=write,--wrap=fwrite

$(BUILD)/libfuzzer test-fuzz: | $(BUILD)/ctf/kernel.so
$(BUILD)/ctf/kernel.so: tests/ctf/metadata/kernel.tsdl $(shell find gen -name '*.lua') $(wildcard runtime/*.[ch] runtime/*/*.h)
	@mkdir -p $(@D)
	@$(SAY) MODULE $@
	@CC='$(CC) $(CFLAGS)' gen/tracemill-gen import $< --module -o $@
