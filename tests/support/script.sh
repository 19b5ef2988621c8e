# What test scripts share. Source it from the project's root, define functions called test_*, and
# end with run_tests. Each runs in an empty folder of its own, and fails at its first failing command.
# ONLY=TEXT runs just those whose names hold TEXT.
# shellcheck shell=bash disable=SC2034
set -o pipefail
root=$PWD
BUILD=${BUILD:-$root/build}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
generate=$root/gen/tracemill-gen
example=$root/spec/examples/jobs
strict=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
sanitize=('-fsanitize=address,undefined' -fno-sanitize-recover=all)
# A test's own make must not inherit the options of the one that runs the tests.
unset MAKEFLAGS MFLAGS MAKELEVEL

# exits CODE COMMAND...: leaves what the command printed in the file `said`.
exits() {
  local wanted=$1 code=0
  shift
  "$@" >said 2>&1 || code=$?
  [ "$code" = "$wanted" ] || { echo "exit code $code, not $wanted: $*"; cat said; return 1; }
}

# said TEXT...: the last `exits` printed each of these.
said() {
  local text
  for text; do
    grep -qF -- "$text" said || { echo "this was not said: $text"; cat said; return 1; }
  done
}

# share_build COPY: gives a copy of the project the objects of the build under test, so that its
# `make` compiles only what differs from this tree.
share_build() {
  local file
  mkdir -p "$1/build/obj"
  tar -cC "$BUILD/obj" --exclude='*_test.*' --exclude=testing runtime generated toolkit | tar -xC "$1/build/obj"
  find "$1" -path "$1/build" -prune -o -type f -exec touch -d @1 {} +
  find "$1/build" -type f -exec touch -d @2 {} +
  (cd "$1" && find runtime generated toolkit -name '*.[ch]') | while read -r file; do
    cmp -s "$1/$file" "$root/$file" || touch "$1/$file"
  done
}

run_tests() {
  local name passed=0 failed=0
  for name in $(compgen -A function test_ | grep -F -- "${ONLY:-test_}"); do
    mkdir "$work/$name"
    (
      set -eE
      trap 'echo "line $LINENO: $BASH_COMMAND" >&2' ERR
      cd "$work/$name"
      "$name"
    ) >"$work/log" 2>&1
    # shellcheck disable=SC2181 # Within an `if`, set -e would have no effect.
    if [ $? = 0 ]; then
      passed=$((passed + 1))
    else
      failed=$((failed + 1))
      echo "FAILED: $name"
      tail -40 "$work/log"
    fi
  done
  echo "$passed passed, $failed failed"
  [ "$failed" = 0 ] && [ "$passed" != 0 ]
}
