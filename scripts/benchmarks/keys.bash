# Public-key work on trees of 4 KiB files, on all cores and with a GPU, as whole processes; and
# rekey beside seal on one large file. age opens some of the files, and ssh-keygen and sha256sum
# check the signed list.

cd "$WORK" || exit

# check_sealed DIRECTORY IDENTITY
check_sealed() {
    local name
    for name in 0/0000 $((RANDOM % DIRECTORIES))/0000 $((DIRECTORIES - 1))/0000; do
        age -d -i "$2" "$1/tree/$name.age" | cmp - "tree/$name" >&2
    done
}

# time_tree ROW COMMAND...: on the CPU and on the first GPU. $AFTER runs after each, and is not timed.
time_tree() {
    local backend start rate cpu_rate
    for backend in cpu "${GPUS[@]:0:1}"; do
        start=$EPOCHREALTIME
        gpucrypt "$2" -backend "$backend" "${@:3}"
        rate=$(awk "BEGIN { print $FILES / ($EPOCHREALTIME - $start) }")
        "${AFTER:-true}"
        add_figure "$1" "$backend" "$rate"
        if [[ $backend == cpu ]]; then
            cpu_rate=$rate
        else
            add_figure "$1" "$backend / cpu" "$(awk "BEGIN { print $rate / $cpu_rate }")"
        fi
    done
}

check_ten() {
    check_sealed for-ten key$((RANDOM % 10))
    rm -rf for-ten
}

check_rekeyed() {
    check_sealed for-one key0
}

check_list() {
    ssh-keygen -q -Y verify -f signers -I me -n file -s tree/SHA256SUMS.sig <tree/SHA256SUMS
    (cd tree && sha256sum --strict --quiet -c SHA256SUMS && rm SHA256SUMS{,.sig})
}

on_trees() {
    AFTER=check_ten time_tree "seal, ten X25519 recipients" seal -R ten.pub -outdir for-ten tree
    time_tree "open -check, RSA-3072" open -keys-on-gpu -i rsa -check for-rsa
    time_tree "open -check, X25519" open -keys-on-gpu -i key0 -check for-one
    AFTER=check_rekeyed time_tree "rekey -nosync, X25519" rekey -keys-on-gpu -nosync -i key0 -R key0.pub for-one
    AFTER=check_list time_tree "sign, as one list" sign -i ed25519 tree
}

opens() {
    gpucrypt open -i key0 -check "$OUT"
}

replaced_opens() {
    gpucrypt open -i key0 -check large.age
}

rekeyed_opens() {
    age -d -i key1 large.age | cmp - "$IN"
}

# rekey must also free the file that it replaces, so seal is timed with and without that.
on_large_file() {
    local seal=(gpucrypt seal -nosync -R key0.pub -in "$IN")
    CHECK=opens measure "seal -nosync, to a new file" "$SIZE_NAME" "${seal[@]}" -out "$OUT"
    mv "$OUT" large.age
    CHECK=replaced_opens measure "seal -nosync, replacing a file" "$SIZE_NAME" "${seal[@]}" -out large.age
    CHECK=rekeyed_opens measure "rekey -nosync" "$SIZE_NAME" gpucrypt rekey -nosync -i key0 -R key1.pub large.age
    rm large.age
}

for key in key{0..9}; do gpucrypt keygen -out "$key" 2>/dev/null >&2 && gpucrypt keygen -y -in "$key" >"$key.pub"; done
cat key?.pub >ten.pub
ssh-keygen -q -t rsa -b 3072 -N '' -f rsa
ssh-keygen -q -t ed25519 -N '' -f ed25519
echo "me $(<ed25519.pub)" >signers

make_tree $((${#GPUS[@]} > 0 ? 200000 : 10000))
gpucrypt seal -R rsa.pub -outdir for-rsa tree
gpucrypt seal -R key0.pub -outdir for-one tree
check_sealed for-rsa rsa
repeat on_trees
rm -rf tree for-rsa for-one
print_table "Public keys, $FILES small files" "Files a second"

make_input 2G
repeat on_large_file
rm -f key?{,.pub} ten.pub rsa{,.pub} ed25519{,.pub} signers
print_table "Changing a large file's key" "GB/s"
