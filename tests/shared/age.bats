#!/usr/bin/env bats
# C2SP's age files. Each is `name: value` lines, an empty line, and then the file.
load ../cli/helpers
load ../cli/age

field() {
    sed -n "s/^$1: //p" fields
}

# unpack VECTOR: writes `fields` and `sealed`, and sets `flags` to the vector's keys.
unpack() {
    sed '/^$/q' "$1" >fields
    tail -c "+$(($(wc -c <fields) + 1))" "$1" >sealed
    if [[ $(field compressed) ]]; then
        perl -MCompress::Zlib -0777 -i -pe '$_ = uncompress($_) // die' sealed
    fi

    field identity >identities
    field passphrase >secret
    flags=()
    [[ ! -s identities ]] || flags+=(-i identities)
    [[ ! -s secret ]] || flags+=(-pass file:secret)
    ((${#flags[@]} > 0)) || flags=(-pass pass:unused)
}

from_file() {
    gpucrypt open "${flags[@]}" -in sealed
}

from_pipe() {
    gpucrypt open "${flags[@]}" < <(cat sealed)
}

# vectors_hold COMMAND COUNT: for each vector, the exit code and all that reached standard output.
vectors_hold() {
    local vector code payload got count=0 wrong=0
    for vector in "$SHARED"/vectors/age/testdata/*; do
        if (($2 < 108)) && grep -aq '^identity: AGE-SECRET-KEY-PQ-' "$vector"; then continue; fi
        unpack "$vector"
        code=1
        [[ $(field expect) != success ]] || code=0
        payload=$(field payload)
        [[ $payload ]] || payload=$(sha256sum </dev/null)

        got=0
        "$1" >plain 2>log || got=$?
        if [[ $got != "$code" || $(<log) == *'OpenSSL 3.5'* || $(sha256sum <plain) != "$payload"* ]]; then
            echo "${vector##*/}: wanted $(field expect); got exit $got, $(wc -c <plain) bytes and: $(<log)"
            wrong=$((wrong + 1))
        fi
        count=$((count + 1))
    done
    ((count == $2 && wrong == 0))
}

@test "all 108 age files give their result and their payload, from a file" {
    use_recent_age_and_libcrypto
    vectors_hold from_file 108
}

@test "the 94 classic age files give their result and their payload, from a pipe" {
    only_in_full
    vectors_hold from_pipe 94
}
