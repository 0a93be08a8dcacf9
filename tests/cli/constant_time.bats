#!/usr/bin/env bats
# On the CPU, -bitsliced has no branch or address that depends on the key or the data.

load helpers

LEAKED=99

# watch ARGUMENT...: runs constant_time/secret_run.c under Valgrind.
watch() {
    local program=$BUILD/tests/constant_time/secret_run
    command -v valgrind > /dev/null || skip "valgrind is not installed"
    grep -q '^VALGRIND_INCLUDE_DIR.*NOTFOUND' "$BUILD/CMakeCache.txt" && skip "no valgrind/memcheck.h"
    grep -q '^GPUCRYPT_SANITIZE.*=.' "$BUILD/CMakeCache.txt" && skip "the build has sanitizers"
    run valgrind --quiet --error-exitcode=$LEAKED --exit-on-first-error=yes "$program" "$@"
    echo "$output"
}

@test "bitsliced AES keeps secrets out of branches and addresses" {
    watch -bitsliced aes-{128,192,256}-{ecb,ctr}
    [ "$status" -eq 0 ]
    [[ $output == *"ran aes-128-ecb, scalar"*"ran aes-256-ctr, portable"* ]]
}

@test "the same check catches a cipher that looks secrets up in tables" {
    watch camellia-128-ecb
    [ "$status" -eq $LEAKED ]
    [[ $output == *"Use of uninitialised value of size 8"* ]]
}
