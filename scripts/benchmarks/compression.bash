# The GPU's zstd beside libzstd, in memory and behind `seal -z -level 1`. The data is a tar of the
# folders in $TREE, or else of the machine's headers and Python packages, repeated to 8 GB.
# shellcheck disable=SC2034 # bench-timing.bash reads WANTED

# shellcheck disable=SC2206 # a list of words and patterns
tree=(${TREE:-/usr/include /usr/lib/python3*})
tar=$WORK/tar key=$WORK/key
tar -c -f "$tar" -C / "${tree[@]#/}"
gpucrypt keygen -out "$key" >"$key.pub"

zstd-rates "$tar" 3 1 "${GPUS[@]}" | while read -r way rate ratio; do
    row="$way, in device memory"
    [[ $way != [0-9]* ]] || row="libzstd, level $way, on $(nproc) cores"
    add_figure "$row" GB/s "$rate"
    add_figure "$row" "Size, in thousandths" "$(awk "BEGIN { print 1000 / $ratio }")"
done
print_table "Compressing $(stat -c %s "$tar" | numfmt --to=si --suffix=B) in memory" Compressor

opens() {
    gpucrypt open -z -backend cpu -i "$key" -in "$OUT" -out "$WORK/opened"
    [[ $(file-digest "$WORK/opened") == "$WANTED" ]] && rm "$WORK/opened"
}

# seal_on CORES
seal_on() {
    local backend
    for backend in cpu "${GPUS[@]:0:1}"; do
        CHECK=opens measure "$backend" "$1 cores" taskset -c "0-$(($1 - 1))" \
            gpucrypt seal -z -level 1 -backend "$backend" -R "$key.pub" -in "$IN" -out "$OUT"
    done
}

size=$(bytes 8000000000)
: >"$IN"
while (($(stat -c %s "$IN") < size)); do cat "$tar" >>"$IN"; done
truncate -s "$size" "$IN"
WANTED=$(file-digest "$IN")
(($(nproc) <= 4)) || repeat seal_on 4
repeat seal_on "$(nproc)"
rm "$tar" "$key" "$key.pub" "$IN" "$OUT"
print_table "\`seal -z -level 1\` of $(numfmt --to=si --suffix=B "$size")" GB/s
