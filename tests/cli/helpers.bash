# Loaded by every .bats file. Each test runs in an empty folder of its own.
# BUILD is the build folder under test; its gpucrypt comes first on PATH.
#
# A pipeline fails if any of its commands does, also inside $(...) and inside a function given to
# `run`. Bash still drops a status in four places, so a test writes them as on the right:
#
#   [ "$(a)" = text ]    prints text a
#   b < <(a)             a | b
#   `! a`                run ! a, or fails_with; in a pipeline, name the command that must fail
#   run sh -c 'a | b'    run bash -o pipefail -c 'a | b'
set -o pipefail
shopt -s inherit_errexit
bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
BUILD=$(realpath -m "${BUILD:-$ROOT/build}")
PATH=$BUILD:$PATH
source "$ROOT/tests/opencl.bash"
export KEY128=000102030405060708090a0b0c0d0e0f
export KEY256=${KEY128}101112131415161718191a1b1c1d1e1f
export IV=f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff

setup() {
    SCRATCH=$(mktemp -d)
    cd "$SCRATCH" || return
}

teardown() {
    chmod -R u+rwX "$SCRATCH"
    rm -rf "$SCRATCH"
}

# sample SIZE [SEED]: the same random-looking bytes on every run.
sample() {
    head -c "$1" /dev/zero | openssl enc -aes-128-ctr -K "$(printf %032x "${2:-1}")" -iv "$IV"
}

# fails_with TEXT COMMAND...: the command exits 1 and says TEXT.
# shellcheck disable=SC2154 # bats sets status and output
fails_with() {
    run "${@:2}"
    [[ $status -eq 1 && $output == *"$1"* ]] || {
        echo "wanted exit 1 and '$1'; got exit $status and: $output"
        return 1
    }
}

# prints TEXT COMMAND...: the command exits 0, and TEXT is its standard output.
prints() {
    local got
    got=$("${@:2}") || return
    [[ $got == "$1" ]] || {
        echo "wanted '$1'; got: $got"
        return 1
    }
}

# The back ends that have a usable device, one to a line. `for` ignores the status of its list, so a
# failure adds a name that no command accepts.
backends() {
    gpucrypt devices | awk '$2 == "0" && $3 == "ok" { print $1; found = 1 } END { exit !found }' ||
        echo no-back-end
}

# Whether FULL=1 asks for the exhaustive form of each test.
is_full() {
    [[ ${FULL:-} == 1 ]]
}

# stride N: the step of a loop that takes every Nth case, or with FULL=1 every one.
stride() {
    if is_full; then echo 1; else echo "$1"; fi
}

# For a slow test, most of whose code quicker tests also run.
only_in_full() {
    is_full || skip "slow, so only with FULL=1"
}

# sampled N: every Nth line of standard input, from the first, or with FULL=1 every one.
sampled() {
    sed -n "1~$(stride "$1")p"
}

# For a slow test whose code other tests also run under the sanitizers.
slow_under_sanitizers() {
    is_full || ! grep -q '^GPUCRYPT_SANITIZE.*=.' "$BUILD/CMakeCache.txt" ||
        skip "under the sanitizers, only with FULL=1"
}

# For tests that bound resident memory.
needs_plain_memory() {
    ! grep -q __asan_init "$BUILD/gpucrypt" || skip "the sanitizers add memory of their own"
}
