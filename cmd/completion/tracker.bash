# Load with: source <(tracker completion bash)
_tracker() {
  local word=${COMP_WORDS[COMP_CWORD]} asked=("${COMP_WORDS[@]:0:COMP_CWORD}")
  [[ $word == -* ]] && asked+=(-)
  COMPREPLY=($(compgen -W "$("${asked[@]}" --generate-bash-completion 2>/dev/null)" -- "$word"))
}
complete -o default -F _tracker tracker
