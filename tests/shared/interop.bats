#!/usr/bin/env bats
# Files that ten releases of OpenSSL and LibreSSL wrote.
load ../cli/helpers

@test "all 120 files decrypt, from a file and from a pipe" {
    cd "$SHARED/interop"
    count=0
    while IFS=$'\t' read -r name _ ciphertext plaintext arguments; do
        echo "$name"
        read -ra flags <<<"$arguments"
        gpucrypt enc -d "${flags[@]}" -in "$ciphertext" -out "$SCRATCH/out"
        cmp "$SCRATCH/out" "$plaintext"
        gpucrypt enc -d "${flags[@]}" < <(cat "$ciphertext") >"$SCRATCH/out"
        cmp "$SCRATCH/out" "$plaintext"
        count=$((count + 1))
    done < <(tail -n +2 cases.tsv)
    [ "$count" -eq 120 ]
}
