# pack and unpack beside `tar | zstd | age`, on real files: the folders in $TREE, or else the
# machine's headers and Python packages. It needs age and zstd.
# shellcheck disable=SC2034 # bench-timing.bash reads WANTED

# shellcheck disable=SC2206 # a list of words and patterns
tree=(${TREE:-/usr/include /usr/lib/python3*})
tree=("${tree[@]#/}")
key=$WORK/key
gpucrypt keygen -out "$key" >"$key.pub"
cd / || exit

# clock ROW COLUMN COMMAND...: the figure is its time, in milliseconds.
clock() {
    local start=$EPOCHREALTIME
    "${@:3}"
    add_figure "$1" "$2" "$(awk "BEGIN { print ($EPOCHREALTIME - $start) * 1000 }")"
}

peer_packs() {
    tar -c "${tree[@]}" | zstd -q -T"$(nproc)" -3 | age -R "$key.pub" -o "$1"
}

# peer_reads ARCHIVE TAR_ARGUMENT...
peer_reads() {
    age -d -i "$key" "$1" | zstd -dq | tar "${@:2}"
}

# Each run gets a new folder, since ext4 is slow to reuse inodes that it has just freed.
new_folder() {
    folder=$(mktemp -d -p "$WORK" restored.XXXXXX)
}

pack_in_turns() {
    rm -f "$WORK"/{ours,theirs}
    clock Pack gpucrypt gpucrypt pack -R "$key.pub" -out "$WORK/ours" "${tree[@]}"
    clock Pack Peer peer_packs "$WORK/theirs"
}

unpack_in_turns() {
    new_folder
    clock Unpack Peer peer_reads "$WORK/theirs" -x -C "$folder"
    new_folder
    clock Unpack gpucrypt gpucrypt unpack -i "$key" -in "$WORK/ours" -outdir "$folder"
}

# pick_one ARCHIVE SUFFIX_OF_ROWS
pick_one() {
    new_folder
    clock "List$2" gpucrypt gpucrypt unpack -i "$key" -in "$1" -list >"$OUT"
    grep -qxF "$member" "$OUT"
    clock "Restore one file$2" gpucrypt gpucrypt unpack -i "$key" -in "$1" -outdir "$folder" "$member"
    cmp "$folder/$member" "$member"
}

member=$(find "${tree[@]}" -type f -size -64k | tail -n 1)
tar -c "${tree[@]}" | wc -c >"$WORK/size" # which also fills the cache
repeat pack_in_turns
repeat unpack_in_turns
peer_reads "$WORK/ours" -d
peer_reads "$WORK/ours" -d -C "$folder"
repeat pick_one "$WORK/ours" ""
clock List Peer peer_reads "$WORK/theirs" -t >"$OUT"
clock "Restore one file" Peer peer_reads "$WORK/theirs" -xO "$member" >"$OUT"
for name in gpucrypt:ours Peer:theirs; do
    add_figure "Size, in MB" "${name%:*}" "$(($(stat -c %s "$WORK/${name#*:}") / 1000))e-3"
done

make_input $((9 * $(stat -c %s "$WORK/ours")))
gpucrypt pack -R "$key.pub" -out "$WORK/larger" "$IN" "${tree[@]}"
repeat pick_one "$WORK/larger" ", with $SIZE_NAME more in the archive"
members=$(gpucrypt unpack -i "$key" -in "$WORK/ours" -list | wc -l)
rm -rf "$WORK"/{larger,ours,theirs,restored.*}
print_table "Backups of $members files, $(numfmt --to=si --suffix=B <"$WORK/size")" Milliseconds

opens() {
    gpucrypt open "$@" -i "$key" -in "$OUT" -out "$WORK/opened"
    [[ $(file-digest "$WORK/opened") == "$WANTED" ]] && rm "$WORK/opened"
}

seal_in_turns() {
    CHECK=opens measure seal gpucrypt gpucrypt seal -R "$key.pub" -in "$IN" -out "$OUT"
    CHECK='opens -z' measure 'seal -z' gpucrypt gpucrypt seal -z -R "$key.pub" -in "$IN" -out "$OUT"
}

make_input 2G
WANTED=$(file-digest "$IN")
repeat seal_in_turns
rm "$key" "$key.pub" "$WORK/size"
print_table "Data that does not compress" GB/s
