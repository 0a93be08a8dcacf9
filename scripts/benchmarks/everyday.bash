# Redirects, pipes, -check and replacing, each beside a peer in the same place.
# shellcheck disable=SC2034 # bench-timing.bash reads WANTED

SEAL=(gpucrypt seal -R "$WORK/key.pub")
OPEN=(gpucrypt open -i "$WORK/key")

opens() {
    "${OPEN[@]}" -in "$OUT" -out "$WORK/opened" && mv "$WORK/opened" "$OUT" && matches_wanted
}

redirected() {
    "$@" <"$IN" >"$OUT"
}

discarded() {
    "$@" >/dev/null
}

# Only the size arrives. A whole `open` has verified every tag.
into_pipe() {
    "$@" | dd of=/dev/null bs=1M 2>"$OUT"
}

all_arrived() {
    grep -q "^$(stat -c %s "$IN") bytes" "$OUT"
}

from_pipe() {
    # shellcheck disable=SC2002 # the pipe is what is measured
    cat "$IN" | "$@"
}

cat_to_file() {
    cat >"$OUT"
}

replacing() {
    echo old >"$OUT"
    "$@"
}

in_turns() {
    CHECK=opens measure "\`seal -in f -out g\`" gpucrypt "${SEAL[@]}" -in "$IN" -out "$OUT"
    measure "\`seal -in f -out g\`" Peer cp --reflink=never "$IN" "$OUT"
    CHECK=opens measure "\`seal <f >g\`" gpucrypt redirected "${SEAL[@]}"
    WANTED=$ENCRYPTED measure_enc "\`enc -in f -out g\`" gpucrypt
    WANTED=$ENCRYPTED measure "\`enc <f >g\`" gpucrypt redirected gpucrypt enc "${FLAGS[@]}"
    measure "\`open -in f -out g\`" gpucrypt "${OPEN[@]}" -in "$WORK/sealed" -out "$OUT"
    CHECK=true measure "\`open -check f\`" gpucrypt "${OPEN[@]}" -check "$WORK/sealed"
    CHECK=true measure "\`open f >/dev/null\`" gpucrypt discarded "${OPEN[@]}" "$WORK/sealed"
    CHECK=true measure "\`open f >/dev/null\`" Peer discarded cat "$IN"
    CHECK=all_arrived measure "\`open f \\| dd\`" gpucrypt into_pipe "${OPEN[@]}" "$WORK/sealed"
    CHECK=all_arrived measure "\`open f \\| dd\`" Peer into_pipe cat "$IN"
    CHECK=opens measure "\`cat f \\| seal -out g\`" gpucrypt from_pipe "${SEAL[@]}" -out "$OUT"
    measure "\`cat f \\| seal -out g\`" Peer from_pipe cat_to_file
}

replace_in_turns() {
    measure "Replacing a file" gpucrypt replacing gpucrypt enc "${FLAGS[@]}" -in "$IN" -out "$OUT"
    WANTED=$PLAIN measure "Replacing a file" Peer dd if="$IN" of="$OUT" bs=4M conv=fsync status=none
}

two_cores_in_turns() {
    local row="AES-128-ECB on two cores" cores
    cores=$(lscpu --parse=CPU,CORE | awk -F, '!/^#/ && !seen[$2]++ && n++ < 2 { print $1 }' | paste -sd,)
    measure "$row" gpucrypt taskset -c "$cores" gpucrypt enc "${FLAGS[@]}" -in "$IN" -out "$OUT"
    measure "$row" Peer taskset -c "$cores" openssl enc "${FLAGS[@]}" -in "$IN" -out "$OUT"
}

make_input 4G
gpucrypt keygen -out "$WORK/key" >"$WORK/key.pub"
"${SEAL[@]}" -sync -in "$IN" -out "$WORK/sealed"
expect_enc aes-128-ecb
ENCRYPTED=$WANTED WANTED=$(file-digest "$IN")
repeat in_turns
rm "$WORK"/{key,key.pub,sealed}

make_input 1G
PLAIN=$(file-digest "$IN")
expect_enc aes-128-ecb
repeat replace_in_turns

make_input 512M
expect_enc aes-128-ecb
repeat two_cores_in_turns
print_table "Everyday commands" GB/s
