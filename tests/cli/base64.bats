#!/usr/bin/env bats
load helpers

# decodes_to WANTED FILE: with -A and without.
decodes_to() {
    gpucrypt base64 -d -in "$2" -out got
    cmp got "$1"
    gpucrypt base64 -d -A <"$2" >got
    cmp got "$1"
}

@test "base64 writes what openssl writes, wrapped or on one line" {
    for size in 0 1 2 3 47 48 49 96 5000001; do
        sample "$size" >plain
        for flags in -a -A; do
            openssl base64 "$flags" -in plain -out wanted
            gpucrypt base64 "$flags" -in plain -out got
            cmp got wanted
            decodes_to plain wanted
        done
    done
}

@test "every pipeline that takes base64 gives the same text around a cipher" {
    sample 3000001 >plain
    cipher=(-aes-128-cbc -K "$KEY128" -iv "$IV" -a)
    openssl enc "${cipher[@]}" -in plain -out wanted
    for pipeline in sequential queue; do
        gpucrypt enc "${cipher[@]}" -pipeline "$pipeline" -in plain | cmp - wanted
        gpucrypt enc "${cipher[@]}" -pipeline "$pipeline" -d -in wanted | cmp - plain
    done
}

@test "coreutils' base64 is read at any width" {
    sample 200000 >plain
    for width in 0 1 7 76 1024 5000; do
        base64 -w "$width" plain >text
        decodes_to plain text
    done
}

@test "a file saved on Windows is read" {
    sample 1000 >plain
    printf '\xef\xbb\xbf' >text
    base64 plain | sed 's/$/\r/' >>text
    decodes_to plain text
}

@test "a mail is read: headers, a greeting, lost padding and a signature" {
    sample 1000 >plain
    {
        printf 'From: ann@example.org\nSubject: the key\n\nHi Bob,\n\nhere it is\n\n'
        base64 plain | tr -d =
        printf '\n-- \nAnn\n'
    } >text
    decodes_to plain text
}

@test "the lines that -p prints above the base64 are skipped, as by openssl" {
    sample 100 >plain
    for cipher in -aes-256-cbc -aes-256-ecb; do
        for writer in openssl gpucrypt; do
            $writer enc $cipher -pbkdf2 -k pw -a -p -in plain >text
            openssl enc -d $cipher -pbkdf2 -k pw -a -in text | cmp - plain
            gpucrypt enc -d $cipher -pbkdf2 -k pw -a -in text | cmp - plain
        done
    done
}

@test "UTF-16 is named, and the suggested iconv repairs it" {
    sample 100 >plain
    base64 plain | iconv -f UTF-8 -t UTF-16 >text
    fails_with 'iconv -f UTF-16 -t UTF-8' gpucrypt base64 -d -in text -out got
    iconv -f UTF-16 -t UTF-8 <text | gpucrypt base64 -d | cmp - plain
}

@test "damage is reported with its offset, and an existing output is kept" {
    echo precious >out
    sample 3000000 | base64 >good
    for offset in 0 10 76 2000000; do
        cp good text
        printf '*' | dd of=text bs=1 seek="$offset" conv=notrunc status=none
        fails_with "text: bad base64 at offset $offset:" gpucrypt base64 -d -in text -out out
        [ "$(cat out)" = precious ]
    done
}

@test "text that holds no base64 is an error" {
    echo 'nothing to see here' >text
    fails_with 'no line is base64' gpucrypt base64 -d -in text -out out
    [ ! -e out ]
}

@test "-z compresses the base64 text, and a cut stream is an error" {
    sample 100000 >plain
    gpucrypt enc -a -z -in plain -out packed
    [ "$(head -c 2 packed | od -An -tx1)" = ' 78 9c' ]
    gpucrypt enc -d -z -in packed | cmp - <(openssl base64 -in plain)
    gpucrypt enc -d -a -z -in packed | cmp - plain

    truncate -s -1 packed
    fails_with 'cut short' gpucrypt enc -d -a -z -in packed -out out
    [ ! -e out ]
}
