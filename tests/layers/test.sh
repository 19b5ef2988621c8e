#!/usr/bin/env bash
# The layout of docs/architecture.md: includes and calls point one way, and no folder is a heap.
# shellcheck source=tests/support/script.sh
. tests/support/script.sh

most_files=27

# From the bottom up. A file may use its own line and those before it.
layers='runtime
runtime/timeline
runtime/text
runtime/tool runtime/testing
generated
toolkit/base
toolkit/io
toolkit/model
toolkit/engine
toolkit/go toolkit/perf toolkit/fxt toolkit/json toolkit/ctf
toolkit/export toolkit/report toolkit/merge
toolkit
toolkit/api
toolkit/cli'

formats='toolkit/go toolkit/perf toolkit/fxt toolkit/json toolkit/ctf'

# An installed header keeps its path, so it may lie outside the folder that it belongs to.
homes='runtime/text.h runtime/text
toolkit/redact/redact.h toolkit/engine/redact
tracemill.h toolkit/api'

# Programs get the text form's declarations from runtime/file.h. The core calls none of them.
exceptions='runtime/file.h runtime/text.h'

# Prints "FILE HEADER" for each include of the project's own.
includes() {
  (cd "$root" && grep -rE '^#include "' runtime toolkit) | sed -E 's/:#include "([^"]*)".*/ \1/' | grep -vxF "$exceptions"
}

# Prints "FILE FILE" for each call from one into another. One header may declare the calls of several layers.
calls() {
  (cd "$root" && find runtime toolkit -name '*.c') | sed 's/c$/o/' | (cd "$BUILD/obj" && xargs nm -AgP 2>/dev/null || true) |
    awk '{ sub(/o:$/, "c", $1) } $3 == "U" { used[$1 " " $2] } $3 != "U" { owner[$2] = $1 }
      END { for (use in used) { split(use, part, " "); if (part[2] in owner) print part[1], owner[part[2]] } }'
}

uses() {
  { includes && calls; } | sort -u
}

# Reads what `uses` prints, and adds the folder that each of the two belongs to, and its layer.
with_places() {
  awk -v layers="$layers" -v homes="$homes" '
    function folder(file) { if (file in home) return home[file]; sub(/\/[^\/]*$/, "", file); return file }
    function layer(name) { return name in rank || !sub(/\/[^\/]*$/, "", name) ? name : layer(name) }
    BEGIN {
      for (i = split(layers, lines, "\n"); i; i--) for (j = split(lines[i], names, " "); j; j--) rank[names[j]] = i
      for (i = split(homes, lines, "\n"); i; i--) { split(lines[i], names, " "); home[names[1]] = names[2] }
    }
    { from = layer(folder($1)); to = layer(folder($2)); print $1, $2, folder($1), folder($2), from, to, rank[from], rank[to] }'
}

# Fails if it reads anything, which it shows.
nothing() {
  ! grep .
}

upward() {
  with_places | awk '$8 > $7 { print $1 " uses " $2 ", but " $6 " is built on " $5 }'
}

across_formats() {
  with_places | awk -v formats=" $formats " '$5 != $6 && index(formats, " " $5 " ") && index(formats, " " $6 " ") {
    print $1 " uses " $2 ", of another format" }'
}

# toolkit/cli, and a folder such as toolkit/go/read, count as one with those inside them. The files at the top of
# Go's and perf's folders count one by one: some lie below their subfolders, and the descriptor above.
circles() {
  with_places | awk 'function part(file, folder, names) {
      if (folder ~ /^toolkit\/cli/) return "toolkit/cli"
      if (split(folder, names, "/") > 2) return names[1] "/" names[2] "/" names[3]
      return folder ~ /^toolkit\/(go|perf)$/ ? file : folder
    }
    { print part($1, $3), part($2, $4) }' | { tsort 2>&1 >/dev/null || true; }
}

test_no_file_uses_a_higher_layer() {
  uses | upward | nothing
}

test_no_format_uses_another() {
  uses | across_formats | nothing
}

test_no_folders_use_each_other_in_a_circle() {
  uses | circles | nothing
}

test_each_rule_finds_its_fault() {
  echo 'toolkit/model/a.c toolkit/go/read/b.h' | upward | grep -F 'toolkit/go is built on toolkit/model'
  echo 'runtime/a.c runtime/text.h' | upward | grep -F 'runtime/text is built on runtime'
  echo 'toolkit/perf/file/a.c toolkit/go/b.h' | across_formats | grep -F 'of another format'
  printf '%s\n' 'toolkit/go/read/a.c toolkit/go/v1/b.h' 'toolkit/go/v1/b.c toolkit/go/read/a.h' | circles | grep -F toolkit/go/v1
}

test_every_folder_of_the_toolkit_has_a_layer() {
  (cd "$root" && find toolkit -mindepth 1 -maxdepth 1 -type d ! -name redact) | { grep -vxFf <(tr ' ' '\n' <<<"$layers") || true; } | nothing
}

test_no_folder_is_a_heap() {
  (cd "$root" && find runtime toolkit -type f -printf '%h\n') | sort | uniq -c |
    awk -v most="$most_files" '$1 > most { print $2 " holds " $1 " files" }' | nothing
}

test_calls_are_found() {
  calls >found
  grep -xF 'runtime/text/printer.c runtime/sink.c' found
}

run_tests
