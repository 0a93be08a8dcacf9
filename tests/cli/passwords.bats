#!/usr/bin/env bats
load helpers

ASK='enter AES-128-ECB encryption password:'

# keys PROGRAM FLAG...: the key and IV that it derives.
keys() {
    "$1" enc -aes-128-cbc -iter 1 -nosalt -P "${@:2}"
}

# agrees FLAG...: we derive what openssl derives. Our warnings are left in `log`.
agrees() {
    local want
    want=$(keys openssl "$@")
    [ "$(keys gpucrypt "$@" 2>log)" = "$want" ]
}

# encrypts STEP...: the plain command, on a terminal.
encrypts() {
    echo hello >f
    run on-terminal "expect=$ASK" "$@" -- gpucrypt enc -aes-128-ecb -in f -out g
}

@test "every source gives the same password, with no warning" {
    printf 'pä ss\nsecond line\n' >pw
    want=$(keys openssl -k 'pä ss')
    [ "$(keys gpucrypt -k 'pä ss' 2>&1)" = "$want" ]
    [ "$(keys gpucrypt -pass 'pass:pä ss' 2>&1)" = "$want" ]
    [ "$(PW='pä ss' keys gpucrypt -pass env:PW 2>&1)" = "$want" ]
    [ "$(keys gpucrypt -pass file:pw 2>&1)" = "$want" ]
    [ "$(keys gpucrypt -pass fd:7 7<pw 2>&1)" = "$want" ]
    [ "$(keys gpucrypt -pass stdin <pw 2>&1)" = "$want" ]
    [ "$(keys gpucrypt -kfile pw 2>&1)" = "$want" ]
    [ "$(keys gpucrypt -kfile - <pw 2>&1)" = "$want" ]
}

@test "nothing is removed from a password in an argument" {
    agrees -k $'line\r\n'
    agrees -pass "pass:$(printf %03000d 7)"
    agrees -k -dash
}

@test "the later of -k and -kfile counts, and -pass is then not looked at" {
    echo from-file >pw
    agrees -k word -kfile pw
    agrees -kfile pw -k word
    agrees -k word -pass env:UNSET
    agrees -pass nonsense -kfile pw
}

@test "a file with CRLF keeps its CR under -pass, with a warning, and loses it under -kfile" {
    printf 'secret\r\n' >pw
    agrees -pass file:pw
    grep 'carriage return' log
    agrees -kfile pw
    [ ! -s log ]
}

@test "a NUL, a cut, a byte-order mark, a last blank and an empty password each get a warning" {
    printf 's\0e\0c\0\n' >pw
    agrees -pass file:pw
    grep 'NUL' log
    printf %02000d 7 >pw
    agrees -pass file:pw
    grep 'first 1023 bytes' log
    agrees -kfile pw
    grep 'first 127 bytes' log
    printf '\xef\xbb\xbfsecret\n' >pw
    agrees -pass file:pw
    grep 'byte-order mark' log
    echo 'secret ' >pw
    agrees -pass file:pw
    grep 'ends in a blank' log
    echo >pw
    agrees -pass file:pw
    grep 'password is empty' log
    agrees -k ''
    grep 'password is empty' log
}

@test "a password that cannot be had is an error" {
    : >empty
    echo >blank
    printf '\0key' >binary
    for source in file:missing file:empty file:binary file:. env:UNSET fd:99 fd:abc fd: stdin \
        PASS:x word; do
        fails_with 'Error getting password' keys gpucrypt -pass "$source" <empty
    done
    fails_with 'is empty' keys gpucrypt -kfile blank
}

@test "what follows the password on standard input is data, from a pipe or a file" {
    sample 10000 >plain
    { echo secret && cat plain; } >both
    for source in '-pass stdin' '-pass fd:0' '-kfile -'; do
        # shellcheck disable=SC2086
        gpucrypt enc -aes128 -pbkdf2 $source <both >sealed
        openssl enc -d -aes128 -pbkdf2 -k secret -in sealed | cmp - plain
        # shellcheck disable=SC2086
        { echo secret && cat sealed; } | gpucrypt enc -d -aes128 -pbkdf2 $source | cmp - plain
    done
}

@test "the input is not taken for a password descriptor that was never opened" {
    fails_with 'is not open' bash -c 'printf "one\ntwo\n" | "$@" 3<&-' - \
        gpucrypt enc -aes128 -pbkdf2 -pass fd:3 -in /dev/stdin -out sealed
}

@test "nor is it read as a password or key file through /dev/fd" {
    gpucrypt keygen -out key >plain
    for command in 'enc -aes128 -pass file:/dev/fd/3' 'enc -aes128 -kfile /proc/self/fd/3' \
        'seal -R /dev/fd/3'; do
        # shellcheck disable=SC2086
        fails_with 'No such file' bash -c '"$@" 3<&-' - gpucrypt $command -in plain -out sealed
        [ ! -e sealed ]
        # shellcheck disable=SC2086
        bash -c '"$@" 3<plain' - gpucrypt $command -in key -out sealed
        rm sealed
    done
}

@test "the password file is never the output" {
    echo secret >pw
    echo hello >plain
    for source in '-pass file:pw' '-kfile pw' '-pass stdin' '-pass fd:0' ''; do
        # shellcheck disable=SC2086,SC2094
        fails_with 'password file' setsid -w gpucrypt enc -d -aes-128-ctr -nosalt $source \
            -in plain -out pw <pw
    done
    [ "$(<pw)" = secret ]
}

@test "the prompt asks twice to encrypt and once to decrypt, and shows nothing typed" {
    encrypts line=hunter2 "expect=Verifying - $ASK" line=hunter2
    [[ $output == *'[exit 0, echo on]' && $output != *hunter2* ]]
    [ "$(openssl enc -d -aes-128-ecb -k hunter2 -in g)" = hello ]
    run on-terminal 'expect=enter AES-128-ECB decryption password:' line=hunter2 -- \
        gpucrypt enc -d -aes-128-ecb -in g
    [[ $output == *hello*'[exit 0, echo on]' && $output != *Verifying* ]]
}

@test "the prompt uses the terminal while the data comes through a pipe" {
    run on-terminal expect=password: line=pw expect=password: line=pw -- \
        sh -c 'echo hello | gpucrypt enc -aes128 -pbkdf2 >g 2>log'
    [[ $(openssl enc -d -aes128 -pbkdf2 -k pw -in g) == hello && ! -s log ]]
}

@test "answers that differ, are empty or are too long fail, and leave no output" {
    encrypts line=one expect=Verifying line=two
    [[ $output == *'bad password read: Verify failure'*'[exit 1, echo on]' ]]
    encrypts line=
    [[ $output == *empty*'[exit 1, echo on]' ]]
    encrypts keys=$'\x04'
    [[ $output == *empty*'[exit 1, echo on]' ]]
    encrypts "line=$(printf %0513d 7)"
    [[ $output == *'longer than 512'*'[exit 1, echo on]' ]]
    [ ! -e g ]
}

@test "a signal during the prompt brings the echo back and is raised again" {
    for number in 1 2 3 15; do
        encrypts keys=half "kill=$number"
        [[ $output == *"[signal $number, echo on]" ]]
    done
    encrypts line=one expect=Verifying keys=$'\x03'
    [[ $output == *'[signal 2, echo on]' ]]
    encrypts kill=9
    [[ $output == *'[signal 9, echo off]' ]]
    [ "$(ls -A)" = f ]
}

@test "the echo is off again after a stop and fg" {
    encrypts resume line=hunter2 expect=Verifying line=hunter2
    [[ $output == *'[exit 0, echo on]' && $output != *hunter2* ]]
}

@test "a missing input is reported before the prompt" {
    run on-terminal -- gpucrypt enc -aes128 -in missing -out g
    [[ $output == *'No such file'*'[exit 1,'* && $output != *password* ]]
}

@test "with no terminal the answers come from standard input, with a warning" {
    printf 'pw\npw\nhello\n' | setsid -w gpucrypt enc -aes128 -pbkdf2 >g 2>log
    grep 'warning: there is no terminal' log
    grep 'Verifying - enter AES-128-CBC encryption password:' log
    [ "$(openssl enc -d -aes128 -pbkdf2 -k pw -in g)" = hello ]
}

@test "a prompt in the background still ends on SIGTERM" {
    # timeout moves its command out of the foreground; 137 would mean that it had to kill it.
    # shellcheck disable=SC2016
    run on-terminal -- sh -c 'timeout -k 10 1 gpucrypt enc -aes128 -in /dev/null -out g; echo "$?"'
    [[ $output == 124*'echo on]' ]]
}

@test "a key file as a password is refused by seal, and warned of by enc and open" {
    slow_under_sanitizers
    echo hello >plain
    ssh-keygen -q -t ed25519 -N '' -f ssh
    openssl genpkey -algorithm ed25519 -out pem
    gpucrypt keygen -out age >age.pub
    printf '\xef\xbb\xbf%s\r\n' "$(head -n 1 pem)" >windows
    openssl pkey -in pem -text -noout | cat - pem >described
    openssl ecparam -name prime256v1 -genkey | openssl ec -text -out ec
    for key in ssh ssh.pub pem age age.pub windows described ec; do
        fails_with 'to -R' gpucrypt seal -pass file:$key -in plain -out sealed
        fails_with 'is a key file' gpucrypt seal -kfile $key -in plain -out sealed
        fails_with 'is a key file' gpucrypt seal -pass stdin -in plain -out sealed <$key
        agrees -pass file:$key
        grep 'only its first line' log
    done
    lock "$(head -n 1 ssh)" <plain >sealed
    gpucrypt open -pass file:ssh -in sealed 2>log | cmp - plain
    grep 'is a key file' log
}

@test "a binary password file that is cut at a line feed gets a warning" {
    printf 'ab\n\xfe\x13\x88' >pw
    agrees -pass file:pw
    grep 'first line (2 bytes)' log
    agrees -kfile pw
    grep 'first line (2 bytes)' log
    gpucrypt seal -pass file:pw -in pw -out sealed 2>log
    grep 'first line (2 bytes)' log
    printf '\x91\x07\nrest' | keys gpucrypt -pass stdin 2>&1 | grep 'first line (2 bytes)'
    for whole in '\x91\x07\xfe' '\x91\x07\n' "pw\\n$(printf 'é%.0s' {1..300})"; do
        printf %b "$whole" >pw
        agrees -pass file:pw
        [ ! -s log ]
    done
}
