#!/usr/bin/env bash
# docs/guides/new-version.md: its commands, a pretend next Go, and `make check-upstream` on a pretend toolchain.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
# shellcheck source=tests/support/pages.sh
source tests/support/pages.sh
fixtures=$root/tests/fixtures/go

test_the_page() {
  PATH=$root/gen:$PATH XDG_CACHE_HOME=$PWD/cache follow_page "$root/docs/guides/new-version.md"
}

# Nothing here names a version or a number, so the rehearsal also passes once the recipe is followed.
newest=$(sed -n 's/^  versions = .* \([0-9]*\) },.*/\1/p' spec/go2/format.lua)
next=$((newest + 1))
free_number=$(($(grep -ho 'number = [0-9]*' spec/go2/*.lua | awk '$3 < 128 { print $3 }' | sort -n | tail -1) + 1))

# A new record with a kind row, and two new fields: one filled, one bound. Only spec/ is touched.
pretend_next_go() {
  sed -i "/^  versions = / s/ },/, $next },/" spec/go2/format.lua
  sed -i "/^record \"ProcStart\"/,/p_seq/ s/{ \"p_seq\", uleb }/&, { \"filled\", uleb, since = $next }, { \"bound\", uleb, since = $next }/" \
    spec/go2/records.lua
  sed -i '/^map "ProcStart"/ { s/fill = { /&"filled", /; n; s/proc = wire "p",/& bound = wire "bound",/ }' spec/go2/rows.lua
  sed -i 's|{ "HeapGoal", label = "[^"]*" }|&, { "Pretend", label = "/pretend:bytes" }|
    /^detail "proc_transition"/ s/ }$/, { "bound", u64 } }/' spec/go2/kinds.lua
  cat >spec/go2/pretend.lua <<END
record "Pretend" { number = $free_number, since = $next, doc = "A new measure.", use "timed", { "value", uleb } }
map "Pretend" { stateless = true, Metric { name = "Pretend", value = wire "value" } }
END
}

test_the_next_go_needs_only_the_spec_to_change() {
  tracemill upgrade "$fixtures/go1.26.trace" -o newest.trace
  tracemill dump newest.trace |
    sed "1s/$newest/$next/; s/^ProcStart .* p_seq=[0-9]*/& filled=5 bound=6/; /^ProcStart /a Pretend dt=0 value=4096" >future.txt
  cp -r "$root"/{Makefile,tracemill.h,mk,gen,spec,runtime,generated,toolkit} .
  pretend_next_go
  exits 0 "$generate" diff "$root/spec/go2" spec/go2
  said "Version $next:" "Pretend: is added, with number $free_number" 'ProcStart: field "bound" is added'
  "$generate" spec/go2 -o generated/go2
  share_build .
  make -s BUILD=build CFLAGS=-O0 build/tracemill

  build/tracemill assemble future.txt -o future.trace
  build/tracemill dump future.trace | sed 's/ size=[0-9]*$//' | cmp - <(sed 's/ size=[0-9]*$//' future.txt)
  exits 0 build/tracemill roundtrip future.trace
  said identical
  build/tracemill check future.trace
  build/tracemill events future.trace >parsed
  [ "$(grep -c 'Metric .*Name="/pretend:bytes" Value=Value{Uint64(4096)}' parsed)" = "$(grep -c ^Pretend future.txt)" ]
  # A bound field passes through events and back, which a filled one does not.
  build/tracemill upgrade future.trace -o - | build/tracemill dump - >rewritten
  grep -q '^ProcStart .* filled=0 bound=6' rewritten
  build/tracemill upgrade newest.trace -o - | build/tracemill check -

  exits 1 tracemill stats future.trace
  said "Go1.$next is not a supported version" "Go1.$newest" --assume-version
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
