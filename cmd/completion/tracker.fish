# Load with: tracker completion fish | source
function __tracker_complete
    set -l asked (commandline -opc)
    string match -q -- '-*' (commandline -ct); and set -a asked -
    $asked --generate-bash-completion 2>/dev/null
end
complete -c tracker -a '(__tracker_complete)'
