#!/usr/bin/env bats
load helpers
load promise

# waiting FLAG...: starts enc on a FIFO that stays open, and returns once it has read its flags.
waiting() {
    mkfifo fifo
    gpucrypt enc -aes128 -in fifo -out sealed "$@" 3>&- &
    pid=$!
    exec 8>fifo
}

finish() {
    exec 8>&-
    wait "$pid"
}

@test "passwords and keys are blanked in the process's arguments" {
    waiting -k hunter1 --k=hunter2 -pass pass:hunter3 -K "$KEY128" -md sha512
    arguments=$(tr '\0' ' ' <"/proc/$pid/cmdline")
    finish
    [[ $arguments == *sha512* && $arguments != *hunter* && $arguments != *"${KEY128:0:6}"* ]]
}

# Linux gives a process's files in /proc to root when it is not dumpable, so this runs as a user.
@test "the process leaves no core dump" {
    mkfifo fifo
    prepare_user
    owner_while_reading() {
        "${AS_USER[@]}" "$@" >/dev/null 3>&- &
        pid=$!
        exec 8>fifo
        stat -c %u "/proc/$pid/environ"
        finish
    }
    user=$("${AS_USER[@]}" id -u)
    [ "$(owner_while_reading cat fifo)" -eq "$user" ]
    [ "$(owner_while_reading gpucrypt enc -aes128 -pbkdf2 -k pw -in fifo)" -ne "$user" ]
}

@test "no mistake in the flags repeats a secret" {
    while read -ra flags; do
        echo "${flags[*]}"
        fails_with error: gpucrypt enc -aes128 "${flags[@]}" </dev/null
        [[ $output != *hunter* && $output != *c0ffee* ]]
    done <<'END'
-khunter2
-phunter2
-Kc0ffee
-passpass:hunter2
-pass:hunter2
-password=hunter2
--key=c0ffee
-pas pass:hunter2
-pass hunter2
-pass pas:hunter2
-pass env:hunter2
-pass fd:hunter2
-pass pass: hunter2
-k correct hunter2
-in -k hunter2
-in -pass=pass:hunter2
-out --k=hunter2
-kfile pass:hunter2
-iter pass:hunter2
-md pass:hunter2
-backend hunter2
-nopad=hunter2
-K c0ffeeZZ -iv 00
-storepass pass:hunter2
END
    fails_with error: gpucrypt enc '-k hunter2'
    [[ $output != *hunter* ]]
    fails_with error: gpucrypt -khunter2 enc
    [[ $output != *hunter* ]]
}

@test "no hint or report repeats a secret" {
    sample 64 >noise
    for flags in '-k hunter2' '-pass pass:hunter2' '-K c0ffee'; do
        # shellcheck disable=SC2086
        fails_with salvages gpucrypt enc -d -aes-128-ecb -nosalt -v $flags -in noise -out out
        [[ $output != *hunter* && ${output,,} != *c0ffee* ]]
    done
}

@test "control characters and invalid UTF-8 in a name are escaped, and other text is kept" {
    fails_with 'é日\x1b[2J\x0a\xff\xc2\x9b\xe2\x80\xae%s' \
        gpucrypt enc -in $'é日\e[2J\n\xff\xc2\x9b\xe2\x80\xae%s'
    [ "${#lines[@]}" -eq 1 ]
}
