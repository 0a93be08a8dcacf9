#!/usr/bin/env bats
# -outdir: keys that are derived for a window of files at once.
# shellcheck disable=SC2153 # FLAGS comes from tree.bash
load helpers
load promise
load tree

# numbered COUNT: makes t/000 and so on, each with its own text.
numbered() {
    mkdir t
    seq "$1" | split -l 1 -d -a 3 - t/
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

# For 300 files, auto expects this to take one core 1.2 s.
SLOW=(-aes-256-cbc -iter 40000 -k secret)

@test "auto wakes a GPU for keys that repay it, and one that fails costs no file" {
    numbered 300
    for fault in none halfway self-test; do
        FAULT=$fault gpucrypt-faulty enc "${SLOW[@]}" -threads 1 -v -outdir $fault t 2>$fault.said
        for name in 000 150 299; do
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
    numbered 20
    FAULT=halfway fails_with 'broke down' gpucrypt-faulty enc -aes-128-ctr -iter 2 -k secret \
        -backend cuda -threads 2 -outdir o t
    has o
}
