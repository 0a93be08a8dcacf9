#!/usr/bin/env bats
# seal and open, against age, and on damaged files.
load helpers
load age

# both_ways KEY [-a]: each tool opens what the other made of the file plain.
both_ways() {
    gpucrypt seal -R "$1.pub" "${@:2}" -in plain -out ours
    age -d -i "$1" -o opened ours
    touch opened # age creates no file for no bytes
    cmp opened plain
    age -R "$1.pub" "${@:2}" -o theirs plain
    gpucrypt open -i "$1" -in theirs -out opened
    cmp opened plain
    [ "$(stat -c %s ours)" = "$(stat -c %s theirs)" ]
    rm ours theirs opened
}

at_every_size() {
    local large=3000000
    [[ $1 != x25519 ]] || large=20000000
    ! is_full || large=50000000
    new_key "$1"
    for size in 0 1 65535 65536 65537 131072 $large; do
        echo "$size bytes"
        sample "$size" >plain
        both_ways "$1"
        both_ways "$1" -a
    done
}

@test "age agrees on X25519 keys, binary and armored, at every size" {
    at_every_size x25519
}

@test "age agrees on ssh-ed25519 keys, binary and armored, at every size" {
    at_every_size ed25519
}

@test "age agrees on ssh-rsa keys, binary and armored, at every size" {
    at_every_size rsa2048
}

@test "age agrees on RSA-3072, whose stanza ends with an empty line" {
    new_key rsa3072
    sample 100 >plain
    both_ways rsa3072
}

@test "age agrees on a passphrase" {
    slow_under_sanitizers
    sample 65537 >plain
    gpucrypt seal -a -pass 'pass:né 42' -in plain -out ours
    [[ $(grep -v '^-' ours | base64 -d | sed -n 2p) == '-> scrypt '*' 18' ]]
    on-terminal expect=passphrase: 'line=né 42' -- age -d -o opened ours
    cmp opened plain
    on-terminal 'expect=one): ' 'line=né 42' 'expect=Confirm passphrase: ' 'line=né 42' -- \
        age -p -a -o theirs plain
    { echo 'né 42' && cat theirs; } | gpucrypt open -pass stdin | cmp - plain
    fails_with 'theirs: wrong passphrase' gpucrypt open -pass pass:other -in theirs -out wrong
    [ ! -e wrong ]
}

@test "age agrees on every back end, pipeline and buffer size" {
    new_key x25519
    for size in 0 65536 65537 1000003; do
        sealed "$size"
        for backend in $(backends); do
            for pipeline in sequential queue mmap; do
                flags=(-backend "$backend" -pipeline "$pipeline" -bufsize $((size / 3 + 1)))
                echo "$size bytes: ${flags[*]}"
                gpucrypt seal "${flags[@]}" -R x25519.pub -in plain -out ours
                age -d -i x25519 ours >opened
                cmp opened plain
                gpucrypt open "${flags[@]}" -i x25519 -in sealed -out opened
                cmp opened plain
            done
        done
    done
}

@test "each of many recipients can open the file" {
    keys=(x25519 ed25519 rsa2048)
    for key in "${keys[@]}"; do new_key "$key"; done
    new_key x25519 fourth
    new_key ed25519 stranger
    cat ed25519.pub fourth.pub >list
    sample 100 | tee plain | gpucrypt seal -r "$(<x25519.pub)" -R list -r "$(<rsa2048.pub)" >sealed
    for key in "${keys[@]}" fourth; do
        age -d -i "$key" sealed | cmp - plain
        gpucrypt open -i stranger -i "$key" <sealed | cmp - plain
    done
    fails_with 'sealed to X25519 (2), ssh-rsa, ssh-ed25519' gpucrypt open -i stranger -in sealed
}

@test "the share, the file key and the nonce are fresh for every file" {
    new_key x25519
    for name in a b; do
        gpucrypt seal -R x25519.pub </dev/null >$name
    done
    [ "$(sed -n 2p a)" != "$(sed -n 2p b)" ]
    [ "$(tail -c 32 a | head -c 16 | od -x)" != "$(tail -c 32 b | head -c 16 | od -x)" ]
    { head -n 4 a && tail -c 32 b; } >mixed
    fails_with 'failed authentication' gpucrypt open -i x25519 -in mixed
}

@test "the prompt asks twice to seal and once to open, and does not echo" {
    slow_under_sanitizers
    sample 100 >plain
    run on-terminal expect=passphrase: line=hunter2 expect=passphrase: line=hunter2 -- \
        gpucrypt seal -in plain -out sealed
    [[ $output == *'[exit 0, echo on]' && $output != *hunter2* ]]
    on-terminal expect=passphrase: line=hunter2 -- gpucrypt open -in sealed -out opened
    cmp opened plain
    fails_with 'sealed with a passphrase, not to a key' gpucrypt open -i <(age-keygen) -in sealed
}

@test "a passphrase file from Windows gives the passphrase that would be typed" {
    only_in_full
    printf '\xef\xbb\xbfsecret\r\n' >windows
    echo hello | gpucrypt seal -pass file:windows >sealed 2>messages
    [ ! -s messages ]
    [ "$(gpucrypt open -pass pass:secret -in sealed)" = hello ]
    iconv -f UTF-8 -t UTF-16LE windows >wide
    fails_with UTF-16 gpucrypt seal -pass file:wide -in sealed -out out
    printf %02000d 0 >long
    fails_with 'longer than' gpucrypt seal -pass file:long -in sealed -out out
}

@test "seal takes recipients or a passphrase, and no empty one" {
    sealed 1
    fails_with 'not both' gpucrypt seal -R x25519.pub -pass pass:a -in plain -out out
    fails_with 'passphrase is empty' gpucrypt seal -pass pass: -in plain -out out
    [[ $output != *warning* ]]
    fails_with '-r or -R' setsid -w gpucrypt seal -in plain -out out
    fails_with 'with -i' gpucrypt open -in sealed -out out
    [ ! -e out ]
}

@test "too costly an scrypt is refused before the prompt" {
    zeros=$(printf %043d 0 | tr 0 A)
    printf 'age-encryption.org/v1\n-> scrypt %s 23\n%s\n--- %s\n%032d' "${zeros:0:22}" "$zeros" \
        "$zeros" 0 >costly
    fails_with 'above the limit of 22' setsid -w gpucrypt open -in costly
}

@test "only armor is written to a terminal" {
    sealed 1
    run on-terminal -- gpucrypt seal -R x25519.pub -in plain
    [[ $output == *'use -a or -out'*'[exit 1, '* ]]
    on-terminal -- gpucrypt seal -a -R x25519.pub -in plain | sed '1,/-END AGE/!d' >screen
    gpucrypt open -i x25519 -in screen | cmp - plain
}

# refused FILE [FLAG...]: opening it exits 1, with a message, and leaves no output.
refused() {
    local code=0
    gpucrypt open -i x25519 -in "$1" -out out "${@:2}" 2>messages || code=$?
    [[ $code -eq 1 && -s messages && ! -e out ]]
}

@test "a change to any byte fails and leaves no output" {
    sealed 10
    step=$(stride 3)
    for ((at = 0; at < X25519_START + 10 + 16; at += step)); do
        echo "byte $at"
        cp sealed changed
        flip changed "$at"
        refused changed
    done
    [ "$(stat -c %s sealed)" = "$at" ]
}

@test "a cut at any length fails and leaves no output" {
    sealed 10
    age -a -R x25519.pub -o armored plain
    truncate -s -1 armored # the last LF is optional
    step=$(stride 7)
    for file in sealed armored; do
        for ((size = $(stat -c %s $file) - 1; size >= 0; size -= step)); do
            echo "$file, $size bytes"
            truncate -s "$size" $file
            refused $file
        done
    done
}

# slice FILE OFFSET SIZE
slice() {
    dd if="$1" iflag=skip_bytes,count_bytes skip="$2" count="$3" bs=64K status=none
}

# chunks INDEX...: the header of the file sealed, then those of its chunks.
chunks() {
    head -c "$X25519_START" sealed
    for index; do
        slice sealed $((X25519_START + index * SEALED_CHUNK)) "$SEALED_CHUNK"
    done
}

@test "a cut at a chunk's edge, swapped chunks and trailing bytes are caught everywhere" {
    sealed $((3 * CHUNK))
    chunks 0 1 2 | cmp - sealed
    chunks 0 1 >short
    chunks 1 0 2 >swapped
    chunks 0 1 2 2 >repeated
    { cat sealed && echo; } >trailing
    for backend in $(backends); do
        for pipeline in sequential queue mmap; do
            for file in short swapped repeated trailing; do
                echo "$file, $backend, $pipeline"
                refused $file -backend "$backend" -pipeline $pipeline
            done
        done
    done
}

@test "a failure names the chunk and its offset, and spares an existing output" {
    sealed $((200 * CHUNK))
    flip sealed $((X25519_START + 127 * SEALED_CHUNK + 5))
    flip sealed $((X25519_START + 150 * SEALED_CHUNK))
    echo precious >out
    for backend in $(backends); do
        fails_with 'sealed: chunk 127 (plaintext byte 8323072) failed authentication' \
            gpucrypt open -backend "$backend" -threads 8 -bufsize 128K -i x25519 -in sealed -out out
        [ "$(<out)" = precious ]
    done
}

# release FLAG...: opens into a pipe, and keeps what came through it in the file released.
release() {
    gpucrypt open "$@" | cat >released
}

@test "a pipe gets all before the first bad chunk and nothing after, however many workers run" {
    sealed $((200 * CHUNK + 1))
    head -c $((37 * CHUNK)) plain >good
    flip sealed $((X25519_START + 38 * SEALED_CHUNK - 1))
    for backend in $(backends); do
        for size in $(printf '%s\n' 64K 256K 4M | sampled 2); do
            flags=(-backend "$backend" -threads 16 -bufsize "$size" -i x25519)
            echo "${flags[*]}"
            fails_with 'chunk 37 ' release "${flags[@]}" -in sealed
            cmp released good
            fails_with 'chunk 37 ' release "${flags[@]}" < <(cat sealed)
            cmp released good
        done
    done
}

@test "a pipe gets the verified chunks of a file that is cut short or extended, as from age" {
    sealed $((4 * CHUNK))
    head -c $((X25519_START + 2 * SEALED_CHUNK + 100)) sealed >within
    chunks 0 1 >edge
    { cat sealed && echo; } >extended
    for file in within edge extended; do
        run ! sh -c "age -d -i x25519 $file >wanted"
        [ "$(wc -c <wanted)" -ge $((2 * CHUNK)) ]
        for backend in $(backends); do
            echo "$file, $backend"
            fails_with "$file: " release -backend "$backend" -i x25519 -in $file
            cmp released wanted
            fails_with 'standard input: ' release -backend "$backend" -i x25519 < <(cat $file)
            cmp released wanted
        done
    done
}

@test "seal and open take -o, and one bare file name as the input" {
    sealed 100
    gpucrypt seal -R x25519.pub -o ours plain
    gpucrypt open ours -i x25519 -o back
    cmp back plain
    gpucrypt open -i x25519 - <ours | cmp - plain
    fails_with 'missing' gpucrypt open -i x25519 missing
    fails_with 'give -outdir' gpucrypt open -i x25519 ours sealed
    fails_with 'extra argument' gpucrypt open -i x25519 -in ours sealed
    fails_with 'no file has that name' gpucrypt seal -k correct horse -o out
    [[ $output != *horse* ]]
}

@test "keygen prints a recipient only for a key that it has saved" {
    for call in link fdatasync; do
        run -1 --separate-stderr inject log "$call:1+:ENOSPC" -- gpucrypt keygen -out key
        [[ -z $output && ! -e key ]]
    done
    fails_with 'No space left' sh -c 'gpucrypt keygen -out key >/dev/full'
    [ ! -e key ]
}

@test "a range gives those bytes, from a file, a pipe or armor" {
    sealed $((3 * CHUNK + 100))
    age -a -R x25519.pub -o armored plain
    for range in 0:0 0:1 65535:2 65536:65536 70000:100000 196700:500 196708:1 999999:1; do
        flags=(-i x25519 -offset "${range%:*}" -length "${range#*:}")
        echo "${flags[*]}"
        slice plain "${range%:*}" "${range#*:}" >wanted
        for backend in $(backends); do
            gpucrypt open -backend "$backend" "${flags[@]}" -in sealed -out part
            cmp part wanted
        done
        gpucrypt open "${flags[@]}" < <(cat sealed) >part
        cmp part wanted
        gpucrypt open "${flags[@]}" -in armored >part
        cmp part wanted
    done
}

@test "a range verifies the chunks that it touches and the final one, and no others" {
    sealed $((4 * CHUNK))
    flip sealed $((X25519_START + SEALED_CHUNK + 60000))
    gpucrypt open -i x25519 -in sealed -length "$CHUNK" -out first
    head -c "$CHUNK" plain | cmp - first
    gpucrypt open -i x25519 -in sealed -offset $((2 * CHUNK)) -out last
    tail -c $((2 * CHUNK)) plain | cmp - last
    refused sealed -offset "$CHUNK" -length 1

    sealed $((4 * CHUNK))
    chunks 0 1 2 >short
    refused short -length 1
    refused - -length 1 < <(cat short)
}

@test "-check verifies the whole file and writes nothing" {
    sealed $((5 * CHUNK))
    cp sealed changed
    flip changed $((X25519_START + 2 * SEALED_CHUNK))
    for backend in $(backends); do
        gpucrypt open -check -backend "$backend" -i x25519 -in sealed >printed 2>&1
        [ ! -s printed ]
        fails_with 'chunk 2 ' gpucrypt open -check -backend "$backend" -i x25519 -in changed
    done
    fails_with 'chunk 2 ' gpucrypt open -check -i x25519 < <(cat changed)
    fails_with 'takes no -out' gpucrypt open -check -i x25519 -in sealed -out out
}

@test "armor may have CRLF and blanks around it, and no other change" {
    sealed 101
    age -a -R x25519.pub -o armored plain
    { echo && sed 's/$/\r/' armored && echo ' '; } | gpucrypt open -i x25519 | cmp - plain
    for change in '2{N;s/\n//}' '2s/./&\n/' 2G '1a Comment: x' 's/=//' "\$i =AAAA" "\$a more" \
        '1i title' '3s/^/ /' "\$s/AGE/PGP/"; do
        echo "$change"
        sed "$change" armored >changed
        refused changed
    done
}

@test "the output is never the input or a key file" {
    sealed 1
    cp x25519 copy
    fails_with 'the input' gpucrypt seal -R x25519.pub -in plain -out plain
    fails_with 'a recipients file' gpucrypt seal -R x25519.pub -in plain -out x25519.pub
    fails_with 'an identity file' gpucrypt open -i x25519 -in sealed -out x25519
    cmp x25519 copy
}

@test "standard input gives the keys or the data, but not both" {
    sealed 1
    gpucrypt open -i - -in sealed <x25519 | cmp - plain
    fails_with 'cannot be both' gpucrypt seal -R - -out out <x25519.pub
    fails_with 'cannot be both' gpucrypt seal -R /dev/stdin -out out < <(cat x25519.pub)
}

@test "enc -d and open each point to the other" {
    sealed 100
    age -a -R x25519.pub -o armored plain
    fails_with 'gpucrypt open' gpucrypt enc -d -aes-256-cbc -pbkdf2 -k a -in sealed
    fails_with 'gpucrypt open' gpucrypt enc -d -aes-256-cbc -pbkdf2 -k a -in armored
    fails_with 'gpucrypt open' gpucrypt enc -d -a -aes-256-cbc -pbkdf2 -k a -in armored
    openssl enc -aes-256-cbc -pbkdf2 -k a -in plain -out salted
    fails_with 'gpucrypt enc -d -CIPHER -in salted' gpucrypt open -in salted
    fails_with 'gpucrypt enc -d -CIPHER -out' gpucrypt open <salted
    fails_with 'gpucrypt enc -d -CIPHER -in salted' gpucrypt open -outdir o -suffix ed salted
    base64 salted >text
    fails_with 'gpucrypt enc -d -a -CIPHER -in text' gpucrypt open -in text
    fails_with 'plain: not an age file' gpucrypt open -in plain
}

@test "armor below a greeting opens as the hint says" {
    sealed 100
    { echo 'Hi Bob,' && age -a -R x25519.pub plain; } >mail
    fails_with 'below other text' gpucrypt open -i x25519 -in mail
    KEYFILE=x25519 bash -c "$(sed -n 's/KEYFILE/$&/; s/.*try: //p' <<<"$output")"
    cmp PLAINTEXT plain
}

@test "a flag of age's gets the name of ours" {
    for pair in output:out p:pass passphrase:pass recipient:r armor:a; do
        run gpucrypt seal "--${pair%:*}"
        [[ $status -eq 1 && $output =~ (mean|is)\ -${pair#*:}($|[,?]) ]]
    done
    fails_with 'the nearest is -i' gpucrypt open --identity
}
