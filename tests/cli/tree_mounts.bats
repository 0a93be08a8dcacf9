#!/usr/bin/env bats
# -outdir on FUSE file systems.
load helpers
load promise
load tree
load mounts

# renumbered PATH...: prints a list of the paths. Once they have been read, it makes the kernel drop
# the inodes of the mount m, which then get new numbers.
renumbered() {
    printf '%s\n' "$@"
    head -c 2M /dev/zero | tr '\0' '\n' # more than a pipe holds
    mount -i -o remount m
}

exfat_that_renumbers() {
    mount_fuse exfat m
    files m/probe
    before=$(stat -c %i m/probe)
    mount -i -o remount m || skip "cannot remount"
    [[ $(stat -c %i m/probe) != "$before" ]] || skip "a remount keeps the inode numbers"
    rm m/probe
}

works_on() {
    mount_fuse "$1" m
    files m/a m/d/b
    (cd m && "${E[@]}" -outdir . .)
    has m a a.enc d/b d/b.enc
    opens_to m/d/b.enc m/d/b

    mkdir t
    seq 40 | split -l 1 - t/
    touch -d '2001-02-03 04:05:07.123456789' t/*
    for how in -skip-existing -nosync; do
        "${E[@]}" "$how" -outdir m/o t &
        "${E[@]}" "$how" -outdir m/o t
        wait $!
    done
    "${D[@]}" -outdir back m/o
    diff -r t back/m/o/t

    touch -c -r t/aa m/o/t/* # the file system rounds this time, and -update must allow for that
    touch -d '2001-02-03 04:05:09' t/aa
    run "${E[@]}" -v -update -outdir m/o t
    [[ $status -eq 0 && $output == *'1 written, 39 skipped'* ]]
    [ "$(find m/o -type f | wc -l)" -eq 40 ]
}

@test "bindfs: beside the inputs, two runs at once, and -update" {
    works_on bindfs
}

@test "exFAT: beside the inputs, two runs at once, and -update" {
    works_on exfat
}

@test "rclone: beside the inputs, two runs at once, and -update" {
    works_on rclone
}

@test "a file with a new inode number is read, unless it is another file" {
    exfat_that_renumbers
    files m/t/{a,b}
    renumbered m/t/a m/t/b m/t/a | "${E[@]}" -outdir o -files-from -
    opens_to o/m/t/b.enc m/t/b

    swap() {
        { renumbered m/t/a && files m/longer && mv m/longer m/t/a; } |
            "${E[@]}" -outdir p -files-from -
    }
    fails_with 'm/t/a was replaced' swap
}

@test "with new inode numbers, an output still never lands on an input" {
    exfat_that_renumbers
    files m/{f,f.enc,g,G.ENC}
    beside() {
        renumbered m/f m/f.enc m/g m/G.ENC | "${E[@]}" -outdir . -files-from - "$@"
    }
    beside -skip-existing -exclude G.ENC -exclude g
    has m G.ENC f f.enc g
    inside() {
        renumbered f f.enc g G.ENC | (cd m && "${E[@]}" -outdir . -files-from -)
    }
    fails_with '2 written, 0 skipped, 2 failed' inside
    [[ $(<m/f.enc) == m/f.enc && $(<m/G.ENC) == m/G.ENC ]]
}

@test "names that differ only in case are not both written to exFAT" {
    mount_fuse exfat m
    files a A é É
    fails_with '2 written, 0 skipped, 2 failed' "${E[@]}" -outdir m a A é É
    opens_to m/a.enc a
    opens_to m/é.enc é
}
