#!/usr/bin/env bats
load helpers
load age

# field NAME FILE
field() {
    gpucrypt inspect "$2" | sed -n "s/^$1: //p"
}

# follow FILE [FLAG...]: the command that inspect prints gives back the file plain.
follow() {
    rm -f PLAINTEXT
    eval "$(field 'open with' "$1") ${*:2}"
    cmp PLAINTEXT plain
}

@test "an age file's size is exact, binary, armored, in base64 or from a pipe" {
    for size in 0 1 65536 65537 131072; do
        sealed $size
        age -a -R x25519.pub -o armored plain
        base64 sealed >encoded
        base64 armored >twice
        cp x25519 KEYFILE
        for file in sealed armored encoded twice; do
            [ "$(field 'plaintext size' $file)" = $size ]
            follow $file
        done
        [ "$(field 'plaintext size' - < <(cat sealed))" = $size ]
    done
    [ "$(field format sealed)" = age ]
    [ "$(field format armored)" = 'age, armored' ]
    [ "$(field format encoded)" = 'age, in base64' ]
}

@test "the recipient types are listed" {
    sealed 1
    new_key ed25519
    age -R x25519.pub -R ed25519.pub -R x25519.pub -o many plain
    [ "$(field 'sealed to' many)" = 'X25519 (2), ssh-ed25519' ]
    sed '2s/X25519/scrypt/' sealed >passphrase
    [ "$(field 'sealed to' passphrase)" = 'scrypt (a passphrase)' ]
    [ "$(field 'open with' passphrase)" = 'gpucrypt open -in passphrase -out PLAINTEXT' ]
    sed '2s/X25519/p256tag/' sealed >foreign
    [ "$(field 'sealed to' foreign)" = "a plugin's p256tag" ]
    [[ $(field note foreign) == *plugin* ]]
}

@test "a salted file's salt is OpenSSL's, and the guess fits its length" {
    sample 100 >plain
    for cipher in aes-256-cbc aes-256-ctr des-ede3-cbc; do
        openssl enc -$cipher -pbkdf2 -k secret -p -in plain -out salted >printed
        base64 salted >encoded
        for file in salted encoded; do
            grep -qx "salt=$(field salt $file)" printed
            follow $file -k secret
        done
    done
    [ "$(field format encoded)" = 'salted enc, in base64' ]
    [ "$(field 'plaintext size' salted)" = '104 in a stream mode; otherwise 1 to 16 less' ]
    openssl enc -aes-256-ctr -pbkdf2 -k secret -in plain -out salted
    [ "$(field 'plaintext size' salted)" = 100 ]
}

@test "the command is safe to paste, whatever the file's name" {
    sealed 10
    cp x25519 KEYFILE
    for name in 'a b' "it's; touch pwned" "\$(touch pwned)" $'new\nline\e[2J' $'\xff\'\\'; do
        cp sealed "$name"
        follow "$name"
        [[ $(field 'open with' "$name") != *[$'\e\n']* ]]
    done
    [ ! -e pwned ]
}

@test "anything else is unknown" {
    sample 1000 >random
    base64 random >encoded
    for file in random encoded /dev/null /dev/zero "$BATS_TEST_FILENAME"; do
        [ "$(field format "$file")" = unknown ]
    done
}

@test "damage that shows without a key is an error" {
    sealed $((CHUNK + 1))
    head -c -1 sealed >short
    fails_with 'cut short or damaged' gpucrypt inspect short
    head -c 100 sealed >short
    fails_with 'the header has no end' gpucrypt inspect short
    fails_with 'No such file' gpucrypt inspect missing
}

@test "each SSH recipient shows its tag, which starts as the key's fingerprint does" {
    sealed 1
    new_key ed25519
    new_key rsa2048
    age -R ed25519.pub -R x25519.pub -R rsa2048.pub -o many plain
    [ "$(field 'SSH key' many)" = "$(grep -a '^-> ssh-' many | cut -d' ' -f2,3)" ]
    [[ $(field 'SSH key' many) == "ssh-ed25519 $(ssh-keygen -lf ed25519.pub | cut -d: -f2 | head -c 5)"* ]]
}

@test "many files are each named, and a bad one does not stop the rest" {
    sealed 10
    head -c 100 sealed >short
    run --separate-stderr gpucrypt inspect sealed missing short plain
    [ "$status" -eq 1 ]
    [ "$(sed -n 's/^file: //p' <<<"$output" | xargs)" = 'sealed short plain' ]
    # shellcheck disable=SC2154 # run sets it
    [[ $stderr == *missing*short*'2 of 4 files failed' ]]
    gpucrypt inspect sealed plain
}

@test "-json gives a line for each file, whatever its name or its fault" {
    sealed 70000
    new_key ed25519
    name=$'a "b\\\n\e\xc3\xa9\xf0\x9f\x94\x91'
    age -a -R ed25519.pub -R x25519.pub -o "$name" plain
    openssl enc -aes-256-cbc -pbkdf2 -k secret -in plain -out salted
    cp sealed $'\xff'
    run -1 --separate-stderr gpucrypt inspect -json "$name" salted missing $'\xff'
    [[ ${#lines[@]} -eq 4 && ${lines[3]} == '{"file":"\udcff",'* ]]
    [ "$(jq -j .file <<<"${lines[0]}")" = "$name" ]
    jq -se '(.[0] | .format == "age" and .armored and .plaintext_size == 70000 and .error == null
                and [.recipients[] | .type, (.tag | length)] == ["ssh-ed25519", 6, "X25519", 0])
        and (.[1] | .may_be_padded and .plaintext_size == 70016 and (.salt | length) == 16)
        and (.[2] | .format == null and (.error | contains("No such file")))' <<<"$output"

    run -1 gpucrypt inspect -json sealed "$(grep AGE-SECRET x25519)"
    [[ $output != *AGE-SECRET-KEY-1* ]]
}
