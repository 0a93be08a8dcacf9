#!/usr/bin/env bats
# Command lines that were mistyped, or damaged by a shell or a word processor.
# shellcheck disable=SC1110,SC1111,SC1112 # the typographic characters are the subject
load helpers

ENC=(enc -aes-128-cbc -nosalt -P)

# refused TEXT ARGUMENT...: gpucrypt exits 1, says TEXT and does not repeat the password hunter2.
refused() {
    fails_with "$1" gpucrypt "${@:2}" </dev/null
    [[ $output != *hunter2* ]]
}

# warns TEXT ARGUMENT...: gpucrypt prints what openssl prints, and warns of TEXT.
warns() {
    gpucrypt "${@:2}" >ours 2>log
    openssl "${@:2}" 2>/dev/null | cmp - ours
    grep "warning: .*$1" log
    [[ $(<log) != *hunter2* ]]
}

@test "a flag taken as a value is explained when the run fails" {
    refused 'value of -K (argument 5) is itself a flag' enc -d -aes-256-cbc -K -iv -in p
    refused 'unset variable' enc -aes128 -k -in file
    refused 'unset variable' enc -aes128 -k pw -iter -salt
    refused 'unset variable' enc -aes128 -pass -pbkdf2
    refused 'unset variable' seal -r -a
    refused 'unset variable' open -i -in file
    refused 'unset variable' enc -aes128 -k
    refused 'argument 3 is empty' enc -a ''
}

@test "a flag taken as a value keeps openssl's meaning, with a warning" {
    warns 'unset variable' "${ENC[@]}" -k -pbkdf2
    warns 'unset variable' "${ENC[@]}" -k -aes-256-cbc
    echo hello | gpucrypt base64 -out -A 2>log
    grep 'value of -out' log
    [ "$(<./-A)" = aGVsbG8K ]
}

@test "a password or file name may start with a dash, and = says that it is meant" {
    echo hello | tee ./-plain '–a b' '“quoted”' >'notes -a'
    {
        gpucrypt "${ENC[@]}" -k -hunter2
        gpucrypt "${ENC[@]}" -k 'it’s a – dash'
        gpucrypt "${ENC[@]}" -k=-pbkdf2
        for name in -plain '–a b' '“quoted”' 'notes -a'; do
            gpucrypt base64 -in "$name"
            gpucrypt base64 -suffix .b64 -outdir tree "./$name"
        done
        gpucrypt base64 -suffix .b64 -outdir other '–a b'
    } >/dev/null 2>log
    diff /dev/null log
}

@test "typographic dashes, quotes and spaces, and carriage returns, are named" {
    for flag in –pbkdf2 —pbkdf2 −pbkdf2 -–pbkdf2 -aes‑256‑cbc –khunter2; do
        refused 'argument 4 has a typographic dash' enc -k pw "$flag"
    done
    refused 'typographic dash' inspect –khunter2
    refused 'typographic dash' aes–256–cbc
    refused 'typographic dash' –help
    refused 'typographic quote' enc '“-d”'
    refused 'typographic quote' enc -aes128 -k '“my' 'hunter2”'
    refused 'typographic quote' base64 -in '‘file’'
    refused 'non-breaking' enc $'-k\xc2\xa0hunter2'
    refused 'carriage return' enc $'-pbkdf2\r'
    warns 'typographic quote' "${ENC[@]}" -k '“hunter2”'
    warns 'typographic quote' "${ENC[@]}" -pass 'pass:‘hunter2’'
    warns 'carriage return' "${ENC[@]}" -k $'hunter2\r'
}

@test "several flags in one argument are named" {
    refused 'several words' enc '-aes-256-cbc -pbkdf2'
    refused 'several words' enc '-k hunter2'
    refused 'several words' enc ' -d -k hunter2'
    refused 'several words' 'enc -k hunter2'
    refused 'several words' base64 -in 'file -k hunter2'
    refused 'several words' base64 '-in=file -k hunter2'
    refused 'separately' enc -da
    warns 'several words' "${ENC[@]}" -k 'hunter2 -pbkdf2'
}

@test "no command repeats a secret that is joined to a flag" {
    slow_under_sanitizers
    flags=(-k --k -K -p -pass -passpass: -password= -seed -storepass -dk -aes256-k)
    for command in $(gpucrypt help | awk '/^  [a-z]/ { print $1 }'); do
        for flag in $(printf '%s\n' "${flags[@]}" | sampled 3); do
            run ! gpucrypt "$command" "${flag}hunter2" </dev/null
            [[ $output == *'not shown'* && $output != *hunter2* ]]
            [[ $status -eq 1 || ($status -eq 2 && $command == age*) ]]
        done
    done
    refused 'needs a space' enc -khunter2
    refused 'argument 3 (not shown' inspect -in -khunter2
    refused 'argument 3 (not shown' base64 -in -phunter2
}

@test "only a name that is near is suggested" {
    refused 'did you mean -pbkdf2?' enc -pbkdf
    refused 'the nearest is -iter' enc -iter1000
    refused 'the nearest is -d' enc --decrypt
    refused 'the nearest is keygen' keygne
    refused 'the nearest is -aes' enc -aes
    refused 'enc -d' decrypt
    for flag in -bogus -x -frobnicate -armour -zip -dry-run -keys-on-gpu -gcm-key; do
        refused "unknown flag $flag; \`gpucrypt help enc\` lists the flags" enc $flag
    done
    for command in frobnicate ls x; do
        refused "unknown command $command; \`gpucrypt help\` lists them" $command
    done
}

@test "an AEAD cipher points to seal" {
    for name in aes-256-gcm AES-128-CCM aes-256-ocb chacha20-poly1305 aes-256-gcm-siv id-aes128-GCM \
        xchacha20-poly1305 aes-128-cbc-hmac-sha256; do
        refused 'gpucrypt seal' enc -$name -k pw
        refused 'gpucrypt seal' $name -k pw
    done
}
