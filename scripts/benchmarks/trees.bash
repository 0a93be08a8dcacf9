# Trees of 4 KiB files in 200 directories, as whole processes with `auto`, beside `cp -r`. Each tree
# is decrypted again and compared in full, and openssl or age opens some of its files.
#
# PROBES may name a folder with create_limits and pbkdf2_limits, programs that print what the file
# system and the GPU can do with nothing else to do.

RAW=(-aes-256-cbc -K "$(printf %064d 1)" -iv "$(printf %032d 2)")
PBKDF2=(-aes-256-cbc -pbkdf2 -k password)
cd "$WORK" || exit

# check_trees SUFFIX PEER...: the peer decrypts its standard input.
check_trees() {
    local directory
    diff -rq tree back/tree >&2
    for directory in 0 $((RANDOM % DIRECTORIES)) $((DIRECTORIES - 1)); do
        "${@:2}" <"there/tree/$directory/0000$1" | cmp - "tree/$directory/0000" >&2
    done
    rm -rf there back
}

# time_enc ROW BACKEND FLAG...
time_enc() {
    local enc=(gpucrypt enc "${@:3}" -backend "$2")
    count_files "$1, $FILES files" Encrypt "${enc[@]}" -outdir there tree
    (cd there && count_files "$1, $FILES files" Decrypt "${enc[@]}" -d -outdir ../back tree)
    check_trees .enc openssl enc -d "${@:3}"
}

# time_seal BACKEND
time_seal() {
    local row="seal and open, X25519, $1, $FILES files"
    count_files "$row" Encrypt gpucrypt seal -r "$RECIPIENT" -backend "$1" -outdir there tree
    (cd there && count_files "$row" Decrypt gpucrypt open -i ../identity -backend "$1" -outdir ../back tree)
    check_trees .age age -d -i identity
}

time_peers() {
    count_files "cp -r, $FILES files" Encrypt cp -r tree there
    rm -rf there
    [[ -x ${PROBES:-}/create_limits ]] || return 0
    mkdir there
    add_figure "create_limits, $FILES files" Encrypt \
        "$(cd there && "$PROBES/create_limits" t "$(nproc)" "$FILES" | awk '{ print $(NF - 1) }')"
    rm -rf there
}

# A key and an IV of AES-256 are two chains.
time_kernel_probe() {
    local rates
    [[ -x ${PROBES:-}/pbkdf2_limits ]] || return 0
    rates=$("$PROBES/pbkdf2_limits")
    add_figure "pbkdf2_limits, as keys of -pbkdf2" Encrypt \
        "$(awk 'END { print $(NF - 2) * 1e9 / 2 / 10000 }' <<<"$rates")"
    add_figure "pbkdf2_limits, as 8448 keys of -iter 600000" Encrypt \
        "$(awk '$1 == 16896 { print $(NF - 2) * 1e9 / 2 / 600000 }' <<<"$rates")"
}

on_cpu() {
    time_peers
    time_enc "raw key" auto "${RAW[@]}"
    time_seal cpu
    time_enc "-pbkdf2, cpu" cpu "${PBKDF2[@]}"
}

with_gpu() {
    time_enc "-pbkdf2, auto" auto "${PBKDF2[@]}"
    time_enc "-pbkdf2, ${GPUS[0]}" "${GPUS[0]}" "${PBKDF2[@]}"
}

gpucrypt keygen -out identity 2>/dev/null >&2
RECIPIENT=$(gpucrypt keygen -y -in identity)
make_tree 40000
repeat on_cpu
if ((${#GPUS[@]} > 0)); then
    make_tree 200000
    repeat with_gpu
    make_tree 10000
    repeat time_enc "-iter 600000, auto" auto "${PBKDF2[@]}" -iter 600000
    repeat time_kernel_probe
fi
rm -rf tree identity
print_table "Small files" "Files a second"
