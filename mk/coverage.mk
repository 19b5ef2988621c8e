# `make coverage` runs the C tests with gcov, and prints the share of lines that ran in each layer.

.PHONY: coverage

coverage:
	@find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage' test-programs
	@for layer in runtime generated toolkit; do \
	  find $(BUILD)/coverage/obj/$$layer -name '*.gcno' ! -name '*_test.gcno' | xargs gcov -n 2>/dev/null | \
	  awk -F'[:% ]+' -v layer=$$layer '/^File/ { is_own = $$0 ~ layer "/.*[.]c.$$" } \
	    /^Lines/ && is_own { ran += $$3 * $$5 / 100; all += $$5; is_own = 0 } \
	    END { printf "%s: %.1f%% of %d lines\n", layer, 100 * ran / all, all }'; done
