#!/usr/bin/env bats
# OpenSSL's fips=yes policy. With no FIPS provider loaded, it leaves libcrypto no algorithm at all.
load helpers

use_fips_policy() {
    printf '%s\n' 'openssl_conf = init' '[init]' 'alg_section = algorithms' \
        '[algorithms]' 'default_properties = fips=yes' >fips.cnf
    export OPENSSL_CONF=$PWD/fips.cnf
}

@test "under fips=yes, enc refuses what openssl enc refuses, and runs no cipher of its own" {
    echo hello >plain
    use_fips_policy
    while read -ra flags; do
        echo "${flags[*]}"
        run ! openssl enc "${flags[@]}" -in plain -out theirs
        fails_with 'provide' gpucrypt enc "${flags[@]}" -in plain -out ours
        [ ! -e ours ]
    done <<END
-rc4 -K $KEY128
-rc4 -k pw -md md5
-bf-cbc -k pw
-des-ede3-cbc -k pw -pbkdf2
-camellia-128-ctr -K $KEY128 -iv $IV
-serpent-128-ecb -K $KEY128
-aes-128-ecb -K $KEY128
END
    fails_with 'leave out -backend' gpucrypt enc -camellia-128-ecb -K "$KEY128" -backend opencl -in plain
    prints aGVsbG8K gpucrypt base64 -in plain
}
