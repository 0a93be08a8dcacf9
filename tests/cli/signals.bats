#!/usr/bin/env bats
# A signal ends the run with every file as it was, or comes too late and the run exits 0.

load helpers
load promise

# A device's driver makes thousands of calls as it starts.
[ "$BACKEND" = cpu ] || export MOST=${MOST:-2} CALLS=${CALLS:-'mmap|clone|p?write|fdatasync|link|rename'}

# sweep_signal SIGNAL SCENE... : one scene for each pipeline. $RULE holds throughout.
sweep_signal() {
    local signal=$1
    needs_tracing
    fixtures
    for pipeline in $PIPELINES; do
        shift
        scene "$1" cipher
        sweep "$signal" ${RULE:+"$RULE"} -- "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out
    done
    report_faults
}

@test "SIGINT may come at any call" {
    sweep_signal SIGINT new replaced linked
}

@test "SIGTERM may come at any call" {
    sweep_signal SIGTERM replaced linked new
}

@test "SIGHUP may come at any call" {
    sweep_signal SIGHUP linked new replaced
}

@test "a signal at any call removes a hidden temporary" {
    RULE=tmpfile:1+:EOPNOTSUPP sweep_signal SIGTERM linked replaced new
}

@test "SIGKILL leaves nothing behind, except between link and rename" {
    sweep_signal SIGKILL new replaced replaced
}

@test "a signal during the commit lets the run succeed" {
    needs_tracing
    fixtures
    for pipeline in $PIPELINES; do
        cp old work/out
        inject calls link:1:SIGTERM rename:1:SIGINT -- \
            "${ENC[@]}" -pipeline "$pipeline" -in plain -out work/out
        holds cipher
    done
}

@test "a signal during a commit that fails is raised afterwards" {
    needs_tracing
    fixtures
    cp old work/out
    run inject calls link:1:SIGTERM 'rename:1:EIO' -- \
        "${ENC[@]}" -pipeline sequential -in plain -out work/out
    [ "$status" -eq 143 ]
    holds old
}

@test "a signal ends a run that waits for its input or its reader" {
    fixtures
    cp old work/out
    mkfifo silent deaf
    exec 7<>silent 8<>deaf
    for pipeline in sequential queue; do
        command=(timeout --preserve-status -k 60 0.5 "${ENC[@]}" -pipeline "$pipeline")
        run "${command[@]}" -in silent -out work/out
        [ "$status" -eq 143 ]
        holds old
        run "${command[@]}" -in /dev/zero -out deaf
        [ "$status" -eq 143 ]
    done
}

@test "a signal that was ignored at the start stays ignored" {
    needs_tracing
    fixtures
    cp old work/out
    inject calls fdatasync:1:SIGHUP -- nohup "${ENC[@]}" -in plain -out work/out </dev/null
    grep -q "fdatasync injected" calls
    holds cipher
}
