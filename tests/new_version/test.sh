#!/usr/bin/env bash
# The recipe of docs/guides/new-version.md: a pretend Go 1.27, and `make check-upstream` on a pretend toolchain.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
fixtures=$root/tests/fixtures/go

# One new record with a kind row, and one new field on an old record. Only spec/ is touched.
pretend_go_1_27() {
  sed -i 's/versions = { 22, 23, 25, 26 }/versions = { 22, 23, 25, 26, 27 }/' spec/go2/format.lua
  sed -i '/^record "ProcStart"/,/p_seq/ s/{ "p_seq", uleb }/&, { "cpu", uleb, since = 27 }/' spec/go2/records.lua
  sed -i '/^map "ProcStart"/ s/fill = { /&"cpu", /' spec/go2/rows.lua
  sed -i 's|{ "HeapGoal", label = "[^"]*" }|&, { "HeapLimit", label = "/gc/gomemlimit:bytes" }|' spec/go2/kinds.lua
  cat >spec/go2/tomorrow.lua <<'END'
record "HeapLimit" { number = 53, since = 27,
  doc = "The soft memory limit.",
  use "timed", { "limit_value", uleb } }
map "HeapLimit" { stateless = true, Metric { name = "HeapLimit", value = wire "limit_value" } }
END
}

test_go_1_27_needs_only_the_spec_to_change() {
  tracemill dump "$fixtures/go1.26.trace" |
    sed '1s/26/27/; s/^ProcStart .*/& cpu=5\nHeapLimit dt=0 limit_value=4096/' >future.txt
  cp -r "$root"/{Makefile,mk,gen,spec,runtime,generated,toolkit} .
  pretend_go_1_27
  exits 0 "$generate" diff "$root/spec/go2" spec/go2
  said 'Version 27:' 'HeapLimit: is added, with number 53' 'ProcStart: field "cpu" is added'
  "$generate" spec/go2 -o generated/go2
  share_build .
  make -s BUILD=build CFLAGS=-O0 build/tracemill

  build/tracemill assemble future.txt -o future.trace
  build/tracemill dump future.trace | sed 's/ size=[0-9]*$//' | cmp - <(sed 's/ size=[0-9]*$//' future.txt)
  exits 0 build/tracemill roundtrip future.trace
  said identical
  build/tracemill check future.trace
  build/tracemill events future.trace >parsed
  [ "$(grep -c 'Metric .*Name="/gc/gomemlimit:bytes" Value=Value{Uint64(4096)}' parsed)" = "$(grep -c ^HeapLimit future.txt)" ]

  exits 1 tracemill stats future.trace
  said 'Go1.27 is not a supported version' Go1.26 --assume-version
  local trace
  for trace in "$fixtures"/*.trace; do
    build/tracemill roundtrip "$trace"
    build/tracemill events "$trace" | cmp - <(tracemill events "$trace")
  done
}

# A toolchain with a small event table in the layout of Go's, and the spec that agrees with it.
pretend_toolchain() {
  mkdir -p go/src/internal/trace/{tracev2,version}
  cat >go/src/internal/trace/tracev2/events.go <<'END'

const (
	EvNone EventType = iota
	EvText // some text [ID]
	EvStop // a stop [timestamp, stack ID]
)

const (
	MaxEvent EventType = 127 + iota
	// Added in Go 1.22.
	EvTrial
)

var specs = [...]EventSpec{
	EvText: {Name: "Text", Args: []string{"id"}, HasData: true},
	EvStop: {
		Name:     "Stop",
		Args:     []string{"dt", "stack"},
		StackIDs: []int{1},
	},
	EvTrial: {Name: "Trial", Experiment: Some},
}
END
  printf '\n\tGo122: tracev2.Specs()[:tracev2.EvText+1],\n\tGo123: tracev2.Specs(),\n' >go/src/internal/trace/version/version.go
  cat >spec.lua <<'END'
format "small" { language = 1, versions = { 22, 23 }, header = { version = u8 }, file = "record" }
frame "record" { { "number", u8, tag = true }, body }
type "stack" { uleb }
group "timed" { { "dt", uleb } }
record "Text" { number = 1, doc = "x", { "id", uleb }, { "n", uleb }, { "data", bytes, len = "n" } }
record "Stop" { number = 2, since = 23, doc = "x", use "timed", { "stack", "stack" } }
record "Trial" { number = 128, doc = "x" }
END
}

# upstream CODE EDIT SAID...
upstream() {
  sed "$2" spec.lua >edited.lua
  exits "$1" make -sC "$root" check-upstream GOROOT="$PWD/go" GO_SPEC="$PWD/edited.lua"
  said "${@:3}"
}

test_check_upstream_names_each_difference() {
  pretend_toolchain
  upstream 0 '' 'agrees with Go 1.23: 3 records'
  upstream 2 's/number = 2,/number = 3,/' "Stop has the number 3, and Go's has 2"
  upstream 2 's/since = 23,//' 'in the spec since version 22, and in Go since 23'
  upstream 2 's/, { "stack", "stack" }//' "[dt], and Go's has [dt stack]" '{ "stack", "stack", since = 23 }'
  upstream 2 's/, { "n", uleb }.*"n" }//' 'Text has no data'
  upstream 2 's/"Trial"/"Other"/' 'Go has no Other' 'The spec lacks Trial'
  upstream 2 's/22, 23/22/; s/since = 23,//' 'versions = { 22, 23 },'
}

test_the_lines_that_check_upstream_prints_mend_a_removed_record() {
  pretend_toolchain
  upstream 2 '/"Stop"/d; s/^group.*}$/& record "Keep" { number = 9, before = 23, doc = "x", use "timed" }/' 'The spec lacks Stop'
  { cat edited.lua; sed -n '/^record/,/}$/p' said; } >spec.lua
  upstream 0 '' 'agrees with Go'
}

test_check_upstream_says_when_there_is_no_table() {
  exits 2 make -sC "$root" check-upstream GOROOT="$PWD"
  said 'Go 1.25 or later'
}

run_tests
