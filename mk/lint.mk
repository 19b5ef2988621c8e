# `make lint` checks all hand-written code. `make lint FILES='a.c b.lua'` checks only those files,
# and `make format` lays C out as the check wants it.

.PHONY: lint lint-layout lint-c lint-lua lint-lua-types format

FILES ?= $(shell find tracemill.h gen runtime toolkit tests scripts docs spec -type f \
  \( -name '*.[ch]' -o -name '*.lua' -o -name tracemill-gen \) 2>/dev/null | sort)
C_FILES = $(filter %.c %.h,$(FILES))
LUA_FILES = $(filter %.lua %/tracemill-gen,$(FILES))
LUA_LANGUAGE_SERVER ?= $(firstword $(wildcard $(BUILD)/tools/bin/lua-language-server) lua-language-server)

lint: lint-layout lint-c lint-lua lint-lua-types

format:
	$(if $(C_FILES),@clang-format -i $(C_FILES))

lint-layout:
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))

# Strict warnings from gcc, and from clang through clang-tidy. A file that passed is checked again
# only when it, or a header that it includes, has changed.
lint-c: $(patsubst %,$(BUILD)/lint/%.passed,$(filter %.c,$(FILES)))
$(BUILD)/lint/%.passed: % .clang-tidy
	@mkdir -p $(@D) && touch $@.started
	@gcc $(PROJECT_FLAGS) $(CHECK_CFLAGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.passed=.d) $<
	@clang-tidy --quiet $< -- $(PROJECT_FLAGS) $(CHECK_CFLAGS) 2>/dev/null
	@mv $@.started $@
-include $(shell find $(BUILD)/lint -name "*.d" 2>/dev/null)

lint-lua:
	$(if $(LUA_FILES),@luacheck --quiet $(LUA_FILES))

lint-lua-types:
	$(if $(filter gen/%,$(LUA_FILES)),@scripts/check-lua-types $(LUA_LANGUAGE_SERVER) gen)
	$(if $(filter spec/%,$(LUA_FILES)),@scripts/check-lua-types $(LUA_LANGUAGE_SERVER) spec)
