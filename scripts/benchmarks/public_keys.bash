# Public-key operations, beside `openssl speed` on every core. `gpucrypt speed` checks its own
# outputs, and gives medians of its own.

operations=(ed25519-{keygen,sign,verify} x25519 rsa{2048,3072,4096} rsa-public ed25519-add-{pair,public})

# In OpenSSL's machine-readable totals, F2 is RSA, F5 is key agreement and F6 is EdDSA.
add_openssl() {
    local name rate
    openssl speed -mr -seconds 1 -multi "$(nproc)" ed25519 ecdhx25519 rsa{2048,3072,4096} 2>/dev/null |
        awk -F: '$1 == "+F2" { print "rsa" $3, $4 / 1e3 }
                 $1 == "+F2" && $3 == 3072 { print "rsa-public", $5 / 1e3 }
                 $1 == "+F5" { print "x25519", $4 / 1e3 }
                 $1 == "+F6" { print "ed25519-sign", $5 / 1e3; print "ed25519-verify", $6 / 1e3 }' |
        while read -r name rate; do add_figure "$name" "OpenSSL, $(nproc) cores" "$rate"; done
}

add_backend() {
    local name device host
    gpucrypt speed -backend "$1" "${operations[@]}" | grep -v '^#' |
        while read -r name _ device _ host _; do
            [[ $device == - ]] || add_figure "$name" "$1, device" "$device"
            add_figure "$name" "$1, host" "$host"
        done
}

for backend in "${GPUS[@]}" cpu; do add_backend "$backend"; done
add_openssl
print_table "Public keys" "Thousands a second"
