# Bash completion for wb. Commands, options and assignments come from wb itself.

_wb() {
    local wb=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} help choices
    help=$("$wb" "$command" --help 2>/dev/null)
    if ((COMP_CWORD == 1)); then
        choices=$("$wb" --help | awk '/^  [a-z]/ { print $1 }')
    elif [[ $word == -* ]]; then
        choices="--help $(awk '/^  --/ { print $1 }' <<<"$help")"
    elif [[ $previous == --* ]]; then
        choices=$(awk -v option="$previous" '$1 == option && gsub(/\|/, " ", $2) { print $2 }' <<<"$help")
    elif ((COMP_CWORD == 2)) && [[ $help =~ ^Usage:\ wb\ [a-z]+\ \[?ASSIGNMENT ]]; then
        choices=$("$wb" list 2>/dev/null | awk '/^ *[a-z]/ { print $1 }')
    fi
    # With no match, bash goes on to file names.
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -o default -F _wb wb
