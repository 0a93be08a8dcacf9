#!/usr/bin/env bats
# The manual and the completions, as installed, against the option tables and in real shells.
load helpers

install_and_make_files() {
    cmake --install "$BUILD" --prefix "$PWD/prefix" >/dev/null
    export HOME=$PWD XDG_CONFIG_HOME=$PWD XDG_DATA_HOME=$PWD/prefix/share TERM=xterm LC_ALL=C.UTF-8
    # shellcheck disable=SC2016 # a name that a shell must not expand
    touch -- 'my notes' plain.txt 'odd $(id) *;"x' été --dashed
    mkdir plays
    # Where this folder is missing, fish fills it from a process that outlives the test.
    mkdir -p {"$XDG_DATA_HOME","$XDG_CACHE_HOME"}/fish/generated_completions
}

# press_tab SHELL: types each line of standard input and one Tab, and prints the resulting lines.
press_tab() {
    local start
    case $1 in
    bash) start=("bash --norc" 'source /usr/share/bash-completion/bash_completion') ;;
    zsh) start=("zsh -f" "fpath+=($XDG_DATA_HOME/zsh/site-functions); autoload compinit; compinit -uD; bindkey -e") ;;
    fish) start=("fish" '') ;;
    esac
    { echo "${start[1]}" && sed 's/$/\t\x01echo >>lines /' && echo exit; } >keys
    timeout 60 script -qc "${start[0]}" /dev/null <keys >screen
    sed 's|/$||' lines
}

completes() {
    install_and_make_files
    sed 's/^/gpucrypt /; s/|/|gpucrypt /' >cases <<'END'
key|keygen
help insp|help inspect
enc -pbk|enc -pbkdf2
enc -d -serpent-256-ct|enc -d -serpent-256-ctr
aes-256-cbc -nopa|aes-256-cbc -nopad
open -che|open -check
seal -che|seal -che
devices -he|devices -help
seal -backend op|seal -backend opencl
seal -backend=op|seal -backend=opencl
speed twofish-128-e|speed twofish-128-ecb
enc -in my|enc -in my notes
enc -in=plai|enc -in=plain.txt
enc -in od|enc -in odd $(id) *;"x
enc -in ét|enc -in été
seal -outdir pla|seal -outdir plays
seal -outdir=pla|seal -outdir=plays
inspect plai|inspect plain.txt
inspect -- --da|inspect -- --dashed
enc -iter plai|enc -iter plai
enc -k -iter -nopa|enc -k -iter -nopad
END
    cut -d'|' -f1 cases | press_tab "$1" >completed
    cut -d'|' -f2 cases | diff - completed
}

@test "the manual's flags match the option tables (if not, run scripts/update-flags)" {
    describe-flags >fresh
    sed '1,/BEGIN FLAGS/d; /END FLAGS/,$d' "$ROOT/docs/gpucrypt.1" | diff -u - fresh
}

@test "the completion command is hidden, and refuses input that is not a list of words" {
    gpucrypt help >commands
    [[ $(<commands) != *complete* ]]
    fails_with NUL-terminated gpucrypt __complete </dev/null
    fails_with NUL-terminated gpucrypt __complete <<<'gpucrypt enc'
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
