#!/usr/bin/env bats
# What 1.0.0 wrote and offered still works. Its keys were made for these tests, and protect nothing.
load helpers

RELEASE=$ROOT/tests/releases/1.0.0

@test "the files of 1.0.0 decrypt" {
    cd "$RELEASE"
    count=0
    while IFS=$'\t' read -r file arguments; do
        echo "$file"
        read -ra words <<<"$arguments"
        gpucrypt "${words[@]}" -in "$file" </dev/null | cmp - plain
        count=$((count + 1))
    done <cases.tsv
    ((count == 39))
    gpucrypt open -i keys/x25519 -in sealed/two-chunks.age | cmp - <(seq 13000)
}

@test "a seed gives the bytes that it gave in 1.0.0" {
    prints 501bd8be2f41e57bf62ec8903182731c05fb93253d04e04363729868f6de1ae7 gpucrypt rand -seed 01 -hex 32
}

@test "the commands and flags of 1.0.0 are accepted" {
    # -help is reached only if all before it has been parsed.
    fails_with 'unknown flag' gpucrypt enc -no-such-flag -help
    while read -ra words; do
        echo "${words[*]}"
        gpucrypt "${words[@]}" -help </dev/null 2>&1 | grep "^Usage: gpucrypt ${words[0]}"
    done <"$RELEASE/flags"
    for command in devices version help 'base64 -help' 'aes-256-cbc -help'; do
        # shellcheck disable=SC2086 # two have a flag
        gpucrypt $command
    done
}

@test "a program built against the header of 1.0.0 runs with this library" {
    cc -Wall -Werror -o program "$RELEASE/program.c" "$BUILD/libgpucrypt.so.1"
    # A program that was linked then asks for the same file name and symbol version.
    readelf -d program | grep -F '[libgpucrypt.so.1]'
    nm -D program | grep -c ' gpucrypt_.*@GPUCRYPT_1$' | grep -x 11

    wanted=$(head -c 32 /dev/zero |
        openssl enc -aes-128-cbc -nopad -K "01$(printf %030d 0)" -iv "02$(printf %030d 0)" |
        od -An -v -tx1 | tr -d ' \n')
    LD_LIBRARY_PATH=$BUILD prints "$wanted" ./program
}
