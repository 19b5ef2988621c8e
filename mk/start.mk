# The first two things that a newcomer runs.

.PHONY: setup demo

setup:
	@scripts/setup

DEMO := $(BUILD)/demo
DEMO_TRACE := tests/fixtures/go/go1.26.trace
CAFE := docs/examples/cafe/cafe

demo: export XDG_CACHE_HOME := $(abspath $(DEMO))/cache
demo: | $(filter setup,$(MAKECMDGOALS))
	@printf '\n1. A record, as the spec describes it:\n\n'
	@grep -A2 '^record "GoUnblock"' spec/go2/records.lua
	@printf '\n2. Generate C from the spec. This is the decoder of that record:\n\n'
	gen/tracemill-gen spec/go2 -o $(DEMO) --prefix demo --amalgamate
	@sed -n '/^static void decode_go_unblock(/,/^}/p' $(DEMO)/demo.c
	@printf '\n3. Compile it. It needs only libc:\n\n'
	$(CC) -O1 $(DEMO)/demo.c $(DEMO)/demo_tool.c -o $(DEMO)/tool
	@printf '\n4. Decode a trace that Go 1.26 wrote:\n\n'
	$(DEMO)/tool dump $(DEMO_TRACE) | grep -m3 '^GoUnblock'
	@printf '\n5. Decode every record to a struct, encode it again, and compare the files:\n\n'
	$(DEMO)/tool roundtrip $(DEMO_TRACE) -o $(DEMO)/copy.trace
	cmp $(DEMO_TRACE) $(DEMO)/copy.trace && echo 'The bytes are the same.'
	@printf '\n6. Now a format of your own. A clock and a few rows say what its records mean:\n\n'
	@grep '^clock\|^timeline' $(CAFE).lua
	@printf '\n7. Generate its tracer, and trace a program:\n\n'
	gen/tracemill-gen $(CAFE).lua -o $(DEMO)/cafe --prefix acme --amalgamate
	$(CC) -I$(DEMO)/cafe $(CAFE).c $(DEMO)/cafe/acme.c -o $(DEMO)/cafe/cafe
	$(DEMO)/cafe/cafe >$(DEMO)/cafe.trace
	@printf '\n8. Give the spec to tracemill, which takes a minute to build the first time:\n\n'
	@$(MAKE) -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(CORES)) $(BUILD)/tracemill
	$(BUILD)/tracemill spans --spec $(CAFE).lua $(DEMO)/cafe.trace --slowest 3
	$(BUILD)/tracemill convert --spec $(CAFE).lua $(DEMO)/cafe.trace -o $(DEMO)/cafe.pftrace
	@printf '\nOpen $(DEMO)/cafe.pftrace in https://ui.perfetto.dev to see the timeline.\n'
