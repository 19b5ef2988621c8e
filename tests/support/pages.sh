# follow_page FILE: does what a page of the documentation says, in the current folder.
# A fenced block after a line that ends in `NAME`: is saved as that file. In a `console` block, each
# line after "$ " is run, and must print exactly the lines below it; "..." stands for anything.
# shellcheck shell=bash

# Whether the text $1 is $2, in which each "..." stands for anything.
is_as_printed() {
  local rest=$1 wanted=$2
  [[ $wanted == *...* ]] || { [[ $rest == "$wanted" ]]; return; }
  [[ $rest == "${wanted%%...*}"* ]] || return
  while [[ $wanted == *...* ]]; do
    [[ $rest == *"${wanted%%...*}"* ]] || return
    rest=${rest#*"${wanted%%...*}"} wanted=${wanted#*...}
  done
  [[ $rest == *"$wanted" ]]
}

check_console_step() {
  local command=$1 wanted=$2 got
  [ -n "$command" ] || return 0
  got=$(eval "$command" 2>&1) || [[ $wanted ]] || { echo "\$ $command failed: $got"; return 1; }
  wanted=${wanted%$'\n'}
  is_as_printed "$got" "$wanted" || { printf '$ %s\n%s\n--- but the page says:\n%s\n' "$command" "$got" "$wanted"; return 1; }
  steps=$((steps + 1))
}

follow_page() {
  # shellcheck disable=SC2016 # These are Markdown's backquotes.
  local line file='' block='' command='' wanted='' steps=0 names_file='`([^` ]+)`:$'
  while IFS= read -r line <&3; do
    if [[ $line == '```'* ]]; then
      check_console_step "$command" "$wanted"
      command='' wanted=''
      if [[ $block ]]; then block='' file=''; else block=${line:3}.; fi
      [[ -z $file ]] || : >"$file"
    elif [[ $block == console. && $line == '$ '* ]]; then
      check_console_step "$command" "$wanted"
      command=${line:2} wanted=''
    elif [[ $block == console. ]]; then
      wanted+=$line$'\n'
    elif [[ $block ]]; then
      [[ -z $file ]] || printf '%s\n' "$line" >>"$file"
    elif [[ $line =~ $names_file ]]; then
      file=${BASH_REMATCH[1]}
    elif [[ $line ]]; then
      file=''
    fi
  done 3<"$1"
  [ "$steps" -gt 0 ]
}
