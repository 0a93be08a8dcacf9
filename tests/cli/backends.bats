#!/usr/bin/env bats
# Back ends and pipelines as the command shows them.
load helpers

needs_opencl() {
    backends | grep -x opencl >/dev/null || skip "no OpenCL device"
}

# Builds kernels as for a user, and keeps them in cache/. PoCL's own cache stays where it was.
use_optimised_kernels() {
    unset POCL_EXTRA_BUILD_FLAGS
    export XDG_CACHE_HOME=$PWD/cache
}

@test "every pipeline on every back end gives openssl's bytes, and prints nothing" {
    sample 300001 >plain
    for cipher in $(printf '%s\n' aes-256-ecb camellia-256-ecb | sampled 2); do
        openssl enc "-$cipher" -K "$KEY256" -in plain -out wanted
        for backend in auto $(backends); do
            for pipeline in auto sequential queue mmap; do
                flags=("-$cipher" -K "$KEY256" -backend "$backend" -pipeline "$pipeline" -bufsize 70000)
                gpucrypt enc "${flags[@]}" -nosync -in plain -out encrypted 2>said
                gpucrypt enc -d "${flags[@]}" -nosync -in wanted -out decrypted 2>>said
                cmp encrypted wanted
                cmp decrypted plain
                [ ! -s said ]
            done
        done
    done
}

@test "auto picks the pipeline that suits the files" {
    sample 1000000 >small
    sample 1100000 >large
    picked() { gpucrypt enc -K "$KEY128" -iv "$IV" -v "$@" 2>&1 >/dev/null | sed -n 's/^pipeline *: //p'; }
    [ "$(picked -aes-128-ctr -in small -out a)" = sequential ]
    [ "$(picked -aes-128-ctr -in large -out b)" = mmap ]
    [ "$(picked -aria-128-ctr -in small -out slow)" = mmap ]
    [ "$(picked -aria-128-cbc -in small -out chained)" = sequential ]
    [ "$(picked -aes-128-cbc -in large -out c)" = queue ]
    [ "$(picked -aes-128-ctr -in large -out d -a)" = queue ]
    [ "$(picked -aes-128-ctr -in large)" = queue ]
    [ "$(picked -aes-128-ctr -out e < <(cat large))" = queue ]
}

@test "mmap says what it cannot serve" {
    echo data >plain
    flags=(-aes-128-ecb -K "$KEY128" -pipeline mmap)
    fails_with "needs an input that is a regular file" gpucrypt enc "${flags[@]}" -in <(cat plain) -out out
    fails_with "needs an output that is a regular file" gpucrypt enc "${flags[@]}" -in plain
    [ ! -e out ]
}

@test "a slow pipe keeps flowing" {
    mkfifo in out
    gpucrypt enc -aes-128-ctr -K "$(printf %032x 1)" -iv "$IV" <in >out 3>&- &
    exec 5>in 6<out
    head -c 1000 /dev/zero >&5
    timeout 60 head -c 992 <&6 | cmp - <(sample 992)
    exec 5>&-
    wait $!
}

@test "a GPU back end refuses what runs only on the CPU, and says why" {
    needs_opencl
    echo data >plain
    flags=(-K "$KEY128" -iv "$IV" -backend opencl -in plain -out out)
    fails_with "each block waits for the one before" gpucrypt enc -aes-128-cbc "${flags[@]}"
    fails_with "no kernel for ARIA-128-CTR" gpucrypt enc -aria-128-ctr "${flags[@]}"
    [ ! -e out ]
}

# shellcheck disable=SC2154 # bats sets lines
@test "a back end or device that is not there is named in one line" {
    echo data >plain
    mkdir no-drivers
    export OCL_ICD_VENDORS=$PWD/no-drivers CUDA_VISIBLE_DEVICES=-1
    unset OCL_ICD_FILENAMES
    for backend in cuda opencl; do
        fails_with "cannot use the $backend back end" gpucrypt enc -aes-128-ecb -K "$KEY128" -backend $backend -in plain
        [ "${#lines[@]}" -eq 1 ]
        gpucrypt devices | grep "^$backend - unusable ."
    done
    fails_with "there is no device 1" gpucrypt enc -aes-128-ecb -K "$KEY128" -backend cpu -device 1 -in plain
}

@test "a build with CUDA names the oldest driver that it needs" {
    gpucrypt devices >listed
    gpucrypt version >versions
    if grep -q 'built without the CUDA toolkit' listed; then
        [ "$(grep -c NVIDIA versions)" -eq 0 ]
    else
        needed=$(sed -n 's/^The cuda back end needs //p' versions)
        [[ $needed == *"NVIDIA driver"* ]]
        ! grep '^cuda - unusable .*NVIDIA driver' listed || grep -F "needs $needed" listed
    fi
}

@test "no GPU library is needed to start, or loaded for a small job" {
    echo data >plain
    LD_DEBUG=files gpucrypt enc -aes-128-ecb -K "$KEY128" -in plain -out out 2>loaded
    grep -q libcrypto loaded
    [ "$(grep -ciE 'file=[^ ]*(libcuda|opencl|legacy)' loaded)" -eq 0 ]
}

@test "auto weighs a whole tree, of which no one file would repay a GPU" {
    only_in_full
    mkdir tree
    sample $((128 << 20)) | split -b 200K - tree/
    gpucrypt-faulty enc -des-ede3 -K "${KEY256:0:48}" -threads 2 -v -outdir out tree 2>said
    grep -F '+ cuda (the faulty device)' said
    files=(tree/*)
    openssl enc -des-ede3 -K "${KEY256:0:48}" -in "${files[-1]}" | cmp - "out/${files[-1]}.enc"
}

@test "a device asked for by name that fails leaves the output as it was" {
    sample 2000000 >plain
    echo precious >out
    for pipeline in sequential queue mmap; do
        for fault in "start:did not start" "self-test:failed its self-test" "halfway:broke down"; do
            FAULT=${fault%:*} fails_with "${fault#*:}" gpucrypt-faulty enc -aes-128-ctr -K "$KEY128" \
                -iv "$IV" -backend cuda -pipeline $pipeline -bufsize 64k -in plain -out out
            [ "$(cat out)" = precious ]
        done
    done
}

@test "a tiny -bufsize does not make tiny jobs" {
    sample 200000 >plain
    flags=(-aes-128-ctr -K "$KEY128" -iv "$IV" -in plain)
    for pipeline in sequential queue mmap; do # the device breaks down at its sixth job
        FAULT=halfway gpucrypt-faulty enc "${flags[@]}" -backend cuda -pipeline $pipeline -bufsize 1024 -out out
        openssl enc "${flags[@]}" | cmp - out
    done
}

@test "a device that approves every tag fails its self-test" {
    echo data >plain
    gpucrypt keygen -out identity 2>/dev/null
    gpucrypt seal -r "$(gpucrypt keygen -y -in identity)" -in plain -out sealed
    open=(gpucrypt-faulty open -i identity -backend cuda -in sealed)
    FAULT=none "${open[@]}" | cmp - plain
    FAULT=gullible fails_with "failed its self-test" "${open[@]}"
}

@test "nothing that a failing device scribbled reaches a pipe" {
    sample 2000000 >plain
    flags=(-aes-128-ctr -K "$KEY128" -iv "$IV" -in plain)
    for pipeline in sequential queue; do
        FAULT=halfway fails_with "broke down" bash -o pipefail -c '"$@" | cat >part' - \
            gpucrypt-faulty enc "${flags[@]}" -backend cuda -pipeline $pipeline -bufsize 64k
        size=$(wc -c <part)
        ((size > 0 && size < 2000000))
        cmp -n "$size" <(openssl enc "${flags[@]}") part
    done
}

@test "a signal ends a run whose device is starting" {
    echo data >plain
    mkfifo said
    FAULT=hang gpucrypt-faulty enc -aes-128-ecb -K "$KEY128" -backend cuda -in plain -out out 2>said 3>&- &
    read -r _ <said
    kill -TERM $!
    wait $! || [ $? -eq 143 ]
    [ "$(ls -A)" = $'plain\nsaid' ]
}

@test "the OpenCL cache is private, reused, keyless, and survives damage" {
    needs_opencl
    export XDG_CACHE_HOME=$PWD/cache
    sample 5000 >plain
    key="a key that is easy to look for.."
    flags=(-aes-256-ecb -K "$(printf %s "$key" | od -An -tx1 | tr -d ' \n')" -in plain)
    openssl enc "${flags[@]}" -out wanted
    works() { gpucrypt enc "${flags[@]}" -backend opencl | cmp - wanted; }

    works &
    works
    wait $!
    works
    entry=$(echo cache/gpucrypt/*)
    [ "$(stat -c %a cache/gpucrypt "$entry")" = $'700\n600' ]
    [ "$(grep -c "${key:0:16}" "$entry")" -eq 0 ]

    touch -d 2001-01-01 "$entry"
    works
    [ "$(date -r "$entry" +%Y)" -eq 2001 ]

    printf damage | dd of="$entry" bs=1 seek=99 conv=notrunc status=none
    works
    [ "$(grep -c damage "$entry")" -eq 0 ]

    : >"$entry"
    chmod 755 cache/gpucrypt # others can see in, so it is left alone
    works
    [ ! -s "$entry" ]
    XDG_CACHE_HOME=/proc/read-only works
}

@test "a kernel that OpenCL has optimised gives the CPU's bytes" {
    needs_opencl
    use_optimised_kernels
    sample 70001 >plain
    flags=(-serpent-256-ctr -K "$KEY256" -iv "$IV" -in plain)
    gpucrypt enc "${flags[@]}" -backend cpu -out wanted
    gpucrypt enc "${flags[@]}" -backend opencl | cmp - wanted
}

@test "speed gives a rate for each memory of each back end" {
    gpucrypt speed -size 128K aes-128-ecb age >table
    for backend in $(backends); do
        [ "$(grep -cE "^(aes-128-ecb|age) +$backend +([0-9.]+|-)( +[0-9]+\.[0-9]+){2}$" table)" -eq 2 ]
    done
    fails_with "unknown cipher" gpucrypt speed -backend cpu rot13
    fails_with "nothing could be measured" gpucrypt speed -device 1000 aes-128-ecb
}

@test "speed gives the rates of a batch operation, in its own unit" {
    only=(-backend cpu) listed=cpu # PoCL takes long over a GPU's share of the items
    if is_full; then
        use_optimised_kernels
        only=() listed=$(backends)
    fi
    gpucrypt speed "${only[@]}" sha256 pbkdf2-sha256 >table
    for backend in $listed; do
        grep -qE "^sha256 +$backend +([0-9.]+|-) +- +[0-9.]+$" table
        grep -qE "^pbkdf2-sha256 +$backend +([0-9.]+|-) +- +[0-9.]+  M rounds/s$" table
    done
}

@test "speed does not keep the buffers of each cipher" {
    only_in_full
    needs_opencl
    needs_plain_memory
    use_optimised_kernels
    speed=(gpucrypt speed -backend opencl -threads 8)
    "${speed[@]}" -size 128K chacha20 # fills the cache, so that no compiler runs below
    command time -f %M -o two "${speed[@]}" -size 40M chacha20{,}
    command time -f %M -o six "${speed[@]}" -size 40M chacha20{,,,,,}
    (($(<six) - $(<two) < 80 * 1024))
}
