#!/usr/bin/env bash
# Vendored code away from home: in parts, as C++, on a Cortex-M and on Windows.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
here=$root/tests/portable server=$root/spec/examples/server firmware=$root/docs/examples/firmware
cortex_m=(arm-none-eabi-gcc -mthumb -Os -ffreestanding -ffunction-sections -fdata-sections)
bare_link=('-Wl,--gc-sections,-e,main' -nostartfiles --specs=nano.specs)

vendor() {
  rm -f acme*
  "$generate" "$1" -o . --prefix acme --amalgamate "${@:2}"
}

test_the_source_is_clean_as_cxx() {
  local spec as_cxx=(-x c++ -Wall -Wextra -Wno-missing-field-initializers -Werror -fsyntax-only)
  for spec in "$example" "$server" "$root"/spec/{go2,fxt,pcapng} "$root/tests/kinds/specs/everything.lua" \
    "$root"/tests/generator/specs/{bit_fields,evolution,rows}.lua; do
    vendor "$spec"
    g++ -std=c++17 "${as_cxx[@]}" acme.c
    clang++ -std=c++20 "${as_cxx[@]}" acme.c
  done
  vendor "$server" --only tracer
  g++ -std=c++17 "${as_cxx[@]}" acme.c acme_posix.c
}

test_a_codec_built_as_cxx_serves_a_tool_built_as_c() {
  local trace=$root/tests/fixtures/go/go1.26.trace
  vendor "$root/spec/go2"
  g++ -x c++ -c acme.c
  cc acme_tool.c acme.o
  ./a.out dump "$trace" | ./a.out assemble - -o - | cmp - "$trace"
}

test_each_part_stands_alone() {
  local spec part
  for spec in "$example" "$server" "$firmware/firmware.lua" "$root/tests/vendoring/specs/probe.lua"; do
    for part in tracer codec reader tracer,reader; do
      vendor "$spec" --only "$part"
      gcc -std=c11 "${strict[@]}" -shared -fPIC -Wl,--no-undefined acme*.c -o "$part.so"
      clang -std=c11 "${strict[@]}" -ffreestanding -nostdlibinc -fsyntax-only acme.c
    done
    nm -Dj tracer.so | grep -q _emit_
    nm -Dj codec.so | grep -q _record_decode
    nm -Dj reader.so | grep -q _reader_next
    exits 1 grep -e _emit_ -e _reader_next <(nm -Dj codec.so)
  done
  exits 2 "$generate" "$example" -o . --amalgamate --only writer
  exits 1 "$generate" "$root/spec/go2" -o out --amalgamate --only tracer
  said 'has no tracer'
}

test_a_tracer_alone_is_short() {
  vendor "$here/specs/rtos.lua" --only tracer
  [ "$(cat acme.[ch] | wc -l)" -le 1200 ]
}

# The sum is of what release 1.0 wrote. When its tables start afresh depends on the size of a pointer.
test_a_tracer_without_packets_keeps_its_bytes_and_its_flushes() {
  vendor "$here/specs/rtos.lua" --only tracer
  cc "${sanitize[@]}" -I. -x c "$here/seeded.c.in" acme.c
  ./a.out >trace
  [ "$(getconf LONG_BIT)" != 64 ] || [ "$(cksum <trace)" = '1251626662 617186' ]
}

test_the_code_is_clean_for_cortex_m_and_a_tracer_has_small_frames() {
  local spec
  for spec in "$example" "$server" "$here/specs/rtos.lua" "$root/tests/vendoring/specs/probe.lua"; do
    vendor "$spec"
    "${cortex_m[@]}" -mcpu=cortex-m4 -std=c11 "${strict[@]}" -fsyntax-only acme.c
    vendor "$spec" --only tracer
    "${cortex_m[@]}" -mcpu=cortex-m0 -std=c11 "${strict[@]}" -Wstack-usage=256 -c acme.c
    exits 1 grep -e decode -e _type -e _format -e acme_print <(arm-none-eabi-nm -j acme.o)
  done
}

flash() {
  "${cortex_m[@]}" -mcpu=cortex-m0 "${bare_link[@]}" -I. "$@" acme.c
  arm-none-eabi-size a.out | awk 'NR == 2 { print $1 + $2 }'
}

# Other versions of gcc differ a little, so `make bench` has the close comparison with barectf.
test_firmware_links_only_what_it_calls() {
  vendor "$here/specs/rtos.lua"
  [ "$(flash -x c "$here/rtos.c.in")" -le 1800 ]
  exits 1 grep -e strings -e arena -e option -e packet -e div <(arm-none-eabi-nm -j a.out)
  [ "$(flash -DTABLES -x c "$here/rtos.c.in")" -le 3700 ]
  exits 1 grep -e decode -e _type -e _format -e div -e malloc <(arm-none-eabi-nm -j a.out)
}

test_external_strings_stay_out_of_flash() {
  vendor "$firmware/firmware.lua" --only tracer
  echo "SECTIONS { $(grep '^trace_strings ' "$root/docs/guides/firmware.md") } INSERT AFTER .comment;" >strings.ld
  flash "${strict[@]}" -Tstrings.ld "$firmware/firmware.c"
  arm-none-eabi-objcopy -O binary a.out image
  exits 1 grep -a motor image
  exits 0 arm-none-eabi-readelf -p trace_strings a.out
  said 'motor starts' 'motor stalls'
}

# Wine is large, so the tool is run only where it is installed.
test_the_tool_builds_for_windows_and_keeps_bytes_as_they_are() {
  vendor "$server"
  x86_64-w64-mingw32-gcc -std=c11 "${strict[@]}" -fsyntax-only acme.c acme_tool.c
  vendor "$example"
  x86_64-w64-mingw32-gcc -O1 "${strict[@]}" acme.c acme_tool.c -o tool.exe
  command -v wine >/dev/null || return 0
  export WINEPREFIX=$PWD/wine WINEDEBUG=-all
  trap 'wineserver -k' EXIT
  printf 'JOBS\0\2\1\1\0\4\r\n\32\n\6\5\0\0\0\7\1' >trace
  wine tool.exe dump - <trace | wine tool.exe assemble - -o - | cmp - trace
  cp trace same
  wine tool.exe roundtrip same -o same
  cmp same trace
  wine tool.exe dump trace -o NUL
  [ "$(echo same* NUL*)" = 'same NUL*' ]
}

run_tests
