# The first two things that a newcomer runs.

.PHONY: setup demo

setup:
	@scripts/setup

DEMO := $(BUILD)/demo
DEMO_TRACE := tests/fixtures/go/go1.26.trace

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
