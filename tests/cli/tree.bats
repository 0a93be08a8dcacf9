#!/usr/bin/env bats
# -outdir: files and trees, through enc, seal and open.
# shellcheck disable=SC2153 # FLAGS comes from tree.bash
load helpers
load promise
load age
load tree

@test "each output is a file of openssl with a salt of its own, and -d undoes it" {
    files t/a/f t/g t/.hidden 't/two words' t/-dash
    : >t/empty
    sample 3000000 >t/large
    run "${E[@]}" -outdir o t
    [[ $status -eq 0 && -z $output ]]
    has o t/{-dash,.hidden,a/f,empty,g,large,'two words'}.enc
    opens_to o/t/a/f.enc t/a/f
    openssl enc -d "${FLAGS[@]}" -in o/t/large.enc | cmp - t/large
    [ "$(find o -type f -exec od -An -tx1 -N 16 {} \; | sort -u | wc -l)" -eq 7 ]
    "${D[@]}" -outdir back o/t/
    diff -r t back/o/t
}

@test "every pipeline and back end, and base64" {
    files t/small
    for seed in 1 2 3; do sample $((seed * 400001)) "$seed" >"t/$seed"; done
    for backend in $(backends); do
        for how in '-pipeline '{sequential,queue,mmap} -a; do
            # shellcheck disable=SC2206
            enc=(gpucrypt enc -aes-128-ctr -k secret -backend "$backend" -threads 3 -bufsize 64K $how)
            rm -rf o back
            "${enc[@]}" -outdir o t
            "${enc[@]}" -d -outdir back o
            diff -r t back/o/t
        done
    done
}

@test "beside other files, only a larger one is mapped" {
    needs_tracing
    mkdir t
    for seed in 1 2 3 4; do sample 3000000 "$seed" >"t/$seed"; done
    unreserved=(inject calls fallocate:1+:EIO -- gpucrypt enc -aes-128-ctr -k secret -threads 4)
    "${unreserved[@]}" -outdir many t
    files tiny/{a,b,c}
    fails_with "1.enc" "${unreserved[@]}" -outdir lopsided t/1 tiny
    sample 5000000 >t/5
    fails_with "5.enc" "${unreserved[@]}" -outdir larger t
}

@test "modes, times and empty directories are kept, and read-only ones are resumed into" {
    files t/shut/deep/f t/shut/g t/script
    mkdir t/empty
    chmod 1777 t/empty
    chmod 400 t/shut/g
    chmod 751 t/script
    chmod 500 t/shut/deep t/shut
    find t -exec touch -d '2001-02-03 04:05:06.789' {} +
    prepare_user
    "${AS_USER[@]}" "${E[@]}" -suffix '' -outdir o t
    diff <(attributes t) <(attributes o/t)

    chmod u+w o/t/shut/deep
    rm o/t/shut/deep/f
    chmod u-w o/t/shut/deep
    cp o/t/shut/g kept
    "${AS_USER[@]}" "${E[@]}" -suffix '' -outdir o -skip-existing t
    diff <(attributes t) <(attributes o/t)
    opens_to o/t/shut/deep/f t/shut/deep/f
    cmp kept o/t/shut/g
}

@test "a resumed run warns of the outputs that it keeps and that cannot be right" {
    files t/changed t/emptied t/sound
    touch -d '1 hour ago' t/*
    "${E[@]}" -outdir o t
    [ -z "$("${E[@]}" -outdir o -skip-existing t 2>&1)" ]

    echo newer >t/changed
    : >o/t/emptied.enc
    run "${E[@]}" -outdir o -skip-existing t
    [[ $status -eq 0 && ${#lines[@]} -eq 2 ]]
    [[ $output == *'keeping o/t/changed.enc, though it is older than its input'* ]]
    [[ $output == *'keeping o/t/emptied.enc, though it is empty'* ]]
    opens_to o/t/changed.enc t/changed
}

@test "when most files have bad padding, the few that were written are called in doubt" {
    mkdir t
    for salt in $(seq 1001 1003) 1090; do
        echo text | gpucrypt enc -aes-256-cbc -k right -S "$salt$salt$salt$salt" -header \
            -out "t/$salt.enc"
    done
    fails_with '1 written, 0 skipped, 3 failed' gpucrypt enc -d -aes-256-cbc -k wrong -outdir o t
    [[ $output == *'may be garbage'* ]]

    echo text | gpucrypt enc -aes-256-cbc -k other -S 1001100110011001 -header -out t/1001.enc
    truncate -s 20 t/1002.enc
    fails_with '2 written, 0 skipped, 2 failed' gpucrypt enc -d -aes-256-cbc -k right -outdir o t
    [[ $output != *'may be garbage'* ]]
}

@test "repeated and overlapping paths are done once" {
    files t/a/f t/g
    find t >list
    run "${E[@]}" -v -outdir o -files-from list t/a ./t t/ t//g
    [[ $status -eq 0 && $output == *'2 written, 0 skipped, 0 failed'* ]]
    has o t/a/f.enc t/g.enc
}

@test "lists as people save them" {
    files a 'b c' d/e
    for list in 'a\nb c\nd' '\xef\xbb\xbfa\r\n\r\nb c\r\n \r\nd/\r\n' '\n\n./a\nb c\nd/e\n\n'; do
        rm -rf o
        printf %b "$list" | "${E[@]}" -outdir o -files-from -
        has o a.enc 'b c.enc' d/e.enc
    done
    files $'x\ny\r'
    printf 'x\ny\r\0a' >list
    "${E[@]}" -outdir nul -null-list -files-from list
    opens_to nul/$'x\ny\r.enc' $'x\ny\r'
    opens_to nul/a.enc a
    fails_with '"a ", which ends in a blank' "${E[@]}" -outdir none -files-from - <<<'a '
    fails_with 'lone CR' "${E[@]}" -outdir none -files-from - <<<$'a\rd\r'
    "${E[@]}" -outdir none -files-from /dev/null
    has none
}

@test "a list that is no list is refused before anything is written" {
    files a
    printf 'a\nb\0' >list
    fails_with 'list: line 2 holds a NUL; give -null-list' "${E[@]}" -outdir o -files-from list
    fails_with 'longer than a path' "${E[@]}" -outdir o -files-from <(yes | tr -d '\n') a
    fails_with missing "${E[@]}" -outdir o -files-from missing a
    has o
}

@test "the password is asked for once, and never taken from the list" {
    files t/{a,b,c}
    ask=(gpucrypt enc -aes-256-cbc -pbkdf2 -iter 10)
    run on-terminal expect=password: line=secret expect=password: line=secret -- \
        "${ask[@]}" -outdir o t
    [[ $output == *'[exit 0,'* ]]
    opens_to o/t/c.enc t/c

    printf 't/a\nt/a\nt/b\n' >list
    fails_with terminal setsid -w "${ask[@]}" -outdir p -files-from - <list
    printf 'secret\nt/a\n' | "${ask[@]}" -pass stdin -outdir p -files-from -
    has p t/a.enc
    opens_to p/t/a.enc t/a
}

@test "whatever could reuse a keystream is refused, when encrypting" {
    files f
    for flags in "-aes-128-ctr -K $KEY128 -iv $IV" "-aes-128-ofb -K $KEY128 -k p" "-rc4 -K $KEY128" \
        '-chacha20 -k p -nosalt' '-aes-128-cfb -k p -S 0011223344556677' \
        '-aes-128-ctr -k p -pbkdf2 -saltlen 1'; do
        # shellcheck disable=SC2086
        fails_with 'could reuse a keystream' gpucrypt enc $flags -outdir o f
    done
    [ ! -e o ]
    gpucrypt enc -aes-128-ctr -k p -iv "$IV" -outdir o f
    gpucrypt enc -aes-128-cbc -K "$KEY128" -iv "$IV" -outdir o f
    openssl enc -aes-128-ctr -K "$KEY128" -iv "$IV" -in f -out g.enc
    gpucrypt enc -d -aes-128-ctr -K "$KEY128" -iv "$IV" -outdir o g.enc
    cmp f o/g
}

@test "flags that make no sense are refused by name" {
    files f
    for flag in -in=f -out=g -offset=1 -length=1 -p -P -writerand=g; do
        fails_with "${flag%=*} does not go with -outdir" "${D[@]}" "$flag" -outdir o f
    done
    for flag in -suffix=x -files-from=f -null-list -skip-existing -update -follow -exclude=x; do
        fails_with "${flag%=*} needs -outdir" "${E[@]}" "$flag"
    done
    fails_with '-update does not go with decrypting' "${D[@]}" -update -outdir o f
    fails_with '-update does not go with -skip' "${E[@]}" -update -skip-existing -outdir o f
    fails_with 'needs a PATH' "${E[@]}" -outdir o
    fails_with 'needs -files-from' "${E[@]}" -outdir o -null-list f
    fails_with 'no slash' "${E[@]}" -outdir o -suffix /../x f
    fails_with -outdir gpucrypt open -check -outdir o f
    fails_with 'extra argument' gpucrypt seal f f
    fails_with 'cannot use "f"' "${E[@]}" -outdir f f
    fails_with 'cannot use ""' "${E[@]}" -outdir '' f
    has . f
}

@test "-v and -progress cover the whole run" {
    mkdir t
    for name in a b c; do sample 100000 >"t/$name"; done
    run "${E[@]}" -v -progress -outdir o t
    [[ $output == *'300.0 kB of 300.0 kB, 100%'* && $output == *'bytes read   :   300000'* ]]
    [[ $output == *'bytes written:   300096'* ]]
}

@test "seal and open, against age" {
    files t/a/f t/g
    sample 200000 >t/large
    new_key x25519
    run gpucrypt seal -R - -outdir o t <x25519.pub
    [[ $status -eq 0 && -z $output ]]
    has o t/{a/f,g,large}.age
    age -d -i x25519 o/t/large.age | cmp - t/large

    age -a -R x25519.pub -o o/t/g.age t/g
    gpucrypt open -i x25519 -outdir back o
    diff -r t back/o/t

    flip o/t/large.age 70000
    fails_with o/t/large.age gpucrypt open -i x25519 -outdir again o
    has again o/t/{a/f,g}
    fails_with 'both the list' gpucrypt open -i - -files-from - -outdir again <x25519
}

@test "with a passphrase, seal suggests a key, and open asks once or stops" {
    slow_under_sanitizers
    files t/{a,b}
    run gpucrypt seal -k secret -outdir o t
    [[ $status -eq 0 && $output == *keygen* ]]
    run on-terminal expect=passphrase: line=secret -- gpucrypt open -outdir back o
    [[ $output == *'[exit 0,'* ]]
    diff -r t back/o/t
    fails_with '1 failed, 1 not tried' setsid -w gpucrypt open -threads 1 -outdir none o
}

@test "the two commands that seal suggests for a passphrase work" {
    only_in_full
    files t/{a,b}
    run gpucrypt seal -k secret -outdir slow t
    IFS=\` read -r _ first _ <<<"$output"
    bash -o pipefail -c "$first -k secret"
    [[ $output == *'give -i key.age to seal'* ]]
    gpucrypt seal -i key.age -k secret -outdir o t
    gpucrypt open -i key.age -k secret -outdir back o
    diff -r t back/o/t
}

@test "-update redoes a file whose time differs or whose size does not fit, and no other" {
    new_key x25519
    for command in "${E[*]}" "gpucrypt enc -aes-128-ctr -k p" 'gpucrypt seal -R x25519.pub'; do
        rm -rf t o
        files t/{same,older,newer,grown,cut}
        for size in 0 16 65536 65537; do sample "$size" >"t/$size"; done
        touch -d '2020-01-01 00:00:00.5' t/*
        read -ra update <<<"$command -v -update -suffix .x -outdir o t"
        "${update[@]}"
        cp -a o before

        touch -d '2019-01-01' t/older
        touch -d '2020-01-01 00:00:00.500001' t/newer
        sample 100 >t/grown
        truncate -s -1 o/t/cut.x
        touch -r t/same t/grown o/t/cut.x
        files t/added
        run "${update[@]}"
        [[ $status -eq 0 && $output == *'5 written, 5 skipped'* ]]
        for name in same 0 16 65536 65537; do cmp {before,o}/t/$name.x; done
        run "${update[@]}"
        [[ $status -eq 0 && $output == *'0 written, 10 skipped'* ]]
        rm -r before
    done
}

@test "-update works beside the inputs, and with base64" {
    files t/{a,b}
    "${E[@]}" -a -update -outdir . t
    cp t/a.enc kept
    echo changed >t/b
    touch -d '1 hour ago' t/b
    "${E[@]}" -a -update -outdir . t
    has t a a.enc b b.enc
    cmp kept t/a.enc
    prints changed openssl enc -d -a "${FLAGS[@]}" -in t/b.enc
    fails_with 'would land on an input' "${E[@]}" -update -suffix '' -outdir . t/b
    [ "$(<t/b)" = changed ]
}

@test "open -check verifies trees, names each bad file, and writes nothing" {
    files t/{a,d/b,d/c}
    sample 200000 >t/large
    new_key x25519
    gpucrypt seal -R x25519.pub -outdir o t
    check=(gpucrypt open -check -i x25519)
    cp o/t/a.age unsuffixed
    prints '' "${check[@]}" o
    run "${check[@]}" -v o unsuffixed
    [[ $status -eq 0 && $output == *'5 verified, 0 skipped, 0 failed'* ]]

    flip o/t/large.age 70000
    truncate -s -1 o/t/d/b.age
    files o/README
    before=$(attributes o)
    fails_with '2 verified, 1 skipped, 3 failed' "${check[@]}" o missing
    for name in o/t/large.age o/t/d/b.age missing; do [[ $output == *"$name"* ]]; done
    [ "$(attributes o)" = "$before" ]

    "${check[@]}" -exclude large.age -exclude 'b.*' o
    echo o/t/a.age | "${check[@]}" -files-from -
    gpucrypt open -check -i - o/t/a.age o/t/d/c.age <x25519
    fails_with 'no file to check' "${check[@]}" t
    fails_with '-in does not go with' "${check[@]}" -in unsuffixed o
    fails_with '-skip-existing needs -outdir' "${check[@]}" -skip-existing o
}
