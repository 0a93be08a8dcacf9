#!/usr/bin/env bats
# -exec: the output of a command is committed only if that command succeeds.
# shellcheck disable=SC2016 # the children expand their own variables
load helpers
load age

# ends PID: the process is gone, or a zombie, within ten seconds.
ends() {
    for _ in $(seq 100); do
        [[ $(cut -d ' ' -f 3 "/proc/$1/stat" 2>/dev/null) == [RSD] ]] || return 0
        sleep 0.1
    done
    return 1
}

@test "the command's output is encrypted, and its words are its own" {
    sealed 300000
    gpucrypt seal -R x25519.pub -out ours -exec cat plain
    age -d -i x25519 ours | cmp - plain
    gpucrypt enc -aes-256-cbc -k pw -pbkdf2 -exec printf '%s|' -out '$HOME;*' '' -help >words
    prints '-out|$HOME;*||-help|' openssl enc -d -aes-256-cbc -k pw -pbkdf2 -in words
    prints '-out|$HOME;*||-help|' gpucrypt enc -d -aes-256-cbc -k pw -pbkdf2 -exec cat words
}

@test "a command that fails, is killed or cannot start replaces nothing" {
    sealed 300000
    cp sealed good
    for how in 'seal -R x25519.pub' 'enc -aes-256-cbc -k pw' 'enc -aes-256-ctr -k pw -a -pipeline sequential'; do
        read -ra flags <<<"$how -out good -exec"
        fails_with 'tar exited with status 2' gpucrypt "${flags[@]}" tar -c plain nosuch
        [[ $output == *'tar: nosuch'* ]]
        fails_with 'signal 9' gpucrypt "${flags[@]}" sh -c 'cat plain; kill -9 $$'
        fails_with 'status 3' gpucrypt "${flags[@]}" sh -c 'cat plain; exec >&-; sleep 0.1; exit 3'
        fails_with 'cannot run nosuch: No such file' gpucrypt "${flags[@]}" nosuch
        fails_with 'uses no shell' gpucrypt "${flags[@]}" 'tar -c plain'
        cmp good sealed
    done
    fails_with 'status 3' gpucrypt base64 -d -out good -exec sh -c 'printf "aGk=\n-----END\n"; exit 3'
    fails_with 'status 3' bash -c "trap '' CHLD; exec gpucrypt base64 -out good -exec sh -c 'exit 3'"
    cmp good sealed
}

@test "a pipe gets the final chunk or the padding only if the command succeeds" {
    new_key x25519
    for size in 0 32 "$CHUNK" 200000; do
        sample "$size" >plain
        run -1 bash -c 'gpucrypt seal -R x25519.pub -exec sh -c "cat plain; exit 3" >short'
        run ! age -d -i x25519 -o back short
        run -1 bash -c "gpucrypt enc -aes-128-cbc -K $KEY128 -iv $IV -exec sh -c 'cat plain; exit 3' >short"
        [ "$(wc -c <short)" -le "$size" ]
    done
}

@test "the command gets no descriptor, password or signal setting of ours" {
    echo pw >password
    decrypt() { openssl enc -d -aes-256-ctr -pbkdf2 -k pw; }
    encrypt=(gpucrypt enc -aes-256-ctr -pbkdf2)

    "${encrypt[@]}" -pass fd:7 -exec sh -c 'ls /proc/$$/fd' 7<password | decrypt >listed
    prints $'0\n1\n2' cat listed
    env -i PATH="$PATH" PW=pw PW2=kept "${encrypt[@]}" -pass env:PW -exec env | decrypt >variables
    prints "PATH=$PATH"$'\nPW2=kept' cat variables
    "${encrypt[@]}" -k pw -exec grep -E '^Sig(Ign|Blk)' /proc/self/status | decrypt >signals
    env --default-signal=PIPE,XFSZ grep -E '^Sig(Ign|Blk)' /proc/self/status | cmp - signals
}

@test "the command keeps standard input, unless a password or key is read from it" {
    new_key x25519
    echo data | gpucrypt seal -R x25519.pub -out out -exec cat
    prints data age -d -i x25519 out
    gpucrypt seal -R - -out out -exec sh -c 'readlink /proc/$$/fd/0' <x25519.pub
    prints /dev/null age -d -i x25519 out
    printf 'pw\nmore\n' | gpucrypt enc -aes-256-cbc -pbkdf2 -pass stdin -out new -exec cat
    prints '' openssl enc -d -aes-256-cbc -pbkdf2 -k pw -in new
}

@test "the command ends when gpucrypt does" {
    new_key x25519
    mkfifo started
    for signal in TERM KILL; do
        gpucrypt seal -R x25519.pub -out out -exec sh -c 'trap "" TERM; echo $$ >started; exec sleep 60' 3>&- &
        read -r child <started
        kill -$signal $!
        ends "$child"
        [ ! -e out ]
    done
    fails_with 'No space left' gpucrypt enc -out /dev/full -exec sh -c 'echo $$ >pid; echo some data; exec sleep 60'
    ends "$(<pid)"
}

@test "-exec is refused beside another input, and without a command" {
    new_key x25519
    fails_with '-in does not go with -exec' gpucrypt enc -in x25519 -exec touch ran
    fails_with 'does not go with -exec' gpucrypt seal -R x25519.pub x25519 -exec touch ran
    fails_with '-exec does not go with -outdir' gpucrypt seal -R x25519.pub -outdir o . -exec touch ran
    fails_with '-exec needs' gpucrypt seal -R x25519.pub -exec
    [ ! -e ran ]
}

@test "an empty pipe that replaces a file with data draws a warning" {
    sealed 100
    true | gpucrypt seal -R x25519.pub -out sealed 2>said
    grep 'warning: standard input was empty, and has replaced sealed.*-exec' said
    : >empty
    true | gpucrypt seal -R x25519.pub -out new 2>said
    echo data | gpucrypt seal -R x25519.pub -out new 2>>said
    gpucrypt seal -R x25519.pub -in empty -out new 2>>said
    [ ! -s said ]
}
