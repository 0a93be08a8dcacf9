#!/usr/bin/env bats
# Compression at -level 1, which a GPU may do. age, zstd and tar are the references.
load helpers
load age

# compressor COMMAND...: what its -v names.
compressor() {
    "$@" -v -R x25519.pub -out sealed 2>said
    sed -n 's/^compressor *: //p' said
}

restores() {
    age -d -i x25519 sealed | zstd -d | cmp - "$1"
}

@test "a GPU that is named compresses at level 1 and no other, and -v says which did" {
    gpus=$(backends | grep -vx cpu) || skip "no OpenCL device"
    new_key x25519
    seq 1400000 >plain
    for backend in $gpus; do
        seal=(gpucrypt seal -z -backend "$backend")
        [ "$(compressor "${seal[@]}" -level 1 -threads 2 -in plain)" = "$backend, checked by libzstd" ]
        restores plain
        (($(stat -c %s sealed) < $(stat -c %s plain) / 2))
        gpucrypt open -z -i x25519 -in sealed -offset 4194300 -length 10 | cmp - <(tail -c +4194301 plain | head -c 10)

        [ "$(compressor "${seal[@]}" -level 1 </dev/null)" = "$backend, checked by libzstd" ]
        restores /dev/null
        [ "$(compressor "${seal[@]}" -level 2 -in x25519)" = "libzstd, level 2" ]

        [ "$(compressor gpucrypt pack -level 1 -backend "$backend" x25519 x25519.pub)" = "$backend, checked by libzstd" ]
        age -d -i x25519 sealed | tar --zstd -xO x25519 | cmp - x25519
    done
}

@test "a wrong frame from a GPU that is named fails the run, and reaches no output" {
    new_key x25519
    seq 100000 >plain
    echo precious >out
    export FAULT=lying
    flags=(-level 1 -backend cuda -R x25519.pub)
    fails_with "gave a wrong result for zstd" gpucrypt-faulty seal -z "${flags[@]}" -in plain -out out
    fails_with "gave a wrong result for zstd" gpucrypt-faulty pack "${flags[@]}" -out out plain
    [ "$(cat out)" = precious ]
    fails_with "gave a wrong result for zstd" bash -c '"$@" >part' - gpucrypt-faulty seal -z "${flags[@]}" -in plain
    (($(stat -c %s part) < 300))
}

@test "auto leaves compression to libzstd" {
    new_key x25519
    truncate -s 40M plain
    [ "$(FAULT=talkative compressor gpucrypt-faulty seal -z -level 1 -threads 1 -in plain)" = "libzstd, level 1" ]
    [ "$(grep -cw zstd said)" -eq 1 ] # the pipeline's name
    restores plain
}
