#!/usr/bin/env bash
# --spec, modules, their cache, and --table.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
PATH=$BUILD:$PATH

# Writes a small spec and a trace of it, and gives the test a cache of its own.
start() {
  export XDG_CACHE_HOME=$PWD/cache
  cat >bell.lua <<'END'
format "bell" { language = 1, file = "record" }
frame "record" { { "number", u8, tag = true }, body }
table "doors" { external = true }
record "Ring" { number = 1, doc = "Someone rings.", { "door", u8, index = "doors" } }
END
  printf '\1\7' >trace
}

modules() { find cache -name '*.so' | wc -l; }

test_a_spec_is_compiled_once_and_again_when_it_changes() {
  start
  tracemill events --spec bell.lua trace
  cp bell.lua same.lua
  CC=false exits 0 tracemill events --spec same.lua trace
  said 'Ring door=7'
  sed -i s/Ring/Buzz/ bell.lua
  exits 0 tracemill events --spec bell.lua trace
  said 'Buzz door=7'
  [ "$(modules)" = 2 ]
  [ "$(stat -c %a cache/tracemill)" = 700 ]
}

test_runs_share_a_cold_cache() {
  start
  local runs=() run
  for run in 1 2 3; do
    tracemill check --spec bell.lua trace &
    runs+=($!)
  done
  for run in "${runs[@]}"; do wait "$run"; done
  [ "$(find cache/tracemill -mindepth 1 | wc -l)" = 1 ]
}

test_a_damaged_module_is_built_again_and_an_idle_one_removed() {
  start
  tracemill check --spec bell.lua trace
  echo damaged >"$(echo cache/tracemill/*.so)"
  touch -d '40 days ago' cache/tracemill/idle.so
  touch -d '20 days ago' cache/tracemill/recent.so
  tracemill check --spec bell.lua trace
  [ ! -e cache/tracemill/idle.so ]
  [ -e cache/tracemill/recent.so ]
}

test_a_cache_that_others_may_write_is_not_used() {
  start
  mkdir -p cache/tracemill
  chmod 777 cache/tracemill
  exits 0 tracemill check --spec bell.lua trace
  said 'others may write there'
  [ "$(modules)" = 0 ]
}

test_a_module_needs_neither_lua_nor_a_compiler() {
  start
  "$generate" bell.lua --module -o bell.so
  exits 0 env PATH=/nowhere CC=false "$BUILD/tracemill" events --spec bell.so trace
  said 'Ring door=7'
  exits 1 "$generate" bell.lua --module -o trace
  said 'trace is no module'
}

test_what_is_missing_is_named_with_what_to_do() {
  start
  CC=missing-cc exits 1 tracemill check --spec bell.lua trace
  said 'missing-cc' 'install one or set CC'
  exits 1 env PATH=/nowhere "$BUILD/tracemill" check --spec bell.lua trace
  said 'install Lua 5.4'
  cp "$BUILD/tracemill" alone
  exits 1 env PATH=/nowhere ./alone check --spec bell.lua trace
  said 'neither beside this program nor on the PATH'
  exits 1 tracemill check --spec bel trace
  said 'no such file or folder, nor a shipped spec'
  [ "$(find cache/tracemill -mindepth 1 | wc -l)" = 0 ]
}

test_a_module_of_another_release_is_refused() {
  start
  echo 'const char *tml_module_exports[3] = {"0.9.0"};' | cc -shared -fPIC -x c - -o old.so
  exits 1 tracemill check --spec old.so trace
  said 'another release or build (0.9.0)' 'tracemill-gen SPEC --module'
  echo 'int other;' | cc -shared -fPIC -x c - -o other.so
  exits 1 tracemill check --spec other.so trace
  said 'no module of tracemill'
}

test_a_fault_in_a_spec_is_located() {
  start
  sed -i 's/index = "doors"/index = "dors"/' bell.lua
  exits 1 tracemill check --spec bell.lua trace
  said bell.lua:4 dors
}

test_the_path_of_a_spec_is_never_a_command() {
  start
  local name="-a b'\"\$(touch made);*.lua"
  mv bell.lua "./$name"
  export XDG_CACHE_HOME="$PWD/cache $name"
  tracemill check --spec "$name" trace
  [ ! -e made ]
}

test_a_table_reads_the_same_however_it_was_saved() {
  start
  printf '7\tback door\n' >plain
  printf '\xef\xbb\xbf\r\n0x7\tback door\r\n\r\n' >windows
  gzip -c plain >packed
  for file in plain windows packed; do
    exits 0 tracemill events --spec bell.lua trace --table doors=$file
    said 'Ring door="back door"'
  done
  printf '7\tfront\nback\t8\n' >bad
  exits 1 tracemill events --spec bell.lua trace --table doors=bad
  said 'bad:2' 'expected an id, a tab and text'
  exits 2 tracemill events --spec bell.lua trace --table dors=plain
  said 'no table "dors"'
}

run_tests
