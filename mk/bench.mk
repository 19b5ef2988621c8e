# `make bench` runs each headline job beside its peer. `make bench JOBS=perf` runs those that match.

.PHONY: bench

bench: $(BUILD)/tracemill
	@scripts/setup bench
	@tests/bench/run $(abspath $(BUILD)/tracemill $(BUILD)/bench) '$(or $(JOBS),.)'
	$(if $(JOBS),,@BUILD=$(abspath $(BUILD)) bash tests/bench/emit.sh)
