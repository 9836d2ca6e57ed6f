#compdef tracker
# Load with: source <(tracker completion zsh)
_tracker() {
  local -a asked found
  asked=("${(@)words[1,CURRENT-1]}")
  [[ $words[CURRENT] == -* ]] && asked+=(-)
  found=(${(f)"$("${asked[@]}" --generate-bash-completion 2>/dev/null)"})
  compadd -a found || _files
}
compdef _tracker tracker
