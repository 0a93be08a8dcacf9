#!/usr/bin/env bats
# seal -z and open -z. age and zstd are the references.
load helpers
load age

FRAME=4194304
SEAL=(gpucrypt seal -z -R x25519.pub)
OPEN=(gpucrypt open -z -i x25519)

# text SIZE: the file plain, which compresses, and the key x25519.
text() {
    [[ -f x25519 ]] || new_key x25519
    { seq 3000000 || true; } | head -c "$1" >plain
}

@test "age and zstd read what seal -z writes, from a file or a pipe" {
    for size in 0 70000 "$FRAME" $((3 * FRAME + 1)); do
        text "$size"
        "${SEAL[@]}" -threads 1 -in plain -out sealed
        age -d -i x25519 sealed >frames
        zstd -dc frames | cmp - plain
        dd if=plain status=none | "${SEAL[@]}" -threads 3 | gpucrypt open -i x25519 | cmp - frames
        "${OPEN[@]}" -in sealed -out back
        cmp back plain
        dd if=sealed status=none | "${OPEN[@]}" | cmp - plain
        "${OPEN[@]}" -check sealed
    done
    (($(stat -c %s sealed) < size / 4))
}

@test "the seek table is as zstd's seekable format defines it" {
    text $((FRAME + 7))
    "${SEAL[@]}" -in plain | age -d -i x25519 >frames
    read -ra words < <(tail -c 33 frames | od -An -tu4 -w32 -N 28)
    [[ ${words[*]:0:2} == "$((0x184D2A5E)) 25" && ${words[3]} == "$FRAME" && ${words[*]:5} == '7 2' ]]
    ((words[2] + words[4] + 33 == $(stat -c %s frames)))
    prints ' 00 b1 ea 92 8f' od -An -tx1 -j $((words[2] + words[4] + 28)) frames
    tail -c +$((words[2] + 1)) frames | zstd -dc | cmp - <(tail -c 7 plain)
}

@test "open -z reads what zstd writes: long frames, several frames, skippable frames" {
    text $((FRAME + 99))
    { zstd -1 <plain && printf '\x50\x2a\x4d\x18\x02\0\0\0hi' && zstd -1 -c plain && echo end | zstd; } |
        age -a -R x25519.pub >sealed
    "${OPEN[@]}" -in sealed | cmp - <(cat plain plain && echo end)
    prints end "${OPEN[@]}" -in sealed -offset $((2 * (FRAME + 99)))
}

@test "a range counts uncompressed bytes, and reads only its own frames" {
    text $((3 * FRAME))
    "${SEAL[@]}" -level 1 -in plain -out sealed
    for range in 0:0 5:9 $((FRAME - 1)):2 "$FRAME:$((2 * FRAME + 1))" $((3 * FRAME)):1 $((9 * FRAME)):1; do
        dd if=plain of=wanted iflag=skip_bytes,count_bytes skip="${range%:*}" count="${range#*:}" bs=1M status=none
        "${OPEN[@]}" -offset "${range%:*}" -length "${range#*:}" -in sealed | cmp - wanted
        dd if=sealed status=none | "${OPEN[@]}" -offset "${range%:*}" -length "${range#*:}" | cmp - wanted
    done
    flip sealed 1000
    "${OPEN[@]}" -offset $((2 * FRAME)) -in sealed | cmp - <(tail -c "$FRAME" plain)
    fails_with 'failed authentication' "${OPEN[@]}" -in sealed -out back
    [ ! -e back ]
}

@test "open -z refuses what is not whole zstd data, and -check a false seek table" {
    text 100000
    refuses() {
        age -R x25519.pub -o sealed
        fails_with "$1" "${OPEN[@]}" -in sealed "${@:2}"
        [ ! -e back ]
    }
    refuses 'not compressed with zstd' -out back <plain
    refuses 'not compressed with zstd' -out back </dev/null
    zstd -c plain | head -c -100 | refuses 'cut short' -out back
    { zstd -c plain && echo more; } | refuses 'other bytes follow' -out back
    zstd --long=28 <plain | refuses 'too much memory' -out back

    "${SEAL[@]}" -in plain | age -d -i x25519 >frames
    flip frames $(($(stat -c %s frames) - 13))
    refuses 'seek table' -out back <frames
    refuses 'seek table' -check <frames
}

@test "a producer that fails, or a file cut short, never passes for whole" {
    text 100000
    fails_with sh "${SEAL[@]}" -out sealed -exec sh -c 'cat plain; exit 3'
    [ ! -e sealed ]
    "${SEAL[@]}" -in plain -out sealed
    truncate -s -1 sealed
    fails_with sealed "${OPEN[@]}" -in sealed -length 1
}

@test "in a tree the suffix is .zst.age, and -update keeps what is current" {
    text 100000
    mkdir t
    cp plain t/a
    "${SEAL[@]}" -outdir o t
    cp o/t/a.zst.age first
    "${SEAL[@]}" -update -outdir o t
    cmp first o/t/a.zst.age
    "${OPEN[@]}" -check o
    "${OPEN[@]}" -outdir back o
    cmp back/o/t/a plain
}

@test "-level changes the size, and needs -z" {
    new_key x25519
    "${SEAL[@]}" -level 1 -in "$ROOT/docs/gpucrypt.1" -out fast
    "${SEAL[@]}" -level 19 -in "$ROOT/docs/gpucrypt.1" -out small
    (($(stat -c %s small) < $(stat -c %s fast)))
    fails_with '-level needs -z' gpucrypt seal -R x25519.pub -level 1 -in fast
    fails_with 19 "${SEAL[@]}" -level 20 -in fast
    fails_with 'does not go with -z' "${SEAL[@]}" -pipeline mmap -in fast
}

@test "enc starts without libzstd and libarchive" {
    LD_DEBUG=files gpucrypt enc -aes-128-ecb -K "$KEY128" -in /dev/null -out out 2>loaded
    grep -q libcrypto loaded
    run ! grep -E 'lib(zstd|archive).*(by gpucrypt|dynamically)' loaded
}
