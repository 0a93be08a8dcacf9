#!/usr/bin/env bats
# The command line of enc, and the small commands around it.
load helpers

CBC=(-aes-128-cbc -K "$KEY128" -iv "$IV")

# refused TEXT ARGUMENT...: gpucrypt exits 1 with one line, which says TEXT.
refused() {
    fails_with "$1" gpucrypt "${@:2}" </dev/null
    [ "${#lines[@]}" -eq 1 ]
}

@test "a healthy run prints nothing, and openssl reads its output" {
    sample 5000 >plain
    run gpucrypt enc -aes-128-ecb -K "$KEY128" -in plain -out sealed
    [[ $status -eq 0 && -z $output ]]
    openssl enc -d -aes-128-ecb -K "$KEY128" -in sealed | cmp - plain
}

@test "every spelling of a flag means the same" {
    sample 100 >plain
    openssl enc "${CBC[@]}" -in plain -out want
    gpucrypt enc --aes-128-cbc --K "$KEY128" --iv="$IV" -in=plain -- | cmp - want
    gpucrypt enc -AES-128-Cbc -K="$KEY128" -iv "$IV" -in - -out - <plain | cmp - want
    gpucrypt aes128 -K "$KEY128" -iv "$IV" -in plain | cmp - want
    gpucrypt AES-128-CBC -K "$KEY128" -iv "$IV" -in plain | cmp - want
    gpucrypt camellia-256-ecb "${CBC[@]}" -in plain | cmp - want
}

@test "base64 and zlib are commands too, and take a cipher" {
    sample 100 >plain
    gpucrypt base64 -in plain | cmp - <(openssl base64 -in plain)
    gpucrypt base64 "${CBC[@]}" -in plain | cmp - <(openssl enc -a "${CBC[@]}" -in plain)
    gpucrypt base64 -A -in plain | gpucrypt base64 -d | cmp - plain
    gpucrypt zlib -in plain | gpucrypt enc -d -z | cmp - plain
}

@test "the last of a repeated flag wins" {
    sample 100 >plain
    openssl enc "${CBC[@]}" -in plain -out want
    gpucrypt enc -K 11 -d -in missing "${CBC[@]}" -e -in plain | cmp - want
    [ "$(gpucrypt enc -aes128 -k pw -nosalt -salt -in plain | head -c 8)" = Salted__ ]
}

@test "numbers follow the rules of C" {
    keys() { "$1" enc -aes128 -k pw -nosalt -P -iter "$2"; }
    [ "$(keys gpucrypt 0x10)" = "$(keys openssl 16)" ]
    [ "$(keys gpucrypt 010)" = "$(keys openssl 8)" ]
}

@test "a number out of range is refused at once" {
    for value in 0 -1 2147483648 99999999999999999999999 1k 08 ''; do
        refused '-iter must be a number from 1 to 2147483647' enc -aes128 -k pw -iter "$value"
    done
    refused '-saltlen must be' enc -aes128 -k pw -pbkdf2 -saltlen 0
    refused '-threads must be' enc -threads 0
    refused '-bufsize must be' enc -bufsize 2G
    refused '-offset must be' enc -d -offset 16777216T
}

@test "a wrong flag, cipher, digest or command gets the nearest name" {
    refused 'unknown flag -pbkfd2; did you mean -pbkdf2?' enc -pbkfd2
    refused 'did you mean -aes-256-cbc?' enc -aes-265-cbc
    refused 'did you mean -iv?' enc -IV "$IV"
    refused 'unknown flag -bogus;' enc -bogus
    refused 'the nearest is sha256' enc -aes128 -k pw -md sha265
    refused 'the nearest is devices' devcies
    refused 'a command comes before the flags' -aes128
}

@test "each other mistake gets one line that names it" {
    refused '-in needs a value' enc -in
    refused '-nopad takes no value' enc -nopad=1
    refused 'extra argument 3' enc -a file
    refused 'extra argument 3' enc -- -a
    refused 'two ciphers' enc -aes128 -aes256
    refused 'auto cpu cuda opencl' enc -backend gpu
    refused 'invalid hex key value: non-hex digit' enc -aes-128-ecb -K "0x${KEY128:2}"
    refused 'invalid hex iv value' enc -aes128 -K "$KEY128" -iv "g${IV:1}"
    refused 'invalid hex salt value' enc -aes128 -k pw -S 01020304050607zz
    refused 'iv undefined' enc -aes128 -K "$KEY128"
    refused 'No such file' enc "${CBC[@]}" -in missing
    refused 'AEAD' enc -aes-128-gcm
    refused 'XTS' enc -aes-128-xts
    refused 'cuda' enc "${CBC[@]}" -backend cuda -device 99
    sample 17 >odd
    refused 'bad encrypt' enc "${CBC[@]}" -nopad -in odd -out sealed
    [ ! -e sealed ]
}

@test "hex of the wrong length is filled or cut, with a warning" {
    sample 40 >plain
    for key in 012 "${KEY128}zz"; do
        gpucrypt enc -aes-128-ecb -K "$key" -in plain 2>>log |
            cmp - <(openssl enc -aes-128-ecb -K "$key" -in plain)
    done
    gpucrypt enc -aes-128-ecb -K "$KEY128" -iv zz -in plain -out sealed 2>>log
    grep 'hex string is too short, padding with zero bytes to length' log
    grep 'hex string is too long, ignoring excess' log
    grep 'warning: iv not used by this cipher' log
}

@test "-P prints what openssl prints, for every digest and both derivations" {
    for digest in md5 SHA1 sha224 sha-256 sha2-384 sha512 sha512-256 sha3-256 rmd160 blake2b512 \
        sm3 md5-sha1 md4 whirlpool; do
        for derivation in -salt -pbkdf2; do
            flags=(-aes-256-cbc -k pw -S 0102030405060708 -md "$digest" "$derivation" -P)
            want=$(openssl enc -provider legacy -provider default "${flags[@]}")
            [ "$(gpucrypt enc "${flags[@]}")" = "$want" ]
        done
    done
}

@test "-d -P reads the header, and -p comes before base64" {
    echo hello | openssl enc -aes128 -k pw -pbkdf2 -out sealed
    gpucrypt enc -d -aes128 -k pw -pbkdf2 -P -in sealed |
        cmp - <(openssl enc -d -aes128 -k pw -pbkdf2 -P -in sealed)
    flags=(-aes-128-ecb -k pw -pbkdf2 -nosalt -p -a -in sealed)
    gpucrypt enc "${flags[@]}" | cmp - <(openssl enc "${flags[@]}")
    [ "$(echo hello | gpucrypt enc -P)" = hello ]
}

@test "-saltlen sets the salt of PBKDF2, up to 16 bytes" {
    for pair in 1:1 12:12 16:16 99:16; do
        size=${pair#*:}
        echo hello | gpucrypt enc -aes-128-ctr -k pw -iter 3 -saltlen "${pair%:*}" >sealed
        salt=$(od -An -tx1 -j8 -N"$size" sealed | tr -d ' \n')
        keys=$(openssl kdf -keylen 32 -kdfopt digest:sha256 -kdfopt pass:pw -kdfopt iter:3 \
            -kdfopt hexsalt:"$salt" PBKDF2 | tr -d ':\n')
        [ "$(tail -c +$((9 + size)) sealed |
            openssl enc -d -aes-128-ctr -K "${keys:0:32}" -iv "${keys:32}")" = hello ]
    done
    [ "$(gpucrypt enc -aes-128-ctr -k pw -saltlen 16 </dev/null | wc -c)" -eq 16 ]
}

@test "Serpent and Twofish take the keys that openssl derives" {
    sample 100 >plain
    flags=(-k pw -pbkdf2 -S 0102030405060708)
    { read -r _ && IFS='=' read -r _ key && IFS='=' read -r _ iv; } \
        < <(openssl enc -aes-256-cbc "${flags[@]}" -P)
    for cipher in serpent-256-cbc twofish-256-ctr; do
        gpucrypt "$cipher" "${flags[@]}" -in plain |
            gpucrypt "$cipher" -d -K "$key" -iv "$iv" | cmp - plain
    done
}

@test "every salt is new" {
    [ "$(gpucrypt aes128 -k pw -a </dev/null)" != "$(gpucrypt aes128 -k pw -a </dev/null)" ]
}

@test "key wrap gives the examples of RFC 3394 and RFC 5649" {
    hex() { od -An -v -tx1 | tr -d ' \n'; }
    printf '\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff' >key
    gpucrypt enc -id-aes128-wrap -K "$KEY128" -in key -out wrapped
    [ "$(hex <wrapped)" = 1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5 ]
    gpucrypt enc -d -aes128-wrap -K "$KEY128" <wrapped | cmp - key
    [ "$(printf ForPasi | gpucrypt enc -id-aes192-wrap-pad -iv A65959A6 \
        -K 5840df6e29b02af1ab493b705bf16ea1ae8338f4dcc176a8 | hex)" = afbeb0f07dfbf5419200f2ccb50bb24f ]
}

@test "-z compresses last" {
    sample 3000 >plain
    gpucrypt enc "${CBC[@]}" -a -z -in plain -out packed
    # gzip inflates the stream, given its own header in place of zlib's; it then misses its trailer.
    { printf '\x1f\x8b\x08\0\0\0\0\0\0\0' && tail -c +3 packed; } | { gzip -d || true; } |
        cmp - <(openssl enc "${CBC[@]}" -a -in plain)
    gpucrypt enc -d "${CBC[@]}" -a -z -in packed | cmp - plain
}

@test "-bitsliced changes no byte, and is an error where there is no such path" {
    sample 5000 >plain
    gpucrypt enc -aes-256-ctr -bitsliced -K "$KEY256" -iv "$IV" -in plain |
        cmp - <(openssl enc -aes-256-ctr -K "$KEY256" -iv "$IV" -in plain)
    refused bitsliced enc -camellia-128-ecb -bitsliced -K "$KEY128"
}

@test "-v reports on stderr, with the counts of openssl" {
    sample 1000 >plain
    for flags in -e '-e -a' '-d -a'; do
        [ "$flags" != '-d -a' ] || cp out plain
        # shellcheck disable=SC2086
        openssl enc $flags -aes128 -k pw -pbkdf2 -v -in plain -out out 2>theirs
        # shellcheck disable=SC2086
        gpucrypt enc $flags -aes128 -k pw -pbkdf2 -v -backend cpu -pipeline queue -in plain >out 2>ours
        [ "$(grep ^bytes ours)" = "$(grep ^bytes theirs)" ]
    done
    grep '^bufsize=auto' ours
    grep '^back end *: cpu' ours
    grep '^pipeline *: queue' ours
    grep '^rate *: .*B/s' ours
}

@test "-list has the layout of openssl's, and its ciphers work as openssl's do" {
    slow_under_sanitizers
    gpucrypt enc -list >list
    [ "$(head -n 1 list)" = 'Supported ciphers:' ]
    [ "$(sed -n 2p list)" = "$(openssl enc -list | sed -n 2p)" ]
    grep -e '-serpent-256-ctr ' list
    sample 64 >plain
    compared=0
    for cipher in $(openssl enc -list | grep -o -e '-[^ ]*' | grep -v wrap | sampled 3); do
        flags=("$cipher" -k pw -iter 1 -S 0102030405060708 -in plain)
        openssl enc -provider legacy -provider default "${flags[@]}" -out want || continue
        grep -qiE -e "(^| )$cipher " list
        gpucrypt enc "${flags[@]}" | cmp - want
        compared=$((compared + 1))
    done
    [ "$compared" -gt $((100 / $(stride 3))) ]
}

@test "-help goes to stderr and has every flag of openssl's" {
    gpucrypt enc -help >out 2>help
    [ ! -s out ]
    for flag in $(openssl enc -help 2>&1 | grep -o '^ -[a-zA-Z][^ ]*' | grep -v -e -help); do
        grep -q -e "^ $flag " help
    done
    gpucrypt help enc | cmp - help
}

@test "help, version and devices" {
    gpucrypt --help | grep '^  enc '
    gpucrypt version | grep -E '^gpucrypt [0-9]+\.[0-9]+\.[0-9]+ '
    gpucrypt devices >list
    grep '^cpu 0 ok ' list
    run grep -vE '^[a-z]+ ([0-9]+ ok .|[0-9]+ unusable .+: .|- unusable .)' list
    [ -z "$output" ]
    fails_with 'Usage: gpucrypt' gpucrypt
    fails_with 'No space left' sh -c 'gpucrypt version >/dev/full'
}

@test "-writerand writes 1024 bytes, but never over the input or the output" {
    echo hello >plain
    gpucrypt enc -in plain -out copy -writerand seed
    [ "$(stat -c "%s %a" seed)" = "1024 600" ]
    fails_with 'the input' gpucrypt enc -in plain -out other -writerand plain
    [[ $(<plain) == hello && ! -e other ]]
    fails_with 'the output' bash -c 'gpucrypt enc -in plain -writerand copy >copy'
    [ ! -s copy ]
    gpucrypt enc -aes128 -k pw -P -in plain -writerand printed
    [ "$(wc -c <printed)" -eq 1024 ]
}

@test "-p never prints into the input or the password file" {
    echo hello | tee plain >password
    for file in plain password; do
        fails_with 'same file as' bash -c "gpucrypt enc -aes128 -kfile password -p -in plain -out out >>$file"
        [[ $(<$file) == hello && ! -e out ]]
    done
}

@test "-null with a password has a header, as in openssl" {
    echo hello >plain
    for flag in -salt -a; do
        openssl enc -null -k pw -pbkdf2 $flag -in plain -out theirs
        gpucrypt enc -d -null -k pw -pbkdf2 $flag -in theirs | cmp - plain
        gpucrypt enc -null -k pw -pbkdf2 $flag -in plain -out ours
        openssl enc -d -null -k pw -pbkdf2 $flag -in ours | cmp - plain
    done
}

@test "ciphertext reaches a terminal only as base64" {
    echo hello >plain
    for out in - /dev/tty; do
        run on-terminal -- gpucrypt enc "${CBC[@]}" -in plain -out "$out"
        [[ $output == *'use -a or -out'*'[exit 1,'* ]]
    done
    run on-terminal -- gpucrypt enc "${CBC[@]}" -in plain -a
    [[ $output == "$(openssl enc "${CBC[@]}" -in plain -a)"*'[exit 0,'* ]]
}
