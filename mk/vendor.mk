# `make amalgamation` writes code to vendor into $(BUILD)/amalgamation: each shipped format's codec,
# and the whole Go reader and writer. NAME=acme puts the latter's symbols under another prefix.
# `make check-upstream GOROOT=...` compares the Go spec with a toolchain's event table.

.PHONY: amalgamation check-upstream

NAME := tml
GO_SPEC := spec/go2
GOROOT ?= $(shell go env GOROOT 2>/dev/null)
LUA := LUA_PATH='./?.lua' LUA_PATH_5_4='./?.lua' lua5.4

amalgamation:
	@for format in $(notdir $(patsubst %/,%,$(dir $(wildcard spec/*/format.lua)))); do \
	  gen/tracemill-gen spec/$$format -o $(BUILD)/amalgamation/$$format --amalgamate || exit; done
	@$(LUA) scripts/amalgamate-go.lua $(BUILD)/amalgamation $(NAME) $(LIB_SOURCES)
	@echo 'The Go reader and writer: $(BUILD)/amalgamation/$(NAME)_go.[ch]'

check-upstream:
	@$(LUA) scripts/check-upstream.lua '$(GOROOT)' '$(GO_SPEC)'
