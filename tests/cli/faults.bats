#!/usr/bin/env bats
# A fault ends in a message that names the file and the cause, exit 1, and no changed file.
# shellcheck disable=SC2016 # the scripts in single quotes are for another shell
# shellcheck disable=SC2030,SC2031 # each test has its own status and output

load helpers
load promise

needs_failing_calls() {
    needs_tracing
    needs_no_sanitizer "the sanitizers abort when their own calls fail"
}

# sweep_failures SCENE: fails one call at a time, in each pipeline.
sweep_failures() {
    needs_failing_calls
    fixtures
    scene "$1" cipher
    for pipeline in $PIPELINES; do
        sweep fail -- "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out "${@:2}"
    done
}

@test "any one call may fail while a file is created" {
    sweep_failures new -sync
    report_faults
}

@test "any one call may fail while a file is replaced" {
    sweep_failures replaced
    report_faults
}

@test "any one call may fail while a file is copied in" {
    sweep_failures linked
    report_faults
}

@test "any one call may fail while decrypting to a hidden temporary" {
    needs_failing_calls
    fixtures 60000 # shorter than the old file, which copying in must then cut
    for pair in new:sequential linked:queue replaced:mmap; do
        scene "${pair%:*}" plain
        sweep fail tmpfile:1+:EOPNOTSUPP -- \
            "${ENC[@]}" -d -pipeline "${pair#*:}" -in cipher -out work/out
    done
    report_faults
}

@test "any one call may fail under base64 and zlib" {
    needs_failing_calls
    fixtures
    "${ENC[@]}" -a -z -in plain -out armored
    scene replaced plain
    for pipeline in sequential queue; do
        sweep fail -- "${ENC[@]}" -d -a -z -pipeline "$pipeline" -in armored -out work/out
    done
    report_faults
}

@test "any one call may fail while a sealed file is opened" {
    needs_failing_calls
    fixtures
    gpucrypt keygen -out identity
    gpucrypt seal -r "$(grep -o 'age1.*' identity)" -in plain -out sealed
    scene replaced plain
    for pipeline in $PIPELINES; do
        sweep fail -- gpucrypt open -i identity -backend "$BACKEND" -threads 2 \
            -pipeline "$pipeline" -in sealed -out work/out
    done
    report_faults
}

# digest_opened FILE...: what each holds once opened, and whether it opens.
digest_opened() {
    for file; do
        gpucrypt open -i ../identity -backend cpu -in "$file" | cksum
        echo "exit ${PIPESTATUS[0]}"
    done
}

@test "any one call may fail while a file is sealed" {
    needs_failing_calls
    fixtures
    gpucrypt keygen -out identity
    seal=(gpucrypt seal -r "$(grep -o 'age1.*' identity)" -backend "$BACKEND" -threads 2)
    "${seal[@]}" -in plain -out sealed
    "${seal[@]}" -in identity -out old
    scene replaced sealed
    export -f digest_opened
    for pipeline in $PIPELINES; do
        DIGEST=digest_opened sweep fail -- "${seal[@]}" -pipeline "$pipeline" -in plain -out work/out
    done
    report_faults
}

@test "a pipe that cannot be waited for or read is an error" {
    needs_tracing
    fixtures
    cp old work/out
    for pipeline in sequential queue; do
        for rule in eventfd:1:fail poll:2+:fail read:4+:EIO; do
            fails_with "cannot read standard input" inject calls "$rule" -- \
                "${ENC[@]}" -pipeline "$pipeline" -out work/out < <(cat plain)
            holds old
        done
    done
}

@test "short reads, short writes and EINTR give the right bytes" {
    needs_tracing
    fixtures
    ln old link
    for rules in "$(echo {read,pread,write,pwrite}:1+:short)" \
        "$(echo {read,pread,write,pwrite,poll,fallocate,ftruncate,fdatasync,link,rename}:2%:EINTR)" \
        "$(echo {tmpfile,pread,pwrite,fallocate,ftruncate,fdatasync,link,rename}:1:EINTR)"; do
        read -ra tamper <<<"inject calls $rules --"
        for pipeline in $PIPELINES; do
            "${tamper[@]}" "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out
            holds cipher
            "${tamper[@]}" "${ENC[@]}" -pipeline "$pipeline" -d -in cipher -out old
            cmp link plain
            grep -q injected calls
        done
        for pipeline in sequential queue; do
            "${tamper[@]}" "${ENC[@]}" -pipeline "$pipeline" < <(cat plain) | cmp - cipher
        done
    done
}

@test "pipes that were left non-blocking are waited for" {
    fixtures 3000000
    for pipeline in sequential queue; do
        { head -c 1000 plain && sleep 0.2 && tail -c +1001 plain; } |
            { dd iflag=nonblock oflag=nonblock count=0 status=none && "${ENC[@]}" -pipeline "$pipeline"; } |
            { sleep 0.5 && cmp - cipher; }
    done
}

@test "a wrong key or a cut file changes nothing" {
    fixtures
    head -c 100001 cipher >cut-in-block
    head -c 100000 cipher >cut-at-block
    cp old work/out
    for pipeline in $PIPELINES; do
        command=("${ENC[@]}" -d -pipeline "$pipeline" -out work/out)
        fails_with "bad decrypt" "${command[@]}" -K "$IV" -in cipher
        fails_with cut-in-block "${command[@]}" -in cut-in-block
        fails_with cut-at-block "${command[@]}" -in cut-at-block
        [ "$pipeline" = mmap ] || fails_with "bad decrypt" "${command[@]}" -in <(cat cut-at-block)
        holds old
    done
}

@test "a missing input or a directory changes nothing" {
    fixtures
    cp old work/out
    fails_with "Can't open \"missing\" for reading" "${ENC[@]}" -in missing -out work/out
    fails_with "work: Is a directory" "${ENC[@]}" -in work -out work/out
    fails_with "standard input: Is a directory" "${ENC[@]}" -out work/out <work
    holds old
}

@test "a read error names the input" {
    needs_tracing
    fixtures 2000000
    cp old work/out
    for way in sequential:read queue:pread; do
        fails_with "cannot read plain: Input/output error" \
            inject calls "${way#*:}:20:EIO" -- "${ENC[@]}" -pipeline "${way%:*}" -in plain -out work/out
        holds old
    done
}

@test "a lack of threads or of memory for a chunk names the input" {
    needs_failing_calls
    fixtures
    fails_with "plain: cannot start a thread" \
        inject calls clone:1+:EAGAIN -- "${ENC[@]}" -pipeline queue -in plain -out work/out
    fails_with "/dev/zero: out of memory" prlimit --as=$((1 << 30)) \
        "${ENC[@]}" -backend cpu -bufsize 1G -in /dev/zero -out work/out
    holds_nothing
}

@test "an error that only close reports is an error" {
    needs_tracing
    fixtures
    cp old work/out
    for pipeline in $PIPELINES; do
        fails_with "cannot write work/out: Disk quota exceeded" \
            inject calls close:1+:EDQUOT -- "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out
        holds old
    done
    fails_with "cannot write standard output: Disk quota exceeded" \
        bash -c '"$@" >direct' - inject calls close:1+:EDQUOT -- "${ENC[@]}" -in plain
}

@test "a failed -sync says that the file was replaced" {
    needs_tracing
    fixtures
    cp old work/out
    fails_with "work/out was replaced" \
        inject calls fsync:2:EIO -- "${ENC[@]}" -sync -in plain -out work/out
    holds cipher
}

@test "a failure while copying in says whether the file was damaged" {
    needs_tracing
    fixtures
    cp old work/out
    ln work/out link
    command=("${ENC[@]}" -pipeline sequential -in plain -out work/out)
    fails_with "cannot write work/out: No space" \
        inject calls fallocate:1:EOPNOTSUPP pwrite:1:short pwrite:2:ENOSPC -- "${command[@]}"
    holds old
    fails_with "work/out is damaged" inject calls pwrite:2:EIO -- "${command[@]}"
}

@test "a sparse input on tmpfs keeps its holes" {
    needs_mounts
    mkdir memory
    sparse='mount -t tmpfs -o size=1m none memory
        truncate -s 4M memory/plain
        "$@"
        [ "$(stat -c %b memory/plain)" -eq 0 ]'
    with_mounts "$sparse" "${ENC[@]}" -in memory/plain -out out
    head -c 4M /dev/zero | openssl enc -aes-128-ecb -K "$KEY128" | cmp - out
    fails_with "would fill the holes" \
        with_mounts "$sparse" "${ENC[@]}" -pipeline mmap -in memory/plain -out out
}

# on_small_disk KIB PREPARATION COMMAND...: the command fails, and changes nothing on the disk.
on_small_disk() {
    fails_with "work/out: No space left on device" with_mounts "
        mount -t tmpfs -o size=$1k none work
        cp old work/out
        $2"'
        before=$(ls -Al work; cksum work/*; df work)
        "$@" || status=$?
        [[ $(ls -Al work; cksum work/*; df work) == "$before" ]] || exit 99
        exit "$status"' "${@:3}"
}

@test "a full disk changes nothing, at the start, halfway or before copying in" {
    needs_mounts
    fixtures 1000000
    for pipeline in auto $PIPELINES; do
        command=("${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out)
        on_small_disk 512 'cat /dev/zero >work/filler 2>&- || true' "${command[@]}"
        on_small_disk 512 : "${command[@]}"
        on_small_disk 1536 'ln work/out work/link' "${command[@]}"
    done
}

@test "/dev/full is an error" {
    fixtures
    for pipeline in sequential queue; do
        command=("${ENC[@]}" -pipeline "$pipeline")
        fails_with "/dev/full: No space left" "${command[@]}" -in plain -out /dev/full
        fails_with "/dev/full: No space left" "${command[@]}" -a -in /dev/null -out /dev/full
        fails_with "standard output: No space left" bash -c '"$@" >/dev/full' - "${command[@]}" -in plain
    done
}

@test "a reader that goes away ends the run" {
    for pipeline in sequential queue; do
        fails_with "standard output: Broken pipe" \
            bash -o pipefail -c 'timeout 60 "$@" | head -c 1 >/dev/null' - \
            "${ENC[@]}" -pipeline "$pipeline" -in /dev/zero
    done
}

@test "a failed write ends the run while the input's writer is silent" {
    fixtures
    mkfifo fifo
    exec 7<>fifo
    for pipeline in sequential queue; do
        head -c 6000 plain >&7
        fails_with "No space left" timeout 60 \
            "${ENC[@]}" -bufsize 4096 -pipeline "$pipeline" -in fifo -out /dev/full
    done
}

# resized_during CALL PIPELINE SIZE: the input takes that size at the second such call.
resized_during() {
    cp plain moving
    fails_with moving inject calls "$1:2:!truncate -s $3 moving" -- \
        "${ENC[@]}" -pipeline "$2" -in moving -out work/out
    [[ $output == *@("changed size"|"has shrunk")* ]]
    holds old
}

@test "an input that shrinks or grows while it is read is an error" {
    needs_tracing
    fixtures 8000000
    cp old work/out
    for size in 0 4000000 7999999 8000001; do
        resized_during write sequential "$size"
        resized_during write queue "$size"
        resized_during sync_file_range mmap "$size"
    done
}

@test "a mapped input may vanish at any moment" {
    needs_tracing
    fixtures
    cp plain moving
    command=("${ENC[@]}" -pipeline mmap -in moving -out work/out)
    inject calls -- "${command[@]}"
    before_opening=$(sed /tmpfile/q calls | grep -c madvise)
    count=$(grep -c madvise calls)
    for ((n = before_opening + 1; n <= count; n++)); do
        cp plain moving
        cp old work/out
        run inject calls "madvise:$n:!truncate -s 0 moving" -- "${command[@]}"
        if ((status == 0)); then
            holds cipher
        else
            [[ $status -eq 1 && $output == *moving*@("changed size"|"has shrunk")* ]]
            holds old
            FAULTS=$((FAULTS + 1))
        fi
    done
    ((FAULTS > 0))
    report_faults
}
