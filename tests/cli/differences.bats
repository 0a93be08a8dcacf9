#!/usr/bin/env bats
# One test for each difference from `openssl enc` that docs/openssl.md lists, where passwords.bats,
# hints.bats and enc.bats do not have it.
load helpers

CBC=(-aes-128-cbc -K "$KEY128" -iv "$IV")
PW=(-aes-128-cbc -pbkdf2 -k pw)
SALT=0102030405060708

@test "the output may not be the input" {
    echo precious >f
    fails_with 'the input' gpucrypt enc "${CBC[@]}" -in f -out ./f
    # shellcheck disable=SC2094
    fails_with 'the input' gpucrypt enc "${CBC[@]}" -out f <f
    [ "$(<f)" = precious ]
}

@test "a failed run, and -P, leave the output as it was" {
    echo precious >out
    sample 100 | openssl enc "${PW[@]}" -S $SALT >sealed
    fails_with 'bad decrypt' gpucrypt enc -d "${PW[@]}" -S $SALT -k wrong -out out < <(cat sealed)
    fails_with 'bad magic number' gpucrypt enc -d "${PW[@]}" -in sealed -out out
    gpucrypt enc "${PW[@]}" -P -in sealed -out out
    [ "$(<out)" = precious ]
}

@test "a read error is not the end of the input" {
    fails_with 'Is a directory' gpucrypt enc "${CBC[@]}" -in . -out out
    [ ! -e out ]
}

@test "a full disk is an error, with -a too" {
    sample 10000 >plain
    fails_with 'No space left' gpucrypt enc "${CBC[@]}" -a -in plain -out /dev/full
}

@test "a password or key with no cipher is refused when encrypting, and warned of when decrypting" {
    echo hello >plain
    fails_with 'no cipher' gpucrypt enc -k pw -in plain
    fails_with 'no cipher' gpucrypt base64 -K "$KEY128" -in plain
    [ "$(gpucrypt enc -none -k pw -in plain 2>&1)" = hello ]
    [ "$(gpucrypt enc -d -k pw -in plain 2>log)" = hello ]
    grep 'warning: no cipher' log
    gpucrypt enc "${CBC[@]}" -none -in plain | cmp - <(openssl enc "${CBC[@]}" -in plain)
}

@test "-bufsize never changes the output, even at 0" {
    sample 5000 >plain
    for size in 0 1 17 1k 1M; do
        gpucrypt enc "${CBC[@]}" -a -bufsize $size -in plain |
            cmp - <(openssl enc "${CBC[@]}" -a -in plain)
    done
}

@test "base64 is read in any layout, with or without -A" {
    sample 2000 >plain
    openssl enc "${PW[@]}" -a -in plain -out lines
    tr -d '\n' <lines >long
    tr -d '=' <lines >unpadded
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' lines; } >windows
    { echo 'Here it is, as promised:' && cat lines && printf -- '-- \nAnn\n'; } >mail
    for file in lines long unpadded windows mail; do
        gpucrypt enc -d "${PW[@]}" -a -in $file | cmp - plain
        gpucrypt enc -d "${PW[@]}" -a -A -in $file | cmp - plain
    done
}

@test "damaged base64 is an error with its offset" {
    sample 2000 | openssl base64 | sed '20s/./!/7' >damaged
    fails_with $((19 * 65 + 6)) gpucrypt base64 -d -in damaged -out out
    [ ! -e out ]
}

@test "-S writes a header only with -header, and reads one if it is there" {
    sample 100 >plain
    openssl enc "${PW[@]}" -S $SALT -in plain -out new
    { printf 'Salted__\1\2\3\4\5\6\7\10' && cat new; } >old
    gpucrypt enc "${PW[@]}" -S $SALT -in plain | cmp - new
    gpucrypt enc "${PW[@]}" -S $SALT -header -in plain | cmp - old
    gpucrypt enc -d "${PW[@]}" -S $SALT -in new 2>&1 | cmp - plain
    gpucrypt enc -d "${PW[@]}" -S $SALT -in old 2>&1 | cmp - plain
    gpucrypt enc -d "${PW[@]}" -S ffffffffffffffff -in old 2>log | cmp - plain
    grep 'differs from -S' log
}

@test "-K on a salted file gives openssl's bytes, with a warning" {
    sample 100 | openssl enc "${PW[@]}" >sealed
    flags=(-d -aes-128-ctr -K "$KEY128" -iv "$IV" -in sealed)
    gpucrypt enc "${flags[@]}" 2>log | cmp - <(openssl enc "${flags[@]}")
    grep 'warning: sealed: it starts with Salted__' log
}

@test "-kfile takes a password of one byte" {
    echo q >pw
    [ "$(gpucrypt aes128 -kfile pw -nosalt -P)" = "$(openssl aes128 -k q -nosalt -P)" ]
}

@test "an empty -K is refused when encrypting, but still decrypts" {
    echo hello >plain
    fails_with '-K is empty' gpucrypt enc -aes-128-ecb -K '' -in plain
    [ "$(openssl enc -aes-128-ecb -K '' -in plain | gpucrypt enc -d -aes-128-ecb -K '')" = hello ]
}

@test "-p and -v stay out of a binary stream with a header" {
    echo hello | gpucrypt enc "${PW[@]}" -p -v >sealed 2>log
    [ "$(openssl enc -d "${PW[@]}" -in sealed)" = hello ]
    grep '^key=' log
    echo hello | gpucrypt enc "${PW[@]}" -p -out sealed | grep '^key='
}

@test "-P prints no salt when there is none" {
    [ "$(gpucrypt enc "${CBC[@]}" -P </dev/null)" = "key=${KEY128^^}"$'\n'"iv =${IV^^}" ]
}

@test "the warning about the old derivation appears only under -v" {
    gpucrypt aes128 -k pw -out sealed </dev/null 2>log
    [ ! -s log ]
    gpucrypt aes128 -k pw -v -out sealed </dev/null 2>log
    grep 'deprecated key derivation' log
}

@test "old ciphers need no provider, and the flags that choose one are ignored" {
    sample 100 >plain
    openssl enc -provider legacy -provider default -bf-cbc -pbkdf2 -k pw -in plain -out sealed
    gpucrypt enc -d -bf-cbc -pbkdf2 -k pw -in sealed | cmp - plain
    gpucrypt enc -d -bf-cbc -pbkdf2 -k pw -in sealed -provider no -provider-path no -provparam a=b \
        -propquery no -engine no -rand missing 2>&1 | cmp - plain
}

@test "key objects and CTS are refused by name" {
    for flag in -skeyopt -skeymgmt -skeyuri -storepass; do
        fails_with "$flag is not supported" gpucrypt enc -aes128 $flag x
    done
    fails_with CTS gpucrypt enc -aes-128-cbc-cts -k pw
}

@test "key wrap takes its input whole, from a pipe too" {
    sample 10000 >plain
    gpucrypt enc -id-aes256-wrap -K "$KEY256" < <(cat plain) >wrapped
    [ "$(wc -c <wrapped)" -eq 10008 ]
    gpucrypt enc -d -id-aes256-wrap -K "$KEY256" -in wrapped | cmp - plain
}

@test "the longest input that key wrap takes can be unwrapped" {
    sample 1048576 >plain
    for pipeline in sequential queue mmap; do
        flags=(-id-aes256-wrap -K "$KEY256" -pipeline "$pipeline")
        gpucrypt enc "${flags[@]}" -in plain -out wrapped
        gpucrypt enc -d "${flags[@]}" -in wrapped -out unwrapped
        cmp unwrapped plain
        fails_with 'at most 1048576 bytes' gpucrypt enc "${flags[@]}" -in wrapped -out twice
    done
}

@test "a cut zlib stream is an error" {
    sample 5000 | gpucrypt enc -z | head -c 4000 >part
    fails_with zlib gpucrypt enc -d -z -in part -out out
    [ ! -e out ]
}
