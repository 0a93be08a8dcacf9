#!/usr/bin/env bats
# Trees whose public-key work is done in batches, and which keys may go to a GPU. age is the reference.
load helpers
load age
load promise

# With two threads, 40 files make two windows on the CPU.
NAMES=({00..39})
SOME=(00 31 32 39)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for key in x{1..14}; do new_key x25519 "$key"; done
    new_key ed25519
    new_key rsa2048
    mkdir t
    seq ${#NAMES[@]} | split -l 1 -d - t/
}

fixture() {
    cp -a "$BATS_FILE_TMPDIR"/* .
}

# seal_by_age KEYS...: o/t/*.age. Each file takes the next argument, a list of keys, in turn.
seal_by_age() {
    local name key keys flags turn=0
    mkdir -p o/t
    for name in "${NAMES[@]}"; do
        flags=()
        read -ra keys <<<"${*:1+turn++%$#:1}"
        for key in "${keys[@]}"; do flags+=(-R "$key.pub"); done
        age "${flags[@]}" -o "o/t/$name.age" "t/$name"
    done
}

# on_gpu COMMAND FLAG...: with a device that notes in `said` what it is given.
on_gpu() {
    FAULT=talkative gpucrypt-faulty "$1" -backend cuda -threads 2 "${@:2}" 2>said
}

# batch_sizes OPERATION: how many items each slice had, after the self-test.
batch_sizes() {
    awk -v name="$1" '$5 == name && tested++ { print $7 }' said | xargs
}

@test "each recipient of each file gets a fresh share, and age opens it" {
    fixture
    cat x1.pub rsa2048.pub ed25519.pub x2.pub >all.pub
    for backend in $(backends); do
        [[ $backend != opencl ]] || is_full || continue # PoCL takes long to compile X25519
        rm -rf o back
        gpucrypt seal -R all.pub -backend "$backend" -threads 2 -outdir o t
        for key in x1 x2 ed25519 rsa2048; do
            for name in "${SOME[@]}"; do age -d -i "$key" "o/t/$name.age" | cmp - "t/$name"; done
            gpucrypt open -i "$key" -backend "$backend" -keys-on-gpu -threads 2 -outdir back o
            diff -r t back/o/t
        done
        grep -ahE '^-> (X25519|ssh-ed25519) ' o/t/* | awk '{ print $NF }' | sort -u | wc -l | grep -x 120
        for file in o/t/*; do tail -c "+$(($(grep -abm 1 -o '^--- ' "$file" | cut -d: -f1) + 49))" "$file" | od -An -tx1 -N 16; done |
            sort -u | wc -l | grep -x 40 # the nonces
    done
}

@test "a batch finds the stanza and the identity that fit, wherever they stand" {
    fixture
    seal_by_age x1 'x3 x4 x2' 'x3 ed25519' "$(echo x{3..14} x1)"
    on_gpu open -keys-on-gpu -i x1 -i ed25519 -i x2 -outdir back o
    diff -r t back/o/t

    # The ten files of the first kind take 1 product, those of the second 3 + 3, and those of the
    # third 2. Those of the last take 12 + 12, and are then opened singly.
    batch_sizes x25519 | tr ' ' '\n' | awk '{ sum += $1 } END { print sum }' | grep -x 330
}

@test "a locked identity is unlocked for the batch, and only if a file needs it" {
    fixture
    ssh-keygen -q -p -a 1 -P '' -N secret -f ed25519
    seal_by_age x1
    on_gpu open -keys-on-gpu -i x1 -i ed25519 -check o </dev/null
    run ! grep passphrase said
    seal_by_age ed25519
    on_gpu open -keys-on-gpu -i x1 -i ed25519 -pass pass:secret -outdir back o
    diff -r t back/o/t
    prints '40 40' batch_sizes x25519
    fails_with '0 verified, 0 skipped, 40 failed' gpucrypt open -i ed25519 -pass pass:wrong -threads 2 -check o
}

@test "a bad file in a batch fails as it does alone, and the others open" {
    fixture
    seal_by_age x1 ed25519 rsa2048
    age -R x2.pub -o o/t/00.age t/00
    sed -i "2s/[^ ]*\$/$(printf 'A%.0s' {1..43})/" o/t/0[34].age # a share of low order
    sed -i '2s/$/ more/' o/t/0[678].age
    sed -i '3{s/^A/B/;t;s/^./A/}' o/t/{09,10,11}.age
    sed -i '/^--- /{s/^--- A/--- B/;t;s/^--- ./--- A/}' o/t/{12,13,14}.age
    : >o/t/15.age
    keys=(-i x1 -i ed25519 -i rsa2048)
    fails_with '27 written, 0 skipped, 13 failed' gpucrypt open "${keys[@]}" -threads 2 -outdir back o
    together=$output
    for name in 00 03 04 {06..15}; do
        run -1 gpucrypt open "${keys[@]}" -check "o/t/$name.age"
        [[ $together == *"${lines[0]}"* ]]
        rm "t/$name"
    done
    diff -r t back/o/t
}

@test "a file that is sealed again after its header was read gets the key of its new header" {
    needs_tracing
    fixture
    gpucrypt seal -R x1.pub -outdir o t
    echo changed | age -R x1.pub -o other
    inject log 'link:1:!cat other >o/t/02.age' -- gpucrypt open -i x1 -threads 1 -outdir back o/t/0{0,1,2}.age
    prints changed cat back/o/t/02
}

@test "a private key reaches a GPU only with -keys-on-gpu, and throw-away keys need no flag" {
    fixture
    on_gpu seal -R x1.pub -R x2.pub -outdir o t
    prints 160 batch_sizes x25519
    on_gpu open -i x1 -check o
    prints '' batch_sizes x25519
    on_gpu open -i x1 -keys-on-gpu -check o
    prints 40 batch_sizes x25519

    on_gpu rekey -nosync -i x1 -R x3.pub o
    prints 80 batch_sizes x25519
    on_gpu rekey -nosync -i x3 -R x4.pub -keys-on-gpu o
    prints '40 80' batch_sizes x25519
    for name in "${SOME[@]}"; do age -d -i x4 "o/t/$name.age" | cmp - "t/$name"; done

    on_gpu rekey -nosync -i x4 -R rsa2048.pub o
    prints 40 batch_sizes rsa-public
    on_gpu open -i rsa2048 -check o
    run ! grep "runs rsa2048" said
    on_gpu sign -nosync -i rsa2048 t/??
    run ! grep "runs rsa2048" said
    on_gpu open -i rsa2048 -keys-on-gpu -check o
    prints 40 batch_sizes rsa2048

    on_gpu sign -nosync -i ed25519 t/??
    prints '' batch_sizes ed25519-sign
    prints 40 batch_sizes sha512
    on_gpu sign -nosync -i ed25519 -keys-on-gpu t/??
    prints 40 batch_sizes ed25519-sign
    on_gpu verify -R ed25519.pub t/??
    prints 40 batch_sizes ed25519-verify
}

@test "a device that fails in a batch of keys leaves rekey's files as they were" {
    fixture
    gpucrypt seal -R x1.pub -outdir o t
    cp -a o before
    FAULT=halfway fails_with 'broke down' gpucrypt-faulty rekey -i x1 -R x2.pub -backend cuda -threads 2 o
    diff -r before o
}

@test "a GPU takes several full windows, each with the keys of its own files" {
    only_in_full
    fixture
    mkdir many
    seq 70000 | split -l 1 -d -a 5 - many/
    on_gpu seal -R x1.pub -outdir o many
    on_gpu open -i x1 -keys-on-gpu -outdir back o
    batch_sizes x25519 | tr ' ' '\n' | awk '{ sum += $1 } END { print sum }' | grep -x 70000
    diff -r many back/o/many
    for name in 00000 35000 69999; do age -d -i x1 "o/many/$name.age" | cmp - "many/$name"; done
    FAULT=halfway fails_with 'broke down' gpucrypt-faulty open -i x1 -keys-on-gpu -backend cuda -check o
}
