# Bash completion for tracemill and tracemill-gen. Commands and options come from their --help.

_tracemill_options() {
  "$@" --help 2>/dev/null | sed -n 's/^  \(-[A-Za-z], \|    \)\(--[a-z-]*\).*/\2/p'
}

_tracemill_values() {
  case $1 in
  --to) echo json perfetto fxt folded pprof svg ;;
  --view) echo proc thread goroutine ;;
  --profile) echo cpu sched sync net syscall ;;
  --weight) echo period samples ;;
  --keep) echo user symbol path address command host clock memory payload unknown stdlib ;;
  --only) echo tracer codec reader ;;
  esac
}

_tracemill() {
  local program=$1 word=$2 choices=
  if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
    choices="$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p') --help --version"
  elif [[ $word == -* ]]; then
    choices=$(_tracemill_options "$program" "${COMP_WORDS[1]}")
  else
    choices=$(_tracemill_values "${COMP_WORDS[COMP_CWORD - 1]}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

_tracemill_gen() {
  local program=$1 word=$2 choices=
  if [[ $word == -* ]]; then
    choices=$(_tracemill_options "$program")
  elif ((COMP_CWORD == 1)) && [[ $word ]] && ! compgen -f -- "$word" >/dev/null; then
    choices='diff import'
  else
    choices=$(_tracemill_values "${COMP_WORDS[COMP_CWORD - 1]}")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Where these offer nothing, the shell offers file names.
complete -o default -F _tracemill tracemill
complete -o default -F _tracemill_gen tracemill-gen
