#!/usr/bin/env bats
load helpers

# shellcheck disable=SC2016 # the backquotes are Markdown's
@test "the README's examples work as written" {
    mkdir photos
    sample 2000000 >photos/cat.jpg
    echo secret >password
    echo hello | openssl enc -aes-256-cbc -md md5 -k secret -out old.enc

    sed -n '/^```sh$/,/^```$/p' "$ROOT/README.md" | grep -v '^```' >examples
    bash -e -o pipefail examples >listing

    grep -qx photos/cat.jpg listing
    [ "$(cat old.txt)" = hello ]
    openssl enc -d -aes-256-cbc -pbkdf2 -k secret -in safe/photos/cat.jpg.enc | cmp - photos/cat.jpg
    tar -xOf photos.tar | cmp - photos/cat.jpg
    cmp restored/photos/cat.jpg photos/cat.jpg
}
