#!/usr/bin/env bats
load helpers
load archive

# shellcheck disable=SC2016 # the backquotes are Markdown's
@test "the lines of docs/backups.md work as written" {
    put etc/hosts home/ada/notes.txt home/ada/.cache/junk
    mkdir vault
    sed -n '/^```sh$/,/^```$/p' "$ROOT/docs/backups.md" | grep -v '^```' >lines
    bash -e -o pipefail lines >said

    grep -q 'Good "file" signature' said
    grep -q '^-rw.* home/ada/notes.txt$' said
    holds_only found home/ada/notes.txt
    holds_only restored etc/hosts home/ada/notes.txt
    diff -r restored rescued
    gpucrypt verify -R signing.pub vault/*.age
    gpucrypt unpack -i new.key -in vault/*.age home/ada/notes.txt -outdir again
    cmp {,again/}home/ada/notes.txt
    run ! gpucrypt unpack -i backup.key -in vault/*.age -list
}
