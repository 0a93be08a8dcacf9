# Records, and a chained mode over many messages. The programs check their own outputs.

repeat record-costs | while read -r name ours theirs; do
    add_figure "$name" "In a batch" "$ours"
    add_figure "$name" "libcrypto, directly" "$theirs"
done
print_table "A record of 256 bytes on one core" ns

for backend in cpu "${GPUS[@]}"; do
    gpucrypt speed -backend "$backend" {chacha20-poly,aes-128-gcm,aes-256-gcm}-{seal,open} aes-256-cbc-batch |
        grep -v '^#' | while read -r name _ device _ pageable; do
        [[ $device == - ]] || add_figure "$name" "$backend, device" "$device"
        add_figure "$name" "$backend, pageable" "$pageable"
    done
done
print_table "Records of 1 KiB and messages of 4 KiB, each under its own key" GB/s
