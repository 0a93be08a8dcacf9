#!/usr/bin/env bats
# On the CPU, -bitsliced and the public-key kernels have no branch or address that depends on a secret.

load helpers

LEAKED=99

# watch PROGRAM ARGUMENT...: runs a program of constant_time/ under Valgrind.
watch() {
    local program=$BUILD/tests/constant_time/$1
    command -v valgrind > /dev/null || skip "valgrind is not installed"
    grep -q '^VALGRIND_INCLUDE_DIR.*NOTFOUND' "$BUILD/CMakeCache.txt" && skip "no valgrind/memcheck.h"
    grep -q '^GPUCRYPT_SANITIZE.*=.' "$BUILD/CMakeCache.txt" && skip "the build has sanitizers"
    run valgrind --quiet --error-exitcode=$LEAKED --exit-on-first-error=yes "$program" "${@:2}"
    echo "$output"
}

@test "bitsliced AES keeps secrets out of branches and addresses" {
    ciphers=(aes-128-ecb aes-256-ctr)
    ! is_full || ciphers=(aes-{128,192,256}-{ecb,ctr})
    watch secret_run -bitsliced "${ciphers[@]}"
    [ "$status" -eq 0 ]
    [[ $output == *"ran aes-128-ecb, scalar"*"ran aes-256-ctr, portable"* ]]
}

@test "the same check catches a cipher that looks secrets up in tables" {
    watch secret_run camellia-128-ecb
    [ "$status" -eq $LEAKED ]
    [[ $output == *"Use of uninitialised value of size 8"* ]]
}

@test "X25519, Ed25519, RSA and OAEP keep secrets out of branches and addresses" {
    watch secret_keys x25519 ed25519 rsa oaep
    [ "$status" -eq 0 ]
    [ "$output" = "$(printf 'ran %s\n' x25519 ed25519 rsa oaep)" ]
}

@test "the same check catches Ed25519's verifier, which may branch on a signature" {
    watch secret_keys ed25519-verify
    [ "$status" -eq $LEAKED ]
    [[ $output == *"depends on uninitialised value"* ]]
}
