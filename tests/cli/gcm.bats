#!/usr/bin/env bats
# seal and open with -gcm-key. tests/python/test_gcm.py compares their files with `cryptography`.
load helpers
load age

HEADER=56 STORED=16400

# gcm_sealed SIZE: the files key, plain and plain.gcm.
gcm_sealed() {
    echo "$KEY256" >key
    sample "$1" >plain
    gpucrypt seal -gcm-key key -in plain -out plain.gcm
}

# opens_with FLAG...
opens_with() {
    gpucrypt open "$@" -in plain.gcm | cmp - plain
}

@test "keygen -gcm writes one private line of hex, and replaces nothing" {
    prints '' gpucrypt keygen -gcm -out key
    [[ $(<key) =~ ^[0-9a-f]{64}$ ]]
    prints '600 65' stat -c '%a %s' key
    cp key before
    fails_with exists gpucrypt keygen -gcm -out key
    cmp key before
    [ "$(gpucrypt keygen -gcm)" != "$(<key)" ]
    fails_with 'does not go with' gpucrypt keygen -gcm -y key
}

@test "every back end and pipeline opens what every other has sealed" {
    gcm_sealed $((65 * 16384))
    for backend in $(backends); do
        for pipeline in sequential queue mmap; do
            flags=(-gcm-key key -backend "$backend" -pipeline "$pipeline" -bufsize 100K)
            gpucrypt open "${flags[@]}" -in plain.gcm -out back -nosync
            cmp back plain
            gpucrypt seal "${flags[@]}" -in plain -out plain.gcm -nosync
            prints $((HEADER + 65 * STORED + 16)) stat -c %s plain.gcm
            opens_with -gcm-key key -backend cpu
        done
    done
}

@test "pipes, redirects and -z work at each chunk edge" {
    for size in 0 1 16383 16384 16385 2097152; do
        gcm_sealed $size
        sample $size | gpucrypt seal -gcm-key key | gpucrypt open -gcm-key key | cmp - plain
        gpucrypt seal -gcm-key key <plain >plain.gcm
        gpucrypt open -gcm-key key <plain.gcm >back
        cmp back plain
        gpucrypt seal -z -gcm-key key -in plain -out plain.gcm
        opens_with -z -gcm-key key
    done
}

@test "a wrong key or context is told from damage, and no output appears" {
    gcm_sealed 40000
    echo "$KEY128" >other
    wrong='plain.gcm: wrong key or context, or damaged header'
    fails_with "$wrong" gpucrypt open -gcm-key other -in plain.gcm -out out
    fails_with "$wrong" gpucrypt open -gcm-key key -context 'a b' -in plain.gcm -out out
    opens_with -gcm-key key -context ''

    gpucrypt seal -gcm-key other -context 'a b' -in plain -out plain.gcm
    opens_with -gcm-key other -context 'a b'
    flip plain.gcm $((HEADER + STORED + 5))
    fails_with 'chunk 1 (plaintext byte 16384) failed' \
        gpucrypt open -gcm-key other -context 'a b' -in plain.gcm -out out
    [[ $output == *'the key is right, but the file was damaged'* ]]
    [ ! -e out ]
}

@test "a file cut after a whole chunk fails, and a pipe gets only what was verified" {
    gcm_sealed 32768
    truncate -s $((HEADER + 2 * STORED)) plain.gcm
    fails_with 'chunk 2 ' gpucrypt open -gcm-key key -check plain.gcm
    fails_with 'chunk 2 ' gpucrypt open -gcm-key key -in plain.gcm -length 1
    flip plain.gcm $((HEADER + STORED))
    run ! bash -o pipefail -c 'cat plain.gcm | gpucrypt open -gcm-key key | cat >back'
    head -c 16384 plain | cmp - back
}

@test "a range reads only its chunks and the final one" {
    gcm_sealed 100000
    flip plain.gcm $HEADER
    gpucrypt open -gcm-key key -in plain.gcm -offset 32767 -length 20000 -out part
    head -c 52767 plain | tail -c 20000 | cmp - part
    fails_with 'chunk 0 ' gpucrypt open -gcm-key key -in plain.gcm -offset 16383 -length 2
}

@test "a tree takes the suffix .gcm, and is updated, checked and opened" {
    echo "$KEY128" >key
    mkdir -p tree/below
    sample 16384 >tree/below/a
    : >tree/b
    gpucrypt seal -gcm-key key -outdir safe tree
    cp -a safe before
    gpucrypt seal -gcm-key key -update -outdir safe tree
    diff -r before safe
    gpucrypt open -gcm-key key -check safe
    (cd safe && gpucrypt open -gcm-key ../key -outdir ../back tree)
    diff -r tree back/tree
    gpucrypt seal -z -gcm-key key -outdir small tree
    gpucrypt open -z -gcm-key key -in small/tree/below/a.zst.gcm | cmp - tree/below/a
    flip safe/tree/b.gcm $HEADER
    fails_with '1 verified, 0 skipped, 1 failed' gpucrypt open -gcm-key key -check safe
}

@test "a key file may be saved as people save text" {
    gcm_sealed 5
    for form in '%s' '%s\r\n' '\xef\xbb\xbf%s\r\n' ' %s \t\n\n' '# for backups\n%s\n'; do
        # shellcheck disable=SC2059
        printf "$form" "${KEY256^^}" >saved
        opens_with -gcm-key saved
    done
    opens_with -gcm-key - <key
    opens_with -gcm-key <(cat key)
}

@test "a password, or anything else but a key, is refused and not repeated" {
    gcm_sealed 5
    while IFS='|' read -r reason text; do
        printf %b "$text" >bad
        fails_with "$reason" gpucrypt seal -gcm-key bad -in plain -out out
        [[ $output != *horse* && $output != *0a0b0c* ]]
    done <<END
never a password|correct horse battery staple\n
never a password|correct horse 16
never a password|correct horse battery staple 32\n
never a password|0x$KEY256
it is empty|
63 hex digits|${KEY256:1}
48 hex digits|${KEY256:0:48}
more than one line|${KEY256:0:32}\n${KEY256:32}
it is binary|\xff\x01 sixteen bytes
UTF-16|\xff\xfe0\x000\x000\x001\x00
an identity|$(gpucrypt keygen 2>/dev/null | tail -1)
END
    fails_with 'limit of 4 KiB' gpucrypt seal -gcm-key /dev/zero -in plain -out out
    fails_with 'in place of its name' gpucrypt seal -gcm-key "$KEY256" -in plain -out out
    [[ $output != *0a0b0c* ]]
    [ ! -e out ]
}

@test "a sealed key file is opened by -i, which does nothing else" {
    gcm_sealed 5
    new_key x25519
    age -R x25519.pub -o hex.age key
    age -a -R x25519.pub -o armored.age key
    printf %b "$(printf '\\x%02x' {0..31})" | age -R x25519.pub -o bare.age
    for file in hex.age armored.age bare.age; do
        gpucrypt seal -gcm-key $file -i x25519 -in plain -out plain.gcm
        opens_with -gcm-key key
        opens_with -gcm-key $file -i x25519
    done
    fails_with 'with -i' gpucrypt open -gcm-key hex.age -in plain.gcm
    fails_with 'is an age file' gpucrypt open -gcm-key key -i x25519 -in hex.age

    printf 'correct h\303\266rse 1' | age -R x25519.pub -o password.age
    fails_with 'never a password' gpucrypt open -gcm-key password.age -i x25519 -in plain.gcm
    flip hex.age "$X25519_START"
    fails_with 'hex.age: chunk 0' gpucrypt open -gcm-key hex.age -i x25519 -in plain.gcm
}

@test "one passphrase opens the key file for a whole tree" {
    gcm_sealed 5
    lock secret <key >key.age
    mkdir tree && cp plain tree/a && cp plain tree/b
    run gpucrypt seal -gcm-key key.age -pass stdin -outdir safe tree <<<secret
    [[ $status -eq 0 && ! $output ]]
    gpucrypt open -gcm-key key -in safe/tree/b.gcm | cmp - plain
}

@test "flags that do not go with a GCM key are refused, and the key file is never replaced" {
    gcm_sealed 5
    new_key x25519
    for flags in "-r $(<x25519.pub)" '-R x25519.pub' -a; do
        # shellcheck disable=SC2086
        fails_with "${flags:0:2} does not go with -gcm-key" gpucrypt seal -gcm-key key $flags -in plain
    done
    fails_with '-context needs -gcm-key' gpucrypt seal -context a -R x25519.pub -in plain
    fails_with '-context needs -gcm-key' gpucrypt open -context a -i x25519 -in plain.gcm
    fails_with 'standard input cannot be both' gpucrypt seal -gcm-key - -out out <key
    fails_with 'the GCM key file' gpucrypt seal -gcm-key key -in plain -out key
    prints "$KEY256" cat key
}

@test "inspect, open and enc point to -gcm-key" {
    gcm_sealed 16384
    run gpucrypt inspect plain.gcm
    [[ $status -eq 0 && $output == *'plaintext size: 16384'*'open -gcm-key KEYFILE -in plain.gcm'* ]]
    gpucrypt inspect <plain.gcm | grep -q 'note: .*seal -gcm-key'
    fails_with 'open -gcm-key' gpucrypt open -k secret -in plain.gcm
    fails_with 'seal -gcm-key' gpucrypt enc -aes-256-gcm -k secret -in plain
    truncate -s -1 plain.gcm
    fails_with 'cut short' gpucrypt inspect plain.gcm
}
