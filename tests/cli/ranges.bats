#!/usr/bin/env bats
load helpers

# slice OFFSET LENGTH: that part of `plain`.
slice() {
    dd if=plain iflag=skip_bytes,count_bytes skip="$1" count="$2" bs=64K status=none
}

# ranges_match FLAG...: for what openssl made of `plain` with these flags.
ranges_match() {
    local range flags=("$@" -iter 1 -k pw)
    openssl enc "${flags[@]}" -in plain -out sealed
    for range in 0:0 0:1 15:2 16:16 63:130 1000:2500 4991:5 4992:100 4999:1 5000:1 9000:10; do
        echo "$* $range"
        slice "${range%:*}" "${range#*:}" >want
        gpucrypt enc -d "${flags[@]}" -offset "${range%:*}" -length "${range#*:}" -bufsize 1k \
            -in sealed -out got
        cmp got want
        gpucrypt enc -d "${flags[@]}" -offset "${range%:*}" -length "${range#*:}" \
            < <(cat sealed) >got
        cmp got want
    done
}

@test "a range is that part of the plaintext, in the modes that seek" {
    sample 5000 >plain
    for cipher in aes-128-{ecb,cbc,cfb,cfb8,ctr} camellia-256-cbc chacha20 des3; do
        ranges_match "-$cipher"
    done
}

@test "and where all before it must be read" {
    sample 5000 >plain
    ranges_match -aes-128-ofb
    ranges_match -aes-128-cbc -a
}

@test "a range checks the padding, also where it cannot seek" {
    sample 200000 >plain
    echo old >out
    openssl enc -aes-128-cbc -K "$KEY128" -iv "$IV" -in plain -out sealed
    base64 sealed >text
    wrong=(gpucrypt enc -d -aes-128-cbc -K "$IV" -iv "$IV" -length 16 -out out)
    fails_with 'bad decrypt' "${wrong[@]}" -in sealed
    fails_with 'bad decrypt' "${wrong[@]}" -a -in text
    fails_with 'bad decrypt' "${wrong[@]}" < <(cat sealed)
    [ "$(<out)" = old ]
}

@test "with no padding to check, a pipe is read no further than the range" {
    for flags in -aes-128-ctr '-aes-128-cbc -nopad'; do
        # shellcheck disable=SC2086
        timeout 60 gpucrypt enc -d $flags -K "$KEY128" -iv "$IV" -offset 1K -length 5 < <(yes) >got
        [ "$(wc -c <got)" -eq 5 ]
    done
}

@test "either flag works alone, and sizes take suffixes and leading zeros" {
    sample 3000000 >plain
    flags=(-aes-128-cbc -K "$KEY128" -iv "$IV")
    openssl enc "${flags[@]}" -in plain -out sealed
    gpucrypt enc -d "${flags[@]}" -in sealed -offset 2M | cmp - <(slice 2M 1M)
    gpucrypt enc -d "${flags[@]}" -in sealed -length 3K | cmp - <(slice 0 3K)
    gpucrypt enc -d "${flags[@]}" -in sealed -offset 010 -length 1T | cmp - <(slice 10 3M)
    gpucrypt enc -d "${flags[@]}" -in sealed -offset 1G | cmp - /dev/null
}

@test "a range of a huge file reads only what it needs" {
    truncate -s 1T sparse
    gpucrypt enc -d -aes-128-ctr -K "$KEY128" -iv 00000000000000000000000000000000 -in sparse \
        -offset 512G -length 1M -v >got 2>log
    head -c 1M /dev/zero |
        openssl enc -aes-128-ctr -K "$KEY128" -iv "$(printf %032x $((1 << 35)))" | cmp - got
    grep '^bytes read *: *1048576$' log
}

@test "a range needs -d" {
    fails_with 'only with -d' gpucrypt enc -aes-128-ecb -K "$KEY128" -offset 16 </dev/null
}
