#!/usr/bin/env bash
# Measures generated tracers beside barectf's: the time of a call, and the flash of a Cortex-M0.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
here=$root/tests/bench/emit
command -v barectf >/dev/null || { echo "emit: barectf is not installed (Debian: python3-barectf)" >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The programs include headers that exist only here, so their names keep them from the build and the linter.
"$root/gen/tracemill-gen" "$root/spec/examples/server" -o . --prefix acme --amalgamate
barectf generate "$here/barectf.yaml"
${CC:-cc} -O2 -DNDEBUG -pthread -I. -x c "$here/race.c.in" acme.c acme_posix.c barectf.c -o race
./race

flash() {
  arm-none-eabi-gcc -w -DNDEBUG -mcpu=cortex-m0 -mthumb -Os -ffreestanding -ffunction-sections -fdata-sections \
    -Wl,--gc-sections,-e,main -nostartfiles --specs=nano.specs -I. -x c "$@"
  arm-none-eabi-size a.out | awk 'NR == 2 { print $1 + $2 }'
}

rm acme*
"$root/gen/tracemill-gen" "$root/tests/portable/specs/rtos.lua" -o . --prefix acme --amalgamate
barectf generate "$here/rtos.yaml"
for job in '-UTABLES five records of numbers' '-DTABLES with a string and a stack'; do
  echo "flash, ${job#* }: tracemill $(flash "${job%% *}" "$root/tests/portable/rtos.c.in" acme.c) bytes," \
    "barectf $(flash "${job%% *}" "$here/rtos.c.in" barectf.c)"
done
