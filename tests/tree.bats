#!/usr/bin/env bats
# -outdir: files and trees, through enc, seal and open.
load helpers
load promise
load age

FLAGS=(-aes-256-cbc -pbkdf2 -iter 10 -k secret)
E=(gpucrypt enc "${FLAGS[@]}" -threads 4)
D=("${E[@]}" -d)

# files PATH...: makes each, with its own path as its text.
files() {
    for path; do
        mkdir -p -- "$(dirname -- "$path")"
        printf %s "$path" >"$path"
    done
}

# opens_to FILE TEXT: by openssl.
opens_to() {
    [ "$(openssl enc -d "${FLAGS[@]}" -in "$1")" = "$2" ]
}

# has DIRECTORY PATH...: these, in order, are all that it holds but directories.
has() {
    diff <(find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort) <(printf '%s\n' "${@:2}" | grep .)
}

attributes() {
    find "$1" -printf '%P %y %m %T@\n' | sort
}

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

@test "links and special files are skipped with a warning, and so is a missing suffix" {
    files t/f elsewhere/g
    ln -s ../elsewhere t/link
    mkfifo t/fifo
    run "${E[@]}" -outdir o t
    [[ $status -eq 0 && $output == *'skipping t/link: '* && $output == *'skipping t/fifo: '* ]]
    has o t/f.enc

    files o/t/stray
    run "${D[@]}" -outdir back o
    [[ $status -eq 0 && $output == *'skipping o/t/stray: it lacks the suffix' ]]
    has back o/t/f

    "${E[@]}" -outdir followed t/link/
    has followed t/link/g.enc
}

@test "a leading / or ../ is dropped, and any other .. is refused" {
    files a b c w/d/e
    cd w
    fails_with 'd/../../c: ".."' "${E[@]}" -outdir o ../a "$SCRATCH/b" d/../../c .//d/./e d/..
    has o a.enc d/e.enc "${SCRATCH#/}/b.enc"
}

@test "-d refuses a name of which only dots would be left" {
    files f
    "${E[@]}" -suffix .x -outdir t f
    for name in .enc ..enc ...enc ....enc; do cp t/f.x "t/$name"; done
    fails_with '1 written, 1 skipped, 3 failed' "${D[@]}" -outdir o t
    has o t/...
    "${D[@]}" -suffix .x -outdir back t/f.x
    cmp f back/t/f
}

@test "links below the directory are replaced, never followed or written through" {
    files t/d/f t/soft t/hard t/dangling t/fifo outside/soft outside/hard
    mkdir -p o/t
    ln -s ../../outside o/t/d
    ln -s ../../outside/soft o/t/soft.enc
    ln -s ../../outside/new o/t/dangling.enc
    ln outside/hard o/t/hard.enc
    mkfifo o/t/fifo.enc
    before=$(attributes outside)
    "${E[@]}" -outdir o t
    [ "$(attributes outside)" = "$before" ]
    for name in d/f soft hard dangling fifo; do opens_to "o/t/$name.enc" "t/$name"; done
    [ -z "$(find o -type l)" ]
}

@test "a file is not replaced by a directory, nor a directory by a file" {
    files t/d/f t/g t/h o/t/d o/t/g.enc/kept
    fails_with 't/d/f: cannot make a directory' "${E[@]}" -outdir o t
    [[ $output == *'o/t/g.enc'*'Is a directory'* ]]
    has o t/d t/g.enc/kept t/h.enc
}

@test "outputs are not read as inputs, with the directory inside a path" {
    files t/a/f t/z
    run "${E[@]}" -outdir t/o t
    [[ $status -eq 0 && -z $output ]]
    run "${E[@]}" -outdir t/o t
    [[ $status -eq 0 && $output == *'skipping t/o: it is the output directory' ]]
    has t a/f o/t/a/f.enc o/t/z.enc z
}

@test "beside the inputs: nothing is read twice, and a run is resumed" {
    mkdir t
    seq 300 | split -l 1 - t/
    (cd t && "${E[@]}" -outdir . .)
    [ "$(find t -type f | wc -l)" -eq 600 ]
    rm t/ab.enc
    "${E[@]}" -outdir . -skip-existing t
    [ "$(find t -type f | wc -l)" -eq 600 ]
    opens_to t/ab.enc 2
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

@test "an output never lands on an input" {
    files t/f t/f.enc t/g
    cp -a t before
    for resume in '' -skip-existing; do
        fails_with '0 written, 0 skipped, 3 failed' "${E[@]}" -suffix '' -outdir . $resume t
        diff -r t before
    done
    fails_with 't/f: its output ./t/f.enc would land on an input' "${E[@]}" -outdir . t
    has t f f.enc f.enc.enc g g.enc
    cmp t/f.enc before/f.enc

    echo newer >t/g
    fails_with 'would land on an input' "${D[@]}" -outdir . t/g.enc t/g
    [ "$(<t/g)" = newer ]
}

@test "hard links each get an output, and none is landed on" {
    files t/a t/c
    ln t/a t/b
    mkdir -p o/t
    ln t/a o/t/c.enc
    fails_with 't/c: its output o/t/c.enc would land on an input' "${E[@]}" -outdir o t
    opens_to o/t/a.enc t/a
    opens_to o/t/b.enc t/a
    [ "$(<o/t/c.enc)" = t/a ]
}

@test "a link on the way to an input is not replaced" {
    files real/f
    ln -s real link
    fails_with 'would replace a symbolic link' "${E[@]}" -outdir . link/f
    [ -L link ]
    has real f
}

@test "of two inputs with one output, the first is written" {
    files a w/a w/b w/b.enc/c
    cd w
    fails_with '../a: another output is named o/a.enc' "${E[@]}" -outdir o a ../a b b.enc/c
    [[ $output == *'b: its output o/b.enc would land on a directory'* ]]
    has o a.enc b.enc/c.enc
    opens_to o/a.enc w/a
}

@test "two names that the file system takes for one are not both written" {
    needs_mounts
    files t/a/f t/b/f
    mkdir -p o/t/{a,b}
    for round in new existing; do
        fails_with '1 written, 0 skipped, 1 failed' \
            with_mounts 'mount --bind o/t/a o/t/b; "$@"' "${E[@]}" -outdir o t
        echo "$round: $output"
    done
}

@test "an output whose name is taken during the run is refused" {
    needs_tracing
    files f
    fails_with 'o/f.enc: File exists' \
        inject log 'link:1:!echo other >o/f.enc' -- "${E[@]}" -outdir o f
    [ "$(<o/f.enc)" = other ]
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

@test "the list, password and key files are not replaced" {
    files a
    mkdir o
    echo a >o/a.enc
    fails_with 'same file as the list' "${E[@]}" -outdir o -files-from o/a.enc
    fails_with 'same file as the password' gpucrypt enc -aes-256-cbc -kfile o/a.enc -outdir o a
    [ "$(<o/a.enc)" = a ]
    new_key x25519 o/a
    fails_with 'same file as a recipients' gpucrypt seal -R o/a.pub -suffix .pub -outdir o a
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
    for flag in -suffix=x -files-from=f -null-list -skip-existing; do
        fails_with "${flag%=*} needs -outdir" "${E[@]}" "$flag"
    done
    fails_with 'needs a PATH' "${E[@]}" -outdir o
    fails_with 'needs -files-from' "${E[@]}" -outdir o -null-list f
    fails_with 'no slash' "${E[@]}" -outdir o -suffix /../x f
    fails_with -outdir gpucrypt open -check -outdir o f
    fails_with 'extra argument 2' gpucrypt seal f
    fails_with 'cannot use "f"' "${E[@]}" -outdir f f
    fails_with 'cannot use ""' "${E[@]}" -outdir '' f
    has . f
}

@test "each bad file is named, as text, and the rest go on" {
    long=$(printf %0255d 0)
    files t/good t/shut t/closed/f "t/$long"
    chmod 0 t/shut t/closed
    prepare_user
    fails_with '1 written, 0 skipped, 4 failed' "${AS_USER[@]}" "${E[@]}" -outdir o $'\e[31m%s' t
    for name in t/shut t/closed "$long" '\x1b[31m%s'; do [[ $output == *"$name"* ]]; done
    has o t/good.enc

    head -c 20 o/t/good.enc >o/t/cut.enc
    files back/o/t/cut
    fails_with o/t/cut.enc "${D[@]}" -outdir back o
    [[ $(<back/o/t/cut) == back/o/t/cut && $(<back/o/t/good) == t/good ]]
}

@test "an input that is replaced by a link during the run is not read" {
    needs_tracing
    files a b private
    fails_with 'cannot read b' \
        inject log 'link:1:!ln -sf private b' -- "${E[@]}" -threads 1 -outdir o a b
    has o a.enc
}

@test "a full disk stops the run, but one file that does not fit does not" {
    needs_tracing
    mkdir t
    seq 50 | split -l 1 - t/
    fails_with '49 written, 0 skipped, 1 failed' inject log link:3:ENOSPC -- "${E[@]}" -outdir p t
    fails_with 'stopped early: 2 written, 0 skipped, 10 failed, 38 not tried' \
        inject log link:3+:ENOSPC -- "${E[@]}" -threads 1 -outdir o t
}

@test "whichever system call fails, exit 0 means a whole tree, and no file is ever partial" {
    needs_no_sanitizer "the sanitizers end the run when one of their own calls fails"
    needs_tracing
    files t/d/f t/d/g t/h
    echo t/d/ >list
    resume=("${ENC[@]}" -threads 1 -outdir o -skip-existing -files-from list t/h)
    attempt() {
        rm -rf o
        cp -a interrupted o
        run inject log "$@" -- "${resume[@]}"
    }
    "${ENC[@]}" -outdir interrupted t/d/g
    attempt
    mv o whole
    has whole t/{d/f,d/g,h}.enc

    mapfile -t faults < <(sort log | grep -v munmap | awk '{ print $1 ":" ++seen[$1] ":fail" }')
    for fault in "${faults[@]}"; do
        attempt "$fault"
        echo "$fault: exit $status: $output"
        if ((status == 0)); then
            diff -r whole o
            diff <(attributes whole/t/d) <(attributes o/t/d)
        else
            [[ $status -eq 1 && $output == gpucrypt:* ]]
            [ "$(diff -rq whole o | grep -cv '^Only in whole')" -eq 0 ]
        fi
        FAULTS=$((${FAULTS:-0} + 1))
    done
    report_faults
}

@test "a signal ends the run with only whole files, and it is resumed" {
    needs_tracing
    mkdir t
    seq 200 | split -l 1 - t/
    run inject log link:5:SIGTERM -- "${E[@]}" -outdir o t
    [ "$status" -eq 143 ]
    [ "$(find o -type f | wc -l)" -lt 200 ]
    "${E[@]}" -outdir o -skip-existing -sync t
    "${D[@]}" -outdir back o
    diff -r t back/o/t
}

@test "a deep tree needs few descriptors, and one that is too deep fails cleanly" {
    deep=t$(printf '/d%.0s' {1..300})
    files "$deep"/{1..20}
    prlimit --nofile=24 "${E[@]}" -threads 16 -outdir o t
    opens_to "o/$deep/20.enc" "$deep/20"

    mkdir -p "u$(printf '/%0200d' {1..21})"
    files u/f
    fails_with 'too long' "${E[@]}" -outdir p u
    has p u/f.enc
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
    files t/{a,b}
    run gpucrypt seal -k secret -outdir o t
    [[ $status -eq 0 && $output == *keygen* ]]
    run on-terminal expect=passphrase: line=secret -- gpucrypt open -outdir back o
    [[ $output == *'[exit 0,'* ]]
    diff -r t back/o/t
    fails_with '1 failed, 1 not tried' setsid -w gpucrypt open -threads 1 -outdir none o
}
