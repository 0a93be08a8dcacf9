#!/usr/bin/env bats
# Failures that name their cause. Salts are fixed, since a wrong key fits 1 time in 256.
load helpers

# salted FLAG...: openssl encrypts `plain` into `sealed`, with a header.
salted() {
    sample 1000 >plain
    printf 'Salted__\1\2\3\4\5\6\7\10' >sealed
    openssl enc -aes-256-cbc -k pw -S 0102030405060708 -in plain "$@" >>sealed
}

opens() {
    gpucrypt enc -d -aes-256-cbc -k pw "$@"
}

# The command that the last run suggested.
recipe() {
    sed -n 's/.*salvages the rest: //p' <<<"$output"
}

@test "a wrong password on a file fails before any output" {
    salted -pbkdf2
    fails_with 'bad decrypt' sh -c 'gpucrypt aes-256-cbc -d -pbkdf2 -k wrong -in sealed >out'
    [[ ! -s out && $output == *'no common derivation fits'* ]]
}

@test "the derivation that fits is named, as likely, and not used" {
    salted -md md5
    fails_with 'likely made with -md md5, the default of OpenSSL 1.0.2' opens -in sealed -out out
    [[ $output == *'bad decrypt'*'1 time in 256'* && ! -e out ]]
    fails_with 'made with -md md5 and without -pbkdf2 -iter' opens -pbkdf2 -iter 5 <sealed
    salted -pbkdf2
    fails_with 'made with -pbkdf2 (' opens -in sealed
    fails_with 'made with -pbkdf2 -md sha256 (' opens -md md5 -in sealed
    fails_with 'made with -pbkdf2 and without -iter' opens -iter 5 -in sealed
    salted
    fails_with 'made with -md sha256 and without -pbkdf2' opens -pbkdf2 -in sealed
    salted -iter 1234 -md sha512
    fails_with 'made with -pbkdf2 -iter 1234 -md sha512' opens -iter 1234 -in sealed
    salted -pbkdf2 -md sha1
    fails_with 'made with -pbkdf2 -md sha1' opens -pbkdf2 -in sealed
    salted -pbkdf2 -md sha384
    fails_with 'made with -pbkdf2 -md sha384' opens -md sha384 -in sealed
    salted -md sha384
    fails_with 'made with -md sha384 and without -pbkdf2' opens -pbkdf2 -md sha384 -in sealed
}

@test "it is named for base64, for a file with no header, and for a longer salt" {
    salted -md md5
    openssl base64 -in sealed -out text
    fails_with 'made with -md md5' opens -a -in text -out out
    fails_with 'made with -md md5' opens -a -out out <text
    openssl enc -aes-256-cbc -k pw -nosalt -pbkdf2 -in plain -out bare
    fails_with 'made with -pbkdf2' opens -nosalt -in bare
    gpucrypt aes-256-cbc -k pw -pbkdf2 -saltlen 16 -S "$IV" -header -in plain -out long
    fails_with 'made with -pbkdf2 -saltlen 16' opens -pbkdf2 -in long
}

@test "on a pipe the usual suspects are named" {
    salted -md md5
    fails_with 'bad decrypt' opens -out out < <(cat sealed)
    [[ $output == *'usual suspects'*'-md md5'*'-pbkdf2'* && $output != *likely* ]]
}

@test "the suggested command salvages a cut file, whatever its name" {
    salted -pbkdf2 -md sha512
    echo pw >"the 'pw'"
    for name in cut "-a b'\$(touch hit)" $'new\nline\\\'\xff'; do
        head -c 700 sealed >"./$name"
        fails_with 'bad decrypt' gpucrypt aes-256-cbc -d -pbkdf2 -md sha512 -kfile "the 'pw'" \
            -in "$name" -out out
        run bash -c "$(recipe)"
        [[ $status -eq 1 && ! -e hit && $output != *salvages* ]]
        [ "$(wc -c <part)" -ge 656 ]
        cmp -n "$(wc -c <part)" part plain
        rm part
    done
}

@test "the suggested command salvages a damaged end, and writes over nothing" {
    salted -pbkdf2
    { head -c -16 sealed && sample 16; } >part
    PW=pw fails_with 'bad decrypt' gpucrypt aes-256-cbc -d -pbkdf2 -pass env:PW -in part -out out
    PW=pw run bash -c "$(recipe)"
    cmp part2 <(head -c 992 plain)
}

@test "bad magic number says what the input seems to be" {
    salted -pbkdf2
    explains() {
        fails_with 'bad magic number' opens -pbkdf2 -in input "${@:2}"
        [[ $output == *hint:*"$1"* ]]
    }
    openssl base64 -in sealed -out input
    explains 'add -a'
    { echo 'The file:' && openssl base64 -in sealed; } >input
    explains 'add -a'
    gpucrypt zlib -in sealed -out input
    explains 'add -z'
    tail -c +17 sealed >input
    explains '-S (since OpenSSL 3.0), -nosalt or -K'
    printf 'age-encryption.org/v1\n-> X25519 ' >input
    explains 'gpucrypt open'
    { echo bufsize=8192 && cat sealed; } >input
    explains 'tail -n +2'
    tail -n +2 input | opens -pbkdf2 | cmp - plain
}

@test "-a on a binary file, and a file too short for a header, are named" {
    salted -pbkdf2
    fails_with 'leave out -a' opens -pbkdf2 -a -in sealed
    fails_with 'error reading input file' opens -in /dev/null
    fails_with 'error reading input file' opens < <(head -c 12 sealed)
}

@test "a -z that is missing or too many beside -a is named" {
    salted -pbkdf2
    gpucrypt enc -a -z -in sealed -out packed
    fails_with 'add -z' opens -pbkdf2 -a -in packed
    openssl base64 -in sealed -out text
    fails_with 'give -a without -z' opens -pbkdf2 -a -z -in text
}

@test "a key that OpenSSL 3.0 wrapped under a derived IV opens as the hint says" {
    sample 32 >key
    flags=(-id-aes256-wrap -k pw -pbkdf2 -S 0102030405060708)
    iv=$(gpucrypt enc "${flags[@]}" -P </dev/null | sed -n 's/^iv =//p')
    [ "$iv" = "$(openssl enc "${flags[@]}" -P -in key | sed -n 's/^iv =//p')" ]
    openssl enc "${flags[@]}" -iv "$iv" -in key -out wrapped
    fails_with 'give -iv the value that -P prints' gpucrypt enc -d "${flags[@]}" -in wrapped
    gpucrypt enc -d "${flags[@]}" -iv "$iv" -in wrapped | cmp - key
}

@test "-d with no cipher warns that an encrypted file is only copied" {
    salted
    gpucrypt enc -d -in sealed 2>log | cmp - sealed
    printf 'age-encryption.org/v1\n' | gpucrypt enc -d 2>>log
    [[ $(<log) == *'no cipher is named'*'gpucrypt open'* ]]
    echo '-----BEGIN AGE ENCRYPTED FILE-----' | gpucrypt enc -d 2>&1 | grep 'is an age file'
    openssl base64 -in sealed | gpucrypt base64 -d 2>&1 | cmp - sealed
}

@test "the cipher's other key sizes are tried" {
    salted -pbkdf2
    fails_with 'likely made with -aes-256-cbc' gpucrypt aes-128-cbc -d -pbkdf2 -k pw -in sealed
    gpucrypt camellia-192-ecb -k pw -S 01 -header -a -in plain -out text
    fails_with 'made with -camellia-192-ecb' gpucrypt camellia-256-ecb -d -k pw -a -in text -out out
}

@test "encodings are mentioned only for a password that is not ASCII" {
    salted -pbkdf2
    fails_with 'depend on the encoding' gpucrypt aes-256-cbc -d -pbkdf2 -k pä -in sealed
    fails_with 'bad decrypt' gpucrypt aes-256-cbc -d -pbkdf2 -k wrong -in sealed
    [[ $output != *encoding* ]]
}
