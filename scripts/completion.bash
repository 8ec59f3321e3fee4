# shellcheck shell=bash
# Completes winnow's commands, options and their choices from its --help, and otherwise file names.
_winnow() {
  local typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words
  if ((COMP_CWORD == 1)); then
    words=$("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
  elif [[ $typed == -* ]]; then
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  [^ ]*\(--[a-z-]\+\).*/\1/p')
  elif [[ $before =~ ^--[a-z-]+$ ]]; then
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -z 's/\n   \+/ /g' |
      sed -n "s/^  $before .*\(:\|One of\) \(\([a-z0-9-]\+, \)\+[a-z0-9-]\+\)$/\2/p" | tr -d ,)
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$typed")
}
complete -o default -F _winnow winnow
