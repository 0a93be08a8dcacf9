# Completion of gpucrypt for bash. `gpucrypt __complete` supplies the candidates.
_gpucrypt() {
    local offer
    COMPREPLY=()
    while IFS=$'\t' read -r offer _; do
        case $offer in
        :files) compopt -o default ;;
        :directories) compopt -o dirnames ;;
        "$2"*) COMPREPLY+=("$offer") ;;
        esac
    done < <(printf '%s\0' "${COMP_WORDS[@]:0:COMP_CWORD}" "$2" | gpucrypt __complete 2>/dev/null)
}

complete -F _gpucrypt gpucrypt
