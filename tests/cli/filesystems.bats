#!/usr/bin/env bats
# Outputs on FUSE file systems, which lack O_TMPFILE and often hard links, modes and attributes.
# shellcheck disable=SC2016 # the scripts in single quotes are for another shell

load helpers
load promise
load mounts

# eventually COMMAND...: FUSE releases a closed file in the background, and removes it only then.
eventually() {
    for _ in {1..100}; do
        ! "$@" 2>/dev/null || return 0
        sleep 0.05
    done
    ls -Al work
    "$@"
}

# ends_with FILE: as holds, but temporaries may take a moment to go.
ends_with() {
    cmp work/out "$1"
    eventually holds "$1"
}

creates_and_replaces() {
    for pipeline in auto sequential queue; do
        for flag in -nosync -sync ''; do
            rm -f work/out
            "${ENC[@]}" -pipeline "$pipeline" ${flag:+"$flag"} -in plain -out work/out
            ends_with cipher
            "${ENC[@]}" -pipeline "$pipeline" ${flag:+"$flag"} -d -in cipher -out work/out
            ends_with plain
        done
    done
    "${ENC[@]}" -nopad -in /dev/null -out work/out
    [ ! -s work/out ]
    "${ENC[@]}" -in plain -out work/out
    ends_with cipher
    "${ENC[@]}" -d -pipeline mmap -in work/out -out back
    cmp back plain
}

fails_without_a_change() {
    cat old >work/out
    for name in out new; do
        fails_with "bad decrypt" "${ENC[@]}" -d -out "work/$name" < <(cat plain)
        fails_with "standard input" "${ENC[@]}" -d -out "work/$name" < <(echo short)
        # A mapped output needs fallocate(), which not every version of these file systems has.
        run "${ENC[@]}" -d -pipeline mmap -in plain -out "work/$name"
        [[ $status -eq 1 && $output == *@("cannot reserve space"|"bad decrypt")* ]]
        for rule in poll:1:SIGTERM write:3:SIGTERM; do # before any write, and after some
            run inject calls "$rule" -- \
                "${ENC[@]}" -pipeline sequential -out "work/$name" < <(cat plain)
            [ "$status" -eq 143 ]
        done
        fails_with "Input/output error" inject calls rename:1+:EIO -- \
            "${ENC[@]}" -in plain -out "work/$name"
        ends_with old
    done
}

keeps_a_key() {
    rm work/out
    gpucrypt keygen -out work/out
    cp work/out key
    gpucrypt keygen -y -in key
    fails_with "exists" gpucrypt keygen -out work/out
    ends_with key

    rm work/out
    fails_with "exists" inject calls 'link:1:!cat old >work/out' -- gpucrypt keygen -out work/out
    ends_with old
}

takes_a_redirect() {
    sample 3000000 >large
    gpucrypt seal -i key -threads 2 <large >work/large
    gpucrypt open -i key -threads 2 <work/large >work/back
    cmp work/back large
}

packs_its_files() {
    gpucrypt pack -i key work/back | gpucrypt unpack -i key -outdir unpacked
    cmp unpacked/work/back large
}

# works_on KIND [OPTION]...: the last step looks behind the mount, for uploads that came late.
works_on() {
    needs_tracing
    fixtures
    mount_fuse "$1" work "${@:2}"
    creates_and_replaces
    fails_without_a_change
    keeps_a_key
    takes_a_redirect
    packs_its_files
    [ ! -d work.store ] || eventually diff -r work work.store
}

@test "bindfs" {
    works_on bindfs
}

@test "exFAT" {
    works_on exfat
}

@test "rclone" {
    works_on rclone
}

# With no delay, rclone's upload races with unlink, and even `: >f; rm f` can leave f listed.
@test "rclone with a cache" {
    only_in_full
    works_on rclone --vfs-cache-mode writes --vfs-write-back 1s
}

@test "keygen says that exFAT cannot keep an identity private" {
    mount_fuse exfat work
    gpucrypt keygen -out work/key 2>messages
    grep -q 'anyone can read work/key, because its file system has no permissions' messages
}

@test "a full exFAT disk changes nothing" {
    fixtures
    mount_fuse exfat work
    cp old work/out
    fails_with "work/out: No space" "${ENC[@]}" -bufsize 1048576 -in /dev/zero -out work/out
    ends_with old
}

@test "files are created and replaced where renaming is denied" {
    fixtures
    mount_fuse bindfs work --rename-deny
    "${ENC[@]}" -sync -in plain -out work/out
    ends_with cipher
    "${ENC[@]}" -d -in cipher -out work/out
    ends_with plain
    rm work/out
    gpucrypt keygen -out work/out
    [ "$(stat -c %a work/out)" = 600 ]
    gpucrypt keygen -y -in work/out
}

@test "hard links, modes and owners are kept on bindfs" {
    fixtures
    mount_fuse bindfs work
    install -m 640 old work/out
    ((EUID != 0)) || chown 54321:54322 work/out
    before=$(stat -c %u:%g:%a work/out)
    "${ENC[@]}" -in plain -out work/out
    [ "$(stat -c %u:%g:%a work/out)" = "$before" ]
    ln work.store/out link
    eventually bash -c '[ "$(stat -c %h work/out)" = 2 ]'
    "${ENC[@]}" -d -in cipher -out work/out
    ends_with plain
    cmp link plain
}

# failing_bindfs WHEN: mounts work/ with a daemon in which those renames fail.
failing_bindfs() {
    needs_tracing
    # shellcheck disable=SC2034 # mount_fuse uses it
    FUSE_PREFIX=(inject daemon-calls "rename:$1:EIO" --)
    mount_fuse bindfs work
    cp old work.store/out
}

@test "a replacement is one rename for the file system, so its failure keeps the old file" {
    fixtures
    failing_bindfs 2+
    "${ENC[@]}" -in plain -out work/out
    ends_with cipher
    fails_with "cannot write work/out: Input/output" "${ENC[@]}" -d -in cipher -out work/out
    ends_with cipher
}

@test "if the file system loses an old file that is open elsewhere, the new one is kept" {
    fixtures
    failing_bindfs 2+
    exec 7<work/out
    fails_with "its new version is kept" "${ENC[@]}" -in plain -out work/out
    exec 7<&-
    [[ $output =~ \.gpucrypt-[0-9a-f]{16} ]]
    cmp "work/${BASH_REMATCH[0]}" cipher
}

@test "a replacement that the file system leaves half done is completed" {
    fixtures
    failing_bindfs 2
    exec 7<work/out
    "${ENC[@]}" -in plain -out work/out
    exec 7<&-
    ends_with cipher
}

@test "files are created and replaced where modes, owners or attributes cannot be set" {
    fixtures
    for option in --chmod-deny --chmod-ignore --xattr-none --xattr-ro --create-with-perms=a+r; do
        mount_fuse bindfs work "$option"
        "${ENC[@]}" -in plain -out work/out
        ends_with cipher
        chmod 664 work.store/out
        "${ENC[@]}" -d -in cipher -out work/out
        ends_with plain
        unmount_all
        rm -r work.store
    done
}

@test "of several keygen runs for one path, exactly one succeeds and its key is kept" {
    for kind in bindfs exfat rclone; do
        mount_fuse "$kind" "$kind"
        runs=()
        for n in 1 2 3 4; do
            gpucrypt keygen -out "$kind/key" >"said$n" 2>&1 3>&- &
            runs+=($!)
        done
        winners=()
        for n in 1 2 3 4; do
            ! wait "${runs[n - 1]}" || winners+=("$n")
        done
        [ "${#winners[@]}" -eq 1 ]
        recipient=$(gpucrypt keygen -y -in "$kind/key")
        grep -q "$recipient" "said${winners[0]}"
    done
}
