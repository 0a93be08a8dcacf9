#!/usr/bin/env bats
# -outdir: where outputs land, and what they never land on.
load helpers
load promise
load age
load tree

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
    [[ $status -eq 0 && $output == *'skipped 1 directory that is the output'* ]]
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

@test "an output whose name is taken during the run is treated as if it had been there" {
    needs_tracing
    files f
    inject log 'link:1:!echo other >o/f.enc' -- "${E[@]}" -outdir o f
    opens_to o/f.enc f
    inject log 'link:1:!echo other >p/f.enc' -- "${E[@]}" -outdir p -skip-existing f
    [ "$(<p/f.enc)" = other ]
}

@test "two runs share a directory" {
    mkdir -p t/{a,b}
    for part in a b; do seq 250 | split -l 1 - t/$part/; done
    for how in '-outdir o' '-outdir o' '-outdir p -skip-existing' '-outdir q -update' \
        '-outdir . -skip-existing'; do
        read -ra flags <<<"$how"
        "${E[@]}" "${flags[@]}" t &
        "${E[@]}" "${flags[@]}" t
        wait $!
        [ "$(find "${flags[1]}/t" -name '*.enc' | wc -l)" -eq 500 ]
        opens_to "${flags[1]}/t/b/ab.enc" 2
    done
}

@test "a private directory above a path stays private, and no existing one is widened" {
    umask 022
    files secret/open/f group/f t/d/f shared/f
    chmod 700 secret
    chmod 750 group
    chmod 777 shared
    mkdir -p o/group o/t
    chmod 700 o/t
    "${E[@]}" -outdir o secret/open/f group/f t shared/f
    prints '700 755 750 700 755 755 ' stat --printf '%a ' o/{secret,secret/open,group,t,t/d,shared}

    ln -s secret link
    "${E[@]}" -outdir o link/open
    (cd secret && "${E[@]}" -outdir ../dot .)
    "${E[@]}" -outdir both shared/f shared
    prints '700 700 777 ' stat --printf '%a ' o/link dot both/shared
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
