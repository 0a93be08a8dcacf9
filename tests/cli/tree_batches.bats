#!/usr/bin/env bats
# Trees in batches: the keys of a window of files, and small files on a named GPU.
# shellcheck disable=SC2153 # FLAGS comes from tree.bash
load helpers
load promise
load age
load tree

# numbered COUNT: makes t/000 and so on, each with its own text.
numbered() {
    mkdir t
    seq "$1" | split -l 1 -d -a 3 - t/
}

needs_gpu_backend() {
    backends | grep -vx cpu >/dev/null || skip "no OpenCL device"
}

# With two threads, 130 files make three windows.
@test "each file of each window has its own salt, and openssl's key for it" {
    numbered 130
    for flags in '-aes-256-cbc -iter 7' '-chacha20 -iter 3 -md sha512 -a' "-aes-128-cbc -iter 2 -iv $IV" \
        '-des-ede3-cbc -iter 2 -S 0102030405060708' '-aes-128-ecb -iter 2 -nosalt'; do
        read -ra flags <<<"$flags -k secret"
        rm -rf o back
        gpucrypt enc "${flags[@]}" -threads 2 -outdir o t
        for name in 000 031 032 095 096 129; do
            openssl enc -d "${flags[@]}" -in o/t/$name.enc | cmp - t/$name
            openssl enc "${flags[@]}" -in t/$name -out o/t/$name.enc
        done
        gpucrypt enc -d "${flags[@]}" -threads 2 -outdir back o
        diff -r t back/o/t
    done
    "${E[@]}" -outdir salted t
    [ "$(head -qc 16 salted/t/* | od -An -v -tx1 | sort -u | wc -l)" -eq 130 ]
}

@test "a file that is rewritten after its header was read gets the key of its new header" {
    needs_tracing
    numbered 3
    "${E[@]}" -outdir o t
    echo changed | openssl enc "${FLAGS[@]}" -out other
    inject log 'link:1:!cat other >o/t/002.enc' -- "${D[@]}" -threads 1 -outdir back o/t/00{0,1,2}.enc
    prints changed cat back/o/t/002
}

@test "bad files, and those that are kept, do not shift the keys of the rest" {
    numbered 130
    "${E[@]}" -threads 2 -outdir o t
    rm o/t/*[05].enc
    "${E[@]}" -threads 2 -skip-existing -outdir o t
    : >o/t/010.enc
    echo 'not from openssl at all' >o/t/050.enc
    fails_with '128 written, 0 skipped, 2 failed' "${D[@]}" -threads 2 -outdir back o
    rm t/0[15]0
    diff -r t back/o/t
}

@test "windows follow one another even if no thread can be started" {
    needs_no_sanitizer "the sanitizers end the run when one of their own calls fails"
    needs_tracing
    numbered 130
    inject log clone:1+:EAGAIN -- "${E[@]}" -threads 2 -outdir o t
    grep -q '^clone.* injected' log
    inject log clone:2+:EAGAIN -- "${D[@]}" -threads 2 -outdir back o
    diff -r t back/o/t
}

# For 200 files, auto expects this to take one core 0.5 s, just enough to repay a GPU.
SLOW=(-aes-256-cbc -iter 25000 -k secret)

@test "auto wakes a GPU for keys that repay it, and one that fails costs no file" {
    slow_under_sanitizers
    numbered 200
    for fault in none halfway; do
        FAULT=$fault gpucrypt-faulty enc "${SLOW[@]}" -threads 1 -v -outdir $fault t 2>$fault.said
        for name in 000 199; do
            openssl enc -d "${SLOW[@]}" -in $fault/t/$name.enc | cmp - t/$name
        done
    done
    grep -F '+ cuda (the faulty device)' none.said
    gpucrypt enc -d "${SLOW[@]}" -backend cpu -outdir back halfway
    diff -r t back/halfway/t

    # Files that are kept need no key, so these runs have nothing for a GPU.
    rm none/t/00?.enc
    gpucrypt-faulty enc "${SLOW[@]}" -threads 1 -v -skip-existing -outdir none t 2>said
    gpucrypt-faulty enc "${SLOW[@]}" -iter 10 -threads 1 -v -outdir fast t 2>>said
    run ! grep -F 'faulty' said
}

@test "a named device that fails in mid-batch ends the run, and no file is wrong" {
    numbered 30
    "${E[@]}" -outdir o t
    cp -a o before
    enc=(gpucrypt-faulty enc -aes-128-cbc -backend cuda -threads 1 -outdir o t)
    export FAULT=halfway
    fails_with 'broke down' "${enc[@]}" -iter 2 -k secret
    fails_with 'stopped early: 0 written, 0 skipped, 10 failed, 20 not tried' "${enc[@]}" -k secret
    [[ $output == *t/0??': the faulty device broke down'* ]]
    diff -r before o
}

# The sizes around a block and around the largest that a batch takes, in more than one batch.
sized() {
    numbered 140
    for size in 0 1 15 16 17 4096 65535 65536 65537; do sample $size $((size + 1)) >t/size-$size; done
}

@test "a named GPU takes small files in batches, in chained modes too" {
    needs_gpu_backend
    sized
    ciphers=(aes-256-cbc 'aes-256-ofb -a')
    ! is_full || ciphers+=(aes-192-cfb aes-128-ecb chacha20 des-ede3-cbc camellia-128-ctr)
    for backend in $(backends | grep -vx cpu); do
        for cipher in "${ciphers[@]}"; do
            read -ra flags <<<"-$cipher -k secret"
            rm -rf o back
            gpucrypt enc "${flags[@]}" -backend "$backend" -threads 1 -outdir o t
            for file in t/139 t/size-*; do
                openssl enc -d "${flags[@]}" -in "o/$file.enc" 2>/dev/null | cmp - "$file"
            done
            gpucrypt enc -d "${flags[@]}" -backend "$backend" -outdir back o
            diff -r t back/o/t
        done
        diff <(attributes t) <(attributes back/o/t)
    done

    # Only a batch makes this device fail, since each of these files would be a single job.
    rm t/size-65537
    FAULT=halfway fails_with 'broke down' gpucrypt-faulty enc -aes-128-ctr -k secret -backend cuda -outdir p t
    has p
}

@test "a batch of small files names the bad ones, and writes the rest" {
    numbered 5
    raw=(gpucrypt-faulty enc -aes-128-cbc -K "$KEY128" -iv "$IV" -backend cuda)
    "${raw[@]}" -outdir o t
    head -c 16 /dev/zero | openssl enc -aes-128-cbc -K "$KEY128" -iv "$IV" -nopad -out o/t/001.enc
    truncate -s 15 o/t/002.enc
    : >o/t/003.enc
    fails_with '2 written, 0 skipped, 3 failed' "${raw[@]}" -d -outdir back o
    [[ $output == *'001.enc: bad decrypt: the padding'* && $output == *'002.enc: bad decrypt: the length'* ]]
    has back o/t/{000,004}
    fails_with '0 written, 0 skipped, 5 failed' "${raw[@]}" -nopad -outdir p t
}

@test "seal, open, -check and rekey take small files through a named GPU" {
    needs_gpu_backend
    sized
    for name in old new; do gpucrypt keygen -out $name 2>/dev/null; done
    for backend in $(backends | grep -vx cpu); do
        rm -rf o back
        gpucrypt seal -r "$(gpucrypt keygen -y -in old)" -backend "$backend" -outdir o t
        age -r "$(gpucrypt keygen -y -in old)" -o o/t/000.age t/000
        gpucrypt rekey -i old -r "$(gpucrypt keygen -y -in new)" -backend "$backend" o
        for file in t/000 t/size-*; do age -d -i new "o/$file.age" | cmp - "$file"; done

        truncate -s -1 o/t/size-17.age
        cp o/t/size-17.age damaged
        fails_with '148 verified, 0 skipped, 1 failed' gpucrypt open -i new -backend "$backend" -check o
        fails_with 'size-17.age: chunk 0' gpucrypt open -i new -backend "$backend" -outdir back o
        prints 'Only in t: size-17' bash -c 'diff -r t back/o/t || true'
        fails_with '1 failed' gpucrypt rekey -i new -r "$(gpucrypt keygen -y -in old)" -backend "$backend" o
        cmp damaged o/t/size-17.age
    done
}
