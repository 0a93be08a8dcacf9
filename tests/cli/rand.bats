#!/usr/bin/env bats
load helpers

# keystream SEED SIZE: what docs/openssl.md says that a seed gives.
keystream() {
    head -c "$2" /dev/zero |
        openssl enc -aes-256-ctr -K "$(printf %s "$1" | sha256sum | head -c 64)" -iv 0 2>/dev/null
}

@test "it writes as many bytes as asked, and others each time" {
    for size in 0 1 17 1K 3M; do
        gpucrypt rand $size | wc -c | grep -x "$(numfmt --from=iec $size)"
    done
    first=$(gpucrypt rand -hex 16)
    second=$(gpucrypt rand -hex 16)
    [[ $first != "$second" ]]
}

@test "a seed gives the documented bytes on every back end and pipeline" {
    keystream c0ffee1 300001 >want
    gpucrypt rand -seed C0FFee1 300001 | cmp - want
    for backend in $(backends); do
        for pipeline in sequential queue mmap; do
            gpucrypt rand -seed c0ffee1 -backend "$backend" -pipeline $pipeline -bufsize 64k \
                -out got 300001
            cmp got want
        done
    done
}

@test "-hex and -base64 are laid out as by openssl rand" {
    keystream 1 100 >want
    gpucrypt rand -seed 1 -hex 100 | cmp - <(od -An -v -tx1 want | tr -d ' \n' && echo)
    gpucrypt rand -seed 1 -base64 100 | cmp - <(openssl base64 -in want)
}

@test "the provider flags of openssl rand are taken and change nothing" {
    gpucrypt rand -rand /dev/null -provider default -engine rdrand -seed 01 64 >got
    gpucrypt rand -seed 01 64 | cmp - got
}

@test "a bad size or seed is refused" {
    fails_with 'how many bytes' gpucrypt rand
    fails_with 'the size must be' gpucrypt rand 12x
    fails_with 'the size must be' gpucrypt rand -- -1
    fails_with 'extra argument' gpucrypt rand 1 2
    fails_with 'hex digits' gpucrypt rand -seed xyz 1
    fails_with 'hex digits' gpucrypt rand -seed '' 1
}

@test "raw bytes are not written to a terminal" {
    run on-terminal -- gpucrypt rand 16
    [[ $output == *'-hex, -base64 or -out'*'[exit 1,'* ]]
}
