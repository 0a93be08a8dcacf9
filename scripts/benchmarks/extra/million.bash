# Whether the time for a tree is linear in its files, and its memory under 512 MiB, up to a million.
# The files are empty, a thousand to a directory. $TMPDIR needs three million inodes.

FLAGS=(-aes-256-cbc -pbkdf2 -iter 100 -k password)
cd "$WORK" || exit

# time_tree COLUMN FLAG...
time_tree() {
    local seconds memory
    command time -f '%e %M' -o usage gpucrypt enc "${FLAGS[@]}" "${@:2}"
    read -r seconds memory <usage
    ((memory < 512 * 1024)) || { echo "$0: $FILES files took $memory KiB" >&2 && exit 1; }
    add_figure "$FILES" "$1, µs a file" "$(awk "BEGIN { print $seconds * 1e6 / $FILES }")"
    add_figure "$FILES" "$1, MiB" $((memory / 1024))
}

there_and_back() {
    time_tree Encrypt -outdir there tree
    time_tree Decrypt -d -outdir back there
    (($(find back -type f -empty | wc -l) == FILES))
    openssl enc -d "${FLAGS[@]}" -in there/tree/0/999.enc | cmp - /dev/null
    rm -rf there back
}

FILES=0
for count in 250000 1000000; do
    for (( ; FILES < count / ${SHRINK:-1}; FILES += 1000)); do
        mkdir -p tree/$FILES
        touch tree/$FILES/{0..999}
    done
    repeat there_and_back
done
rm -rf tree usage
print_table "A million files" Files
