#!/usr/bin/env bats
load helpers

CTR=(-aes-128-ctr -K "$KEY128" -iv "$IV")

# eventually TEXT: waits until `log` has it.
eventually() {
    for _ in {1..600}; do
        grep -q -e "$1" log && return
        sleep 0.1
    done
    return 1
}

@test "-progress ends with a line of bytes, percent, rate and time left" {
    sample 2000000 >plain
    gpucrypt enc "${CTR[@]}" -progress -in plain -out sealed 2>log
    tail -n 1 log | grep -E '^2.0 MB of 2.0 MB, 100%, [0-9.]+ [kMG]?B/s, 0:00:00 left$'
}

@test "a terminal shows a line during a long run, and it is erased at the end" {
    # The pipe is held open until the line has been seen and Enter is pressed.
    run on-terminal expect=B/s line= -- sh -c "head -n 1 </dev/tty | gpucrypt enc -out sealed"
    [[ $output == *B/s*$'\r\e[K\n[exit 0,'* ]]
}

@test "-quiet, and a stderr that is no terminal, show nothing" {
    run on-terminal -- gpucrypt enc "${CTR[@]}" -quiet -in <(sleep 2) -out sealed
    [[ $output == *'[exit 0,'* && $output != *B/s* ]]
    sleep 2 | gpucrypt enc "${CTR[@]}" -out sealed 2>log
    [ ! -s log ]
}

@test "SIGUSR1 prints the line once, even under -quiet, and the run goes on" {
    mkfifo fifo
    gpucrypt enc "${CTR[@]}" -quiet -in fifo -out sealed 2>log 3>&- &
    pid=$!
    exec 8>fifo
    echo hello >&8
    kill -USR1 "$pid"
    eventually 'B/s$'
    exec 8>&-
    wait "$pid"
    [[ $(wc -l <log) -eq 1 && $(openssl enc -d "${CTR[@]}" -in sealed) == hello ]]
}
