#!/usr/bin/env bats
# unpack: choosing members, existing files, and archives that are damaged or mean harm.
load helpers
load archive

setup() {
    archive_setup
}

# append NAME PATH [TAR_OPTION...]: adds PATH to a.tar under NAME.
append() {
    tar -rPf a.tar --no-recursion --transform "s|.*|$1|SH" "${@:3}" "$2"
}

# with_index TAR ARCHIVE: the tar under the index of another archive, in the seekable format.
with_index() {
    local size
    word() { printf %b "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16 & 255)) $(($1 >> 24)))"; }
    age -d -i x25519 "$2" >frames
    size=$(tail -c 17 frames | od -An -tu4 -N 4)
    tail -c $((size + 33)) frames | head -c "$size" >index
    [[ ! ${EDIT:-} ]] || LC_ALL=C sed -i "$EDIT" index
    zstd -qf "$1" -o frame
    cat frame index
    for n in $((0x184D2A5E)) 25 $(stat -c %s frame "$1" index) 0 2; do word "$n"; done
    printf '\0\xb1\xea\x92\x8f'
}

@test "members are chosen by name, a folder with all below it, and a missing one is named" {
    put t/a t/ab t/d/b t/d/e/c t/de
    "${PACK[@]}" -out a t
    "${UNPACK[@]}" -in a -outdir o ./t/a /t/d/
    holds_only o t/a t/d/b t/d/e/c
    dd if=a status=none | fails_with 't/x is not in the archive' "${UNPACK[@]}" -outdir p t/x t/de
    holds_only p t/de
    mkdir here
    (cd here && gpucrypt unpack -i ../x25519 -in ../a t/ab)
    holds_only here t/ab
    fails_with 'name the archive with -in' "${UNPACK[@]}" a </dev/null
}

@test "a member that is chosen from a private folder stays private" {
    umask 022
    put t/private/d/a
    chmod 500 t/private
    "${PACK[@]}" -out a t
    "${UNPACK[@]}" -in a -outdir o t/private/d/a
    prints $'755\n700\n755' stat -c %a o/t o/t/private o/t/private/d
}

@test "listing and restoring one file read only the index and that file's frames" {
    sample 9000000 >large
    put last
    "${PACK[@]}" -out a large last
    flip a 5000000
    prints $'large\nlast' "${UNPACK[@]}" -list -in a
    "${UNPACK[@]}" -in a -outdir o last
    fails_with 'failed authentication' "${UNPACK[@]}" -check -in a
    fails_with 'failed authentication' "${UNPACK[@]}" -in a -outdir p
    holds_only p
}

@test "an archive that is cut short fails, and a pipe gives the whole files before the cut" {
    put first
    sample 9000000 >large
    "${PACK[@]}" first large | head -c 6000000 >a || true
    fails_with 'from a pipe' "${UNPACK[@]}" -in a -outdir o
    [ ! -e o ]
    dd if=a status=none | fails_with 'cut short' "${UNPACK[@]}" -outdir o
    holds_only o first

    tar -cf a.tar first large
    for size in 1024 1100 70000; do
        head -c $size a.tar | seal_as a
        fails_with 'cut short' "${UNPACK[@]}" -in a -outdir p$size
        holds_only p$size first
        fails_with 'cut short' "${UNPACK[@]}" -in a -check
    done
    for file in large first /dev/null; do
        seal_as a <$file
        fails_with 'no tar archive' "${UNPACK[@]}" -in a -outdir q
    done
    [ ! -e q ]
}

@test "a hard link chosen alone is restored with its data" {
    put one
    ln one two
    ln one three
    "${PACK[@]}" -out ours one two three
    tar -c one two three | zstd | seal_as theirs
    tar -c one ./one two three | seal_as twice
    for name in ours theirs twice; do
        "${UNPACK[@]}" -in $name -outdir $name.d two three
        holds_only $name.d three two
        [[ $(<$name.d/two) == one && $name.d/two -ef $name.d/three ]]
    done
    dd if=ours status=none | fails_with 'a hard link to one' "${UNPACK[@]}" -outdir p two
}

@test "an existing file is kept and named, unless a flag says otherwise" {
    put t/a t/b t/d/c
    ln -s a t/link
    "${PACK[@]}" -out a t
    put o/t/a o/t/link precious
    ln precious o/t/b
    chmod 700 o/t
    fails_with '3 failed' "${UNPACK[@]}" -in a -outdir o
    [[ $output == *'t/a exists'* && $output == *'t/link exists'* && $(<o/t/a) == o/t/a ]]
    rm o/t/d/c
    "${UNPACK[@]}" -in a -outdir o -skip-existing
    [[ $(<o/t/a) == o/t/a && $(<o/t/d/c) == t/d/c && $(stat -c %a o/t) == 700 ]]
    "${UNPACK[@]}" -in a -outdir o -overwrite
    same_tree o
    prints precious cat precious
}

@test "a default ACL in the way gives a member no ACL that it lacked" {
    put t/secret t/d/a
    mkfifo t/fifo
    setfacl -d -m u:12345:rwx t || skip "no ACLs here"
    "${PACK[@]}" -out a t
    mkdir o
    setfacl -d -m u:23456:rwx o
    "${UNPACK[@]}" -in a -outdir o
    same_tree o
    "${UNPACK[@]}" -in a -outdir o -overwrite
    same_tree o
}

@test "-overwrite lets a user restore their read-only folder again" {
    put t/closed/a
    chmod 555 t/closed
    prepare_user
    "${AS_USER[@]}" "${PACK[@]}" -out a t
    "${AS_USER[@]}" "${UNPACK[@]}" -in a -outdir o
    echo edited >o/t/closed/a
    "${AS_USER[@]}" "${UNPACK[@]}" -in a -outdir o -overwrite
    same_tree o
}

@test "-overwrite spares the archive and the key" {
    put t/a t/x25519
    tar -C t -c a x25519 | seal_as a
    cksum a x25519 >sums
    fails_with '2 failed' "${UNPACK[@]}" -in a -overwrite
    cksum a x25519 | diff - sums
}

@test "a later member replaces an earlier one of its name, whatever their types" {
    put one two
    mkdir folder
    ln -s one link
    append f one && append f two
    append g link && append g two
    append h folder && append h two
    append i one && append i folder && append i/j two
    seal_as a <a.tar
    "${UNPACK[@]}" -in a -outdir o
    holds_only o f g h i/j
    prints twotwotwotwo cat o/{f,g,h,i/j}
}

@test "nothing is written outside the directory, or through a link" {
    put data outside/file
    ln -s "$PWD/outside" absolute
    ln -s ../outside relative
    ln -s ../outside/file to-file
    ln data hard
    append ../outside/new data
    append d/../../outside/new data
    append "$PWD/outside/new" data
    append a absolute && append a/new data
    append r relative && append r/new data && append r/sub outside
    append f to-file && append f data
    append r outside --mode 0
    append planted/new data && append planted-file data
    tar -rPf a.tar --transform 's|^data$|../outside/file|Rh' data hard
    tar -rPf a.tar --transform 's|^data$|a/file|Rh;s|^hard$|hard2|' data hard
    append hard data && append hard2 data
    seal_as a <a.tar

    find outside -printf '%p %m %n %s %C@\n' >before
    for flag in -v -overwrite; do
        rm -rf o && mkdir o
        ln -s ../outside o/planted
        ln -s ../outside/file o/planted-file
        fails_with 'not every member' "${UNPACK[@]}" -in a -outdir o $flag
        [[ $output == *'../outside/new: a name with'* && $output == *'a is a link'* ]]
        find outside -printf '%p %m %n %s %C@\n' | diff before -
        [[ $(<"o$PWD/outside/new") == data && ! -L o/f ]]
    done
}

@test "a hard link is never made to a file that was there before" {
    put data o/secret
    ln data hard
    tar -cf a.tar --transform 's|^data$|secret|' data hard
    tar --delete -f a.tar secret
    seal_as a <a.tar
    fails_with 'a hard link to secret' "${UNPACK[@]}" -in a -outdir o
    holds_only o secret
}

@test "devices and set-ID bits need root and -privileged" {
    needs_root
    put t/program
    chown 54321 t/program
    chmod 6755 t/program
    mknod t/null c 1 3 || skip "root may not make devices here"
    "${PACK[@]}" -out a t
    fails_with 't/null is a device' "${UNPACK[@]}" -in a -outdir o
    [[ $output == *'without its set-ID bits'* && $(stat -c %a o/t/program) == 755 && ! -e o/t/null ]]
    "${UNPACK[@]}" -in a -outdir p -privileged
    same_tree p
    prints 1,3 stat -c %t,%T p/t/null
    prepare_user
    fails_with 'needs root' "${AS_USER[@]}" "${UNPACK[@]}" -in a -outdir q -privileged
}

@test "root restores owners by name, or by number if asked; a user owns what they restore" {
    needs_root
    put f
    tar -c --owner=daemon:777 --group=no-such-group:888 f | seal_as a
    "${UNPACK[@]}" -in a -outdir named
    "${UNPACK[@]}" -in a -outdir numbered -numeric-owner
    prints "$(id -u daemon):888"$'\n777:888' stat -c %u:%g named/f numbered/f

    every_kind
    chmod 0 t/d/e
    "${PACK[@]}" -out a t
    prepare_user
    "${AS_USER[@]}" "${UNPACK[@]}" -in a -outdir o
    same_tree o
}

@test "-list trusts the index, restoring and -check do not, and an unknown one is ignored" {
    put one two three
    "${PACK[@]}" -out both one two
    "${PACK[@]}" one three | gpucrypt open -z -i x25519 -out other.tar
    "${PACK[@]}" one two three | gpucrypt open -z -i x25519 -out more.tar

    with_index other.tar both | seal_as a
    prints $'one\ntwo' "${UNPACK[@]}" -list -in a
    fails_with 'does not agree' "${UNPACK[@]}" -in a -outdir o
    holds_only o one
    fails_with 'does not agree' "${UNPACK[@]}" -check -in a

    with_index more.tar both | seal_as a
    fails_with 'leaves out three' "${UNPACK[@]}" -in a -outdir p
    dd if=a status=none | fails_with 'does not agree' "${UNPACK[@]}" -check

    EDIT='s|index/1|index/2|' with_index other.tar both | seal_as a
    prints $'one\nthree' "${UNPACK[@]}" -list -in a
    "${UNPACK[@]}" -check -in a
}

@test "a header past the limit is refused" {
    put f
    tar -cf a.tar --format=pax --pax-option=comment:=text f
    patch() { printf %s "$2" | dd of=a.tar bs=1 seek="$1" conv=notrunc status=none; }
    patch 124 "$(printf %011o $((1 << 30)))" # the size of the pax header
    patch 148 '        '
    patch 148 "$(od -An -v -tu1 -w1 -N 512 a.tar | awk '{ sum += $1 } END { printf "%06o", sum }')"
    truncate -s 9M a.tar
    zstd <a.tar | seal_as a
    fails_with 'tar header at byte 0 is not valid' "${UNPACK[@]}" -in a -outdir o
}

@test "whichever system call fails, pack leaves the old archive or a whole new one" {
    needs_no_sanitizer "the sanitizers end the run when one of their own calls fails"
    needs_tracing
    put t/a t/d/b before/out
    ln -s a t/link
    seq 200000 >t/large
    setfattr -n user.note -v kept t/a
    mkdir after
    numeric=("${PACK[@]}" -numeric-owner) # an owner whose name cannot be looked up is stored as a number
    "${numeric[@]}" -out after/out t
    printf '#!/bin/sh\nage -d -i %s/x25519 "$@" 2>&1 | cksum\n' "$PWD" >digest
    chmod +x digest
    DIGEST=$PWD/digest sweep fail -- "${numeric[@]}" -threads 2 -out work/out t
    DIGEST=$PWD/digest CALLS='write|link|rename' sweep SIGTERM -- "${numeric[@]}" -out work/out t
    report_faults
}

@test "whichever system call fails, exit 0 means a whole tree, and no file is ever partial" {
    needs_no_sanitizer "the sanitizers end the run when one of their own calls fails"
    needs_tracing
    put t/a t/d/b stale/t/a
    ln -s a stale/t/link
    ln -s d t/link
    ln t/d/b t/d/c
    printf end | dd of=t/holes bs=1M seek=2 status=none
    setfattr -n user.note -v kept t/a
    "${PACK[@]}" -out a t
    attempt() {
        rm -rf o
        cp -a stale o
        run inject log "$@" -- "${UNPACK[@]}" -threads 1 -overwrite -in a -outdir o
    }
    attempt
    same_tree o

    # By default the last call of each kind, which is the likeliest to concern a member.
    mapfile -t faults < <(sort log | grep -v munmap | uniq -c | awk -v full="${FULL:-}" \
        '{ for (n = full == 1 ? 1 : $1; n <= $1; n++) print $2 ":" n ":fail" }')
    for fault in "${faults[@]}" link:2:SIGTERM write:1:SIGKILL; do
        attempt "$fault"
        echo "$fault: exit $status: $output"
        if ((status == 0)); then
            same_tree o
        else
            [[ $fault == *SIG* || ($status -eq 1 && $output == gpucrypt:*) ]]
            [[ $fault != *SIGKILL ]] || find o -name '.gpucrypt-*' -delete
            [[ $(<o/t/a) == *t/a && -L o/t/link ]]
            run ! grep -v -e '^Only in t' -e ' t/a ' -e ' t/link ' <(diff -rq --no-dereference t o/t)
        fi
        FAULTS=$((${FAULTS:-0} + 1))
    done
    report_faults
}
