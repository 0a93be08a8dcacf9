#!/usr/bin/env bats
# Where an output goes, and what the file keeps.
# shellcheck disable=SC2016 # the scripts in single quotes are for another shell

load helpers
load promise

NO_TMPFILE=tmpfile:1+:EOPNOTSUPP

# The calls that decide durability, in the order of the last injected run.
commit_calls() {
    grep -Ex 'f(data)?sync|link|rename' calls | xargs
}

@test "a new file follows the umask, and an old one keeps its mode" {
    fixtures
    for pipeline in $PIPELINES; do
        rm -f work/out
        (umask 027 && "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out)
        holds cipher
        [ "$(stat -c %a work/out)" = 640 ]
        chmod 2715 work/out
        "${ENC[@]}" -pipeline "$pipeline" -d -in cipher -out work/out
        holds plain
        [ "$(stat -c %a work/out)" = 2715 ]
    done
}

@test "an old file is replaced, not overwritten, and keeps its owner and group" {
    needs_root
    fixtures
    install -o 54321 -g 54322 -m 640 old work/out
    exec 7<work/out
    "${ENC[@]}" -in plain -out work/out
    holds cipher
    [ "$(stat -c %u:%g:%a work/out)" = 54321:54322:640 ]
    cmp - old <&7
}

@test "an old file keeps its ACL and extended attributes" {
    needs setfacl
    needs setfattr
    fixtures
    cp old work/out
    setfacl -m u:54321:r,g::-,o::- work/out || skip "this file system has no ACLs"
    setfattr -n user.note -v kept work/out || skip "this file system has no user attributes"
    before=$(getfattr -d -m - work/out && getfacl work/out)
    inode=$(stat -c %i work/out)
    "${ENC[@]}" -in plain -out work/out
    holds cipher
    [ "$(getfattr -d -m - work/out && getfacl work/out)" = "$before" ]
    [ "$(stat -c %i work/out)" != "$inode" ]
}

@test "a default ACL applies to a new file, and not to one that had none" {
    needs setfacl
    needs_tracing
    fixtures
    cp old work/out
    before=$(getfacl -c work/out)
    setfacl -d -m u:54321:rw work || skip "this file system has no ACLs"
    "${ENC[@]}" -in plain -out work/out
    [ "$(getfacl -c work/out)" = "$before" ]

    : >work/by-shell
    "${ENC[@]}" -in plain -out work/unnamed
    inject calls "$NO_TMPFILE" -- "${ENC[@]}" -in plain -out work/hidden
    [ "$(getfacl -c work/unnamed)" = "$(getfacl -c work/by-shell)" ]
    [ "$(getfacl -c work/hidden)" = "$(getfacl -c work/by-shell)" ]
}

@test "a chain of symbolic links stays, and its target gets the data even if it is missing" {
    fixtures
    mkdir links
    ln -s links/second first
    ln -s ../work/out links/second
    fails_with "bad decrypt" "${ENC[@]}" -d -in <(cat plain) -out first
    holds_nothing
    "${ENC[@]}" -in plain -out first
    holds cipher
    "${ENC[@]}" -d -in cipher -out first
    holds plain
    [ -L first ]
    [ -L links/second ]
}

@test "a name that cannot be a file is refused with its cause" {
    fixtures
    ln -s loop loop
    fails_with '"loop" for writing: Too many levels' "${ENC[@]}" -in plain -out loop
    fails_with '"work" for writing: Is a directory' "${ENC[@]}" -in plain -out work
    fails_with '"new/" for writing: Is a directory' "${ENC[@]}" -in plain -out new/
    fails_with '"no/out" for writing: No such file' "${ENC[@]}" -in plain -out no/out
    fails_with '"old/out" for writing: Not a directory' "${ENC[@]}" -in plain -out old/out
    fails_with 'File name too long' "${ENC[@]}" -in plain -out "work/$(printf %0256d 0)"
    holds_nothing
}

@test "the longest name can be created and replaced" {
    fixtures
    name=$(printf %0255d 0)
    "${ENC[@]}" -in old -out "$name"
    "${ENC[@]}" -in plain -out "$name"
    cmp "$name" cipher
}

@test "an ordinary user creates and replaces files, and is refused a read-only one" {
    fixtures
    prepare_user
    "${AS_USER[@]}" "${ENC[@]}" -in old -out work/out
    "${AS_USER[@]}" "${ENC[@]}" -in plain -out work/out
    holds cipher
    chmod 444 work/out
    fails_with '"work/out" for writing: Permission denied' \
        "${AS_USER[@]}" "${ENC[@]}" -in old -out work/out
    holds cipher
}

@test "-sync works in a directory that may be written but not read" {
    fixtures
    prepare_user
    chmod 300 work
    "${AS_USER[@]}" "${ENC[@]}" -sync -in plain -out work/out
    chmod 700 work
    holds cipher
}

@test "every hard link gets the data, whether the file grows, shrinks or empties" {
    fixtures
    cp old work/out
    ln work/out link
    for pipeline in $PIPELINES; do
        "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out
        cmp link cipher
        fails_with "bad decrypt" "${ENC[@]}" -d -in <(cat plain) -out work/out
        cmp link cipher
        "${ENC[@]}" -pipeline "$pipeline" -in old -out work/out
        openssl enc -d -aes-128-ecb -K "$KEY128" -in link | cmp - old
    done
    "${ENC[@]}" -nopad -in /dev/null -out work/out
    holds /dev/null
    [ ./link -ef work/out ]
}

@test "a file whose owner we cannot set keeps it" {
    needs_root
    fixtures
    prepare_user
    install -o 54322 -g 54323 -m 666 old work/out
    "${AS_USER[@]}" "${ENC[@]}" -in plain -out work/out
    holds cipher
    [ "$(stat -c %u:%g:%a work/out)" = 54322:54323:666 ]
}

@test "a writable file in a read-only directory is staged in TMPDIR" {
    fixtures
    mkdir tmp
    cp old work/out
    prepare_user
    chmod 555 work
    fails_with "or in missing: No such file" \
        "${AS_USER[@]}" TMPDIR=missing "${ENC[@]}" -in plain -out work/out
    fails_with '"work/new" for writing: Permission denied' \
        "${AS_USER[@]}" TMPDIR=tmp "${ENC[@]}" -in plain -out work/new
    holds old
    "${AS_USER[@]}" TMPDIR=tmp "${ENC[@]}" -in plain -out work/out
    holds cipher
    [ -z "$(ls -A tmp)" ]
}

@test "a bind-mounted file gets the data" {
    needs_mounts
    fixtures
    cp old behind
    : >work/out
    with_mounts 'mount --bind behind work/out; "$@"' "${ENC[@]}" -in plain -out work/out
    cmp behind cipher
    holds /dev/null
}

@test "while it is written, the output has no name" {
    needs_tracing
    fixtures
    inject calls 'write:2:!ls -A work >seen' -- \
        "${ENC[@]}" -pipeline sequential -in plain -out work/out
    cmp seen /dev/null
    holds cipher
}

@test "without O_TMPFILE it has a private hidden name, and still follows the umask" {
    needs_tracing
    fixtures
    umask 002
    inject calls "$NO_TMPFILE" 'write:2:!stat -c %a work/.gpucrypt-* >seen' -- \
        "${ENC[@]}" -pipeline sequential -in plain -out work/out
    [ "$(cat seen)" = 600 ]
    holds cipher
    [ "$(stat -c %a work/out)" = 664 ]
}

@test "a file system with few features will do" {
    needs_tracing
    fixtures
    lacking=("$NO_TMPFILE" {fallocate,listxattr,removexattr}:1+:EOPNOTSUPP sync_file_range:1+:ENOSYS)
    inject calls "${lacking[@]}" rename:1:EINVAL -- "${ENC[@]}" -in plain -out work/out
    holds cipher
    inject calls "${lacking[@]}" -- "${ENC[@]}" -d -in cipher -out work/out
    holds plain
    rm work/out
    inject calls "${lacking[@]}" rename:1:EINVAL link:1+:EPERM fchmod:1+:EPERM -- \
        "${ENC[@]}" -in plain -out work/out
    holds cipher
}

@test "without /proc, files are created and replaced, and a failure leaves nothing" {
    needs_mounts
    needs_no_sanitizer "the sanitizers need /proc"
    fixtures
    hide_proc='mount -t tmpfs none /proc; "$@"'
    for pipeline in $PIPELINES; do
        rm -f work/out
        with_mounts "$hide_proc" "${ENC[@]}" -pipeline "$pipeline" -in old -out work/out
        with_mounts "$hide_proc" "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out
        holds cipher
    done
    fails_with "bad decrypt" with_mounts "$hide_proc" "${ENC[@]}" -d -out work/out < <(cat plain)
    holds cipher
}

@test "data reaches the disk before it replaces a file, and -sync and -nosync change that" {
    needs_tracing
    fixtures
    for pipeline in $PIPELINES; do
        command=("${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out)
        rm -f work/out
        inject calls -- "${command[@]}"
        [ "$(commit_calls)" = link ]
        inject calls -- "${command[@]}"
        [ "$(commit_calls)" = "fdatasync link rename" ]
        inject calls -- "${command[@]}" -nosync
        [ "$(commit_calls)" = "link rename" ]
        rm work/out
        inject calls -- "${command[@]}" -sync
        [ "$(commit_calls)" = "fdatasync link fsync fsync" ]
    done
}

@test "write-back starts early only for a file that will be synced" {
    needs_tracing
    fixtures 20000000
    for pipeline in $PIPELINES; do
        command=("${ENC[@]}" -bufsize 1048576 -pipeline "$pipeline" -in plain -out work/out)
        rm -f work/out
        inject calls -- "${command[@]}"
        [ "$(grep -c sync calls)" -eq 0 ]
        inject calls -- "${command[@]}"
        [ "$(grep -c sync_file_range calls)" -ge 2 ]
        fails_with "work/out: Input/output error" inject calls sync_file_range:2:EIO -- "${command[@]}"
    done
}

@test "a file that appears meanwhile is replaced as carefully" {
    needs_tracing
    fixtures
    inject calls 'link:1:!cp old work/out' -- "${ENC[@]}" -in plain -out work/out
    holds cipher
    [ "$(commit_calls)" = "fdatasync link rename" ]
}

@test "the input is refused as the output, under any name" {
    fixtures
    cp old work/out
    ln -s work/out soft
    for name in work/out ./work/../work/out soft; do
        fails_with "same file as the input" "${ENC[@]}" -in work/out -out "$name"
    done
    ln work/out hard
    fails_with "same file as the input" "${ENC[@]}" -in work/out -out hard
    fails_with "same file as the input" bash -c '"$@" <work/out' - "${ENC[@]}" -out work/out
    fails_with "same file as the input" bash -c '"$@" >>work/out' - "${ENC[@]}" -in work/out
    fails_with "same file as the input" bash -c '"$@" <hard 1<>soft' - "${ENC[@]}" -out /dev/stdout
    holds old
}

@test "a password file is refused as the output" {
    fixtures
    echo secret | tee password >work/out
    command=(gpucrypt enc -aes-128-ctr -pbkdf2 -in plain -out work/out)
    fails_with "same file as" "${command[@]}" -pass file:work/out
    fails_with "same file as" "${command[@]}" -kfile work/out
    fails_with "same file as" "${command[@]}" -pass fd:7 7<work/out
    fails_with "same file as" "${command[@]}" -pass stdin <work/out
    holds password
}

@test "a block device is read and written, but not both at once" {
    needs_root
    fixtures 65536
    cp plain disk
    device=$(losetup --find --show disk) || skip "no loop device is free"
    exec 7<"$device"
    losetup --detach "$device" # which takes effect when the last descriptor closes
    "${ENC[@]}" -in "$device" | cmp - cipher
    fails_with "same file as the input" "${ENC[@]}" -nopad -in "$device" -out "$device"
    "${ENC[@]}" -nopad -sync -in plain -out "$device"
    cmp -n 65536 disk cipher
}

@test "/dev/null may be on both sides, and stays a device" {
    "${ENC[@]}" -in /dev/null -out /dev/null -sync
    [ -c /dev/null ]
}

@test "inherited descriptors are written where they stand" {
    fixtures
    cp old work/out
    # shellcheck disable=SC2129 # each run opens the file anew
    "${ENC[@]}" -in plain >>work/out
    "${ENC[@]}" -in plain -out /dev/stdout >>work/out
    "${ENC[@]}" -in plain -out /dev/fd/7 7>>work/out
    cat old cipher cipher cipher | holds -
    { cat old && "${ENC[@]}" -in plain -out /dev/stdout && cat old; } >work/out
    cat old cipher old | holds -
    "${ENC[@]}" -in plain -out /dev/stdout -sync | cmp - cipher
}

@test "a descriptor that was not inherited is refused, even if one of ours has its number" {
    for fd in 3 4 5 6; do
        fails_with "\"/dev/fd/$fd\" for writing" bash -c 'echo short | "$@" 3>&- 4>&- 5>&- 6>&-' - \
            gpucrypt enc -des-ede-ecb -K "$KEY128" -out "/dev/fd/$fd"
    done
}

@test "an ordinary user can name /dev/stdout and /dev/stdin" {
    fixtures
    prepare_user
    "${AS_USER[@]}" "${ENC[@]}" -in /dev/stdin -out /dev/stdout <plain >work/out
    holds cipher
}

@test "another process's open file gets the data" {
    fixtures
    exec 7>work/out
    "${ENC[@]}" -in plain -out "/proc/$BASHPID/fd/7"
    holds cipher
    [ work/out -ef /dev/fd/7 ]
}

@test "FIFOs are read and written, and stay FIFOs" {
    fixtures
    mkfifo from to
    for pipeline in sequential queue; do
        timeout 60 cp plain from 3>&- &
        timeout 60 cp to work/out 3>&- &
        "${ENC[@]}" -pipeline "$pipeline" -in from -out to
        wait $!
        holds cipher
    done
    [ -p to ]
}

@test "standard input is read from where it stands, and left at its end" {
    fixtures
    cat old plain >both
    for pipeline in $PIPELINES; do
        { head -c 70000 >/dev/null && "${ENC[@]}" -pipeline "$pipeline" -out work/out && cat >rest; } <both
        holds cipher
        cmp rest /dev/null
    done
}

@test "files whose size means nothing are read to their end" {
    for file in /proc/version /sys/devices/system/cpu/possible; do
        [ -r "$file" ] || skip "$file is missing"
        openssl enc -aes-128-ecb -K "$KEY128" -in "$file" -out cipher
        for pipeline in auto sequential queue; do
            "${ENC[@]}" -pipeline "$pipeline" -in "$file" | cmp - cipher
        done
    done
}

@test "closed standard descriptors are never mistaken for our files" {
    fixtures
    "${ENC[@]}" -v -in plain -out work/out <&- >&- 2>&-
    holds cipher
    ln work/out link
    "${ENC[@]}" -v -d -in <(cat plain) -out work/out <&- >&- 2>&- || failed=$?
    [ "$failed" -eq 1 ]
    holds cipher
    fails_with "standard output: Bad file" bash -c '"$@" >&-' - "${ENC[@]}" -in plain
    fails_with "standard input: Bad file" bash -c '"$@" <&-' - "${ENC[@]}" -out work/out
    holds cipher
}

# Once the first run has made two writes to the shared file, a second starts. The first goes on when
# the second has finished or is waiting for its lock.
@test "two runs that copy into one file take turns" {
    needs_tracing
    fixtures 1000000
    sample 1000000 3 >second
    cp plain work/out
    ln work/out link
    cat >race <<END
{ ${ENC[*]} -in second -out link; echo \$? >ended; } &
until [ -s ended ] || grep -q -- "-> .*:$(stat -c %i link) " /proc/locks; do sleep 0.05; done
END
    inject calls 'pwrite:3:!sh race' -- "${ENC[@]}" -in plain -out work/out
    timeout 60 sh -c 'until [ -s ended ]; do sleep 0.05; done'
    [ "$(cat ended)" = 0 ]
    openssl enc -aes-128-ecb -K "$KEY128" -in second | holds -
}

@test "a run under flock(1) on its own output does not wait for itself" {
    fixtures
    cp old work/out
    ln work/out link
    timeout 60 flock link "${ENC[@]}" -in plain -out work/out
    holds cipher
}

@test "a file that another run replaces or links meanwhile ends up whole" {
    needs_tracing
    fixtures
    cp old work/out
    inject calls "write:2:!${ENC[*]} -in old -out work/out" -- \
        "${ENC[@]}" -pipeline sequential -in plain -out work/out
    holds cipher
    inject calls 'write:2:!ln work/out link' -- \
        "${ENC[@]}" -pipeline sequential -d -in cipher -out work/out
    holds plain
    cmp link plain
}
