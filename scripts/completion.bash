# Bash completion for tracemill and tracemill-gen. It asks them for their --help, and so is never stale.

_tracemill_options() {
  "$@" --help 2>/dev/null | sed -n 's/^  \(-[A-Za-z], \|    \)\(--[a-z-]*\).*/\2/p'
}

_tracemill() {
  local program=$1 word=$2 choices=
  if ((COMP_CWORD == 1)); then
    choices="$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p') --help --version"
  elif [[ $word == -* ]]; then
    choices=$(_tracemill_options "$program" "${COMP_WORDS[1]}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

_tracemill_gen() {
  local program=$1 word=$2 choices=
  if [[ $word == -* ]]; then
    choices=$(_tracemill_options "$program")
  elif ((COMP_CWORD == 1)) && [[ $word ]] && ! compgen -f -- "$word" >/dev/null; then
    choices='diff import'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Where these offer nothing, the shell offers file names.
complete -o default -F _tracemill tracemill
complete -o default -F _tracemill_gen tracemill-gen
