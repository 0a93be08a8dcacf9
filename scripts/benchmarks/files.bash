# From file to file with no tuning, against the tool that gpucrypt replaces.
# shellcheck disable=SC2034 # bench-timing.bash reads WANTED

# measure_ours ROW ARGUMENT...
measure_ours() {
    measure "$1" gpucrypt gpucrypt "${@:2}" -out "$OUT"
    [[ ! $OLD ]] || measure "$1" "Old gpucrypt" "$OLD" "${@:2}" -out "$OUT"
}

# cipher_row "CIPHER [-d]" [SIZE]: openssl gets that much of the input, and must agree with gpucrypt.
cipher_row() {
    if [[ ${2:-} ]]; then
        head -c "$(bytes "$2")" "$IN" >"$WORK/start"
        IN=$WORK/start expect_enc "$1"
        IN=$WORK/start repeat measure "$1" Peer openssl enc "${FLAGS[@]}" -in "$WORK/start" -out "$OUT"
    fi
    expect_enc "$1"
    repeat measure_ours "$1" enc "${FLAGS[@]}" -in "$IN"
}

open_key=(-i "$WORK/key")

# Keeps the output as `sealed`.
opens() {
    mv "$OUT" "$WORK/sealed"
    gpucrypt open "${open_key[@]}" -backend cpu -in "$WORK/sealed" -out "$OUT" && matches_wanted
}

# The last output is removed first, since ext4 flushes a file that is renamed over another.
measure_seal() {
    rm -f "$WORK/sealed"
    CHECK=opens measure seal "$@"
}

seal_in_turns() {
    measure_seal gpucrypt gpucrypt seal -R "$WORK/key.pub" -in "$IN" -out "$OUT"
    [[ ! $OLD ]] || measure_seal "Old gpucrypt" "$OLD" seal -R "$WORK/key.pub" -in "$IN" -out "$OUT"
}

gcm_in_turns() {
    local open_key=(-gcm-key "$WORK/key.gcm")
    rm -f "$WORK/sealed"
    CHECK=opens measure 'seal -gcm-key' gpucrypt gpucrypt seal "${open_key[@]}" -in "$IN" -out "$OUT"
    measure 'open -gcm-key' gpucrypt gpucrypt open "${open_key[@]}" -in "$WORK/sealed" -out "$OUT"
}

make_input 4G
WANTED=$(file-digest "$IN")
repeat measure cp Peer cp --reflink=never "$IN" "$OUT"
cipher_row aes-128-ctr 512M
cipher_row "aes-128-cbc -d" 512M
cipher_row camellia-128-ecb 64M
cipher_row serpent-128-ecb
cipher_row twofish-128-ecb
cipher_row "des-ede3-cbc -d" 16M

gpucrypt keygen -out "$WORK/key" >"$WORK/key.pub"
WANTED=$(file-digest "$IN")
repeat seal_in_turns
repeat measure_ours open open -i "$WORK/key" -in "$WORK/sealed"
gpucrypt keygen -gcm -out "$WORK/key.gcm"
repeat gcm_in_turns

make_input 512M
if command -v age >/dev/null; then
    WANTED=$(file-digest "$IN")
    repeat measure_seal Peer age -R "$WORK/key.pub" -o "$OUT" "$IN"
    repeat measure open Peer age -d -i "$WORK/key" -o "$OUT" "$WORK/sealed"
else
    echo "$0: age is not installed, so seal and open have no peer" >&2
fi
cipher_row aes-256-cbc 512M

rm "$WORK"/{key,key.pub,key.gcm,sealed,start}
print_table Files GB/s
