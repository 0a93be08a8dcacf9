#!/usr/bin/env bats
# The manual and the completions, as installed, against the option tables and in real shells.
load helpers

install_and_make_files() {
    cmake --install "$BUILD" --prefix "$PWD/prefix" >/dev/null
    export HOME=$PWD XDG_CONFIG_HOME=$PWD XDG_DATA_HOME=$PWD/prefix/share TERM=xterm
    touch 'my notes' plain.txt
    mkdir plays
    # Where this folder is missing, fish fills it from a process that outlives the test.
    mkdir -p {"$XDG_DATA_HOME","$XDG_CACHE_HOME"}/fish/generated_completions
}

# press_tab SHELL LINE: prints the line as the shell leaves it after one Tab.
press_tab() {
    local start keys=$2$'\t\001echo >line \n'
    case $1 in
    bash) start=("bash --norc" 'source /usr/share/bash-completion/bash_completion') ;;
    zsh) start=("zsh -f" "fpath+=($XDG_DATA_HOME/zsh/site-functions); autoload compinit; compinit -uD; bindkey -e") ;;
    fish) start=("fish" '') ;;
    esac
    rm -f line
    printf '%s\n%sexit\n' "${start[1]}" "$keys" | timeout 60 script -qc "${start[0]}" /dev/null >screen
    cat line
}

completes() {
    local typed wanted got
    install_and_make_files
    while IFS='|' read -r typed wanted; do
        got=$(press_tab "$1" "gpucrypt $typed")
        [[ ${got%/} == "gpucrypt $wanted" ]] || {
            echo "'$typed' became '$got'" && cat screen
            return 1
        }
    done <<'END'
key|keygen
help insp|help inspect
enc -pbk|enc -pbkdf2
enc -d -serpent-256-ct|enc -d -serpent-256-ctr
aes-256-cbc -nopa|aes-256-cbc -nopad
open -che|open -check
seal -che|seal -che
devices -he|devices -help
seal -backend op|seal -backend opencl
speed twofish-128-e|speed twofish-128-ecb
enc -in my|enc -in my notes
inspect plai|inspect plain.txt
enc -iter plai|enc -iter plai
END
}

@test "the manual and the completions are in step with the option tables" {
    for file in "$ROOT"/docs/gpucrypt.1 "$ROOT"/cmd/args/completions/*; do
        describe-flags "$file" >fresh
        diff -u "$file" fresh || {
            echo "run scripts/update-flags"
            return 1
        }
    done
}

@test "man finds the manual, which has every flag that help shows" {
    install_and_make_files
    LC_ALL=C MANWIDTH=200 man --warnings -M prefix/share/man gpucrypt >manual 2>warnings
    [ ! -s warnings ]
    grep -q 'enc are not authenticated' manual

    gpucrypt help | awk '/^  [a-z]/ { print $1 }' | xargs -n 1 gpucrypt help |
        awk '/^ -/ { print $1 }' >in-help
    sed -n '/^COMMANDS/,/^EXIT STATUS/p' manual | awk '/^       -/ { print $1 }' >in-manual
    grep -qx -- -pbkdf2 in-help
    diff in-help in-manual
}

@test "Tab completes commands, flags, ciphers, choices and files in bash" {
    completes bash
}

@test "Tab completes them in zsh" {
    completes zsh
}

@test "Tab completes them in fish" {
    completes fish
}
