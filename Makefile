# `make` builds the program and the libraries into $(BUILD). The other targets are in mk/.

BUILD ?= build
CFLAGS ?= -O2 -g
VERSION := $(shell sed -n 's/^\#define TML_VERSION "\(.*\)"/\1/p' runtime/base.h)
SONAME := libtracemill.so.$(firstword $(subst ., ,$(VERSION)))

# All cores, unless -j says otherwise. Several goals, as in `make clean all`, keep their order.
CORES := $(shell nproc 2>/dev/null || echo 1)
ifeq ($(MAKELEVEL)$(word 2,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(CORES)
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
PROJECT_FLAGS := -std=c11 -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64 -I. $(WARNINGS)
# gcc for x86 zeroes a large struct with `rep stos`, which takes longer to start than memset to finish.
TUNING := $(shell $(CC) -mstringop-strategy=libcall -E - </dev/null >/dev/null 2>&1 && echo -mstringop-strategy=libcall)
COMPILE = $(CC) $(PROJECT_FLAGS) $(TUNING) -fPIC -fvisibility=hidden -fno-semantic-interposition $(CPPFLAGS) $(CFLAGS) $(LAST_FLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
LIBS := -lz -lzstd -ldw -lelf -liberty -ldl -lm

CLI_SOURCES := $(sort $(wildcard toolkit/cli/*.c toolkit/cli/*/*.c))
GENERATED_SOURCES := $(filter-out %_test.c %_tool.c,$(wildcard generated/*/*.c))
EXAMPLE_SOURCES := $(filter $(patsubst spec/examples/%,generated/%/%,$(wildcard spec/examples/*)),$(GENERATED_SOURCES))
CORE_SOURCES := $(sort $(filter-out $(EXAMPLE_SOURCES) runtime/tool/tool.c, \
  $(wildcard runtime/*.c runtime/text/*.c runtime/timeline/*.c runtime/tool/*.c runtime/tracer/*.c) $(GENERATED_SOURCES)))
LIB_SOURCES := $(CORE_SOURCES) $(sort $(filter-out $(CLI_SOURCES),$(shell find toolkit -name "*.c")))
# One short line for each step, unless make is silent. `make -n` shows the commands.
SAY := $(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,echo)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.PHONY: all clean
.DELETE_ON_ERROR:

all: $(if $(CLI_SOURCES),$(BUILD)/tracemill) $(BUILD)/libtracemill.a $(BUILD)/libtracemill.so

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@$(SAY) CC $<
	@$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/libtracemill.a: $(call objects,$(LIB_SOURCES))
	@rm -f $@
	@$(SAY) AR $@
	@$(AR) qcs $@ $^

$(BUILD)/libtracemill.so: $(call objects,$(LIB_SOURCES))
	@$(SAY) LD $@
	@$(LINK) -shared -Wl,--exclude-libs,ALL -Wl,-soname,$(SONAME) $^ $(LIBS) -o $@
	@ln -sf libtracemill.so $(BUILD)/$(SONAME)

$(BUILD)/tracemill: $(call objects,$(CLI_SOURCES)) $(BUILD)/libtracemill.a | $(BUILD)/tracemill-gen
	@$(SAY) LD $@
	@$(LINK) $^ $(LIBS) -o $@

# tracemill looks for its generator beside itself.
$(BUILD)/tracemill-gen:
	@mkdir -p $(@D) && ln -sfr gen/tracemill-gen $@

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD)/obj -name "*.d" 2>/dev/null)
