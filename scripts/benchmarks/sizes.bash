# The size at which a GPU passes the CPU, and whether `auto` follows, for ciphers that keep the CPU busy.

backends_in_turns() {
    local backend
    for backend in cpu "${GPUS[@]:0:1}" auto; do
        measure_enc "$1, $backend" "$SIZE_NAME" -backend "$backend"
    done
}

for size in 1G 256M 64M 1M; do
    make_input $size
    for work in twofish-256-ctr "des-ede3-cbc -d"; do
        expect_enc "$work"
        repeat backends_in_turns "$work"
    done
done
print_table "When a GPU pays" GB/s
