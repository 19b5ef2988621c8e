# generated/ is committed, so only these two targets need Lua and re2c.

.PHONY: generate check-generated

SPECS := $(sort $(filter-out spec/examples/,$(wildcard spec/*/)) $(wildcard spec/examples/*/))
# The library's interface has these formats' codecs. The other specs add nothing to it.
PUBLIC_SPECS := fxt go1 go2 perf $(notdir $(wildcard spec/examples/*))
LEXERS := $(sort $(wildcard runtime/*/*.re toolkit/*/*.re toolkit/*/*/*.re))

# Generates everything into $(BUILD)/generated, from nothing.
define generate_aside
	@rm -rf $(BUILD)/generated && mkdir -p $(BUILD)/generated/lexers
	@for spec in $(SPECS); do \
	  name=$$(basename $$spec); \
	  case ' $(PUBLIC_SPECS) ' in *" $$name "*) scope= ;; *) scope=--internal ;; esac; \
	  gen/tracemill-gen $$spec $$scope -o $(BUILD)/generated/$$name || exit; done
	@for lexer in $(LEXERS); do \
	  re2c -W -Werror -i --no-generation-date --no-version $$lexer \
	    -o $(BUILD)/generated/lexers/$$(basename $$lexer .re).c || exit; done
endef

# Files that stay the same keep their times, so that make rebuilds no more than it must.
generate:
	$(generate_aside)
	@mkdir -p generated
	@cd generated && find . -type f | while read -r file; do \
	  cmp -s "$$file" "$(abspath $(BUILD))/generated/$$file" || rm "$$file"; done
	@find generated -mindepth 1 -type d -empty -delete
	@cd $(BUILD)/generated && find . -type f | while read -r file; do \
	  [ -e "$(CURDIR)/generated/$$file" ] || install -D -m 644 "$$file" "$(CURDIR)/generated/$$file"; done

check-generated:
	$(generate_aside)
	@diff -ru generated $(BUILD)/generated || \
	  { echo 'generated/ is stale, or holds a file that nothing generates: run `make generate`' >&2; exit 1; }
