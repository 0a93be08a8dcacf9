# Runs tests, and counts their results across scripts. $RESULTS names a file with a line for each
# test: "passed", "failed" or "skipped", a tab, and then "SUITE: " and what the test printed.

# Starts a count, unless a calling script has one. Then the exit prints it, and fails if a test did.
begin_results() {
    if [[ ${RESULTS:-} ]]; then return; fi
    RESULTS=$(mktemp)
    export RESULTS
    trap end_results EXIT
}

end_results() {
    local status=$? failed
    ((status == 0 || $(count failed) > 0)) || record failed "$0: exit $status"
    failed=$(count failed)
    grep '^failed' "$RESULTS" || true
    echo "$(count passed) passed, $failed failed, $(count skipped) skipped"
    rm "$RESULTS"
    exit $((failed > 0))
}

# record RESULT TEXT
record() {
    printf '%s\t%s\n' "$1" "$2" >>"$RESULTS"
}

count() {
    grep -c "^$1" "$RESULTS" || true
}

# record_lines SUITE: copies TAP, or the output of the C tests, and records each test in it.
record_lines() {
    local line
    while IFS= read -r line; do
        printf '%s\n' "$line"
        case $line in
        'ok '*' # skip'* | '# skip: '*) record skipped "$1: $line" ;;
        'ok '*) record passed "$1: $line" ;;
        'not ok '*) record failed "$1: $line" ;;
        esac
    done
}

# record_totals SUITE: the same for a program that only ends with a line like "3 passed, 1 failed".
record_totals() {
    local line totals='' result i
    while IFS= read -r line; do
        printf '%s\n' "$line"
        [[ ! $line =~ [0-9]\ (passed|failed) ]] || totals=$line
    done
    for result in passed failed skipped; do
        [[ $totals =~ ([0-9]+)\ $result ]] || continue
        for ((i = BASH_REMATCH[1]; i > 0; i--)); do record $result "$1: $totals"; done
    done
}

# or_record_failure NAME COMMAND...: a command that fails and records no failed test counts as one.
# The script goes on either way. `set -e` does not reach into the command, if it is a function.
or_record_failure() {
    local before
    before=$(count failed)
    "${@:2}" || (($(count failed) > before)) || record failed "$1: exit status is not 0"
}

# piped_to READER SUITE COMMAND...
piped_to() {
    "${@:3}" </dev/null 2>&1 | "$1" "$2"
}

# run_suite SUITE COMMAND...: for a command that prints TAP.
run_suite() {
    or_record_failure "$1" piped_to record_lines "$@"
}

# run_totalled_suite SUITE COMMAND...
run_totalled_suite() {
    or_record_failure "$1" piped_to record_totals "$@"
}

# run_bats SUITE FILE...: the files run side by side, and some of them mostly wait. A file's tests
# run in turn, since bats would put them in the background, where SIGINT is ignored.
run_bats() {
    run_suite "$1" bats --tap --timing --jobs $(($(nproc) + 1)) --no-parallelize-within-files "${@:2}"
}

# run_ctest SUITE [CTEST_OPTION...]: the C tests of $BUILD.
run_ctest() {
    local logs=$BUILD/Testing/Temporary
    source "$ROOT/tests/opencl.bash"
    rm -rf "$logs"/LastTest*
    or_record_failure "$1" ctest --test-dir "$BUILD" --parallel "$(nproc)" --no-tests=error \
        --output-on-failure "${@:2}" </dev/null
    record_lines "$1" <"$logs/LastTest.log" | sed -n '/^# skip: /p' | sort -u
}
