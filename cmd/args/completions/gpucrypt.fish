# Completion of gpucrypt for fish. `gpucrypt __complete` supplies the candidates.
function __gpucrypt_offers
    set -l word (commandline -ct)
    set -l flag (string match -r -- '^-[^=]*=' "$word")
    for offer in (printf '%s\0' (commandline -opc) "$word" | gpucrypt __complete 2>/dev/null)
        switch $offer
            case :files
                return 1 # selects fish's own file completion, below
            case :directories
                __fish_complete_directories (string replace -- "$flag" '' "$word") | string replace -r -- '^' "$flag"
            case '*'
                printf '%s\n' "$flag$offer"
        end
    end
    return 0
end

complete -c gpucrypt -f -a '(__gpucrypt_offers)'
complete -c gpucrypt -n 'not __gpucrypt_offers >/dev/null' -F
