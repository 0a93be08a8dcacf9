#!/usr/bin/env bats
# Short of memory, threads or descriptors, a run succeeds or fails cleanly.

load helpers
load promise

# limited RESOURCE VALUE PIPELINE: replaces work/out under a ulimit, and counts how that ended.
limited() {
    cat old >work/out
    local status=0 output
    output=$("${AS_USER[@]}" timeout -s KILL 60 prlimit "--$1=$2" \
        "${ENC[@]}" -bufsize 1048576 -pipeline "$3" -in plain -out work/out 2>&1) || status=$?
    echo "$*: exit $status: $output"
    if ((status == 0)); then
        holds cipher
        SUCCEEDED=$((SUCCEEDED + 1))
    else
        # Short of descriptors, the dynamic loader gives up before the program begins.
        [[ $status:$output == @(1:*gpucrypt:*|127:*'error while loading'*) ]]
        holds old
        REFUSED=$((REFUSED + (status == 1)))
    fi
}

# try_limits RESOURCE VALUE...: tries each limit on each pipeline.
try_limits() {
    fixtures 3000000
    cp old work/out
    prepare_user
    SUCCEEDED=0 REFUSED=0
    for value in "${@:2}"; do
        for pipeline in auto $PIPELINES; do
            limited "$1" "$value" "$pipeline"
        done
    done
    echo "# $SUCCEEDED runs succeeded, $REFUSED failed cleanly" >&3
}

@test "ulimit -v" {
    needs_no_sanitizer "the sanitizers reserve terabytes"
    if [ "$BACKEND" = cpu ]; then
        # Below some limit, the kernel or the loader gives up before the program begins.
        least=$((6 << 20))
        until prlimit --as=$((least - (256 << 10))) gpucrypt version >/dev/null; do
            least=$((least + (512 << 10)))
            ((least < 128 << 20))
        done 2>/dev/null
        step=$((8 << 20))
        [ "${FULL:-}" != 1 ] || step=$((2 << 20))
        read -ra sizes <<<"$(seq -s ' ' $least $step $((least + (32 << 20)))) $((256 << 20))"
    else
        sizes=($((64 << 20)) $((1 << 30)) $((8 << 30)) $((1 << 42)))
    fi
    try_limits as "${sizes[@]}"
    ((SUCCEEDED > 0 && REFUSED > 0))
}

@test "ulimit -u" {
    needs_no_sanitizer "the sanitizers need threads of their own"
    try_limits nproc 1 2 3 4 5 6 7 8 "$(ulimit -Hu)"
    ((SUCCEEDED > 0 && REFUSED > 0))
}

@test "ulimit -n" {
    needs_no_sanitizer "the sanitizers need descriptors of their own"
    try_limits nofile 5 6 7 8 9 10 11 12 1024
    ((SUCCEEDED > 0 && REFUSED > 0))
}

@test "ulimit -l never fails a run" {
    try_limits memlock 0 4096 65536
    ((SUCCEEDED == 12))
}

@test "ulimit -f" {
    fixtures 3000000
    cp old work/out
    for pipeline in auto $PIPELINES; do
        fails_with "work/out: File too large" \
            prlimit --fsize=2000000 "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out
        holds old
    done
}
