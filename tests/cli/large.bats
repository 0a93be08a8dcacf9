#!/usr/bin/env bats
load helpers

@test "a file past 4 GiB is right, in at most 256 MiB on each pipeline" {
    only_in_full
    (($(df -k --output=avail . | tail -1) > 6 << 20)) || skip "less than 6 GiB of free disk"
    needs_plain_memory
    sample 3000000 >plain # a hole between two ends keeps the input cheap
    truncate -s $((4 << 30)) plain
    sample 3000001 2 >>plain

    flags=(-aes-128-ctr -k password -pbkdf2)
    for pipeline in mmap queue sequential; do
        command time -f %M -o peak gpucrypt enc "${flags[@]}" -backend cpu -threads 2 \
            -pipeline $pipeline -in plain -out encrypted
        echo "# $pipeline: $(($(cat peak) / 1024)) MiB" >&3
        (($(cat peak) <= 256 * 1024))
        openssl enc -d "${flags[@]}" -bufsize 1024k -in encrypted | cmp - plain
        rm encrypted
    done
}

@test "the pages that the kernel maps beside a chunk do not pile up" {
    needs_plain_memory
    dd if=/dev/zero of=plain bs=1M count=400 status=none # long writes make large pages

    # The header shifts each chunk of the input into the page before it.
    for size in 64k 2048k; do
        command time -f %M -o peak gpucrypt enc -aes-128-ctr -k password -pbkdf2 -backend cpu \
            -threads 2 -pipeline mmap -bufsize $size -in plain -out encrypted
        (($(cat peak) <= 80 * 1024))
        rm encrypted
    done
}
