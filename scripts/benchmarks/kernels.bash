# With no file in the way. `gpucrypt speed` checks its own outputs, and gives medians of its own.

size=$(bytes 512M)

# add_speeds PROGRAM BACKEND COLUMN_PREFIX [-bitsliced] CIPHER...
add_speeds() {
    local name device pinned pageable
    "$1" speed -backend "$2" -size "$size" "${@:4}" | grep -v '^#' |
        while read -r name _ device pinned pageable; do
            [[ $4 != -* ]] || name+=" $4"
            [[ $device == - ]] || add_figure "$name" "$3$2, device" "$device"
            [[ $2 == cpu ]] || add_figure "$name" "$3$2, pinned" "$pinned"
            add_figure "$name" "$3$2, pageable" "$pageable"
        done
}

# speeds_of PROGRAM BACKEND COLUMN_PREFIX
speeds_of() {
    add_speeds "$@" {aes-128,aes-256,camellia-128,twofish-128,serpent-128,des-ede3}-ecb chacha20 age
    add_speeds "$@" aes-{128,256}-ctr
    add_speeds "$@" -bitsliced aes-128-ctr
    [[ $1 != gpucrypt ]] || add_speeds "$@" aes-{128,256}-gcm
}

speeds_in_turns() {
    speeds_of gpucrypt "$1" ''
    speeds_of "$OLD" "$1" 'Old '
}

for backend in "${GPUS[@]:-cpu}"; do
    if [[ $OLD ]]; then repeat speeds_in_turns "$backend"; else speeds_of gpucrypt "$backend" ''; fi
done
for name in aes-{128,256}-{ctr,gcm}; do
    rate=$(openssl speed -mr -multi "$(nproc)" -seconds 1 -bytes 16384 -evp "$name" 2>/dev/null |
        awk -F: '/^\+F:/ { print $NF / 1e9; found = 1 } END { exit !found }')
    add_figure "$name" 'Peer: libcrypto on all cores, in cache' "$rate"
done
print_table Kernels "GB/s, $(size_name "$size")"
