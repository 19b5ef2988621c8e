#!/usr/bin/env bash
# Times the example's emit call against barectf's tracer for the same event, and prints one line.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
command -v barectf >/dev/null || { echo "emit: barectf is not installed (Debian: python3-barectf)" >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$root/gen/tracemill-gen" "$root/spec/examples/jobs" -o . --prefix acme --amalgamate
barectf generate "$root/tests/bench/emit/barectf.yaml"
# The race includes headers that exist only here, so its name keeps it from the build and the linter.
cp "$root/tests/bench/emit/race.c.in" race.c
${CC:-cc} -O2 -DNDEBUG race.c acme.c barectf.c -o race
./race
