#!/usr/bin/env bats
# Seeded draws of flags and lengths, against the installed openssl. SEED and ROUNDS explore further.
load helpers

if is_full; then ROUNDS=${ROUNDS:-400}; else ROUNDS=${ROUNDS:-16}; fi

CIPHERS=(aes-{128,192,256}-{ecb,cbc,ctr,cfb,ofb} aes-128-cfb{1,8} camellia-{128,256}-{ecb,cbc,ctr,cfb}
    aria-192-{cbc,ctr} chacha20 des3 des-ede{,3-cfb,3-ofb} des-ecb bf-cbc cast5-cfb rc4 aes256)

# pick WORD...: sets `picked`. The generator is ours, since bash's differs between versions.
pick() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    picked=${*:state / 65536 % $# + 1:1}
}

# maybe CHOICE...: adds the words of one choice to `flags`.
maybe() {
    local words
    pick "$@"
    read -ra words <<<"$picked"
    flags+=("${words[@]}")
}

# Sets `flags`, and `ours` to flags of our own that must change nothing; writes `plain`.
draw() {
    flags=()
    maybe '' '-bufsize 64' '-bufsize 1000' '-pipeline sequential' '-pipeline queue -bufsize 4k' \
        '-threads 3 -bufsize 256'
    ours=("${flags[@]}")
    pick "${CIPHERS[@]}"
    flags=("-$picked")
    maybe '-k pw' '-pass pass:pässword' '-pass file:pw' '-kfile pw' "-K $KEY256 -iv $IV" \
        '-K 0123456789abcde -iv fffffffffffffffffffffffffffffffe' "-k pw -iv $IV" "-k pw -K $KEY256"
    maybe '' '' -pbkdf2 '-iter 1' '-pbkdf2 -iter 77'
    maybe '' '' '-md md5' '-md sha1' '-md sha512'
    maybe '' '' -nosalt '-S 0102030405060708' '-S abc' '-S 01 -nosalt'
    maybe '' '' '' -nopad
    maybe '' '' -a '-a -A' -A
    pick 0 1 7 8 15 16 17 31 32 47 48 49 64 1000 4095 4096 4097 8192 8200 70000
    sample "$picked" "$state" >plain
    printf 'file password\r\n' >pw
    echo "${flags[*]} ${ours[*]} on $picked bytes"
}

theirs() {
    openssl enc -provider legacy -provider default "${flags[@]}" "$@" 2>/dev/null
}

mine() {
    gpucrypt enc "${flags[@]}" "${ours[@]}" "$@" 2>log
}

# agree FLAG...: both exit alike; their outputs are in `want` and `got`, and `code` says how.
agree() {
    local our_code=0
    code=0
    theirs "$@" -out want || code=$?
    mine "$@" -out got || our_code=$?
    [ "$our_code" -eq "$code" ] || { cat log && return 1; }
}

@test "each decrypts what the other encrypts, and with no random salt the bytes are the same" {
    state=${SEED:-1}
    passed=0
    for ((round = 0; round < ROUNDS; round++)); do
        draw
        agree -in plain
        [ "$code" -eq 0 ] || continue
        if [[ ${flags[*]} =~ -S|-nosalt|-K.*-iv ]]; then
            cmp got want
        fi
        theirs -d -in got | cmp - plain
        mine -d -in want -out back
        cmp back plain
        mine -d < <(cat want) | cmp - plain
        passed=$((passed + 1))
    done
    [ "$passed" -gt $((round / 2)) ]
}

@test "a cut file or a wrong digest gives the same exit code, and on success the same bytes" {
    state=${SEED:-2}
    failed=0
    for ((round = 0; round < ROUNDS; round++)); do
        draw
        [[ " ${flags[*]} " != *' -a '* ]] || continue # openssl hides damage to base64
        theirs -in plain -out sealed || continue
        pick 0 1 8 16 17
        head -c "-$picked" sealed >damaged
        maybe '' '-md sha384'
        agree -d -in damaged
        if [ "$code" -eq 0 ]; then cmp got want; else failed=$((failed + 1)); fi
    done
    [ "$failed" -gt 0 ]
}
