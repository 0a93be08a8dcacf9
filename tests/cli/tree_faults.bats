#!/usr/bin/env bats
# -outdir: bad files, failing calls and signals.
load helpers
load promise
load tree

@test "each bad file is named, as text, and the rest go on" {
    long=$(printf %0255d 0)
    files t/good t/shut t/closed/f "t/$long"
    chmod 0 t/shut t/closed
    prepare_user
    fails_with '1 written, 0 skipped, 4 failed' "${AS_USER[@]}" "${E[@]}" -outdir o $'\e[31m%s' t
    for name in t/shut t/closed "$long" '\x1b[31m%s'; do [[ $output == *"$name"* ]]; done
    has o t/good.enc

    head -c 20 o/t/good.enc >o/t/cut.enc
    files back/o/t/cut
    fails_with o/t/cut.enc "${D[@]}" -outdir back o
    [[ $(<back/o/t/cut) == back/o/t/cut && $(<back/o/t/good) == t/good ]]
}

@test "an input that is replaced by a link during the run is not read" {
    needs_tracing
    files a b private
    fails_with 'cannot read b' \
        inject log 'link:1:!ln -sf private b' -- "${E[@]}" -threads 1 -outdir o a b
    has o a.enc
}

@test "a full disk stops the run, but one file that does not fit does not" {
    needs_tracing
    mkdir t
    seq 50 | split -l 1 - t/
    fails_with '49 written, 0 skipped, 1 failed' inject log link:3:ENOSPC -- "${E[@]}" -outdir p t
    fails_with 'stopped early: 2 written, 0 skipped, 10 failed, 38 not tried' \
        inject log link:3+:ENOSPC -- "${E[@]}" -threads 1 -outdir o t
}

@test "whichever system call fails, exit 0 means a whole tree, and no file is ever partial" {
    needs_no_sanitizer "the sanitizers end the run when one of their own calls fails"
    needs_tracing
    files t/d/f t/d/g t/h
    echo t/d/ >list
    resume=("${ENC[@]}" -threads 1 -outdir o -skip-existing -files-from list t/h)
    attempt() {
        rm -rf o
        cp -a interrupted o
        run inject log "$@" -- "${resume[@]}"
    }
    "${ENC[@]}" -outdir interrupted t/d/g
    attempt
    mv o whole
    has whole t/{d/f,d/g,h}.enc

    mapfile -t faults < <(sort log | grep -v munmap | awk '{ print $1 ":" ++seen[$1] ":fail" }' | sampled 3)
    for fault in "${faults[@]}"; do
        attempt "$fault"
        echo "$fault: exit $status: $output"
        if ((status == 0)); then
            diff -r whole o
            diff <(attributes whole/t/d) <(attributes o/t/d)
        else
            [[ $status -eq 1 && $output == gpucrypt:* ]]
            [ "$(diff -rq whole o | grep -cv '^Only in whole')" -eq 0 ]
        fi
        FAULTS=$((${FAULTS:-0} + 1))
    done
    report_faults
}

@test "a signal ends the run with only whole files, and it is resumed" {
    needs_tracing
    mkdir t
    seq 200 | split -l 1 - t/
    run inject log link:5:SIGTERM -- "${E[@]}" -outdir o t
    [ "$status" -eq 143 ]
    [ "$(find o -type f | wc -l)" -lt 200 ]
    "${E[@]}" -outdir o -skip-existing -sync t
    "${D[@]}" -outdir back o
    diff -r t back/o/t
}

@test "a deep tree needs few descriptors, and one that is too deep fails cleanly" {
    deep=t$(printf '/d%.0s' {1..300})
    files "$deep"/{1..20}
    prlimit --nofile=24 "${E[@]}" -threads 16 -outdir o t
    opens_to "o/$deep/20.enc" "$deep/20"

    mkdir -p "u$(printf '/%0200d' {1..21})"
    files u/f
    fails_with 'too long' "${E[@]}" -outdir p u
    has p u/f.enc
}
