#!/usr/bin/env bats
# The commands of docs/openssl.md, run as they are written there.
load helpers

# recipe TEXT: the last command in the row that starts with TEXT.
recipe() {
    # shellcheck disable=SC2016
    sed -n "s/^| $1.*"'`\(gpucrypt [^`]*\)` |$/\1/p' "$ROOT/docs/openssl.md"
}

# opens ROW: runs its recipe into `out`, and types the password "secret".
opens() {
    run on-terminal expect=password: line=secret -- sh -c "$(recipe "$1") >out"
    [[ $output == *'[exit 0,'* ]]
}

@test "OpenSSL 1.0.2" {
    echo hello | openssl enc -aes-256-cbc -md md5 -k secret -out file
    opens 'OpenSSL 1.0.2 or older'
    [ "$(<out)" = hello ]
}

@test "CryptoJS" {
    printf %s U2FsdGVkX181se0npf8fRyK04L/PY1RGWbfXVIlnYs8= >file # by CryptoJS 3.1.2
    opens CryptoJS
    [ "$(<out)" = 'from CryptoJS' ]
}

@test "PHP" {
    printf %s Oc5mDigjX9sQtI7SKXimyA== >file # by PHP 8.2
    hex() { printf %s "$1" | od -An -v -tx1 | tr -d ' \n'; }
    key=$(hex secret) iv=$(hex 1234567890abcdef) prints 'from PHP' bash -o pipefail -c "$(recipe PHP)"
}

@test "the two commands for a seed agree" {
    grep -A 1 '^gpucrypt rand -seed' "$ROOT/docs/openssl.md" >commands
    sh -c "$(head -n 1 commands)" >ours
    bash -o pipefail -c "$(tail -n 1 commands)" | cmp - ours
    [ -s ours ]
}
