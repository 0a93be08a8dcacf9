#!/usr/bin/env bats
# pack, and archives on their way between gpucrypt and the standard tools.
load helpers
load archive

setup() {
    archive_setup
}

@test "every kind of entry comes back through unpack, from a file and from a pipe" {
    every_kind
    "${PACK[@]}" -out a t
    "${UNPACK[@]}" -in a -outdir o
    same_tree o
    "${PACK[@]}" -threads 5 -level 1 t | "${UNPACK[@]}" -threads 5 -outdir p
    same_tree p
    "${UNPACK[@]}" -check -in a
    dd if=a status=none | "${UNPACK[@]}" -check
}

@test "every kind of entry comes back through GNU tar and bsdtar" {
    every_kind
    "${PACK[@]}" -out a t
    mkdir gnu bsd
    age -d -i x25519 a | tar --zstd -C gnu -xp --acls --xattrs --xattrs-include='*' 2>warnings
    run ! grep -v -e 'time stamp' -e hdrcharset warnings
    same_tree gnu
    age -d -i x25519 a | bsdtar -C bsd -xp --acls --xattrs
    same_tree bsd
}

@test "the archives of GNU tar and bsdtar come back through unpack" {
    every_kind
    tar -c --format=pax -S --acls --xattrs t | zstd | seal_as gnu.age
    bsdtar -c --format=pax t 2>/dev/null | seal_as bsd.age
    for name in gnu bsd; do
        "${UNPACK[@]}" -in $name.age -outdir $name
        same_tree $name
        "${UNPACK[@]}" -check -in $name.age
    done
    tar -cS t | age -a -R x25519.pub | "${UNPACK[@]}" -outdir old-format
    diff -r --no-dereference -x fifo t old-format/t
}

@test "names around the size of tar's field keep every byte, for each type" {
    mkdir t gnu
    for length in 95 96 97 98 150; do
        for letter in x é $'\xe9'; do
            name=$(printf "%0${length}d%s" 0 "$letter")
            put "t/d$name/$letter" "t/f$name"
            ln "t/f$name" "t/h$name"
            ln -s "t/f$name" "t/l$name"
            truncate -s 100K "t/s$name"
        done
    done
    "${PACK[@]}" -out a t
    "${UNPACK[@]}" -in a -outdir o
    same_tree o
    age -d -i x25519 a | tar --zstd -C gnu -xp
    same_tree gnu
}

@test "-list prints what tar does, with the index or without" {
    every_kind
    chmod 6754 t/file
    setfacl -m g::rw t/acl # tar shows these bits, and we the mask, as ls does
    "${PACK[@]}" -out a t
    gpucrypt open -z -i x25519 -in a -out a.tar
    seal_as scanned <a.tar
    tar -tvf a.tar --quoting-style=literal 2>/dev/null >long
    "${UNPACK[@]}" -list -v -in a | diff -a - long
    "${UNPACK[@]}" -list -v -in scanned | diff -a - long
    "${UNPACK[@]}" -list <a | diff -a - <(tar -tf a.tar --quoting-style=literal 2>/dev/null)
    prints $'t/d/e/\nt/d/e/deep' "${UNPACK[@]}" -list -in a t/d/e
}

@test "names are escaped on a terminal, and an archive is not written to one" {
    put $'t/\e[2J%s\xff'
    "${PACK[@]}" -out a t
    run on-terminal -- "${UNPACK[@]}" -list -in a
    [[ $output == *'t/\x1b[2J%s\xff'*'[exit 0'* ]]
    run on-terminal -- "${PACK[@]}" t
    [[ $output == *'not written to a terminal'*'[exit 1'* ]]
}

@test "large files and many files cross frames, with few descriptors" {
    mkdir t
    seq 2100 | split -a 3 -l 1 - t/
    sample 9000000 >t/large
    for i in 1 2 3; do cp t/large "t/medium$i" && truncate -s $((i * 1500000)) "t/medium$i"; done
    prlimit --nofile=32 "${PACK[@]}" -threads 4 -out a t
    prlimit --nofile=32 "${UNPACK[@]}" -threads 4 -in a -outdir o
    diff -r t o/t
    age -d -i x25519 a | tar --zstd -d
}

@test "paths come from operands and lists, lose a leading slash, and can be excluded or followed" {
    put t/a t/b.o t/d/c u/e
    ln -s ../u t/link
    printf '\xef\xbb\xbft/a\r\n\r\n%s' "$PWD/u/e" >list
    "${PACK[@]}" -out a -files-from list ./t/d/
    prints $'t/d/\nt/d/c\nt/a\n'"${PWD#/}/u/e" "${UNPACK[@]}" -list -in a
    "${PACK[@]}" -exclude '*.o' -exclude d -follow t | "${UNPACK[@]}" -outdir o
    holds_only o t/a t/link/e
    fails_with 'needs a PATH' "${PACK[@]}" -out b
    fails_with 'nothing to pack' "${PACK[@]}" -out b -files-from /dev/null
    [ ! -e b ]
}

@test "paths that overlap are packed once, and two files never share a name" {
    put t/d/a x here/x here/t/b
    find t t/d | "${PACK[@]}" -out a -files-from - ./t/d/a
    prints $'t/d/a\nt/\nt/d/' "${UNPACK[@]}" -list -in a
    cp x25519* here
    cd here
    "${PACK[@]}" -out a t ../t
    prints $'t/\nt/b\nt/d/\nt/d/a' "${UNPACK[@]}" -list -in a
    fails_with 'cannot pack ../x: another file has the name x' "${PACK[@]}" -out b x ../x
    [ ! -e b ]
}

@test "-one-file-system keeps a mount point and not what is in it" {
    needs_mounts
    put t/a t/mount/hidden
    with_mounts 'mount -t tmpfs none t/mount; echo >t/mount/b; "$@" -out all; "$@" -one-file-system -out one' \
        "${PACK[@]}" t
    prints $'t/\nt/a\nt/mount/\nt/mount/b' "${UNPACK[@]}" -list -in all
    prints $'t/\nt/a\nt/mount/' "${UNPACK[@]}" -list -in one
}

@test "-one-file-system does not open a mount point, and packs one that is named too" {
    needs_mounts
    put t/closed/hidden t/named/hidden
    with_mounts 'mount -t tmpfs -o mode=0 none t/closed; mount -t tmpfs none t/named; echo >t/named/b
        setpriv --bounding-set=-all --inh-caps=-all "$@"' "${PACK[@]}" -one-file-system -out a t t/named
    "${UNPACK[@]}" -list -in a | sort | diff - <(printf '%s\n' t/ t/closed/ t/named/ t/named/b)
}

@test "a passphrase seals an archive too" {
    only_in_full
    put t/a
    gpucrypt pack -pass pass:secret t | gpucrypt unpack -pass pass:secret -outdir o
    holds_only o t/a
    fails_with 'not both' "${PACK[@]}" -pass pass:secret t
}

@test "the archive never packs itself, and never replaces a file that it was to hold" {
    put t/a
    for _ in 1 2; do "${PACK[@]}" -out t/self t; done
    prints $'t/\nt/a' "${UNPACK[@]}" -list -in t/self
    "${PACK[@]}" t >t/self
    prints $'t/\nt/a' "${UNPACK[@]}" -list -in t/self
    fails_with 'both a file to pack and the output' "${PACK[@]}" -out t/a t
    prints t/a cat t/a
}

@test "each file that cannot be read is named, and there is no archive unless that is ignored" {
    put t/good t/shut t/closed/f old
    sample 9000000 >first
    chmod 0 t/shut t/closed
    prepare_user
    fails_with '3 paths could not be packed' "${AS_USER[@]}" "${PACK[@]}" -out old t missing
    [[ $output == *t/closed* && $output == *t/shut* && $output == *missing* && $(<old) == old ]]

    run ! bash -c '"$@" >piped' - "${AS_USER[@]}" "${PACK[@]}" first t
    run ! age -d -i x25519 -o /dev/null piped

    run -0 "${AS_USER[@]}" "${PACK[@]}" -ignore-failed-read -out a t missing
    [[ $output == *t/closed* && $output == *t/shut* && $output == *missing* ]]
    prints $'t/\nt/good' "${UNPACK[@]}" -list -in a
}

@test "a file that changes size while it is read is named" {
    needs_tracing
    put t/z
    for size in 5000 3000000; do
        for change in -1000 +1; do
            sample $size >t/f
            rule="listxattr:1:!truncate -s $change t/f"
            fails_with t/f inject log "$rule" -- "${PACK[@]}" -out a t/f t/z
            [ ! -e a ]
            run -0 inject log "$rule" -- "${PACK[@]}" -ignore-failed-read -out b t/f t/z
            [[ $output == *warning*t/f* ]]
            "${UNPACK[@]}" -check -in b
            age -d -i x25519 b | prints t/z tar --zstd -xO t/z
        done
    done
}

@test "memory does not grow with the data" {
    needs_no_sanitizer "the sanitizers add memory of their own"
    head -c 40M /dev/zero >f
    for i in {1..12}; do ln -s f "link$i"; done
    /usr/bin/time -o packing -f %M "${PACK[@]}" -threads 2 -follow -out a link*
    /usr/bin/time -o checking -f %M "${UNPACK[@]}" -threads 2 -check -in a
    (($(<packing) < 100000 && $(<checking) < 100000))
}
