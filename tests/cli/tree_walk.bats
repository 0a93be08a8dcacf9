#!/usr/bin/env bats
# Which entries of a tree are read: links, special files and -exclude.
load helpers
load promise
load tree

@test "skipped entries give one line that names the flag, and a list with -v" {
    files t/f elsewhere/g
    ln -s ../elsewhere t/link
    ln -s f t/other
    mkfifo t/fifo
    run "${E[@]}" -outdir o t
    [[ $status -eq 0 && ${#lines[@]} -eq 1 && $output == *'2 symbolic links'*-follow*'1 special'* ]]
    has o t/f.enc
    run "${E[@]}" -v -outdir o t
    [[ $status -eq 0 && $output == *'skipping t/link: '* && $output == *'skipping t/fifo: '* ]]

    files o/t/stray
    run "${D[@]}" -outdir back o
    [[ $status -eq 0 && $output == *'1 file without the suffix (-suffix'* ]]
    has back o/t/f
}

@test "skipping every entry is an error, but having nothing to do is not" {
    files t/f
    mkdir links empty
    ln -s ../t/f links/f
    mkfifo fifo
    fails_with -follow "${E[@]}" -outdir o links
    fails_with -follow "${E[@]}" -outdir o -files-from - <<<links/f
    fails_with 'special file' "${E[@]}" -outdir o fifo
    fails_with -suffix "${D[@]}" -outdir o t
    has o

    "${E[@]}" -outdir o empty
    "${E[@]}" -outdir o -exclude f t
    "${E[@]}" -outdir o t
    "${E[@]}" -outdir o -skip-existing t links
    "${E[@]}" -outdir o -update t links
}

@test "a link to a file on the command line is followed, and one to a directory with a slash" {
    files d/f
    ln -s d/f file
    ln -s d directory
    ln -s nowhere dangling
    "${E[@]}" -outdir o file directory
    has o file.enc
    opens_to o/file.enc d/f
    "${E[@]}" -outdir p directory/
    has p directory/f.enc
    fails_with 'cannot follow the link dangling' "${E[@]}" -outdir o dangling
}

@test "-follow reads through links in trees and lists" {
    files blobs/{1,2} elsewhere/d/g
    mkdir t
    ln -s ../blobs/1 t/one
    ln -s one t/again
    ln -s ../elsewhere t/dir
    ln -s ../elsewhere t/twice
    ln -s blobs/2 listed
    chmod 640 blobs/1
    run "${E[@]}" -follow -outdir o -files-from - t <<<listed
    [[ $status -eq 0 && -z $output ]]
    has o listed.enc t/{again,dir/d/g,one,twice/d/g}.enc
    opens_to o/t/again.enc blobs/1
    opens_to o/t/twice/d/g.enc elsewhere/d/g
    prints 640 stat -c %a o/t/one.enc
}

@test "-follow names loops and dangling links, and does the rest" {
    files t/f t/a/g t/b/h
    ln -s .. t/a/up
    ln -s ../b t/a/b
    ln -s ../a t/b/a
    ln -s self t/self
    ln -s nowhere t/dangling
    fails_with '5 written, 0 skipped, 6 failed' "${E[@]}" -follow -outdir o t
    for name in 't/a/up makes a loop' 't/a/b/a makes a loop' t/self t/dangling; do
        [[ $output == *"$name"* ]]
    done
    has o t/{a/b/h,a/g,b/a/g,b/h,f}.enc
}

@test "no output lands on a followed link, or on what it leads to" {
    files o/link.enc f
    ln -s o/link.enc link
    fails_with 'would land on an input' "${E[@]}" -outdir o link
    [ "$(<o/link.enc)" = o/link.enc ]
    for how in -follow -update; do
        fails_with 'would land on an input' "${E[@]}" "$how" -suffix '' -outdir . link
        [ -L link ]
    done
}

@test "-exclude leaves out what GNU tar leaves out" {
    slow_under_sanitizers
    [[ $(tar --version) == *GNU* ]] || skip "GNU tar is not installed"
    files t/{a.o,a.c,.hidden,build/x,src/build/y.o,src/builder,src/deep/a.c,'[x]','a*',café}
    for root in t ./t/; do
        for pattern in '*.o' build build/ src/build 't/*.c' '*/deep' ./t/src /t '.*' 'a.?' 'a.[!c]' \
            '\[x]' 'a\*' 'src/*' 'b*r' uild t 't/*' '' 'caf?'; do
            rm -rf o
            "${E[@]}" -suffix '' -exclude "$pattern" -outdir o "$root"
            tar -c --exclude="$pattern" "$root" | tar -t --quoting-style=literal |
                sed 's|^\./||; s|/$||' | sort >expected
            echo "$root without $pattern"
            find o -mindepth 1 -printf '%P\n' | sort | diff expected -
        done
    done
}

@test "-exclude repeats, applies to lists, and keeps a directory from being read" {
    files t/{a,b,c,shut/f}
    chmod 0 t/shut
    prepare_user
    printf 't/%s\n' a b c shut shut/f >list
    "${AS_USER[@]}" "${E[@]}" -exclude a -exclude b -exclude shut -outdir o -files-from list t
    has o t/c.enc
}

@test "the hidden temporaries of other runs are not read" {
    files t/{f,.gpucrypt-0123456789abcdef,.fuse_hidden0000000200000001,.gpucrypt-notes}
    "${E[@]}" -outdir o t
    has o t/{.gpucrypt-notes,f}.enc
}

@test "a tree larger than the walker's window is complete" {
    mkdir t
    seq -f t/%.0f 9000 | xargs touch
    "${ENC[@]}" -suffix '' -outdir o t
    diff <(ls t) <(ls o/t)
}
