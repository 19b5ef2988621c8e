#!/usr/bin/env bash
# Installs from a tarball and from a git URL, deletes the source, and uses what is left.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
# shellcheck source=tests/support/pages.sh
source tests/support/pages.sh
trace=$root/tests/fixtures/go/go1.26.trace

# install_from SOURCE PREFIX: staged under DESTDIR and then moved, as a package would be.
install_from() {
  share_build "$1" || return
  make -s -C "$1" BUILD=build CFLAGS=-O0 install PREFIX="$2" DESTDIR="$work/stage" || return
  mv "$work/stage$2" "$2" && rm -rf "$1" "$work/stage"
}

prefix=$work/usr
make -s dist BUILD="$work/dist" && tar -xzf "$work"/dist/tracemill-*.tar.gz -C "$work" || exit
install_from "$work"/tracemill-* "$prefix" || exit
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib

both_programs_work() {
  "$1/bin/tracemill" check "$trace"
  "$1/bin/tracemill-gen" "$1/share/tracemill/spec/go2" -o . --prefix acme --amalgamate
  cc acme.c acme_tool.c -o tool
  ./tool dump "$trace" | cmp - <("$1/bin/tracemill" dump "$trace")
  [ "$("$1/bin/tracemill-gen" --version)" = "tracemill-gen $(pkg-config --modversion tracemill)" ]
}

test_both_programs_work_from_the_tarball() {
  both_programs_work "$prefix"
}

test_both_programs_work_from_a_git_url() {
  local repository=$root
  if [ ! -e "$root/.git" ]; then
    tar -xzf "$work"/dist/tracemill-*.tar.gz
    repository=$(echo "$PWD"/tracemill-*)
    git -C "$repository" init -q
    git -C "$repository" add .
    git -C "$repository" -c user.name=test -c user.email=test@invalid commit -qm Import
  fi
  git clone -q --depth 1 "file://$repository" source
  install_from source "$PWD/with space"
  both_programs_work "$PWD/with space"
}

test_the_tarball_is_reproducible() {
  make -sC "$root" dist BUILD="$PWD"
  cmp tracemill-*.tar.gz "$work"/dist/tracemill-*.tar.gz
}

test_each_header_stands_alone_in_c_and_cxx() {
  local header
  for header in $(cd "$prefix/include/tracemill" && find . -name '*.h'); do
    echo "#include <$header>" >one.c
    cc -std=c11 "${strict[@]}" -I"$prefix/include/tracemill" -fsyntax-only one.c
    c++ -Wall -Wextra -Werror -I"$prefix/include/tracemill" -fsyntax-only -x c++ one.c
  done
}

test_both_libraries_show_exactly_what_the_headers_declare() {
  nm -Dj --defined-only "$prefix/lib/libtracemill.so" | sort >shared
  nm -gj --defined-only "$prefix/lib/libtracemill.a" | grep -v '^$\|:$' | sort | diff - shared
  grep -qx tml_go2_record_decode shared
  grep -rohE '\btml_\w+' "$prefix/include/tracemill" | sort -u >declared
  comm -23 shared declared | diff - /dev/null
  exits 1 grep jobs shared
}

test_use_from_make_and_cmake_is_as_the_page_says() {
  cp "$trace" app.trace
  follow_page "$root/docs/guides/vendoring.md"
}

test_the_one_header_is_as_its_page_says() {
  cp "$trace" app.trace
  follow_page "$root/docs/reference/c-api.md"
  tracemill stats app.pftrace
  ./report "$root/tests/fixtures/ctf/lttng" lttng.json
  grep -q lttng_ust_tracef lttng.json
}

test_a_format_links_with_the_installed_library() {
  tracemill-gen "$prefix/share/tracemill/spec/examples/jobs" -o made
  printf 'Trace jobs v1\nFinish dt=50 job=1 outcome=Done\n' | tracemill assemble --spec jobs - -o in
  # shellcheck disable=SC2046
  cc -x c "$root/tests/install/linked.c.in" -Imade made/jobs.c made/jobs_reflect.c $(pkg-config --cflags --libs tracemill)
  ./a.out in | cmp - <(tracemill events --spec jobs in)
}

test_the_man_pages_cover_every_command_and_option() {
  local program word
  for program in tracemill tracemill-gen; do
    LC_ALL=C MANWIDTH=300 man --warnings -M "$prefix/share/man" "$program" >page 2>warnings
    diff warnings /dev/null
    grep -q 'EXIT STATUS' page
    for word in $("$program" --help | grep -o -- '--[a-z-]*'); do
      grep -qF -- "$word" page
    done
  done
  LC_ALL=C MANWIDTH=300 exits 0 man -M "$prefix/share/man" tracemill
  said 'tracemill redact FILE' --rename-comm ENVIRONMENT XDG_CACHE_HOME
  grep -E '^ +4 +a limit' said
}

# completions WORD...: what bash would offer for the last word.
completions() {
  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  "$(complete -p "$1" | awk '{ print $(NF - 1) }')" "$1" "${!#}"
  echo "${COMPREPLY[*]}"
}

test_completion_offers_commands_and_their_own_options() {
  # shellcheck source=scripts/completion.bash
  source "$prefix/share/bash-completion/completions/tracemill-gen"
  [ "$(completions tracemill re)" = 'redact repair' ]
  [ "$(completions tracemill cut --u)" = --until ]
  [ "$(completions tracemill stats --u)" = '' ]
  [ "$(completions tracemill-gen spec --a)" = --amalgamate ]
}

test_each_value_that_completion_offers_is_accepted() {
  # shellcheck source=scripts/completion.bash
  source "$prefix/share/bash-completion/completions/tracemill"
  local use value
  [ "$(completions tracemill convert --to p)" = 'perfetto pprof' ]
  for use in 'convert --to' 'convert --to json --view' 'convert --to pprof --profile' 'convert --to svg --weight' 'redact --keep'; do
    # shellcheck disable=SC2086
    for value in $(completions tracemill $use ''); do tracemill $use "$value" "$trace" -o out; done
  done
}

test_uninstall_leaves_no_file() {
  mkdir -p "stage$work"
  cp -a "$prefix" "stage$prefix"
  make -sC "$root" uninstall PREFIX="$prefix" DESTDIR="$PWD/stage"
  find stage ! -type d | diff - /dev/null
}

run_tests
